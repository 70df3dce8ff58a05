//! A suite's games as a batch of environments, for training agents.

mod saved;

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::maze::{Action, Boards, Deal, Dealer, Decision, Direction, EpisodeStatus, Episodes, Maze, PLANES};
use crate::plan::Suite;

const MOST_ENVIRONMENTS: usize = 1_000_000;

/// Games that are stepped together, from [`Experiment::environments`](crate::Experiment::environments). They are for
/// training, so no experiment has their games, unless you ask for [`experiment_games`](Self::experiment_games).
///
/// ```
/// use maze_lab::{Decision, Lab, EpisodeStatus};
///
/// let experiment = Lab::new().experiment().suite("small").policy("random").build()?;
/// let mut environments = experiment.environments("small", 64)?;
/// while !environments.statuses().contains(&EpisodeStatus::Won) {
///     environments.step(&[Decision::ALL[3]; 64]);
/// }
/// let mut observations = vec![0; 64 * 3 * 5 * 5];
/// environments.observe(&mut observations);
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[derive(Clone)]
pub struct Environments {
    size: usize,
    max_queries: u64,
    suite: Suite,
    experiment_games: bool,
    episodes: Episodes,
    statuses: Vec<EpisodeStatus>,
    throws: Vec<Option<(Action, Direction)>>,
    queues: Vec<Queue>,
    /// The seed that was last given, since making its dealer takes longer than dealing.
    last_seeded: (u64, Arc<Dealer>),
    /// A buffer that each deal reuses.
    deal: Deal,
}

/// The games that one environment has yet to play.
#[derive(Clone)]
struct Queue {
    seed: u64,
    dealer: Arc<Dealer>,
    next: u64,
    stride: u64,
}

impl Environments {
    pub(super) fn new(suite: &Suite, seed: u64, max_queries: u64, count: usize) -> Result<Self> {
        if !(1..=MOST_ENVIRONMENTS).contains(&count) {
            let most = grouped(MOST_ENVIRONMENTS as u64);
            return Err(Error::input(format!("ask for 1 to {most} environments, not {count}")));
        }
        let size = common_size(suite.boards())?;
        let dealer = new_dealer(suite, seed, false);
        let deal = dealer.deal(0);
        let queue = |next| Queue { seed, dealer: Arc::clone(&dealer), next, stride: count as u64 };
        let mut environments = Self {
            size,
            max_queries,
            suite: suite.clone(),
            experiment_games: false,
            episodes: Episodes::new(count, &deal, max_queries),
            statuses: vec![EpisodeStatus::Dealt; count],
            throws: vec![None; count],
            queues: (0..count as u64).map(queue).collect(),
            last_seeded: (seed, dealer),
            deal,
        };
        for index in 0..count {
            environments.deal(index);
        }
        Ok(environments)
    }

    /// Starts again with the boards and dice that every policy meets in an experiment with the latest seed: of N
    /// environments, number i plays games i, i + N and so on. An agent that trains on them is flattered by its verdict.
    #[must_use]
    pub fn experiment_games(mut self) -> Self {
        let seed = self.last_seeded.0;
        self.experiment_games = true;
        self.last_seeded = (seed, new_dealer(&self.suite, seed, true));
        let count = self.queues.len();
        for index in 0..count {
            self.reseed(index, seed, index as u64, count as u64);
        }
        self
    }

    /// The number of rows, and of columns, of every board.
    pub fn size(&self) -> usize {
        self.size
    }

    /// What the last step did to each environment.
    pub fn statuses(&self) -> &[EpisodeStatus] {
        &self.statuses
    }

    /// What the coin and the die showed in each environment's last step.
    ///
    /// It is `None` for one that has just been dealt a game, or been restored by [`from_bytes`](Self::from_bytes).
    pub fn throws(&self) -> &[Option<(Action, Direction)>] {
        &self.throws
    }

    /// Makes a query in each environment. One whose game is over deals its next game instead.
    ///
    /// # Panics
    ///
    /// Unless there is a decision for each environment.
    pub fn step(&mut self, decisions: &[Decision]) {
        assert_eq!(decisions.len(), self.statuses.len(), "each environment takes one decision");
        let mut over = Vec::new();
        self.episodes.step(decisions, &mut self.statuses, &mut self.throws, &mut over);
        for index in over {
            self.deal(index);
        }
    }

    /// Starts the next game of one environment.
    ///
    /// # Panics
    ///
    /// If there is no environment of that index. So does [`reseed`](Self::reseed).
    pub fn deal(&mut self, index: usize) {
        let queue = &mut self.queues[index];
        queue.dealer.deal_over(&mut self.deal, queue.next);
        queue.next = queue.next.wrapping_add(queue.stride);
        self.episodes.start(index, &self.deal, self.max_queries);
        self.statuses[index] = EpisodeStatus::Dealt;
        self.throws[index] = None;
    }

    /// Has one environment play the games `first`, `first + stride` and so on of another seed, and starts the first.
    pub fn reseed(&mut self, index: usize, seed: u64, first: u64, stride: u64) {
        self.queues[index] = self.queue(seed, first, stride);
        self.deal(index);
    }

    fn queue(&mut self, seed: u64, next: u64, stride: u64) -> Queue {
        if self.last_seeded.0 != seed {
            self.last_seeded = (seed, new_dealer(&self.suite, seed, self.experiment_games));
        }
        Queue { seed, dealer: Arc::clone(&self.last_seeded.1), next, stride }
    }

    /// Writes each environment's [observation](Maze::observe), one after another.
    ///
    /// # Panics
    ///
    /// Unless `out` has 3 × n × n bytes for each.
    pub fn observe(&self, out: &mut [u8]) {
        assert_eq!(out.len(), self.statuses.len() * PLANES * self.size * self.size, "each has 3 × n × n bytes");
        self.episodes.observe(self.size, out);
    }
}

fn new_dealer(suite: &Suite, seed: u64, experiment_games: bool) -> Arc<Dealer> {
    let new = if experiment_games { Dealer::new } else { Dealer::for_training };
    Arc::new(new(seed, suite.boards().clone(), suite.repeats))
}

/// Refuses boards whose observations would differ in shape, or whose games could end before their first step.
fn common_size(boards: &Boards) -> Result<usize> {
    let can_start_won = match boards {
        Boards::Given(mazes) => mazes.iter().any(Maze::is_won),
        Boards::Scatter { ends, .. } | Boards::Corridors { ends, .. } => {
            ends.start.is_some() && ends.start == ends.finish
        }
    };
    match boards.sizes()[..] {
        _ if can_start_won => Err(Error::input("a game that starts on its finish has no step; move one of the two")),
        [size] => Ok(size),
        ref sizes => Err(Error::input(format!(
            "the boards have the sizes {sizes:?}, and observations have one shape; give each size a folder of its own"
        ))),
    }
}
