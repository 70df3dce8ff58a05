//! The link on Unix: the calling thread polls all three pipes, so an exchange costs no hand-over between threads.

mod group;
pub(crate) mod limits;
mod ownership;
mod readiness;
mod strays;

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use super::link::{Ended, KEPT_STDERR, Link, Tail};
use super::usage::Usage;
use group::Group;
pub(crate) use ownership::own_process;
use readiness::Output;

pub(crate) struct PolledLink {
    group: Group,
    stdin: Option<ChildStdin>,
    /// How many bytes have been written to stdin.
    sent: u64,
    stdout: ChildStdout,
    stderr: Stderr,
    output: Output,
}

impl Link for PolledLink {
    fn start(command: Command) -> io::Result<Self> {
        limits::enlarge_stack();
        let mut group = Group::start(command)?;
        let stdin = group.leader.stdin.take().expect("stdin is piped");
        let stdout = group.leader.stdout.take().expect("stdout is piped");
        let stderr = group.leader.stderr.take();
        for pipe in [stdin.as_fd(), stdout.as_fd()].into_iter().chain(stderr.as_ref().map(AsFd::as_fd)) {
            ioctl_fionbio(pipe, true)?;
        }
        let output = Output::watch(&stdout, stderr.as_ref())?;
        let stderr = Stderr { pipe: stderr, tail: Tail::default() };
        Ok(Self { group, stdin: Some(stdin), sent: 0, stdout, stderr, output })
    }

    fn send(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        let Some(stdin) = &mut self.stdin else { return Ok(bytes.len()) };
        match stdin.write(bytes) {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(bytes.len()),
            Err(cause) if is_not_ready(&cause) => {
                let ready = readiness::poll_both(stdin, PollFlags::OUT, self.stderr.pipe.as_ref(), wait)?;
                self.stderr.read_if(ready.stderr);
                Ok(0)
            }
            written => written.inspect(|&count| self.sent += count as u64),
        }
    }

    fn receive(&mut self, received: &mut Vec<u8>, wait: Duration) -> io::Result<bool> {
        let ready = self.output.wait(&self.stdout, self.stderr.pipe.as_ref(), wait)?;
        self.stderr.read_if(ready.stderr);
        if !ready.pipe {
            return Ok(true);
        }
        let mut buffer = [0; 1024];
        match self.stdout.read(&mut buffer) {
            Err(cause) if is_not_ready(&cause) => Ok(true),
            read => read.inspect(|&count| received.extend(&buffer[..count])).map(|count| count > 0),
        }
    }

    fn idle(&mut self, wait: Duration) {
        match &self.stderr.pipe {
            Some(pipe) => drop(poll(&mut [PollFd::new(pipe, PollFlags::IN)], Timespec::try_from(wait).ok().as_ref())),
            None => std::thread::sleep(wait),
        }
        self.stderr.read();
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
    }

    fn take_stderr(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.stderr.tail).into_bytes()
    }

    fn has_exited(&mut self) -> bool {
        self.group.leader_has_exited()
    }

    fn has_read(&self) -> bool {
        // Only Linux tells the writing end of a pipe how much the pipe still holds.
        cfg!(target_os = "linux")
            && self.stdin.iter().any(|pipe| ioctl_fionread(pipe).is_ok_and(|left| left < self.sent))
    }

    fn usage(&self) -> Option<Usage> {
        Usage::of(self.group.leader.id())
    }

    fn end(mut self) -> Ended {
        /// This many reads empty the largest pipe. The limit stops the loop if an escaped process keeps writing.
        const LAST_READS: usize = 16;
        let status = self.group.end();
        for _ in 0..LAST_READS {
            if !self.stderr.read() {
                break;
            }
        }
        Ended { status, stderr: self.stderr.tail }
    }
}

struct Stderr {
    pipe: Option<ChildStderr>,
    tail: Tail,
}

impl Stderr {
    fn read_if(&mut self, is_ready: bool) {
        if is_ready {
            self.read();
        }
    }

    /// Returns whether there was anything to read. It is not inlined, so that callers need not set up its large buffer.
    #[inline(never)]
    fn read(&mut self) -> bool {
        let Some(pipe) = &mut self.pipe else { return false };
        let mut buffer = [0; KEPT_STDERR];
        match pipe.read(&mut buffer) {
            Ok(count @ 1..) => {
                self.tail.push(&buffer[..count]);
                return true;
            }
            Err(cause) if is_not_ready(&cause) => {}
            Ok(0) | Err(_) => self.pipe = None,
        }
        false
    }
}

fn is_not_ready(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
