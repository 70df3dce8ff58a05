//! Where finished games go.

use std::time::Duration;

use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::maze::Played;
use crate::maze_task::Tally;
use crate::plan::{Plan, PolicyId, Slot, SuiteId};
use crate::stats::Look;

/// One policy's result in one game, and the time that it took.
pub(crate) type Timed = (Played, Duration);

/// Some consecutive games of one suite, each finished by every policy.
pub(crate) struct Batch {
    pub suite: SuiteId,
    pub tally: Tally,
    /// In the sink's `RowFormat`.
    pub rows: Vec<u8>,
}

/// Turns games into bytes. The workers do that, since a row can cost as much as its game.
pub(crate) trait RowFormat: Send + Sync {
    /// Enough for the rows of nearly any game.
    fn bytes_a_game(&self) -> usize;

    /// `results` are by slot.
    fn write(&self, game: u64, results: &[Played], out: &mut Vec<u8>);
}

/// Takes games in order: by suite, and then by number.
pub(crate) trait Sink {
    /// Of the suite's games that it has. The engine goes on from there.
    fn tally(&self, suite: SuiteId) -> &Tally;

    fn games(&self, suite: SuiteId) -> u64 {
        self.tally(suite).games()
    }

    /// Takes the games that follow those that it has.
    fn commit(&mut self, batch: &Batch) -> Result<()>;

    fn row_format(&self, _suite: SuiteId) -> Option<Box<dyn RowFormat>> {
        None
    }

    /// Offers a costly result whose turn has not come, in case the run is stopped first. It will come in a batch too.
    fn keep_early(&mut self, _suite: SuiteId, _index: u64, _slot: Slot, _result: Timed) {}

    fn note_failure(&mut self, _suite: SuiteId, _policy: PolicyId, _failure: &Failure) -> Result<()> {
        Ok(())
    }

    /// Hears what the stopping rule sees in the games that it has, and says whether the suite ends with them.
    fn stops_at(&mut self, _suite: SuiteId, look: &Look) -> bool {
        look.open == 0
    }

    /// Called at least every 20 ms.
    fn tick(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The sink that keeps each suite's tally in memory.
pub(crate) struct Tallies(pub Vec<Tally>);

impl Tallies {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.suite_ids().map(|suite| plan.empty_tally(suite)).collect())
    }
}

impl Sink for Tallies {
    fn tally(&self, suite: SuiteId) -> &Tally {
        &self.0[suite]
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        self.0[batch.suite].merge(&batch.tally);
        Ok(())
    }
}
