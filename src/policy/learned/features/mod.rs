//! What the network sees of a position: one row number from each of `COUNT` small tables.
//!
//! Stored weights mean nothing under other features. New tables go after the old ones, with a new format of the weights
//! file, so that their rows are blank in older weights.

mod buckets;
mod directions;
mod global;
mod lanes;
mod symmetry;
mod tables;
mod windows;

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

use crate::base::vector::Unit;
use crate::maze::{Cell, Direction};
use crate::policy::planning::{Position, Prices};
use symmetry::Symmetry;
use tables::{COUNT, FIRST_GLOBAL, TABLES_PER_DIRECTION, slot};
pub(super) use tables::{DENSE, Features, ROWS, ROWS_OF_FORMAT_1};

impl Features {
    pub const BLANK: Self = Self { rows: [0; _], dense: [0.0; _], direct: [0.0; _] };

    /// Reads the features of a position. `prices` may be a few moves old, as they also are in training.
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

    /// Whether a cell is surely in no feature of the position: in no line or window through the piece or the finish, and
    /// in no ring whose blocks are counted.
    #[inline(always)]
    pub fn are_blind_to(cell: Cell, position: &Position) -> bool {
        let is_hidden_from = |centre: Cell, reach: usize| {
            let rows = cell.row().abs_diff(centre.row());
            let columns = cell.column().abs_diff(centre.column());
            (rows.min(columns) > 0) & (rows != columns) & (rows.max(columns) > reach)
        };
        let maze = position.maze();
        is_hidden_from(maze.piece(), windows::REACH) & is_hidden_from(maze.finish(), global::last_ring(position))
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
        const { assert!(COUNT.is_multiple_of(16)) };
        let mut changed = 0u128;
        // A wider comparison would gather its bits with `pext`, which is very slow on some AMD processors.
        for (part, (new, old)) in self.rows.as_chunks().0.iter().zip(old.rows.as_chunks().0).enumerate() {
            let differs = u16x16::load_array_ref(simd, new).simd_ne(u16x16::load_array_ref(simd, old));
            changed |= u128::from(differs.to_bitmask()) << (16 * part);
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
    use super::tables::{GLOBAL_TABLES, WINDOW_TABLES};
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Board, Maze, samples};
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
        let mut prices = Prices::new(FeeTable::STANDARD);
        let mut rng = Rng::from_seed(6);
        for mut maze in samples::positions(4) {
            prices.update(&maze);
            for _ in 0..60 {
                assert_eq!(seen(crate::base::vector::unit(), &maze, &prices), seen(None, &maze, &prices), "{maze}");
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
            }
        }
    }

    #[test]
    fn toggling_a_cell_that_the_features_are_blind_to_changes_none() {
        let mut prices = Prices::new(FeeTable::STANDARD);
        let mut blind_spots = 0;
        for maze in samples::positions(2) {
            prices.update(&maze);
            let position = Position::new(&maze);
            let before = seen(None, &maze, &prices);
            for cell in maze.board().cells().filter(|&cell| Features::are_blind_to(cell, &position)) {
                let mut toggled = maze.clone();
                toggled.toggle(cell);
                assert_eq!(seen(None, &toggled, &prices), before, "{cell:?} on {maze}");
                blind_spots += 1;
            }
        }
        assert!(blind_spots > 1000, "{blind_spots}");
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

            let piece = maze.piece();
            let finish = maze.finish();
            let size = maze.size();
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
