//! The plain link, for systems without `poll` and process groups: a thread for each pipe.
//!
//! It ends the program's own process, but not the processes that the program started.

use std::io::{self, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::clock::SLICE;
use super::link::{Ended, Link, Tail};
use super::usage::Usage;

/// How many writes may wait for a program that is not reading.
const BACKLOG: usize = 1024;

pub(crate) struct ThreadedLink {
    child: Child,
    stdin: Option<SyncSender<Vec<u8>>>,
    stdout: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<Tail>>,
    /// Disconnects when stderr has been read to its end.
    stderr_open: Receiver<()>,
}

impl Link for ThreadedLink {
    fn start(mut command: Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        let (stdin, unsent) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        let mut pipe = child.stdin.take().expect("stdin is piped");
        thread::spawn(move || unsent.iter().try_for_each(|bytes| pipe.write_all(&bytes)));

        let (received, stdout) = mpsc::sync_channel(1);
        let pipe = child.stdout.take().expect("stdout is piped");
        thread::spawn(move || read_chunks(pipe, |bytes| received.send(bytes.to_vec()).is_ok()));

        let stderr = Arc::<Mutex<Tail>>::default();
        let (open, stderr_open) = mpsc::channel();
        if let Some(pipe) = child.stderr.take() {
            let tail = Arc::clone(&stderr);
            thread::spawn(move || {
                read_chunks(pipe, |bytes| tail.lock().map(|mut tail| tail.push(bytes)).is_ok());
                drop(open);
            });
        }
        Ok(Self { child, stdin: Some(stdin), stdout, stderr, stderr_open })
    }

    fn send(&mut self, bytes: &[u8], wait: Duration) -> io::Result<usize> {
        if let Some(Err(TrySendError::Full(_))) = self.stdin.as_ref().map(|stdin| stdin.try_send(bytes.to_vec())) {
            thread::sleep(wait);
            return Ok(0);
        }
        Ok(bytes.len())
    }

    fn receive(&mut self, received: &mut Vec<u8>, wait: Duration) -> io::Result<bool> {
        let result = self.stdout.recv_timeout(wait).map(|bytes| received.extend(bytes));
        Ok(result != Err(RecvTimeoutError::Disconnected))
    }

    fn idle(&mut self, wait: Duration) {
        thread::sleep(wait);
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
    }

    fn take_stderr(&mut self) -> Vec<u8> {
        self.stderr.lock().map(|mut tail| std::mem::take(&mut *tail).into_bytes()).unwrap_or_default()
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn usage(&self) -> Option<Usage> {
        Usage::of(self.child.id())
    }

    fn end(mut self) -> Ended {
        let _ = self.child.kill();
        let status = self.child.wait().ok();
        let _ = self.stderr_open.recv_timeout(SLICE * 8);
        let stderr = self.stderr.lock().map(|mut tail| std::mem::take(&mut *tail)).unwrap_or_default();
        Ended { status, stderr }
    }
}

impl Drop for ThreadedLink {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Hands on what comes through the pipe until it closes or `take` has had enough.
fn read_chunks(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = [0; 4096];
    while pipe.read(&mut buffer).is_ok_and(|count| count > 0 && take(&buffer[..count])) {}
}

#[cfg(not(unix))]
pub(crate) fn own_process() {}

/// These systems have no limits for a program to inherit.
#[cfg(not(unix))]
pub(crate) mod limits {
    use std::process::ExitStatus;
    use std::time::Duration;

    pub fn threads_that_fit(threads: usize, _processes_each: usize) -> usize {
        threads
    }

    pub fn remedy(_: &std::io::Error) -> Option<&'static str> {
        None
    }

    pub fn check_not_exceeded(_: ExitStatus, _cpu: Option<Duration>) -> crate::base::error::Result<()> {
        Ok(())
    }

    pub fn hint(status: ExitStatus) -> Option<String> {
        const STACK_OVERFLOW: u32 = 0xC000_00FD;
        (status.code()? as u32 == STACK_OVERFLOW)
            .then(|| "its stack overflowed, so link it with a larger one".to_owned())
    }
}
