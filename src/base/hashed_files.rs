//! Checking that the files a policy plays from still have the hashes that its run recorded.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::error::{Error, Result};
use super::fs::sha256;

/// A file's size and date and, on Unix, the time of its last change, which a copy cannot carry over.
type Stamp = Option<(u64, SystemTime, [i64; 2])>;

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    let changed = cfg_select! {
        unix => {{
            use std::os::unix::fs::MetadataExt;
            [file.ctime(), file.ctime_nsec()]
        }}
        _ => { [0; 2] }
    };
    Some((file.len(), file.modified().ok()?, changed))
}

#[derive(Debug, Default)]
pub(crate) struct HashedFiles {
    files: Vec<(PathBuf, String)>,
    /// A bot's arguments. They may name a file that it writes.
    arguments: Vec<String>,
    /// The files' stamps when their hashes last matched.
    stamps: Mutex<Vec<Stamp>>,
}

impl HashedFiles {
    pub fn new(paths_and_hashes: impl Iterator<Item = (PathBuf, String)>, arguments: &[String]) -> Self {
        Self { files: paths_and_hashes.collect(), arguments: arguments.to_vec(), stamps: Mutex::default() }
    }

    /// A file's SHA-256. That of a large file is cached until its stamp changes, since all bots of a sweep share one
    /// interpreter.
    pub fn hash(path: &Path) -> io::Result<String> {
        static LARGE: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());
        let Some(now) = stamp(path).filter(|(length, ..)| *length > 1 << 20) else { return sha256(path) };
        let mut known = LARGE.lock().unwrap_or_else(PoisonError::into_inner);
        if known.get(path).is_none_or(|(then, _)| *then != Some(now)) {
            known.insert(path.to_owned(), (Some(now), sha256(path)?));
        }
        Ok(known[path].1.clone())
    }

    pub fn has_hash(path: &Path, hash: &str) -> bool {
        Self::hash(path).is_ok_and(|now| now == hash)
    }

    /// The first file that is gone, or no longer as it was hashed. Files are read again only once a stamp changes.
    pub fn changed(&self) -> Option<&Path> {
        let stamps: Vec<Stamp> = self.files.iter().map(|(path, _)| stamp(path)).collect();
        let mut matched = self.stamps.lock().expect("hashing does not panic");
        if *matched != stamps {
            if let Some((path, _)) = self.files.iter().find(|(path, hash)| !Self::has_hash(path, hash)) {
                return Some(path);
            }
            *matched = stamps;
        }
        None
    }

    /// Fails if a file has changed, with advice for `lab run`.
    pub fn require_unchanged(&self, when: &str) -> Result<()> {
        let remedy =
            "run the experiment file with `--out NEW_FOLDER --reuse OLD_FOLDER`, with `--fresh`, or with `--next`";
        self.require_unchanged_or(when, remedy)
    }

    /// Fails if a file has changed. The `remedy` is for a user who wants to keep the change.
    pub fn require_unchanged_or(&self, when: &str, remedy: &str) -> Result<()> {
        let Some(file) = self.changed() else { return Ok(()) };
        let argument =
            self.arguments.iter().find(|word| !word.is_empty() && file.ends_with(word.trim_start_matches("./")));
        Err(Error::input(format!(
            "{} has changed or gone {when}{}; put it back, or {remedy}",
            file.display(),
            argument.map(|word| Self::advice_on_output(word)).unwrap_or_default()
        )))
    }

    /// Advice to append to a message that the file which a bot's `argument` names has changed.
    pub fn advice_on_output(argument: &str) -> String {
        format!(" (if the bot writes that file, all it needs is `outputs = [{}]`)", toml::Value::from(argument))
    }
}
