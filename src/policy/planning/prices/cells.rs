//! The scalar path: Bellman-Ford, a direction and a cell at a time.

use super::fees::{FeeTable, Fees};
use super::grid::{Grid, NEVER};
use crate::maze::{Board, Cell, Direction, Maze};

pub(super) fn solve(prices: &mut Grid, maze: &Maze, fee_table: FeeTable) {
    let board = maze.board();
    for row in &mut prices[..maze.size()] {
        row.fill(NEVER);
    }
    *price(prices, maze.finish()) = 0;
    let rim: Vec<Cell> = board.cells().filter(|&cell| board.inside_around(cell) != u8::MAX).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for direction in Direction::ALL {
            let fees = if (direction as usize) < 4 { fee_table.straight } else { fee_table.diagonal };
            for &end in rim.iter().filter(|cell| !board.contains(cell.step(direction))) {
                has_changed |= relax(prices, board, end, direction, fees);
            }
        }
    }
}

/// Offers the cells of one line their moves towards its end, from that end backwards. Returns whether a price fell.
fn relax(prices: &mut Grid, board: &Board, end: Cell, direction: Direction, fees: Fees) -> bool {
    // For the cell ahead: its price, the price of sliding into it, and that of pushing a block on from it.
    let mut step = NEVER;
    let mut slide = NEVER;
    let mut push = NEVER;
    let mut solid_ahead = true;
    let mut solid_beyond = true;
    let mut cell = end;
    let mut has_changed = false;
    while board.contains(cell) {
        let by_slide = slide.saturating_add(if solid_ahead { fees.dig } else { 0 });
        let ram_fee = if solid_ahead { fees.ram } else { fees.place + fees.ram };
        let by_ram = if solid_beyond { NEVER } else { push.saturating_add(ram_fee) };
        let offer = by_slide.min(by_ram).min(step.saturating_add(fees.build));
        let price = price(prices, cell);
        has_changed |= offer < *price;
        *price = offer.min(*price);

        step = *price;
        if solid_ahead {
            slide = step.saturating_add(if solid_beyond { fees.firm } else { fees.loose }).min(by_ram);
        }
        if solid_beyond {
            push = step;
        }
        (solid_ahead, solid_beyond) = (!board.is_empty(cell), solid_ahead);
        cell = cell.step(direction.opposite());
    }
    has_changed
}

#[inline]
fn price(prices: &mut Grid, cell: Cell) -> &mut u16 {
    &mut prices[cell.row() - 1][cell.column() - 1]
}
