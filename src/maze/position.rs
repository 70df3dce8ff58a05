//! What stepping a game needs of a position, so that small boards can use a more compact form than `Maze`.

use super::{Action, Direction, Maze};

pub(crate) trait Position {
    fn new(maze: &Maze) -> Self;
    fn act(&mut self, action: Action, direction: Direction);
    fn is_won(&self) -> bool;
    /// Writes the observation into `out`, which must be all zeros.
    fn observe_over_zeros(&self, size: usize, out: &mut [u8]);
}

impl Position for Maze {
    fn new(maze: &Maze) -> Self {
        maze.clone()
    }

    #[inline(always)]
    fn act(&mut self, action: Action, direction: Direction) {
        Maze::act(self, action, direction);
    }

    #[inline(always)]
    fn is_won(&self) -> bool {
        Maze::is_won(self)
    }

    #[inline(always)]
    fn observe_over_zeros(&self, size: usize, out: &mut [u8]) {
        Maze::observe_over_zeros(self, size, out);
    }
}
