//! Prices the exits of a cell by the heuristic: the price of the cell that each leads to, less the worth of blocks.

use crate::base::vector::vectorised;
use crate::maze::{Direction, Maze, set_bits};
use crate::policy::planning::{CellPlan, Heuristic, Prices};

/// Which of the blocks that the piece leaves behind lower the price of an exit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Credit {
    AllBlocks,
    /// Only the change from the board as it stands counts, so the values of two cells can be compared.
    NewBlocks,
}

pub(super) fn price(plan: &mut CellPlan, maze: &Maze, prices: &Prices, heuristic: &Heuristic, credit: Credit) {
    plan.exits.find(maze);
    vectorised!(_ => price_found(plan, maze, prices, heuristic, credit));
}

#[inline(always)]
fn price_found(plan: &mut CellPlan, maze: &Maze, prices: &Prices, heuristic: &Heuristic, credit: Credit) {
    let CellPlan { exits, values, model } = plan;
    let piece = maze.piece();
    let inside = maze.board().inside_around(piece);
    let left_behind: [f32; 8] =
        std::array::from_fn(|way| -heuristic.worth.of(piece.step(Direction::ALL[way])) * f32::from(inside >> way & 1));
    let credited_already = match credit {
        Credit::AllBlocks => 0.0,
        Credit::NewBlocks => set_bits(maze.board().blocks_around(piece).into()).map(|way| left_behind[way]).sum(),
    };
    model.exits.clear();
    for (exit, value) in exits.found().iter().zip(values) {
        if exit.end == maze.finish() {
            model.exits.push(exit.priced(0.0, [0.0; 8]));
        } else {
            *value = heuristic.at(prices.of(exit.end));
            let gained = heuristic.worth.of(exit.beyond()) - heuristic.worth.of(exit.rammed);
            model.exits.push(exit.priced(*value - credited_already - gained, left_behind));
        }
    }
}
