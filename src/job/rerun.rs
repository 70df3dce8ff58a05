//! Playing a stored run's games again, as `replay`, `explain` and `export` do. The run folder is only read.

use std::cell::Cell;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::text::{counted, grouped, quoted};
use crate::cancel;
use crate::engine::{self, Control, Event};
use crate::maze::{Boards, Deal, Maze, Played, Query};
use crate::maze_task::Tally;
use crate::plan::{Plan, PolicySpec, Slot, SuiteId};
use crate::policy::{Limits, Meter, Opinion, Player, PolicyFactory, Reference, Registry, ValueFunction, Watcher};
use crate::progress;
use crate::report::replay::{Recording, Side, Step, TurningPoints};
use crate::resume::RunView;
use crate::signals;

pub(super) const WHY_BOTS_DEPART: &str =
    "A bot repeats only if it is unchanged and takes all its randomness from LAB_SEED.";
pub(super) const WHY_POLICIES_DEPART: &str = "The policy, a file that it reads, or the row has changed since the run.";
const WHY_FUNCTIONS_DEPART: &str = "The function has changed since the run, or it has randomness of its own.";

/// One policy of a run, on the first games of one of its suites.
pub(super) struct Rerun<'a> {
    run: &'a RunView,
    suite: SuiteId,
    slot: Slot,
    /// Of that suite and policy alone.
    pub plan: Plan,
    factory: Arc<dyn PolicyFactory>,
}

/// How the games went, and how they stand to the stored ones.
pub(crate) struct Replayed {
    pub tally: Tally,
    /// What to tell the reader, if some games depart from the stored ones, or a bot's cannot be checked.
    pub departure: Option<String>,
    /// A policy of this process, which has to repeat itself, did not.
    pub is_contradicted: bool,
}

impl<'a> Rerun<'a> {
    pub fn new(run: &'a RunView, suite: SuiteId, slot: Slot, games: u64, registry: &Registry) -> Result<Self> {
        let (stored, spec) = (run.plan(), &run.plan().policies[run.players(suite)[slot]]);
        let mut plan =
            Plan::single(&spec.name, stored.suites[suite].boards.clone(), stored.seed, games, stored.max_queries);
        (plan.suites[0].name, plan.suites[0].repeats) =
            (stored.suites[suite].name.clone(), stored.suites[suite].repeats);
        // Unlike a run's, this bot may have changed: it plays as it now is.
        let factory = spec.program().map_or_else(|| spec.factory(registry), |bot| Ok(Arc::new(bot)))?;
        factory.admit(&plan.suites[0].boards).map_err(|error| spec.blame(error))?;
        Ok(Self { run, suite, slot, plan, factory })
    }

    /// Plays each game through `play`, checks it against its row, and hands what `play` notes to `take`, in order.
    pub fn observe<T: Send + 'static>(
        &self,
        threads: usize,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<(Played, T)> + Send + Sync + 'static,
        take: &mut dyn FnMut(u64, T),
    ) -> Result<Replayed> {
        let [policy, suite] = [&self.plan.policies[0].name, &self.plan.suites[0].name].map(|name| quoted(name));
        // Before signals are put off, since it may take minutes.
        self.factory.prepare(&self.plan.suites[0].boards, crate::progress::control())?;
        let (bar, has_failed) = (progress::bar(self.plan.suites[0].games, "games"), Cell::new(false));
        let notify = |event: Event| match event {
            Event::Played { games, .. } => bar.inc(games),
            Event::Failed { failure, .. } if !has_failed.replace(true) => {
                let (game, account) = (failure.game, failure.account());
                progress::warn(format!("policy {policy} failed game {game} of suite {suite}: {account}"));
            }
            _ => {}
        };
        let control =
            Control { threads, is_cancelled: &|| signals::was_received() || cancel::is_requested(), notify: &notify };
        let play = move |player: &mut dyn Player, deal: &Deal, limits: Limits| {
            play(player, deal, limits).map(|(played, note)| (played, (played, note)))
        };

        let (held, mut rows) = (self.run.games(self.suite), has_rows(self.run).then(|| self.run.rows()).transpose()?);
        let (mut checked, mut departed, mut first_departure) = (0, 0, None);
        let mut check = |game: u64, (played, note): (Played, T)| {
            if let Some(rows) = rows.as_mut().filter(|_| held.contains(game)) {
                checked += 1;
                if departs(&rows.game(self.suite, game)?.played[self.slot], &played) {
                    departed += 1;
                    first_departure.get_or_insert(game);
                }
            }
            take(game, note);
            Ok(())
        };
        let factory = Arc::clone(&self.factory);
        let tally = signals::deferred(|_| engine::observe(&self.plan, factory, control, play, &mut check))?;

        let is_bot = self.factory.is_external();
        let agrees_with_tally = rows.is_none().then(|| self.agrees_with_tally(&tally)).flatten();
        let how = match first_departure {
            Some(first) => {
                Some(format!("in {} of {}, first in game {first}", grouped(departed), counted(checked, "game")))
            }
            None => (agrees_with_tally == Some(false)).then(|| "by their tallies".to_owned()),
        };
        let is_contradicted = how.is_some() && !is_bot;
        let departure = how.map(|how| {
            let cause = match self.factory.batch_size() {
                _ if is_bot => WHY_BOTS_DEPART,
                Some(_) => WHY_FUNCTIONS_DEPART,
                None => WHY_POLICIES_DEPART,
            };
            format!(
                "On suite {suite}, {policy} departs from its stored games {how}, and is shown as it now plays. {cause}"
            )
        });
        let unchecked = if agrees_with_tally.is_some() { 0 } else { tally.games() - checked };
        let departure = departure.or_else(|| (is_bot && unchecked > 0).then(|| self.unchecked_note(unchecked)));
        departure.iter().for_each(progress::warn);
        Ok(Replayed { tally, is_contradicted, departure })
    }

    fn unchecked_note(&self, games: u64) -> String {
        let spec = &self.run.plan().policies[self.run.players(self.suite)[self.slot]];
        let changed = spec.files().changed().map(|file| format!(" {} has changed since the run.", file.display()));
        format!(
            "On suite {}, {} is shown as it now plays: this folder has no row to check {} against.{}",
            quoted(&self.plan.suites[0].name),
            quoted(&spec.name),
            counted(games, "game"),
            changed.unwrap_or_default()
        )
    }

    /// A tally can tell only if it is of the very same games.
    fn agrees_with_tally(&self, tally: &Tally) -> Option<bool> {
        let (stored, games) = (self.run.tally(self.suite), tally.games());
        let is_of_same_games = stored.games() == games && self.run.games(self.suite).end() == games;
        is_of_same_games.then(|| stored.policy(self.slot.0).actions() == tally.policy(0).actions())
    }
}

