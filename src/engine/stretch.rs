//! Which games the engine is to play.

use std::ops::Range;

use crate::plan::{Plan, PolicyId, Shard, SuiteId};

/// Some games of one suite, for some policies.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub suite: SuiteId,
    /// The policy in each slot.
    pub policies: Vec<PolicyId>,
    pub games: Games,
}

/// A sequence of game numbers. A game's *index* is its place in the sequence.
#[derive(Clone, Debug)]
pub(crate) enum Games {
    /// Those with these indices among a shard's games.
    OfShard {
        shard: Shard,
        repeats: u64,
        indices: Range<u64>,
    },
    Listed(Vec<u64>),
}

impl Stretch {
    /// Every policy's games of a suite that belong to the shard, from the index `first` on.
    pub fn of_suite(plan: &Plan, shard: Shard, suite: SuiteId, first: u64) -> Self {
        let repeats = plan.suites[suite].repeats;
        let indices = first..shard.count(plan.suites[suite].goal(), repeats);
        Self { suite, policies: plan.players(suite), games: Games::OfShard { shard, repeats, indices } }
    }

    /// Some games of the first policy alone.
    pub fn alone(suite: SuiteId, games: Games) -> Self {
        Self { suite, policies: vec![PolicyId(0)], games }
    }
}

impl Games {
    pub fn numbered(numbers: Range<u64>) -> Self {
        Self::OfShard { shard: Shard::WHOLE, repeats: 1, indices: numbers }
    }

    pub(super) fn indices(&self) -> Range<u64> {
        match self {
            Self::OfShard { indices, .. } => indices.clone(),
            Self::Listed(numbers) => 0..numbers.len() as u64,
        }
    }

    #[inline]
    pub(super) fn number(&self, index: u64) -> u64 {
        match self {
            Self::OfShard { shard, repeats, .. } => shard.game(index, *repeats),
            Self::Listed(numbers) => numbers[index as usize],
        }
    }
}
