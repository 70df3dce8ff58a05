//! Where finished games go.

use std::sync::Arc;
use std::time::Duration;

use super::Batch;
use crate::base::error::Result;
use crate::plan::{Slot, SuiteId};

/// Works out what a sink wants of a batch, such as its rows. Workers run it, since a row can cost as much as its game.
pub(crate) type Digester<R, D> = Arc<dyn Fn(&Batch<R>) -> D + Send + Sync>;

/// Takes games in order, on the thread that started the engine.
pub(crate) trait Sink<R> {
    type Digest: Send;

    fn digester(&self, suite: SuiteId) -> Digester<R, Self::Digest>;

    /// Takes the games that follow those that it has.
    fn commit(&mut self, batch: Batch<R>, digest: Self::Digest) -> Result<()>;

    /// The most games of a suite that a batch may hold, if it starts at the index `first`.
    fn most_games(&self, _suite: SuiteId, _first: u64) -> u64 {
        u64::MAX
    }

    /// The round of a suite's game. Every suite's games of one round are committed before any of the next.
    fn round(&self, _suite: SuiteId, _index: u64) -> usize {
        0
    }

    /// The policies that play no more games, of this suite or of others. A suite ends when all have left.
    ///
    /// It is asked before the suite's first batch and after each. No later game of theirs is committed, even if it is
    /// finished.
    fn leavers(&mut self, _suite: SuiteId) -> Vec<(SuiteId, Slot)> {
        Vec::new()
    }

    /// Offers a costly result whose turn has not come, in case the run is stopped first. It will come in a batch too.
    fn keep_early(&mut self, _suite: SuiteId, _index: u64, _slot: Slot, _result: &R, _time: Duration) {}

    /// Called at least every 20 ms.
    fn tick(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The sink that passes each batch to a function.
pub(crate) struct EachBatch<'a, R>(pub &'a mut dyn FnMut(Batch<R>) -> Result<()>);

impl<R> Sink<R> for EachBatch<'_, R> {
    type Digest = ();

    fn digester(&self, _: SuiteId) -> Digester<R, ()> {
        Arc::new(|_| ())
    }

    fn commit(&mut self, batch: Batch<R>, (): ()) -> Result<()> {
        self.0(batch)
    }
}
