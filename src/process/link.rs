//! What the lab needs of a running program, on any system.

use std::collections::VecDeque;
use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::usage::Usage;

/// How much of the end of a program's stderr is kept.
pub(crate) const KEPT_STDERR: usize = 64 << 10;

/// A process and its pipes. No call blocks for longer than `wait`, and stderr is drained all the while.
///
/// Dropping it ends the process.
pub(crate) trait Link: Sized {
    fn start(command: Command) -> io::Result<Self>;

    /// Returns how many bytes were taken. A closed stdin takes them all, so that the result does not depend on how
    /// quickly a program exits after its last answer.
    fn send(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize>;

    /// Appends what the program has written, which may be nothing. Returns whether more can come.
    fn receive(&mut self, received: &mut Vec<u8>, wait: Duration) -> io::Result<bool>;

    /// Waits with nothing to send or to receive.
    fn idle(&mut self, wait: Duration);

    fn close_stdin(&mut self);

    /// Takes what is kept of its stderr so far. A caller that asks after every other call misses none of it.
    fn take_stderr(&mut self) -> Vec<u8>;

    fn has_exited(&mut self) -> bool;

    /// Whether it is known to have read any of its input.
    fn has_read(&self) -> bool {
        false
    }

    /// Samples its use of the CPU, if the system reports that.
    fn usage(&self) -> Option<Usage> {
        None
    }

    /// Ends the process and whatever it started.
    fn end(self) -> Ended;
}

/// What is known of a process once it has been ended.
#[derive(Default)]
pub(crate) struct Ended {
    pub status: Option<ExitStatus>,
    pub stderr: Tail,
}

/// The last `KEPT_STDERR` bytes of a stream.
#[derive(Default)]
pub(crate) struct Tail(VecDeque<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(KEPT_STDERR));
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into()
    }
}
