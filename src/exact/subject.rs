//! The policies that can be solved.

use super::chain::solve_fixed;
use super::problem::Play;
use super::proof::Bounds;
use super::solved::solve_each;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::maze::{Coin, Die, Maze};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// Solved for every state at once.
    Tabled(Play),
    /// Solved for the states that a game can reach.
    Fixed(Coin, Die),
}

impl Subject {
    /// Its kind of policy.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tabled(play) => play.name(),
            Self::Fixed(..) => "fixed",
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
