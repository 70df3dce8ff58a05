//! The leaf evaluations that `expectimax` can be given.

use fearless_simd::Simd;

use super::heuristic_leaf::HeuristicLeaf;
use super::lanes;
use super::search::Leaf;
use crate::maze::{Effect, Maze};
use crate::policy::Outcomes;
use crate::policy::advisor::Change;
use crate::policy::learned::GameTracker;

impl Leaf for HeuristicLeaf {
    fn prepare(&mut self, maze: &Maze, change: Change) {
        self.follow(maze, change);
    }

    #[inline(always)]
    fn value_after(&mut self, _: &Maze, credit: f32, effect: Effect) -> f32 {
        self.value_at(effect.piece) - (credit + self.credit(effect))
    }

    fn shortcut(&self, maze: &Maze, credit: f32, depth: u8) -> Option<Outcomes> {
        if depth > 2 {
            return None;
        }
        let unit = crate::base::vector::unit()?;
        Some(unit.vectorize(
            #[inline(always)]
            || lanes::outcomes(unit, self, maze, credit, depth),
        ))
    }

    #[inline(always)]
    fn credit(&self, effect: Effect) -> f32 {
        self.heuristic.worth.gained_by(effect)
    }
}

/// The value network of `learned`.
impl Leaf for GameTracker {
    fn prepare(&mut self, maze: &Maze, change: Change) {
        self.follow(maze, change);
    }

    fn value_after(&mut self, maze: &Maze, _: f32, effect: Effect) -> f32 {
        self.value_of(maze, effect)
    }
}
