//! The one way to write tables, charts and pages, so that the lab replaces or removes only what it wrote.
//!
//! A hidden record in the folder has the hash of each file as it was written. A file that the record lacks, or that
//! has another hash now, is the user's.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::control::Control;
use super::error::{Error, Result};
use super::fs::{read_chunks, remove_file, write_atomically};

const FORMAT: u64 = 1;

/// A hash of the results that a file shows. The file stays true for as long as they are the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Subject(u64);

impl Subject {
    pub fn of(parts: &[impl AsRef<[u8]>]) -> Self {
        let mut hasher = Xxh3::new();
        parts.iter().for_each(|part| hasher.update(part.as_ref()));
        Self(hasher.digest())
    }
}

/// The first line of a record.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: u64,
}

/// Any other line of a record.
#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    hash: u64,
    /// It is unknown for a file that was written without a record, as releases before 0.3.0 did.
    subject: Option<Subject>,
}

/// The files that one command has written into one folder.
pub(crate) struct Outputs {
    folder: PathBuf,
    record: PathBuf,
    /// The recorded files that were there when the folder was opened, whether edited or not.
    entries: BTreeMap<String, Entry>,
    /// The record, once it is open for adding lines.
    appender: Mutex<Option<File>>,
}

impl Outputs {
    /// Reads the record of this `kind` of output, and changes nothing. Where the folder has no such record,
    /// `recognize` names the files that are the lab's by their content.
    pub fn open(folder: &Path, kind: &str, recognize: impl FnOnce() -> Vec<String>) -> Result<Self> {
        let record = folder.join(format!(".lab-{kind}.jsonl"));
        let adopt = |name: String| Some(Entry { hash: hash_of_file(&folder.join(&name))?, name, subject: None });
        let listed =
            if record.is_file() { read_record(&record)? } else { recognize().into_iter().filter_map(adopt).collect() };
        let mut entries = BTreeMap::new();
        for entry in listed {
            // A record may have come from anywhere, and must not be able to name a file elsewhere.
            let is_plain_name = Path::new(&entry.name).file_name() == Some(entry.name.as_ref());
            let path = folder.join(&entry.name);
            if !is_plain_name || !path.is_file() {
                continue;
            }
            // A crash can leave a later line for a file that was never replaced.
            if entries
                .get(&entry.name)
                .is_none_or(|before: &Entry| before.hash == entry.hash || hash_of_file(&path) != Some(before.hash))
            {
                entries.insert(entry.name.clone(), entry);
            }
        }
        Ok(Self { folder: folder.to_owned(), record, entries, appender: Mutex::new(None) })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether the lab wrote this file. It may have been edited since.
    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn subject_of(&self, name: &str) -> Option<Subject> {
        self.entries.get(name)?.subject
    }

    /// Whether a file has this content already.
    pub fn holds(&self, name: &str, content: impl AsRef<[u8]>) -> bool {
        hash_of_file(&self.folder.join(name)) == Some(hash_of(content.as_ref()))
    }

    /// Removes the lab's files that `is_true` denies, given their name and subject. Edited ones stay.
    pub fn retain(&mut self, is_true: impl Fn(&str, Option<Subject>) -> bool) -> Result<()> {
        let untrue = self.entries.values().filter(|entry| !is_true(&entry.name, entry.subject));
        let unedited = untrue.filter(|entry| self.is_unedited(&entry.name));
        for name in Vec::from_iter(unedited.map(|entry| entry.name.clone())) {
            remove_file(&self.folder.join(&name))?;
            self.entries.remove(&name);
        }
        let appender = if self.entries.is_empty() { None } else { Some(self.save_record()?) };
        if appender.is_none() && self.record.is_file() {
            remove_file(&self.record)?;
        }
        self.appender = Mutex::new(appender);
        Ok(())
    }

    /// Treats edited files as the user's own, so that `write` returns only files that have exactly its content.
    pub fn without_edited(mut self) -> Self {
        let folder = &self.folder;
        self.entries.retain(|name, entry| hash_of_file(&folder.join(name)) == Some(entry.hash));
        self
    }

    /// Writes a file, and returns its path. If a file of the user's has the name, this one goes beside it.
    pub fn write(&self, name: &str, subject: Subject, content: impl AsRef<[u8]>, control: Control) -> Result<PathBuf> {
        let content = content.as_ref();
        let mut entry = Entry { name: name.to_owned(), hash: hash_of(content), subject: Some(subject) };
        // The user may have edited this very content, which is then no more out of date than a new copy would be.
        let is_there = |name: &str| {
            self.entries.get(name).is_some_and(|before| before.hash == entry.hash) || self.holds(name, content)
        };
        let is_free = |name: &str| self.folder.join(name).symlink_metadata().is_err() || self.is_unedited(name);
        while !is_there(&entry.name) && !is_free(&entry.name) {
            entry.name = name_beside(&entry.name);
        }
        let path = self.folder.join(&entry.name);
        // The line goes first, so that a crash cannot leave a file of the lab's that the record lacks.
        self.append(&entry)?;
        if !is_there(&entry.name) {
            write_atomically(&path, content)?;
        }
        let beside = name_beside(&entry.name);
        if self.is_unedited(&beside) {
            remove_file(&self.folder.join(beside))?;
        }
        if entry.name != name {
            control.warn(format!(
                "{} was not written by the lab, or has been edited, so it stays as it is; the current one is {}",
                self.folder.join(name).display(),
                path.display()
            ));
        }
        Ok(path)
    }

    fn is_unedited(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| hash_of_file(&self.folder.join(name)) == Some(entry.hash))
    }

