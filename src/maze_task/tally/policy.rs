//! What a tally keeps of each policy.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Design;
use super::amounts::Amounts;
use super::pair::{Products, is_default, product};
use crate::base::outcome::Outcome;
use crate::maze::Played;
use crate::run::UNKNOWN_TIME;
use crate::stats::{Histogram, Powers, Wide};

const WORST_KEPT: usize = 5;

/// A game worth replaying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WorstGame {
    pub game: u64,
    pub score: u64,
    pub queries: u64,
    /// Its place in `Outcome::ALL`.
    pub(super) outcome: usize,
}

impl WorstGame {
    pub fn outcome(&self) -> Outcome {
        Outcome::ALL[self.outcome]
    }

    /// The worst game has the least rank: the highest score, then the lowest number.
    fn rank(&self) -> (Reverse<u64>, u64) {
        (Reverse(self.score), self.game)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PolicyTally {
    /// Games, by `Outcome`.
    pub(super) outcomes: [u64; 5],
    pub(super) wins: Histogram,
    /// Queries of all games, by `Action`.
    actions: [u128; 4],
    pub(super) amounts: Amounts,
    /// The products of the policy's amounts with themselves, summed over whole units.
    pub(super) products: Products,
    pub(super) adjusted_squares: Wide,
    /// The powers of whole boards' total scores, if boards are the units.
    pub(super) clusters: Powers,
    /// If boards are the units, this gives the variance of the share won within any count of queries. Its cumulative
    /// sum at a count is the sum, over whole boards, of the squared number of games won within that count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) squared_wins: Histogram,
    pub(super) has_luck: bool,
    pub(super) worst: Vec<WorstGame>,
    pub(super) time: Duration,
}

impl PolicyTally {
    pub fn won(&self) -> u64 {
        self.outcomes[Outcome::Won as usize]
    }

    pub fn capped(&self) -> u64 {
        self.outcomes[Outcome::Capped as usize]
    }

    pub fn failed(&self) -> u64 {
        Outcome::ALL.into_iter().filter(|end| end.is_failure()).map(|end| self.outcomes[end as usize]).sum()
    }

    pub fn unwon(&self) -> u64 {
        self.capped() + self.failed()
    }

    /// The queries of the won games.
    pub fn wins(&self) -> &Histogram {
        &self.wins
    }

    /// Queries of all games, by `Action`.
    pub fn actions(&self) -> [u128; 4] {
        self.actions
    }

    pub fn queries(&self) -> u128 {
        self.actions.iter().sum()
    }

    /// Whether the two had the same results, leaving luck aside.
    pub fn has_same_results(&self, other: &Self) -> bool {
        self.outcomes == other.outcomes && self.wins == other.wins && self.actions == other.actions
    }

    /// The few games with the highest scores, worst first.
    pub fn worst(&self) -> &[WorstGame] {
        &self.worst
    }

    /// Thread time. It is unknown once a run has lost its tallies, since rows do not hold it.
    pub fn time(&self) -> Option<Duration> {
        (self.time != UNKNOWN_TIME).then_some(self.time)
    }

    pub(super) fn add_time(&mut self, time: Duration) {
        self.time = self.time.saturating_add(time);
    }

    #[inline]
    pub(super) fn add_game(&mut self, game: u64, played: &Played, cap: u64) {
        let queries = played.queries();
        let outcome = played.outcome as usize;
        self.outcomes[outcome] += 1;
        if played.outcome == Outcome::Won {
            self.wins.add(queries, 1);
        }
        for (total, count) in self.actions.iter_mut().zip(played.actions) {
            *total += u128::from(count);
        }
        self.amounts.merge(&Amounts::of(played));
        self.has_luck |= played.luck.is_some();
        self.keep_if_among_worst(WorstGame { game, score: played.score(cap), queries, outcome });
    }

    #[inline]
    pub(super) fn add_unit(&mut self, unit: &Amounts, design: Design) {
        self.products.add(unit, unit);
        let adjusted = unit.adjusted(design.max_queries);
        self.adjusted_squares += product(adjusted, adjusted);
        if design.is_clustered() {
            self.clusters.add(unit.score(design.max_queries).into(), 1);
        }
    }

    /// Takes in a whole board's games by the queries that they were won in.
    pub(super) fn add_board_wins(&mut self, wins: &BTreeMap<u64, u64>) {
        let mut fewer = 0u64;
        for (&queries, &times) in wins {
            self.squared_wins.add(queries, (fewer + times).pow(2) - fewer.pow(2));
            fewer += times;
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (total, more) in self.outcomes.iter_mut().zip(other.outcomes) {
            *total += more;
        }
        self.wins.merge(&other.wins);
        for (total, more) in self.actions.iter_mut().zip(other.actions) {
            *total += more;
        }
        self.amounts.merge(&other.amounts);
        self.products.merge(&other.products);
        self.adjusted_squares += other.adjusted_squares;
        self.clusters.merge(&other.clusters);
        self.squared_wins.merge(&other.squared_wins);
        self.has_luck |= other.has_luck;
        for &game in &other.worst {
            self.keep_if_among_worst(game);
        }
        self.add_time(other.time);
    }

    #[inline]
    fn keep_if_among_worst(&mut self, game: WorstGame) {
        if self.worst.get(WORST_KEPT - 1).is_none_or(|mildest| game.rank() < mildest.rank()) {
            self.worst.truncate(WORST_KEPT - 1);
            self.worst.insert(self.worst.partition_point(|kept| kept.rank() < game.rank()), game);
        }
    }
}
