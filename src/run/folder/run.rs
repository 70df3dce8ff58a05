//! The games of one `manifest.json`: a folder's own, or a snapshot's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::files::{CHECKPOINT, GAMES, OPEN_GAMES};
use super::{Checkpoint, Manifest};
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::plan::{GameSet, Plan, PolicyId, Shard, Slot, SuiteId};
use crate::run::Task;
use crate::stats::Scoresheet;

#[derive(Clone)]
pub(crate) struct StoredRun<T: Task> {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub checkpoint: Checkpoint<T>,
    pub rows: Option<RowsFile>,
    /// Its rows have been checked, and are byte for byte what the lab writes. Only then may rows be appended.
    pub is_pristine: bool,
}

/// The file of rows, as it was when the run was read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowsFile {
    pub length: u64,
    /// The lab finished writing it, so it must end with the last game. An open file may end in half a row.
    pub is_closed: bool,
}

impl RowsFile {
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let path = Self::path(folder);
        path.metadata().ok().map(|file| Self { length: file.len(), is_closed: path.ends_with(GAMES) })
    }

    /// The path of the rows: `games.csv.part` if that exists, and otherwise `games.csv`.
    pub(super) fn path(folder: &Path) -> PathBuf {
        let open = folder.join(OPEN_GAMES);
        if open.exists() { open } else { folder.join(GAMES) }
    }
}

impl<T: Task> StoredRun<T> {
    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    pub fn tally(&self, suite: SuiteId) -> &T::Tally {
        &self.checkpoint.suites[suite].tally
    }

    pub fn into_tallies(self) -> Vec<T::Tally> {
        self.checkpoint.suites.into_iter().map(|suite| suite.tally).collect()
    }

    /// The games that the suite's tally counts.
    pub fn games(&self, suite: SuiteId) -> GameSet {
        let repeats = self.plan().suites[suite].repeats;
        match &self.checkpoint.suites[suite].from_shards[..] {
            [] => GameSet::new(repeats, [(self.manifest.share(), self.tally(suite).games())]),
            counts => GameSet::new(repeats, Shard::all(counts.len() as u64).zip(counts.iter().copied())),
        }
    }

    /// The games that one policy has played.
    pub fn games_of(&self, suite: SuiteId, slot: Slot) -> GameSet {
        if !self.plan().is_knockout() {
            return self.games(suite);
        }
        GameSet::new(self.plan().suites[suite].repeats, [(Shard::WHOLE, self.tally(suite).games_of(slot.0))])
    }

    /// Whether a policy has fewer games of a suite than another.
    pub fn has_leavers(&self) -> bool {
        self.plan().suite_ids().any(|suite| {
            let tally = self.tally(suite);
            self.plan().slots(suite).any(|(slot, _)| tally.games_of(slot.0) < tally.games())
        })
    }

    pub fn has_games(&self) -> bool {
        self.checkpoint.suites.iter().any(|suite| suite.tally.games() > 0 || !suite.early.is_empty())
    }

    /// The games that policies failed, each policy's counting as one.
    pub fn failed_games(&self) -> u64 {
        self.plan().suite_ids().flat_map(|suite| self.failures(suite)).map(|(_, games)| games).sum()
    }

    pub fn failed_games_of(&self, policy: PolicyId) -> u64 {
        let failures = self.plan().suite_ids().flat_map(|suite| self.failures(suite));
        failures.filter(|&(failing, _)| failing == policy).map(|(_, games)| games).sum()
    }

    fn failures(&self, suite: SuiteId) -> impl Iterator<Item = (PolicyId, u64)> {
        self.plan().slots(suite).map(move |(slot, policy)| (policy, self.tally(suite).failed(slot.0)))
    }

    /// When games were last stored.
    pub fn saved_at(&self) -> Option<SystemTime> {
        self.folder.join(CHECKPOINT).metadata().and_then(|file| file.modified()).ok()
    }

    pub fn has_rows(&self) -> bool {
        self.plan().keep_games && !self.has_lost_its_rows()
    }

    pub fn require_rows(&self) -> Result<()> {
        if self.plan().keep_games {
            return self.refuse_lost_rows();
        }
        Err(Error::input(format!(
            "this needs single games, and {} has `keep_games = false`; \
             play the experiment into another folder with `keep_games = true`",
            self.folder.display()
        )))
    }

    pub(super) fn refuse_lost_rows(&self) -> Result<()> {
        if !self.has_lost_its_rows() {
            return Ok(());
        }
        let folder = shell_word(&self.folder);
        Err(Error::input(format!(
            "this needs single games, and {} is gone. `lab report` and `lab compare` work without it. To get the rows \
             back, restore that file, or play the same games into another folder: lab run {folder} --out NEW_FOLDER",
            self.folder.join(GAMES).display()
        )))
    }

    /// Whether its rows have been deleted, as people do to save space.
    pub fn has_lost_its_rows(&self) -> bool {
        self.checkpoint.games_bytes > 0 && self.rows.is_none()
    }
}
