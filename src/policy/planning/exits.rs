//! The ways off a cell, under every pattern of blocks around it.

use super::PricedExit;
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

    /// A ram that moves no block is the slide that comes just before it among the exits.
    #[inline(always)]
    pub fn repeats_slide(&self) -> bool {
        self.action == Action::Ram && !self.effect.changes_blocks()
    }
}

/// At most three in each direction: a slide, a ram from afar, and a ram of the adjacent block.
#[derive(Clone, Default)]
pub(crate) struct Exits(Vec<Exit>);

impl Exits {
    pub fn found(&self) -> &[Exit] {
        &self.0
    }

    /// Tries each neighbour with and without a block, and leaves `maze` as it was.
    #[inline(always)]
    pub fn find(&mut self, maze: &mut Maze) -> &[Exit] {
        self.0.clear();
        for direction in Direction::ALL {
            let adjacent = maze.piece().step(direction);
            if !maze.contains(adjacent) {
                continue;
            }
            for _ in 0..2 {
                let through_block = maze.is_block(adjacent);
                for action in [Action::Slide, Action::Ram] {
                    let effect = maze.effect(action, direction);
                    if effect.piece != maze.piece() {
                        self.0.push(Exit { action, direction, through_block, effect });
                    }
                }
                maze.toggle(adjacent);
            }
        }
        &self.0
    }
}
