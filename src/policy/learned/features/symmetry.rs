//! Turning and mirroring the board, so that the finish lies south-east of the piece, and at least as far south as east.

use std::hint::select_unpredictable;

use crate::maze::{Cell, Direction, Maze};

/// One of the board's eight symmetries.
#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    flip_rows: bool,
    flip_columns: bool,
    transpose: bool,
}

impl Symmetry {
    #[inline(always)]
    pub fn of(maze: &Maze) -> Self {
        let (piece, finish) = (maze.piece(), maze.finish());
        // Where the piece is level with the finish, the nearer edge decides.
        let flip = |from: usize, to: usize| (to < from) | (to == from) & (2 * to > maze.size() + 1);
        Self {
            flip_rows: flip(piece.row(), finish.row()),
            flip_columns: flip(piece.column(), finish.column()),
            transpose: piece.row().abs_diff(finish.row()) < piece.column().abs_diff(finish.column()),
        }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.flip_rows) | usize::from(self.flip_columns) << 1 | usize::from(self.transpose) << 2
    }

    /// How a step down and to the right is seen in the symmetry with that index.
    pub const fn turn(index: usize, (down, right): (isize, isize)) -> (isize, isize) {
        let (down, right) = (if index & 1 == 1 { -down } else { down }, if index & 2 == 2 { -right } else { right });
        if index & 4 == 4 { (right, down) } else { (down, right) }
    }

    /// The row and column that a cell is seen in.
    #[inline(always)]
    pub fn place(self, cell: Cell, size: usize) -> [usize; 2] {
        let along = |number: usize, flip: bool| select_unpredictable(flip, size + 1 - number, number);
        let (row, column) = (along(cell.row(), self.flip_rows), along(cell.column(), self.flip_columns));
        [select_unpredictable(self.transpose, column, row), select_unpredictable(self.transpose, row, column)]
    }

    /// The 7 × 7 cells about one as they are seen: a byte for each row, with a bit set where a cell is empty.
    #[inline(always)]
    pub fn window(self, maze: &Maze, centre: Cell) -> u64 {
        let (rows, columns) = (self.flip_rows, self.flip_columns);
        let (flip_bytes, flip_bits) = select_unpredictable(self.transpose, (columns, rows), (rows, columns));
        let cells = maze.board().window(centre, self.transpose);
        let cells = select_unpredictable(flip_bits, cells.reverse_bits().swap_bytes() >> 1, cells);
        select_unpredictable(flip_bytes, cells.swap_bytes() >> 8, cells)
    }

    /// How a pattern with a bit for each direction is seen.
    #[inline(always)]
    pub fn pattern(self, pattern: u8) -> usize {
        usize::from(PATTERN_SEEN_AS[self.index()][usize::from(pattern)])
    }
}

/// For each symmetry and direction, the direction that it is seen as.
pub(super) const SEEN_AS: [[u8; 8]; 8] = {
    let mut table = [[0; 8]; 8];
    let mut index = 0;
    while index < 512 {
        let symmetry = index / 64;
        let way = index / 8 % 8;
        let seen = index % 8;
        let (down, right) = Symmetry::turn(symmetry, Direction::ALL[way].offset());
        if Direction::ALL[seen].offset().0 == down && Direction::ALL[seen].offset().1 == right {
            table[symmetry][way] = seen as u8;
        }
        index += 1;
    }
    table
};

/// The same for a pattern with a bit for each direction.
static PATTERN_SEEN_AS: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 * 8 {
        let symmetry = index / 2048;
        let pattern = index / 8 % 256;
        let way = index % 8;
        table[symmetry][pattern] |= ((pattern >> way & 1) as u8) << SEEN_AS[symmetry][way];
        index += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;

    #[test]
    fn a_window_shows_each_cell_where_the_symmetry_places_it() {
        for maze in samples::positions(6) {
            let symmetry = Symmetry::of(&maze);
            let size = maze.size();
            for centre in [maze.piece(), maze.finish(), Cell::new(1, size), Cell::new(size, 1)] {
                let empty = maze.board().cells().filter(|&cell| cell.distance(centre) <= 3 && !maze.is_block(cell));
                let middle = symmetry.place(centre, size);
                let places = empty.map(|cell| symmetry.place(cell, size));
                let bits = places.map(|[row, column]| 1 << (8 * (row + 3 - middle[0]) + column + 3 - middle[1]));
                assert_eq!(symmetry.window(&maze, centre), bits.sum::<u64>(), "{maze}");
            }
        }
    }
}
