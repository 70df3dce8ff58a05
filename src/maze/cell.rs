//! Cells and the directions between them.

use std::fmt;

/// A place on the board, from row 1, column 1 at the top left.
///
/// Rows and columns 0 and n + 1 are the cells just outside an n × n board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    row: u8,
    column: u8,
}

impl Cell {
    /// The cell in that row and column. Numbers past 255, far outside any board, count as 255.
    #[inline]
    pub fn new(row: usize, column: usize) -> Self {
        Self { row: row.min(255) as u8, column: column.min(255) as u8 }
    }

    /// The row, which grows southwards.
    #[inline]
    pub const fn row(self) -> usize {
        self.row as usize
    }

    /// The column, which grows eastwards.
    #[inline]
    pub const fn column(self) -> usize {
        self.column as usize
    }

    /// The adjacent cell in that direction.
    #[inline]
    #[must_use]
    pub const fn step(self, direction: Direction) -> Self {
        self.travel(direction, 1)
    }

    #[inline]
    pub(crate) const fn travel(self, direction: Direction, steps: usize) -> Self {
        let (down, right) = direction.offset();
        Self {
            row: self.row.wrapping_add((down * steps as isize) as u8),
            column: self.column.wrapping_add((right * steps as isize) as u8),
        }
    }

    /// The number of king's moves to `other`.
    #[inline]
    pub(crate) fn distance(self, other: Self) -> usize {
        usize::from(self.row.abs_diff(other.row).max(self.column.abs_diff(other.column)))
    }
}

/// Writes `row column`, as the protocol does.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.row, self.column)
    }
}

/// A face of a die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards row 1.
    North,
    /// Away from row 1.
    South,
    /// Towards column 1.
    West,
    /// Away from column 1.
    East,
    /// North and west.
    NorthWest,
    /// North and east.
    NorthEast,
    /// South and west.
    SouthWest,
    /// South and east.
    SouthEast,
}

impl Direction {
    /// All eight, the four straight ones first.
    pub const ALL: [Self; 8] = [
        Self::North,
        Self::South,
        Self::West,
        Self::East,
        Self::NorthWest,
        Self::NorthEast,
        Self::SouthWest,
        Self::SouthEast,
    ];

    /// Calls `body` on every direction. Unlike a loop it is always unrolled, so each call is compiled for its own
    /// direction.
    #[inline(always)]
    pub(crate) fn each(mut body: impl FnMut(Self)) {
        body(Self::North);
        body(Self::South);
        body(Self::West);
        body(Self::East);
        body(Self::NorthWest);
        body(Self::NorthEast);
        body(Self::SouthWest);
        body(Self::SouthEast);
    }

    /// What one step adds to the row and to the column.
    #[inline]
    pub(crate) const fn offset(self) -> (isize, isize) {
        const OFFSETS: [(i8, i8); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];
        let (down, right) = OFFSETS[self as usize];
        (down as isize, right as isize)
    }

    #[inline]
    pub(crate) const fn opposite(self) -> Self {
        Self::ALL[[1, 0, 3, 2, 7, 6, 5, 4][self as usize]]
    }

    pub(crate) const fn name(self) -> &'static str {
        ["N", "S", "W", "E", "NW", "NE", "SW", "SE"][self as usize]
    }
}
