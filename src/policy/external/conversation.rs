//! Sends lines to a bot and reads its answers, within its timeout.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::StartUps;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::policy::Limits;
use crate::process::{Clock, Ended, Link, SLICE};

/// The contest's limit for one game, and the least that a persistent bot gets for its start-up.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(12);

/// The most bytes in one of a bot's lines.
pub(super) const LONGEST_LINE: usize = 4 << 10;

/// How long a bot gets to exit by itself after its last game, and so to finish writing its own files.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Speaker {
    Judge,
    Bot,
}

/// Listens in on a game.
pub(crate) trait Tap {
    fn hear(&mut self, speaker: Speaker, line: &str) -> Result<()>;
}

/// Says whether a game is the only one of its process, or else the first or a later one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The process plays only this game, as in the contest.
    Contest,
    FirstOfMany,
    Later,
}

/// Why a conversation cannot go on.
pub(super) enum Breakdown {
    /// The time for a persistent bot's start-up ran out.
    NotStarted,
    /// The time ran out while the bot's stdin was full.
    NotReading,
    /// The time ran out in a long wait for one answer. The text is the unfinished line that the bot had written.
    Silent(String),
    /// The time ran out with the bot still answering.
    Slow,
    /// The bot exited or closed its stdout.
    Gone,
    EndlessLine,
    WrongAnswer(String),
    /// The lab failed or was interrupted, through no fault of the bot's.
    Lab(Error),
}

impl From<Error> for Breakdown {
    fn from(error: Error) -> Self {
        Self::Lab(error)
    }
}

impl From<io::Error> for Breakdown {
    fn from(cause: io::Error) -> Self {
        Self::Lab(Error::failed(format!("cannot talk to the bot: {cause}")))
    }
}

/// The exchange of lines with a bot during one game.
pub(super) struct Conversation<'a, 't, L> {
    link: L,
    /// Bytes received and not yet taken as a line.
    heard: Vec<u8>,
    form: Form,
    /// A persistent bot has yet to read or to answer, and so the game's time has not begun.
    is_starting: bool,
    start_ups: Option<Arc<StartUps>>,
    clock: Clock,
    timeout: Duration,
    /// The time that the bot had used when it last answered.
    last_answer: Option<Duration>,
    limits: Limits<'a>,
    tap: Option<&'t mut dyn Tap>,
}

impl<'a, 't, L: Link> Conversation<'a, 't, L> {
    pub fn new(link: L, form: Form, timeout: Duration, limits: Limits<'a>, tap: Option<&'t mut dyn Tap>) -> Self {
        let clock = Clock::start(timeout, form != Form::Later);
        let is_starting = form == Form::FirstOfMany;
        Self {
            link,
            heard: Vec::new(),
            form,
            is_starting,
            start_ups: None,
            clock,
            timeout,
            last_answer: None,
            limits,
            tap,
        }
    }

    /// Lets the other start-ups of a search limit the time for this one.
    pub fn among(self, start_ups: Option<Arc<StartUps>>) -> Self {
        Self { start_ups, ..self }
    }

    pub fn is_persistent(&self) -> bool {
        self.form != Form::Contest
    }

    pub fn is_first_of_many(&self) -> bool {
        self.form == Form::FirstOfMany
    }

    pub fn has_answered(&self) -> bool {
        self.last_answer.is_some()
    }

    /// Gives the timeout that applies now: that of the start-up while it lasts, and then that of the game.
    pub fn timeout(&self) -> Duration {
        if !self.is_starting {
            return self.timeout;
        }
        self.timeout.max(self.start_ups.as_ref().map_or(DEFAULT_TIMEOUT, |others| others.time_allowed(DEFAULT_TIMEOUT)))
    }

    pub fn wall_time(&mut self) -> Duration {
        self.clock.elapsed()
    }

    /// Gives the bot's CPU time in this game, if the system reports it.
    pub fn cpu_time(&self) -> Option<Duration> {
        self.clock.cpu()
    }

    pub fn cpu_time_of_process(&self) -> Option<Duration> {
        self.link.usage().map(|usage| usage.cpu)
    }

    /// Does work that the bot has to wait for, and so must not be charged with.
    pub fn off_the_clock(&mut self, work: impl FnOnce()) {
        self.clock.stopped_for(work);
    }

    pub fn say(&mut self, lines: &str) -> std::result::Result<(), Breakdown> {
        if let Some(tap) = &mut self.tap {
            lines.lines().try_for_each(|line| tap.hear(Speaker::Judge, line))?;
        }
        let mut unsent = lines.as_bytes();
        loop {
            unsent = &unsent[self.link.send(unsent, SLICE)?..];
            if unsent.is_empty() {
                return Ok(());
            }
            self.next_wait()?.ok_or(if self.is_starting { Breakdown::NotStarted } else { Breakdown::NotReading })?;
        }
    }

