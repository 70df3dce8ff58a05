//! A small task with real scores of either sign, of which more is better.
//!
//! A policy aims at a number, and a game scores 1 − (aim − 3)² plus noise from −1 to 1, half of which all policies share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::{Rng, mix};
use crate::base::text::Text;
use crate::engine::{Pace, Players, Results, Seat};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::Registry;
use crate::run::{Fields, GameResult, Remembered, RowFormat, Tallying, Task};
use crate::stats::{Estimate, Goal, Measure, Record, Scores, Spread};

const BEST_AIM: f64 = 3.0;
const UNWON_SCORE: f64 = -1000.0;

#[derive(Clone, Default)]
pub(super) struct Darts {
    /// Counts every game that is played.
    pub throws: Arc<AtomicU64>,
    /// Moves every aim, as a change that no fingerprint shows.
    pub wind: f64,
}

/// The text of an experiment with one policy for each of the `aims`, a list or a range.
pub(super) fn experiment(top: &str, aims: &str) -> Text {
    let policy = format!(
        "[[policy]]\nname = 'p'\nkind = 'external'\ncommand = ['darts', '{{aim}}']\nparams = {{ aim = {aims} }}"
    );
    Text::new("darts.toml", format!("{top}\n[[suite]]\nname = 'small'\n{policy}"))
}

pub(super) fn plan(folder: &Path, top: &str, aims: &str) -> Plan {
    Plan::parse(&experiment(top, aims), folder, &Registry::built_in()).unwrap()
}

pub(super) fn score(seed: u64, aim: f64, game: u64) -> f64 {
    let shared = mix(mix(seed) ^ game);
    let noise = |key: u64| Rng::from_seed(key).fraction() - 0.5;
    1.0 - (aim - BEST_AIM).powi(2) + noise(shared) + noise(shared ^ mix(aim.to_bits() ^ 1))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Throw(pub f64);

impl GameResult for Throw {
    fn outcome(&self) -> Outcome {
        Outcome::Won
    }

    fn score_or(&self, _: f64) -> f64 {
        self.0
    }
}

impl Task for Darts {
    type Result = Throw;
    type Tally = Throws;
    type Rows = Names;

    const HEADER: &str = "suite,policy,game,score\n";
    const SCORES_ARE_COSTS: bool = false;

    fn empty_tally(plan: &Plan, suite: SuiteId) -> Throws {
        Throws { slots: plan.players(suite).len(), games: BTreeMap::new() }
    }

    fn row_format(plan: &Plan, suite: SuiteId) -> Names {
        let name = |policy: PolicyId| format!("{},{}", plan.suites[suite].name, plan.policies[policy].name);
        Names(plan.players(suite).into_iter().map(name).collect())
    }

    fn read_row(_: &Plan, row: &Fields) -> std::result::Result<Throw, String> {
        row.number(3).map(Throw)
    }

    fn players<'a>(&self, plan: &'a Plan, _: &[(SuiteId, PolicyId)]) -> Result<Box<dyn Players<Result = Throw> + 'a>> {
        Ok(Box::new(Thrower { darts: self.clone(), plan, dealt: Vec::new() }))
    }
}

#[derive(Clone)]
struct Thrower<'a> {
    darts: Darts,
    plan: &'a Plan,
    dealt: Vec<u64>,
}

impl Players for Thrower<'_> {
    type Result = Throw;

    fn pace(&self, _: PolicyId) -> Pace {
        Pace::InThread
    }

    fn seat(&self) -> Box<dyn Seat<Throw> + '_> {
        Box::new(self.clone())
    }
}

impl Seat<Throw> for Thrower<'_> {
    fn deal(&mut self, _: SuiteId, games: &[u64]) {
        self.dealt = games.to_vec();
    }

    fn play(
        &mut self,
        policy: PolicyId,
        dealt: Range<usize>,
        _: &AtomicBool,
        results: &mut Results<Throw>,
    ) -> Result<()> {
        let aim = self.plan.policies[policy].parameters["aim"].as_number().unwrap() + self.darts.wind;
        self.darts.throws.fetch_add(dealt.len() as u64, Ordering::Relaxed);
        results.games.extend(self.dealt[dealt].iter().map(|&game| Throw(score(self.plan.seed, aim, game))));
        Ok(())
    }
}

