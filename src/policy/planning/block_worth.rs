//! The worth of a block: the queries that it will save later, by its distance from the finish. Prices see only its
//! present use.
//!
//! The piece stops only against something, so a finish in open space needs blocks built out to it, and kept there.

use crate::maze::{Cell, Effect, Maze};
use crate::policy::constants::{Constant, Constants};

const RINGS_BEHIND: usize = 6;

/// The fitted numbers behind the worth of a block, which is counted in queries saved.
#[derive(Clone, Copy)]
pub(crate) struct Worths {
    pub on_finish: f32,
    pub beside_finish: f32,
    pub two_from_finish: f32,
    /// The worths near the finish are multiplied by this for each of its neighbours that is solid already.
    pub per_stopper: f32,
    /// The base worth of a block that would be nearer to the finish than any other solid cell. It applies only while
    /// all the finish's neighbours are empty.
    pub at_front: f32,
    /// What is added to `at_front` for each cell of distance from the finish to the nearest solid cell.
    pub per_cell_of_gap: f32,
    /// The worth is multiplied by this for each ring farther out than the nearest solid cell.
    pub per_ring_behind: f32,
    /// Setbacks cost more on a large board. So worths are scaled by the lower of two lines in its size: a steep one
    /// through 0, and a shallow one.
    pub scale_steep: f32,
    pub scale_base: f32,
    pub scale_shallow: f32,
    /// One cell of progress saves about as much on any large board, so its scale has a limit.
    pub scale_at_front: f32,
}

impl Constants for Worths {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let queries = [-100.0, 100.0];
        let share = [0.0, 1.0];
        let factor = [0.0, 10.0];
        let fields = [
            ("on_finish", &mut self.on_finish, queries),
            ("beside_finish", &mut self.beside_finish, queries),
            ("two_from_finish", &mut self.two_from_finish, queries),
            ("per_stopper", &mut self.per_stopper, share),
            ("at_front", &mut self.at_front, queries),
            ("per_cell_of_gap", &mut self.per_cell_of_gap, factor),
            ("per_ring_behind", &mut self.per_ring_behind, share),
            ("scale_steep", &mut self.scale_steep, share),
            ("scale_base", &mut self.scale_base, factor),
            ("scale_shallow", &mut self.scale_shallow, share),
            ("scale_at_front", &mut self.scale_at_front, factor),
        ];
        fields.map(|(name, value, limits)| (format!("worth_{name}"), Constant::Real(value, limits))).into()
    }
}

#[derive(Clone)]
pub(crate) struct BlockWorth {
    weight: f32,
    worths: Worths,
    finish: Cell,
    /// The worth of a block at each distance from the finish. All are multiples of 1/16, which add up exactly in any
    /// order.
    by_distance: [f32; 64],
}

impl BlockWorth {
    /// Every worth is multiplied by `weight`.
    pub fn new(weight: f32, worths: Worths) -> Self {
        Self { weight, worths, finish: Cell::new(1, 1), by_distance: [0.0; 64] }
    }

    pub fn update(&mut self, maze: &Maze) {
        let sixteenths = |worth: f32| (16.0 * self.weight * worth) as i32 as f32 / 16.0;
        let worths = &self.worths;
        let size = maze.size() as f32;
        let scale = (worths.scale_steep * size).min(worths.scale_base + worths.scale_shallow * size);
        self.finish = maze.finish();
        self.by_distance = [0.0; 64];
        self.by_distance[0] = sixteenths(worths.on_finish);
        let stoppers = maze.board().empty_around(self.finish).count_zeros();
        if stoppers > 0 {
            let share = (0..stoppers).fold(scale, |share, _| share * worths.per_stopper);
            self.by_distance[1] = sixteenths(share * worths.beside_finish);
            self.by_distance[2] = sixteenths(share * worths.two_from_finish);
            return;
        }
        let gap = nearest_solid(maze);
        let mut worth = scale.min(worths.scale_at_front) * (worths.at_front + worths.per_cell_of_gap * gap as f32);
        for distance in 1..gap + RINGS_BEHIND {
            if distance >= gap {
                worth *= worths.per_ring_behind;
            }
            self.by_distance[distance] = sixteenths(worth);
        }
    }

    #[inline(always)]
    pub fn of(&self, cell: Cell) -> f32 {
        self.at(cell.distance(self.finish))
    }

    #[inline(always)]
    pub fn at(&self, distance: usize) -> f32 {
        self.by_distance[distance % 64]
    }

    #[inline(always)]
    pub fn gained_by(&self, effect: Effect) -> f32 {
        effect.filled.map_or(0.0, |cell| self.of(cell)) - effect.emptied.map_or(0.0, |cell| self.of(cell))
    }
}

/// The distance from the finish to the nearest other cell that is a block or outside the board.
fn nearest_solid(maze: &Maze) -> usize {
    let board = maze.board();
    let row = maze.finish().row();
    let column = maze.finish().column();
    let mut empty = board.empty_in_row(row) | 1 << column;
    let mut meets_something = |radius: usize| {
        empty &= board.empty_in_row(row - radius) & board.empty_in_row(row + radius);
        let span = ((2u64 << (2 * radius)) - 1) << (column - radius);
        empty & span != span
    };
    (1..).find(|&radius| meets_something(radius)).expect("the board has an edge")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;

    #[test]
    fn the_nearest_solid_cell_is_the_one_that_a_scan_finds() {
        for maze in samples::positions(5) {
            let with_rim = || 0..=maze.size() + 1;
            let cells = with_rim().flat_map(|row| with_rim().map(move |column| Cell::new(row, column)));
            let solid = cells.filter(|&cell| cell != maze.finish() && (maze.is_block(cell) || !maze.contains(cell)));
            assert_eq!(Some(nearest_solid(&maze)), solid.map(|cell| cell.distance(maze.finish())).min(), "{maze}");
        }
    }
}
