//! `tuning.json`: the experiment that is being tuned, and every generation so far. These determine the next generation.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::region::{Region, WIDTHS};
use crate::base::error::{Error, Result};
use crate::base::fs::write_atomically;
use crate::base::text::{Text, first_few, quoted};
use crate::plan::{FolderFiles, MAX_GAMES, Plan, PolicySpec, Question, RELEASE, Range, Tunable, diff};
use crate::run::folder::TUNING;

/// A file of format 1 lacks `version` and `folder_files`, and is still read.
const FORMAT: u64 = 2;
/// A stored generation is checked by the revision that played it. Revision 1 takes given boards in the order of their
/// files, and plays no game to its end that it has cut short.
pub(super) const REVISION: u32 = 2;
pub(super) const START_AGAIN: &str = "start again with another `--out`";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    format: u64,
    /// The policy at its starting values.
    experiment: Plan,
    ranges: Vec<Range>,
    /// The hashes of the files that it names, whichever choices are made, and of those in a bot's folder.
    hashes: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder_files: Option<FolderFiles>,
    pub generations: Vec<Generation>,
}

/// One round of the search: settings that played the same games, and the region to draw from next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Generation {
    /// The `REVISION` that played it.
    #[serde(default = "first_revision")]
    pub(super) revision: u32,
    pub settings: Vec<Setting>,
    /// The games on each suite that every setting played, unless it was dropped.
    pub games: u64,
    /// The variance of a `score` that the shared games do not cancel, times `games`.
    pub(super) variance: f64,
    /// The queries at which the next generation's games are cut short.
    pub cap: u64,
    pub next: Region,
    /// In the maze, the model's geometric mean at the new centre, on these games. For seeded programs, the mean of the
    /// settings that were not dropped.
    pub estimate: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub positions: Vec<f64>,
    /// The games that it played, over all suites.
    pub games: u64,
    pub unwon: u64,
    pub is_dropped: bool,
    /// Less is better. For costs, it is the logarithm of the geometric mean over the suites. For other scores, it is the
    /// distance from the generation's best, in standard deviations of one game.
    pub score: f64,
    /// The mean over the suites, where `score` does not give that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
}

fn first_revision() -> u32 {
    1
}

impl Generation {
    pub fn spent(&self) -> u64 {
        self.settings.iter().map(|setting| setting.games).sum()
    }

    fn has_a_win(&self) -> bool {
        self.settings.iter().any(|setting| setting.unwon < setting.games)
    }

    fn is_sound(&self, ranges: &[Range], max_queries: u64) -> bool {
        let fits = |positions: &[f64]| {
            positions.len() == ranges.len()
                && ranges.iter().zip(positions).all(|(range, &position)| range.has_position(position))
        };
        let is_spread = |(range, spread): (&Range, &Vec<f64>)| {
            let least = if range.choices().is_some() { 0.0 } else { WIDTHS[0] };
            spread.len() == range.choices().unwrap_or(1) && spread.iter().all(|width| (least..=1.0).contains(width))
        };
        let is_setting = |setting: &Setting| {
            fits(&setting.positions)
                && (1..=MAX_GAMES).contains(&setting.games)
                && setting.unwon <= setting.games
                && setting.score.abs() < 50.0
        };
        (1..=REVISION).contains(&self.revision)
            && !self.settings.is_empty()
            && self.settings.iter().all(is_setting)
            && (1..=MAX_GAMES).contains(&self.games)
            && (1e-12..1e15).contains(&self.variance)
            && (1..=max_queries).contains(&self.cap)
            && (self.settings[0].mean.is_some() || (1e-30..1e30).contains(&self.estimate))
            && fits(&self.next.centre)
            && self.next.spreads.len() == ranges.len()
            && ranges.iter().zip(&self.next.spreads).all(is_spread)
    }
}

impl State {
    pub fn new(tunable: &Tunable) -> Self {
        Self {
            format: FORMAT,
            experiment: tunable.plan.clone(),
            ranges: tunable.ranges.clone(),
            hashes: tunable.hashes.clone(),
            folder_files: None,
            generations: Vec::new(),
        }
    }

    /// The policy at its start, with its fingerprint.
    pub(super) fn policy(&self) -> PolicySpec {
        let folder_files = self.folder_files.clone().map(Arc::new);
        PolicySpec { hashes: self.hashes.clone(), folder_files, ..self.experiment.policies[0].clone() }
    }

