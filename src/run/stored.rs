//! A run folder, opened for reading. That needs no experiment file, no policy and no lock.

use std::path::{Path, PathBuf};

use super::aside::Aside;
use super::checkpoint::Checkpoint;
use super::{Manifest, Shard};
use crate::error::Result;
use crate::experiment::Plan;
use crate::tally::Tally;

#[derive(Clone, Debug)]
pub(crate) struct StoredRun {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub(super) checkpoint: Checkpoint,
    /// Empty until `with_games_set_aside`.
    pub(super) aside: Aside,
}

impl StoredRun {
    pub fn open(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let checkpoint = Checkpoint::read(folder, &manifest)?;
        Ok(Self::new(folder, manifest, checkpoint))
    }

    pub(super) fn new(folder: &Path, manifest: Manifest, checkpoint: Checkpoint) -> Self {
        Self { folder: folder.to_owned(), manifest, checkpoint, aside: Aside::default() }
    }

    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    /// The suite's stored games.
    pub fn tally(&self, suite: usize) -> &Tally {
        self.aside.loans.get(&suite).map_or(&self.checkpoint.suites[suite].tally, |loan| &loan.tally)
    }

    /// The policies of the suite's tally and rows, in their order.
    pub fn players(&self, suite: usize) -> Vec<usize> {
        self.aside.loans.get(&suite).map_or_else(|| self.plan().players(suite), |loan| loan.players.clone())
    }

    fn tallies(&self) -> impl Iterator<Item = &Tally> {
        (0..self.plan().suites.len()).map(|suite| self.tally(suite))
    }

    pub fn has_games(&self) -> bool {
        self.checkpoint.suites.iter().any(|suite| suite.tally.games() > 0 || !suite.ahead.is_empty())
    }

    /// The games that bots have failed.
    pub fn failed_games(&self) -> u64 {
        self.tallies().flat_map(Tally::policies).map(|policy| policy.failed()).sum()
    }

    /// The games that the tallies count, and those that belong in the folder, over all suites and policies.
    pub fn games_stored_and_wanted(&self) -> (u64, u64) {
        let stored = self.tallies().map(|tally| tally.games() * tally.policies().len() as u64).sum();
        (stored, self.manifest.games_of_all_policies())
    }

    /// One more than the highest number among the suite's stored games.
    pub(super) fn reach(&self, suite: usize) -> u64 {
        let (repeats, from_shards) = (self.plan().suites[suite].repeats, &self.checkpoint.suites[suite].from_shards);
        let reach = |(shard, games): (Shard, u64)| games.checked_sub(1).map_or(0, |last| shard.game(last, repeats) + 1);
        let merged = Shard::all(from_shards.len() as u64).zip(from_shards.iter().copied()).map(reach).max();
        merged.unwrap_or_else(|| reach((self.manifest.share(), self.tally(suite).games())))
    }

    /// Writes the manifest once more, after the tables: only then may it say that the run is complete.
    pub fn finish(&self) -> Result<()> {
        self.manifest.write(&self.folder)
    }
}
