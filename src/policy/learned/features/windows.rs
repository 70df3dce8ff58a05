//! Whole patterns of blocks in the 7 × 7 windows about the finish and the piece.

use super::symmetry::Symmetry;
use super::tables::{FIRST_WINDOW, FIRST_WINDOW_ROW, Features, WINDOW_TABLES, first_rows};
use crate::maze::Maze;

/// How far a window reaches from its centre.
pub(super) const REACH: usize = 3;

/// Picks a row of each of the `WINDOW_TABLES`, and writes its number into `features`. `neighbours` are the patterns
/// around the finish and the piece, after `symmetry` has turned and mirrored the board.
#[inline(always)]
pub(super) fn read(maze: &Maze, symmetry: Symmetry, placement: usize, neighbours: [u8; 2], features: &mut Features) {
    let windows = [symmetry.window(maze, maze.finish()), symmetry.window(maze, maze.piece())];
    let mut rows = [0; WINDOW_TABLES.len()];
    for (index, window) in windows.into_iter().enumerate() {
        for (row, cells) in window.to_le_bytes().into_iter().enumerate() {
            rows[8 * index + row] = u16::from(cells);
        }
        rows[8 * index + 7] = placement as u16 * 256 + u16::from(neighbours[index]);
        for (corner, (row, column)) in [(1, 1), (1, 3), (3, 1), (3, 3)].into_iter().enumerate() {
            rows[16 + 4 * index + corner] = square(window >> (8 * row + column));
        }
    }
    for (index, column) in [1, 2, 4, 5].into_iter().enumerate() {
        rows[24 + index] = first_column(windows[0] >> column);
    }
    for (table, row) in rows.into_iter().enumerate() {
        features.rows[FIRST_WINDOW + table] = const { first_rows(FIRST_WINDOW_ROW, WINDOW_TABLES) }[table] + row;
    }
}

/// Classifies where the piece is. `far` and `near` are the greater and the lesser of its distances from the finish
/// along the two axes, and `front` is the distance from the finish to the nearest other block or wall.
///
/// - If `far` is at most 4, the class gives both distances.
/// - Otherwise, if `front` is at least 3, it says by how much `far` exceeds `front`, from -1 or less to 4 or more.
/// - Otherwise it says whether the piece shares a row or column with the finish, a diagonal, or neither.
#[inline(always)]
pub(super) fn placement(far: usize, near: usize, front: usize) -> usize {
    let close = (far * (far + 1) / 2 + near).saturating_sub(1);
    let in_line = 14 + usize::from(near > 0) + usize::from(near == far);
    let to_front = 17 + (far + 1).saturating_sub(front).min(5);
    std::hint::select_unpredictable(far <= 4, close, std::hint::select_unpredictable(front >= 3, to_front, in_line))
}

/// Hashes the 3 × 3 cells at the top left of a window into 9 bits. Only patterns whose first two rows are all empty or
/// all solid share a hash, and the other tables tell those apart.
#[inline(always)]
fn square(window: u64) -> u16 {
    (((window & 0x07_07_07) * (1 << 10 | 1 << 5 | 1)) >> 10 & 0o777) as u16
}

/// Gives the first column of a window. The multiplication gathers a bit from each byte.
#[inline(always)]
fn first_column(window: u64) -> u16 {
    ((window & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;

    #[test]
    fn squares_share_a_hash_only_where_two_rows_are_all_empty_or_all_solid() {
        let window = |cells: u64| cells & 7 | (cells >> 3 & 7) << 8 | cells >> 6 << 16;
        let hashes = Vec::from_iter((0..512).map(|cells| square(window(cells) | !0x07_07_07)));
        for (cells, hash) in hashes.iter().enumerate() {
            let is_shared = hashes.iter().filter(|&other| other == hash).count() > 1;
            assert_eq!(is_shared, [0, 0o77].contains(&(cells & 0o77)), "{cells:o}");
        }
    }

    #[test]
    fn a_column_has_the_cells_that_a_loop_finds() {
        let mut rng = Rng::from_seed(1);
        for window in (0..2000).map(|_| rng.bits() & 0x007f_7f7f_7f7f_7f7f) {
            let cell = |row: usize, column: usize| (window >> (8 * row + column) & 1) as u16;
            assert_eq!(first_column(window), (0..7).map(|row| cell(row, 0) << row).sum::<u16>());
        }
    }
}