    /// Waits for a line that is not blank, and returns which of `words` it is.
    pub fn hear_one_of(&mut self, words: [&str; 2]) -> std::result::Result<usize, Breakdown> {
        loop {
            let length = self.wait_for_line()?;
            let line = String::from_utf8_lossy(&self.heard[..length]);
            let line = trimmed(&line);
            if let Some(tap) = &mut self.tap {
                tap.hear(Speaker::Bot, line)?;
            }
            let choice = words.iter().position(|&word| word == line);
            if choice.is_none() && !line.is_empty() {
                return Err(Breakdown::WrongAnswer(quoted(line)));
            }
            self.heard.drain(..=length);
            if let Some(choice) = choice {
                self.end_start_up();
                self.clock.note_answer();
                self.last_answer = Some(self.clock.used());
                return Ok(choice);
            }
        }
    }

    /// Returns the length of the first line in `heard`, without its line feed.
    fn wait_for_line(&mut self) -> std::result::Result<usize, Breakdown> {
        let mut has_exited = false;
        loop {
            if let Some(length) = self.heard.iter().take(LONGEST_LINE + 1).position(|&byte| byte == b'\n') {
                return Ok(length);
            }
            let known = self.heard.len();
            if known > LONGEST_LINE {
                return Err(Breakdown::EndlessLine);
            }
            let wait = self.next_wait()?.ok_or_else(|| self.timeout_cause())?;
            let is_open = self.link.receive(&mut self.heard, wait)?;
            if self.heard.len() > known {
                continue;
            }
            if is_open && !has_exited {
                // A child may hold the pipe open after the bot has exited. One more round reads the bot's last output.
                has_exited = self.link.has_exited();
            } else if self.heard.is_empty() {
                return Err(Breakdown::Gone);
            } else {
                self.heard.push(b'\n');
            }
        }
    }

    /// Why the time ran out. Only after a long silence is a missing flush or newline the likely cause.
    fn timeout_cause(&self) -> Breakdown {
        if self.is_starting {
            Breakdown::NotStarted
        } else if self.last_answer > Some(self.timeout.mul_f64(0.9)) {
            Breakdown::Slow
        } else {
            Breakdown::Silent(String::from_utf8_lossy(&self.heard).trim().to_owned())
        }
    }

    /// How long the next wait may be, or `None` when the time is up.
    fn next_wait(&mut self) -> Result<Option<Duration>> {
        self.limits.check_stop()?;
        if self.is_starting && self.link.has_read() {
            self.end_start_up();
        }
        if self.time_used() <= self.timeout() {
            return Ok(Some(self.clock.rest_of_step()));
        }
        if self.is_starting
            && let Some(start_ups) = &self.start_ups
        {
            // The account of this game has to name the time that it was allowed, which the hang is about to shorten.
            self.timeout = self.timeout();
            start_ups.note_hang();
        }
        Ok(None)
    }

    fn time_used(&mut self) -> Duration {
        self.clock.read(|| self.link.usage())
    }

    fn end_start_up(&mut self) {
        if std::mem::take(&mut self.is_starting) {
            if let Some(start_ups) = &self.start_ups {
                start_ups.note_success(self.clock.elapsed());
            }
            self.clock = Clock::start(self.timeout, false);
        }
    }

    /// Gives the first line that the bot has written since its last answer, if one has been received.
    pub fn extra_output(&self) -> Option<String> {
        String::from_utf8_lossy(&self.heard).lines().map(trimmed).find(|line| !line.is_empty()).map(quoted)
    }

    /// Closes the bot's stdin, and returns whether it then exits by itself.
    pub fn let_exit(&mut self) -> bool {
        self.link.close_stdin();
        let deadline = self.timeout().min(self.time_used() + GRACE);
        // Most bots are gone in well under a millisecond, so the pauses start short.
        let mut pause = Duration::from_micros(50);
        while !self.link.has_exited() {
            if self.time_used() >= deadline || self.limits.check_stop().is_err() {
                return false;
            }
            self.heard.truncate(LONGEST_LINE);
            if !self.link.receive(&mut self.heard, pause).unwrap_or(false) {
                self.link.idle(pause);
            }
            pause = SLICE.min(pause + pause / 2);
        }
        let _ = self.link.receive(&mut self.heard, Duration::ZERO);
        true
    }

    pub fn check_stop(&self) -> Result<()> {
        self.limits.check_stop()
    }

    pub fn end(self) -> Ended {
        self.link.end()
    }

    /// Leaves the process running, for another game.
    pub fn into_link(self) -> L {
        self.link
    }
}

fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}