    /// Keeps the generations, and replaces the stored experiment and fingerprint with the current ones.
    pub(super) fn taken_over(self, tunable: &Tunable, policy: PolicySpec) -> Self {
        let folder_files = policy.folder_files.as_deref().cloned();
        let experiment = Plan { policies: vec![policy], ..tunable.plan.clone() };
        Self { experiment, folder_files, generations: self.generations, ..Self::new(tunable) }
    }

    /// Reads a stored search, and refuses one of another experiment. `Search::go_on_from` checks the policy itself.
    pub fn parse(text: &Text, tunable: &Tunable) -> Result<Self> {
        let refuse = |problem: String| Error::input(format!("{} {problem}", text.name));
        let damaged = |cause: &dyn std::fmt::Display| {
            refuse(format!("is damaged: {cause}; restore it from a copy, or {START_AGAIN}"))
        };
        let json: serde_json::Value = serde_json::from_str(&text.content).map_err(|cause| damaged(&cause))?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(refuse(format!(
                "has format {format}, from a newer release; lab {RELEASE} reads up to format {FORMAT}: upgrade it"
            )));
        }
        let mut stored: Self = serde_json::from_str(&text.content).map_err(|cause| damaged(&cause))?;
        stored.experiment.add_new_parameters();
        // The stored question is not checked: `until` would be refused in a plan with a single policy.
        stored.experiment.question = Question::default();
        stored.experiment.check().map_err(|cause| damaged(&cause))?;
        let now = Self::new(tunable);
        // Final generations without a win are dropped and played again, as the user may have mended the policy since.
        stored.generations.truncate(stored.generations.len() - stored.winless().len());
        if stored.generations.is_empty() {
            return Ok(now);
        }
        let changes = now.changes_from(&stored);
        if !changes.is_empty() {
            let changes = first_few(changes, 4).join("; ");
            return Err(refuse(format!("is of another search ({changes}); undo that to go on, or {START_AGAIN}")));
        }
        let is_sound = |generation: &Generation| generation.is_sound(&now.ranges, now.experiment.max_queries);
        match stored.generations.iter().position(|generation| !is_sound(generation)) {
            Some(index) => Err(damaged(&format!("no search could have had its generation {}", index + 1))),
            None => Ok(stored),
        }
    }

    /// Describes the changes that rule out resuming. Keys that only the final trial uses, such as `games`, may change.
    fn changes_from(&self, stored: &Self) -> Vec<String> {
        let now = &self.experiment;
        let was = &Plan { keep_games: self.experiment.keep_games, ..stored.experiment.clone() };
        let differs = |range: &&Range| !self.ranges.contains(range) || !stored.ranges.contains(range);
        let mut changes = match self.ranges.iter().chain(&stored.ranges).find(differs) {
            Some(range) => vec![format!("the range of {} has changed", quoted(&range.key))],
            None => diff::changes(now, was),
        };

        if changes.is_empty() {
            if now.scoring != was.scoring {
                changes.push("`goal` or `failure_score` has changed".to_owned());
            }
            if self.ranges != stored.ranges {
                changes.push("the ranges are in another order".to_owned());
            }
            if now.suites.len() != was.suites.len() {
                changes.push("a suite has been added".to_owned());
            }
        }
        changes
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut stored = self.clone();
        stored.experiment.store_folders_from(folder);
        write_atomically(&folder.join(TUNING), serde_json::to_string(&stored).expect("the state is plain data") + "\n")
    }

    /// The generations since the last that won a game.
    pub(super) fn winless(&self) -> &[Generation] {
        &self.generations[self.generations.iter().rposition(Generation::has_a_win).map_or(0, |last| last + 1)..]
    }

    /// The games of all settings.
    pub fn spent(&self) -> u64 {
        self.generations.iter().map(Generation::spent).fold(0, u64::saturating_add)
    }

    pub fn region(&self) -> Region {
        let first = || Region::around(self.ranges.iter().map(Range::start_position).collect(), &self.ranges);
        self.generations.last().map_or_else(first, |last| last.next.clone())
    }

    /// The best positions found so far, which are the centre of the region.
    pub fn tuned(&self) -> Vec<f64> {
        self.region().centre
    }
}
