//! The right to write to a run folder.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;

use super::Manifest;
use super::files::{CHECKPOINT, LOCK, MANIFEST, SHARDS, SLURM, TUNING};
use crate::base::error::{Error, Result};
use crate::base::fs;

/// Held for as long as the folder is written to. The system releases it however the lab ends.
#[derive(Clone)]
pub(crate) struct FolderLock {
    pub folder: PathBuf,
    /// A warning that the folder is not really locked. Some clusters' file systems have no locks.
    pub warning: Option<String>,
    file: Arc<LockFile>,
}

struct LockFile(Handle);

impl Drop for LockFile {
    /// Closing the file would leave it locked for as long as a forked child has it open.
    fn drop(&mut self) {
        let _ = self.0.as_file().unlock();
    }
}

/// Refuses a folder that holds anything but a run.
pub(crate) fn check_ours(folder: &Path) -> Result<()> {
    Manifest::refuse_future(folder)?;
    let has = |name: &str| folder.join(name).exists();
    if has(TUNING) && !has(MANIFEST) {
        return Err(Error::input(format!("{} holds a search of `lab tune`; choose another `--out`", folder.display())));
    }
    if !folder.exists() || has(LOCK) || (has(MANIFEST) && has(CHECKPOINT)) || Manifest::read(folder).is_ok() {
        return Ok(());
    }
    let refuse = |problem: String| Err(Error::input(format!("{} {problem}; choose another `--out`", folder.display())));
    if !folder.is_dir() {
        return refuse("is not a folder".to_owned());
    }
    if !super::versions::list(folder).is_empty() {
        return Err(Error::input(format!(
            "{} holds versions; add `--next`, or choose another `--out`",
            folder.display()
        )));
    }
    let entries = std::fs::read_dir(folder).map_err(|cause| Error::io("read", folder, cause))?;
    let names = entries.flatten().map(|entry| entry.file_name());
    match names.filter(|name| ![SHARDS, SLURM, LOCK].iter().any(|ours| name == ours)).min() {
        Some(name) => refuse(format!("is not a run folder, and is not empty (it holds {})", name.display())),
        None => Ok(()),
    }
}

impl FolderLock {
    /// Locks a run folder, and creates it if it is missing.
    pub fn take(folder: &Path) -> Result<Self> {
        check_ours(folder)?;
        Self::take_checked(folder)
    }

    /// Like `take`, for a caller that has already checked that it may write to the folder.
    pub fn take_checked(folder: &Path) -> Result<Self> {
        let new_folders = folder.ancestors().take_while(|path| !Path::new(".").join(path).exists()).count();
        fs::create_folder(folder)?;
        folder.ancestors().skip(1).take(new_folders).try_for_each(fs::sync_folder)?;
        let file = File::create(folder.join(LOCK)).and_then(Handle::from_file);
        let file = file.map_err(|cause| Error::io("write to", folder, cause))?;
        let warning = match file.as_file().try_lock() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => return Err(in_use(folder)),
            Err(TryLockError::Error(cause)) => {
                Some(format!("cannot lock {}: {cause}; run one lab at a time in it", folder.display()))
            }
        };
        Ok(Self { folder: folder.to_owned(), warning, file: Arc::new(LockFile(file)) })
    }

    /// Locks a folder that should be new. It fails if another lab has meanwhile begun a run there.
    pub fn take_new(folder: &Path) -> Result<Self> {
        let lock = Self::take(folder)?;
        if Manifest::is_in(folder) { Err(in_use(folder)) } else { Ok(lock) }
    }

    /// The folder, unless its path no longer leads to the one that was locked. Every write goes through this.
    pub fn folder(&self) -> Result<&Path> {
        if Handle::from_path(self.folder.join(LOCK)).is_ok_and(|now| now == self.file.0) {
            return Ok(&self.folder);
        }
        Err(Error::failed(format!(
            "{} was removed or moved during the run, and its games are gone from there; \
             if it was moved, go on with `lab run ITS_NEW_PATH`, or else start again",
            self.folder.display()
        )))
    }
}

fn in_use(folder: &Path) -> Error {
    Error::input(format!(
        "{} is in use by another lab; wait for it to end, or choose another `--out`",
        folder.display()
    ))
}
