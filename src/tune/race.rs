//! One generation's games. Its settings meet the same games, and hopeless ones drop out on the way,
//! as in racing (Maron and Moore, 1994).

use std::ops::Range;

use super::Watch;

use super::state::Setting;
use super::sums::Sums;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::{Streams, shuffle};
use crate::engine::{Games, Players, Stretch};
use crate::plan::{Plan, PolicyId, Scoring, SuiteId};
use crate::run::{GameResult, Task};
use crate::stats::Scale;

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

/// The most games of a suite whose numbers are listed at once.
const MOST_LISTED: u64 = 1 << 20;

/// Whether a setting's score is too far above the best to be chance, or to be of interest. Scores are in units in which
/// one game varies by about 1, so the mean of n games varies by about 1/√n.
fn is_hopeless(excess: f64, games: u64) -> bool {
    excess > 0.2 + 6.0 / (games as f64).sqrt()
}

pub(super) struct Race<'a, T: Task> {
    pub task: &'a T,
    pub revision: u32,
    /// Its policies are the settings, and its `max_queries` is where a game is cut short.
    pub plan: Plan,
    /// The experiment's own `max_queries`.
    pub full_cap: u64,
    /// What a game of the maze scores if it is cut short or failed.
    pub unwon_as: f64,
    /// The places of its games in the sequence of each suite.
    pub games: Range<u64>,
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
        let players = self.players(watch)?;
        let blank = |positions| Setting { positions, games: 0, unwon: 0, is_dropped: false, score: 0.0, mean: None };
        let mut settings: Vec<Setting> = positions.into_iter().map(blank).collect();
        let mut sums = vec![Sums::new(settings.len()); self.plan.suites.len()];
        let mut alive = Vec::from_iter(0..settings.len());
        let all = self.games.end - self.games.start;
        let mut played = 0;
        while played < all {
            let look = FIRST_LOOK.max(played * LOOK_GROWTH);
            let look = if 2 * look > all || !may_drop { all } else { look };
            self.play(&*players, &alive, played..look, &mut sums, watch)?;
            played = look;

            let scores = self.scores(&sums, &alive);
            let best = scores.iter().copied().fold(f64::INFINITY, f64::min);
            // A dropped setting keeps its distance from the best, so it is judged only by games that both played.
            let shift = best - alive.iter().map(|&index| settings[index].score).fold(f64::INFINITY, f64::min);
            for setting in settings.iter_mut().filter(|setting| setting.is_dropped) {
                setting.score = (setting.score + shift).min(LARGEST_SCORE);
            }
            for (&index, score) in alive.iter().zip(scores) {
                let setting = &mut settings[index];
                setting.score = score;
                setting.games = played * sums.len() as u64;
                setting.unwon = sums.iter().map(|suite| suite.unwon[index]).sum();
                setting.is_dropped = played < all && is_hopeless(score - best, setting.games);
                let total: f64 = sums.iter().map(|suite| suite.mean(index)).sum();
                setting.mean = (!T::IS_MAZE).then(|| self.plan.scale().undo(total / sums.len() as f64));
            }
            alive.retain(|&index| !settings[index].is_dropped);
            // Stop if every setting has lost every game: more games would not rank them, and each may cost a timeout.
            if alive.iter().all(|&index| settings[index].unwon == settings[index].games) {
                break;
            }
        }
        let variance_of = |suite: &Sums| suite.variance(&alive, |index| Self::unit(suite, index, &alive));
        let variance = sums.iter().map(variance_of).sum::<f64>() / (sums.len() as f64).powi(2);
        let typical_steps = sums.iter().filter_map(|suite| suite.mean_of_wins(&alive)).reduce(f64::max);
        Ok(RaceResult { settings, games: played, variance: variance.max(LEAST_VARIANCE), typical_steps })
    }

    /// The size against which a difference in a setting's scores on a suite is measured.
    pub fn unit(suite: &Sums, setting: usize, alive: &[usize]) -> f64 {
        if T::IS_MAZE {
            return suite.mean(setting).max(LEAST_COST);
        }
        // Where the seed hardly matters, the settings' own range is the measure.
        let [lowest, highest] =
            [f64::min, f64::max].map(|pick| alive.iter().map(|&index| suite.mean(index)).reduce(pick));
        suite.spread(alive).max((highest.unwrap_or(0.0) - lowest.unwrap_or(0.0)) / LARGEST_SCORE)
    }

    /// The score of each setting that is `alive`, averaged over the suites. See `Setting::score`.
    fn scores(&self, sums: &[Sums], alive: &[usize]) -> Vec<f64> {
        let goal = self.plan.goal();
        let mut totals = vec![0.0; alive.len()];
        for suite in sums {
            let losses = Vec::from_iter(alive.iter().map(|&index| goal.loss(suite.mean(index))));
            let best = losses.iter().copied().fold(f64::INFINITY, f64::min);
            let unit = Self::unit(suite, alive[0], alive);
            for (total, loss) in totals.iter_mut().zip(losses) {
                *total += if T::IS_MAZE { loss.max(LEAST_COST).ln() } else { (loss - best) / unit };
            }
        }
        totals.into_iter().map(|total| total / sums.len() as f64).collect()
    }

    pub fn players(&self, watch: Watch) -> Result<Box<dyn Players<Result = T::Result> + '_>> {
        let players = self.task.players(&self.plan, &self.plan.pairings())?;
        players.prepare(watch.control)?;
        Ok(players)
    }

    /// Plays some of the race's games, counted from its first, and adds them to the `sums` of their suites.
    pub fn play(
        &self,
        players: &dyn Players<Result = T::Result>,
        alive: &[usize],
        games: Range<u64>,
        sums: &mut [Sums],
        watch: Watch,
    ) -> Result<()> {
        let end = self.games.start + games.end;
        for start in (self.games.start + games.start..end).step_by(MOST_LISTED as usize) {
            let stretch = |suite| Stretch {
                suite,
                policies: alive.iter().copied().map(PolicyId).collect(),
                games: self.games_at(suite, start..end.min(start + MOST_LISTED)),
            };
            let stretches = Vec::from_iter(self.plan.suite_ids().map(stretch));
            let mut of_programs = vec![Vec::new(); sums.len()];
            watch.engine(&self.plan, players).for_each_batch(&stretches, &mut |batch| {
                if !T::IS_MAZE {
                    of_programs[batch.suite].extend(batch.results);
                    return Ok(());
                }
                let sums = &mut sums[batch.suite];
                for (game, results) in batch.iter() {
                    let mut results = results.to_vec();
                    for (result, &setting) in results.iter_mut().zip(alive) {
                        if result.outcome() == Outcome::Capped && self.may_be_only_slow(sums, setting) {
                            *result = self.play_to_the_end(batch.suite, PolicyId(setting), game, watch)?;
                        }
                    }
                    sums.add(alive, &results, self.unwon_as, Scale::Linear);
                }
                Ok(())
            })?;
            for (sums, results) in sums.iter_mut().zip(of_programs).filter(|(_, results)| !results.is_empty()) {
                self.add_scores(sums, alive, &results);
            }
        }
        Ok(())
    }

    /// Adds the games of seeded programs. They come all together, since a failure scores the worst that any game has.
    fn add_scores(&self, sums: &mut Sums, alive: &[usize], results: &[T::Result]) {
        let Scoring { goal, scale, failure_score } = self.plan.program_scoring();
        let scores =
            results.iter().filter(|result| result.outcome() == Outcome::Won).map(|result| result.score_or(0.0));
        sums.worst = scores.chain(sums.worst).chain(failure_score).reduce(|a, b| goal.worse_of(a, b));
        let unwon_as = sums.worst.unwrap_or(scale.undo(0.0));
        if sums.games == 0 {
            sums.origin = scale.apply(results[0].score_or(unwon_as));
        }
        for game in results.chunks(alive.len()) {
            sums.add(alive, game, unwon_as, scale);
        }
    }

    /// The games at these places of a suite's sequence. Each round of given boards comes in one seeded order, so that
    /// part of a round is a fair sample however the files are sorted.
    fn games_at(&self, suite: SuiteId, places: Range<u64>) -> Games {
        match self.plan.suites[suite].population() {
            Some(boards) if self.revision > 1 => {
                let mut order = Vec::from_iter(0..boards);
                shuffle(&mut order, &mut Streams::new("tuning", self.plan.seed, "boards").stream(suite.0 as u64));
                Games::Listed(places.map(|place| place - place % boards + order[(place % boards) as usize]).collect())
            }
            _ => Games::numbered(places),
        }
    }

    /// Whether a game that the search's own cap has ended deserves the experiment's. A setting that has won its first
    /// games and all since is not known to loop, and scoring a long game as a lost one would steer the search from it.
    fn may_be_only_slow(&self, suite: &Sums, setting: usize) -> bool {
        let has_won_all = suite.games >= FIRST_LOOK && suite.unwon[setting] == 0;
        self.revision > 1 && self.plan.max_queries < self.full_cap && has_won_all
    }

    fn play_to_the_end(&self, suite: SuiteId, policy: PolicyId, game: u64, watch: Watch) -> Result<T::Result> {
        let plan = Plan { max_queries: self.full_cap, ..self.plan.clone() };
        let players = self.task.players(&plan, &[(suite, policy)])?;
        players.prepare(watch.control)?;
        let stretch = Stretch { suite, policies: vec![policy], games: Games::Listed(vec![game]) };
        let mut results = Vec::new();
        let watch = watch.uncounted();
        watch.engine(&plan, &*players).for_each_batch(&[stretch], &mut |batch| {
            results.extend(batch.results);
            Ok(())
        })?;
        Ok(results.remove(0))
    }
}
