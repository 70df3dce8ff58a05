//! A run folder, opened for reading. That needs no experiment file, no policy and no lock.

use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::{GameRows, Manifest};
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
