//! Files and folders, with errors that name them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

use super::error::{Error, Result};

/// The script that started the lab, if one did. The process's own executable is then only an interpreter.
pub(crate) static LAUNCHER: OnceLock<PathBuf> = OnceLock::new();

/// The file that starts this lab again.
pub(crate) fn own_program() -> Result<PathBuf> {
    let program = LAUNCHER.get().map_or_else(std::env::current_exe, std::path::absolute);
    program.map_err(|cause| Error::io("find", Path::new("lab"), cause))
}

/// Replaces a file in one step: a reader, or a crash, finds all of the old content or all of the new.
pub(crate) fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace_with(path, |file| file.write_all(content.as_ref())).map_err(|cause| Error::io("write", path, cause))
}

/// Like `write_atomically`, for content that is too large to hold twice.
pub(crate) fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let draft = draft_of(path);
    let written = File::create(&draft).and_then(|mut file| write(&mut file).and_then(|()| file.sync_data()));
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// The temporary file through which `path` is replaced. Its name is fixed, so a crash's leftover is overwritten later.
pub(crate) fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension("tmp")
}

/// Makes the folder's new, renamed and removed names outlast a power cut.
pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(Path::new(".").join(folder)).and_then(|folder| folder.sync_all()) {
        // Windows and some network file systems cannot sync a folder.
        Err(cause) if ![InvalidInput, PermissionDenied, Unsupported].contains(&cause.kind()) => {
            Err(Error::io("write", folder, cause))
        }
        _ => Ok(()),
    }
}

/// Removes a file, if it is there.
pub(crate) fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, cause)),
        _ => Ok(()),
    }
}

/// Removes a folder, unless anything is still in it, such as a file of the user's.
pub(crate) fn remove_folder_if_empty(path: &Path) {
    let _ = fs::remove_dir(path);
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create the folder", path, cause))
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::io("rename", from, cause))
}

/// The paths in a folder, in no order. A folder that cannot be read has none.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn is_same_place(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}

/// Where the lab keeps what it can do without.
pub(crate) fn cache_folder() -> PathBuf {
    let named = std::env::var_os("LAB_CACHE").filter(|name| !name.is_empty()).map(PathBuf::from);
    // Unit tests leave the user's own cache alone.
    let usual =
        || if cfg!(test) { Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("target")) } else { dirs::cache_dir() };
    named.unwrap_or_else(|| usual().unwrap_or_else(|| PathBuf::from(".cache")).join("maze-lab"))
}

/// A relative path where the two share more than the root, so that they can be moved together.
pub(crate) fn path_between(from: &Path, to: &Path) -> Result<PathBuf> {
    let find = |path: &Path| Path::new(".").join(path).canonicalize().map_err(|cause| Error::io("find", path, cause));
    let (from, to) = (find(from)?, find(to)?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if !to.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return Ok(to);
    }
    Ok(from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect())
}

/// How a file in the folder `from` names the folder `to`, without the path of the user's home.
pub(crate) fn stored_path(from: &Path, to: &Path) -> PathBuf {
    let path = path_between(from, to).unwrap_or_else(|_| to.to_owned());
    let in_home = |path: &Path| {
        let home = dirs::home_dir()?.canonicalize().ok()?;
        Some(Path::new("~").join(path.canonicalize().ok()?.strip_prefix(home).ok()?))
    };
    match in_home(to) {
        Some(path) if in_home(from).is_none() => path,
        _ if path.as_os_str().is_empty() => PathBuf::from("."),
        _ => path,
    }
}

/// The folder that a `stored_path` leads to now.
pub(crate) fn follow_stored_path(from: &Path, path: &Path) -> PathBuf {
    let place = match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => from.join(path),
    };
    place.canonicalize().or_else(|_| std::path::absolute(&place)).unwrap_or(place)
}

/// A path or an argument as it is typed into a shell.
pub(crate) fn shell_word(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::Quoter::new().allow_nul(true).quote(&word).expect("any text can be quoted").into_owned()
}

/// Like `shell_word`, for a path that must not be taken for a flag.
pub(crate) fn path_word(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    if path.to_string_lossy().starts_with('-') { shell_word(Path::new(".").join(path)) } else { shell_word(path) }
}

/// Whether a path leads to something within the working folder, and so means the same on another machine.
pub(crate) fn stays_inside(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Makes a name safe to use in a file's name. If that changes it, a hash is appended so that names stay distinct.
pub(crate) fn file_word(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
    let word: String = name.chars().take(40).map(safe).collect();
    // Windows takes these for devices, whatever follows the first dot.
    let is_port = word.len() == 4 && ["com", "lpt"].contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&word.as_str());
    if word == name && !is_device {
        word
    } else {
        format!("{}_{:06x}", word.trim_matches('-'), xxh3_64(name.as_bytes()) >> 40)
    }
}

/// Streams a file's bytes to `take`.
pub(crate) fn read_chunks(path: &Path, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    // Opening a pipe would wait for ever, and a device may never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut file = File::open(path)?;
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(()),
            length => take(&buffer[..length]),
        }
    }
}

/// A file's SHA-256, in hexadecimal digits.
pub(crate) fn sha256(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    read_chunks(path, |chunk| hasher.update(chunk))?;
    Ok(hex(&hasher.finalize()))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
