//! The copy of a failed game's `{scratch}`, which stands beside the note on that game.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::base::error::{Error, Result};
use crate::base::fs;

/// Files are copied as long as they fit into this many bytes.
const MOST_BYTES: u64 = 100_000_000;

fn folder_of(note: &Path) -> PathBuf {
    note.with_extension("scratch")
}

fn contents(folder: &Path) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten()
}

/// Copies the files. It comes before the `note` is written, so that a later edit of them shows in their times.
pub(super) fn keep(scratch: &Path, note: &Path) -> Result<()> {
    remove(note)?;
    let folder = folder_of(note);
    if folder.exists() {
        return Ok(());
    }
    fs::create_folder(&folder)?;
    let mut bytes_left = MOST_BYTES;
    for entry in contents(scratch) {
        let Some((found, name)) = entry.metadata().ok().zip(entry.path().strip_prefix(scratch).ok()) else { continue };
        if found.is_dir() {
            fs::create_folder(&folder.join(name))?;
        } else if found.is_file() && found.len() <= bytes_left {
            bytes_left -= found.len();
            // A file that the program has made unreadable is left out.
            let _ = std::fs::copy(entry.path(), folder.join(name));
        }
    }
    Ok(())
}

/// Removes the copy, unless anything in it has changed since its note was written.
pub(super) fn remove(note: &Path) -> Result<()> {
    let changed_at = |path: &Path| path.symlink_metadata().and_then(|found| found.modified()).ok();
    let folder = folder_of(note);
    if folder.is_dir() && contents(&folder).all(|entry| changed_at(entry.path()) <= changed_at(note)) {
        std::fs::remove_dir_all(&folder).map_err(|cause| Error::io("remove", &folder, cause))?;
    }
    Ok(())
}
