//! The limits that bots inherit from the lab's process, which must not be scored against them.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Once;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::base::error::{Error, Result};

/// Contest judges commonly let the stack take all of the memory limit.
const STACK: u64 = 256 << 20;

fn limit(resource: Resource) -> Option<u64> {
    getrlimit(resource).current
}

/// As far as the hard limit allows, and only in a process that is the lab's own.
fn raise(resource: Resource, wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(resource);
    if super::owns_process() && current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(resource, Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum });
    }
}

/// Bots inherit it. Setting it in each child would take `fork`, which is slow in a large process.
pub(super) fn enlarge_stack() {
    static ONCE: Once = Once::new();
    // Each of a bot's threads reserves a whole stack, which would soon use up a limit on its address space.
    if limit(Resource::As).is_none() && limit(Resource::Data).is_none() {
        ONCE.call_once(|| raise(Resource::Stack, STACK));
    }
}

/// How many of these threads can each run that many bots without running out of open files.
pub(in super::super) fn threads_that_fit(threads: usize, bots_each: usize) -> usize {
    /// For the run folder and the watchdog.
    const SPARE: usize = 10;
    // A bot takes three pipes and a means to wait for them, and starting one takes their other ends and one pipe more.
    let (taken, each) = (crate::base::fs::entries(Path::new("/dev/fd")).count() + SPARE, 4 * bots_each + 5);
    raise(Resource::Nofile, (taken + threads * each) as u64);
    limit(Resource::Nofile).map_or(threads, |files| ((files as usize).saturating_sub(taken) / each).clamp(1, threads))
}

/// The remedy, if a limit kept a process from starting.
pub(in super::super) fn remedy(cause: &io::Error) -> Option<&'static str> {
    match cause.raw_os_error()? {
        libc::EMFILE | libc::ENFILE => Some("raise the limit on open files (`ulimit -n`), or play fewer bots in a run"),
        libc::EAGAIN => Some("raise the limit on processes (`ulimit -u`), or lower `--threads`"),
        libc::ENOMEM => Some("the machine is out of memory; lower `--threads`"),
        _ => None,
    }
}

/// Stops the run, with the game unscored, if a limit of the lab's ended a process that had used this much `cpu`.
pub(in super::super) fn excuse(status: ExitStatus, cpu: Option<Duration>) -> Result<()> {
    let seconds = limit(Resource::Cpu);
    let is_spent = seconds.zip(cpu).is_some_and(|(seconds, cpu)| cpu.as_secs_f64() > 0.9 * seconds as f64);
    let limit = match status.signal() {
        Some(libc::SIGXCPU) if seconds.is_some() => "CPU time (`ulimit -t`)",
        Some(libc::SIGKILL) if is_spent => "CPU time (`ulimit -t`)",
        Some(libc::SIGXFSZ) if limit(Resource::Fsize).is_some() => "the size of files (`ulimit -f`)",
        _ => return Ok(()),
    };
    Err(Error::failed(format!("the bot was ended by this shell's limit on {limit}; raise it, and run again")))
}

/// What of the machine's may have caused a crash.
pub(in super::super) fn hint(status: ExitStatus) -> Option<String> {
    // A shell passes its child's signal on in its own status.
    let signal = status.signal().or(status.code().and_then(|code| (code > 128).then_some(code - 128)));
    match (signal, limit(Resource::Stack), limit(Resource::As)) {
        (Some(libc::SIGSEGV), Some(stack), _) => Some(format!(
            "that is a bad memory access, or recursion too deep for its stack of {} MiB (`ulimit -s`)",
            stack >> 20
        )),
        (Some(libc::SIGKILL), ..) => {
            Some("the system does that when memory runs out, so try fewer `--threads`".to_owned())
        }
        (.., Some(memory)) => Some(format!("its memory was limited to {} MiB (`ulimit -v`)", memory >> 20)),
        _ => None,
    }
}