pub(super) struct Names(Vec<String>);

impl RowFormat<Throw> for Names {
    fn bytes_a_game(&self) -> usize {
        64 * self.0.len()
    }

    fn write(&self, game: u64, results: &[Throw], out: &mut Vec<u8>) {
        for (names, Throw(score)) in self.0.iter().zip(results) {
            out.extend(format!("{names},{game},{score}\n").bytes());
        }
    }
}

/// Every score, by game and slot. Sums are taken in the order of the games, so batches cannot change them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Throws {
    slots: usize,
    games: BTreeMap<u64, Vec<f64>>,
}

impl Throws {
    pub fn of(&self, slot: usize) -> impl Iterator<Item = f64> + Clone {
        self.games.values().map(move |scores| scores[slot])
    }

    fn measured(&self, slot: usize, measure: Measure) -> impl Iterator<Item = f64> + Clone {
        self.of(slot).map(move |score| if matches!(measure, Measure::Unwon) { 0.0 } else { score })
    }
}

impl Scores for Throws {
    fn goal(&self) -> Goal {
        Goal::Max
    }

    fn games(&self) -> u64 {
        self.games.len() as u64
    }

    fn unwon_score(&self) -> f64 {
        UNWON_SCORE
    }

    fn capped(&self, _: usize) -> u64 {
        0
    }

    fn failed(&self, _: usize) -> u64 {
        0
    }

    fn spread(&self, slot: usize) -> Spread {
        Spread { sd: None, mean_won: None, worst_won: self.of(slot).reduce(f64::min), quantiles: [None; 5] }
    }

    fn mean(&self, slot: usize, measure: Measure) -> Estimate {
        Estimate::mean_of(self.measured(slot, measure))
    }

    fn difference(&self, [a, b]: [usize; 2], [ours, theirs]: [Measure; 2]) -> Option<Estimate> {
        Some(Estimate::mean_of(self.measured(a, ours).zip(self.measured(b, theirs)).map(|(a, b)| a - b)))
    }

    fn record(&self, [a, b]: [usize; 2]) -> Option<Record> {
        let count =
            |holds: fn(&f64, &f64) -> bool| self.of(a).zip(self.of(b)).filter(|(a, b)| holds(a, b)).count() as u64;
        Some(Record { fewer: count(f64::lt), tied: count(f64::eq), more: count(f64::gt) })
    }
}

impl Tallying<Throw> for Throws {
    fn add(&mut self, game: u64, results: &[Throw]) {
        self.games.insert(game, results.iter().map(|throw| throw.0).collect());
    }

    fn merge(&mut self, other: &Self) {
        self.games.extend(other.games.clone());
    }

    fn select(&self, slots: &[usize]) -> Self {
        let select = |(&game, scores): (&u64, &Vec<f64>)| (game, slots.iter().map(|&slot| scores[slot]).collect());
        Self { slots: slots.len(), games: self.games.iter().map(select).collect() }
    }

    fn fits(&self, empty: &Self) -> bool {
        self.slots == empty.slots
    }

    fn confirm(&mut self, original: &Self) -> std::result::Result<(), usize> {
        (0..self.slots).find(|&slot| !self.has_same_results(slot, original, slot)).map_or(Ok(()), Err)
    }

    fn has_same_results(&self, slot: usize, other: &Self, other_slot: usize) -> bool {
        self.of(slot).eq(other.of(other_slot))
    }

    fn remembered(&self, _: usize) -> Vec<Remembered> {
        Vec::new()
    }

    fn add_time(&mut self, _: usize, _: Duration) {}

    fn seconds_a_step(&self, _: usize) -> Option<f64> {
        None
    }
}
