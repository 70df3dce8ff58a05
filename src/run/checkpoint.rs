//! `tallies.json`: which games a run holds. A game is stored once this file says so, and not before.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Manifest;
use super::files::{self, CHECKPOINT};
use crate::error::Result;
use crate::experiment::Plan;
use crate::maze::{Outcome, Played};
use crate::tally::{Design, Tally};

const FORMAT: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    format: u64,
    /// The length of the rows that the tallies count. Whatever follows them in the file is void.
    pub games_bytes: u64,
    /// Every game came from shards, and none has been played here since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// In the order of the manifest.
    pub suites: Vec<SuiteProgress>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SuiteProgress {
    /// The folder's first games, each played by every policy.
    pub tally: Tally,
    /// Results that came in while an earlier game was still being played.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ahead: Vec<Ahead>,
    /// Where unfinished shards were merged, which leaves gaps: how many games came from each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from_shards: Vec<u64>,
}

/// One result of one policy.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Ahead {
    /// Its place among the suite's games in this folder.
    pub game: u64,
    /// The policy's place among the suite's players.
    pub column: usize,
    #[serde(with = "PlayedFields")]
    pub played: Played,
    pub nanoseconds: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Played")]
struct PlayedFields {
    #[serde(with = "OutcomeName")]
    outcome: Outcome,
    actions: [u32; 4],
    luck: Option<i64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "lowercase")]
enum OutcomeName {
    Won,
    Capped,
    Timeout,
    Crashed,
    Illegal,
}

pub(super) fn empty_tally(plan: &Plan, suite: usize) -> Tally {
    let (repeats, population) = (plan.suites[suite].repeats, plan.suites[suite].boards.population());
    let design = Design { repeats, population, max_queries: plan.max_queries };
    Tally::new(design, plan.players(suite).len(), plan.baseline_in(suite))
}

impl Checkpoint {
    pub fn empty(plan: &Plan) -> Self {
        let mut checkpoint = Self { format: FORMAT, games_bytes: 0, merged: false, suites: Vec::new() };
        checkpoint.grow_to(plan);
        checkpoint
    }

    /// Adds the suites that the plan has gained at its end.
    pub fn grow_to(&mut self, plan: &Plan) {
        let empty = |suite| SuiteProgress { tally: empty_tally(plan, suite), ahead: vec![], from_shards: vec![] };
        self.suites.extend((self.suites.len()..plan.suites.len()).map(empty));
    }

    pub fn read(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let (path, plan) = (folder.join(CHECKPOINT), &manifest.experiment);
        if !manifest.complete && !path.exists() {
            return Ok(Self::empty(plan));
        }
        let mut checkpoint: Self = files::read_json(&path, FORMAT)?;
        checkpoint.grow_to(plan);
        match checkpoint.suites.len() == plan.suites.len() && checkpoint.fits(manifest) {
            true => Ok(checkpoint),
            false => Err(files::damaged(&path, "it does not fit the manifest")),
        }
    }

    fn fits(&self, manifest: &Manifest) -> bool {
        self.suites.iter().enumerate().all(|(suite, SuiteProgress { tally, ahead, from_shards })| {
            let columns = manifest.experiment.players(suite).len();
            let least = if manifest.complete { manifest.games(suite) } else { 0 };
            tally.policies().len() == columns
                && tally.design() == empty_tally(&manifest.experiment, suite).design()
                && (least..=manifest.games(suite)).contains(&tally.games())
                && from_shards.iter().all(|&games| games <= tally.games())
                && ahead
                    .iter()
                    .all(|result| result.column < columns && result.played.queries() <= tally.design().max_queries)
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string(self).expect("a checkpoint is plain data");
        files::write_atomically(&folder.join(CHECKPOINT), json + "\n")
    }

    pub fn games(&self, suite: usize) -> u64 {
        self.suites[suite].tally.games()
    }

    pub fn has_gaps(&self) -> bool {
        self.suites.iter().any(|suite| !suite.from_shards.is_empty())
    }
}
