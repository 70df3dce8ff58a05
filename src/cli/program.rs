//! The arguments and the ending that `lab hat test` and `lab screw test` share.

use std::path::Path;
use std::time::Duration;

use super::output::{Status, print};
use crate::base::error::Result;
use crate::policy::external::Bot;
use crate::puzzle::Judgement;

#[derive(clap::Args)]
pub(super) struct ProgramArgs {
    /// The program and its arguments. It gets each input on stdin, in a process of its own
    #[arg(last = true, required = true)]
    command: Vec<String>,

    /// Seconds for each input
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = super::judge::seconds)]
    timeout: Duration,
}

impl ProgramArgs {
    pub fn program(self) -> Bot {
        Bot::new(self.command, Path::new("."), self.timeout)
    }
}

pub(super) fn announce(verdict: Judgement) -> Result<Status> {
    match verdict {
        Ok(words) => print(words).map(|()| Status::Done),
        // A reader who leaves early must not turn a failure into a success.
        Err(words) => match print(words) {
            Err(error) if !error.is_closed_pipe() => Err(error),
            _ => Ok(Status::CheckFailed),
        },
    }
}
