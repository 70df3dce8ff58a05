//! Each parameter's share of the gain, measured on fresh games.
//!
//! A parameter is credited with the mean of two gains: that of changing it first, from the starting values, and that of
//! changing it last, to reach the tuned ones. Where parameters interact only in pairs, this is its Shapley value.

use super::race::Race;
use super::region::with_position;
use super::sums::Sums;
use super::{Search, State, Trial, Watch};
use crate::base::error::Result;
use crate::plan::Tunable;
use crate::run::Task;

/// The least games that a setting plays on each suite, and those after which the ones that lose them end the measurement.
const FEWEST_GAMES: u64 = 32;
const FIRST_LOOK: u64 = 8;
/// A gain is shared out only if it is this many times its standard error on these games.
const LEAST_STANDARD_ERRORS: f64 = 2.0;
/// The places of the starting and the tuned values among the settings.
const START: usize = 0;
const TUNED: usize = 1;

pub(crate) enum Credit {
    /// A share for each range. They add up to 1.
    Shares(Vec<Share>),
    /// The verdict shows no gain to share out.
    NoGain,
    /// The gain is lost in the noise of the games that were played for the shares.
    TooNoisy,
    /// The range with this index has no gain of its own, since games are lost unless others change with it.
    Inseparable(usize),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub value: f64,
    pub standard_error: f64,
}

/// A range whose value has changed, and the places of the two settings that change it first and last.
struct Change {
    range: usize,
    alone: usize,
    all_but: usize,
}

impl Change {
    /// The weight of each setting's mean in this parameter's gain.
    fn weights(&self, settings: usize) -> Vec<f64> {
        let mut weights = vec![0.0; settings];
        for (before, after) in [(START, self.alone), (self.all_but, TUNED)] {
            weights[before] += 0.5;
            weights[after] -= 0.5;
        }
        weights
    }
}

/// The games that each of so many settings plays on each suite. Together they take as many as the verdict did, or a
/// quarter of the search if that is more.
fn games_each(tunable: &Tunable, settings: usize, spent: u64, verdict_games: u64) -> u64 {
    let pairings = (settings * tunable.plan.suites.len()) as u64;
    (verdict_games.max(spent / 4) / pairings).max(FEWEST_GAMES)
}

/// About the games that the shares take, if every value changes.
pub(super) fn games_for_shares(tunable: &Tunable, spent: u64, verdict_games: u64) -> u64 {
    let settings = match tunable.ranges.len() {
        1 => return 0,
        2 => 4,
        ranges => 2 + 2 * ranges,
    };
    games_each(tunable, settings, spent, verdict_games) * (settings * tunable.plan.suites.len()) as u64
}

impl<T: Task> Search<'_, T> {
    /// Shares out the gain that the `trial` has shown.
    pub fn credit(&self, state: &State, trial: &Trial<T>, watch: Watch) -> Result<Credit> {
        let (settings, changes) = settings_between(self.tunable, &state.tuned());
        let mut shares = vec![Share::default(); self.tunable.ranges.len()];
        if let [only] = &changes[..] {
            shares[only.range].value = 1.0;
            return Ok(Credit::Shares(shares));
        }
        let games = games_each(self.tunable, settings.len(), state.spent(), trial.games());
        let mut race = self.race_apart("shares", state, &settings, games)?;
        // Games are capped and scored as in the trial, so that the shares are of the very gain that it showed.
        race.plan.max_queries = trial.plan.max_queries;
        for (suite, whole) in race.plan.suites.iter_mut().zip(&trial.plan.suites) {
            suite.material.clone_from(&whole.material);
        }
        race.full_cap = trial.plan.max_queries;
        race.unwon_as = trial.plan.max_queries as f64;
        let sums = watch.keeping_failures(&race.plan, |watch| play_until_one_loses(&race, watch))?;
        if !mostly_loses(&sums, START) {
            let is_lost = |change: &&Change| mostly_loses(&sums, change.alone) || mostly_loses(&sums, change.all_but);
            if let Some(change) = changes.iter().find(is_lost) {
                return Ok(Credit::Inseparable(change.range));
            }
        }

        let parts = Vec::from_iter(changes.iter().map(|change| change.weights(settings.len())));
        let whole = Vec::from_iter((0..settings.len()).map(|place| parts.iter().map(|part| part[place]).sum::<f64>()));
        let (gain, error) = contrast::<T>(&sums, &whole);
        if race.plan.goal().loss(gain) <= LEAST_STANDARD_ERRORS * error {
            return Ok(Credit::TooNoisy);
        }
        for (change, part) in changes.iter().zip(&parts) {
            let value = contrast::<T>(&sums, part).0 / gain;
            // This is the delta method for a ratio of two means over the same games.
            let residual = Vec::from_iter(part.iter().zip(&whole).map(|(part, whole)| part - value * whole));
            shares[change.range] = Share { value, standard_error: contrast::<T>(&sums, &residual).1 / gain.abs() };
        }
        Ok(Credit::Shares(shares))
    }
}

/// The distinct settings that have to play, and which of them each changed range needs.
fn settings_between(tunable: &Tunable, tuned: &[f64]) -> (Vec<Vec<f64>>, Vec<Change>) {
    let start = tunable.start();
    let mut settings = vec![start.clone(), tuned.to_vec()];
    let mut place_of = |setting: Vec<f64>| {
        let known = settings.iter().position(|other| tunable.values(other) == tunable.values(&setting));
        known.unwrap_or_else(|| {
            settings.push(setting);
            settings.len() - 1
        })
    };
    let mut changes = Vec::new();
    for (index, range) in tunable.ranges.iter().enumerate() {
        if range.value(tuned[index]) != range.start {
            let alone = place_of(with_position(&start, index, tuned[index]));
            let all_but = place_of(with_position(tuned, index, start[index]));
            changes.push(Change { range: index, alone, all_but });
        }
    }
    (settings, changes)
}

/// Plays all the games, unless a setting loses half of the first few. Each loss may cost a timeout, and the score that
/// it is given outweighs all else.
fn play_until_one_loses<T: Task>(race: &Race<T>, watch: Watch) -> Result<Vec<Sums>> {
    let all = Vec::from_iter(0..race.plan.policies.len());
    watch.progress.set_remaining(race.games.end * (all.len() * race.plan.suites.len()) as u64);
    let players = race.players(watch)?;
    let mut sums = vec![Sums::new(all.len()); race.plan.suites.len()];
    race.play(&*players, &all, 0..FIRST_LOOK, &mut sums, watch)?;
    if !all.iter().any(|&setting| mostly_loses(&sums, setting)) {
        race.play(&*players, &all, FIRST_LOOK..race.games.end, &mut sums, watch)?;
    }
    Ok(sums)
}

fn mostly_loses(sums: &[Sums], setting: usize) -> bool {
    sums.iter().any(|suite| 2 * suite.unwon[setting] >= suite.games)
}

/// A weighted sum of the settings' means, and its standard error. Each suite counts in its own unit, as in the search.
fn contrast<T: Task>(sums: &[Sums], weights: &[f64]) -> (f64, f64) {
    let all = Vec::from_iter(0..weights.len());
    let mut total = 0.0;
    let mut variance = 0.0;
    for suite in sums {
        let unit = Race::<T>::unit(suite, START, &all);
        let (mean, variance_of_mean) = suite.contrast(weights);
        total += mean / unit;
        variance += variance_of_mean / (unit * unit);
    }
    (total, variance.sqrt())
}
