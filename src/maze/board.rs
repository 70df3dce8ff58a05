//! The blocks, as one bitboard for every row, column and diagonal.

use std::ops::Range;

use super::{Cell, Direction};

pub(crate) const MIN_SIZE: usize = 3;
pub(crate) const MAX_SIZE: usize = 40;

/// These are the indexes in `Board::lines` at which the lines of each axis start. The lines just outside the board are
/// stored too. Rows and columns start at multiples of 64, so that a fast path can use a line's index as a shift.
const ROWS: usize = 0;
const FALLING: usize = ROWS + MAX_SIZE + 2;
const COLUMNS: usize = 128;
const RISING: usize = COLUMNS + MAX_SIZE + 2;

/// The blocks of a board. In each line, a set bit is an empty cell. The bits outside the board are 0, so the edge stops
/// a slide as a block does.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Board {
    size: u8,
    lines: [u64; 256],
}

/// Returns the index of the line and the cell's bit in it, for the cell's column, row, falling and rising diagonal.
#[inline(always)]
const fn places(cell: Cell) -> [(u8, u32); 4] {
    let row = cell.row();
    let column = cell.column();
    [
        ((COLUMNS + column) as u8, row as u32),
        ((ROWS + row) as u8, column as u32),
        ((FALLING + MAX_SIZE + 1 + row).wrapping_sub(column) as u8, column as u32),
        ((RISING + row + column) as u8, column as u32),
    ]
}

/// For each direction, the index in `places` of the line that runs that way.
const AXES: [usize; 8] = [0, 0, 1, 1, 2, 3, 3, 2];

impl Board {
    /// A board with a block on every cell.
    pub fn full(size: usize) -> Self {
        assert!((MIN_SIZE..=MAX_SIZE).contains(&size), "no board has size {size}");
        Self { size: size as u8, lines: [0; 256] }
    }

    /// Builds a board by calling `is_block` on every cell, row by row.
    #[inline]
    pub fn from_fn(size: usize, is_block: impl FnMut(Cell) -> bool) -> Self {
        let mut board = Self::full(size);
        board.refill(size, is_block);
        board
    }

    /// Does what `from_fn` does, in place. That is much faster for a small board, which uses few of the lines.
    #[inline]
    pub fn refill(&mut self, size: usize, mut is_block: impl FnMut(Cell) -> bool) {
        if self.size() != size {
            *self = Self::full(size);
        }
        let whole = (2 << size) - 2;
        for number in 1..=size {
            let first = (2 << number) - 2;
            let last = whole & !((1 << number) - 1);
            self.lines[ROWS + number] = whole;
            self.lines[COLUMNS + number] = whole;
            // Empty the diagonals that end in this column of the bottom or top row, and those that start there.
            for (row, column, cells) in [(size, number, first), (1, number, last)] {
                self.lines[usize::from(places(Cell::new(row, column))[2].0)] = cells;
                self.lines[usize::from(places(Cell::new(size + 1 - row, column))[3].0)] = cells;
            }
        }
        for row in 1..=size {
            let blocks =
                (1..size + 1).fold(0, |blocks, column| blocks | u64::from(is_block(Cell::new(row, column))) << column);
            for column in set_bits(blocks) {
                self.toggle(Cell::new(row, column));
            }
        }
    }

    #[inline]
    pub fn size(&self) -> usize {
        usize::from(self.size)
    }

    /// Returns all lines, for fast paths that index them with `lines_through`.
    #[inline]
    pub fn lines(&self) -> &[u64; 256] {
        &self.lines
    }

    /// Returns the indexes of the lines that cross the board. All other lines are 0.
    #[inline]
    pub fn lines_in_use(&self) -> [Range<usize>; 4] {
        let size = self.size();
        let middle = FALLING + MAX_SIZE + 1;
        [
            ROWS + 1..ROWS + size + 1,
            middle + 1 - size..middle + size,
            COLUMNS + 1..COLUMNS + size + 1,
            RISING + 2..RISING + 2 * size + 1,
        ]
    }

