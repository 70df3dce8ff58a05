//! One policy's games on one suite, as one side of a comparison.

use super::{Estimate, Measure, Scale, Scores};

#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub name: &'a str,
    /// The suite's games, of which there is at least one.
    pub tally: &'a dyn Scores,
    pub slot: usize,
    /// The number of games was chosen in view of their results, so only sequential intervals are valid.
    pub is_sequential: bool,
    /// The question is the mean of the capped score, so a capped game has a score like any other.
    pub cap_is_score: bool,
    /// The policy carries state from one game to the next, so its games are not independent.
    pub carries_state: bool,
}

impl Side<'_> {
    pub fn unwon(self) -> u64 {
        self.tally.capped(self.slot) + self.tally.failed(self.slot)
    }

    /// The games whose true score is not known, and may be worse than what they count as.
    pub fn unscored(self) -> u64 {
        let capped = if self.cap_is_score { 0 } else { self.tally.capped(self.slot) };
        let failed = if self.tally.failures_are_scores() { 0 } else { self.tally.failed(self.slot) };
        capped + failed
    }

    /// The mean that people are shown, which on a log scale is the geometric one.
    pub fn plain_mean(self) -> Estimate {
        let mean = self.qualify(self.tally.mean_score(self.slot));
        if self.tally.scale() == Scale::Log { mean.exp() } else { mean }
    }

    /// What a failed game counts as, in the unit of the scores.
    pub fn failure_score(self) -> f64 {
        self.tally.scale().undo(self.tally.unwon_score())
    }

    /// The mean with the luck taken out, where that was measured.
    pub fn adjusted_mean(self) -> Option<Estimate> {
        self.tally.adjusted_mean(self.slot).map(|mean| self.qualify(mean))
    }

    /// What our unwon games count as when the other is tested for a lead: the worst game that either won.
    /// A lead must not rest on the score that is given to unwon games, nor be drowned in its variance.
    pub(super) fn mildest_unwon_score(self, other: Self) -> f64 {
        let goal = self.tally.goal();
        let own = self.tally.unwon_score();
        let worst_wins = [self, other].into_iter().filter_map(|side| side.tally.worst_won(side.slot));
        worst_wins.reduce(|a, b| goal.worse_of(a, b)).filter(|&worst| goal.loss(worst) < goal.loss(own)).unwrap_or(own)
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
