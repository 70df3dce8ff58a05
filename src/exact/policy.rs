//! The policies that can be solved.

use super::cache;
use super::chain::solve_fixed;
use super::problem::{LARGEST_SOLVED, Play, Problem};
use super::proof::Bounds;
use super::solved::solve_each;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze::{Coin, Die, Maze};

/// On the largest boards, fixed play with more blocks than this can reach millions of states.
const FEW_BLOCKS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExactPolicy {
    /// Optimal or random play, which is solved for every state at once.
    Tabled(Play),
    /// Play with one coin and one die, which is solved for the states that a game can reach.
    Fixed(Coin, Die),
}

impl ExactPolicy {
    /// Returns the policy's `kind`, as an experiment file names it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tabled(play) => play.name(),
            Self::Fixed(..) => "fixed",
        }
    }

    /// Whether the solver knows this maze's value already, or finds it in seconds.
    pub fn is_quick_to_solve(self, maze: &Maze) -> bool {
        if maze.size() != LARGEST_SOLVED {
            return maze.size() < LARGEST_SOLVED;
        }
        match self {
            Self::Tabled(play) => cache::has(Problem::new(play, maze.size(), maze.finish())),
            Self::Fixed(..) => maze.blocks() <= FEW_BLOCKS,
        }
    }

    /// The expected queries on each maze.
    pub fn solve(self, mazes: &[Maze], control: Control) -> Result<Vec<Bounds>> {
        match self {
            Self::Tabled(play) => solve_each(play, mazes, control),
            Self::Fixed(coin, die) => mazes.iter().map(|maze| solve_fixed(maze, coin, die, control)).collect(),
        }
    }
}
