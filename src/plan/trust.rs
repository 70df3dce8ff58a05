//! Which commands of a run folder may start. A folder can come from anyone, and its commands can do anything.
//!
//! The cache has a record for each command that this user has started from an experiment file. It lists the folders in
//! which the command ran, with their inodes and the hashes of their contents. So a project is still known after it has
//! been moved or copied.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::folder_files::{FolderFiles, hash_or_none};
use super::{Plan, PolicySpec, left_out};
use crate::base::error::{Error, Result};
use crate::base::fs::{self, is_same_place, shell_word};
use crate::policy::Registry;

/// The record of one command with one set of named files.
struct Record(PathBuf);

impl Record {
    fn of(policy: &PolicySpec, hashes: &BTreeMap<String, String>) -> Self {
        let command = policy.bot.as_ref().map(|bot| &bot.command);
        Self(fs::cache_folder().join(".started").join(digest(&(command, hashes))))
    }

    fn lines(&self) -> Vec<String> {
        std::fs::read_to_string(&self.0).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The folders in which the command ran, the latest first.
    fn folders(&self) -> Vec<PathBuf> {
        self.lines().iter().rev().filter_map(|line| line.strip_prefix("folder ")).map(PathBuf::from).collect()
    }

    fn add(&self, line: &str) -> std::io::Result<()> {
        if self.lines().iter().any(|known| known == line) {
            return Ok(());
        }
        self.0.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        File::options().create(true).append(true).open(&self.0)?.write_all(format!("{line}\n").as_bytes())
    }
}

impl Plan {
    /// Records that this user plays the policies from the experiment's folder.
    pub fn record_as_own(&self) {
        for policy in self.policies.iter().filter(|policy| policy.needs_folder() && !policy.plays_from_copies()) {
            policy.record_as_own(Path::new(&policy.folder), policy.folder_files.as_deref());
        }
    }

    /// Spells the policies' folders for a file in the folder `from`, so that the two can move together.
    pub fn store_folders_from(&mut self, from: &Path) {
        for policy in self.policies.iter_mut().filter(|policy| policy.needs_folder()) {
            policy.folder = fs::stored_path(from, Path::new(&policy.folder)).to_string_lossy().into_owned();
        }
    }
}

impl PolicySpec {
    /// Marks a policy as read from a run folder. If that folder was moved away from its project, the record shows
    /// where the project is.
    pub fn mark_as_stored(&mut self) {
        let record = Record::of(self, &self.hashes);
        let has_files = |folder: &Path| folder.is_dir() && self.hashes.keys().all(|file| folder.join(file).exists());
        if !has_files(Path::new(&self.folder))
            && let Some(folder) = record.folders().into_iter().find(|folder| has_files(folder))
        {
            self.folder = folder.to_string_lossy().into_owned();
        }
        self.record = Some(record.0);
    }

    /// Records that this user plays the policy from the files in `folder`. One that needed `--trust` needs it again.
    pub fn record_as_own(&self, folder: &Path, files: Option<&FolderFiles>) {
        let Ok(folder) = folder.canonicalize() else { return };
        if self.is_own() {
            let record = Record::of(self, &self.hashes);
            let lines = [files.map(contents_line), inode_line(&folder), Some(format!("folder {}", folder.display()))];
            for line in lines.into_iter().flatten() {
                // The run needs no record. Without one, its folder asks for `--trust` later.
                let _ = record.add(&line);
            }
        }
    }

    /// Refuses a command that comes from a run folder, unless this user has started it before.
    pub fn require_trust(&self, registry: &Registry) -> Result<()> {
        let Some(bot) = self.bot.as_ref().filter(|_| !registry.trusts_run_folders && !self.is_own()) else {
            return Ok(());
        };
        let command = Vec::from_iter(bot.command.iter().map(shell_word)).join(" ");
        Err(self.blame(Error::input(format!(
            "its run folder would start `{}` in {}, and you have not started that command with these files from an \
             experiment file. If you trust whoever made the folder, add `--trust`",
            command.replace(char::is_control, "\u{fffd}"),
            self.playable().folder.replace(char::is_control, "\u{fffd}")
        ))))
    }

    fn is_own(&self) -> bool {
        let Some(record) = self.record.clone().map(Record) else { return true };
        let playable = self.playable();
        let folder = Path::new(&playable.folder);
        // In the user's own project the files may have been edited since, as they are while a bot is debugged.
        if record.folders().iter().any(|known| is_same_place(known, folder))
            || inode_line(folder).is_some_and(|line| record.lines().contains(&line))
        {
            return true;
        }
        // A copy is judged only once, since its bot may write files into it as soon as it has started.
        static COPIES: Mutex<BTreeSet<[PathBuf; 2]>> = Mutex::new(BTreeSet::new());
        let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = [record.0, folder.to_owned()];
        copies.contains(&copy) || (self.is_copy_of_own(folder) && copies.insert(copy))
    }

    /// The files count as they are now, since the manifest may claim what it likes.
    fn is_copy_of_own(&self, folder: &Path) -> bool {
        let hashes = self.hashes.keys().map(|file| (file.clone(), hash_or_none(&folder.join(file)))).collect();
        let record = Record::of(self, &hashes);
        let lines = record.lines();
        let is_known = |files: FolderFiles| {
            lines.contains(&contents_line(&files)) && left_out::are_harmless(folder, &files, &record.folders())
        };
        !lines.is_empty() && FolderFiles::of(folder).is_some_and(is_known)
    }
}

/// Names a folder by what a move keeps and no copy can have. Its time of birth tells it from a later one that gets the
/// same inode.
fn inode_line(folder: &Path) -> Option<String> {
    let folder = folder.metadata().ok()?;
    let birth = folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
    let inode: Option<u64> = cfg_select! {
        unix => { Some(std::os::unix::fs::MetadataExt::ino(&folder)) }
        _ => { None }
    };
    inode.map(|inode| format!("inode {inode} born {birth}"))
}

fn contents_line(files: &FolderFiles) -> String {
    format!("contents {}", digest(files))
}

fn digest(data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("the data is plain");
    fs::hex(&Sha256::digest(json))
}
