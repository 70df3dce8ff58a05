//! A maze together with a running count of the blocks at each distance from its finish.

use crate::maze::{Cell, Effect, MAX_SIZE, Maze, set_bits};

#[derive(Clone)]
pub(crate) struct Position {
    maze: Maze,
    /// The number of blocks at each distance from the finish. It has room past the farthest ring, so that the rings
    /// after any one can be read.
    rings: [u8; 64],
    /// Bit r is set where ring r holds a block.
    occupied: u64,
}

impl Position {
    pub fn new(maze: &Maze) -> Self {
        let mut position = Self { maze: maze.clone(), rings: [0; 64], occupied: 0 };
        let on_board = (2 << maze.size()) - 2;
        for row in 1..=maze.size() {
            for column in set_bits(on_board & !maze.board().empty_in_row(row)) {
                position.count(Cell::new(row, column), true);
            }
        }
        position
    }

    /// Catches up with a later position of the same game. Returns whether any block has changed.
    #[inline(always)]
    pub fn follow(&mut self, maze: &Maze) -> bool {
        let mut has_changed = false;
        for row in 1..=maze.size() {
            for column in set_bits(maze.board().empty_in_row(row) ^ self.maze.board().empty_in_row(row)) {
                self.toggle(Cell::new(row, column));
                has_changed = true;
            }
        }
        self.maze.apply(Effect::moving_to(maze.piece()));
        has_changed
    }

    #[inline(always)]
    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    /// Counts the blocks whose distance from the finish is `ring`.
    #[inline(always)]
    pub fn ring(&self, ring: usize) -> usize {
        usize::from(self.rings[ring % 64])
    }

    /// The distance from the finish to the nearest other block, or `MAX_SIZE` if there is none.
    #[inline(always)]
    pub fn nearest_block(&self) -> usize {
        (self.occupied & !1 | 1 << MAX_SIZE).trailing_zeros() as usize
    }

    /// Calls `look` with some cells toggled and the piece elsewhere, and then restores the position.
    #[inline(always)]
    pub fn with_changes<T>(&mut self, toggled: &[Cell], piece: Cell, look: impl FnOnce(&mut Self) -> T) -> T {
        let counts = (self.rings, self.occupied);
        for &cell in toggled {
            self.toggle(cell);
        }
        let back = self.maze.apply(Effect::moving_to(piece));
        let seen = look(self);
        self.maze.apply(back);
        for &cell in toggled {
            self.maze.toggle(cell);
        }
        (self.rings, self.occupied) = counts;
        seen
    }

    #[inline(always)]
    fn toggle(&mut self, cell: Cell) {
        self.count(cell, self.maze.board().is_empty(cell));
        self.maze.toggle(cell);
    }

    /// Takes note that a cell gains or loses its block.
    #[inline(always)]
    fn count(&mut self, cell: Cell, gains: bool) {
        let ring = cell.distance(self.maze.finish()) % 64;
        self.rings[ring] = self.rings[ring].wrapping_add_signed(2 * i8::from(gains) - 1);
        self.occupied = self.occupied & !(1 << ring) | u64::from(self.rings[ring] > 0) << ring;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Direction, samples};

    #[test]
    fn running_counts_match_a_recount() {
        let mut rng = Rng::from_seed(3);
        for mut maze in samples::positions(2) {
            let mut stepwise = Position::new(&maze);
            let mut catching_up = Position::new(&maze);
            for _ in 0..200 {
                let effect = maze.effect(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
                maze.apply(effect);
                stepwise.follow(&maze);
                stepwise.with_changes(&[maze.finish()], Cell::new(1, 1), |_| ());
            }
            catching_up.follow(&maze);
            let blocks = maze.board().cells().filter(|&cell| maze.is_block(cell));
            let distances: Vec<usize> = blocks.map(|cell| cell.distance(maze.finish())).collect();
            for position in [stepwise, catching_up] {
                assert_eq!(position.maze(), &maze);
                assert!(
                    (0..64)
                        .all(|ring| position.ring(ring)
                            == distances.iter().filter(|&&distance| distance == ring).count())
                );
                let nearest = distances.iter().copied().filter(|&distance| distance > 0).min();
                assert_eq!(position.nearest_block(), nearest.unwrap_or(MAX_SIZE));
            }
        }
    }
}
