//! Breadth-first search backwards from the finish, a whole level at a time.

use crate::maze::{Board, Cell, MAX_SIZE, Maze};

/// A set of cells: bit c of entry r is the cell in row r, column c.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cells([u64; MAX_SIZE + 2]);

impl Cells {
    pub const NONE: Self = Self([0; MAX_SIZE + 2]);

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.0[cell.row()] >> cell.column() & 1 == 1
    }
}

/// Whether slides alone lead to the finish. If so, `closer` becomes the cells that need fewer of them than the piece.
#[inline(always)]
pub(super) fn find_way(maze: &Maze, closer: &mut Cells) -> bool {
    let (board, finish) = (maze.board(), maze.finish());
    let can_stop_there = board.is_empty(finish) && board.empty_around(finish) != u8::MAX;
    can_stop_there && if maze.size() <= 8 { flood_word(maze, closer) } else { flood_rows(maze, closer) }
}

/// The whole board is one word, a byte to a row.
#[inline(always)]
fn flood_word(maze: &Maze, closer: &mut Cells) -> bool {
    const WEST_EDGE: u64 = 0x0101_0101_0101_0101;
    const EAST_EDGE: u64 = WEST_EDGE << 7;
    const NORTH_EDGE: u64 = 0xff;
    const SOUTH_EDGE: u64 = NORTH_EDGE << 56;
    /// For each direction: how far a step rotates the word, and the cells that a step would wrap round to.
    const STEPS: [(u32, u64); 8] = [
        (1, WEST_EDGE),
        (63, EAST_EDGE),
        (8, NORTH_EDGE),
        (56, SOUTH_EDGE),
        (9, NORTH_EDGE | WEST_EDGE),
        (55, SOUTH_EDGE | EAST_EDGE),
        (7, NORTH_EDGE | EAST_EDGE),
        (57, SOUTH_EDGE | WEST_EDGE),
    ];
    let bit = |cell: Cell| 1u64 << (8 * (cell.row() - 1) + cell.column() - 1);
    let empty = (1..=8).fold(0, |word, row| word | (maze.board().empty_in_row(row) >> 1) << (8 * (row - 1)));
    let mut reached = bit(maze.finish());
    loop {
        let mut next = reached;
        for (step, wrapped) in STEPS {
            let mut passable = empty & !wrapped;
            // A slide against this direction ends where the cell behind is not empty.
            let mut ray = reached & !(empty.rotate_left(step) & !wrapped);
            for stride in [step, 2 * step, 4 * step] {
                ray |= passable & ray.rotate_left(stride);
                passable &= passable.rotate_left(stride);
            }
            next |= ray;
        }
        if next == reached {
            return false;
        }
        if next & bit(maze.piece()) != 0 {
            for (row, cells) in closer.0[1..].iter_mut().zip(reached.to_le_bytes()) {
                *row = u64::from(cells) << 1;
            }
            return true;
        }
        reached = next;
    }
}

/// A word to a row. Each level sweeps only the rows that its rays reach.
#[inline(always)]
fn flood_rows(maze: &Maze, closer: &mut Cells) -> bool {
    let (board, finish) = (maze.board(), maze.finish());
    let mut level = Cells::NONE;
    level.0[finish.row()] = 1 << finish.column();
    *closer = level.clone();
    let (mut top, mut bottom) = (finish.row(), finish.row());
    loop {
        let mut next = Cells::NONE;
        let last = sweep::<1>(board, &level, top, bottom, &mut next);
        let first = sweep::<-1>(board, &level, bottom, top, &mut next);
        for row in top..=bottom {
            next.0[row] |= along_row(board.empty_in_row(row), level.0[row]);
        }
        if next.contains(maze.piece()) {
            return true;
        }
        (top, bottom) = (usize::MAX, 0);
        for row in first..=last {
            level.0[row] = next.0[row] & !closer.0[row];
            closer.0[row] |= level.0[row];
            if level.0[row] != 0 {
                (top, bottom) = (top.min(row), row);
            }
        }
        if bottom == 0 {
            return false;
        }
    }
}

/// Adds the cells whose slides end in `level` after crossing rows against `DOWN`. Returns the last row looked at.
#[inline(always)]
fn sweep<const DOWN: isize>(board: &Board, level: &Cells, from: usize, to: usize, next: &mut Cells) -> usize {
    let (mut straight, mut eastwards, mut westwards) = (0u64, 0u64, 0u64);
    let mut behind = board.empty_in_row(from.wrapping_add_signed(-DOWN));
    let mut row = from;
    loop {
        let (empty, stops) = (board.empty_in_row(row), level.0[row]);
        straight = straight & empty | stops & !behind;
        eastwards = eastwards << 1 & empty | stops & !(behind << 1);
        westwards = westwards >> 1 & empty | stops & !(behind >> 1);
        let rays = straight | eastwards | westwards;
        next.0[row] |= rays;
        if rays == 0 && (row as isize - to as isize) * DOWN >= 0 {
            return row;
        }
        (behind, row) = (empty, row.wrapping_add_signed(DOWN));
    }
}

/// The cells of a row whose slides east or west end on one of `stops`.
#[inline(always)]
fn along_row(empty: u64, stops: u64) -> u64 {
    // Adding the first bit of a run of ones carries through the whole run.
    let from_the_east = empty & !empty.wrapping_add(stops & !(empty << 1));
    let (mut from_the_west, mut passable) = (stops & !(empty >> 1), empty);
    for stride in [1, 2, 4, 8, 16, 32] {
        from_the_west |= passable & from_the_west >> stride;
        passable &= passable >> stride;
    }
    from_the_east | from_the_west
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Direction, samples};

    /// Each level tries every slide from every cell.
    fn plain_closer(maze: &Maze) -> Option<Vec<Cell>> {
        let board = maze.board();
        let mut reached = vec![maze.finish()];
        loop {
            let leads_there =
                |&cell: &Cell| Direction::ALL.iter().any(|&way| reached.contains(&board.slide(cell, way)));
            let fresh = board.cells().filter(|cell| board.is_empty(*cell) && !reached.contains(cell));
            let next: Vec<Cell> = fresh.filter(leads_there).collect();
            if next.is_empty() || next.contains(&maze.piece()) {
                reached.sort();
                return (!next.is_empty()).then_some(reached);
            }
            reached.extend(next);
        }
    }

    #[test]
    fn floods_find_what_a_plain_search_finds() {
        let mut ways = 0;
        for maze in samples::positions(8) {
            let mut closer = Cells::NONE;
            let found = find_way(&maze, &mut closer);
            let cells = found.then(|| maze.board().cells().filter(|&cell| closer.contains(cell)).collect::<Vec<_>>());
            assert_eq!(cells, plain_closer(&maze), "{maze}");
            ways += usize::from(found);
        }
        assert!(ways > 80, "only {ways} boards had a way");
    }
}
