//! The limits that programs inherit from the lab's process. Running into one is not a program's fault.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Once;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::ownership::owns_process;
use crate::base::error::{Error, Result};

/// Contest judges commonly let the stack take all of the memory limit.
const STACK: u64 = 256 << 20;

fn limit(resource: Resource) -> Option<u64> {
    getrlimit(resource).current
}

/// Raises a limit as far as the hard limit allows, but only if the lab owns its process.
fn raise(resource: Resource, wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(resource);
    if owns_process() && current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(resource, Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum });
    }
}

/// Raises the lab's own stack limit, which its children inherit. Setting it in each child would take `fork`, which is
/// slow in a large process.
pub(super) fn enlarge_stack() {
    static ONCE: Once = Once::new();
    // Each of a program's threads reserves a whole stack, which would soon use up a limit on its address space.
    if limit(Resource::As).is_none() && limit(Resource::Data).is_none() {
        ONCE.call_once(|| raise(Resource::Stack, STACK));
    }
}

/// Gives how many of these threads can each run that many processes without running out of open files.
pub(crate) fn threads_that_fit(threads: usize, processes_each: usize) -> usize {
    /// These open files are left for the run folder and the watchdog.
    const SPARE: usize = 10;
    // A process takes three pipes and a means to wait for them. Starting one briefly takes the pipes' other ends and
    // one pipe more.
    let in_use = crate::base::fs::entries(Path::new("/dev/fd")).count() + SPARE;
    let per_thread = 4 * processes_each + 5;
    raise(Resource::Nofile, (in_use + threads * per_thread) as u64);
    limit(Resource::Nofile)
        .map_or(threads, |files| ((files as usize).saturating_sub(in_use) / per_thread).clamp(1, threads))
}

/// Gives the remedy, if a limit kept a process from starting.
pub(crate) fn remedy(cause: &io::Error) -> Option<&'static str> {
    match cause.raw_os_error()? {
        libc::EMFILE | libc::ENFILE => {
            Some("raise the limit on open files (`ulimit -n`), or have fewer programs in a run")
        }
        libc::EAGAIN => Some("raise the limit on processes (`ulimit -u`), or lower `--threads`"),
        libc::ENOMEM => Some("the machine is out of memory; lower `--threads`"),
        _ => None,
    }
}

/// Fails if an inherited limit ended a process that had used this much `cpu`. Such a run must not be scored.
pub(crate) fn check_not_exceeded(status: ExitStatus, cpu: Option<Duration>) -> Result<()> {
    let seconds = limit(Resource::Cpu);
    let is_spent = seconds.zip(cpu).is_some_and(|(seconds, cpu)| cpu.as_secs_f64() > 0.9 * seconds as f64);
    let limit = match status.signal() {
        Some(libc::SIGXCPU) if seconds.is_some() => "CPU time (`ulimit -t`)",
        Some(libc::SIGKILL) if is_spent => "CPU time (`ulimit -t`)",
        Some(libc::SIGXFSZ) if limit(Resource::Fsize).is_some() => "the size of files (`ulimit -f`)",
        _ => return Ok(()),
    };
    Err(Error::failed(format!("the program was ended by this shell's limit on {limit}; raise it, and run again")))
}

/// Names a limit of the machine that may have caused a crash.
pub(crate) fn hint(status: ExitStatus) -> Option<String> {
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
