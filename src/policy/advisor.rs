//! What the planning policies share: they plan only when the position has changed, and they break out of loops.

use std::sync::Arc;

use super::loop_breaker::LoopBreaker;
use super::player::play_game;
use super::{InProcess, Limits, Opinion, Outcomes, Player, Policy, PolicyFactory, RandomPlay, Watcher};
use crate::base::error::Result;
use crate::base::streams::Rng;
use crate::maze::{Action, Cell, Coin, Deal, Die, Maze, Played};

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

/// Values the positions of a game, about which it is asked in order.
pub(crate) trait Advisor: Send {
    /// Gives the value after each action in each direction.
    fn outcomes(&mut self, maze: &Maze, change: Change) -> Outcomes;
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
struct Advised<A> {
    advisor: A,
    changes: ChangeDetector,
    loop_breaker: LoopBreaker,
    outcomes: Outcomes,
    opinion: Opinion,
    playing_randomly: bool,
}

impl<A: Advisor> Advised<A> {
    fn new(advisor: A, loop_breaker: LoopBreaker) -> Self {
        Self {
            advisor,
            changes: ChangeDetector::default(),
            loop_breaker,
            outcomes: Outcomes::default(),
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
            self.outcomes = self.advisor.outcomes(maze, change);
            self.opinion = Opinion::of_outcomes(&self.outcomes);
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

/// Plays by an advisor, and measures the luck of the throws by that advisor's values, which costs next to nothing.
struct SelfJudging<A> {
    policy: Advised<A>,
    /// A difference of the advisor's values, times this, is in queries.
    luck_scale: f32,
}

impl<A: Advisor> Player for SelfJudging<A> {
    fn play(&mut self, deal: &Deal, limits: Limits, mut watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        let mut luck = 0.0;
        let played = play_game(&mut self.policy, deal, limits, |policy, maze, query| {
            luck += policy.opinion.luck_of(query, &policy.outcomes);
            if let Some(watcher) = &mut watcher {
                watcher.see(maze, query, policy.opinion());
            }
        })?;
        Ok(played.with_luck(f64::from(self.luck_scale) * luck))
    }
}

/// The factory for a policy that follows an advisor. If the advisor's values are to measure luck, `luck_scale` is the
/// factor that turns them into queries.
pub(crate) fn advised<A: Advisor + Clone + Sync + 'static>(
    advisor: A,
    loop_breaker: LoopBreaker,
    luck_scale: Option<f32>,
) -> Arc<dyn PolicyFactory> {
    Arc::new(AdvisedFactory { advisor, loop_breaker, luck_scale })
}

struct AdvisedFactory<A> {
    advisor: A,
    loop_breaker: LoopBreaker,
    luck_scale: Option<f32>,
}

impl<A: Advisor + Clone> AdvisedFactory<A> {
    fn make(&self) -> Advised<A> {
        Advised::new(self.advisor.clone(), self.loop_breaker.clone())
    }
}

impl<A: Advisor + Clone + Sync + 'static> PolicyFactory for AdvisedFactory<A> {
    fn player(&self) -> Box<dyn Player> {
        Box::new(InProcess(self.make()))
    }

    fn self_judging_player(&self) -> Option<Box<dyn Player>> {
        let luck_scale = self.luck_scale?;
        Some(Box::new(SelfJudging { policy: self.make(), luck_scale }))
    }

    fn policy(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.make()))
    }
}
