//! The ways off a cell, under every pattern of blocks around it.

use crate::base::vector::vectorised;
use crate::maze::{Action, Cell, Direction, Maze};

/// A slide or a ram that moves the piece, provided that the first cell on its way is as `through_block` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exit {
    pub action: Action,
    pub direction: Direction,
    /// Whether the adjacent cell holds a block, which only a ram gets past.
    pub through_block: bool,
    /// Where the piece ends.
    pub end: Cell,
    /// Where the block that stops the piece stood before the move. If nothing is pushed, that is the cell beyond `end`.
    pub rammed: Cell,
}

impl Exit {
    #[inline(always)]
    pub fn priced(&self, price: f32, left_behind: [f32; 8]) -> PricedExit {
        let Self { action, direction, through_block, .. } = *self;
        PricedExit { action, direction, through_block, price, left_behind }
    }

    /// The cell that stops the piece.
    #[inline(always)]
    pub fn beyond(&self) -> Cell {
        self.end.step(self.direction)
    }

    #[inline(always)]
    pub fn moves_block(&self) -> bool {
        self.rammed != self.beyond()
    }

    /// Whether this is a ram that moves no block. It then equals the slide that comes just before it among the exits.
    #[inline(always)]
    pub fn repeats_slide(&self) -> bool {
        self.action == Action::Ram && !self.moves_block()
    }
}

/// An exit with its price, as the pattern MDP takes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricedExit {
    pub action: Action,
    pub direction: Direction,
    /// The exit is open in the patterns that have, or have not, a block in its direction.
    pub through_block: bool,
    /// The expected queries afterwards, if no neighbour holds a block.
    pub price: f32,
    /// What each neighbour's block adds to that.
    pub left_behind: [f32; 8],
}

impl PricedExit {
    /// What a pattern, given as 1 for each block and 0 elsewhere, adds to the price.
    #[inline(always)]
    pub fn left_by(&self, blocks: &[f32; 8]) -> f32 {
        let x: [f32; 8] = std::array::from_fn(|way| blocks[way] * self.left_behind[way]);
        ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
    }
}

/// The exits of one cell. Each direction has at most three: a slide, a ram from afar, and a ram of the adjacent block.
#[derive(Clone)]
pub(crate) struct Exits {
    all: [Exit; Self::MOST],
    count: usize,
}

impl Default for Exits {
    fn default() -> Self {
        let cell = Cell::new(1, 1);
        let unused =
            Exit { action: Action::Slide, direction: Direction::North, through_block: false, end: cell, rammed: cell };
        Self { all: [unused; _], count: 0 }
    }
}

impl Exits {
    pub const MOST: usize = 3 * Direction::ALL.len();

    pub fn found(&self) -> &[Exit] {
        &self.all[..self.count]
    }

    /// Finds the exits of the piece's cell. In each direction, those that are open as the board stands come first.
    pub fn find(&mut self, maze: &Maze) -> &[Exit] {
        self.count = vectorised!(_ => write_exits(maze, &mut self.all));
        self.found()
    }
}

/// Returns the number of exits. Branches on which ones exist would often be mispredicted, so all are written, and only
/// the real ones are counted.
#[inline(always)]
fn write_exits(maze: &Maze, exits: &mut [Exit; Exits::MOST]) -> usize {
    let board = maze.board();
    let piece = maze.piece();
    let inside = board.inside_around(piece);
    let blocks = board.blocks_around(piece);
    let mut count = 0;
    Direction::each(
        #[inline(always)]
        |direction| {
            let [run, pushed] = board.free_runs(piece.step(direction), direction);
            let cell = |steps: usize| piece.travel(direction, steps);
            // What stops the piece goes from the first of these steps to the second.
            let exit = |action, through_block, [from, to]: [usize; 2]| Exit {
                action,
                direction,
                through_block,
                end: cell(to - 1),
                rammed: cell(from),
            };
            let [inside, blocked] = [inside, blocks].map(|bits| usize::from(bits >> direction as u8 & 1));
            let can_push = usize::from(run > 0);
            exits[count + 2 - 2 * blocked] = exit(Action::Ram, true, [1, 1 + run]);
            exits[count + blocked * can_push] = exit(Action::Slide, false, [2 + run; 2]);
            exits[count + blocked * can_push + 1] = exit(Action::Ram, false, [2 + run, 2 + run + pushed]);
            count += inside * (2 + can_push);
        },
    );
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;

    /// Tries each neighbour with and without a block.
    fn plain_exits(mut maze: Maze) -> Vec<Exit> {
        let mut exits = Vec::new();
        for direction in Direction::ALL {
            let adjacent = maze.piece().step(direction);
            for _ in 0..if maze.contains(adjacent) { 2 } else { 0 } {
                for action in [Action::Slide, Action::Ram] {
                    let through_block = maze.is_block(adjacent);
                    let effect = maze.effect(action, direction);
                    if effect.piece != maze.piece() {
                        let rammed = effect.emptied.unwrap_or(effect.piece.step(direction));
                        exits.push(Exit { action, direction, through_block, end: effect.piece, rammed });
                    }
                }
                maze.toggle(adjacent);
            }
        }
        exits
    }

    #[test]
    fn exits_are_the_moves_that_the_rules_allow() {
        let mut exits = Exits::default();
        for maze in samples::positions(12) {
            assert_eq!(exits.find(&maze), plain_exits(maze.clone()), "{maze}");
        }
    }
}