    fn append(&self, entry: &Entry) -> Result<()> {
        let mut appender = self.appender.lock().expect("writing does not panic");
        let record = match &mut *appender {
            Some(record) => record,
            None => appender.insert(self.save_record()?),
        };
        record.write_all(line(entry).as_bytes()).map_err(|cause| Error::io("write", &self.record, cause))
    }

    /// Writes the record with one line for each file, and opens it for more.
    fn save_record(&self) -> Result<File> {
        let entries = String::from_iter(self.entries.values().map(line));
        write_atomically(&self.record, line(&Heading { format: FORMAT }) + &entries)?;
        File::options().append(true).open(&self.record).map_err(|cause| Error::io("write", &self.record, cause))
    }
}

/// Whether a file has this text near its start. It tells the lab's files from others where there is no record.
pub(crate) fn has_mark(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(mark)
}

/// Takes names, each with a mark, and gives those whose file in the folder has its mark.
pub(crate) fn marked(folder: &Path, marks: &[(&str, &str)]) -> Vec<String> {
    let found = marks.iter().filter(|(name, mark)| has_mark(&folder.join(name), mark));
    found.map(|(name, _)| (*name).to_owned()).collect()
}

/// Skips any line that a crash has torn.
fn read_record(path: &Path) -> Result<Vec<Entry>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
    let text = String::from_utf8_lossy(&bytes);
    match serde_json::from_str(text.lines().next().unwrap_or_default()) {
        Ok(Heading { format }) if format > FORMAT => {
            Err(Error::input(format!("{} has format {format}, from a newer release; upgrade the lab", path.display())))
        }
        _ => Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()),
    }
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a record is plain data") + "\n"
}

/// Turns `best.toml` into `best.new.toml`.
pub(crate) fn name_beside(name: &str) -> String {
    let (stem, extension) = name.rsplit_once('.').expect("every output has an extension");
    format!("{stem}.new.{extension}")
}

fn hash_of(content: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    add_to_hash(&mut hasher, content);
    hasher.digest()
}

fn hash_of_file(path: &Path) -> Option<u64> {
    let mut hasher = Xxh3::new();
    read_chunks(path, |chunk| add_to_hash(&mut hasher, chunk)).ok()?;
    Some(hasher.digest())
}

/// Leaves out carriage returns, since git adds them on Windows and that is no edit.
fn add_to_hash(hasher: &mut Xxh3, bytes: &[u8]) {
    bytes.split(|&byte| byte == b'\r').for_each(|piece| hasher.update(piece));
}
