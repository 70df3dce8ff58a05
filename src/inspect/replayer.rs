//! The one replayer: it plays a policy's games of a run again, and checks them against the stored ones.

use std::sync::Arc;

use crate::base::control::{Control, Progress};
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::base::text::{counted, grouped, quoted};
use crate::engine::{Batch, Engine, FailureWarnings, Games, Stretch};
use crate::maze::{Boards, Deal, Played};
use crate::maze_task::{MazePlayers, MazeRun, Tally};
use crate::plan::{Plan, PolicyId, PolicySpec, Slot, SuiteId};
use crate::policy::external::Bot;
use crate::policy::{Limits, Player, PolicyFactory, Reference, Registry};
use crate::run::GameResult;

/// One policy, as it is now, on one suite of a run. Unlike a run, it lets a bot play whose files have changed.
pub(crate) struct Replayer {
    /// The run's suites and settings, with the policy alone.
    plan: Plan,
    suite: SuiteId,
    factory: Arc<dyn PolicyFactory>,
}

/// How the games went, and how they stand to the stored ones.
pub(crate) struct Replayed {
    pub tally: Tally,
    /// What to tell the reader, if some games depart from the stored ones, or a bot's cannot be checked.
    pub departure: Option<String>,
    /// A policy that is no bot played differently from its stored games, although it must be repeatable.
    pub is_contradicted: bool,
}

impl Replayer {
    pub fn new(plan: &Plan, suite: SuiteId, policy: &PolicySpec, registry: &Registry) -> Result<Self> {
        match policy.program(registry)? {
            Some(bot) => Ok(Self::of_bot(plan, suite, policy, bot)),
            None => Ok(Self { plan: plan.with_only(policy), suite, factory: policy.factory(registry)? }),
        }
    }

    /// Has this program play in the policy's place.
    pub fn of_bot(plan: &Plan, suite: SuiteId, policy: &PolicySpec, bot: Bot) -> Self {
        Self { plan: plan.with_only(policy), suite, factory: Arc::new(bot) }
    }

    /// The same policy and games, with another cap.
    pub fn capped_at(&self, max_queries: u64) -> Self {
        Self { plan: Plan { max_queries, ..self.plan.clone() }, suite: self.suite, factory: Arc::clone(&self.factory) }
    }

    pub fn policy(&self) -> &PolicySpec {
        &self.plan.policies[0]
    }

    pub fn deal(&self, game: u64) -> Deal {
        self.plan.dealer(self.suite).deal(game)
    }

    /// Whether the policy would have to solve a table for minutes before it could play this game.
    pub fn needs_long_solve(&self, deal: &Deal) -> bool {
        let boards = Boards::single(deal.maze.clone());
        self.factory.is_slow_to_prepare(&boards) && Reference::default_for(&boards).is_estimate()
    }

    /// A player that is ready for one game.
    pub fn player(&self, deal: &Deal, control: Control) -> Result<Box<dyn Player>> {
        if !self.factory.is_external() {
            let boards = Boards::single(deal.maze.clone());
            let ready = self.factory.admit(&boards).and_then(|()| self.factory.prepare(&boards, control));
            ready.map_err(|error| self.policy().blame(error))?;
        }
        Ok(self.factory.player())
    }

    /// Refuses, at once, a policy that could not play the suite.
    pub fn admit(&self) -> Result<()> {
        self.factory.admit(self.plan.suites[self.suite].boards()).map_err(|error| self.policy().blame(error))
    }

    /// Does the policy's set-up for the suite. That may take minutes, and Ctrl-C ends the lab at once meanwhile.
    pub fn prepare(&self, control: Control) -> Result<()> {
        let prepared = self.factory.prepare(self.plan.suites[self.suite].boards(), control);
        prepared.map_err(|error| self.plan.blame(self.suite, PolicyId(0), error))
    }

    pub fn warn_if_changed(&self, control: Control) {
        if let Some(file) = self.policy().files().changed() {
            control.warn(format_args!("{} has changed since the run", file.display()));
        }
    }

