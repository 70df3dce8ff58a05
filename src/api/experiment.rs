//! A checked experiment, and ways to play it.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{fmt, num::NonZeroUsize};

use super::{Environments, Game, Results, Teacher};
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::cancel;
use crate::engine::{Control, Engine, Event, PreparedPolicies, Tallies, default_threads};
use crate::job::pass::{ResumeOptions, RunPass, recheck};
use crate::job::run::{publish, thread_pool};
use crate::job::shown_games;
use crate::plan::{Plan, Shard};
use crate::policy::Registry;
use crate::report;
use crate::report::Findings;
use crate::store::{Inventory, Manifest};

type OnProgress = dyn Fn(u64, u64) -> ControlFlow<()> + Send + Sync;

/// An experiment that has been checked, from [`Lab::parse`](crate::Lab::parse), [`Lab::read`](crate::Lab::read) or an
/// [`ExperimentBuilder`](crate::ExperimentBuilder).
///
/// Playing it prints nothing, handles no signal, and gives the same results on any number of threads.
#[derive(Clone)]
pub struct Experiment {
    pub(super) plan: Plan,
    pub(super) registry: Registry,
    threads: usize,
    options: ResumeOptions,
    charts: bool,
    on_progress: Arc<OnProgress>,
}

impl Experiment {
    pub(super) fn parse(text: &Text, folder: &Path, registry: Registry) -> Result<Self> {
        let plan = Plan::parse(text, folder, &registry)?;
        let (options, on_progress) = (ResumeOptions::default(), Arc::new(|_, _| ControlFlow::Continue(())));
        Ok(Self { plan, registry, threads: default_threads(), options, charts: false, on_progress })
    }

    /// Plays on this many threads. The default, which 0 asks for too, is one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads).map_or_else(default_threads, usize::from), ..self }
    }

    /// Has [`play_into`](Self::play_into) discard the games that its folder holds, as `lab run --fresh` does.
    #[must_use]
    pub fn fresh(mut self, fresh: bool) -> Self {
        self.options.fresh = fresh;
        self
    }

    /// Has [`play_into`](Self::play_into) copy from another run the games that apply, as `lab run --reuse` does.
    #[must_use]
    pub fn reuse(mut self, run: impl AsRef<Path>) -> Self {
        self.options.reuse = Some(run.as_ref().to_owned());
        self
    }

    /// Has [`play_into`](Self::play_into) write the charts and `report.html` too, once the run is complete.
    #[must_use]
    pub fn charts(self, charts: bool) -> Self {
        Self { charts, ..self }
    }

    /// Calls `follow` with the games played so far and the most that there are to play, each policy's counting as one.
    ///
    /// It is called on the thread that plays the experiment, at least every 20 ms while games are under way. Once it
    /// breaks, they are abandoned, and playing fails with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    #[must_use]
    pub fn on_progress(self, follow: impl Fn(u64, u64) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { on_progress: Arc::new(follow), ..self }
    }

    /// Plays every game in memory.
    pub fn play(&self) -> Result<Results> {
        let (plan, policies) = (&self.plan, PreparedPolicies::all(&self.plan, &self.registry)?);
        self.cancellable(|| policies.prepare(plan))?;
        let (mut tallies, games) = (Tallies::new(plan), Manifest::new(plan.clone(), None).games_of_all_policies());
        let warnings = self.under_control(games, |control| {
            Engine { plan, shard: Shard::WHOLE, policies: &policies, control }.play(&mut tallies)?;
            recheck::check_persistent_bots(plan, control)
        })?;
        Ok(Results::new(Findings::new(crate::report::Results::of_tallies(plan.clone(), tallies.0)), warnings))
    }

    /// Plays into a run folder, as `lab run --no-charts` does: only the games that it lacks, and then the tables.
    ///
    /// Whatever stops it, the stored games are safe, and playing again goes on from them.
    pub fn play_into(&self, folder: impl AsRef<Path>) -> Result<Results> {
        let go_on = |_| (self.on_progress)(0, 0).continue_value().ok_or_else(Error::interrupted);
        let verify = |inventory: &mut Inventory| inventory.verify(&go_on);
        let manifest = Manifest::new(self.plan.clone(), None);
        let (mut pass, policies) = self.under_control(0, |control| {
            RunPass::open(manifest, folder.as_ref(), &self.options, &self.registry, &verify, control)
        })?;
        self.cancellable(|| policies.prepare(pass.work.plan()))?;
        if self.options.fresh {
            report::remove(folder.as_ref())?;
        }
        let (warnings, run) = self.under_control(pass.work.games_to_play(), |control| {
            let mut run = pass.play(&policies, control)?;
            pass.sample_bots(&mut run, false, control).map(|warnings| (warnings, run))
        })?;
        let charts = self.charts && run.manifest().complete;
        if charts {
            shown_games::store_those_of_bots(&run, &pass.lock, &AtomicBool::new(false))?;
        }
        let findings = thread_pool(self.threads)?.install(|| publish(&run, &pass.lock, charts, &self.registry))?;
        let warnings = [pass.work.warnings, warnings, pass.work.notes].concat();
        if run.manifest().complete { Ok(Results::new(findings, warnings)) } else { Err(Error::interrupted()) }
    }

    /// Deals a game of a suite, to be played query by query. It has the board and dice that every policy meets in it.
    ///
    /// Games are numbered from 0, and go on beyond the suite's `games`.
    pub fn game(&self, suite: &str, number: u64) -> Result<Game> {
        Ok(Game::new(&self.plan.dealer(self.plan.find_suite(suite)?).deal(number), self.plan.max_queries))
    }

    /// Deals the first `count` games of a suite, to be stepped together. Environment i goes on with game i + `count`.
    pub fn environments(&self, suite: &str, count: usize) -> Result<Environments> {
        Environments::new(&self.plan, self.plan.find_suite(suite)?, count)
    }

    /// One of its policies, to be asked about positions.
    pub fn teacher(&self, policy: &str) -> Result<Teacher> {
        Teacher::new(self, &self.plan.policies[self.plan.find_policy(policy)?])
    }

    /// Does set-up that may take minutes.
    pub(super) fn cancellable<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        cancel::watched(&|| (self.on_progress)(0, 0).is_break(), || thread_pool(self.threads)?.install(work))
    }

    fn under_control<T>(&self, games: u64, work: impl FnOnce(Control) -> T) -> T {
        let played = Cell::new(0);
        let notify = |event: Event| match event {
            Event::Played { games, .. } => played.set(played.get() + games),
            Event::Discarded { games } => played.set(played.get() - games),
            _ => {}
        };
        let is_cancelled = || (self.on_progress)(played.get(), games).is_break();
        work(Control { threads: self.threads, is_cancelled: &is_cancelled, notify: &notify })
    }
}

/// Shows it as an experiment file, with its sweeps expanded.
impl fmt::Debug for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plan.to_toml())
    }
}
