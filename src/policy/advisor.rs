//! What the planning policies share: they plan only when the position has changed, and they break out of loops.

use super::loop_breaker::LoopBreaker;
use super::{Opinion, Policy, RandomPlay};
use crate::base::streams::Rng;
use crate::maze::{Action, Cell, Coin, Die, Maze};

/// What has happened since an advisor last gave its opinion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// This is the first query of a game.
    NewGame,
    /// The piece is on another cell, and may have rammed a block on its way.
    Moved,
    /// A block next to the piece was placed or removed.
    Edited,
}

/// Gives the expected cost of every choice in a position.
pub(crate) trait Advisor: Send {
    fn advise(&mut self, maze: &Maze, change: Change) -> Opinion;
}

/// Tells what the last query changed.
#[derive(Default)]
pub(crate) struct ChangeDetector {
    /// The piece and its empty neighbours. A ram that moves a block moves the piece too, so this misses nothing.
    seen: Option<(Cell, u8)>,
}

impl ChangeDetector {
    /// Gives what has changed since the last call, or `None` if the position is the same.
    #[inline]
    pub fn notice(&mut self, maze: &Maze) -> Option<Change> {
        let piece = maze.piece();
        let around = maze.board().empty_around(maze.piece());
        match self.seen.replace((piece, around)) {
            None => Some(Change::NewGame),
            Some((before, _)) if before != piece => Some(Change::Moved),
            Some((_, before)) => (before != around).then_some(Change::Edited),
        }
    }
}

/// Follows an advisor, except for short bursts of random play when the game has stalled.
pub(crate) struct Advised<A> {
    advisor: A,
    changes: ChangeDetector,
    loop_breaker: LoopBreaker,
    opinion: Opinion,
    playing_randomly: bool,
}

impl<A: Advisor> Advised<A> {
    pub fn new(advisor: A, loop_breaker: LoopBreaker) -> Self {
        Self {
            advisor,
            changes: ChangeDetector::default(),
            loop_breaker,
            opinion: Opinion::default(),
            playing_randomly: false,
        }
    }
}

impl<A: Advisor> Policy for Advised<A> {
    fn begin(&mut self, _: &Maze) {
        self.changes = ChangeDetector::default();
        self.loop_breaker.reset();
    }

    #[inline]
    fn choose_coin(&mut self, maze: &Maze, rng: &mut Rng) -> Coin {
        let change = self.changes.notice(maze);
        if let Some(change) = change {
            self.opinion = self.advisor.advise(maze, change);
        }
        let has_arrived = matches!(change, Some(Change::NewGame | Change::Moved));
        self.playing_randomly = self.loop_breaker.should_play_randomly(maze, has_arrived, rng);
        if self.playing_randomly { Coin::ALL[rng.below(2)] } else { self.opinion.best_coin() }
    }

    #[inline]
    fn choose_die(&mut self, _: &Maze, action: Action, rng: &mut Rng) -> Die {
        if self.playing_randomly { Die::ALL[rng.below(2)] } else { self.opinion.best_die(action) }
    }

    fn opinion(&self) -> Option<Opinion> {
        Some(self.opinion.with_random_play(self.playing_randomly.then_some(RandomPlay::BreakingLoop)))
    }
}
