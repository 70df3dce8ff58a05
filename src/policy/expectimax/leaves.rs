//! The leaf evaluations that `expectimax` can be given.

use fearless_simd::Simd;

use super::fit::Fit;
use super::lanes;
use super::search::Leaf;
use crate::maze::{Cell, Effect, Maze};
use crate::policy::advisor::Change;
use crate::policy::constants::{Constant, Constants};
use crate::policy::learned::GameTracker;
use crate::policy::planning::Heuristic;
use crate::policy::{Opinion, Settings};

/// How `impatience` becomes a penalty.
#[derive(Clone, Copy)]
pub(super) struct Impatience {
    /// Staying put counts as this many edits before the first.
    pub head_start: f32,
    /// What each cell of size from 5 to 15 adds to the head start, on a board full of blocks.
    pub head_start_per_blocked_cell: f32,
    /// The share that each of those cells adds to the whole penalty, on a board without blocks.
    pub per_open_cell: f32,
}

impl Constants for Impatience {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let fields = [
            ("head_start", &mut self.head_start, 100.0),
            ("head_start_per_blocked_cell", &mut self.head_start_per_blocked_cell, 10.0),
            ("per_open_cell", &mut self.per_open_cell, 10.0),
        ];
        fields.map(|(name, value, most)| (format!("impatience_{name}"), Constant::Real(value, [0.0, most]))).into()
    }
}

/// The price of the piece's cell, less the worth of the blocks gained on the way.
#[derive(Clone)]
pub(super) struct HeuristicLeaf {
    pub heuristic: Heuristic,
    impatience: f32,
    constants: Impatience,
    /// On this board: the penalty before any edit, and what each adds.
    first_penalty: f32,
    penalty_per_edit: f32,
    /// Where the search starts, and the penalty for ending it there.
    ///
    /// A shallow search sees the risk of every move and not the cost of waiting, so the penalty grows with each edit.
    pub root: Cell,
    pub penalty: f32,
}

impl HeuristicLeaf {
    pub fn new(fit: Fit, settings: &Settings) -> Self {
        let impatience = settings.number("impatience") as f32;
        Self {
            heuristic: Heuristic::new(fit.heuristic, settings),
            impatience,
            constants: fit.penalty.replaced_by(settings),
            first_penalty: 0.0,
            penalty_per_edit: 0.0,
            root: Cell::new(1, 1),
            penalty: 0.0,
        }
    }

    /// Of a cell other than the finish, before any credit.
    #[inline(always)]
    pub fn value_at(&self, cell: Cell) -> f32 {
        self.heuristic.at(cell) + self.penalty * f32::from(cell == self.root)
    }
}

impl Leaf for HeuristicLeaf {
    fn prepare(&mut self, maze: &Maze, change: Change) {
        if change == Change::NewGame {
            let Impatience { head_start, head_start_per_blocked_cell, per_open_cell } = self.constants;
            let (length, openness) = ((maze.size().clamp(5, 15) - 5) as f32, maze.board().openness());
            // Long, open lines make every move look riskier than it is.
            self.penalty_per_edit = self.impatience * (1.0 + per_open_cell * length * openness * openness);
            // Among many blocks moves are short, so one that goes wrong loses little.
            self.first_penalty =
                (head_start + head_start_per_blocked_cell * length * (1.0 - openness)) * self.penalty_per_edit;
        }
        if change == Change::Edited {
            self.penalty += self.penalty_per_edit;
        } else {
            self.heuristic.update(maze);
            (self.root, self.penalty) = (maze.piece(), self.first_penalty);
        }
    }

    #[inline(always)]
    fn value_after(&mut self, _: &Maze, credit: f32, effect: Effect) -> f32 {
        self.value_at(effect.piece) - (credit + self.credit(effect))
    }

    fn shortcut(&self, maze: &Maze, credit: f32, depth: u8) -> Option<Opinion> {
        let unit = crate::base::vector::unit().filter(|_| depth <= 2)?;
        Some(unit.vectorize(
            #[inline(always)]
            || lanes::opinion(unit, self, maze, credit, depth),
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
