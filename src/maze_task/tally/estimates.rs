//! Means, differences and shares from a tally, each with the variance that the suite's design calls for.

use super::amounts::{Amounts, LUCK_SCALE};
use super::{BoardTotals, Tally};
use crate::stats::{Estimate, Goal, Group, Measure, Powers, Record, Scores, Share, Spread, Sums, Wide};

/// A `Measure` of one policy, as a weighted sum of a game's won queries, its being unwon, and its luck.
#[derive(Clone, Copy)]
struct Weighted {
    policy: usize,
    weights: [i128; 3],
    /// What the weighted sum is divided by.
    scale: i128,
}

impl Weighted {
    fn new(policy: usize, measure: Measure) -> Self {
        let (weights, scale) = match measure {
            Measure::Score { unwon_as } => ([1, unwon_as as i128, 0], 1),
            Measure::Adjusted { unwon_as } => ([LUCK_SCALE, LUCK_SCALE * unwon_as as i128, 1], LUCK_SCALE),
            Measure::Unwon => ([0, 1, 0], 1),
        };
        Self { policy, weights, scale }
    }

    fn total(&self, amounts: Lookup) -> i128 {
        let amounts = amounts(self.policy);
        let [won, unwon, luck] = self.weights;
        won * amounts.won_queries + unwon * amounts.unwon + luck * amounts.luck
    }
}

impl Scores for Tally {
    fn goal(&self) -> Goal {
        Goal::Min
    }

    fn games(&self) -> u64 {
        self.games
    }

    fn unwon_score(&self) -> f64 {
        self.design.max_queries as f64
    }

    fn capped(&self, policy: usize) -> u64 {
        self.policies[policy].capped()
    }

    fn failed(&self, policy: usize) -> u64 {
        self.policies[policy].failed()
    }

    fn worst_won(&self, policy: usize) -> Option<f64> {
        self.policies[policy].wins().max().map(|queries| queries as f64)
    }

    fn spread(&self, policy: usize) -> Spread {
        let wins = self.policies[policy].wins();
        Spread {
            sd: self.powers(policy).sd(),
            mean_won: wins.powers().mean(),

            quantiles: [0, 50, 90, 99, 100].map(|percent| Some(wins.quantile(percent, self.games)? as f64)),
        }
    }

    fn mean(&self, policy: usize, measure: Measure) -> Estimate {
        let scores = Weighted::new(policy, measure);
        let mean = self.estimate(self.squares(scores), |amounts| scores.total(amounts));
        mean.scaled(1.0 / scores.scale as f64).with_skewness_of_units(self.skewness(policy, measure))
    }

    fn mean_score(&self, policy: usize) -> Estimate {
        Estimate { is_nonnegative: true, ..self.mean(policy, Measure::score(false, self.unwon_score())) }
    }

    fn difference(&self, policies: [usize; 2], measures: [Measure; 2]) -> Option<Estimate> {
        let [a, b] = [0, 1].map(|side| Weighted::new(policies[side], measures[side]));
        let estimate = self.estimate(self.squared_differences(a, b)?, |amounts| a.total(amounts) - b.total(amounts));
        let estimate = estimate.scaled(1.0 / a.scale as f64);
        let skewness = self.skewness_of_differences(policies, measures).unwrap_or_else(|| {
            // The long tail of a difference comes from the side that varies more, so its skewness stands in.
            let [ours, theirs] = [0, 1].map(|side| self.mean(policies[side], measures[side]));
            if ours.variance >= theirs.variance { ours.skewness_of_units() } else { -theirs.skewness_of_units() }
        });
        Some(estimate.with_skewness_of_units(Some(skewness)))
    }

    fn record(&self, [a, b]: [usize; 2]) -> Option<Record> {
        self.pair(a, b).map(|pair| pair.record)
    }

    fn adjusted_mean(&self, policy: usize) -> Option<Estimate> {
        let adjusted = |amounts: Lookup| amounts(policy).adjusted(self.design.max_queries);
        let kept = &self.policies[policy];
        kept.has_luck.then(|| {
            let mean = self.estimate(kept.adjusted_squares, adjusted).scaled(1.0 / LUCK_SCALE as f64);
            let skewness = self.skewness(policy, Measure::score(true, self.unwon_score()));
            Estimate { is_nonnegative: true, ..mean.with_skewness_of_units(skewness) }
        })
    }

    fn can_adjust(&self, policy: usize) -> bool {
        self.policies[policy].has_luck && self.is_detailed()
    }
}

