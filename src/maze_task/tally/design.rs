//! The sampling design, which decides what the independent unit is.

use serde::{Deserialize, Serialize};

/// How a suite's games fall on its boards, and what an unwon one scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Design {
    /// Games in a row on each board.
    pub repeats: u64,
    /// The number of boards, if the suite lists them and does not generate them.
    pub population: Option<u64>,
    pub max_queries: u64,
}

impl Design {
    /// Whether the independent unit is a board of several games, not a game.
    pub fn is_clustered(&self) -> bool {
        self.population.is_none() && self.repeats > 1
    }

    /// Whether wins are kept for each board. With over a million repeats they are not, as their squares could overflow.
    pub(super) fn keeps_wins_by_board(&self) -> bool {
        self.is_clustered() && self.repeats <= 1_000_000
    }
}
