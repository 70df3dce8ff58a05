//! The games of one `manifest.json`: a folder's own, or a snapshot's.

use std::path::{Path, PathBuf};

use super::files::{GAMES, OPEN_GAMES};
use super::{Checkpoint, Manifest};
use crate::base::error::{Error, Result};
use crate::maze_task::Tally;
use crate::plan::{GameSet, Plan, Shard, SuiteId};

#[derive(Clone, Debug)]
pub(crate) struct StoredRun {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub checkpoint: Checkpoint,
    pub rows: Option<RowsFile>,
    /// Its rows have been checked, and have the very bytes that the lab writes. Only then can more follow them.
    pub is_pristine: bool,
}

/// The file of rows, as it was when the run was read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowsFile {
    pub length: u64,
    /// It was closed, so nothing may follow the last game.
    pub is_closed: bool,
}

impl RowsFile {
    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        let path = Self::path(folder);
        path.metadata().ok().map(|file| Self { length: file.len(), is_closed: path.ends_with(GAMES) })
    }

    /// Under whichever name it has now.
    pub(super) fn path(folder: &Path) -> PathBuf {
        Some(folder.join(OPEN_GAMES)).filter(|open| open.exists()).unwrap_or_else(|| folder.join(GAMES))
    }
}

impl StoredRun {
    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    pub fn tally(&self, suite: SuiteId) -> &Tally {
        &self.checkpoint.suites[suite].tally
    }

    /// The games that the suite's tally counts.
    pub fn games(&self, suite: SuiteId) -> GameSet {
        let repeats = self.plan().suites[suite].repeats;
        match &self.checkpoint.suites[suite].from_shards[..] {
            [] => GameSet::new(repeats, [(self.manifest.share(), self.tally(suite).games())]),
            counts => GameSet::new(repeats, Shard::all(counts.len() as u64).zip(counts.iter().copied())),
        }
    }

    pub fn has_games(&self) -> bool {
        self.checkpoint.suites.iter().any(|suite| suite.tally.games() > 0 || !suite.early.is_empty())
    }

    pub fn has_failed_games(&self) -> bool {
        self.checkpoint.suites.iter().flat_map(|suite| suite.tally.policies()).any(|policy| policy.failed() > 0)
    }

    pub fn require_rows(&self) -> Result<()> {
        match self.plan().keep_games {
            true => Ok(()),
            false => Err(Error::input(format!(
                "this needs single games, and {} has `keep_games = false`; \
                 play the experiment into another folder with `keep_games = true`",
                self.folder.display()
            ))),
        }
    }

    /// Whether its rows have been deleted, as people do to save space.
    pub fn has_lost_its_rows(&self) -> bool {
        self.checkpoint.games_bytes > 0 && self.rows.is_none()
    }
}
