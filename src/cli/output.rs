//! How a command ends: its results on stdout, and its exit status.

use std::fmt::Display;
use std::io::{self, Write};

use super::signals;
use crate::base::error::{Error, Result};

/// How a command that ran to its end went. The numbers are exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    CheckFailed = 1,
    BotFailed = 3,
    Interrupted = signals::EXIT_STATUS as isize,
}

impl Status {
    /// The status of a command that played stored games again. Games that differ from the stored ones come first.
    pub fn of_replay(is_contradicted: bool, has_failed_games: bool) -> Self {
        if is_contradicted {
            Self::CheckFailed
        } else if has_failed_games {
            Self::BotFailed
        } else {
            Self::Done
        }
    }
}

/// Prints a command's last output, and returns `status`. A failure to print, as when `head` closes the pipe, does not
/// replace a status that already reports a failure.
pub(super) fn print_last(output: impl Display, status: Status) -> Result<Status> {
    match print(output) {
        Err(error) if status == Status::Done => Err(error),
        _ => Ok(status),
    }
}

/// Writes results to stdout. Unlike `print!`, it does not panic on a closed pipe.
pub(super) fn print(output: impl Display) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    write!(stdout, "{output}").and_then(|()| stdout.flush()).map_err(Error::output)
}
