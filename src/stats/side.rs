//! One policy's games on one suite, as one side of a comparison.

use super::{Estimate, Measure, Scores};

pub(crate) struct Side<'a, S> {
    pub name: &'a str,
    /// The suite's games, of which there is at least one.
    pub tally: &'a S,
    pub slot: usize,
    /// The number of games was chosen in view of their results, so only sequential intervals are valid.
    pub is_sequential: bool,
    /// The question is the mean of the capped score, so a capped game has a score like any other.
    pub cap_is_score: bool,
    /// The policy carries state from one game to the next, so its games are not independent.
    pub carries_state: bool,
}

// Deriving these would ask the tally to be `Copy` too.
impl<S> Copy for Side<'_, S> {}

impl<S> Clone for Side<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Scores> Side<'_, S> {
    pub fn unwon(self) -> u64 {
        self.tally.capped(self.slot) + self.tally.failed(self.slot)
    }

    /// The games whose true score is not known, and may be worse than what they count as.
    pub fn unscored(self) -> u64 {
        if self.cap_is_score { self.tally.failed(self.slot) } else { self.unwon() }
    }

    /// Allows for how the games came about. Games that depend on each other have no known variance, and so no interval.
    pub fn qualify(self, estimate: Estimate) -> Estimate {
        Estimate { variance: estimate.variance.filter(|_| !self.carries_state), ..estimate }
            .sequential(self.is_sequential)
    }

    pub fn mean(self, measure: Measure) -> Estimate {
        self.qualify(self.tally.mean(self.slot, measure))
    }

    /// Our mean less the other's. Two slots of one tally can be paired by game; otherwise Welch's method is used.
    pub fn minus(self, other: Self, measures: [Measure; 2], is_paired: bool) -> Estimate {
        if is_paired {
            let difference = self.tally.difference([self.slot, other.slot], measures);
            other.qualify(self.qualify(difference.expect("the tally has the pair")))
        } else {
            Estimate::sum(&[self.mean(measures[0]), other.mean(measures[1]).scaled(-1.0)])
        }
    }
}
