//! A finished game of a seeded program.

use serde::{Deserialize, Serialize};

use crate::base::outcome::Outcome;
use crate::run::GameResult;

/// No score is infinite, so in a list of scores this stands for a game that was failed.
pub(super) const FAILED: f64 = f64::INFINITY;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scored {
    pub outcome: Outcome,
    /// Only a game that was won has one.
    pub score: Option<f64>,
    /// The wall time. An imported game has none.
    pub microseconds: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<(String, String)>,
}

impl Scored {
    /// Takes a score, or else the way in which the game failed.
    pub fn new(score: Result<f64, Outcome>) -> Self {
        // Adding 0 turns −0 into 0.
        Self {
            outcome: score.err().unwrap_or(Outcome::Won),
            score: score.ok().map(|score| score + 0.0),
            microseconds: None,
            data: Vec::new(),
        }
    }
}

impl GameResult for Scored {
    fn outcome(&self) -> Outcome {
        self.outcome
    }

    fn score_or(&self, unwon_as: f64) -> f64 {
        self.score.unwrap_or(unwon_as)
    }

    fn data(&self) -> &[(String, String)] {
        &self.data
    }

    /// The data may hold times, which never repeat.
    fn is_same_game(&self, other: &Self) -> bool {
        (self.outcome, self.score) == (other.outcome, other.score)
    }
}
