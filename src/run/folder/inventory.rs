//! All that a run folder holds. Reading it needs no experiment file, no policy and no lock, and changes nothing.

use std::path::{Path, PathBuf};

use super::files::{CHECKPOINT, MANIFEST};
use super::{Checkpoint, Manifest, RowsFile, StoredRun, check_ours, snapshots};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::run::Task;
use crate::stats::Scoresheet;

#[derive(Clone)]
pub(crate) struct Inventory<T: Task> {
    pub folder: PathBuf,
    /// The folder's own run, and then its snapshots, newest first. A folder that is yet to be played into has none.
    pub runs: Vec<StoredRun<T>>,
    /// Warnings about the folder's state, for the caller to show.
    pub warnings: Vec<String>,
}

impl<T: Task> Inventory<T> {
    pub fn empty(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), runs: Vec::new(), warnings: Vec::new() }
    }

    /// Reads a folder, and fails if it holds no run.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut inventory = Self::empty(folder);
        let manifest = Manifest::read(folder)?;
        if manifest.experiment.is_maze() != T::IS_MAZE {
            let problem = if T::IS_MAZE {
                "is a run of seeded programs, and this is only for the maze"
            } else {
                "is a run of the maze, and this is only for seeded programs"
            };
            return Err(Error::input(format!("{} {problem}", folder.display())));
        }
        for (_, snapshot) in snapshots::folders(folder).into_iter().filter(|(_, folder)| Manifest::is_in(folder)) {
            // The rows of a killed run may end in a half-written one, so a snapshot's file never counts as closed.
            let rows = RowsFile::in_folder(&snapshot).map(|rows| RowsFile { is_closed: false, ..rows });
            let run = inventory.read_run(&snapshot, Manifest::read(&snapshot)?, rows)?;
            inventory.runs.push(run);
        }
        // A kill just after a snapshot was taken leaves a second copy of its rows here. That copy is ignored, since
        // it has no tallies and may not fit the folder's new manifest.
        let is_leftover = |rows: &RowsFile| {
            !folder.join(CHECKPOINT).exists()
                && inventory.runs.iter().any(|run| run.rows.is_some_and(|theirs| theirs.length == rows.length))
        };
        let rows = RowsFile::in_folder(folder).filter(|rows| !is_leftover(rows));
        let own = inventory.read_run(folder, manifest, rows)?;
        inventory.runs.insert(0, own);
        Ok(inventory)
    }

    /// Reads a folder that is about to be written to. It may be empty or missing.
    pub fn of_destination(folder: &Path) -> Result<Self> {
        check_ours(folder)?;
        if Manifest::is_in(folder) {
            return Self::read(folder);
        }
        let has_rows =
            RowsFile::in_folder(folder).is_some_and(|rows| rows.is_closed && rows.length > T::HEADER.len() as u64);
        let has_snapshot = snapshots::folders(folder).iter().any(|(_, snapshot)| Manifest::is_in(snapshot));
        if has_rows || has_snapshot || folder.join(CHECKPOINT).exists() {
            return Err(Error::input(format!(
                "{} holds games, but has lost its {MANIFEST}; restore that, choose another `--out`, \
                 or discard the games with `lab run --fresh`",
                folder.display()
            )));
        }
        Ok(Self::empty(folder))
    }

    fn read_run(&mut self, folder: &Path, manifest: Manifest, rows: Option<RowsFile>) -> Result<StoredRun<T>> {
        let checkpoint = Checkpoint::empty(&manifest.experiment);
        let mut run = StoredRun { folder: folder.to_owned(), manifest, checkpoint, rows, is_pristine: false };
        let has_tallies = folder.join(CHECKPOINT).exists();
        if let Some(rows) = rows
            && run.plan().keep_games
            && !has_tallies
        {
            run.checkpoint = run.tally_rows(rows)?;
            if run.has_games() {
                self.warnings.push(format!(
                    "{} has no {CHECKPOINT}, so its rows are tallied again; only their times are lost",
                    folder.display()
                ));
            }
        } else if has_tallies || run.manifest.complete {
            run.checkpoint = Checkpoint::read(folder, &run.manifest)?;
        }
        Ok(run)
    }

    pub fn has_games(&self) -> bool {
        self.runs.iter().any(StoredRun::has_games)
    }

    /// Like `verify`, but passes over the runs whose rows have been deleted.
    pub fn verify_kept_rows(&mut self, control: Control) -> Result<()> {
        self.verify_runs(|run| !run.has_lost_its_rows(), control)
    }

    /// Checks that the rows add up to the stored tallies. Call it before anything relies on the rows.
    pub fn verify(&mut self, control: Control) -> Result<()> {
        self.verify_runs(|_| true, control)
    }

    fn verify_runs(&mut self, is_wanted: fn(&StoredRun<T>) -> bool, control: Control) -> Result<()> {
        let with_rows = self.runs.iter().filter(|run| is_wanted(run) && run.plan().keep_games);
        let games = with_rows.flat_map(|run| &run.checkpoint.suites).map(|suite| suite.tally.games()).sum();
        let progress = control.progress(games, "stored games");
        self.runs.iter_mut().filter(|run| is_wanted(run)).try_for_each(|run| run.verify(&*progress, control))
    }
}
