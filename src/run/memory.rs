//! A run without a folder: its tallies are kept in memory.

use std::sync::Arc;

use super::folder::{Checkpoint, Stopper};
use super::{Manifest, StoredRun, Tallying, Task};
use crate::base::error::Result;
use crate::engine::{Batch, Digester, Engine, Sink, Stretch};
use crate::plan::{Plan, Shard, Slot, SuiteId};

/// Plays every game of the engine's plan, or as far as its `until`. The run that it returns has no folder and no rows.
pub(crate) fn play_in_memory<T: Task>(engine: &Engine<T::Result>) -> Result<StoredRun<T>> {
    let plan = engine.plan;
    let mut run = StoredRun {
        folder: Default::default(),
        manifest: Manifest::new(Plan { keep_games: false, ..plan.clone() }, None),
        checkpoint: Checkpoint::empty(plan),
        rows: None,
        is_pristine: true,
    };
    let stretches = Vec::from_iter(plan.suite_ids().map(|suite| Stretch::of_suite(plan, Shard::WHOLE, suite, 0)));
    engine.play(
        &stretches,
        &mut |_, _, _| Ok(()),
        &mut InMemory { plan: &mut run.manifest.experiment, checkpoint: &mut run.checkpoint },
    )?;

    Ok(run)
}

struct InMemory<'a, T: Task> {
    plan: &'a mut Plan,
    checkpoint: &'a mut Checkpoint<T>,
}

impl<T: Task> Sink<T::Result> for InMemory<'_, T> {
    type Digest = T::Tally;

    fn digester(&self, suite: SuiteId) -> Digester<T::Result, T::Tally> {
        let empty = T::empty_tally(self.plan, suite);
        Arc::new(move |batch| empty.clone().with_batch(batch))
    }

    fn commit(&mut self, batch: Batch<T::Result>, tally: T::Tally) -> Result<()> {
        self.checkpoint.suites[batch.suite].add(&batch, &tally);
        Ok(())
    }

    fn most_games(&self, suite: SuiteId, first: u64) -> u64 {
        self.plan.next_look(suite, first) - first
    }

    fn round(&self, suite: SuiteId, index: u64) -> usize {
        self.plan.round_of(suite, index)
    }

    fn leavers(&mut self, suite: SuiteId) -> Vec<(SuiteId, Slot)> {
        Stopper::default().decide(self.plan, self.checkpoint, suite).leavers
    }
}
