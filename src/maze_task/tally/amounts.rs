//! What adds up over one policy's games.

use serde::{Deserialize, Serialize};

use crate::base::outcome::Outcome;
use crate::maze::Played;

/// Luck is counted in thousandths of a query.
pub(super) const LUCK_SCALE: i128 = 1000;

/// One policy's totals over some games. Won and unwon games stay apart, so that an unwon one can count as anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Amounts {
    /// The queries of the won games, and the sum of their squares.
    pub won_queries: i128,
    pub won_squares: i128,
    pub unwon: i128,
    pub luck: i128,
}

impl Amounts {
    #[inline]
    pub fn of(played: &Played) -> Self {
        let won = played.outcome == Outcome::Won;
        let won_queries = i128::from(if won { played.queries() } else { 0 });
        let luck = played.luck.unwrap_or(0).into();
        Self { won_queries, won_squares: won_queries * won_queries, unwon: (!won).into(), luck }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.won_queries += other.won_queries;
        self.won_squares += other.won_squares;
        self.unwon += other.unwon;
        self.luck += other.luck;
    }

    #[inline]
    pub fn score(&self, unwon_as: u64) -> i128 {
        self.won_queries + self.unwon * i128::from(unwon_as)
    }

    /// The score with the luck taken out, in thousandths.
    #[inline]
    pub fn adjusted(&self, cap: u64) -> i128 {
        self.score(cap) * LUCK_SCALE + self.luck
    }
}
