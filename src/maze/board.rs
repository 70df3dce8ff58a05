//! The blocks, as one bitboard for every row, column and diagonal.

use std::ops::Range;

use super::{Cell, Direction};

pub(crate) const MIN_SIZE: usize = 3;
pub(crate) const MAX_SIZE: usize = 40;

/// Where the lines of each axis start in `Board::lines`. Lines just outside the board exist too.
/// Rows and columns start at multiples of 64, which lets a fast path use a line's number as a shift.
const ROWS: usize = 0;
const FALLING: usize = ROWS + MAX_SIZE + 2;
const COLUMNS: usize = 128;
const RISING: usize = COLUMNS + MAX_SIZE + 2;

/// A set bit is an empty cell. The outside is all zeros, so it stops a slide as a block does.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Board {
    size: u8,
    lines: [u64; 256],
}

/// For the column, row, falling and rising diagonal through a cell: the line, and the cell's bit in it.
#[inline(always)]
const fn places(cell: Cell) -> [(u8, u32); 4] {
    let (row, column) = (cell.row(), cell.column());
    [
        ((COLUMNS + column) as u8, row as u32),
        ((ROWS + row) as u8, column as u32),
        ((FALLING + MAX_SIZE + 1 + row).wrapping_sub(column) as u8, column as u32),
        ((RISING + row + column) as u8, column as u32),
    ]
}

/// Which of the `places` lies along each direction.
const AXES: [usize; 8] = [0, 0, 1, 1, 2, 3, 3, 2];

impl Board {
    /// A board with a block on every cell.
    pub fn full(size: usize) -> Self {
        assert!((MIN_SIZE..=MAX_SIZE).contains(&size), "no board has size {size}");
        Self { size: size as u8, lines: [0; 256] }
    }

    /// Asks `is_block` about every cell, row by row.
    #[inline]
    pub fn from_fn(size: usize, is_block: impl FnMut(Cell) -> bool) -> Self {
        let mut board = Self::full(size);
        board.refill(size, is_block);
        board
    }

    /// Like `from_fn`, in place. A small board uses few of the lines, so this is much faster than making a new one.
    #[inline]
    pub fn refill(&mut self, size: usize, mut is_block: impl FnMut(Cell) -> bool) {
        if self.size() != size {
            *self = Self::full(size);
        }
        let whole = (2 << size) - 2;
        for number in 1..=size {
            let (first, last) = ((2 << number) - 2, whole & !((1 << number) - 1));
            (self.lines[ROWS + number], self.lines[COLUMNS + number]) = (whole, whole);
            // The diagonals that end in this column of the bottom or top row, and those that start there.
            for (row, column, cells) in [(size, number, first), (1, number, last)] {
                self.lines[usize::from(places(Cell::new(row, column))[2].0)] = cells;
                self.lines[usize::from(places(Cell::new(size + 1 - row, column))[3].0)] = cells;
            }
        }
        for row in 1..=size {
            let blocks =
                (1..size + 1).fold(0, |blocks, column| blocks | u64::from(is_block(Cell::new(row, column))) << column);
            set_bits(blocks).for_each(|column| self.toggle(Cell::new(row, column)));
        }
    }

    #[inline]
    pub fn size(&self) -> usize {
        usize::from(self.size)
    }

    /// The raw lines, for a fast path that finds its way among them by `lines_through`.
    #[inline]
    pub fn lines(&self) -> &[u64; 256] {
        &self.lines
    }

    /// The lines that cross the board. All others are 0.
    #[inline]
    pub fn lines_in_use(&self) -> [Range<usize>; 4] {
        let (size, middle) = (self.size(), FALLING + MAX_SIZE + 1);
        [
            ROWS + 1..ROWS + size + 1,
            middle + 1 - size..middle + size,
            COLUMNS + 1..COLUMNS + size + 1,
            RISING + 2..RISING + 2 * size + 1,
        ]
    }

