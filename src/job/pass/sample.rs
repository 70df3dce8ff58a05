//! Playing a few of a bot's games again, each in a fresh process, to see whether it plays them as before.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::{Control, Games};
use crate::maze::{Boards, Deal, Played};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::external::Bot;
use crate::policy::{Limits, PolicyFactory};
use crate::resume::RunView;
use crate::store::SampledGame;

/// For each bot. Each game costs a start-up.
const GAMES: u64 = 4;

/// Some games of one bot, and how they go when they are played again.
pub(super) struct Trial {
    pub policy: PolicyId,
    bot: Bot,
    max_queries: u64,
    pub games: Vec<Retried>,
    /// What it did wrong after a win.
    pub blemish: Option<String>,
    /// Why it could not play.
    pub error: Option<Error>,
}

pub(super) struct Retried {
    pub stored: SampledGame,
    deal: Deal,
    replays: Vec<Played>,
}

impl Retried {
    pub fn was_failed(&self) -> bool {
        self.stored.played.outcome.is_failure()
    }

    pub fn recurs(&self) -> bool {
        let stored = self.stored.played;
        // How far a game gets before its time is up is never the same.
        let is_late = |game: &Played| game.outcome == Outcome::Timeout;
        self.replays.iter().any(|replay| *replay == stored || (is_late(replay) && is_late(&stored)))
    }

    /// A game near the limit may time out on another day, which tells nothing.
    fn finished_replays(&self) -> impl Iterator<Item = &Played> {
        self.replays.iter().filter(|replay| replay.outcome != Outcome::Timeout)
    }

    pub fn departs(&self) -> bool {
        !self.recurs() && self.finished_replays().next().is_some()
    }

    /// Whether it was failed, and is not in a fresh process.
    pub fn is_mended(&self) -> bool {
        self.was_failed() && !self.replays.is_empty() && self.replays.iter().all(|it| !it.outcome.is_failure())
    }

    pub fn name(&self) -> String {
        format!("game {} of suite {}", self.stored.game, quoted(&self.stored.suite))
    }
}

impl Trial {
    /// The `games` are of this `plan`, which need not be the policy's own.
    pub fn new(policy: PolicyId, bot: Bot, plan: &Plan, games: Vec<SampledGame>) -> Self {
        let dealt = |stored: SampledGame| {
            let deal = plan.dealer(plan.find_suite(&stored.suite).ok()?).deal(stored.game);
            Some(Retried { stored, deal, replays: Vec::new() })
        };
        let games = games.into_iter().filter_map(dealt).collect();
        Self { policy, bot, max_queries: plan.max_queries, games, blemish: None, error: None }
    }

    /// Whether it has played some game in two ways just now.
    pub fn is_erratic(&self) -> bool {
        self.games.iter().any(|game| game.finished_replays().zip(game.finished_replays().skip(1)).any(|(a, b)| a != b))
    }

    /// A game that it used to finish, if it now fails every one of those.
    pub fn breakage(&self) -> Option<&Retried> {
        let mut finished = self.games.iter().filter(|game| !game.was_failed());
        let fails = |game: &Retried| !game.replays.is_empty() && game.replays.iter().all(|it| it.outcome.is_failure());
        finished.clone().all(fails).then(|| finished.next()).flatten()
    }

    /// One departure may be an accident. To call it the bot's settled way takes more, since a bot that goes by the
    /// clock agrees with itself most of the time.
    fn needs_round(&self, round: usize) -> bool {
        match round {
            _ if self.error.is_some() => false,
            0 => true,
            1 => self.games.iter().any(Retried::departs) || self.breakage().is_some(),
            _ => {
                self.games.iter().any(|game| game.departs() && !game.was_failed())
                    && !self.is_erratic()
                    && self.breakage().is_none()
            }
        }
    }
}

/// Plays the trials' games again, as often as it takes to judge them.
pub(super) fn replay(trials: &mut [Trial], control: Control) -> Result<()> {
    const MOST_ROUNDS: usize = 5;
    for round in 0..MOST_ROUNDS {
        let due = (0..trials.len()).filter(|&trial| trials[trial].needs_round(round));
        let places =
            Vec::from_iter(due.flat_map(|trial| (0..trials[trial].games.len()).map(move |game| (trial, game))));
        if round + 1 == MOST_ROUNDS && !places.is_empty() {
            // A bot that seeds itself with `time(0)` agrees with itself for a whole second.
            wait(Duration::from_secs(1) + CLOCK_LAG, control)?;
        }
        let jobs = places.iter().map(|&(trial, game)| trials[trial].job(game..game + 1)).collect();
        let results = side_by_side(jobs, control, |bot, deals, limits| bot.play(&deals[0], limits, None, None))?;
        for ((trial, game), result) in places.into_iter().zip(results) {
            let trial = &mut trials[trial];
            match result {
                Ok(replay) => {
                    trial.games[game].replays.push(replay.played);
                    trial.blemish = trial.blemish.take().or(replay.blemish);
                }
                Err(error) => trial.error = Some(error),
            }
        }
    }
    Ok(())
}

/// More than a bot's reading of the time of day may be behind the lab's.
const CLOCK_LAG: Duration = Duration::from_millis(30);

/// Lets `time(0)` move on. A short run and its sample could else share one second, and such a seed pass for a fixed one.
pub(super) fn wait_for_next_second(control: Control) -> Result<()> {
    let past = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    wait(Duration::from_secs(1) - Duration::from_nanos(past.into()) + CLOCK_LAG, control)
}

