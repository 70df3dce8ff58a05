//! The fast path of `cells`: Bellman-Ford over whole rows, in bytes where the prices fit.

use fearless_simd::Simd;

use super::fees::FeeTable;
use super::grid::Grid;
use super::layout::{Layout, MOST_PARTS, Rows, Solids};
use crate::base::vector::{Unit, on_widest};
use crate::maze::Maze;

/// Each pair is the board and its transpose, in which moves along rows become moves along columns.
#[derive(Clone)]
#[repr(C, align(32))]
pub(super) struct Workspace {
    solids: [Solids; 2],
    rows: [Rows; 2],
    /// Whether the last prices fitted in bytes. The next ones are then tried in bytes first.
    fits_in_bytes: bool,
}

impl Workspace {
    pub const NEW: Self = Self { solids: [[[[!0; _]; _]; _]; 2], rows: [[[[!0; _]; _]; _]; 2], fits_in_bytes: true };

    pub fn solve(&mut self, unit: Unit, prices: &mut Grid, maze: &Maze, fee_table: FeeTable) {
        macro_rules! solve_in {
            ($bytes:literal, $parts:expr) => {
                unit.vectorize(
                    #[inline(always)]
                    || self.solve_in::<_, $bytes, $parts>(unit, prices, maze, fee_table),
                )
            };
        }
        let is_solved = self.fits_in_bytes
            && match maze.size() {
                ..=8 => false,
                9..=16 => solve_in!(1, 1),
                17..=32 => solve_in!(1, 2),
                _ => on_widest!(unit, simd => self.solve_in::<_, 1, 3>(simd, prices, maze, fee_table)),
            };
        self.fits_in_bytes = is_solved
            || match maze.size() {
                ..=8 => solve_in!(2, 1),
                9..=16 => solve_in!(2, 2),
                _ => solve_in!(2, MOST_PARTS),
            };
    }

    /// Solves with prices of `BYTES` bytes, which saturate. Returns whether all are below 255.
    #[inline(always)]
    fn solve_in<S: Simd, const BYTES: usize, const PARTS: usize>(
        &mut self,
        simd: S,
        prices: &mut Grid,
        maze: &Maze,
        fee_table: FeeTable,
    ) -> bool {
        let layout = Layout::<S, BYTES, PARTS>::new(simd, maze.size());
        let [rows, turned] = &mut self.rows;
        let [solids, turned_solids] = &mut self.solids;
        layout.fill_solids::<true>(solids, |row| maze.board().empty_in_row(row + 1));
        layout.fill_solids::<false>(turned_solids, |column| maze.board().empty_in_column(column + 1));
        layout.reset(turned, maze.finish().column() - 1, maze.finish().row() - 1);

        // The prices stand once two sweeps in a row, which cover all eight directions, have changed nothing.
        let mut changed_before = true;
        loop {
            let changed = layout.sweep::<1>(turned, turned_solids, fee_table);
            if !changed && !changed_before {
                break;
            }
            layout.transpose(turned, rows);
            changed_before = layout.sweep::<3>(rows, solids, fee_table);
            if changed_before {
                layout.transpose(rows, turned);
            } else if !changed {
                break;
            }
        }
        layout.copy_out(rows, prices)
    }
}
