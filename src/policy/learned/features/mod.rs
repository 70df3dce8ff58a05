//! What the network sees of a position: one row number from each of `COUNT` small tables.
//!
//! Stored weights mean nothing under other features. New tables go after the old ones, with a new format of the weights
//! file, so that their rows are blank in older weights.

mod buckets;
mod directions;
mod global;
mod lanes;
mod symmetry;
mod windows;

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::position::Position;
use crate::base::vector::Unit;
use crate::maze::Direction;
use crate::policy::planning::Prices;
use symmetry::Symmetry;

pub(super) const COUNT: usize = 8 * TABLES_PER_DIRECTION.len() + GLOBAL_TABLES.len() + WINDOW_TABLES.len();
/// How many lengths the network gets as numbers too, so that it sees a slope where the tables have buckets.
pub(super) const DENSE: usize = 4;

/// Rows for one direction: the slide, the ram and the ram of an adjacent block that it offers, where they end, the
/// finish's ray, and how far the slide and the rammed block go.
const TABLES_PER_DIRECTION: [usize; 6] =
    [2 * 12 * 6 * 2 + 1, 2 * 12 * 6 * 3 + 1, 2 * 12 * 6 + 1, 2 * 8 * 8 + 1, 7 * 3 * 4, 2 * 8 * 8 + 1];