fn wait(time: Duration, control: Control) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < time {
        if (control.is_cancelled)() {
            return Err(Error::interrupted());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

/// Gives the `unplayed` games, with which each trial starts, their results. It plays them as a run does: in turn.
pub(super) fn play_first(trials: &mut [Trial], control: Control) -> Result<()> {
    let jobs = trials.iter().map(|trial| trial.job(0..GAMES as usize)).collect();
    let results = side_by_side(jobs, control, |bot, deals, limits| {
        let (mut player, mut played) = (bot.player(), Vec::new());
        player.play_all(deals, limits, &mut played).map(|()| played)
    })?;
    for (trial, result) in trials.iter_mut().zip(results) {
        match result {
            Ok(played) => trial.games.iter_mut().zip(played).for_each(|(game, played)| game.stored.played = played),
            Err(error) => trial.error = Some(error),
        }
    }
    Ok(())
}

/// A bot, its games and their cap.
type Job = (Bot, Vec<Deal>, u64);

impl Trial {
    fn job(&self, games: std::ops::Range<usize>) -> Job {
        (self.bot.clone(), self.games[games].iter().map(|game| game.deal.clone()).collect(), self.max_queries)
    }
}

/// Each job takes the place of one of the engine's games, for the sake of its threads and its cancelling.
fn side_by_side<T: Send + 'static>(
    jobs: Vec<Job>,
    control: Control,
    work: fn(&Bot, &[Deal], Limits) -> Result<T>,
) -> Result<Vec<Result<T>>> {
    let Some((bot, deals, _)) = jobs.first() else { return Ok(Vec::new()) };
    let games =
        Games { boards: Boards::single(deals[0].maze.clone()), seed: 0, count: jobs.len() as u64, max_queries: 1 };
    let control = Control { threads: control.threads.min(jobs.len()), notify: &|_| {}, ..control };
    games.observe("bot", Arc::new(bot.clone()), control, move |_, deal, limits| {
        let (bot, deals, max_queries) = &jobs[deal.game as usize];
        match work(bot, deals, Limits { max_queries: *max_queries, ..limits }) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            result => Ok((UNPLAYED, result)),
        }
    })
}

const UNPLAYED: Played = Played { outcome: Outcome::Won, actions: [0; 4], luck: None };

/// Games of the policy for `play_first`.
pub(super) fn unplayed(plan: &Plan, policy: PolicyId) -> Vec<SampledGame> {
    let suites = plan.suites.iter().filter(|suite| plan.policies[policy].plays(suite)).cycle();
    (0..GAMES)
        .zip(suites)
        .map(|(game, suite)| SampledGame { suite: suite.name.clone(), game, played: UNPLAYED })
        .collect()
}

/// A game that the policy has failed, as far as tallies tell: they have its number, but not its moves.
pub(super) fn failure_from_tallies(run: &RunView, policy: PolicyId) -> Option<SampledGame> {
    run.plan().suite_ids().find_map(|suite| {
        let tally = run.tally(suite).policy(run.players(suite).binary_search(&policy).ok()?);
        let worst = tally.worst().iter().find(|game| game.outcome().is_failure())?;
        let played = Played { outcome: worst.outcome(), ..UNPLAYED };
        Some(SampledGame { suite: run.plan().suites[suite].name.clone(), game: worst.game, played })
    })
}

/// The policy's first and last stored games, a few evenly between them, and its first crash or illegal answer.
/// `with_timeout` adds its first timeout, unless that comes later.
pub(super) fn from_rows(run: &RunView, policy: PolicyId, with_timeout: bool) -> Result<Vec<SampledGame>> {
    let slot = |suite: SuiteId| Some((suite, run.players(suite).binary_search(&policy).ok()?));
    let suites = Vec::from_iter(run.plan().suite_ids().filter_map(slot));
    let total: u64 = suites.iter().map(|&(suite, _)| run.tally(suite).games()).sum();
    let places = BTreeSet::from_iter((0..GAMES).map(|step| step * total.saturating_sub(1) / (GAMES - 1)));
    let (mut sample, mut passed, mut wants_failure, mut timeout) = (Vec::new(), 0, true, None);
    for (suite, slot) in suites {
        let (games, count) = (run.games(suite), run.tally(suite).games());
        let sampled = |game: u64, played: Played| SampledGame {
            suite: run.plan().suites[suite].name.clone(),
            game,
            played: Played { luck: None, ..played },
        };
        for game in places.range(passed..passed + count).filter_map(|place| games.iter().nth((place - passed) as usize))
        {
            sample.extend(run.find_game(suite, game)?.map(|row| sampled(game, row.played[slot])));
        }
        passed += count;
        if wants_failure && run.tally(suite).policy(slot).failed() > 0 {
            let mut rows = run.rows()?;
            for game in games.iter() {
                let found = sampled(game, rows.game(suite, game)?.played[slot]);
                if matches!(found.played.outcome, Outcome::Crashed | Outcome::Illegal) {
                    wants_failure = false;
                    sample.extend(Some(found).filter(|found| !sample.contains(found)));
                    break;
                }
                if with_timeout && found.played.outcome == Outcome::Timeout {
                    timeout.get_or_insert(found);
                }
            }
        }
    }
    // Each timeout takes as long again, so one is tried only on request, or where there is nothing else.
    let first = sample.first().cloned();
    sample.retain(|game| game.played.outcome != Outcome::Timeout);
    sample.extend(timeout);
    Ok(if sample.is_empty() { Vec::from_iter(first) } else { sample })
}
