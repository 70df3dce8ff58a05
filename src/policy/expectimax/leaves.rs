//! The leaf evaluations that `expectimax` can be given.

use super::search::Leaf;
use crate::maze::{Cell, Effect, Maze};
use crate::policy::Settings;
use crate::policy::advisor::Change;
use crate::policy::learned::Follower;
use crate::policy::planning::Estimate;

/// The price of the piece's cell, less the worth of the blocks gained on the way.
#[derive(Clone)]
pub(super) struct Priced {
    estimate: Estimate,
    impatience: f32,
    /// What each edit adds to the fine on this board.
    fine_per_edit: f32,
    /// Where the search starts, and the fine for ending it there.
    ///
    /// A shallow search sees the risk of every move and not the cost of waiting, so the fine grows with each edit.
    home: Cell,
    fine: f32,
}

impl Priced {
    pub fn new(settings: &Settings) -> Self {
        let impatience = settings.number("impatience") as f32;
        Self { estimate: Estimate::new(settings), impatience, fine_per_edit: 0.0, home: Cell::new(1, 1), fine: 0.0 }
    }
}

impl Leaf for Priced {
    fn prepare(&mut self, maze: &Maze, change: Change) {
        if change == Change::NewGame {
            // Long, open lines make every move look riskier than it is.
            let (length, openness) = ((maze.size().clamp(5, 15) - 5) as f32, maze.board().openness());
            self.fine_per_edit = self.impatience * (1.0 + 0.3 * length * openness * openness);
        }
        if change == Change::Edited {
            self.fine += self.fine_per_edit;
        } else {
            self.estimate.update(maze);
            (self.home, self.fine) = (maze.piece(), 3.0 * self.fine_per_edit);
        }
    }

    #[inline(always)]
    fn value_after(&mut self, _: &Maze, credit: f32, effect: Effect) -> f32 {
        let fine = if effect.piece == self.home { self.fine } else { 0.0 };
        self.estimate.from(effect.piece) + fine - (credit + self.credit(effect))
    }

    #[inline(always)]
    fn credit(&self, effect: Effect) -> f32 {
        self.estimate.worth.gained_by(effect)
    }
}

/// The value network of `learned`.
impl Leaf for Follower {
    fn prepare(&mut self, maze: &Maze, change: Change) {
        self.follow(maze, change);
    }

    fn value_after(&mut self, maze: &Maze, _: f32, effect: Effect) -> f32 {
        self.value_of(maze, effect)
    }
}
