//! The fast path of `cells`: Bellman-Ford over whole rows, in bytes where the prices fit.
//!
//! A sweep replaces the offers of its directions, and does not only lower them. Since every move has a fee, that leads
//! to the same prices from any start. So the sweeps start from the last solution, which an edit changes little.

use fearless_simd::Simd;

use super::fees::FeeTable;
use super::grid::Grid;
use super::layout::{Layout, MOST_PARTS, Orientation};
use crate::base::vector::{Unit, on_widest};
use crate::maze::{Cell, Maze};

#[derive(Clone)]
pub(super) struct Workspace {
    upright: Orientation,
    turned: Orientation,
    /// The finish, the size and the bytes of a price that the offers were found for.
    solved: Option<(Cell, usize, usize)>,
    /// Whether the last prices fitted in bytes. The next ones are then tried in bytes first.
    fits_in_bytes: bool,
}

impl Workspace {
    pub const NEW: Self =
        Self { upright: Orientation::NEW, turned: Orientation::NEW, solved: None, fits_in_bytes: true };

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
        let Self { upright, turned, solved, .. } = self;

        let row = maze.finish().row() - 1;
        let column = maze.finish().column() - 1;
        let problem = Some((maze.finish(), maze.size(), BYTES));
        if std::mem::replace(solved, problem) != problem {
            layout.reset(upright);
            layout.reset(turned);
        }
        layout.fill_solids::<true>(upright, |row| maze.board().empty_in_row(row + 1));
        layout.fill_solids::<false>(turned, |column| maze.board().empty_in_column(column + 1));

        // The prices stand once two sweeps in a row, which cover all eight directions, have changed nothing.
        let mut changed_before = true;
        loop {
            layout.hand_over(upright, turned, [column, row]);
            let changed = layout.sweep::<1>(turned, fee_table);
            layout.hand_over(turned, upright, [row, column]);
            if !changed && !changed_before {
                break;
            }
            changed_before = layout.sweep::<3>(upright, fee_table);
            if !changed && !changed_before {
                break;
            }
        }
        layout.copy_out(upright, prices)
    }
}
