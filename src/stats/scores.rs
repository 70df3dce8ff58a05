//! What the statistics need to know of a task's games.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::Estimate;

/// A tally of up to this many policies compares every pair of them. With more, it pairs each with the baseline alone,
/// since all pairs would take too much time and memory.
pub(crate) const MOST_PAIRED: usize = 64;

/// The most policies that can play until one is the best, which takes every pair of them.
pub(crate) const MOST_RACED: usize = 256;

/// Which scores are the better ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Goal {
    Min,
    Max,
}

/// Whether scores are compared by their differences or by their ratios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scale {
    #[default]
    Linear,
    Log,
}

impl Scale {
    pub const ALL: [Self; 2] = [Self::Linear, Self::Log];

    pub fn name(self) -> &'static str {
        ["linear", "log"][self as usize]
    }

    /// The figure of a score that is averaged.
    pub fn apply(self, score: f64) -> f64 {
        if self == Self::Log { score.ln() } else { score }
    }

    pub fn undo(self, figure: f64) -> f64 {
        if self == Self::Log { figure.exp() } else { figure }
    }
}

impl Goal {
    pub const ALL: [Self; 2] = [Self::Min, Self::Max];

    pub fn name(self) -> &'static str {
        ["min", "max"][self as usize]
    }

    /// Turns a score, or a difference of scores, into a figure of which less is better.
    pub fn loss(self, score: f64) -> f64 {
        match self {
            Self::Min => score,
            Self::Max => -score,
        }
    }

    pub fn worse_of(self, a: f64, b: f64) -> f64 {
        if self.loss(a) >= self.loss(b) { a } else { b }
    }
}

/// A figure that each game has, and whose mean can be estimated.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    /// The score of a won game, and `unwon_as` for any other.
    Score { unwon_as: f64 },
    /// The same, with the game's luck taken out.
    Adjusted { unwon_as: f64 },
    /// 1 for an unwon game, and 0 for a won one.
    Unwon,
}

impl Measure {
    pub fn score(is_adjusted: bool, unwon_as: f64) -> Self {
        if is_adjusted { Self::Adjusted { unwon_as } } else { Self::Score { unwon_as } }
    }
}

/// The games in which one policy scored less than another, the same, and more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub fewer: u64,
    pub tied: u64,
    pub more: u64,
}

impl Record {
    pub fn untied(&self) -> u64 {
        self.fewer + self.more
    }
}

/// How the scores of one policy's single games are spread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub sd: Option<f64>,
    /// The mean score of the games that it won.
    pub mean_won: Option<f64>,
    /// The minimum, median, p90, p99 and maximum of all games. Each is `None` if it falls on an unwon game.
    pub quantiles: [Option<f64>; 5],
}

/// The scores of some policies in the same games of one suite. A policy is named by its slot.
///
/// No estimate is defined without a game. Estimates of scores carry their skewness, which their intervals allow for.
/// On a log scale, every figure but those of the `spread` is of the scores' logarithms.
pub(crate) trait Scores: Any + Send + Sync {
    fn goal(&self) -> Goal;

    fn scale(&self) -> Scale {
        Scale::Linear
    }

    fn games(&self) -> u64;

    /// The score that a capped or failed game counts as.
    fn unwon_score(&self) -> f64;

    /// Whether `unwon_score` is what a failed game is worth. Otherwise its true score is not known.
    fn failures_are_scores(&self) -> bool {
        false
    }

    /// The worst score among the games that a policy won.
    fn worst_won(&self, slot: usize) -> Option<f64>;

    fn capped(&self, slot: usize) -> u64;

    fn failed(&self, slot: usize) -> u64;

    fn spread(&self, slot: usize) -> Spread;

    fn mean(&self, slot: usize, measure: Measure) -> Estimate;

    /// A policy's mean score, with each unwon game counted as `unwon_score`.
    fn mean_score(&self, slot: usize) -> Estimate {
        self.mean(slot, Measure::Score { unwon_as: self.unwon_score() })
    }

    /// The first policy's mean less the second's, paired by game. It is `None` if that pair was not kept.
    fn difference(&self, slots: [usize; 2], measures: [Measure; 2]) -> Option<Estimate>;

    /// How the first policy fared against the second. It is `None` if that pair was not kept.
    fn record(&self, slots: [usize; 2]) -> Option<Record>;

    /// A policy's mean score with luck taken out, where luck was measured.
    fn adjusted_mean(&self, _slot: usize) -> Option<Estimate> {
        None
    }

    /// Whether `Measure::Adjusted` can be used for this policy.
    fn can_adjust(&self, _slot: usize) -> bool {
        false
    }
}
