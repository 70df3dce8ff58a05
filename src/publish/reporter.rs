//! The report that a run writes into its own folder.

use std::path::{Path, PathBuf};

use super::{bot_games, shown_games};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::{entries, remove_file, shell_word};

use crate::policy::Registry;
use crate::report::chart::{self, Drawing};
use crate::report::{self, Findings, Results, explain};
use crate::run::{FolderLock, Publisher, RunView, Task};

pub(crate) struct Reporter<'a> {
    pub registry: &'a Registry,
    /// Whether to write the charts and the page, besides the tables.
    pub charts: bool,
    /// Whether bots may be started, to record the games that the page shows.
    pub plays_bots: bool,
    /// The folder as the user named it, if the run was given another path to it.
    pub folder_name: Option<&'a Path>,
}

impl<T: Task> Publisher<T> for Reporter<'_> {
    type Report = Findings;

    fn remove(&self, folder: &Path) -> Result<()> {
        remove_file(&folder.join(bot_games::FILE))?;
        inner_folders(folder, "explain-").try_for_each(|inner| explain::remove(&inner))?;
        Publisher::<T>::remove_outdated(self, folder)?;
        report::remove(folder)
    }

    /// An explanation stays true, since it is of the games that it played itself.
    fn remove_outdated(&self, folder: &Path) -> Result<()> {
        inner_folders(folder, "by-").try_for_each(|inner| chart::remove_all(&inner))
    }

    fn publish(&self, run: &RunView<T>, lock: &FolderLock, control: Control) -> Result<Findings> {
        let folder = self.folder_name.unwrap_or(run.folder()).display().to_string();
        let findings = Findings::new(Results { folder, ..Results::of_run(run) });
        let maze_run = shown_games::as_maze(run);
        if self.charts
            && self.plays_bots
            && !control.is_cancelled()
            && let Some(run) = maze_run
        {
            control.without_exit(|| shown_games::store_bot_games(&findings, run, lock, control))?;
        }
        if control.is_cancelled() {
            // Charts take seconds, and whoever interrupts wants to stop now.
            findings.write(&|| lock.folder(), Drawing::Nothing, &[], control)?;
            return Ok(findings);
        }
        let write = || {
            let games = self.charts.then(|| shown_games::record(&findings, maze_run, self.registry, control));
            findings.write(&|| lock.folder(), Drawing::missing_if(self.charts), &games.unwrap_or_default(), control)
        };
        let farewell =
            format!("interrupted, with every game stored. To finish the report: lab run {}", shell_word(run.folder()));
        control.with_farewell(&farewell, || control.in_pool(write))?;
        Ok(findings)
    }
}

/// The default folders of `lab explain` or of `lab compare --by` in a run folder, by the start of their names.
fn inner_folders(folder: &Path, prefix: &str) -> impl Iterator<Item = PathBuf> {
    entries(folder).filter(move |inner| inner.file_name().unwrap_or_default().to_string_lossy().starts_with(prefix))
}
