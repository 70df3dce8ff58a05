//! Whose result of a game counts.
//!
//! The first to have one wins: the folder's early results, its rows, its snapshots from the newest on, and then a
//! reused run or a shard. How the game ended matters only where the user has asked for failed games to be played again:
//! `--retry-failed` passes over failures, and a merge takes a shard's result for a game that the folder has failed.

use std::ops::Range;

use super::{Conflicts, Origin, Rows, WorkPlan};
use crate::base::error::Result;
use crate::engine::Timed;
use crate::plan::{Slot, SuiteId};

impl WorkPlan {
    /// Fills the empty `results`, by slot, with what is stored of the game at this index in the folder's shard.
    pub fn look_up<'a>(
        &'a self,
        rows: &mut dyn Rows<'a>,
        suite: SuiteId,
        index: u64,
        results: &mut [Option<Timed>],
        conflicts: &mut Conflicts,
    ) -> Result<()> {
        for (&(_, slot), &result) in self.checkpoint.suites[suite].early.range((index, Slot(0))..(index + 1, Slot(0))) {
            results[slot] = Some(result);
        }
        if self.sources.is_empty() {
            return Ok(());
        }
        let game = self.manifest.share().game(index, self.plan().suites[suite].repeats);
        self.take_first(0..self.sources_from(Origin::Shard(0)), rows, suite, game, results)?;

        let Some(owner) = self.merge.as_ref().map(|games| games[suite].owner(game).number) else { return Ok(()) };
        let owner = self.sources_from(Origin::Shard(owner))..self.sources_from(Origin::Shard(owner + 1));
        let mut in_shard = vec![None; results.len()];
        self.take_first(owner, rows, suite, game, &mut in_shard)?;
        for (ours, theirs) in results.iter_mut().zip(in_shard) {
            match (*ours, theirs) {
                (Some((own, _)), Some((shards, _))) if own.outcome.is_failure() && !shards.outcome.is_failure() => {
                    (*ours, conflicts.mended) = (theirs, conflicts.mended + 1);
                }
                (Some((own, _)), Some((shards, _))) => conflicts.kept += u64::from(own != shards),
                _ => *ours = ours.or(theirs),
            }
        }
        Ok(())
    }

    fn sources_from(&self, origin: Origin) -> usize {
        self.sources.partition_point(|source| source.origin < origin)
    }

    /// Gives each empty slot the result of the first of these sources to have one.
    fn take_first<'a>(
        &'a self,
        sources: Range<usize>,
        rows: &mut dyn Rows<'a>,
        suite: SuiteId,
        game: u64,
        results: &mut [Option<Timed>],
    ) -> Result<()> {
        for (number, source) in sources.clone().zip(&self.sources[sources]) {
            let has_rows = source.run.plan().keep_games && results.contains(&None);
            let Some(link) = source.suites[suite].as_ref().filter(|link| has_rows && link.games.contains(game)) else {
                continue;
            };
            let row = rows.game(number, &source.run, link.suite, game)?;
            for (result, stored) in results.iter_mut().zip(&link.slots).filter(|(result, _)| result.is_none()) {
                let wanted = stored.filter(|&stored| !(self.retry_failed && row[stored].outcome.is_failure()));
                *result = wanted.and_then(|stored| source.carry_over(link, stored, row[stored]));
            }
        }
        Ok(())
    }
}
