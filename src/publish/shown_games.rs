//! The games that a report's page shows: a typical one and the worst of each leading policy, played again.
//!
//! They only illustrate. One that cannot be played as it is stored is left out.

use std::any::Any;

use super::bot_games::{self, BotGame};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;
use crate::inspect::{Recorder, Replayer};
use crate::maze::{Action, Boards, Coin, Die, Maze, Played, Query};
use crate::maze_task::MazeRun;
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::policy::{Limits, Opinion, Player, Policy, Reference, Registry, ValueFunction, Watcher, factory};
use crate::report::{Findings, ShownGame, Standings};
use crate::run::folder::FolderLock;
use crate::run::{GameResult, RunView, Task};
use crate::stats::Summary;

const MOST_SUITES: usize = 8;
const LEADERS: usize = 2;
/// Of a longer game, only the beginning is shown.
const MOST_QUERIES: u64 = 2000;
/// A typical game is the nearest to the median among so many rows, or among so many games where there are no rows.
const ROWS_SEARCHED: usize = 1000;
const GAMES_TRIED: u64 = 9;

#[derive(Clone, Copy)]
struct Candidate {
    suite: SuiteId,
    policy: PolicyId,
    game: u64,
    /// Its outcome and queries, if they are known without playing it.
    result: Option<(Outcome, u64)>,
    row: Option<Played>,
}

/// One game to show, and those from which it is picked.
struct Wanted {
    /// `None` for the worst game.
    median: Option<u64>,
    candidates: Vec<Candidate>,
}

/// The run, if it is one of the maze.
pub(crate) fn as_maze<T: Task>(run: &RunView<T>) -> Option<&MazeRun> {
    (run as &dyn Any).downcast_ref()
}

/// Replays and records the games to show. It starts no bot, but repeats the choices that `store_bot_games` saved.
pub(crate) fn record(
    findings: &Findings,
    run: Option<&MazeRun>,
    registry: &Registry,
    control: Control,
) -> Vec<ShownGame> {
    let plan = findings.results.stored_plan();
    let of_bots =
        run.and_then(|run| bot_games::read(run.folder()).map_err(|error| control.warn(error)).ok()).unwrap_or_default();
    let pick = |Wanted { median, candidates }| {
        let record = |game: Candidate| game.record(plan, game.player(plan, &of_bots, registry, control)?);
        let distance = |shown: &ShownGame| shown.side.played.score(plan.max_queries).abs_diff(median.unwrap_or(0));
        let nearest = candidates.into_iter().filter_map(record).min_by_key(distance)?;
        Some(ShownGame { is_worst: median.is_none(), ..nearest })
    };
    wanted(findings, run).into_iter().filter_map(pick).collect()
}

/// Saves the bots' choices in the games to show. A bot plays a game again only if its choices are not saved yet.
pub(crate) fn store_bot_games(findings: &Findings, run: &MazeRun, lock: &FolderLock, control: Control) -> Result<()> {
    let plan = run.plan();
    let wanted = if plan.has_bot() { wanted(findings, Some(run)) } else { Vec::new() };
    let kept = bot_games::read(run.folder()).unwrap_or_default();
    let play = |candidate: Candidate| {
        let Candidate { suite, policy, game, .. } = candidate;
        let spec = &plan.policies[policy];
        let mut choices = Choices(String::new());
        let limits = Limits { max_queries: candidate.most_queries(plan), stop: control.stop };
        let replayer = Replayer::new(plan, suite, spec, &Registry::built_in()).ok()?;
        let deal = replayer.deal(game);
        let played = replayer.player(&deal, control).ok()?.play(&deal, limits, Some(&mut choices));
        played.ok().filter(|played| !played.outcome.is_failure())?;
        Some(BotGame { suite: plan.suites[suite].name.clone(), policy: spec.name.clone(), game, choices: choices.0 })
    };
    let candidates = wanted.into_iter().flat_map(|wanted| wanted.candidates);
    let games = Vec::from_iter(candidates.filter(|game| plan.policies[game.policy].bot.is_some()));
    let bar = control.progress(games.len() as u64, "games for the page");
    let games = games.into_iter().inspect(|_| bar.advance(1));
    let games = games.filter_map(|game| game.find_in(plan, &kept).cloned().or_else(|| play(game))).collect();
    bot_games::write(lock.folder()?, games)
}

fn wanted(findings: &Findings, run: Option<&MazeRun>) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    for standings in findings.standings().take(MOST_SUITES).filter(|suite| suite.terms().is_maze) {
        let Ok(suite) = findings.results.plan.find_suite(standings.name()) else { continue };
        for summary in standings.ranked.iter().take(LEADERS) {
            let blank = Candidate { suite, policy: summary.policy, game: 0, result: None, row: None };
            let rows = run.filter(|run| run.has_rows());
            wanted.extend([typical(blank, &standings, summary, rows), worst(blank, &standings, summary, rows)]);
        }
    }
    // A failure could take a whole timeout, and ends with nothing to see.
    let is_failure = |game: &Candidate| game.result.is_some_and(|(outcome, _)| outcome.is_failure());
    for Wanted { candidates, .. } in &mut wanted {
        candidates.retain(|game| !is_failure(game));
    }
    wanted
}

