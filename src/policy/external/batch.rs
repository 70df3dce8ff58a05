//! A program that is given its whole input and answers once, as a puzzle's solution does.

use std::process::ExitStatus;
use std::time::Duration;

use super::clock::{Clock, SLICE};
use super::link::Link;
use super::{Bot, NativeLink, limits};
use crate::base::error::{Error, Result};
use crate::policy::Limits;

/// In bytes. That is a hundred times the longest answer of the contests.
const LONGEST_OUTPUT: usize = 16 << 20;

/// What a program made of one input.
pub(crate) struct Reply {
    pub stdout: Vec<u8>,
    /// The end of it.
    pub stderr: Vec<u8>,
    /// What it did in place of exiting with 0, in words that follow "the program".
    pub mishap: Option<String>,
    /// On a bot's clock, which moves in steps of a fortieth of the timeout.
    pub time: Duration,
}

enum Ending {
    Exited,
    Late,
    Endless,
}

impl Bot {
    /// Runs the program once, within the timeout, and ends whatever it has started.
    pub fn reply_to(&self, input: &[u8], limits: Limits) -> Result<Reply> {
        let (mut link, mut stdout) = (self.start::<NativeLink>(0)?, Vec::new());
        let mut clock = Clock::start(self.timeout, true);
        let ending = exchange(&mut link, input, &mut stdout, &mut clock, self.timeout, limits)?;
        let (cpu, remains) = (link.usage().map(|usage| usage.cpu), link.end());
        // A scheduler signals the program along with the lab. Such a death is not its own.
        limits.check_stop()?;
        let mishap = match (ending, remains.status) {
            (Ending::Exited, Some(status)) if status.success() => None,
            (Ending::Exited, Some(status)) => Some(limits::excuse(status, cpu).map(|()| crash(status))?),
            (Ending::Exited, None) => return Err(Error::failed("cannot learn how the program ended")),
            (Ending::Late, _) => {
                let used = cpu.map(|cpu| format!(" (it used {:.2} s of CPU)", cpu.as_secs_f64())).unwrap_or_default();
                Some(format!("did not exit within {} s{used}; --timeout allows more", self.timeout.as_secs_f64()))
            }
            (Ending::Endless, _) => Some(format!("wrote more than {} MiB", LONGEST_OUTPUT >> 20)),
        };
        Ok(Reply { stdout, stderr: remains.stderr.into_bytes(), mishap, time: clock.used() })
    }
}

fn crash(status: ExitStatus) -> String {
    format!("ended badly ({status}){}", limits::hint(status).map(|hint| format!("; {hint}")).unwrap_or_default())
}

/// Sends and receives by turns, since a program may write much before it has read all.
fn exchange(
    link: &mut impl Link,
    mut unsent: &[u8],
    stdout: &mut Vec<u8>,
    clock: &mut Clock,
    timeout: Duration,
    limits: Limits,
) -> Result<Ending> {
    const FIRST_PAUSE: Duration = Duration::from_micros(50);
    let broken = |cause| Error::failed(format!("cannot talk to the program: {cause}"));
    let (mut pause, mut is_open, mut has_exited) = (FIRST_PAUSE, true, false);
    loop {
        limits.check_stop()?;
        if clock.read(|| link.usage()) > timeout {
            return Ok(Ending::Late);
        }
        let (known, left) = (stdout.len(), unsent.len());
        match unsent {
            [] => link.close_stdin(),
            _ => unsent = &unsent[link.send(unsent, Duration::ZERO).map_err(broken)?..],
        }
        match is_open {
            true => is_open = link.receive(stdout, pause.min(clock.rest_of_step())).map_err(broken)?,
            false => link.idle(pause),
        }
        if stdout.len() > LONGEST_OUTPUT {
            return Ok(Ending::Endless);
        }
        if stdout.len() > known || unsent.len() < left {
            // Time that it spends waiting for the lab to take its output is not its own.
            clock.note_answer();
            pause = FIRST_PAUSE;
        } else if has_exited {
            return Ok(Ending::Exited);
        } else {
            // A child may hold the pipe open after the program has gone. One more round gets its last words.
            has_exited = link.has_exited();
            pause = SLICE.min(pause + pause / 2);
        }
    }
}
