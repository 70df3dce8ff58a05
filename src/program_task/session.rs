//! A persistent command: one process that gets a line with each seed, and answers with a line with the score.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::command::{Judgement, conclude};
use super::output::Scanner;
use super::{Command, Scored};
use crate::base::error::{Error, Result};
use crate::base::outcome::{Failure, Outcome};
use crate::process::{Clock, Ended, Link, NativeLink, Tail};

/// A process has this long to start, on top of the time for its first game.
const START_UP: Duration = Duration::from_secs(5);
/// How long a process may take to exit once it has no more games, or has closed its stdout.
const FAREWELL: Duration = Duration::from_millis(500);

/// A command's process, while it is between games.
#[derive(Default)]
pub(super) struct Session(Option<NativeLink>);

enum Reply {
    Answered,
    Late,
    Gone,
}

impl Session {
    pub fn play(
        &mut self,
        command: &Command,
        game: u64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<(Scored, Option<Failure>)> {
        let is_new = self.0.is_none();
        let mut link = self.0.take().map_or_else(|| command.program(&|_| None).start(None), Ok)?;
        let timeout = command.timeout() + if is_new { START_UP } else { Duration::ZERO };
        let mut stdout = Scanner::new(command.pattern.as_ref());
        let start = Instant::now();
        let reply =
            ask(&mut link, seed, &mut stdout, command.pattern.is_some(), Clock::start(timeout, is_new), timeout, stop)?;
        let time = start.elapsed();
        let mut stderr = Tail::default();
        stderr.push(&link.take_stderr());
        if is_new {
            command.files.require_unchanged("during the run")?;
        }
        let judgement: Judgement = match reply {
            Reply::Answered if command.pattern.is_none() && stdout.others + u64::from(stdout.marked.is_some()) > 1 => {
                Err((Outcome::Illegal, "answered one seed with several lines; print all else to stderr".to_owned()))
            }
            Reply::Answered => command.judge(stdout.marked.as_deref(), &stdout)?,
            Reply::Late => Err((
                Outcome::Timeout,
                format!(
                    "did not answer within {} s; flush stdout after each line, or raise the timeout",
                    command.bot.timeout
                ),
            )),
            // It may have ended after its last game. That must not count against whichever game comes next.
            Reply::Gone if !is_new => return self.play(command, game, seed, stop),
            Reply::Gone => {
                let ended = let_exit(link);
                stderr.push(&ended.stderr.into_bytes());
                let stderr = stderr.into_bytes();
                let judgement = match ended.status.filter(|status| !status.success()) {
                    Some(status) => command.crash(status, &stderr)?,
                    None => Err((
                        Outcome::Illegal,
                        "exited without an answer; read a line with a seed, and print the score".to_owned(),
                    )),
                };
                return Ok(conclude(game, judgement, time, stderr));
            }
        };
        // After a failure its answers may be out of step with the seeds, so the next game gets a new process.
        self.0 = judgement.is_ok().then_some(link);
        let (scored, failure) = conclude(game, judgement, time, stderr.into_bytes());
        Ok((Scored { data: stdout.data, ..scored }, failure))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.take().map(let_exit);
    }
}

/// Sends a seed, and reads up to the answer. With a pattern, lines that do not match it are passed over.
fn ask(
    link: &mut NativeLink,
    seed: u64,
    stdout: &mut Scanner,
    has_pattern: bool,
    mut clock: Clock,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<Reply> {
    let broken = |cause| Error::failed(format!("cannot talk to the program: {cause}"));
    let line = format!("{seed}\n");
    let mut unsent = line.as_bytes();
    let mut received = Vec::new();
    while stdout.marked.is_none() && (has_pattern || stdout.others == 0) {
        if stop.load(Ordering::Relaxed) {
            return Err(Error::interrupted());
        }
        if clock.read(|| link.usage()) > timeout {
            return Ok(Reply::Late);
        }
        if !unsent.is_empty() {
            unsent = &unsent[link.send(unsent, Duration::ZERO).map_err(broken)?..];
        }
        received.clear();
        let is_open = link.receive(&mut received, clock.rest_of_step()).map_err(broken)?;
        stdout.take(&received);
        if !is_open {
            return Ok(Reply::Gone);
        }
    }
    Ok(Reply::Answered)
}

/// Closes its stdin, and ends it if it does not exit soon.
fn let_exit(mut link: NativeLink) -> Ended {
    link.close_stdin();
    let start = Instant::now();
    while !link.has_exited() && start.elapsed() < FAREWELL {
        link.idle(Duration::from_millis(1));
    }
    link.end()
}
