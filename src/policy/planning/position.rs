//! A maze for trying moves on, with a running hash, and a count of the blocks at each distance from its finish.

use super::Exit;
use crate::base::streams::mix;
use crate::maze::{Cell, Effect, MAX_SIZE, Maze, set_bits};

#[derive(Clone)]
pub(crate) struct Position {
    maze: Maze,
    /// The number of blocks at each distance from the finish. It has room past the farthest ring, so that the rings
    /// after any one can be read.
    rings: [u8; 64],
    /// Bit r is set where ring r holds a block.
    occupied: u64,
    blocks_key: u64,
}

impl Position {
    pub fn new(maze: &Maze) -> Self {
        let mut position = Self { maze: maze.clone(), rings: [0; 64], occupied: 0, blocks_key: 0 };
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

    /// The Zobrist hash of the blocks.
    #[inline(always)]
    pub fn blocks_key(&self) -> u64 {
        self.blocks_key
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
        let counts = (self.rings, self.occupied, self.blocks_key);
        for &cell in toggled {
            self.toggle(cell);
        }
        let back = self.maze.apply(Effect::moving_to(piece));
        let seen = look(self);
        self.maze.apply(back);
        for &cell in toggled {
            self.maze.toggle(cell);
        }
        (self.rings, self.occupied, self.blocks_key) = counts;
        seen
    }

    /// Calls `look` with the position after an exit and the cell that the piece has left, and then restores the position.
    #[inline(always)]
    pub fn after_exit<T>(&mut self, exit: &Exit, look: impl FnOnce(&mut Self, Cell) -> T) -> T {
        let from = self.maze.piece();
        let adjacent = from.step(exit.direction);
        // Every exit leaves the adjacent cell empty, whether by an edit beforehand or by a ram.
        let mut toggled = [adjacent; 3];
        let mut count = usize::from(!self.maze.board().is_empty(adjacent));
        toggled[count] = exit.beyond();
        count += usize::from(exit.moves_block());
        toggled[count] = exit.rammed;
        count += usize::from(exit.moves_block() & !exit.through_block);
        self.with_changes(
            &toggled[..count],
            exit.end,
            #[inline(always)]
            |position| look(position, from),
        )
    }

    #[inline(always)]
    fn toggle(&mut self, cell: Cell) {
        self.count(cell, self.maze.board().is_empty(cell));
        self.maze.toggle(cell);
    }

    /// Takes note that a cell gains or loses its block.
    #[inline(always)]
    fn count(&mut self, cell: Cell, gains: bool) {
        self.blocks_key ^= key_of(cell);
        let ring = cell.distance(self.maze.finish()) % 64;
        self.rings[ring] = self.rings[ring].wrapping_add_signed(2 * i8::from(gains) - 1);
        self.occupied = self.occupied & !(1 << ring) | u64::from(self.rings[ring] > 0) << ring;
    }
}

/// Mixes twice, because one round leaves the keys of some cells related, such as those of (1, 5) and (2, 10).
#[inline(always)]
fn key_of(cell: Cell) -> u64 {
    mix(mix((cell.row() << 8 | cell.column()) as u64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Direction, samples};
    use crate::policy::planning::Exits;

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
                assert_eq!(position.blocks_key(), Position::new(&maze).blocks_key());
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

    #[test]
    fn after_an_exit_is_the_edit_that_opens_it_and_then_its_move() {
        for maze in samples::positions(4) {
            let mut position = Position::new(&maze);
            for exit in Exits::default().find(&maze) {
                let mut plain = maze.clone();
                let adjacent = maze.piece().step(exit.direction);
                if plain.is_block(adjacent) != exit.through_block {
                    plain.toggle(adjacent);
                }
                plain.act(exit.action, exit.direction);
                assert_eq!(position.after_exit(exit, |position, _| position.maze().clone()), plain);
                assert_eq!(position.maze(), &maze);
            }
        }
    }
}
