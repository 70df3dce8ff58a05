//! What a folder holds before shards are merged into it. The merge discards none of it.
//!
//! A built-in policy's game is the same wherever it is played. A bot's may not be: it may have been retried in the
//! folder, or played both there and in a shard. The folder's result then stays, unless a shard has mended its failure.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::checkpoint::{Ahead, Checkpoint};
use super::source::Source;
use super::{Manifest, StoredRun, failures, folder};
use crate::error::{Error, Result};
use crate::maze::Played;

pub(super) struct Incumbent<'a> {
    /// Of the merged run.
    manifest: &'a Manifest,
    /// Newest first. There are none where the shards' games must be the same.
    sources: Vec<Source>,
    /// By suite, game and column.
    ahead: BTreeMap<(usize, u64, usize), Ahead>,
    /// How many results have stayed in place of a shard's.
    pub kept: u64,
    /// The names in `failures/` of games that were failed on one side only.
    pub mended: HashSet<String>,
}

/// The folder's run and those that it has set aside, as far as they have games.
pub(super) fn runs_in(folder: &Path) -> Result<Vec<StoredRun>> {
    let mut runs = Vec::new();
    if Manifest::is_in(folder) {
        let own = StoredRun::open(folder)?;
        if let Some(shard) = own.manifest.shard {
            return Err(Error::input(format!("{} holds shard {shard}; choose another `--out`", folder.display())));
        }
        runs = [vec![own], folder::earlier_runs(folder)?].concat();
        runs.retain(StoredRun::has_games);
    }
    if runs.is_empty() {
        folder::refuse_orphans(folder)?;
    }
    Ok(runs)
}

/// Refuses a folder in which a bot has played, where tallies alone cannot tell its games from those of the shards.
pub(crate) fn refuse_untold_games(folder: &Path) -> Result<()> {
    let is_untold = |run: &StoredRun| !run.plan().keep_games && has_bot(&run.manifest) && !run.checkpoint.merged;
    match runs_in(folder)?.iter().any(is_untold) {
        true => Err(Error::input(format!(
            "{} holds games that a bot played there; keeping them in a merge needs single games, \
             and it has `keep_games = false`; choose another `--out`",
            folder.display()
        ))),
        false => Ok(()),
    }
}

fn has_bot(manifest: &Manifest) -> bool {
    manifest.experiment.policies.iter().any(|policy| policy.bot.is_some())
}

impl<'a> Incumbent<'a> {
    pub fn new(runs: &[StoredRun], manifest: &'a Manifest) -> Self {
        let mut sources: Vec<Source> = runs.iter().map(|run| Source::new(run.clone(), manifest)).collect();
        let mut ahead = BTreeMap::new();
        for (source, suite) in
            sources.iter().flat_map(|it| (0..manifest.experiment.suites.len()).map(move |suite| (it, suite)))
        {
            for result in source.ahead(suite) {
                ahead.entry((suite, result.game, result.column)).or_insert(result);
            }
        }
        // Rows that came from shards, and were deleted since, can come from them again.
        sources.retain(|Source { run, .. }| !(run.checkpoint.merged && run.has_lost_its_rows()));
        sources.retain(|_| manifest.experiment.keep_games && has_bot(manifest));
        Self { manifest, sources, ahead, kept: 0, mended: HashSet::new() }
    }

    /// Whether `prevail` can change a result.
    pub fn may_differ(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Puts the folder's results of a game in place of the shard's, where they are to stay. Games come in order.
    pub fn prevail(&mut self, suite: usize, game: u64, results: &mut [Played]) -> Result<()> {
        let mut stored = vec![None; results.len()];
        for (&(.., column), result) in self.ahead.range((suite, game, 0)..(suite, game + 1, 0)) {
            stored[column] = Some(result.played);
        }
        for source in &mut self.sources {
            source.look_up((suite, game), &|| false, |column, played, _| _ = stored[column].get_or_insert(played))?;
        }
        for (column, (result, stored)) in results.iter_mut().zip(stored).enumerate() {
            let Some(stored) = stored.filter(|stored| stored != result) else { continue };
            if stored.outcome.is_failure() != result.outcome.is_failure() {
                let plan = &self.manifest.experiment;
                self.mended.insert(failures::file_name(plan, suite, plan.players(suite)[column], game));
            }
            if result.outcome.is_failure() || !stored.outcome.is_failure() {
                (*result, self.kept) = (stored, self.kept + 1);
            }
        }
        Ok(())
    }

    /// Hands on the results that were stored ahead of their turn, of games that are not `merged`.
    pub fn bequeath(&self, checkpoint: &mut Checkpoint, merged: impl Fn(usize, u64) -> bool) {
        for (&(suite, ..), &result) in self.ahead.iter().filter(|((suite, game, _), _)| !merged(*suite, *game)) {
            checkpoint.suites[suite].ahead.push(result);
        }
    }
}
