//! The contracts for playing whole games, and the loop that plays one with a `Policy`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Opinion, Policy};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::outcome::Failure;
use crate::base::streams::Rng;
use crate::maze::{Boards, Deal, Game, Maze, Played, Query};

/// What can end a game before it is won.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub max_queries: u64,
    /// Once set, a game under way is abandoned with `Error::interrupted`.
    pub stop: &'a AtomicBool,
}

impl Limits<'_> {
    /// Gives the limits for games that nobody will interrupt.
    pub fn capped_at(max_queries: u64) -> Limits<'static> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Limits { max_queries, stop: &NEVER }
    }

    #[inline]
    pub fn check_stop(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }
}

/// Follows a game query by query.
pub(crate) trait Watcher {
    /// Is called for every query. `maze` is the position before that query.
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>);
}

/// Plays games one after another, on one thread. A game never depends on those before it.
pub(crate) trait Player: Send {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played>;

    /// Appends a result for each deal, in order. Some players are faster with several games at once.
    ///
    /// After an error, `played` has gained the results of the first few deals, or none.
    fn play_all(&mut self, deals: &[Deal], limits: Limits, played: &mut Vec<Played>) -> Result<()> {
        self.play_ahead(deals, limits)?;
        for deal in deals {
            played.push(self.play(deal, limits, None)?);
        }
        Ok(())
    }

    /// Announces the games that `play` is about to be asked for. A player that decides in batches plays them now, and
    /// `play` then repeats its decisions for the watcher.
    fn play_ahead(&mut self, _deals: &[Deal], _limits: Limits) -> Result<()> {
        Ok(())
    }

    /// Whether the call that has just failed had finished this game, without giving its result. If so, `play_all` gives
    /// it for this deal alone, and plays no more.
    fn has_finished(&self, _deal: &Deal) -> bool {
        false
    }

    /// Gives how long the player has waited for other threads' players since the last call.
    fn take_wait(&mut self) -> Duration {
        Duration::ZERO
    }

    /// The time of a bot's longest game since this was last asked. Other players have no timeout to hold it against.
    fn take_slowest(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Gives the reason for each game that the player has failed since the last call.
    fn take_failures(&mut self) -> Vec<Failure> {
        Vec::new()
    }
}

/// A policy with its parameters set. It makes a player for every thread.
pub(crate) trait PolicyFactory: Send + Sync {
    /// Fails if the policy cannot play these boards. This is quick, unlike `prepare`.
    fn admit(&self, _boards: &Boards) -> Result<()> {
        Ok(())
    }

    /// Does the slow set-up for these boards. It is called before any player meets one of them.
    fn prepare(&self, _boards: &Boards, _control: Control) -> Result<()> {
        Ok(())
    }

    /// Whether `prepare` may take minutes, or gigabytes.
    fn is_slow_to_prepare(&self, _boards: &Boards) -> bool {
        false
    }

    /// Whether its players work in another process. The lab's own CPU time then misses their work, and any game may
    /// stall.
    fn is_external(&self) -> bool {
        false
    }

    /// How many games its players want at once, if they decide in batches. Such players may do their work on another
    /// thread.
    fn batch_size(&self) -> Option<usize> {
        None
    }

    fn player(&self) -> Box<dyn Player>;

    /// Gives a player whose games come with their luck, as the policy's own values judge it. Only a quick policy has one.
    fn self_judging_player(&self) -> Option<Box<dyn Player>> {
        None
    }

    /// Gives the policy without a game loop, so that it can play against another judge. An outside bot has none.
    fn policy(&self) -> Option<Box<dyn Policy>> {
        None
    }
}

/// Plays whole games with a `Policy`, in this process.
pub(crate) struct InProcess<P>(pub P);

impl<P: Policy> Player for InProcess<P> {
    fn play(&mut self, deal: &Deal, limits: Limits, mut watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        play_game(&mut self.0, deal, limits, |policy, maze, query| {
            if let Some(watcher) = &mut watcher {
                watcher.see(maze, query, policy.opinion());
            }
        })
    }
}

/// Plays one game. `on_query` gets every query, with the position before it.
#[inline(always)]
pub(super) fn play_game<P: Policy>(
    policy: &mut P,
    deal: &Deal,
    limits: Limits,
    mut on_query: impl FnMut(&P, &Maze, Query),
) -> Result<Played> {
    let mut rng = Rng::from_seed(deal.policy_seed);
    let mut game = Game::new(deal, limits.max_queries);
    policy.begin(game.maze());
    loop {
        if let Some(outcome) = game.outcome() {
            return Ok(game.end(outcome));
        }
        limits.check_stop()?;
        let action = game.toss(policy.choose_coin(game.maze(), &mut rng));
        let query = game.roll(action, policy.choose_die(game.maze(), action, &mut rng));
        on_query(policy, game.maze(), query);
        game.complete(query);
    }
}

/// The factory for a policy that plays any board and needs no set-up.
pub(crate) fn factory<P: Policy + 'static>(make: impl Fn() -> P + Send + Sync + 'static) -> Arc<dyn PolicyFactory> {
    struct Maker<F>(F);

    impl<P: Policy + 'static, F: Fn() -> P + Send + Sync> PolicyFactory for Maker<F> {
        fn player(&self) -> Box<dyn Player> {
            Box::new(InProcess(self.0()))
        }

        fn policy(&self) -> Option<Box<dyn Policy>> {
            Some(Box::new(self.0()))
        }
    }

    Arc::new(Maker(make))
}
