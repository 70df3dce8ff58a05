//! The heuristic estimate of the queries left, which `mdp` and `expectimax` use where their models end.

use super::{BlockWorth, FeeTable, Worths};
use crate::maze::Maze;
use crate::policy::constants::{Constant, Constants};
use crate::policy::{CONSTANT_PREFIX, Parameter, Settings};

/// A missed win costs less on a smaller board, so below this size the toll shrinks.
const SIZE_OF_FULL_TOLL: usize = 10;

/// The fitted numbers of the heuristic, which suit one policy.
#[derive(Clone, Copy)]
pub(crate) struct HeuristicFit {
    /// The default of the parameter `toll`.
    pub toll: f64,
    /// The share of the toll that each unit of board size above 10 adds, on a board without blocks.
    pub toll_per_open_cell: f32,
    /// Below size 10 the toll shrinks as this power of the size.
    pub toll_power: u32,
    pub fees: FeeTable,
    pub worths: Worths,
}

impl Constants for HeuristicFit {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let toll = ("toll_per_open_cell".to_owned(), Constant::Real(&mut self.toll_per_open_cell, [0.0, 1.0]));
        self.fees.fields().into_iter().chain(self.worths.fields()).chain([toll]).collect()
    }
}

/// What is added to the `Prices` of a board: the toll, and the worths of its blocks.
#[derive(Clone)]
pub(crate) struct Heuristic {
    pub worth: BlockWorth,
    toll_per_open_cell: f32,
    toll_power: u32,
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

    /// Gives the factor that turns a policy's values into queries, unless its settings put them far out of scale.
    ///
    /// The toll exaggerates what a missed win costs. The formula is fitted to regressions of queries on luck.
    pub fn luck_scale(settings: &Settings) -> Option<f32> {
        let has_constants = settings.values.keys().any(|key| key.starts_with(CONSTANT_PREFIX));
        let is_usual = !has_constants && settings.number("keep") <= 2.0;
        is_usual.then(|| 55.0 / (60.0 + settings.number("toll") as f32))
    }

    pub fn new(HeuristicFit { worths, toll_per_open_cell, toll_power, .. }: HeuristicFit, settings: &Settings) -> Self {
        let toll = settings.number("toll") as f32;
        let worth = BlockWorth::new(settings.number("keep") as f32, worths);
        Self { worth, toll_per_open_cell, toll_power, full_toll: toll, toll }
    }

    /// Fits the toll and the worths to the board.
    pub fn update(&mut self, maze: &Maze) {
        let shrunk = |size: usize| size.pow(self.toll_power) as f32;
        self.toll = self.full_toll * shrunk(maze.size().min(SIZE_OF_FULL_TOLL)) / shrunk(SIZE_OF_FULL_TOLL);
        if maze.size() > SIZE_OF_FULL_TOLL && self.toll_per_open_cell > 0.0 {
            // A missed win costs more where the piece slides far.
            let length = (maze.size() - SIZE_OF_FULL_TOLL) as f32;
            let openness = maze.board().openness();
            self.toll *= 1.0 + self.toll_per_open_cell * length * openness * openness;
        }
        self.worth.update(maze);
    }

    /// The queries left from a cell of this price, other than the finish, before the worth of any blocks that change.
    #[inline(always)]
    pub fn at(&self, price: u16) -> f32 {
        self.toll + f32::from(price)
    }
}
