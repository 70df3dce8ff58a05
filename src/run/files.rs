//! The names in a run folder, and ways to read and write them that a crash cannot tear.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::experiment::RELEASE;
use crate::text::Text;

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const CHECKPOINT: &str = "tallies.json";
pub(super) const GAMES: &str = "games.csv";
/// The name of `GAMES` while rows are being added, when its end may be torn.
pub(super) const OPEN_GAMES: &str = "games.csv.part";

/// Replaces a file in one step: a reader, or a crash, finds all of the old content or all of the new.
pub(crate) fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    // A fixed name, so that what a crash leaves behind is overwritten by the next attempt.
    let draft = path.with_added_extension("tmp");
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(content.as_ref())?;
        file.sync_data()?;
        fs::rename(&draft, path)
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&draft);
        Error::io("write", path, cause)
    })
}

/// Removes a file, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, cause)),
        _ => Ok(()),
    }
}

pub(super) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create the folder", path, cause))
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("rename", from, cause))
}

/// Reads a JSON file whose `format` is at most `newest`.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path, newest: u64) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }

    let bytes = fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
    let text = Text::decode(path.display().to_string(), &bytes)?;
    let Versioned { format } = serde_json::from_str(&text.content).map_err(|cause| damaged(path, cause))?;
    if format > newest {
        return Err(Error::input(format!(
            "{} has format {format}, from a newer release; lab {RELEASE} reads up to format {newest}: upgrade it",
            path.display()
        )));
    }
    serde_json::from_str(&text.content).map_err(|cause| damaged(path, cause))
}

pub(super) fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::input(format!("{} is damaged: {problem}; {RESTORE}", path.display()))
}

pub(super) const RESTORE: &str = "restore it from a copy, or play the experiment again with `--fresh`";
