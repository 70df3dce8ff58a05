//! Works out a game's board, dice and policy seed from its number, without playing the games before it.

use super::{Boards, Maze};
use crate::base::streams::{Rng, Streams};

/// Everything that is random in one game.
#[derive(Clone, Debug)]
pub(crate) struct Deal {
    /// The game's number in its suite.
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
    /// Makes a dealer that deals each board `repeats` times in a row. `repeats` must be at least 1.
    pub fn new(seed: u64, boards: Boards, repeats: u64) -> Self {
        Self::keyed(seed, &boards.settings(), boards, repeats)
    }

    /// Like `new`, with streams that no experiment has, whatever its seed.
    pub fn for_training(seed: u64, boards: Boards, repeats: u64) -> Self {
        Self::keyed(seed, &format!("training on {}", boards.settings()), boards, repeats)
    }

    fn keyed(seed: u64, settings: &str, boards: Boards, repeats: u64) -> Self {
        Self {
            boards,
            repeats,
            board_streams: Streams::new("board", seed, settings),
            dice_streams: Streams::new("dice", seed, settings),
            policy_streams: Streams::new("policy", seed, settings),
        }
    }

    pub fn boards(&self) -> &Boards {
        &self.boards
    }

    /// Returns the number of the board that a game is played on. A list of given boards starts again when it runs out.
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

    /// Does what `deal` does, but overwrites an earlier deal to save copying a board.
    #[inline]
    pub fn deal_over(&self, deal: &mut Deal, game: u64) {
        let board = self.board_of(game);
        deal.game = game;
        self.boards.make_in(&mut deal.maze, board, &mut self.board_streams.stream(board));
        deal.dice = self.dice_streams.stream(game);
        deal.policy_seed = self.policy_streams.seed(game);
    }
}
