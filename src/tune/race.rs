//! One generation's games. Its settings meet the same games, and hopeless ones drop out on the way,
//! as in racing (Maron and Moore, 1994).

use super::state::Setting;
use super::sums::Sums;
use crate::base::control::{Control, Nobody, Progress};
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::engine::{Engine, Games, Players, Stretch};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::run::Task;
use crate::stats::Scores;

/// Hopeless settings are first dropped after this many games on each suite, and again each time that the games have
/// grown by the factor `LOOK_GROWTH`.
const FIRST_LOOK: u64 = 2;
const LOOK_GROWTH: u64 = 8;
/// A floor on the variance. Without it, settings that play every game alike would seem to be measured exactly.
const LEAST_VARIANCE: f64 = 1e-3;

/// A floor on a mean cost, whose logarithm is taken. With luck taken out, the mean of a few games can be 0 or less.
const LEAST_COST: f64 = 0.5;
/// Keeps a score within what a stored search may hold.
const LARGEST_SCORE: f64 = 40.0;

/// Whether a setting's score is too far above the best to be chance, or to be of interest. Scores are in units in which
/// one game varies by about 1, so the mean of n games varies by about 1/√n.
fn is_hopeless(excess: f64, games: u64) -> bool {
    excess > 0.2 + 6.0 / (games as f64).sqrt()
}

pub(super) struct Race<'a, T: Task> {
    pub task: &'a T,
    /// Its policies are the settings, and its `max_queries` is where a game is cut short.
    pub plan: Plan,
    /// What a game scores if it is cut short or failed.
    pub unwon_as: f64,
    /// The numbers of the games on each suite.
    pub games: std::ops::Range<u64>,
}

/// How a race ended. `games` and `variance` are as in a `Generation`.
pub(super) struct RaceResult {
    pub settings: Vec<Setting>,
    pub games: u64,
    pub variance: f64,
    /// The mean steps of a won game, on the suite where that is most, for the settings that were not dropped.
    pub typical_steps: Option<f64>,
}

impl<T: Task> Race<'_, T> {
    /// Without `may_drop`, every setting plays every game.
    pub fn run(&self, positions: Vec<Vec<f64>>, may_drop: bool, watch: Watch) -> Result<RaceResult> {
        let players = self.task.players(&self.plan, &self.plan.pairings())?;
        players.prepare(watch.control)?;
        let engine = watch.engine(&self.plan, &*players);
        let blank = |positions| Setting { positions, games: 0, unwon: 0, is_dropped: false, score: 0.0, mean: None };
        let mut settings: Vec<Setting> = positions.into_iter().map(blank).collect();
        let mut sums = vec![Sums::new(settings.len()); self.plan.suites.len()];
        let mut alive = Vec::from_iter(0..settings.len());
        let all = self.games.end - self.games.start;
        let mut played = 0;
        while played < all {
            let look = FIRST_LOOK.max(played * LOOK_GROWTH);
            let look = if 2 * look > all || !may_drop { all } else { look };
            self.play(&engine, &alive, played..look, &mut sums)?;
            played = look;

            let scores = self.scores(&sums, &alive, played);
            let best = scores.iter().copied().fold(f64::INFINITY, f64::min);
            // A dropped setting keeps its distance from the best, so it is judged only by games that both played.
            let shift = best - alive.iter().map(|&index| settings[index].score).fold(f64::INFINITY, f64::min);
            for setting in settings.iter_mut().filter(|setting| setting.is_dropped) {
                setting.score += shift;
            }
            for (&index, score) in alive.iter().zip(scores) {
                let setting = &mut settings[index];
                setting.score = score;
                setting.games = played * sums.len() as u64;
                setting.unwon = sums.iter().map(|suite| suite.unwon[index]).sum();
                setting.is_dropped = played < all && is_hopeless(score - best, setting.games);
                let total: f64 = sums.iter().map(|suite| suite.mean(index, played)).sum();
                setting.mean = (!T::SCORES_ARE_COSTS).then_some(total / sums.len() as f64);
            }
            alive.retain(|&index| !settings[index].is_dropped);
            // Stop if every setting has lost every game: more games would not rank them, and each may cost a timeout.
            if alive.iter().all(|&index| settings[index].unwon == settings[index].games) {
                break;
            }
        }
        let variance_of = |suite: &Sums| {
            let spread = suite.spread(&alive, played);
            suite.variance(&alive, played, |index| {
                if T::SCORES_ARE_COSTS { suite.mean(index, played).max(LEAST_COST) } else { spread }
            })
        };
        let variance = sums.iter().map(variance_of).sum::<f64>() / (sums.len() as f64).powi(2);
        let typical_steps = sums.iter().filter_map(|suite| suite.mean_of_wins(&alive, played)).reduce(f64::max);
        Ok(RaceResult { settings, games: played, variance: variance.max(LEAST_VARIANCE), typical_steps })
    }

    /// The score of each setting that is `alive`, averaged over the suites. See `Setting::score`.
    fn scores(&self, sums: &[Sums], alive: &[usize], games: u64) -> Vec<f64> {
        let goal = T::empty_tally(&self.plan, SuiteId(0)).goal();
        let mut totals = vec![0.0; alive.len()];
        for suite in sums {
            let losses = Vec::from_iter(alive.iter().map(|&index| goal.loss(suite.mean(index, games))));
            let best = losses.iter().copied().fold(f64::INFINITY, f64::min);
            let spread = suite.spread(alive, games);
            for (total, loss) in totals.iter_mut().zip(losses) {
                *total += if T::SCORES_ARE_COSTS {
                    loss.max(LEAST_COST).ln()
                } else {
                    ((loss - best) / spread).min(LARGEST_SCORE)
                };
            }
        }
        totals.into_iter().map(|total| total / sums.len() as f64).collect()
    }

    fn play(
        &self,
        engine: &Engine<T::Result>,
        alive: &[usize],
        games: std::ops::Range<u64>,
        sums: &mut [Sums],
    ) -> Result<()> {
        let stretch = |suite| Stretch {
            suite,
            policies: alive.iter().copied().map(PolicyId).collect(),
            games: Games::numbered(self.games.start + games.start..self.games.start + games.end),
        };
        engine.for_each_batch(&Vec::from_iter(self.plan.suite_ids().map(stretch)), &mut |batch| {
            for (_, results) in batch.iter() {
                sums[batch.suite].add(alive, results, self.unwon_as);
            }
            Ok(())
        })
    }
}

/// Where a search reports its progress and failed games, and how it is cancelled.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    pub control: Control<'a>,
    pub progress: &'a dyn Progress,
    pub on_failure: &'a dyn Fn(SuiteId, PolicyId, &Failure) -> Result<()>,
}

impl<'a> Watch<'a> {
    pub fn quiet(control: Control<'a>) -> Self {
        Self { control, progress: &Nobody, on_failure: &|_, _, _| Ok(()) }
    }

    pub(super) fn engine<R: Send>(self, plan: &'a Plan, players: &'a dyn Players<Result = R>) -> Engine<'a, R> {
        Engine { progress: self.progress, on_failure: self.on_failure, ..Engine::new(plan, players, self.control) }
    }
}
