//! The names in a run folder, and its JSON files.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};
use crate::base::fs;
use crate::base::text::Text;
use crate::plan::RELEASE;

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const CHECKPOINT: &str = "tallies.json";
pub(crate) const GAMES: &str = "games.csv";
/// The name of `GAMES` while rows are being added, when its end may be torn.
pub(super) const OPEN_GAMES: &str = "games.csv.part";
/// Holds the snapshots, in numbered folders.
pub(super) const EARLIER: &str = "earlier";
pub(crate) const LOCK: &str = ".lab.lock";
/// What `lab tune` stores in its own folder.
pub(crate) const TUNING: &str = "tuning.json";
/// Where shards go by default.
pub(crate) const SHARDS: &str = "shards";
/// Where `lab submit` keeps its scripts and logs.
pub(crate) const SLURM: &str = "slurm";

/// The remedy that ends every error about a damaged file.
pub(super) const RESTORE: &str = "restore it from a copy, or play the experiment again with `--fresh`";

/// Replaces a file so that a power cut keeps the order: the folder's earlier changes, then this one, then later ones.
pub(super) fn write_in_order(folder: &Path, name: &str, content: String) -> Result<()> {
    fs::sync_folder(folder)?;
    fs::write_atomically(&folder.join(name), content)?;
    fs::sync_folder(folder)
}

/// Reads a JSON file whose `format` is at most `newest`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, newest: u64) -> Result<T> {
    let text = read_text(path)?;
    refuse_future(&text, newest)?;
    serde_json::from_str(&text.content).map_err(|cause| damaged(path, cause))
}

pub(super) fn read_text(path: &Path) -> Result<Text> {
    let bytes = std::fs::read(path).map_err(|cause| unreadable(path, cause))?;
    Text::decode(path.display().to_string(), &bytes)
}

/// Refuses a file that a newer release wrote in a format above `newest`.
pub(super) fn refuse_future(json: &Text, newest: u64) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }

    match serde_json::from_str(&json.content) {
        Ok(Versioned { format }) if format > newest => Err(Error::input(format!(
            "{} has format {format}, from a newer release; lab {RELEASE} reads up to format {newest}: upgrade it",
            json.name
        ))),
        _ => Ok(()),
    }
}

pub(super) fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::input(format!("cannot read {}: {cause}; {RESTORE}", path.display())).caused_by(cause)
}

pub(super) fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::input(format!("{} is damaged: {problem}; {RESTORE}", path.display()))
}
