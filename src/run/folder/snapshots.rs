//! Giving a folder a new manifest. A crash at any step leaves at least one complete copy of its games.

use std::path::{Path, PathBuf};

use super::files::{CHECKPOINT, EARLIER, GAMES, MANIFEST, OPEN_GAMES};
use super::{FolderLock, Manifest, RowsFile, StoredRun, failures};
use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::run::Task;

/// What becomes of the games that a folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// There are none, or the user has asked to discard them.
    Afresh,
    /// They stay as they are, and all that is new comes after them.
    Append,
    /// They move to a snapshot, to be copied back.
    Rewrite,
}

/// Prepares the folder as `start` says, and writes the new manifest.
/// `own` is the run that the folder has held so far. If its games move to a snapshot, it is updated to point there.
pub(crate) fn begin<T: Task>(
    lock: &FolderLock,
    start: Start,
    own: Option<&mut StoredRun<T>>,
    manifest: &Manifest,
) -> Result<()> {
    let folder = lock.folder()?;
    if start != Start::Append {
        // A manifest that says `complete` would make a folder without tallies look damaged.
        Manifest::read(folder).map_or(Ok(()), |old| old.unfinished().write(folder))?;
        if start == Start::Afresh {
            discard_snapshots(lock, |_| true)?;
            failures::remove_all(folder)?;
        }
        if start == Start::Rewrite
            && let Some(run) = own
            && run.has_games()
        {
            take_snapshot(run)?;
        }
        remove_games(folder)?;
    }
    manifest.write(folder)
}

fn take_snapshot<T: Task>(run: &mut StoredRun<T>) -> Result<()> {
    let earlier = run.folder.join(EARLIER);
    let number = folders(&run.folder).first().map_or(1, |(newest, _)| newest + 1);
    let snapshot = earlier.join(number.to_string());
    fs::create_folder(&snapshot)?;
    if let Some(rows) = &mut run.rows {
        let games = RowsFile::path(&run.folder);
        let copy = snapshot.join(GAMES);
        let copy_whole =
            |_| fs::replace_with(&copy, |to| std::io::copy(&mut std::fs::File::open(&games)?, to).map(drop));
        std::fs::hard_link(&games, &copy).or_else(copy_whole).map_err(|cause| Error::io("write", &copy, cause))?;
        rows.is_closed = false;
    }
    run.checkpoint.write(&snapshot)?;
    // The manifest is written last, because a snapshot without one is ignored.
    run.manifest.clone().unfinished().write(&snapshot)?;
    fs::sync_folder(&earlier)?;
    fs::sync_folder(&run.folder)?;
    run.folder = snapshot;
    Ok(())
}

/// Removes the snapshots whose folders are `unwanted`, and no file that the lab did not write.
pub(crate) fn discard_snapshots(lock: &FolderLock, unwanted: impl Fn(&Path) -> bool) -> Result<()> {
    let folder = lock.folder()?;
    for (_, snapshot) in folders(folder).iter().filter(|(_, snapshot)| unwanted(snapshot)) {
        fs::remove_file(&snapshot.join(MANIFEST))?;
        fs::remove_file(&fs::draft_of(&snapshot.join(MANIFEST)))?;
        remove_games(snapshot)?;
        fs::remove_folder_if_empty(snapshot);
    }
    fs::remove_folder_if_empty(&folder.join(EARLIER));
    Ok(())
}

/// Each snapshot's number and folder, newest first. A crash may have left some without a manifest.
pub(super) fn folders(folder: &Path) -> Vec<(u64, PathBuf)> {
    let numbered = |path: PathBuf| Some((path.file_name()?.to_str()?.parse::<u32>().ok()?.into(), path));
    let mut folders: Vec<(u64, PathBuf)> = fs::entries(&folder.join(EARLIER)).filter_map(numbered).collect();
    folders.sort_by(|a, b| b.cmp(a));
    folders
}

/// Removes the tallies and then the rows. After a crash, rows can be tallied again, but tallies cannot give rows.
fn remove_games(folder: &Path) -> Result<()> {
    for name in [CHECKPOINT, GAMES, OPEN_GAMES] {
        fs::remove_file(&folder.join(name))?;
        fs::remove_file(&fs::draft_of(&folder.join(name)))?;
        if name == CHECKPOINT {
            fs::sync_folder(folder)?;
        }
    }
    Ok(())
}
