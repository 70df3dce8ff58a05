//! Runs a program that is given its whole input, writes its answer and exits.

use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::clock::{Clock, SLICE};
use super::link::Link;
use super::program::Program;
use super::{NativeLink, limits};
use crate::base::error::{Error, Result};

/// The most bytes that a program may write to stdout.
const LONGEST_OUTPUT: usize = 16 << 20;

/// The result of running a program on one input.
pub(crate) struct Reply {
    pub stdout: Vec<u8>,
    /// Only the end of stderr is kept.
    pub stderr: Vec<u8>,
    /// Says what went wrong, unless the program exited with 0. The words follow "the program", as in "wrote more than
    /// 16 MiB".
    pub failure: Option<String>,
    /// The time that the program used by its `Clock`, which moves in steps of a fortieth of the timeout.
    pub time: Duration,
}

enum Ending {
    Exited,
    TimedOut,
    TooMuchOutput,
}

/// Runs the program once, and ends whatever it has started. Fails with `Error::interrupted` once `stop` is set.
pub(crate) fn reply_to(
    program: &Program,
    input: &[u8],
    seed: u64,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<Reply> {
    let mut link: NativeLink = program.start(Some(seed))?;
    let mut stdout = Vec::new();
    let mut clock = Clock::start(timeout, true);
    let ending = exchange(&mut link, input, &mut stdout, &mut clock, timeout, stop)?;
    let cpu = link.usage().map(|usage| usage.cpu);
    let ended = link.end();
    // A scheduler such as Slurm signals the program along with the lab. That is not a failure of the program.
    check_stop(stop)?;
    let failure = match (ending, ended.status) {
        (Ending::Exited, Some(status)) if status.success() => None,
        (Ending::Exited, Some(status)) => {
            limits::check_not_exceeded(status, cpu)?;
            Some(describe_crash(status))
        }
        (Ending::Exited, None) => return Err(Error::failed("cannot learn how the program ended")),
        (Ending::TimedOut, _) => {
            let used = cpu.map(|cpu| format!(" (it used {:.2} s of CPU)", cpu.as_secs_f64())).unwrap_or_default();
            Some(format!("did not exit within {} s{used}; --timeout allows more", timeout.as_secs_f64()))
        }
        (Ending::TooMuchOutput, _) => Some(format!("wrote more than {} MiB", LONGEST_OUTPUT >> 20)),
    };
    Ok(Reply { stdout, stderr: ended.stderr.into_bytes(), failure, time: clock.used() })
}

fn check_stop(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
}

fn describe_crash(status: ExitStatus) -> String {
    format!("ended badly ({status}){}", limits::hint(status).map(|hint| format!("; {hint}")).unwrap_or_default())
}

/// Sends and receives by turns, since a program may write much before it has read all.
fn exchange(
    link: &mut impl Link,
    mut unsent: &[u8],
    stdout: &mut Vec<u8>,
    clock: &mut Clock,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<Ending> {
    const FIRST_PAUSE: Duration = Duration::from_micros(50);
    let broken = |cause| Error::failed(format!("cannot talk to the program: {cause}"));
    let mut pause = FIRST_PAUSE;
    let mut is_open = true;
    let mut has_exited = false;
    loop {
        check_stop(stop)?;
        if clock.read(|| link.usage()) > timeout {
            return Ok(Ending::TimedOut);
        }
        let received_before = stdout.len();
        let unsent_before = unsent.len();
        if unsent.is_empty() {
            link.close_stdin();
        } else {
            unsent = &unsent[link.send(unsent, Duration::ZERO).map_err(broken)?..];
        }
        if is_open {
            is_open = link.receive(stdout, pause.min(clock.rest_of_step())).map_err(broken)?;
        } else {
            link.idle(pause);
        }
        if stdout.len() > LONGEST_OUTPUT {
            return Ok(Ending::TooMuchOutput);
        }
        if stdout.len() > received_before || unsent.len() < unsent_before {
            // The time that the program waits for the lab to take its output is not charged to it.
            clock.note_answer();
            pause = FIRST_PAUSE;
        } else if has_exited {
            return Ok(Ending::Exited);
        } else {
            // A child may hold the pipe open after the program has exited. One more round reads the program's last
            // output.
            has_exited = link.has_exited();
            pause = SLICE.min(pause + pause / 2);
        }
    }
}
