//! How a game of any task can end, and why a player failed one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// How a game ended. Only a won game has a score of its own. The last three outcomes are failures of the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Won,
    Capped,
    Timeout,
    Crashed,
    Illegal,
}

impl Outcome {
    pub const ALL: [Self; 5] = [Self::Won, Self::Capped, Self::Timeout, Self::Crashed, Self::Illegal];

    pub const fn name(self) -> &'static str {
        ["won", "capped", "timeout", "crashed", "illegal"][self as usize]
    }

    pub const fn is_failure(self) -> bool {
        !matches!(self, Self::Won | Self::Capped)
    }
}

/// The account of a game that ended in `timeout`, `crashed` or `illegal`.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub game: u64,
    pub outcome: Outcome,
    /// What the bot did, in which query, and the likely remedy.
    pub reason: String,
    /// The end of what it wrote to stderr.
    pub stderr: Vec<u8>,
    /// The folder that it had for this game alone, which lasts as long as the account.
    pub scratch: Option<Arc<TempDir>>,
}

impl Failure {
    /// The reason, with the last lines of stderr, which as a rule name the cause.
    pub fn account(&self) -> String {
        match self.end_of_stderr(3) {
            lines if lines.is_empty() => self.reason.clone(),
            lines => format!("{}. Its stderr ends with:{lines}", self.reason),
        }
    }

    pub fn end_of_stderr(&self, most_lines: usize) -> String {
        last_lines(&self.stderr, most_lines)
    }
}

/// The last lines that hold anything, each after a line break, indented and safe to show on a terminal.
pub(crate) fn last_lines(output: &[u8], most_lines: usize) -> String {
    const WIDTH: usize = 200;
    let text = String::from_utf8_lossy(output);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let shown = |line: &&str| {
        let plain = console::strip_ansi_codes(line).replace(char::is_control, " ");
        format!("\n  | {}", console::truncate_str(&plain, WIDTH, "…"))
    };
    lines[lines.len().saturating_sub(most_lines)..].iter().map(shown).collect()
}
