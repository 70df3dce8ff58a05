//! Waiting for one of a program's pipes, and for its stderr meanwhile.

use std::io;
use std::os::fd::AsFd;
use std::process::{ChildStderr, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

pub(super) struct Ready {
    pub pipe: bool,
    pub stderr: bool,
}

pub(super) fn poll_both(
    pipe: &impl AsFd,
    event: PollFlags,
    stderr: Option<&ChildStderr>,
    wait: Duration,
) -> io::Result<Ready> {
    let second = stderr.map_or(pipe.as_fd(), AsFd::as_fd);
    let mut pipes = [PollFd::new(pipe, event), PollFd::new(&second, PollFlags::IN)];
    let watched = if stderr.is_some() { 2 } else { 1 };
    match poll(&mut pipes[..watched], Timespec::try_from(wait).ok().as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(cause) => return Err(cause.into()),
    }
    let [pipe, stderr] = pipes.map(|pipe| !pipe.revents().is_empty());
    Ok(Ready { pipe, stderr })
}

cfg_select! {
    target_os = "linux" => {
        use rustix::event::epoll::{self, CreateFlags, Event, EventData, EventFlags};

        /// Waits for stdout and stderr. `epoll` registers the pipes once, whereas `poll` would do so on every call.
        pub(super) struct Output(std::os::fd::OwnedFd);

        impl Output {
            pub fn watch(stdout: &ChildStdout, stderr: Option<&ChildStderr>) -> io::Result<Self> {
                let set = epoll::create(CreateFlags::CLOEXEC)?;
                for (number, pipe) in (0..).zip([stdout.as_fd()].into_iter().chain(stderr.map(AsFd::as_fd))) {
                    epoll::add(&set, pipe, EventData::new_u64(number), EventFlags::IN)?;
                }
                Ok(Self(set))
            }

            pub fn wait(&self, _: &ChildStdout, _: Option<&ChildStderr>, wait: Duration) -> io::Result<Ready> {
                let mut events = [Event { flags: EventFlags::empty(), data: EventData::new_u64(0) }; 2];
                let count = match epoll::wait(&self.0, &mut events, Timespec::try_from(wait).ok().as_ref()) {
                    Err(Errno::INTR) => 0,
                    count => count?,
                };
                let [pipe, stderr] = [0, 1].map(|number| events[..count].iter().any(|event| { event.data }.u64() == number));
                Ok(Ready { pipe, stderr })
            }
        }
    }
    _ => {
        pub(super) struct Output;

        impl Output {
            pub fn watch(_: &ChildStdout, _: Option<&ChildStderr>) -> io::Result<Self> {
                Ok(Self)
            }

            pub fn wait(&self, stdout: &ChildStdout, stderr: Option<&ChildStderr>, wait: Duration) -> io::Result<Ready> {
                poll_both(stdout, PollFlags::IN, stderr, wait)
            }
        }
    }
}
