//! `manifest.json`: all that is needed to resume, report and replay a run without its experiment file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::{self, MANIFEST, SHARDS};
use crate::base::error::{Error, Result};
use crate::base::fs::{self, follow_stored_path};
use crate::plan::{FolderFiles, LuckMethod, Plan, PolicySpec, RELEASE, Shard, SuiteId, diff};

/// The format that is written. Every lower one is read too, since it only lacks some keys.
const FORMAT: u64 = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    /// Every game is played, and the tables show them all.
    pub complete: bool,
    /// The release that last played games of the run.
    pub lab_version: String,
    /// The part of the games that this folder holds, if not all.
    pub shard: Option<Shard>,
    /// The revision that measured luck, if the run measures it.
    pub luck: Option<LuckRevision>,
    pub experiment: Plan,
    /// In a version of `--next`, the policies that have changed since the previous version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited: Option<Vec<String>>,
    /// Its games were played in several steps, each of which may have been chosen in view of the results so far.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_grown: bool,
    /// The policies' `folder_files`, stored once for all that share them. It is filled only in the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    folder_files: Vec<SharedFiles>,
    /// The manifest was read from a run folder in order to resume it, and not made from an experiment file.
    #[serde(skip)]
    pub is_reopened: bool,
}

/// The files of a folder, and the bots that first played with them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SharedFiles {
    policies: Vec<String>,
    files: FolderFiles,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LuckRevision {
    pub revision: u32,
    /// A release of the lab that has this revision.
    pub release: String,
}

impl Manifest {
    pub fn new(experiment: Plan, shard: Option<Shard>) -> Self {
        let luck = experiment.luck_revision().map(|revision| LuckRevision { revision, release: RELEASE.to_owned() });
        Self {
            format: FORMAT,
            has_grown: false,
            complete: false,
            lab_version: RELEASE.to_owned(),
            shard,
            luck,
            experiment,
            edited: None,
            folder_files: Vec::new(),
            is_reopened: false,
        }
    }

    /// Makes the manifest of an experiment that was just read from its file, and takes the policies' fingerprints.
    pub fn starting(mut experiment: Plan) -> Self {
        experiment.take_fingerprints();
        Self::new(experiment, None)
    }

    /// Marks a stored manifest as being resumed.
    pub fn reopened(mut self) -> Self {
        self.experiment.forget_history();
        Self { is_reopened: true, ..self.unfinished() }
    }

    pub(super) fn unfinished(self) -> Self {
        Self { complete: false, ..self }
    }

    /// Whether the first run in or below these folders is of the maze. If there is none, whoever opens them says so.
    pub fn is_of_maze(folders: &[PathBuf]) -> bool {
        let inner = |folder: &PathBuf| fs::entries(folder).chain(fs::entries(&folder.join(SHARDS)));
        let mut candidates = folders.iter().cloned().chain(folders.iter().flat_map(inner));
        candidates.find_map(|folder| Self::read(&folder).ok()).is_none_or(|manifest| manifest.experiment.is_maze())
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(MANIFEST).is_file()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        if !Self::is_in(folder) {
            if let Some((_, latest)) = super::versions::list(folder).pop() {
                let [folder, latest] = [folder, &latest].map(Path::display);
                return Err(Error::input(format!("{folder} holds versions; name one of them, such as {latest}")));
            }
            let problem = if folder.is_dir() { "has no manifest.json" } else { "is not a folder" };
            let folder = folder.display();
            return Err(Error::input(format!("{folder} {problem}; name a run folder, as `lab run` writes them")));
        }
        let path = folder.join(MANIFEST);
        let mut manifest: Self = files::read_json(&path, FORMAT)?;
        manifest.experiment.check().map_err(|problem| files::damaged(&path, problem))?;
        manifest.experiment.add_new_parameters();
        manifest.experiment.luck_method = manifest.luck_method().unwrap_or_default();
        for SharedFiles { policies, files } in std::mem::take(&mut manifest.folder_files) {
            let names = HashSet::<String>::from_iter(policies);
            let files = Arc::new(files);
            for policy in manifest.experiment.policies.iter_mut().filter(|policy| names.contains(&policy.name)) {
                policy.folder_files = Some(Arc::clone(&files));
            }
        }
        for policy in manifest.experiment.policies.iter_mut().filter(|policy| policy.needs_folder()) {
            policy.folder = follow_stored_path(folder, Path::new(&policy.folder)).to_string_lossy().into_owned();
            policy.mark_as_stored();
        }
        super::kept::locate(&mut manifest.experiment, folder);
        Ok(manifest)
    }

    pub(super) fn refuse_future(folder: &Path) -> Result<()> {
        files::read_text(&folder.join(MANIFEST)).map_or(Ok(()), |json| files::refuse_future(&json, FORMAT))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut folder_files: Vec<SharedFiles> = Vec::new();
        for policy in &self.experiment.policies {
            let Some(files) = policy.folder_files.as_deref() else { continue };
            match folder_files.iter_mut().find(|shared| shared.files == *files) {
                Some(shared) => shared.policies.push(policy.name.clone()),
                None => folder_files.push(SharedFiles { policies: vec![policy.name.clone()], files: files.clone() }),
            }
        }
        let mut manifest = Self { format: FORMAT, folder_files, ..self.clone() };
        manifest.experiment.store_folders_from(folder);
        let json = serde_json::to_string_pretty(&manifest).expect("a manifest is plain data");
        files::write_in_order(folder, MANIFEST, json + "\n")
    }

    /// How many of a suite's games belong in this folder.
    pub fn games(&self, suite: SuiteId) -> u64 {
        let suite = &self.experiment.suites[suite];
        self.share().count(suite.goal(), suite.repeats)
    }

    pub fn games_of_all_policies(&self) -> u64 {
        let suites = self.experiment.suite_ids();
        suites.map(|suite| self.games(suite) * self.experiment.players(suite).len() as u64).sum()
    }

    /// The shard that this folder holds. An unsharded run counts as the only shard of one.
    pub fn share(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    /// Whether one of its policies is an edit of its namesake in the version before.
    pub fn has_edited(&self, policy: &PolicySpec, older: &PolicySpec) -> bool {
        match &self.edited {
            Some(names) => names.contains(&policy.name),
            // Lab 0.2.0 kept no list, but raised the revision of a bot whose games had changed.
            None => diff::is_edited(policy, older) || policy.revision != older.revision,
        }
    }

    /// The method that measured its luck, if there was one and this release has it.
    pub fn luck_method(&self) -> Option<LuckMethod> {
        self.luck_revision().and_then(LuckMethod::of_revision)
    }

    /// Takes over the method of a run whose games it is to build on, if both measure luck.
    pub fn keep_luck_method_of(&mut self, stored: &Self) {
        if self.luck_method().is_some()
            && let Some(method) = stored.luck_method()
        {
            self.luck.clone_from(&stored.luck);
            self.experiment.luck_method = method;
        }
    }

    pub fn luck_revision(&self) -> Option<u32> {
        self.luck.as_ref().map(|luck| luck.revision)
    }
}
