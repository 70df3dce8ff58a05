//! The right to write to a run folder, and the runs that it has set aside.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::files::{self, CHECKPOINT, GAMES, MANIFEST, MERGING_GAMES, OPEN_GAMES};
use super::row_writer::HEADER;
use super::{Manifest, StoredRun, failures};
use crate::error::{Error, Result};
use crate::progress;

/// Where shards go by default.
pub(crate) const SHARDS: &str = "shards";
/// Where `lab submit` keeps its scripts and logs.
pub(crate) const SLURM: &str = "slurm";
const LOCK: &str = ".lab.lock";
/// Holds the run as it was, in numbered folders, while `games.csv` is written again with more in it.
pub(super) const EARLIER: &str = "earlier";

/// Held for as long as the folder is written to. The system releases it however the lab ends.
pub(crate) struct Claim {
    pub folder: PathBuf,
    _lock: File,
}

/// Refuses a folder that holds anything but a run.
pub(crate) fn check_ours(folder: &Path) -> Result<()> {
    Manifest::refuse_future(folder)?;
    let has = |name: &str| folder.join(name).exists();
    if !folder.exists() || has(LOCK) || (has(MANIFEST) && has(CHECKPOINT)) || Manifest::read(folder).is_ok() {
        return Ok(());
    }
    let refuse = |problem: String| Err(Error::input(format!("{} {problem}; choose another `--out`", folder.display())));
    if !folder.is_dir() {
        return refuse("is not a folder".to_owned());
    }
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, cause))?;
    let names = entries.flatten().map(|entry| entry.file_name());
    match names.filter(|name| ![SHARDS, SLURM, LOCK].iter().any(|ours| name == ours)).min() {
        Some(name) => refuse(format!("is not a run folder, and is not empty (it holds {})", name.display())),
        None => Ok(()),
    }
}

/// For a folder that seems to hold no game: refuses it if that is only because a file has gone missing.
pub(super) fn refuse_orphans(folder: &Path) -> Result<()> {
    let has_rows = folder.join(GAMES).metadata().is_ok_and(|rows| rows.len() > HEADER.len() as u64);
    let lost = match (Manifest::is_in(folder), folder.join(CHECKPOINT).exists()) {
        (false, has_tallies) if has_rows || has_tallies => MANIFEST,
        (true, false) if has_rows => CHECKPOINT,
        _ => return Ok(()),
    };
    Err(Error::input(format!(
        "{} holds games, but has lost its {lost}; restore that, choose another `--out`, \
         or discard the games with `lab run --fresh`",
        folder.display()
    )))
}

impl Claim {
    /// Creates the folder where needed.
    pub fn take(folder: &Path) -> Result<Self> {
        check_ours(folder)?;
        files::create_folder(folder)?;
        let lock = File::create(folder.join(LOCK)).map_err(|cause| Error::io("write to", folder, cause))?;
        let shown = folder.display();
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Self::in_use(folder)),
            // Some cluster file systems have no locks.
            Err(TryLockError::Error(cause)) => {
                progress::warn(format!("cannot lock {shown}: {cause}; run one lab at a time in it"))
            }
        }
        Ok(Self { folder: folder.to_owned(), _lock: lock })
    }

    /// For a folder that was not there a moment ago.
    pub fn take_new(folder: &Path) -> Result<Self> {
        let claim = Self::take(folder)?;
        if Manifest::is_in(folder) { Err(Self::in_use(folder)) } else { Ok(claim) }
    }

    fn in_use(folder: &Path) -> Error {
        Error::input(format!(
            "{} is in use by another lab; wait for it to end, or choose another `--out`",
            folder.display()
        ))
    }

    /// Removes every stored game, and no file that the lab did not write.
    pub(super) fn discard_games(&self) -> Result<()> {
        if let Ok(manifest) = Manifest::read(&self.folder) {
            Manifest { complete: false, ..manifest }.write(&self.folder)?;
        }
        earlier_folders(&self.folder).iter().try_for_each(|(_, folder)| discard_earlier(folder))?;
        failures::remove_all(&self.folder)?;
        // Before the manifest, so that a crash leaves nothing that passes for orphaned games.
        files::remove(&self.folder.join(CHECKPOINT))?;
        files::remove(&self.folder.join(GAMES))?;
        remove_run_files(&self.folder)
    }

    /// Moves the run's games to `EARLIER`. At every step on the way, they are whole in one place or in both.
    pub(super) fn set_aside(&self, run: &StoredRun) -> Result<()> {
        let manifest = Manifest { complete: false, ..run.manifest.clone() };
        manifest.write(&self.folder)?;
        let number = earlier_folders(&self.folder).first().map_or(1, |(newest, _)| newest + 1);
        let aside = self.folder.join(EARLIER).join(number.to_string());
        files::create_folder(&aside)?;
        if let Some(games) = files::games_file(&self.folder) {
            let copy = aside.join(GAMES);
            let linked = fs::hard_link(&games, &copy).or_else(|_| fs::copy(&games, &copy).map(drop));
            linked.map_err(|cause| Error::io("write", &copy, cause))?;
        }
        run.checkpoint.write(&aside)?;
        // Last, for it is the manifest that makes a folder count.
        manifest.write(&aside)?;
        files::remove(&self.folder.join(CHECKPOINT))
    }

    /// Removes the runs set aside that are not `needed` any more, and what a crash left of others.
    pub(super) fn tidy_earlier(&self, needed: &[&Path]) -> Result<()> {
        let folders = earlier_folders(&self.folder).into_iter().map(|(_, folder)| folder);
        folders.filter(|folder| !needed.contains(&folder.as_path())).try_for_each(|folder| discard_earlier(&folder))
    }
}

/// The runs set aside, newest first.
pub(super) fn earlier_runs(folder: &Path) -> Result<Vec<StoredRun>> {
    let folders = earlier_folders(folder).into_iter().map(|(_, folder)| folder);
    folders.filter(|folder| Manifest::is_in(folder)).map(|folder| StoredRun::open(&folder)).collect()
}

fn earlier_folders(folder: &Path) -> Vec<(u64, PathBuf)> {
    let entries = fs::read_dir(folder.join(EARLIER)).into_iter().flatten().flatten();
    let numbered = |entry: fs::DirEntry| Some((entry.file_name().to_str()?.parse::<u32>().ok()?.into(), entry.path()));
    let mut folders: Vec<(u64, PathBuf)> = entries.filter_map(numbered).collect();
    folders.sort_by(|a, b| b.cmp(a));
    folders
}

fn discard_earlier(folder: &Path) -> Result<()> {
    remove_run_files(folder)?;
    // These fail, rightly, where anything else is in them.
    let _ = fs::remove_dir(folder);
    let _ = folder.parent().map(fs::remove_dir);
    Ok(())
}

fn remove_run_files(folder: &Path) -> Result<()> {
    for name in [MANIFEST, CHECKPOINT, GAMES, OPEN_GAMES, MERGING_GAMES] {
        files::remove(&folder.join(name))?;
        files::remove(&files::draft_of(&folder.join(name)))?;
    }
    Ok(())
}
