//! A run folder, opened for reading. That needs no experiment file, no policy and no lock.

use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::{GameRow, GameRows, Manifest, Shard};
use crate::error::{Error, Result};
use crate::experiment::Plan;
use crate::tally::Tally;

#[derive(Clone, Debug)]
pub(crate) struct StoredRun {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub(super) checkpoint: Checkpoint,
}

impl StoredRun {
    pub fn open(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let checkpoint = Checkpoint::read(folder, &manifest)?;
        Ok(Self { folder: folder.to_owned(), manifest, checkpoint })
    }

    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    /// The suite's stored games. Its policies are those of `Plan::players`.
    pub fn tally(&self, suite: usize) -> &Tally {
        &self.checkpoint.suites[suite].tally
    }

    pub fn has_games(&self) -> bool {
        self.checkpoint.suites.iter().any(|suite| suite.tally.games() > 0 || !suite.ahead.is_empty())
    }

    /// The games that bots have failed.
    pub fn failed_games(&self) -> u64 {
        self.checkpoint.suites.iter().flat_map(|suite| suite.tally.policies()).map(|policy| policy.failed()).sum()
    }

    /// The games that the tallies count, and those that belong in the folder, over all suites and policies.
    pub fn games_stored_and_wanted(&self) -> (u64, u64) {
        let tallies = self.checkpoint.suites.iter().map(|suite| &suite.tally);
        (
            tallies.map(|tally| tally.games() * tally.policies().len() as u64).sum(),
            self.manifest.games_of_all_policies(),
        )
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

    /// One game, if the run holds it, without reading those before it.
    pub fn find_game(&self, suite: usize, game: u64) -> Result<Option<GameRow>> {
        let mut rows = self.games()?;
        match rows.leap_to(suite, game) {
            Some(row) => Ok(Some(row)),
            // Only reading from the top tells a game that is not there from a fault, and gives the fault's line.
            None => Ok(rows.find(suite, game)?.cloned()),
        }
    }

    /// Streams `games.csv`.
    pub fn games(&self) -> Result<GameRows> {
        if !self.plan().keep_games {
            return Err(Error::input(format!(
                "this needs single games, and {} has `keep_games = false`; \
                 play the experiment into another folder with `keep_games = true`",
                self.folder.display()
            )));
        }
        GameRows::open(self)
    }
}
