//! The heuristic estimate of the queries left, which `mdp` and `expectimax` use where their models end.

use super::{BlockWorth, FeeTable, Prices, Worths};
use crate::maze::{Cell, Maze};
use crate::policy::constants::{Constant, Constants};
use crate::policy::{Parameter, Settings};

/// A missed win costs less on a smaller board, so below this size the toll shrinks in proportion.
const SIZE_OF_FULL_TOLL: usize = 10;

/// The fitted numbers of the heuristic, which suit one policy.
#[derive(Clone, Copy)]
pub(crate) struct HeuristicFit {
    /// The default of the parameter `toll`.
    pub toll: f64,
    /// The share of the toll that each unit of board size above 10 adds, on a board without blocks.
    pub toll_per_open_cell: f32,
    pub fees: FeeTable,
    pub worths: Worths,
}

impl Constants for HeuristicFit {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let toll = ("toll_per_open_cell".to_owned(), Constant::Real(&mut self.toll_per_open_cell, [0.0, 1.0]));
        self.fees.fields().into_iter().chain(self.worths.fields()).chain([toll]).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Heuristic {
    pub prices: Prices,
    pub worth: BlockWorth,
    toll_per_open_cell: f32,
    /// The toll as the parameter sets it, and as it is scaled for the present board.
    full_toll: f32,
    pub toll: f32,
}

impl Heuristic {
    pub fn parameters(toll: f64) -> [Parameter; 2] {
        [
            Parameter::number(
                "toll",
                toll,
                [0.0, 1000.0],
                "Queries added to the price of every cell but the finish; less below size 10",
            ),
            Parameter::number("keep", 1.0, [0.0, 100.0], "The weight of blocks left near the finish; 0 ignores them"),
        ]
    }

    pub fn new(fit: HeuristicFit, settings: &Settings) -> Self {
        let HeuristicFit { fees, worths, toll_per_open_cell, .. } = fit.replaced_by(settings);
        let toll = settings.number("toll") as f32;
        let keep = settings.number("keep") as f32;
        let worth = BlockWorth::new(keep, worths);
        Self { prices: Prices::new(fees), worth, toll_per_open_cell, full_toll: toll, toll }
    }

    /// Catches up with the position. Returns whether anything but the piece has changed since the last call.
    pub fn update(&mut self, maze: &Maze) -> bool {
        let has_changed = self.prices.update(maze);
        if has_changed {
            self.toll = self.full_toll * maze.size().min(SIZE_OF_FULL_TOLL) as f32 / SIZE_OF_FULL_TOLL as f32;
            if maze.size() > SIZE_OF_FULL_TOLL && self.toll_per_open_cell > 0.0 {
                // A missed win costs more where the piece slides far.
                let length = (maze.size() - SIZE_OF_FULL_TOLL) as f32;
                let openness = maze.board().openness();
                self.toll *= 1.0 + self.toll_per_open_cell * length * openness * openness;
            }
            self.worth.update(maze);
        }
        has_changed
    }

    /// The queries left from a cell other than the finish, before the worth of any blocks that change.
    #[inline(always)]
    pub fn at(&self, cell: Cell) -> f32 {
        self.toll + f32::from(self.prices.of(cell))
    }
}
