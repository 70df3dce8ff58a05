//! The default leaf evaluation of `expectimax`, with its fitted numbers.

use crate::maze::{Cell, Maze};
use crate::policy::Settings;
use crate::policy::advisor::Change;
use crate::policy::constants::{Constant, Constants};
use crate::policy::planning::{FeeTable, Fees, Heuristic, HeuristicFit, Prices, Worths};

pub(super) const FIT: HeuristicFit = HeuristicFit {
    toll: 160.0,
    toll_per_open_cell: 0.13,
    toll_power: 1,
    fees: FeeTable {
        straight: Fees { firm: 11, loose: 21, ram: 18, dig: 5, place: 7, build: 44 },
        diagonal: Fees { firm: 21, loose: 28, ram: 36, dig: 15, place: 9, build: 48 },
    },
    worths: Worths {
        on_finish: -3.0,
        beside_finish: 8.58,
        two_from_finish: 7.5,
        per_stopper: 0.64,
        at_front: 20.8,
        per_cell_of_gap: 0.19,
        per_ring_behind: 0.419,
        scale_steep: 0.12,
        scale_base: 0.709,
        scale_shallow: 0.0642,
        scale_at_front: 2.8,
    },
};

pub(super) const IMPATIENCE: Impatience =
    Impatience { head_start: 2.66, head_start_per_blocked_cell: 0.3, per_open_cell: 0.134 };

/// How `impatience` becomes a penalty.
#[derive(Clone, Copy)]
pub(super) struct Impatience {
    /// Staying put counts as this many edits before the first.
    pub head_start: f32,
    /// What each unit of board size from 5 to 15 adds to the head start, on a board full of blocks.
    pub head_start_per_blocked_cell: f32,
    /// The share that each such unit adds to the whole penalty, on a board without blocks.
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

/// Values a position at the price of the piece's cell, less the worth of the blocks gained on the way.
#[derive(Clone)]
pub(super) struct HeuristicLeaf {
    pub prices: Prices,
    pub heuristic: Heuristic,
    impatience: f32,
    constants: Impatience,
    /// The penalty on this board before any edit, and what each edit adds to it.
    first_penalty: f32,
    penalty_per_edit: f32,
    /// Where the search starts, and the penalty for ending it there.
    ///
    /// A shallow search sees the risk of every move and not the cost of waiting, so the penalty grows with each edit.
    pub root: Cell,
    pub penalty: f32,
}

impl HeuristicLeaf {
    pub fn new(settings: &Settings) -> Self {
        let impatience = settings.number("impatience") as f32;
        let fit = FIT.replaced_by(settings);
        Self {
            prices: Prices::new(fit.fees),
            heuristic: Heuristic::new(fit, settings),
            impatience,
            constants: IMPATIENCE.replaced_by(settings),
            first_penalty: 0.0,
            penalty_per_edit: 0.0,
            root: Cell::new(1, 1),
            penalty: 0.0,
        }
    }

    /// Gets ready for a search from this position.
    pub fn follow(&mut self, maze: &Maze, change: Change) {
        if change == Change::NewGame {
            let Impatience { head_start, head_start_per_blocked_cell, per_open_cell } = self.constants;
            let length = (maze.size().clamp(5, 15) - 5) as f32;
            let openness = maze.board().openness();
            // Long, open lines make every move look riskier than it is.
            self.penalty_per_edit = self.impatience * (1.0 + per_open_cell * length * openness * openness);
            // Among many blocks moves are short, so one that goes wrong loses little.
            self.first_penalty =
                (head_start + head_start_per_blocked_cell * length * (1.0 - openness)) * self.penalty_per_edit;
        }
        if change == Change::Edited {
            self.penalty += self.penalty_per_edit;
        } else {
            if self.prices.update(maze) {
                self.heuristic.update(maze);
            }
            self.root = maze.piece();
            self.penalty = self.first_penalty;
        }
    }

    /// Gives the value of a cell other than the finish, before any credit.
    #[inline(always)]
    pub fn value_at(&self, cell: Cell) -> f32 {
        self.heuristic.at(self.prices.of(cell)) + self.penalty * f32::from(cell == self.root)
    }
}
