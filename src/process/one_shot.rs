//! Runs a program that is given its whole input, writes its answer and exits.

use std::ops::ControlFlow;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::clock::{Clock, SLICE};
use super::link::{Link, Tail};
use super::program::Program;
use super::{NativeLink, limits};
use crate::base::error::{Error, Result};

/// The most bytes that a `Reply` may have on stdout.
const LONGEST_OUTPUT: usize = 16 << 20;

/// Takes the next bytes of a program's stdout and stderr. It breaks if it wants no more.
type Listener<'a> = &'a mut dyn FnMut(&[u8], &[u8]) -> ControlFlow<()>;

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

pub(crate) enum Ending {
    Exited(ExitStatus),
    /// It has the words that say so, which follow "the program".
    TimedOut(String),
    /// The listener wanted no more.
    CutOff,
}

/// Runs the program once, and keeps its output.
pub(crate) fn reply_to(
    program: &Program,
    input: &[u8],
    seed: u64,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<Reply> {
    let mut stdout = Vec::new();
    let mut stderr = Tail::default();
    let (ending, time) = run(program, input, seed, timeout, stop, &mut |out, err| {
        stdout.extend_from_slice(out);
        stderr.push(err);
        if stdout.len() > LONGEST_OUTPUT { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let failure = match ending {
        Ending::Exited(status) => (!status.success()).then(|| describe_crash(status)),
        Ending::TimedOut(words) => Some(format!("{words}; --timeout allows more")),
        Ending::CutOff => Some(format!("wrote more than {} MiB", LONGEST_OUTPUT >> 20)),
    };
    Ok(Reply { stdout, stderr: stderr.into_bytes(), failure, time })
}

/// Runs the program once, and ends whatever it has started. It gives how the program ended, and the time that it used.
/// Once `stop` is set it fails with `Error::interrupted`.
pub(crate) fn run(
    program: &Program,
    input: &[u8],
    seed: u64,
    timeout: Duration,
    stop: &AtomicBool,
    listener: Listener,
) -> Result<(Ending, Duration)> {
    let mut link: NativeLink = program.start(Some(seed))?;
    let mut clock = Clock::start(timeout, true);
    let has_exited = exchange(&mut link, input, listener, &mut clock, timeout, stop)?;
    let is_late = clock.used() > timeout;
    // Sampling costs as much as a short game, which cannot have run into any limit.
    let cpu = if is_late || clock.cpu().is_some() { link.usage().map(|usage| usage.cpu) } else { None };
    let ended = link.end();
    let _ = listener(&[], &ended.stderr.into_bytes());
    // A scheduler such as Slurm signals the program along with the lab. That is not a failure of the program.
    check_stop(stop)?;
    let ending = if has_exited {
        let status = ended.status.ok_or_else(|| Error::failed("cannot learn how the program ended"))?;
        limits::check_not_exceeded(status, cpu)?;
        Ending::Exited(status)
    } else if is_late {
        let used = cpu.map(|cpu| format!(" (it used {:.2} s of CPU)", cpu.as_secs_f64())).unwrap_or_default();
        Ending::TimedOut(format!("did not exit within {} s{used}", timeout.as_secs_f64()))
    } else {
        Ending::CutOff
    };
    Ok((ending, clock.used()))
}

fn check_stop(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
}

/// The words that follow "the program".
pub(crate) fn describe_crash(status: ExitStatus) -> String {
    format!("ended badly ({status}){}", limits::hint(status).map(|hint| format!("; {hint}")).unwrap_or_default())
}

/// Sends and receives by turns, since a program may write much before it has read all. It tells whether the program exited.
fn exchange(
    link: &mut impl Link,
    mut unsent: &[u8],
    listener: Listener,
    clock: &mut Clock,
    timeout: Duration,
    stop: &AtomicBool,
) -> Result<bool> {
    const FIRST_PAUSE: Duration = Duration::from_micros(50);
    /// A child that the program has left behind may write for ever. No pipe holds more than this of the program's own.
    const MOST_AFTER_EXIT: usize = 1 << 20;
    let broken = |cause| Error::failed(format!("cannot talk to the program: {cause}"));
    let mut stdout = Vec::new();
    let mut pause = FIRST_PAUSE;
    let mut is_open = true;
    let mut has_exited = false;
    let mut unchecked_bytes = 0;
    loop {
        check_stop(stop)?;
        if clock.read(|| link.usage()) > timeout {
            return Ok(false);
        }
        let unsent_before = unsent.len();
        if unsent.is_empty() {
            link.close_stdin();
        } else {
            unsent = &unsent[link.send(unsent, Duration::ZERO).map_err(broken)?..];
        }
        stdout.clear();
        if is_open {
            let wait = if unsent.is_empty() && !has_exited { SLICE } else { pause };
            is_open = link.receive(&mut stdout, wait.min(clock.rest_of_step())).map_err(broken)?;
        } else {
            link.idle(pause);
        }
        let stderr = link.take_stderr();
        if listener(&stdout, &stderr).is_break() {
            return Ok(false);
        }
        unchecked_bytes += stdout.len();
        if (!stdout.is_empty() || unsent.len() < unsent_before) && unchecked_bytes <= MOST_AFTER_EXIT {
            // The time that the program waits for the lab to take its output is not charged to it.
            clock.note_answer();
            pause = FIRST_PAUSE;
        } else if has_exited {
            return Ok(true);
        } else {
            // A child may hold the pipe open after the program has exited. One more round reads the program's last
            // output.
            has_exited = link.has_exited();
            if has_exited && !is_open {
                return Ok(true);
            }
            unchecked_bytes = 0;
            pause = SLICE.min(pause + pause / 2);
        }
    }
}
