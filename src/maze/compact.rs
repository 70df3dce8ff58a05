//! The fast path for small boards: a whole position in 24 bytes, and all four actions as one formula.
//!
//! One formula avoids branches, which would be mispredicted on an agent's actions. The small size lets a thousand
//! positions fit the cache, which a thousand `Maze`s do not.

use std::hint::select_unpredictable as select;

use super::observation;
use super::position::Position;
use super::{Action, Cell, Direction, Maze};

/// The cells are the bits of an 8 × 8 grid, which has to hold a ring of outside cells too.
const SIDE: usize = 8;

/// For each cell and direction, the cells of the grid that lie that way.
static RAYS: [[u64; 8]; SIDE * SIDE] = {
    let mut rays = [[0; 8]; SIDE * SIDE];
    let mut index = 0;
    while index < SIDE * SIDE * 8 {
        let from = index / 8;
        let (down, right) = Direction::ALL[index % 8].offset();
        let mut row = (from / SIDE) as isize + down;
        let mut column = (from % SIDE) as isize + right;
        while (row as usize) < SIDE && (column as usize) < SIDE {
            rays[from][index % 8] |= 1 << (row as usize * SIDE + column as usize);
            row += down;
            column += right;
        }
        index += 1;
    }
    rays
};

/// What a step in each direction adds to a cell's number.
const STEPS: [i8; 8] = [-8, 8, -1, 1, -9, -7, 7, 9];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CompactMaze {
    blocks: u64,
    outside: u64,
    piece: u8,
    finish: u8,
}

impl CompactMaze {
    pub const LARGEST: usize = SIDE - 2;
}

impl Position for CompactMaze {
    fn new(maze: &Maze) -> Self {
        assert!(maze.size() <= Self::LARGEST);
        let mut inside = 0;
        let mut empty = 0;
        for row in 1..=maze.size() {
            inside |= ((2 << maze.size()) - 2) << (SIDE * row);
            empty |= maze.board().empty_in_row(row) << (SIDE * row);
        }
        let [piece, finish] = [maze.piece(), maze.finish()].map(|cell| (SIDE * cell.row() + cell.column()) as u8);
        Self { blocks: inside & !empty, outside: !inside, piece, finish }
    }

    #[inline(always)]
    fn is_won(&self) -> bool {
        self.piece == self.finish
    }

    #[inline(always)]
    fn act(&mut self, action: Action, direction: Direction) {
        let piece = u32::from(self.piece);
        let step = i32::from(STEPS[direction as usize]);
        let bit = |cell: u32| 1u64.wrapping_shl(cell);
        // Every ray ends outside, so there is always an obstacle.
        let nearest = |cells: u64| select(step > 0, (cells | 1 << 63).trailing_zeros(), (cells | 1).ilog2());
        let obstacles = RAYS[piece as usize % 64][direction as usize] & (self.blocks | self.outside);
        let first = nearest(obstacles);
        let block = bit(first) & self.blocks;
        let before_second = nearest(obstacles ^ block).wrapping_add_signed(-step);

        // `from` is the cell that is acted on, and `to` is where its block ends. The piece stops just before `to`.
        let from = select(matches!(action, Action::Slide | Action::Ram), first, piece.wrapping_add_signed(step));
        let to = select((action == Action::Ram) & (block != 0), before_second, from);
        let placeable = select(action == Action::Place, !(self.blocks | self.outside), 0);
        let editable = select(action == Action::Remove, self.blocks, placeable);
        self.blocks ^= bit(from) ^ bit(to) ^ (bit(from) & editable);
        self.piece = to.wrapping_add_signed(-step) as u8;
    }

    #[inline(always)]
    fn observe_over_zeros(&self, size: usize, out: &mut [u8]) {
        let cells = [self.piece, self.finish].map(|cell| Cell::new(usize::from(cell) / SIDE, usize::from(cell) % SIDE));
        observation::write(out, size, |row| self.blocks >> (SIDE * row + 1) & 0xff, cells);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Boards, Ends, MIN_SIZE};

    #[test]
    fn every_action_does_what_it_does_to_a_maze() {
        let mut rng = Rng::from_seed(3);
        for size in (MIN_SIZE..=CompactMaze::LARGEST).cycle().take(2000) {
            let maze = Boards::Scatter { size, density: rng.fraction(), ends: Ends::default() }.make(0, &mut rng);
            for (action, direction) in
                Action::ALL.into_iter().flat_map(|action| Direction::ALL.map(|way| (action, way)))
            {
                let mut plain = maze.clone();
                let mut compact = CompactMaze::new(&maze);
                plain.act(action, direction);
                compact.act(action, direction);
                assert_eq!(compact, CompactMaze::new(&plain), "{action} {direction} on {maze}");
            }
        }
    }
}
