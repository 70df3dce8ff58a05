//! `tallies.json`: which games a run holds. A game is stored once this file says so, and not before.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Manifest;
use super::files::{self, CHECKPOINT};
use crate::base::error::Result;
use crate::engine::{Batch, Timed};
use crate::plan::{MAX_GAMES, Plan, Shard, Slot, SuiteId};
use crate::run::{GameResult, Tallying, Task};
use crate::stats::{Look, Scoresheet};

/// The format that is written. Format 1 is read too, since it only lacks policies that left early.
const FORMAT: u64 = 2;

const MOST_COLUMNS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Checkpoint<T: Task> {
    format: u64,
    /// The length in bytes of the rows that the tallies count. Anything after that in the file is ignored.
    pub games_bytes: u64,
    /// Every game came from shards, and none has been played here since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// The columns of data that the file of rows has after the task's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The names of data that have come since its header was written. Closing the file gives them their columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_columns: Vec<String>,
    /// In the order of the manifest.
    pub suites: Vec<SuiteProgress<T>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct SuiteProgress<T: Task> {
    /// The folder's first games, each played by every policy that had not left.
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
    /// By slot, the time of the longest game. It is empty if no policy has a timeout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slowest: Vec<Duration>,
}

impl<T: Task> SuiteProgress<T> {
    /// Takes in the games that follow those that it has, given their `tally`.
    pub fn add(&mut self, batch: &Batch<T::Result>, tally: &T::Tally) {
        self.tally.merge(tally);
        self.early = self.early.split_off(&(self.tally.games(), Slot(0)));
        for (&slot, &time) in batch.slots.iter().zip(&batch.slowest) {
            self.note_game_time(slot, time);
        }
    }

    pub fn note_game_time(&mut self, slot: Slot, time: Duration) {
        if !time.is_zero() {
            self.slowest.resize(self.slowest.len().max(slot.0 + 1), Duration::ZERO);
            self.slowest[slot] = self.slowest[slot].max(time);
        }
    }

    pub fn slowest_of(&self, slot: Slot) -> Option<Duration> {
        self.slowest.get(slot.0).copied().filter(|time| !time.is_zero())
    }
}

impl<T: Task> Checkpoint<T> {
    pub fn empty(plan: &Plan) -> Self {
        Self {
            format: FORMAT,
            games_bytes: 0,
            merged: false,
            columns: Vec::new(),
            new_columns: Vec::new(),
            suites: Vec::new(),
        }
        .grown_to(plan)
    }

    /// Adds an empty entry for each suite that the plan has gained at its end.
    pub fn grown_to(mut self, plan: &Plan) -> Self {
        let empty = |suite| SuiteProgress {
            tally: T::empty_tally(plan, suite),
            early: BTreeMap::new(),
            from_shards: vec![],
            looks: vec![],
            slowest: vec![],
        };
        self.suites.extend(plan.suite_ids().skip(self.suites.len()).map(empty));
        self
    }

    pub(super) fn read(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let path = folder.join(CHECKPOINT);
        let plan = &manifest.experiment;
        let checkpoint = Self { format: FORMAT, ..files::read_json::<Self>(&path, FORMAT)?.grown_to(plan) };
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
                && (plan.may_skip_games() || (0..slots).all(|slot| tally.games_of(slot) == tally.games()))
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

    /// The first line of the file of rows.
    pub(super) fn header(&self) -> String {
        let names = std::iter::once(T::HEADER.trim_end()).chain(self.columns.iter().map(String::as_str));
        Vec::from_iter(names).join(",") + "\n"
    }

    /// Notes the names of the data that come with these results.
    pub(super) fn note_columns(&mut self, results: &[T::Result]) {
        for (name, _) in results.iter().flat_map(GameResult::data) {
            let has_room = self.columns.len() + self.new_columns.len() < MOST_COLUMNS;
            if has_room && !self.columns.contains(name) && !self.new_columns.contains(name) {
                self.new_columns.push(name.clone());
            }
        }
    }

    pub fn sheets(&self) -> Vec<&dyn Scoresheet> {
        self.suites.iter().map(|suite| &suite.tally as &dyn Scoresheet).collect()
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
