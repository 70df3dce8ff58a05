//! The files in an experiment's folder. A bot may read any of them, so they are part of its fingerprint.

use std::collections::BTreeMap;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use same_file::Handle;
use serde::{Deserialize, Serialize};

use crate::base::hashed_files::HashedFiles;
use crate::base::text::{MEBIBYTE, Text};

/// A folder with more than this would take over about a second to hash, and has no fingerprint.
const MOST_FILES: usize = 10_000;
const MOST_BYTES: u64 = 200_000_000;
/// A folder that holds one of these was written by the lab.
const LAB_FILES: [&str; 6] =
    [".lab.lock", "tallies.json", "slurm/shard.sh", "versions.csv", "report.html", "explain.html"];
/// Stands for the hash of a file that is gone or cannot be read.
pub(super) const NO_HASH: &str = "none";

/// The SHA-256 of each file, by its path from the folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FolderFiles(pub(super) BTreeMap<String, String>);

impl FolderFiles {
    /// Hashes the folder, unless it is too large. It leaves out what is hidden or ignored by git, experiment files,
    /// whatever the lab wrote, and Python's caches, which change even when their sources do not.
    pub fn of(folder: &Path) -> Option<Self> {
        let is_generated = |entry: &DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            is_folder && (entry.file_name() == "__pycache__" || is_lab_folder(entry.path()))
        };
        let mut walk = WalkBuilder::new(folder);
        walk.ignore(false).follow_links(true).filter_entry(move |entry| !is_generated(entry));
        let mut files = Vec::new();
        let mut bytes = 0;
        for (count, entry) in walk.build().flatten().enumerate() {
            if let Some(file) = entry.metadata().ok().filter(|file| file.is_file()) {
                bytes += file.len();
                files.push(entry.into_path());
            }
            if count > MOST_FILES || bytes > MOST_BYTES {
                return None;
            }
        }
        let hashed = files.iter().filter(|file| !is_experiment(file) && !is_own_output(file));
        Some(Self(hashed.map(|file| (name_within(folder, file), hash_or_none(file))).collect()))
    }

    /// The `stored` files as they are now. Any that `self` lacks are read from the folder, since they may be gone.
    pub(super) fn covering(&self, stored: &Self, folder: &Path) -> Self {
        let now = |name: &String| {
            let file = folder.join(name);
            let hash = self.0.get(name).cloned().or_else(|| (!is_own_output(&file)).then(|| hash_or_none(&file)))?;
            Some((name.clone(), hash))
        };
        Self(stored.0.keys().filter_map(now).collect())
    }
}

pub(super) fn name_within(folder: &Path, file: &Path) -> String {
    file.strip_prefix(folder).unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub(super) fn is_lab_folder(folder: &Path) -> bool {
    LAB_FILES.iter().any(|name| folder.join(name).exists())
}

pub(super) fn hash_or_none(file: &Path) -> String {
    HashedFiles::hash(file).unwrap_or_else(|_| NO_HASH.to_owned())
}

/// Whether it is a TOML file that has suites. Any other may be a bot's own settings.
fn is_experiment(file: &Path) -> bool {
    toml_keys(file)
        .is_some_and(|keys| keys.contains_key("suite") || (keys.contains_key("goal") && keys.contains_key("policy")))
}

pub(super) fn toml_keys(file: &Path) -> Option<toml::Table> {
    let keys = || Text::read(file, MEBIBYTE).ok()?.content.parse::<toml::Table>().ok();
    let is_toml = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    is_toml.then(keys).flatten()
}

/// Whether the lab's stdout or stderr goes to this file.
fn is_own_output(file: &Path) -> bool {
    let file = file.is_file().then(|| Handle::from_path(file).ok()).flatten();
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().any(|output| Some(output) == file)
}