const GLOBAL_TABLES: [usize; 20] = [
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
const WINDOW_TABLES: [usize; 28] = windows::TABLES;

/// The rows of the tables before one.
const fn rows_before(tables: &[usize], table: usize) -> usize {
    if table == 0 { 0 } else { rows_before(tables, table - 1) + tables[table - 1] }
}

/// Rows are numbered through the first five tables of each direction and the global tables, which is all that format 1
/// has; then through the last table of each direction, and the windows.
const FIRST_GLOBAL_ROW: usize = 8 * rows_before(&TABLES_PER_DIRECTION, 5);
pub(super) const ROWS_OF_FORMAT_1: usize = FIRST_GLOBAL_ROW + rows_before(&GLOBAL_TABLES, GLOBAL_TABLES.len());
const FIRST_WINDOW_ROW: usize = ROWS_OF_FORMAT_1 + 8 * TABLES_PER_DIRECTION[5];
pub(super) const ROWS: usize = FIRST_WINDOW_ROW + rows_before(&WINDOW_TABLES, WINDOW_TABLES.len());

/// The first row of a direction's table, in the symmetry with that index.
const fn first_row(symmetry: usize, direction: Direction, table: usize) -> usize {
    let seen = symmetry::SEEN_AS[symmetry][direction as usize] as usize;
    match table {
        5 => ROWS_OF_FORMAT_1 + seen * TABLES_PER_DIRECTION[5],
        _ => seen * rows_before(&TABLES_PER_DIRECTION, 5) + rows_before(&TABLES_PER_DIRECTION, table),
    }
}

/// The first row of each of some tables that follow one another.
const fn first_rows<const TABLES: usize>(first: usize, tables: [usize; TABLES]) -> [u16; TABLES] {
    let (mut rows, mut table) = ([0; TABLES], 0);
    while table < TABLES {
        rows[table] = (first + rows_before(&tables, table)) as u16;
        table += 1;
    }
    rows
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Features {
    /// Those of the directions, as three vectors leave them (see `slot`); then the global ones; then the windows.
    pub rows: [u16; COUNT],
    pub dense: [f32; DENSE],
    /// What goes straight to the plain output: the piece's price, and the gap between the finish and anything solid.
    pub direct: [f32; 2],
}

const FIRST_GLOBAL: usize = 8 * TABLES_PER_DIRECTION.len();
const FIRST_WINDOW: usize = FIRST_GLOBAL + GLOBAL_TABLES.len();

/// The vector and the lane of a direction's table. A vector holds two tables, and each axis has four lanes in it.
#[inline(always)]
const fn slot(direction: Direction, table: usize) -> (usize, usize) {
    (table / 2, [0, 1, 4, 5, 8, 13, 12, 9][direction as usize] + 2 * (table % 2))
}

impl Features {
    pub const BLANK: Self = Self { rows: [0; _], dense: [0.0; _], direct: [0.0; _] };

    /// `prices` may be those of an earlier position: the network is trained on such.
    #[inline(never)]
    pub fn read(&mut self, unit: Option<Unit>, position: &Position, prices: &Prices) {
        let maze = position.maze();
        match unit {
            Some(unit) => unit.vectorize(
                #[inline(always)]
                || {
                    let symmetry = Symmetry::of(maze);
                    let approach = lanes::read(unit, maze, prices, symmetry, self);
                    global::read(position, prices, symmetry, approach, self);
                },
            ),
            None => {
                let symmetry = Symmetry::of(maze);
                let approach = directions::read(maze, prices, symmetry, self);
                global::read(position, prices, symmetry, approach, self);
            }
        }
    }

    /// Goes through the rows in one fixed order, since sums of them may saturate.
    #[inline(always)]
    pub fn each_row(&self, mut visit: impl FnMut(usize)) {
        Direction::each(
            #[inline(always)]
            |direction| {
                for table in 0..TABLES_PER_DIRECTION.len() {
                    let (vector, lane) = slot(direction, table);
                    visit(self.rows[16 * vector + lane].into());
                }
            },
        );
        for &row in &self.rows[FIRST_GLOBAL..] {
            visit(row.into());
        }
    }

    /// Visits the old and the new row wherever they differ.
    #[inline(always)]
    pub fn each_change<S: Simd>(&self, simd: S, old: &Self, mut visit: impl FnMut(usize, usize)) {
        const { assert!(COUNT.is_multiple_of(32)) };
        let mut changed = 0u128;
        for (part, (new, old)) in self.rows.as_chunks().0.iter().zip(old.rows.as_chunks().0).enumerate() {
            let differs = u16x32::load_array_ref(simd, new).simd_ne(u16x32::load_array_ref(simd, old));
            changed |= u128::from(differs.to_bitmask()) << (32 * part);
        }
        while changed != 0 {
            let table = changed.trailing_zeros() as usize;
            visit(old.rows[table].into(), self.rows[table].into());
            changed &= changed - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Board, Cell, Maze, samples};
    use crate::policy::planning::FeeTable;

    fn seen(unit: Option<Unit>, maze: &Maze, prices: &Prices) -> ([u16; COUNT], [f32; DENSE]) {
        let mut features = Features::BLANK;
        features.read(unit, &Position::new(maze), prices);
        (features.rows, features.dense)
    }

    fn sorted_features(maze: &Maze) -> ([u16; COUNT], [f32; DENSE]) {
        let mut prices = Prices::new(FeeTable::STANDARD);
        prices.update(maze);
        let (mut rows, dense) = seen(None, maze, &prices);
        rows.sort_unstable();
        (rows, dense)
    }

    #[test]
    fn lanes_read_what_is_read_one_direction_at_a_time() {
        let (mut prices, mut rng) = (Prices::new(FeeTable::STANDARD), Rng::from_seed(6));
        for mut maze in samples::positions(4) {
            prices.update(&maze);
            for _ in 0..60 {
                assert_eq!(seen(crate::base::vector::unit(), &maze, &prices), seen(None, &maze, &prices), "{maze}");
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
            }
        }
    }

    #[test]
    fn mirror_images_look_alike_and_every_table_gives_one_row() {
        for maze in samples::positions(3) {
            let features = sorted_features(&maze);
            let of_format_1 = TABLES_PER_DIRECTION[..5].repeat(8).into_iter().chain(GLOBAL_TABLES);
            let mut start = 0;
            for (rows, row) in of_format_1.chain([TABLES_PER_DIRECTION[5]; 8]).chain(WINDOW_TABLES).zip(features.0) {
                assert!((start..start + rows).contains(&row.into()), "{maze}");
                start += rows;
            }
            assert_eq!(start, ROWS);

            let (piece, finish, size) = (maze.piece(), maze.finish(), maze.size());
            let (rows, columns) = (piece.row().abs_diff(finish.row()), piece.column().abs_diff(finish.column()));
            // In line with the finish, two symmetries serve equally well.
            if rows == columns || rows.min(columns) == 0 {
                continue;
            }
            let mirrors: [&dyn Fn(Cell) -> Cell; 3] = [
                &|cell| Cell::new(cell.column(), cell.row()),
                &|cell| Cell::new(size + 1 - cell.row(), cell.column()),
                &|cell| Cell::new(size + 1 - cell.column(), size + 1 - cell.row()),
            ];
            for mirror in mirrors {
                let board = Board::from_fn(size, |cell| maze.is_block(mirror(cell)));
                assert_eq!(sorted_features(&Maze::new(board, mirror(piece), mirror(finish))), features, "{maze}");
            }
        }
    }
}