    /// The numbers of a cell's column, row, and falling and rising diagonals.
    #[inline]
    pub fn lines_through(cell: Cell) -> [u8; 4] {
        places(cell).map(|(line, _)| line)
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let size = self.size();
        (1..=size).flat_map(move |row| (1..=size).map(move |column| Cell::new(row, column)))
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.row().wrapping_sub(1) < self.size()) & (cell.column().wrapping_sub(1) < self.size())
    }

    /// Whether a cell, on the board or next to it, is inside and without a block.
    #[inline]
    pub fn is_empty(&self, cell: Cell) -> bool {
        self.empty_in_row(cell.row()).wrapping_shr(cell.column() as u32) & 1 == 1
    }

    #[inline]
    pub fn is_block(&self, cell: Cell) -> bool {
        self.contains(cell) & !self.is_empty(cell)
    }

    /// Bit c is set where column c of the row is empty.
    #[inline]
    pub fn empty_in_row(&self, row: usize) -> u64 {
        self.lines[row.wrapping_add(ROWS) & 255]
    }

    /// Bit r is set where row r of the column is empty.
    #[inline]
    pub fn empty_in_column(&self, column: usize) -> u64 {
        self.lines[(COLUMNS + column) & 255]
    }

    /// The 7 × 7 cells about one, with a bit set where a cell is empty. Each byte is a row, or a column if `by_column`.
    #[inline(always)]
    pub fn window(&self, centre: Cell, by_column: bool) -> u64 {
        let [column, row, ..] = places(centre);
        let (line, bit) = std::hint::select_unpredictable(by_column, column, row);
        // No line is in use within three of the first and the last row or column.
        let cells = |offset: u8| self.lines[usize::from(line.wrapping_add(offset).wrapping_sub(3))] << 3 >> bit & 127;
        (0..7).fold(0, |window, offset| window | cells(offset) << (8 * offset))
    }

    /// Bit d is set where the neighbour in direction d of a cell on the board is empty.
    #[inline]
    pub fn empty_around(&self, cell: Cell) -> u8 {
        let three = |row: usize| (self.empty_in_row(row).wrapping_shr(cell.column() as u32 - 1) & 7) as usize;
        const BITS: [[u8; 8]; 3] =
            [[0, 16, 1, 17, 32, 48, 33, 49], [0, 4, 0, 4, 8, 12, 8, 12], [0, 64, 2, 66, 128, 192, 130, 194]];
        BITS[0][three(cell.row() - 1)] | BITS[1][three(cell.row())] | BITS[2][three(cell.row() + 1)]
    }

    /// Bit d is set where the neighbour in direction d of a cell on the board is on the board too.
    #[inline]
    pub fn inside_around(&self, cell: Cell) -> u8 {
        let beyond =
            |number: usize, low: u8, high: u8| u8::from(number == 1) * low + u8::from(number == self.size()) * high;
        !(beyond(cell.row(), 0b0011_0001, 0b1100_0010) | beyond(cell.column(), 0b0101_0100, 0b1010_1000))
    }

    /// Bit d is set where the neighbour in direction d of a cell on the board is a block.
    #[inline]
    pub fn blocks_around(&self, cell: Cell) -> u8 {
        self.inside_around(cell) & !self.empty_around(cell)
    }

    /// The share of cells that are empty.
    pub fn openness(&self) -> f32 {
        self.empty_cells() as f32 / self.size().pow(2) as f32
    }

    pub fn blocks(&self) -> usize {
        self.size().pow(2) - self.empty_cells()
    }

    fn empty_cells(&self) -> usize {
        (1..=self.size()).map(|row| self.empty_in_row(row).count_ones() as usize).sum()
    }

    /// Puts a block on an empty cell of the board, or takes one away.
    #[inline]
    pub fn toggle(&mut self, cell: Cell) {
        self.toggle_if(true, cell);
    }

    /// Does without a branch, since the condition is often a coin toss.
    #[inline]
    pub fn toggle_if(&mut self, condition: bool, cell: Cell) {
        debug_assert!(!condition || self.contains(cell));
        for (line, bit) in places(cell) {
            self.lines[usize::from(line)] ^= u64::from(condition).wrapping_shl(bit);
        }
    }

    /// Makes a cell of the board empty, whatever it held.
    pub fn clear(&mut self, cell: Cell) {
        self.toggle_if(self.is_block(cell), cell);
    }

    /// How many empty cells follow `from`, a cell of the board, in that direction, and how many follow the block that
    /// ends them. After the edge there are none.
    #[inline(always)]
    pub fn free_runs(&self, from: Cell, direction: Direction) -> [usize; 2] {
        let (line, bit) = places(from)[AXES[direction as usize] & 3];
        free_runs(self.lines[usize::from(line)], bit, direction)
    }

    #[inline(always)]
    pub fn cross(&self, cell: Cell) -> Cross {
        Cross { cell, lines: places(cell).map(|(line, _)| self.lines[usize::from(line)]) }
    }

    /// Where something that slides from `from` comes to rest.
    #[inline(always)]
    pub fn slide(&self, from: Cell, direction: Direction) -> Cell {
        from.travel(direction, self.free_runs(from, direction)[0])
    }

    /// Each row as `.` and `#`.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |row, column| if self.is_empty(Cell::new(row, column)) { '.' } else { '#' };
        let numbers = || 1..=self.size();
        numbers().map(|row| numbers().map(|column| symbol(row, column)).collect()).collect()
    }
}

