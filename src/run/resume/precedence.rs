//! Whose result of a game counts.
//!
//! The first to have one wins: the folder's early results, its rows, its snapshots from the newest on, and then a
//! reused run or a shard. How the game ended matters only where the user has asked for failed games to be played again:
//! `--retry-failed` passes over failures, and a shard or another version mends a game that the folder has failed.

use std::ops::Range;

use super::{Conflicts, Origin, Rows, WorkPlan};
use crate::base::error::Result;
use crate::engine::Timed;
use crate::plan::{Slot, SuiteId};
use crate::run::{GameResult, Task};

impl<T: Task> WorkPlan<T> {
    /// Fills the empty `results`, by slot, with what is stored of the game at this index in the folder's shard.
    pub fn look_up<'a>(
        &'a self,
        rows: &mut dyn Rows<'a, T>,
        suite: SuiteId,
        index: u64,
        results: &mut [Option<Timed<T::Result>>],
        conflicts: &mut Conflicts,
    ) -> Result<()> {
        for (&(_, slot), result) in self.checkpoint.suites[suite].early.range((index, Slot(0))..(index + 1, Slot(0))) {
            results[slot] = Some(result.clone());
        }
        if self.sources.is_empty() {
            return Ok(());
        }
        let game = self.manifest.share().game(index, self.plan().suites[suite].repeats);
        let sources = 0..self.first_source_of(Origin::Shard(0));
        if self.mends_failures {
            self.take_first(sources.clone(), rows, (suite, game), false, results)?;
        }
        self.take_first(sources, rows, (suite, game), !self.retry_failed, results)?;

        let Some(owner) = self.merge.as_ref().map(|games| games[suite].owner(game).number) else { return Ok(()) };
        let owner = self.first_source_of(Origin::Shard(owner))..self.first_source_of(Origin::Shard(owner + 1));
        let mut in_shard = vec![None; results.len()];
        self.take_first(owner, rows, (suite, game), true, &mut in_shard)?;
        for (ours, theirs) in results.iter_mut().zip(in_shard) {
            match (&ours, theirs) {
                (Some((own, _)), Some(shards)) if own.outcome().is_failure() && !shards.0.outcome().is_failure() => {
                    *ours = Some(shards);
                    conflicts.mended += 1;
                }
                (Some((own, _)), Some((shards, _))) => conflicts.kept += u64::from(*own != shards),
                (Some(_), None) => {}
                (None, theirs) => *ours = theirs,
            }
        }
        Ok(())
    }

    /// The position at which the sources of this origin begin, or would begin.
    fn first_source_of(&self, origin: Origin) -> usize {
        self.sources.partition_point(|source| source.origin < origin)
    }

    /// Gives each empty slot the result of the first of these sources to have one.
    fn take_first<'a>(
        &'a self,
        sources: Range<usize>,
        rows: &mut dyn Rows<'a, T>,
        (suite, game): (SuiteId, u64),
        takes_failures: bool,
        results: &mut [Option<Timed<T::Result>>],
    ) -> Result<()> {
        for (number, source) in sources.clone().zip(&self.sources[sources]) {
            let Some(link) = &source.suites[suite] else { continue };
            if !source.run.plan().keep_games || !results.contains(&None) || !link.games.contains(game) {
                continue;
            }
            let row = rows.game(number, &source.run, link.suite, game)?;
            // Policies that do not repeat themselves are paired only on games that they played side by side.
            let is_erratic = |slot: usize| self.erratic[suite].contains(&Slot(slot));
            let has_erratic = self.erratic[suite].iter().any(|&slot| results[slot].is_some());
            for (slot, (result, stored)) in results.iter_mut().zip(&link.slots).enumerate() {
                if result.is_none()
                    && !(has_erratic && is_erratic(slot))
                    && let Some(stored) = *stored
                    && let Some(played) = row.of(stored)
                    && (takes_failures || !played.outcome().is_failure())
                {
                    *result = source.carry_over(link, stored, played);
                }
            }
        }
        Ok(())
    }
}
