//! One policy of an experiment: what it is, and everything that its play depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::folder_files::FolderFiles;

use super::{RELEASE, Reading, Suite, placeholders};
use crate::base::error::{Error, Result};
use crate::base::hashed_files::HashedFiles;
use crate::base::text::quoted;
use crate::policy::{PolicyFactory, Registry, Settings, Value, external};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PolicySpec {
    pub name: String,
    /// The name before any sweep was added to it.
    pub family: String,
    /// The keys that the name lists, sorted.
    pub swept: Vec<String>,
    pub kind: String,
    pub revision: u32,
    /// A release of the lab that plays this revision.
    pub release: String,
    /// Every parameter of the kind, or a bot's `params`.
    pub parameters: BTreeMap<String, Value>,
    /// The parameters that the experiment left to their defaults.
    pub defaulted: BTreeSet<String>,
    /// The full names of the only suites that it plays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suites: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<BotSpec>,
    /// The shell command that made its program. It runs only when an experiment file is read, never from a stored run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// Whether it is a function that the calling program passed to the library. Only its name identifies it.
    #[serde(default, rename = "function", skip_serializing_if = "std::ops::Not::not")]
    pub is_function: bool,
    /// The experiment's folder, where a bot runs and paths start. Empty if the policy needs none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    /// The SHA-256 of each file that it plays from, by the path as written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hashes: BTreeMap<String, String>,
    /// The SHA-256 of a bot's program if that had to be looked up, as in `PATH`, or of the program that registered its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub executable: Option<String>,
    /// The files and folders that a bot writes, which are no part of its fingerprint.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub outputs: BTreeSet<String>,
    /// The user's promise that all policies with this version and these parameters play the same games.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The files that were in a bot's folder when it first played. Bots share them, so they are stored apart.
    #[serde(skip)]
    pub folder_files: Option<Arc<FolderFiles>>,
    /// The folder with copies of its files, if it was read from a stored run.
    #[serde(skip)]
    pub kept: Option<PathBuf>,
    /// The file that says whether this user has started it, if it was read from a stored run.
    #[serde(skip)]
    pub record: Option<PathBuf>,
    /// Its stored games were found to depend on those that its process had played before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub carries_state: bool,
    /// It is a command that was found not to repeat its games, as one that runs to a clock does not.
    #[serde(default, rename = "erratic", skip_serializing_if = "std::ops::Not::not")]
    pub is_erratic: bool,
}

/// An outside program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BotSpec {
    /// A bot's has its `params` filled in. A command's keeps its placeholders, and starts with the shell if it needs that.
    pub command: Vec<String>,
    /// Seconds for each game.
    pub timeout: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub persistent: bool,
    /// It is set for a command, which prints a score, and not for a bot, which speaks the maze's protocol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
}

impl BotSpec {
    pub const TIMEOUTS: [f64; 2] = [0.001, 1e6];

    pub(super) fn is_sound(&self) -> bool {
        !self.command.is_empty()
            && self.reading.as_ref().is_none_or(Reading::is_sound)
            && (Self::TIMEOUTS[0]..=Self::TIMEOUTS[1]).contains(&self.timeout)
    }

    /// The text of a command that runs in the shell.
    pub fn shell_text(&self) -> Option<&str> {
        self.command.last().map(String::as_str).filter(|_| self.reading.as_ref().is_some_and(|reading| reading.shell))
    }

    fn to_toml(&self) -> toml::Table {
        let mut table = toml::Table::new();
        let mut set = |key: &str, value: Option<toml::Value>| table.extend(value.map(|value| (key.to_owned(), value)));
        set("command", Some(self.shell_text().map_or_else(|| self.command.clone().into(), Into::into)));
        set("timeout", Some(self.timeout.into()));
        set("persistent", self.persistent.then_some(true.into()));
        if let Some(Reading { score, invalid, .. }) = self.reading.clone() {
            set("score", score.map(Into::into));
            set("invalid", invalid.map(Into::into));
        }
        table
    }
}

impl PolicySpec {
    /// Whether a user may mean this policy by that name.
    pub fn answers_to(&self, name: &str) -> bool {
        super::find_name(name, &[&self.name]).is_some()
    }

    pub fn plays(&self, suite: &Suite) -> bool {
        self.suites.as_ref().is_none_or(|names| names.contains(&suite.name))
    }

    /// Makes the policy ready to play, unless this release would play it differently.
    pub fn factory(&self, registry: &Registry) -> Result<Arc<dyn PolicyFactory>> {
        self.require_trust(registry)?;
        let mut spec = self.playable().into_owned();
        // If the manifest has no hash of the program, take one now, so that a change during the run is noticed.
        spec.executable = spec.executable.take().or_else(|| spec.hash_program());
        match spec.unchecked_program() {
            Some(bot) => Ok(Arc::new(bot.made_of(spec.originals()))),
            None if self.is_function => {
                Ok(Arc::new(self.function(registry).map_err(|error| self.blame(error))?.clone()))
            }
            None => spec.built_in(registry).map_err(|error| self.blame(error)),
        }
    }

    /// Whether it can measure its luck by values that it works out anyway.
    pub(super) fn judges_own_throws(&self, registry: &Registry) -> bool {
        let is_of_kind = self.bot.is_none() && !self.is_function;
        is_of_kind && self.built_in(registry).is_ok_and(|factory| factory.self_judging_player().is_some())
    }

    /// The outside program, if it is one.
    pub fn program(&self, registry: &Registry) -> Result<Option<external::Bot>> {
        self.require_trust(registry).map(|()| self.unchecked_program())
    }

