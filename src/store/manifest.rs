//! `manifest.json`: all that is needed to resume, report and replay a run without its experiment file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{self, MANIFEST};
use crate::base::error::{Error, Result};
use crate::maze::Played;
use crate::plan::{Plan, RELEASE, Shard, SuiteId};
use crate::policy::luck;

/// Format 2 has `until`, without which an earlier release would take a stopped run for one of fixed size.
/// It has `persistent` too, which such a release would ignore. Format 3 has functions, whose versions it would mix.
/// A run is written in the lowest format that holds it.
const FORMAT: u64 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    /// Every game is played, and the tables show them all.
    pub complete: bool,
    /// The release that last wrote the run.
    pub lab_version: String,
    /// The part of the games that this folder holds, if not all.
    pub shard: Option<Shard>,
    /// Where luck is measured.
    pub luck: Option<LuckRevision>,
    pub experiment: Plan,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
    /// It is the folder's own, to be gone on with, and does not come from an experiment file.
    #[serde(skip)]
    pub is_reopened: bool,
}

/// A few of a bot's games, by which to tell later whether it has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub policy: String,
    /// A fresh process played them in the same way.
    pub repeats: bool,
    /// It does not repeat, but not for being random, so a later departure may still show a change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steady: bool,
    pub games: Vec<SampledGame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SampledGame {
    pub suite: String,
    pub game: u64,
    pub played: Played,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LuckRevision {
    pub revision: u32,
    /// A release of the lab that has this revision.
    pub release: String,
}

impl Manifest {
    pub fn new(experiment: Plan, shard: Option<Shard>) -> Self {
        let luck = experiment.luck.then(|| LuckRevision { revision: luck::REVISION, release: RELEASE.to_owned() });
        let (lab_version, samples) = (RELEASE.to_owned(), Vec::new());
        Self { format: 1, complete: false, lab_version, shard, luck, experiment, samples, is_reopened: false }
    }

    /// The same experiment, for this release to go on with.
    pub fn reopened(self) -> Self {
        Self { lab_version: RELEASE.to_owned(), is_reopened: true, ..self.unfinished() }
    }

    pub(super) fn unfinished(self) -> Self {
        Self { complete: false, ..self }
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
        super::kept::locate(&mut manifest.experiment, folder);
        Ok(manifest)
    }

    pub(super) fn refuse_future(folder: &Path) -> Result<()> {
        files::read_text(&folder.join(MANIFEST)).map_or(Ok(()), |json| files::refuse_future(&json, FORMAT))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let policies = &self.experiment.policies;
        let format = if policies.iter().any(|policy| policy.is_function) {
            FORMAT
        } else if self.experiment.question.until.is_some() || policies.iter().any(|policy| policy.is_persistent()) {
            2
        } else {
            1
        };
        let json = serde_json::to_string_pretty(&Self { format, ..self.clone() }).expect("a manifest is plain data");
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

    pub fn sample_of(&self, policy: &str) -> Option<&Sample> {
        self.samples.iter().find(|sample| sample.policy == policy)
    }

    pub fn share(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    /// Where both measure luck, goes on as the stored run did.
    pub fn keep_luck_of(&mut self, stored: &Self) {
        if self.luck.is_some() && stored.luck.is_some() {
            self.luck.clone_from(&stored.luck);
        }
    }

    pub fn luck_revision(&self) -> Option<u32> {
        self.luck.as_ref().map(|luck| luck.revision)
    }
}
