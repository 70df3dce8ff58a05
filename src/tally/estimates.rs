//! Means and differences from a tally, each with the variance that the suite's design calls for.

use super::policy::{Amounts, LUCK_SCALE};
use super::{Record, Tally};
use crate::stats::{Estimate, Group, Powers, Sums, Wide};

/// A policy's scores, with an unwon game counted as `unwon_as` queries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scores {
    pub policy: usize,
    pub unwon_as: u64,
}

/// None of these is defined for a tally without games.
impl Tally {
    /// A policy's scores by the rules: an unwon game counts as the cap.
    pub fn scores(&self, policy: usize) -> Scores {
        Scores { policy, unwon_as: self.design.max_queries }
    }

    pub fn mean(&self, scores: Scores) -> Estimate {
        self.estimate(self.squares(scores), |amounts| amounts(scores.policy).score(scores.unwon_as))
    }

    /// The mean score with the luck of the throws taken out, where that was measured.
    pub fn adjusted_mean(&self, policy: usize) -> Option<Estimate> {
        let adjusted = |amounts: Lookup| amounts(policy).adjusted(self.design.max_queries);
        let kept = &self.policies[policy];
        kept.has_luck.then(|| self.estimate(kept.adjusted_squares, adjusted).scaled(1.0 / LUCK_SCALE as f64))
    }

    /// The mean of `a` minus `b`, paired by game, if the tally has that pair.
    pub fn difference(&self, a: Scores, b: Scores) -> Option<Estimate> {
        let products = self.pair(a.policy, b.policy)?.products.of_scores([a.unwon_as, b.unwon_as]);
        let squares = self.squares(a) + self.squares(b) - products - products;
        Some(
            self.estimate(squares, |amounts| amounts(a.policy).score(a.unwon_as) - amounts(b.policy).score(b.unwon_as)),
        )
    }

    /// How `a` fared against `b`, if the tally has that pair.
    pub fn record(&self, a: usize, b: usize) -> Option<Record> {
        self.pair(a, b).map(|pair| pair.record)
    }

    /// The powers of the scores of single games.
    pub fn powers(&self, policy: usize) -> Powers {
        let mut powers = self.policies[policy].wins.powers();
        powers.add(self.design.max_queries.into(), self.policies[policy].unwon());
        powers
    }

    /// The skewness of the independent units.
    pub fn skewness(&self, policy: usize) -> Option<f64> {
        if self.design.is_clustered() {
            return Powers::skewness(&[self.policies[policy].clusters]);
        }
        let all = self.powers(policy);
        if self.boards.is_empty() || self.boards.values().any(|board| board.games < 2) {
            return Powers::skewness(&[all]);
        }
        let cap = self.design.max_queries;
        let mut strata: Vec<Powers> = Vec::new();
        for board in self.boards.values() {
            let amounts = &board.amounts[policy];
            strata.push(Powers {
                count: board.games,
                total: amounts.score(cap).into(),
                squares: (amounts.won_squares + amounts.unwon * i128::from(cap).pow(2)).into(),
                cubes: if strata.is_empty() { all.cubes } else { Wide::ZERO },
            });
        }
        Powers::skewness(&strata)
    }

    /// Whether every given board has had as many games as any other. Only a partial run can fail this.
    pub fn is_balanced(&self) -> bool {
        let level = |boards: u64| self.boards.values().all(|board| board.games.checked_mul(boards) == Some(self.games));
        self.design.population.is_none_or(level)
    }

    fn squares(&self, scores: Scores) -> Wide {
        self.policies[scores.policy].products.of_scores([scores.unwon_as; 2])
    }

    /// The mean of a `quantity` that adds up over games, given the sum of its `squares` over whole units.
    fn estimate(&self, squares: Wide, quantity: impl Fn(Lookup) -> i128) -> Estimate {
        let total = quantity(&|policy| self.policies[policy].amounts).into();
        let sums = Sums { count: self.games, total, squares };
        let boards = self.boards.values();
        let boards: Vec<Group> = boards
            .map(|board| Group { count: board.games, total: quantity(&|policy| board.amounts[policy]).into() })
            .collect();
        match self.design.population {
            Some(_) => sums.stratified(&boards),
            None => sums.clustered(self.design.repeats, &boards),
        }
    }
}

/// Each policy's amounts over the same games.
type Lookup<'a> = &'a dyn Fn(usize) -> Amounts;
