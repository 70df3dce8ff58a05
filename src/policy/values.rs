//! The value function that luck and regret are measured by.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::advisor::{Advisor, Change};
use super::champion::champion;
use super::learned::{Learned, Weights};
use super::opinion::Outcomes;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::exact::{self, Solutions};
use crate::maze::{Boards, MAX_SIZE, Maze};

/// Tables up to this size take a second to solve.
pub(super) const LARGEST_SOLVED_QUICKLY: usize = 4;

/// Gives the value after each action in each direction. It is asked about the positions of a game in order.
pub(crate) trait Values: FnMut(&Maze, Change) -> Outcomes + Send {}

impl<V: FnMut(&Maze, Change) -> Outcomes + Send> Values for V {}

/// The policy whose values the choices of others are judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Reference {
    Optimal,
    Champion,
}

impl Reference {
    /// Picks `optimal` if these boards need no long solve, and otherwise `champion`.
    pub fn default_for(boards: &Boards) -> Self {
        if exact::is_cached_above(LARGEST_SOLVED_QUICKLY, boards) { Self::Optimal } else { Self::Champion }
    }

    pub const fn name(self) -> &'static str {
        ["optimal", "champion"][self as usize]
    }

    pub fn is_estimate(self) -> bool {
        self == Self::Champion
    }
}

/// Values small boards exactly, middling ones by the search of `champion`, and the rest by that of `learned`.
/// Its clones share their solved tables.
#[derive(Clone)]
pub(crate) struct ValueFunction {
    /// The largest board sizes that get exact values, and the search of `champion`.
    largest_exact: usize,
    largest_searched: usize,
    exact: Arc<Mutex<Solutions>>,
}

impl ValueFunction {
    /// Gives the value function for a run's stored luck, which has to be cheap and the same on every machine.
    pub fn for_luck() -> Self {
        Self { largest_exact: LARGEST_SOLVED_QUICKLY, largest_searched: 6, exact: Arc::default() }
    }

    /// Gives the reference's value function, prepared for these boards. `optimal` refuses those that are too large to
    /// solve.
    pub fn of(reference: Reference, boards: &Boards, control: Control) -> Result<Self> {
        let largest_exact = if reference == Reference::Optimal { MAX_SIZE } else { 0 };
        let function = Self { largest_exact, largest_searched: MAX_SIZE, exact: Arc::default() };
        function.prepare(boards, control)?;
        Ok(function)
    }

    pub(super) fn prepare(&self, boards: &Boards, control: Control) -> Result<()> {
        match boards {
            Boards::Given(mazes) => {
                let solvable = mazes.iter().filter(|maze| maze.size() <= self.largest_exact);
                self.exact().cover(&Boards::Given(solvable.cloned().collect()), control)
            }
            generated if generated.sizes()[0] <= self.largest_exact => self.exact().cover(generated, control),
            _ => Ok(()),
        }
    }

    pub fn for_one_thread(&self) -> impl Values + use<> {
        let exact = self.exact().clone();
        let largest_searched = self.largest_searched;
        let mut searched = None;
        let mut learned = None;
        move |maze: &Maze, change: Change| match exact.get(maze) {
            Some(solved) => solved.outcomes(maze),
            None if maze.size() <= largest_searched => {
                searched.get_or_insert_with(|| champion(Weights::built_in(), 2)).outcomes(maze, change)
            }
            None => learned.get_or_insert_with(|| Learned::new(Weights::built_in())).outcomes(maze, change),
        }
    }

    fn exact(&self) -> MutexGuard<'_, Solutions> {
        self.exact.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