fn typical(blank: Candidate, standings: &Standings, summary: &Summary, rows: Option<&MazeRun>) -> Wanted {
    let cap = standings.run.plan.max_queries;
    let median = summary.quantiles[1].map_or(cap, |queries| queries as u64);
    let nearest = |run: &MazeRun| {
        let slot = run.slot(blank.suite, blank.policy)?;
        let mut rows = run.rows().ok()?;
        let games = run.games(blank.suite);
        let stored = games
            .iter()
            .take(ROWS_SEARCHED)
            .map_while(|game| Some((game, *rows.game(blank.suite, game).ok()?.of(slot)?)));
        let (game, row) = stored.min_by_key(|(_, row)| row.score(cap).abs_diff(median))?;
        Some(Candidate { game, result: Some((row.outcome, row.queries())), row: Some(row), ..blank })
    };
    let can_try = summary.failed == 0 && median <= MOST_QUERIES && standings.run.shard.is_none();
    let first_games = 0..summary.games.min(GAMES_TRIED);
    let candidates = match rows {
        Some(run) => nearest(run).into_iter().collect(),
        None if can_try => first_games.map(|game| Candidate { game, ..blank }).collect(),
        None => Vec::new(),
    };
    Wanted { median: Some(median), candidates }
}

fn worst(blank: Candidate, standings: &Standings, summary: &Summary, rows: Option<&MazeRun>) -> Wanted {
    let candidate = standings.maze_tally(summary).worst().first().map(|worst| {
        let row = rows.and_then(|run| {
            run.find_game(blank.suite, worst.game).ok()??.of(run.slot(blank.suite, blank.policy)?).copied()
        });
        Candidate { game: worst.game, result: Some((worst.outcome(), worst.queries)), row, ..blank }
    });
    Wanted { median: None, candidates: candidate.into_iter().collect() }
}

impl Candidate {
    fn most_queries(&self, plan: &Plan) -> u64 {
        self.result.map_or(plan.max_queries, |(_, queries)| queries).clamp(1, MOST_QUERIES)
    }

    fn find_in<'a>(&self, plan: &Plan, games: &'a [BotGame]) -> Option<&'a BotGame> {
        let key = (&plan.suites[self.suite].name, &plan.policies[self.policy].name, self.game);
        games.iter().find(|saved| (&saved.suite, &saved.policy, saved.game) == key)
    }

    fn player(
        &self,
        plan: &Plan,
        of_bots: &[BotGame],
        registry: &Registry,
        control: Control,
    ) -> Option<Box<dyn Player>> {
        let spec = &plan.policies[self.policy];
        if spec.bot.is_some() {
            return self.find_in(plan, of_bots).map(scripted_player);
        }
        // A function policy cannot be replayed here, since it answers only in batches and on its caller's thread.
        if spec.is_function || spec.files().changed().is_some() {
            return None;
        }
        let replayer = Replayer::new(plan, self.suite, spec, registry).ok()?;
        let deal = replayer.deal(self.game);
        if replayer.needs_long_solve(&deal) { None } else { replayer.player(&deal, control).ok() }
    }

    fn record(&self, plan: &Plan, mut player: Box<dyn Player>) -> Option<ShownGame> {
        let deal = plan.dealer(self.suite).deal(self.game);
        // The champion's estimates need no solved table, so the page is the same whatever the cache holds.
        let reference = Reference::Champion;
        let values = ValueFunction::of(reference, &Boards::single(deal.maze.clone()), Control::unwatched(1)).ok()?;
        let recorder = Recorder { values, length: usize::MAX, most_queries: MOST_QUERIES };
        let mut recording = None;
        let limits = Limits::capped_at(self.most_queries(plan));
        let mut side = recorder.play(&mut *player, &deal, limits, |whole| recording = Some(whole)).ok()?;
        let played = side.played;
        match self.result {
            Some((outcome, queries)) if queries > MOST_QUERIES && played.outcome == Outcome::Capped => {
                // The viewer asks only for the sum of the actions.
                side.played = Played { outcome, actions: [u32::try_from(queries).ok()?, 0, 0, 0], luck: None };
            }
            Some(result) if result != (played.outcome, played.queries()) => return None,
            None if played.outcome != Outcome::Won => return None,
            _ if self.row.is_some_and(|row| !row.is_same_game(&played)) => return None,
            _ => {}
        }
        let suite = plan.suites[self.suite].name.clone();
        let Self { policy, game, .. } = *self;
        Some(ShownGame { suite, policy, game, is_worst: false, reference, recording: recording?, side })
    }
}

/// Writes down a game's choices as the digits of `BotGame::choices`.
struct Choices(String);

impl Watcher for Choices {
    fn see(&mut self, _: &Maze, query: Query, _: Option<Opinion>) {
        self.0.push(char::from(b'0' + 2 * query.action.coin() as u8 + query.die as u8));
    }
}

pub(crate) fn scripted_player(game: &BotGame) -> Box<dyn Player> {
    let choices = game.choices.clone();
    factory(move || Script { choices: choices.clone().into_bytes().into_iter(), choice: 0 }).player()
}

/// Repeats a bot's choices. Whether they still give its game is checked afterwards, as for any policy.
struct Script {
    choices: std::vec::IntoIter<u8>,
    choice: usize,
}

impl Policy for Script {
    fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
        self.choice = self.choices.next().map_or(0, |digit| usize::from(digit % 4));
        Coin::ALL[self.choice / 2]
    }

    fn choose_die(&mut self, _: &Maze, _: Action, _: &mut Rng) -> Die {
        Die::ALL[self.choice % 2]
    }
}