pub(super) fn departs(stored: &Played, played: &Played) -> bool {
    Played { luck: None, ..*stored } != *played
}

pub(super) fn has_rows(run: &RunView) -> bool {
    run.plan().keep_games && !run.has_lost_its_rows()
}

pub(super) fn warn_if_changed(spec: &PolicySpec) {
    if let Some(file) = spec.files().changed() {
        progress::warn(format_args!("{} has changed since the run", file.display()));
    }
}

pub(super) fn slot_of(run: &RunView, suite: SuiteId, name: &str) -> Result<Slot> {
    let plan = run.plan();
    let policy = plan.find_policy(name)?;
    run.slot(suite, policy).ok_or_else(|| {
        let played = plan.policies[policy].suites.iter().flatten().map(|suite| quoted(suite));
        let (suite, played) = (quoted(&plan.suites[suite].name), played.collect::<Vec<_>>().join(", "));
        Error::input(format!("policy {} does not play suite {suite}; it plays {played}", quoted(name)))
    })
}

/// How many of a suite's games to take: those `asked` for, or else those that the run has got to.
pub(super) fn first_games(run: &RunView, suite: SuiteId, asked: Option<u64>) -> u64 {
    let (name, planned) = (quoted(&run.plan().suites[suite].name), run.plan().suites[suite].games);
    if asked.is_some_and(|asked| asked > planned) {
        progress::warn(format_args!("suite {name} has only {}", counted(planned, "game")));
    }
    if let Some(shard) = run.manifest().shard {
        progress::note(format_args!("This folder is shard {shard}, but the games are taken from all of suite {name}."));
        return asked.unwrap_or(planned).min(planned);
    }
    asked.or(Some(run.games(suite).end()).filter(|&reached| reached > 0)).unwrap_or(planned).min(planned)
}

/// The reference that was `asked` for or else the default, and its values for the boards.
pub(super) fn values_for(boards: &Boards, asked: Option<Reference>) -> Result<(Reference, ValueFunction)> {
    let reference = asked.unwrap_or_else(|| Reference::default_for(boards));
    if reference == Reference::Optimal && boards.sizes().iter().any(|&size| crate::exact::admit(size).is_err()) {
        return Err(Error::input("`--against optimal` needs boards up to 5 × 5; use `--against champion`"));
    }
    match ValueFunction::of(reference, boards, crate::progress::control()) {
        Ok(values) => Ok((reference, values)),
        Err(error) if asked.is_some() => Err(error.followed_by(". `--against champion` needs no table")),
        Err(error) => {
            progress::warn(format_args!("{error}. The estimates of champion stand in for the exact values"));
            values_for(boards, Some(Reference::Champion))
        }
    }
}

/// Plays a game, assesses its first queries, and hands them over in recordings.
pub(super) struct Recorder {
    pub values: ValueFunction,
    /// The most queries of one recording, and of all together.
    pub length: usize,
    pub most_queries: u64,
}

impl Recorder {
    /// Even a game without a query gives one recording.
    pub fn play(
        &self,
        player: &mut dyn Player,
        deal: &Deal,
        limits: Limits,
        mut take: impl FnMut(Recording),
    ) -> Result<Side> {
        let (mut recording, mut turning_points) = (Recording::empty(0, deal.maze.clone()), TurningPoints::default());
        let meter = Meter::new(self.values.for_one_thread(), &deal.maze, |maze: &Maze, query, opinion, assessment| {
            if recording.steps.len() == self.length {
                let next = Recording::empty(recording.end(), maze.clone());
                take(std::mem::replace(&mut recording, next));
            }
            recording.steps.push(Step::new(query, opinion, assessment));
            turning_points.consider(recording.end(), &assessment);
        });
        let mut watcher = FirstQueries { watcher: meter, left: self.most_queries, end: deal.maze.clone() };
        let played = player.play(deal, limits, Some(&mut watcher))?;
        let (account, end) = (watcher.watcher.account, watcher.end.clone());
        drop(watcher);
        take(recording);
        Ok(Side { played, end, account, turning_points, remarks: Vec::new() })
    }
}

/// Shows a watcher the first queries only, and follows the rest to the end.
struct FirstQueries<W> {
    watcher: W,
    left: u64,
    end: Maze,
}

impl<W: Watcher> Watcher for FirstQueries<W> {
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>) {
        if self.left > 0 {
            self.left -= 1;
            self.watcher.see(maze, query, opinion);
        }
        self.end.act(query.action, query.direction);
    }
}
