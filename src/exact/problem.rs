//! What one table answers, and the symmetries that let several finish cells share it.

use std::fmt;

use crate::base::error::{Error, Result};
use crate::maze::Cell;

/// A board of size 6 would have over 10^12 states.
pub(crate) const LARGEST_SOLVED: usize = 5;

/// Refuses a board that is too large to solve.
pub(crate) fn admit(size: usize) -> Result<()> {
    if size <= LARGEST_SOLVED {
        return Ok(());
    }
    Err(Error::input(format!(
        "a {size} × {size} board is too large to solve exactly: the limit is {LARGEST_SOLVED} × {LARGEST_SOLVED}; \
         use a smaller board, or estimate another policy with `lab run`"
    )))
}

/// How coins and dice are picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Play {
    Optimal,
    Random,
}

impl Play {
    pub const fn name(self) -> &'static str {
        ["optimal", "random"][self as usize]
    }
}

/// What one table solves: a way to play, a size and a finish. The finish stands for all its mirror images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Problem {
    pub play: Play,
    pub size: usize,
    pub finish: Cell,
}

impl Problem {
    pub fn new(play: Play, size: usize, finish: Cell) -> Self {
        Self { play, size, finish: mirrored(size, finish, finish) }
    }

    /// Whether the table holds `f32`. Only the largest tables do, to save memory.
    pub fn is_single_precision(self) -> bool {
        self.size == LARGEST_SOLVED
    }

    /// How far apart the bounds of any state may lie.
    pub fn tolerance(self) -> f64 {
        match (self.is_single_precision(), self.play) {
            (false, _) => 5e-7,
            (true, Play::Optimal) => 0.01,
            // The gap that rounding to `f32` leaves grows with the square of the values.
            (true, Play::Random) => 0.1,
        }
    }

    /// Counts the states: every layout of blocks, with the piece on any empty cell but the finish.
    pub fn states(self) -> u64 {
        let others = self.size * self.size - 1;
        (others as u64) << others
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { play, size, finish } = self;
        write!(f, "{} play on {size} × {size} with the finish at ({}, {})", play.name(), finish.row(), finish.column())
    }
}

/// The image of `cell` under the symmetry that takes `finish` to the top left quarter, on or above its diagonal.
pub(super) fn mirrored(size: usize, finish: Cell, cell: Cell) -> Cell {
    let fold = |of_finish: usize, of_cell: usize| if 2 * of_finish > size + 1 { size + 1 - of_cell } else { of_cell };
    let row = fold(finish.row(), cell.row());
    let column = fold(finish.column(), cell.column());
    let below_diagonal = fold(finish.row(), finish.row()) > fold(finish.column(), finish.column());
    if below_diagonal { Cell::new(column, row) } else { Cell::new(row, column) }
}