    /// The outside program, for a caller that has made its `factory` already.
    pub fn unchecked_program(&self) -> Option<external::Bot> {
        let spec = self.playable();
        let BotSpec { command, timeout, persistent, .. } = spec.bot.clone()?;
        Some(
            external::Bot::new(command, Path::new(&spec.folder), Duration::from_secs_f64(timeout))
                .persistent(persistent),
        )
    }

    /// The version that the user gave. A function stores it among its parameters.
    pub fn version(&self) -> Option<String> {
        let of_function = if self.is_function { self.parameters.get("version") } else { None };
        self.version.clone().or(of_function.map(Value::to_string))
    }

    pub fn needs_folder(&self) -> bool {
        self.bot.is_some() || !self.folder.is_empty()
    }

    /// Whether its command has this placeholder.
    pub fn uses(&self, name: &str) -> bool {
        let uses =
            |bot: &BotSpec| bot.command.iter().any(|word| placeholders::uses(word, bot.shell_text().is_some(), name));
        self.bot.as_ref().is_some_and(uses)
    }

    pub fn is_persistent(&self) -> bool {
        self.bot.as_ref().is_some_and(|bot| bot.persistent)
    }

    /// The value of one of the `swept` keys. A bot's `params` may have the same keys as its table.
    pub fn swept_value(&self, key: &str) -> Option<Value> {
        let is_in_name =
            |value: &Value| [',', ']'].iter().any(|end| self.name.contains(&format!("{key}={value}{end}")));
        let own = self.bot.as_ref().and_then(|bot| match key {
            "timeout" => Some(Value::Number(bot.timeout)),
            "persistent" => Some(Value::Flag(bot.persistent)),
            _ => None,
        });
        let is_own = |value: &Value| is_in_name(value) || self.swept.contains(&format!("params.{key}"));
        // A stored run may have swept the revision.
        let revision = (key == "revision").then_some(Value::Integer(self.revision.into()));
        own.filter(is_own)
            .or_else(|| self.parameters.get(key.strip_prefix("params.").unwrap_or(key)).cloned())
            .or(revision)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(format!("policy {}", quoted(&self.name)))
    }

    fn built_in(&self, registry: &Registry) -> Result<Arc<dyn PolicyFactory>> {
        let kind = registry.find(&self.kind).map_err(|_| {
            let kind = quoted(&self.kind);
            Error::input(format!(
                "this program has no kind {kind}; use the one that made the run (lab {})",
                self.release
            ))
        })?;
        if kind.revision != self.revision {
            return Err(Error::input(format!(
                "its games are of revision {} of `{}`, but lab {RELEASE} plays revision {}; \
                 use lab {} to play more of them, or play the experiment file into another folder with `--out`",
                self.revision, kind.name, kind.revision, self.release
            )));
        }
        let mut settings = Settings { folder: PathBuf::from(&self.folder), ..kind.defaults() };
        for (key, value) in &self.parameters {
            let accepted = kind.parameter(key).and_then(|parameter| parameter.accept(value));
            settings.values.insert(key.clone(), accepted.map_err(Error::input)?);
        }
        kind.build(&settings)
    }

    /// The files that it plays from.
    pub fn files(&self) -> HashedFiles {
        self.playable().originals()
    }

    pub(super) fn originals(&self) -> HashedFiles {
        let named = self.hashes.iter().map(|(path, hash)| (Path::new(&self.folder).join(path), hash.clone()));
        let found = self.found_program().map(|(path, hash)| (path, hash.to_owned()));
        HashedFiles::new(named.chain(found), self.arguments())
    }

    pub(super) fn arguments(&self) -> &[String] {
        self.bot.as_ref().map_or(&[], |bot| &bot.command[1..])
    }

    /// Where the `executable` is now, and the hash that it should have.
    pub(super) fn found_program(&self) -> Option<(PathBuf, &str)> {
        let hash = self.executable.as_deref()?;
        let word = &self.bot.as_ref()?.command[0];
        Some((crate::process::find_program(word, Path::new(&self.folder)).unwrap_or(word.into()), hash))
    }

    /// The hash for `executable`, unless the program is among the `hashes` or cannot be read.
    pub(super) fn hash_program(&self) -> Option<String> {
        let word = &self.bot.as_ref()?.command[0];
        let folder = Path::new(&self.folder);
        let is_hashed = |file: &PathBuf| self.hashes.contains_key(word) && *file == folder.join(word);
        HashedFiles::hash(&crate::process::find_program(word, folder).filter(|file| !is_hashed(file))?).ok()
    }

    pub(super) fn to_toml(&self) -> toml::Table {
        let mut table = toml::Table::new();
        table.insert("name".to_owned(), self.name.as_str().into());
        table.insert("kind".to_owned(), self.kind.as_str().into());
        if let Some(bot) = &self.bot {
            table.extend(bot.to_toml());
            table.extend(self.build.iter().map(|build| ("build".to_owned(), build.as_str().into())));
            let files = Vec::from_iter(self.hashes.keys().filter(|file| !bot.command.contains(file)).cloned());
            for (key, list) in [("files", files), ("outputs", Vec::from_iter(self.outputs.clone()))] {
                if !list.is_empty() {
                    table.insert(key.to_owned(), list.into());
                }
            }
        } else {
            table.extend(toml::Table::try_from(&self.parameters).expect("parameters are plain values"));
        }
        if let Some(version) = &self.version {
            table.insert("version".to_owned(), version.as_str().into());
        }
        if let Some(suites) = &self.suites {
            table.insert("suites".to_owned(), Vec::from_iter(suites.clone()).into());
        }
        table
    }
}
