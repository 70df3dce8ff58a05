//! Starts, times and ends child processes. Nothing here knows what they are for.

mod clock;
mod link;
mod one_shot;
#[cfg(any(test, not(unix)))]
mod portable;
mod program;
mod shell;
#[cfg(unix)]
mod unix;
mod usage;

pub(crate) use clock::{Clock, SLICE};
#[cfg(all(test, unix))]
pub(crate) use link::KEPT_STDERR;
pub(crate) use link::{Ended, Link, Tail};
pub(crate) use one_shot::{Ending, Reply, describe_crash, reply_to, run};
#[cfg(all(test, unix))]
pub(crate) use portable::ThreadedLink;
#[cfg(not(unix))]
pub(crate) use portable::{ThreadedLink as NativeLink, limits, own_process};
pub(crate) use program::{Program, SEED_VARIABLE, find_program, most_threads};
pub(crate) use shell::{build, files_named_by, files_read_back, shell_command};
#[cfg(unix)]
pub(crate) use unix::{PolledLink as NativeLink, limits, own_process};
