//! A policy that is asked about single positions.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::follower::{OnProgress, follow};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::streams::Rng;
use crate::base::text::quoted;
use crate::exact::{Play, Solved};
use crate::maze::{Boards, Cell, Decision, Maze};
use crate::plan::PolicySpec;
use crate::policy::{Policy, PolicyFactory, Registry};

/// A policy to learn from, from [`Experiment::teacher`](crate::Experiment::teacher). It takes each position for the start of a game.
///
/// Whatever needs an exact table solves it or reads it from the cache, which [`Experiment::on_progress`](crate::Experiment::on_progress) can cancel.
///
/// ```
/// let experiment = maze_lab::Lab::new().experiment().suite("small").policy("mdp").build()?;
/// let (mut teacher, game) = (experiment.teacher("mdp")?, experiment.game("small", 0)?);
/// let (best, costs) = (teacher.decide(game.maze())?, teacher.costs(game.maze())?);
/// assert!(costs.iter().all(|&cost| costs[best.number()] <= cost));
/// # Ok::<(), maze_lab::Error>(())
/// ```
pub struct Teacher {
    threads: usize,
    on_progress: Arc<OnProgress>,
    kind: String,
    factory: Arc<dyn PolicyFactory>,
    policy: Box<dyn Policy>,
    rng: Rng,
    /// The sizes and finishes that the policy has been prepared for.
    prepared: HashSet<(usize, Cell)>,
    tables: HashMap<(usize, Cell), Solved>,
}

impl Teacher {
    pub(super) fn new(
        spec: &PolicySpec,
        registry: &Registry,
        seed: u64,
        threads: usize,
        on_progress: Arc<OnProgress>,
    ) -> Result<Self> {
        let factory = spec.factory(registry)?;
        let policy = factory.policy().ok_or_else(|| {
            Error::input(format!("the kind {} plays whole games only; name a built-in one", quoted(&spec.kind)))
        })?;
        Ok(Self {
            threads,
            on_progress,
            kind: spec.kind.clone(),
            factory,
            policy,
            rng: Rng::from_seed(seed),
            prepared: HashSet::new(),
            tables: HashMap::new(),
        })
    }

    /// Takes its random choices from this seed from now on.
    pub fn reseed(&mut self, seed: u64) {
        self.rng = Rng::from_seed(seed);
    }

    /// What it would choose. Its random choices come from the experiment's seed. A won position gets decision 0.
    pub fn decide(&mut self, maze: &Maze) -> Result<Decision> {
        if maze.is_won() {
            return Ok(Decision::ALL[0]);
        }
        self.begin(maze)?;
        let coin = self.policy.choose_coin(maze, &mut self.rng);
        Ok(Decision::new(coin, |face| self.policy.choose_die(maze, face, &mut self.rng)))
    }

    /// What it expects each of [`Decision::ALL`] to cost, in the unit of its [`Opinion`](crate::Opinion). In a won
    /// position all cost 0.
    pub fn costs(&mut self, maze: &Maze) -> Result<[f32; 8]> {
        if maze.is_won() {
            return Ok([0.0; 8]);
        }
        self.begin(maze)?;
        // A copy of the stream, so that asking for costs changes no later decision.
        let mut rng = self.rng.clone();
        let coin = self.policy.choose_coin(maze, &mut rng);
        self.policy.choose_die(maze, coin.faces()[0], &mut rng);
        let opinion = self.policy.opinion().ok_or_else(|| {
            Error::input(format!("{} weighs no costs; ask one that does, such as `mdp`", quoted(&self.kind)))
        })?;
        Ok(Decision::ALL.map(|decision| {
            decision.coin().faces().iter().map(|&face| opinion.die_cost(face, decision.die(face))).sum::<f32>() / 2.0
        }))
    }

    /// The queries that it is expected to need from here. Only `optimal` and `random` have them, up to 5 × 5.
    pub fn exact_value(&mut self, maze: &Maze) -> Result<f64> {
        let play =
            [Play::Optimal, Play::Random].into_iter().find(|play| play.name() == self.kind).ok_or_else(|| {
                Error::input(format!("{} has no exact values; ask `optimal` or `random`", quoted(&self.kind)))
            })?;
        if maze.is_won() {
            return Ok(0.0);
        }
        let (size, finish) = (maze.size(), maze.finish());
        let solved = match self.tables.entry((size, finish)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(none) => none.insert(
                follow(self.threads, &*self.on_progress, |control| Solved::new(play, size, finish, control))?.0,
            ),
        };
        Ok(solved.value(maze))
    }

    fn begin(&mut self, maze: &Maze) -> Result<()> {
        let goal = (maze.size(), maze.finish());
        if !self.prepared.contains(&goal) {
            let factory = &self.factory;
            let boards = Boards::single(maze.clone());
            factory.admit(&boards)?;
            if factory.is_slow_to_prepare(&boards) {
                follow(self.threads, &*self.on_progress, |control| factory.prepare(&boards, control))?;
            } else {
                factory.prepare(&boards, Control::unwatched(self.threads))?;
            }
            self.prepared.insert(goal);
        }
        self.policy.begin(maze);
        Ok(())
    }
}