/// A copy of the four lines through a cell, which are all that a query from there can meet.
#[derive(Clone, Copy)]
pub(crate) struct Cross {
    pub cell: Cell,
    lines: [u64; 4],
}

impl Cross {
    /// As `Board::free_runs`.
    #[inline(always)]
    pub fn free_runs(&self, direction: Direction) -> [usize; 2] {
        let axis = AXES[direction as usize] & 3;
        free_runs(self.lines[axis], places(self.cell)[axis].1, direction)
    }

    /// Toggles a cell of the board that lies along `direction`, ahead or behind.
    #[inline(always)]
    pub fn toggle_if(&mut self, condition: bool, direction: Direction, cell: Cell) {
        for (axis, (line, (_, bit))) in self.lines.iter_mut().zip(places(cell)).enumerate() {
            *line ^= u64::from(condition & (axis == AXES[direction as usize])).wrapping_shl(bit);
        }
    }
}

#[inline(always)]
fn free_runs(line: u64, bit: u32, direction: Direction) -> [usize; 2] {
    let (above, below) = ((!line).wrapping_shr(bit + 1), (!line).wrapping_shl(bit.wrapping_neg()));
    let (up, down) = (above.trailing_zeros(), below.leading_zeros());
    let further_up = above.wrapping_shr(up + 1).trailing_zeros();
    // Nothing lies below bit 0, so an edge there is made to stop the second run too.
    let further_down = (below.wrapping_shl(down + 1) | u64::from(down + 1 == bit) << 63).leading_zeros();
    // Directions alternate: the odd ones run towards higher bits.
    let pick = |up: u32, down: u32| std::hint::select_unpredictable(direction as usize % 2 == 1, up, down) as usize;
    [pick(up, down), pick(further_up, further_down)]
}

/// The numbers of the bits that are 1, rising.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl std::fmt::Debug for Board {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.rows().join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;

    #[test]
    fn a_refilled_board_is_the_one_made_cell_by_cell() {
        let mut reused = Board::full(MIN_SIZE);
        for maze in samples::positions(2).chain(samples::positions(1)) {
            let mut plain = Board::full(maze.size());
            plain.cells().filter(|&cell| !maze.is_block(cell)).for_each(|cell| plain.toggle(cell));
            for _ in 0..2 {
                reused.refill(maze.size(), |cell| maze.is_block(cell));
                assert_eq!(reused.lines, plain.lines, "{maze}");
            }
            let is_used = |line: usize| plain.lines_in_use().iter().any(|lines| lines.contains(&line));
            assert!((0..256).all(|line| is_used(line) || plain.lines[line] == 0), "{maze}");
        }
    }

    #[test]
    fn patterns_around_a_cell_match_its_neighbours() {
        for maze in samples::positions(1) {
            let board = maze.board();
            for cell in board.cells() {
                let pattern = |holds: fn(&Board, Cell) -> bool| -> u8 {
                    Direction::ALL.iter().map(|&way| u8::from(holds(board, cell.step(way))) << way as u8).sum()
                };
                assert_eq!(board.empty_around(cell), pattern(Board::is_empty));
                assert_eq!(board.inside_around(cell), pattern(Board::contains));
                assert_eq!(board.blocks_around(cell), pattern(Board::is_block));
            }
        }
    }
}
