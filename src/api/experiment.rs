//! A checked experiment, and ways to play it.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use std::fmt;

use super::follower::{OnProgress, follow};
use super::{Environments, Game, Results, Teacher};
use crate::any_task::with_task;
use crate::base::control::default_threads;
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::engine::Engine;
use crate::plan::Plan;
use crate::policy::Registry;
use crate::publish::Reporter;
use crate::report;
use crate::report::Findings;
use crate::run::folder::Manifest;
use crate::run::{self, Destination, Rechecker, ResumeOptions, Task, play_in_memory};

/// An experiment that has been checked, from [`Lab::parse`](crate::Lab::parse), [`Lab::read`](crate::Lab::read) or an
/// [`ExperimentBuilder`](crate::ExperimentBuilder).
///
/// Playing it prints nothing, handles no signal, and gives the same results on any number of threads.
#[derive(Clone)]
pub struct Experiment {
    plan: Plan,
    /// Whether its text sets `max_queries`.
    sets_cap: bool,
    registry: Registry,
    threads: usize,
    options: ResumeOptions,
    charts: bool,
    on_progress: Arc<OnProgress>,
}

impl Experiment {
    pub(super) fn parse(text: &Text, folder: &Path, registry: Registry) -> Result<Self> {
        Ok(Self {
            plan: Plan::parse(text, folder, &registry)?,
            sets_cap: text.content.parse::<toml::Table>().is_ok_and(|keys| keys.contains_key("max_queries")),
            registry,
            threads: default_threads(),
            options: ResumeOptions::default(),
            charts: false,
            on_progress: Arc::new(|_, _| ControlFlow::Continue(())),
        })
    }

    /// Plays on this many threads. The default, which 0 asks for too, is one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: if threads == 0 { default_threads() } else { threads }, ..self }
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
        with_task!(self.plan.is_maze(), &self.registry, |task| self.play_task(task))
    }

    fn play_task<T: Task>(&self, task: &T) -> Result<Results> {
        let plan = &self.plan;
        let (run, warnings) = follow(self.threads, &*self.on_progress, |control| {
            let players = task.players(plan, &plan.pairings())?;
            control.in_pool(|| players.prepare(control))?;
            let progress = control.progress(Manifest::new(plan.clone(), None).games_of_all_policies(), "games");
            let mut run =
                play_in_memory::<T>(&Engine { progress: &*progress, ..Engine::new(plan, &*players, control) })?;
            let persistent = Vec::from_iter(plan.policy_ids().filter(|&policy| plan.policies[policy].is_persistent()));
            run.manifest.experiment.policies = Rechecker::new(task, &run, control).check_bots(&persistent);
            Ok(run)
        })?;
        Ok(Results::new(Findings::new(report::Results::of_memory(run)), warnings))
    }

    /// Plays into a run folder, as `lab run --no-charts` does: only the games that it lacks, and then the tables.
    ///
    /// Whatever stops it, the stored games are safe, and playing again goes on from them.
    pub fn play_into(&self, folder: impl AsRef<Path>) -> Result<Results> {
        with_task!(self.plan.is_maze(), &self.registry, |task| self.play_task_into(task, folder.as_ref()))
    }

    fn play_task_into<T: Task>(&self, task: &T, folder: &Path) -> Result<Results> {
        // A policy may change the working directory.
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder_name = Some(folder);
        let folder = &absolute(folder);
        let reuse = self.options.reuse.as_deref().map(absolute);
        let reporter = Reporter { registry: &self.registry, charts: self.charts, plays_bots: true, folder_name };
        let (finished, warnings) = follow(self.threads, &*self.on_progress, |control| {
            let destination = Destination {
                options: ResumeOptions { reuse, ..self.options.clone() },
                ..Destination::new(Manifest::starting(self.plan_for(folder)), folder)
            };
            run::play(task, destination, &reporter, control)
        })?;
        if !finished.run.manifest().complete {
            return Err(Error::interrupted());
        }
        Ok(Results::new(finished.report, [warnings, finished.notes].concat()))
    }

    /// A function's default cap depends on the suites, so it gives way to the cap of the folder's games. Otherwise adding
    /// a function, or a suite of larger boards, would rule those games out.
    fn plan_for(&self, folder: &Path) -> Plan {
        let mut plan = self.plan.clone();
        let has_default_cap = !self.sets_cap && !self.registry.functions().is_empty();
        if has_default_cap
            && !self.options.fresh
            && let Ok(stored) = Manifest::read(folder)
            && plan.question.within.iter().all(|&budget| budget <= stored.experiment.max_queries)
        {
            plan.max_queries = stored.experiment.max_queries;
        }
        plan
    }

    /// Deals a game of a suite, to be played query by query. It has the board and dice that every policy meets in it.
    ///
    /// Games are numbered from 0, and go on beyond the suite's `games`.
    pub fn game(&self, suite: &str, number: u64) -> Result<Game> {
        self.plan.require_maze()?;
        Ok(Game::new(&self.plan.dealer(self.plan.find_suite(suite)?).deal(number), self.plan.max_queries))
    }

    /// Deals `count` training games on a suite's kind of boards, to be stepped together.
    ///
    /// Unless the experiment sets `max_queries`, they have the default cap of a [`BatchPolicy`](crate::BatchPolicy).
    pub fn environments(&self, suite: &str, count: usize) -> Result<Environments> {
        let plan = &self.plan;
        plan.require_maze()?;
        let max_queries = if self.sets_cap { plan.max_queries } else { plan.cap_for_agents() };
        Environments::new(&plan.suites[plan.find_suite(suite)?], plan.seed, max_queries, count)
    }

    /// One of its policies, to be asked about positions.
    pub fn teacher(&self, policy: &str) -> Result<Teacher> {
        self.plan.require_maze()?;
        let spec = &self.plan.policies[self.plan.find_policy(policy)?];
        Teacher::new(spec, &self.registry, self.plan.seed, self.threads, Arc::clone(&self.on_progress))
    }
}

/// Shows it as an experiment file, with its sweeps expanded.
impl fmt::Debug for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plan.to_toml())
    }
}
