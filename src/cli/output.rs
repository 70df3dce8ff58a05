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

/// Writes results to stdout. Unlike `print!`, it does not panic on a closed pipe.
pub(super) fn print(output: impl Display) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    write!(stdout, "{output}").and_then(|()| stdout.flush()).map_err(Error::output)
}