    /// Returns the indexes in `lines` of a cell's column, row, falling diagonal and rising diagonal.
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

    /// Returns the 7 × 7 cells around `centre`, with a bit set for each empty one. Each byte is a row, or a column if
    /// `by_column` is set.
    #[inline(always)]
    pub fn window(&self, centre: Cell, by_column: bool) -> u64 {
        let [column, row, ..] = places(centre);
        let (line, bit) = std::hint::select_unpredictable(by_column, column, row);
        // The three lines beyond each edge are unused, so they read as outside the board.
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

    /// Toggles the cell if `condition` holds. It avoids a branch, because the condition is often a coin toss.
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

    /// Looks from a cell of the board in one direction. Returns the number of empty cells before the first obstacle,
    /// and the number just behind that obstacle. The second is 0 if the obstacle is the edge.
    #[inline(always)]
    pub fn free_runs(&self, from: Cell, direction: Direction) -> [usize; 2] {
        let (line, bit) = places(from)[AXES[direction as usize] & 3];
        free_runs(self.lines[usize::from(line)], bit, direction)
    }

    /// Copies the four lines through a cell.
    #[inline(always)]
    pub fn cross(&self, cell: Cell) -> Cross {
        Cross { cell, lines: places(cell).map(|(line, _)| self.lines[usize::from(line)]) }
    }

    /// Where something that slides from `from` comes to rest.
    #[inline(always)]
    pub fn slide(&self, from: Cell, direction: Direction) -> Cell {
        from.travel(direction, self.free_runs(from, direction)[0])
    }

    /// Draws each row with `.` for an empty cell and `#` for a block.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |row, column| if self.is_empty(Cell::new(row, column)) { '.' } else { '#' };
        let numbers = || 1..=self.size();
        numbers().map(|row| numbers().map(|column| symbol(row, column)).collect()).collect()
    }
}

/// A copy of the four lines through a cell. A query made from that cell can meet no other cells.
#[derive(Clone, Copy)]
pub(crate) struct Cross {
    pub cell: Cell,
    lines: [u64; 4],
}

impl Cross {
    /// Does what `Board::free_runs` does, from this cell.
    #[inline(always)]
    pub fn free_runs(&self, direction: Direction) -> [usize; 2] {
        let axis = AXES[direction as usize] & 3;
        free_runs(self.lines[axis], places(self.cell)[axis].1, direction)
    }

    /// If `condition` holds, toggles a cell of the board that lies on the line of `direction`, ahead or behind.
    #[inline(always)]
    pub fn toggle_if(&mut self, condition: bool, direction: Direction, cell: Cell) {
        for (axis, (line, (_, bit))) in self.lines.iter_mut().zip(places(cell)).enumerate() {
            *line ^= u64::from(condition & (axis == AXES[direction as usize])).wrapping_shl(bit);
        }
    }
}

#[inline(always)]
fn free_runs(line: u64, bit: u32, direction: Direction) -> [usize; 2] {
    let above = (!line).wrapping_shr(bit + 1);
    let below = (!line).wrapping_shl(bit.wrapping_neg());
    let up = above.trailing_zeros();
    let down = below.leading_zeros();
    let further_up = above.wrapping_shr(up + 1).trailing_zeros();
    // If the first run ends at the edge in bit 0, there are no lower bits to stop the second, so one is added.
    let further_down = (below.wrapping_shl(down + 1) | u64::from(down + 1 == bit) << 63).leading_zeros();
    // Directions alternate: the odd ones run towards higher bits.
    let pick = |up: u32, down: u32| std::hint::select_unpredictable(direction as usize % 2 == 1, up, down) as usize;
    [pick(up, down), pick(further_up, further_down)]
}

/// Iterates over the positions of the set bits, lowest first.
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
            for cell in plain.cells().filter(|&cell| !maze.is_block(cell)) {
                plain.toggle(cell);
            }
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
