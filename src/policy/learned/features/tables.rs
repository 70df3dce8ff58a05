//! The tables of features: how many rows each has, and how the rows are numbered.

use super::symmetry::SEEN_AS;
use crate::maze::Direction;

pub(crate) const COUNT: usize = 8 * TABLES_PER_DIRECTION.len() + GLOBAL_TABLES.len() + WINDOW_TABLES.len();
/// How many lengths the network gets as numbers too, so that it sees a slope where the tables have buckets.
pub(crate) const DENSE: usize = 4;

/// Rows for one direction: the slide, the ram and the ram of an adjacent block that it offers, where they end, the
/// finish's ray, and how far the slide and the rammed block go.
pub(super) const TABLES_PER_DIRECTION: [usize; 6] =
    [2 * 12 * 6 * 2 + 1, 2 * 12 * 6 * 3 + 1, 2 * 12 * 6 + 1, 2 * 8 * 8 + 1, 7 * 3 * 4, 2 * 8 * 8 + 1];
pub(super) const GLOBAL_TABLES: [usize; 20] = [
    300,
    64 * 2,
    6 * 8 * 2,
    256,
    256,
    32,
    32,
    32,
    32,
    32,
    64,
    64,
    64,
    64,
    9 * 17,
    16 * 16,
    21 * 21,
    8 * 64,
    8 * 64,
    8 * 16,
];

/// How many values `windows::placement` has.
const PLACEMENTS: usize = 23;

/// The rows of each table of the windows:
///
/// - 0 to 6 are the rows of the finish's window, and 7 is the finish's neighbours together with the `placement`.
/// - 8 to 15 are the same for the piece.
/// - 16 to 23 are the four 3 × 3 squares with the finish in a corner, and then those of the piece.
/// - 24 to 27 are the four columns beside the finish.
pub(super) const WINDOW_TABLES: [usize; 28] = {
    let mut tables = [128; 28];
    let mut square = 16;
    [tables[7], tables[15]] = [PLACEMENTS * 256; 2];
    while square < 24 {
        tables[square] = 512;
        square += 1;
    }
    tables
};

/// The rows of the tables before one.
const fn rows_before(tables: &[usize], table: usize) -> usize {
    if table == 0 { 0 } else { rows_before(tables, table - 1) + tables[table - 1] }
}

/// Rows are numbered through the first five tables of each direction and the global tables, which is all that format 1
/// has; then through the last table of each direction, and the windows.
pub(super) const FIRST_GLOBAL_ROW: usize = 8 * rows_before(&TABLES_PER_DIRECTION, 5);
pub(crate) const ROWS_OF_FORMAT_1: usize = FIRST_GLOBAL_ROW + rows_before(&GLOBAL_TABLES, GLOBAL_TABLES.len());
pub(super) const FIRST_WINDOW_ROW: usize = ROWS_OF_FORMAT_1 + 8 * TABLES_PER_DIRECTION[5];
pub(crate) const ROWS: usize = FIRST_WINDOW_ROW + rows_before(&WINDOW_TABLES, WINDOW_TABLES.len());

/// The first row of a direction's table, in the symmetry with that index.
pub(super) const fn first_row(symmetry: usize, direction: Direction, table: usize) -> usize {
    let seen = SEEN_AS[symmetry][direction as usize] as usize;
    match table {
        5 => ROWS_OF_FORMAT_1 + seen * TABLES_PER_DIRECTION[5],
        _ => seen * rows_before(&TABLES_PER_DIRECTION, 5) + rows_before(&TABLES_PER_DIRECTION, table),
    }
}

/// The first row of each of some tables that follow one another.
pub(super) const fn first_rows<const TABLES: usize>(first: usize, tables: [usize; TABLES]) -> [u16; TABLES] {
    let mut rows = [0; TABLES];
    let mut table = 0;
    while table < TABLES {
        rows[table] = (first + rows_before(&tables, table)) as u16;
        table += 1;
    }
    rows
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Features {
    /// The row from each table. First come those of the directions, in the order that `slot` gives, then the global
    /// ones, and then those of the windows.
    pub rows: [u16; COUNT],
    pub dense: [f32; DENSE],
    /// What goes straight to the plain output: the piece's price, and the gap between the finish and anything solid.
    pub direct: [f32; 2],
}

pub(super) const FIRST_GLOBAL: usize = 8 * TABLES_PER_DIRECTION.len();
pub(super) const FIRST_WINDOW: usize = FIRST_GLOBAL + GLOBAL_TABLES.len();

/// The vector and the lane of a direction's table. A vector holds two tables, and each axis has four lanes in it.
#[inline(always)]
pub(super) const fn slot(direction: Direction, table: usize) -> (usize, usize) {
    (table / 2, [0, 1, 4, 5, 8, 13, 12, 9][direction as usize] + 2 * (table % 2))
}
