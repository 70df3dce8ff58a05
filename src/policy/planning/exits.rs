//! The ways off a cell, under every pattern of blocks around it.

use super::PricedExit;
use crate::base::vector::vectorised;
use crate::maze::{Action, Direction, Effect, Maze};

/// A slide or a ram that moves the piece, provided that the first cell on its way is as `through_block` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exit {
    pub action: Action,
    pub direction: Direction,
    /// Whether the adjacent cell holds a block, which only a ram gets past.
    pub through_block: bool,
    pub effect: Effect,
}

impl Exit {
    #[inline(always)]
    pub fn priced(&self, price: f32, left_behind: [f32; 8]) -> PricedExit {
        let Self { action, direction, through_block, .. } = *self;
        PricedExit { action, direction, through_block, price, left_behind }
    }

    /// Whether this is a ram that moves no block. It then equals the slide that comes just before it among the exits.
    #[inline(always)]
    pub fn repeats_slide(&self) -> bool {
        self.action == Action::Ram && !self.effect.changes_blocks()
    }
}

/// The exits of one cell. Each direction has at most three: a slide, a ram from afar, and a ram of the adjacent block.
#[derive(Clone, Default)]
pub(crate) struct Exits(Vec<Exit>);

impl Exits {
    pub const MOST: usize = 3 * Direction::ALL.len();

    pub fn found(&self) -> &[Exit] {
        &self.0
    }

    /// Finds the exits of the piece's cell. In each direction, those that are open as the board stands come first.
    pub fn find(&mut self, maze: &Maze) -> &[Exit] {
        let board = maze.board();
        let piece = maze.piece();
        let inside = board.inside_around(piece);
        let blocks = board.blocks_around(piece);
        let unused = Exit {
            action: Action::Slide,
            direction: Direction::North,
            through_block: false,
            effect: Effect::moving_to(piece),
        };
        self.0.resize(Self::MOST, unused);
        let exits = &mut self.0[..Self::MOST];
        let mut count = 0;
        // Branches on which exits exist would often be mispredicted. So all are written, and only the real ones are
        // counted.
        vectorised!(_ => Direction::each(
            #[inline(always)]
            |direction| {
                let [run, pushed] = board.free_runs(piece.step(direction), direction);
                let cell = |steps: usize| piece.travel(direction, steps);
                let exit = |action, through_block, effect| Exit { action, direction, through_block, effect };
                let ram = |from: usize, to: usize| Effect {
                    piece: cell(to - 1),
                    emptied: (from < to).then_some(cell(from)),
                    filled: (from < to).then_some(cell(to)),
                };
                let [inside, blocked] = [inside, blocks].map(|bits| usize::from(bits >> direction as u8 & 1));
                let can_push = usize::from(run > 0);
                exits[count + 2 - 2 * blocked] = exit(Action::Ram, true, ram(1, 1 + run));
                exits[count + blocked * can_push] = exit(Action::Slide, false, Effect::moving_to(cell(1 + run)));
                exits[count + blocked * can_push + 1] = exit(Action::Ram, false, ram(2 + run, 2 + run + pushed));
                count += inside * (2 + can_push);
            },
        ));
        self.0.truncate(count);
        &self.0
    }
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
                        exits.push(Exit { action, direction, through_block, effect });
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
