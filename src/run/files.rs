//! The names in a run folder, and ways to read and write them that a crash cannot tear.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
/// Its name while a merge writes it, so that a shard with a bad row costs the folder nothing.
pub(super) const MERGING_GAMES: &str = "games.csv.merging";

/// Replaces a file in one step: a reader, or a crash, finds all of the old content or all of the new.
pub(crate) fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let draft = draft_of(path);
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

/// A fixed name, so that what a crash leaves behind is overwritten by the next attempt.
pub(super) fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension("tmp")
}

/// The folder's rows, under whichever name they have.
pub(super) fn games_file(folder: &Path) -> Option<PathBuf> {
    [OPEN_GAMES, GAMES].into_iter().map(|name| folder.join(name)).find(|path| path.exists())
}

pub(crate) fn is_same_place(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A path or an argument as it is typed into a shell.
pub(crate) fn shell_word(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).expect("paths and arguments hold no NUL").into_owned()
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, cause)),
        _ => Ok(()),
    }
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create the folder", path, cause))
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("rename", from, cause))
}

/// Reads a JSON file whose `format` is at most `newest`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, newest: u64) -> Result<T> {
    let text = read_text(path)?;
    refuse_future(&text, newest)?;
    serde_json::from_str(&text.content).map_err(|cause| damaged(path, cause))
}

pub(super) fn read_text(path: &Path) -> Result<Text> {
    let bytes =
        fs::read(path).map_err(|cause| Error::input(format!("cannot read {}: {cause}; {RESTORE}", path.display())))?;
    Text::decode(path.display().to_string(), &bytes)
}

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

pub(super) fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::input(format!("{} is damaged: {problem}; {RESTORE}", path.display()))
}

pub(super) const RESTORE: &str = "restore it from a copy, or play the experiment again with `--fresh`";
