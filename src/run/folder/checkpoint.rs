//! `tallies.json`: which games a run holds. A game is stored once this file says so, and not before.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Manifest;
use super::files::{self, CHECKPOINT};
use crate::base::error::Result;
use crate::engine::Timed;
use crate::plan::{MAX_GAMES, Plan, Shard, Slot, SuiteId};
use crate::run::{GameResult, Tallying, Task};
use crate::stats::{Look, Scores};

const FORMAT: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Checkpoint<T: Task> {
    format: u64,
    /// The length in bytes of the rows that the tallies count. Anything after that in the file is ignored.
    pub games_bytes: u64,
    /// Every game came from shards, and none has been played here since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// In the order of the manifest.
    pub suites: Vec<SuiteProgress<T>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct SuiteProgress<T: Task> {
    /// The folder's first games, each played by every policy.
    pub tally: T::Tally,
    /// Results that came in while an earlier game was still being played, by the game's index in the shard.
    #[serde(rename = "ahead", with = "early", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub early: BTreeMap<(u64, Slot), Timed<T::Result>>,
    /// How many games came from each shard. It is empty unless unfinished shards were merged, which leaves gaps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from_shards: Vec<u64>,
    /// What the stopping rule has seen, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub looks: Vec<Look>,
}

impl<T: Task> Checkpoint<T> {
    pub fn empty(plan: &Plan) -> Self {
        Self { format: FORMAT, games_bytes: 0, merged: false, suites: Vec::new() }.grown_to(plan)
    }

    /// Adds an empty entry for each suite that the plan has gained at its end.
    pub fn grown_to(mut self, plan: &Plan) -> Self {
        let empty = |suite| SuiteProgress {
            tally: T::empty_tally(plan, suite),
            early: BTreeMap::new(),
            from_shards: vec![],
            looks: vec![],
        };
        self.suites.extend(plan.suite_ids().skip(self.suites.len()).map(empty));
        self
    }

    pub(super) fn read(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let path = folder.join(CHECKPOINT);
        let plan = &manifest.experiment;
        let checkpoint = files::read_json::<Self>(&path, FORMAT)?.grown_to(plan);
        if checkpoint.suites.len() != plan.suites.len() || !checkpoint.fits(manifest) {
            return Err(files::damaged(&path, "it does not fit the manifest"));
        }
        Ok(checkpoint)
    }

    fn fits(&self, manifest: &Manifest) -> bool {
        manifest.experiment.suite_ids().all(|suite| {
            let SuiteProgress { tally, early, from_shards, .. } = &self.suites[suite];
            let plan = &manifest.experiment;
            let slots = plan.players(suite).len();
            let least = if manifest.complete { manifest.games(suite) } else { 0 };
            let merged_games = from_shards.iter().try_fold(0, |sum: u64, &games| sum.checked_add(games));
            tally.fits(&T::empty_tally(plan, suite))
                && (least..=manifest.games(suite)).contains(&tally.games())
                && from_shards.len() as u64 <= Shard::MOST
                && (from_shards.is_empty() || merged_games == Some(tally.games()))
                && early.iter().all(|((index, slot), (played, _))| {
                    *index < MAX_GAMES && slot.0 < slots && played.steps() <= plan.max_queries
                })
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string(self).expect("a checkpoint is plain data");
        files::write_in_order(folder, CHECKPOINT, json + "\n")
    }

    pub fn games(&self, suite: SuiteId) -> u64 {
        self.suites[suite].tally.games()
    }

    pub fn has_gaps(&self) -> bool {
        self.suites.iter().any(|suite| !suite.from_shards.is_empty())
    }
}

/// Early results as the file lists them.
mod early {
    use std::collections::BTreeMap;
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::engine::Timed;
    use crate::plan::Slot;

    type Early<R> = BTreeMap<(u64, Slot), Timed<R>>;

    #[derive(Serialize, Deserialize)]
    struct Listed<R> {
        game: u64,
        column: Slot,
        played: R,
        nanoseconds: u64,
    }

    pub fn serialize<R: Serialize, S: Serializer>(results: &Early<R>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(results.iter().map(|(&(game, column), (played, time))| Listed {
            game,
            column,
            played,
            nanoseconds: time.as_nanos() as u64,
        }))
    }

    pub fn deserialize<'de, R: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Early<R>, D::Error> {
        let entry = |listed: Listed<R>| {
            ((listed.game, listed.column), (listed.played, Duration::from_nanos(listed.nanoseconds)))
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(entry).collect())
    }
}
