//! A policy's fingerprint: all that the lab can see of what its play depends on.
//!
//! | Policy | Fingerprint |
//! |---|---|
//! | Built in | Its revision, parameters and weights |
//! | A kind that a Rust program registers | Its revision and parameters, and that program's executable |
//! | A bot | Its command, its executable, the files that it names, and the other files in the experiment's folder |
//! | A function | None |
//! | Any, with a `version` | That word and its parameters |

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use super::changes::{change, or_unset};
use super::folder_files::{FolderFiles, hash_or_none};
use super::{Plan, PolicySpec};
use crate::base::fs::own_program;
use crate::base::hashed_files::HashedFiles;
use crate::base::text::quoted;
use crate::policy::Registry;

/// How a policy's fingerprint stands to the one that was stored with some games.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Likeness {
    Same,
    /// Nothing is seen to differ, but one of the two has no whole fingerprint.
    Unknown,
    Differs(Vec<Difference>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Difference {
    /// A key of the experiment, or the revision, in words.
    Setting(String),
    /// A file that the experiment names.
    NamedFile(String),
    /// Another file in the experiment's folder.
    OtherFile(String),
    /// The program that a registered kind is compiled into.
    OwnProgram,
}

impl Difference {
    /// Whether it is certainly an edit of this policy. A change to another file may have nothing to do with it.
    pub fn is_edit(&self) -> bool {
        matches!(self, Self::Setting(_) | Self::NamedFile(_))
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting(words) => f.write_str(words),
            Self::NamedFile(file) | Self::OtherFile(file) => write!(f, "the file {} has changed", quoted(file)),
            Self::OwnProgram => f.write_str("the program that it is part of has changed"),
        }
    }
}

impl Plan {
    /// Hashes all that the policies depend on, as it is now. One that plays from a version's copies stays as it is.
    pub fn take_fingerprints(&mut self) {
        let built_in = Registry::built_in();
        let mut folders = HashMap::new();
        for policy in self.policies.iter_mut().filter(|policy| !policy.plays_from_copies()) {
            let folder = Path::new(&policy.folder);
            for (file, hash) in &mut policy.hashes {
                *hash = hash_or_none(&folder.join(file));
            }
            if policy.bot.is_some() {
                let files =
                    folders.entry(policy.folder.clone()).or_insert_with(|| FolderFiles::of(folder).map(Arc::new));
                policy.folder_files.clone_from(files);
                policy.executable = policy.hash_program();
            } else if !policy.is_function && built_in.find(&policy.kind).is_err() {
                policy.executable = own_program().ok().and_then(|program| HashedFiles::hash(&program).ok());
            }
        }
    }
}

impl PolicySpec {
    /// Compares the policy as it is now, with its fingerprint taken, to one that was stored.
    pub fn likeness_to(&self, stored: &Self) -> Likeness {
        let cover = |stored: &Arc<FolderFiles>| {
            let now = self.folder_files.clone().unwrap_or_default();
            Arc::new(now.covering(stored, Path::new(&self.folder)))
        };
        let differences =
            Self { folder_files: stored.folder_files.as_ref().map(cover), ..self.clone() }.differences(stored);
        if !differences.is_empty() {
            Likeness::Differs(differences)
        } else if self.is_fully_known(stored) {
            Likeness::Same
        } else {
            Likeness::Unknown
        }
    }

    /// Whether the other files of its folder are still as they were when its fingerprint was taken.
    pub fn likeness_on_disk(&self) -> Likeness {
        if self.plays_from_copies() {
            Likeness::Same
        } else {
            Self { folder_files: None, ..self.clone() }.likeness_to(self)
        }
    }

    fn is_fully_known(&self, stored: &Self) -> bool {
        if self.bot.is_some() {
            // Adding a `version` is how a user goes on with a bot whose stored games have no fingerprint.
            stored.folder_files.is_some() || self.version.is_some()
        } else if self.version().is_some() && stored.version().is_some() {
            true
        } else {
            !self.is_function && self.executable.is_some() == stored.executable.is_some()
        }
    }

    /// The parts of the fingerprint that both have, and in which they differ. It reads no file.
    pub fn differences(&self, stored: &Self) -> Vec<Difference> {
        let keys = BTreeSet::from_iter(self.parameters.keys().chain(stored.parameters.keys()));
        let parameter =
            |key: &String| change(key, or_unset(stored.parameters.get(key)), or_unset(self.parameters.get(key)));
        let mut settings = Vec::new();
        if let Some((now, was)) = self.version().zip(stored.version()) {
            settings.extend(keys.into_iter().filter_map(parameter));
            settings.extend(change("version", was, now).filter(|change| !settings.contains(change)));
            return settings.into_iter().map(Difference::Setting).collect();
        }
        if let Some((now, was)) = self.bot.as_ref().zip(stored.bot.as_ref()) {
            settings.extend(keys.into_iter().filter_map(parameter));
            settings.extend(change("command", format!("{:?}", was.command), format!("{:?}", now.command)));
        } else if self.revision == stored.revision {
            settings.extend(keys.into_iter().filter_map(parameter));
        } else {
            // Another revision has other defaults, and a list of those would only hide the cause.
            settings.push(format!(
                "its games are of revision {} (lab {}), and this is revision {}",
                stored.revision, stored.release, self.revision
            ));
        }
        settings.into_iter().map(Difference::Setting).chain(self.changed_files(stored)).collect()
    }

    fn changed_files(&self, stored: &Self) -> Vec<Difference> {
        let outputs = Vec::from_iter(self.outputs.iter().chain(&stored.outputs).map(|output| from_folder(output)));
        let is_output = |file: &str| outputs.iter().any(|output| Path::new(from_folder(file)).starts_with(output));
        let named = BTreeSet::from_iter(self.hashes.keys().chain(stored.hashes.keys()));
        let mut changed = Vec::new();
        for &file in &named {
            if self.hash_of(file) != stored.hash_of(file) && !is_output(file) {
                changed.push(Difference::NamedFile(file.clone()));
            }
        }
        if self.executable.as_ref().zip(stored.executable.as_ref()).is_some_and(|(now, was)| now != was) {
            changed.push(
                self.bot.as_ref().map_or(Difference::OwnProgram, |bot| Difference::NamedFile(bot.command[0].clone())),
            );
        }
        if let Some((now, was)) = self.folder_files.as_ref().zip(stored.folder_files.as_ref()) {
            let is_named = |file: &str| named.iter().any(|named| from_folder(named) == file);
            for (file, hash) in &was.0 {
                if now.0.get(file).is_some_and(|now| now != hash) && !is_output(file) && !is_named(file) {
                    changed.push(Difference::OtherFile(file.clone()));
                }
            }
        }
        changed
    }

    fn hash_of(&self, file: &str) -> Option<&String> {
        self.hashes.get(file).or_else(|| self.folder_files.as_ref()?.0.get(from_folder(file)))
    }
}

/// A relative path as `FolderFiles` spells it.
fn from_folder(path: &str) -> &str {
    path.trim_start_matches("./")
}
