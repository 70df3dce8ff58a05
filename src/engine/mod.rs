//! Plays a plan's games into a [`Sink`], on any number of threads, with the same result.
//!
//! The batcher cuts the games into batches, workers play them in any order, and the scheduler hands the finished
//! ones to the sink in order. The engine knows no paths, signals, terminal or kinds of policy.

mod batcher;
mod policies;
mod scheduler;
mod single;
mod sink;
mod suite;
#[cfg(test)]
mod tests;
mod worker;

pub(crate) use policies::PreparedPolicies;
pub(crate) use single::{Games, observe};
pub(crate) use sink::{Batch, RowFormat, Sink, Tallies, Timed};
pub(crate) use suite::SuiteContext;

use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::plan::{Plan, PolicyId, Shard, SuiteId};
use crate::stats::Look;

pub(crate) struct Engine<'a> {
    pub plan: &'a Plan,
    /// The part of the games to play.
    pub shard: Shard,
    pub policies: &'a PreparedPolicies,
    pub control: Control<'a>,
}

/// The caller's hold on work under way. Both functions are called on the caller's own thread.
#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    pub threads: usize,
    /// Asked at least every 20 ms.
    pub is_cancelled: &'a dyn Fn() -> bool,
    pub notify: &'a dyn Fn(Event),
}

pub(crate) enum Event<'a> {
    /// The stopping rule has looked at a suite.
    Looked {
        suite: SuiteId,
        look: &'a Look,
    },
    /// So many games that were reported as played lie beyond the point where their suite stopped.
    Discarded {
        games: u64,
    },
    /// Each policy's game counts as one.
    Played {
        suite: SuiteId,
        games: u64,
    },
    Failed {
        suite: SuiteId,
        policy: PolicyId,
        failure: &'a Failure,
    },
}

/// Fills in, by slot, the results that need no playing. A game is named by its index in the shard, and each suite's
/// games are asked for in rising order.
pub(crate) type Known<'a> = &'a mut dyn FnMut(SuiteId, u64, &mut [Option<Timed>]) -> Result<()>;

impl Engine<'_> {
    /// Plays every game that the sink lacks, or as far as the plan's `until`. Whatever else stops it, the sink has
    /// been given the finished games.
    pub fn play(&self, sink: &mut dyn Sink) -> Result<()> {
        self.play_unknown(&mut |_, _, _| Ok(()), sink)
    }

    /// Like `play`, but takes what results it can from `known`.
    pub fn play_unknown(&self, known: Known, sink: &mut dyn Sink) -> Result<()> {
        scheduler::run(self, known, sink)
    }
}

impl Control<'_> {
    /// For work that nobody follows or cancels.
    pub fn unwatched(threads: usize) -> Self {
        Self { threads, is_cancelled: &|| false, notify: &|_| {} }
    }
}

pub(crate) use crate::base::control::default_threads;
