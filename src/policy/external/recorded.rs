//! A bot whose output is known in advance, to try the referee without a process.

use std::io;
use std::process::Command;
use std::time::Duration;

use super::conversation::{Conversation, DEFAULT_TIMEOUT, Form};
use super::referee::{self, RefereedGame};
use crate::base::error::Result;
use crate::maze::Deal;
use crate::policy::Limits;
use crate::process::{Ended, Link};

/// Judges a bot that writes `output`, `chunk_size` bytes at a time, and then exits.
pub(crate) fn play(output: &[u8], chunk_size: usize, deal: &Deal, limits: Limits) -> Result<RefereedGame> {
    let bot = Conversation::new(Recorded(output.chunks(chunk_size)), Form::Contest, DEFAULT_TIMEOUT, limits, None);
    referee::play(bot, deal, limits.max_queries, None)
}

struct Recorded<'a>(std::slice::Chunks<'a, u8>);

impl Link for Recorded<'_> {
    fn start(_: Command) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn send(&mut self, bytes: &[u8], _: Duration) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn receive(&mut self, heard: &mut Vec<u8>, _: Duration) -> io::Result<bool> {
        Ok(self.0.next().map(|chunk| heard.extend(chunk)).is_some())
    }

    fn idle(&mut self, _: Duration) {}

    fn close_stdin(&mut self) {}

    fn take_stderr(&mut self) -> Vec<u8> {
        Vec::new()
    }

    fn has_exited(&mut self) -> bool {
        self.0.len() == 0
    }

    fn end(self) -> Ended {
        Ended::default()
    }
}