impl Tally {
    /// The skewness of a policy's scores over the independent units. Shares have intervals of their own, and need none.
    ///
    /// That of the plain scores stands in for that of the adjusted ones, and a cluster's unwon games count as the cap.
    fn skewness(&self, policy: usize, measure: Measure) -> Option<f64> {
        let (Measure::Score { unwon_as } | Measure::Adjusted { unwon_as }) = measure else { return None };
        if self.design.is_clustered() {
            return Powers::skewness(&[self.policies[policy].clusters]);
        }
        let unwon_as = unwon_as as u64;
        let all = self.powers_with(policy, unwon_as);
        if self.boards.is_empty() || self.boards.values().any(|board| board.games < 2) {
            return Powers::skewness(&[all]);
        }
        let mut strata: Vec<Powers> = Vec::new();
        for board in self.boards.values() {
            let amounts = &board.amounts[policy];
            strata.push(Powers {
                count: board.games,
                total: amounts.score(unwon_as).into(),
                squares: (amounts.won_squares + amounts.unwon * i128::from(unwon_as).pow(2)).into(),
                cubes: if strata.is_empty() { all.cubes } else { Wide::ZERO },
            });
        }
        Powers::skewness(&strata)
    }

    /// The skewness of the differences over the whole units. It is `None` where the tally lacks their cubes: if an
    /// earlier release stored it, or if unwon games are to count as anything but the cap.
    fn skewness_of_differences(&self, policies: [usize; 2], measures: [Measure; 2]) -> Option<f64> {
        let [a, b] = [0, 1].map(|side| Weighted::new(policies[side], measures[side]));
        let counts_the_cap = |side: usize| match measures[side] {
            Measure::Score { unwon_as } | Measure::Adjusted { unwon_as } => {
                unwon_as == self.unwon_score() || self.policies[policies[side]].unwon() == 0
            }
            Measure::Unwon => false,
        };
        if !self.is_detailed() || !counts_the_cap(0) || !counts_the_cap(1) {
            return None;
        }
        let difference = |amounts: Lookup| a.total(amounts) - b.total(amounts);
        let mut count = self.games;
        let mut total = difference(&|policy| self.policies[policy].amounts);
        if self.design.is_clustered() {
            // A board whose games are not all in is no whole unit yet.
            for board in self.boards.values() {
                count -= board.games;
                total -= difference(&|policy| board.amounts[policy]);
            }
            count /= self.design.repeats;
        }
        let pair = self.pair(a.policy, b.policy)?;
        let cubes = if matches!(measures[0], Measure::Adjusted { .. }) { pair.adjusted_cubes } else { pair.cubes };
        let powers = Powers { count, total: total.into(), squares: self.squared_differences(a, b)?, cubes };
        Some(Powers::skewness(&[powers]).unwrap_or(0.0))
    }

    fn squared_differences(&self, a: Weighted, b: Weighted) -> Option<Wide> {
        let products = self.pair(a.policy, b.policy)?.products.of_scores(a.weights, b.weights);
        Some(self.squares(a) + self.squares(b) - products - products)
    }

    /// The share of its games that a policy won within so many queries.
    ///
    /// Unless that is one of the tally's budgets, given boards are not treated as strata, which widens the interval.
    pub fn share_within(&self, policy: usize, queries: u64) -> Share {
        let up_to = |counts: &mut dyn Iterator<Item = (u64, u64)>| -> u64 {
            counts.take_while(|&(count, _)| count <= queries).map(|(_, times)| times).sum()
        };
        let kept = &self.policies[policy];
        let count = self.games;
        let total = up_to(&mut kept.wins.iter()).into();
        let plain = Sums { count, total, squares: total }.independent();
        let mean = if let Some(budget) = self.within(queries) {
            Estimate { value: plain.value, ..budget.mean(policy, Measure::Unwon) }
        } else if !self.design.is_clustered() {
            plain
        } else if self.is_detailed() && self.design.keeps_wins_by_board() {
            let wins =
                |board: &BoardTotals| up_to(&mut board.wins[policy].iter().map(|(&count, &times)| (count, times)));
            let short = Vec::from_iter(
                self.boards.values().map(|board| Group { count: board.games, total: wins(board).into() }),
            );
            Sums { count, total, squares: up_to(&mut kept.squared_wins.iter()).into() }
                .clustered(self.design.repeats, &short)
        } else {
            Estimate { value: plain.value, variance: None, ..self.mean_score(policy) }
        };
        Share { mean, observations: count }
    }

    /// The powers of the scores of single games.
    pub fn powers(&self, policy: usize) -> Powers {
        self.powers_with(policy, self.design.max_queries)
    }

    fn powers_with(&self, policy: usize, unwon_as: u64) -> Powers {
        let mut powers = self.policies[policy].wins.powers();
        powers.add(unwon_as.into(), self.policies[policy].unwon());
        powers
    }

    /// Whether every given board has had as many games as any other. Only a partial run can fail this.
    pub fn is_balanced(&self) -> bool {
        let level = |boards: u64| self.boards.values().all(|board| board.games.checked_mul(boards) == Some(self.games));
        self.design.population.is_none_or(level)
    }

    fn squares(&self, scores: Weighted) -> Wide {
        self.policies[scores.policy].products.of_scores(scores.weights, scores.weights)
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
