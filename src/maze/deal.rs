//! From a game's number to its board, its dice and its policy's seed, without playing the games before it.

use super::{Boards, Maze};
use crate::base::streams::{Rng, Streams};

/// All that chance has in store for one game.
#[derive(Clone, Debug)]
pub(crate) struct Deal {
    /// Its number in its suite.
    pub game: u64,
    pub maze: Maze,
    pub dice: Rng,
    /// Seeds the policy's own stream. An outside bot gets it as `LAB_SEED`.
    pub policy_seed: u64,
}

/// Deals the games of one suite.
#[derive(Clone, Debug)]
pub(crate) struct Dealer {
    boards: Boards,
    repeats: u64,
    board_streams: Streams,
    dice_streams: Streams,
    policy_streams: Streams,
}

impl Dealer {
    /// Each board is played `repeats` times in a row, at least once.
    pub fn new(seed: u64, boards: Boards, repeats: u64) -> Self {
        let settings = boards.settings();
        Self {
            boards,
            repeats,
            board_streams: Streams::new("board", seed, &settings),
            dice_streams: Streams::new("dice", seed, &settings),
            policy_streams: Streams::new("policy", seed, &settings),
        }
    }

    pub fn boards(&self) -> &Boards {
        &self.boards
    }

    /// The number of the board that a game is played on. Given boards come round again.
    #[inline]
    pub fn board_of(&self, game: u64) -> u64 {
        let turn = game / self.repeats;
        self.boards.population().map_or(turn, |count| turn % count)
    }

    pub fn deal(&self, game: u64) -> Deal {
        let mut deal = Deal { game, maze: Maze::blank(), dice: Rng::from_seed(0), policy_seed: 0 };
        self.deal_over(&mut deal, game);
        deal
    }

    /// Replaces an earlier deal, which saves copying a board.
    #[inline]
    pub fn deal_over(&self, deal: &mut Deal, game: u64) {
        let board = self.board_of(game);
        deal.game = game;
        self.boards.make_in(&mut deal.maze, board, &mut self.board_streams.stream(board));
        (deal.dice, deal.policy_seed) = (self.dice_streams.stream(game), self.policy_streams.seed(game));
    }
}
