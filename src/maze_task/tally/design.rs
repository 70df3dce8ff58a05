//! The sampling design, which decides what the independent unit is.

use serde::{Deserialize, Serialize};

/// How a suite's games fall on its boards, and what an unwon one scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Design {
    /// Games in a row on each board.
    pub repeats: u64,
    /// How many boards there are, where they are given.
    pub population: Option<u64>,
    pub max_queries: u64,
}

impl Design {
    /// Whether the independent unit is a board of several games, not a game.
    pub fn is_clustered(&self) -> bool {
        self.population.is_none() && self.repeats > 1
    }

    /// With more repeats than this, squares of a board's games could overflow.
    pub(super) fn keeps_wins_by_board(&self) -> bool {
        self.is_clustered() && self.repeats <= 1_000_000
    }
}