    /// The likely cause of a game that departs from the stored one, as a sentence.
    pub fn why_it_departs(&self) -> &'static str {
        if self.factory.is_external() {
            "A bot repeats only if it is unchanged and takes all its randomness from LAB_SEED."
        } else if self.policy().is_function {
            "The function has changed since the run, or it has randomness of its own."
        } else {
            "The policy, a file that it reads, or the row has changed since the run."
        }
    }

    /// Plays the games through `play`, and hands what it gives for each to `take`, in order. Call `prepare` first.
    pub fn play_each<R: Send>(
        &self,
        games: Games,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<R> + Sync,
        progress: &dyn Progress,
        on_failure: &dyn Fn(&Failure),
        take: &mut dyn FnMut(u64, R) -> Result<()>,
        control: Control,
    ) -> Result<()> {
        let players = MazePlayers::watching(&self.plan, self.suite, Arc::clone(&self.factory), play);
        let on_failure = |_, _, failure: &Failure| {
            on_failure(failure);
            Ok(())
        };
        let engine = Engine { progress, on_failure: &on_failure, ..Engine::new(&self.plan, &players, control) };
        let mut take_all = |batch: Batch<R>| {
            batch.games.into_iter().zip(batch.results).try_for_each(|(game, result)| take(game, result))
        };
        control.without_exit(|| engine.for_each_batch(&[Stretch::alone(self.suite, games)], &mut take_all))
    }

    /// Plays the first `games` through `play`, checks each against the `slot` of the `run`, and hands what `play` notes
    /// of it to `take`, in order.
    pub fn watch<N: Send>(
        &self,
        (run, slot): (&MazeRun, Slot),
        games: u64,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<(Played, N)> + Sync,
        take: &mut dyn FnMut(u64, N),
        control: Control,
    ) -> Result<Replayed> {
        self.prepare(control)?;
        let progress = control.progress(games, "games");
        let warnings = FailureWarnings::new(&self.plan, control);
        let on_failure = |failure: &Failure| warnings.warn(self.suite, PolicyId(0), failure);

        let stored = run.games_of(self.suite, slot);
        let mut rows = run.has_rows().then(|| run.rows()).transpose()?;
        let mut tally = Tally::of_suite(&self.plan, self.suite);
        let mut checked = 0;
        let mut departed = Vec::new();
        let mut check = |game: u64, (played, note): (Played, N)| {
            if let Some(rows) = &mut rows
                && stored.contains(game)
            {
                checked += 1;
                if rows.game(self.suite, game)?.of(slot).is_some_and(|stored| !stored.is_same_game(&played)) {
                    departed.push(game);
                }
            }
            tally.add(game, &[played]);
            take(game, note);
            Ok(())
        };
        self.play_each(Games::numbered(0..games), play, &*progress, &on_failure, &mut check, control)?;

        // Without rows, the tallies can be compared, provided that they count exactly the same games.
        let checks_tally = rows.is_none() && stored.len() == games && stored.end() == games;
        let how = if let Some(first) = departed.first() {
            Some(format!(
                "in {} of {}, first in game {first}",
                grouped(departed.len() as u64),
                counted(checked, "game")
            ))
        } else if checks_tally && !tally.policy(0).has_same_results(run.tally(self.suite).policy(slot.0)) {
            Some("by their tallies".to_owned())
        } else {
            None
        };
        let is_contradicted = how.is_some() && !self.factory.is_external();
        let departure = self.departure(how, if checks_tally { 0 } else { games - checked });
        if let Some(departure) = &departure {
            control.warn(departure);
        }
        Ok(Replayed { tally, departure, is_contradicted })
    }

    /// Says `how` the games depart from the stored ones, or else that some of a bot's were left `unchecked`.
    fn departure(&self, how: Option<String>, unchecked: u64) -> Option<String> {
        let policy = quoted(&self.policy().name);
        let suite = quoted(&self.plan.suites[self.suite].name);
        if let Some(how) = how {
            let cause = self.why_it_departs();
            return Some(format!(
                "On suite {suite}, {policy} departs from its stored games {how}, and is shown as it now plays. {cause}"
            ));
        }
        if !self.factory.is_external() || unchecked == 0 {
            return None;
        }
        let changed =
            self.policy().files().changed().map(|file| format!(" {} has changed since the run.", file.display()));
        Some(format!(
            "On suite {suite}, {policy} is shown as it now plays: this folder has no row to check {} against.{}",
            counted(unchecked, "game"),
            changed.unwrap_or_default()
        ))
    }
}
