//! One seeded game, played query by query.

use crate::base::streams::Rng;
use crate::maze::{self, Action, Coin, Deal, Die, Direction, Maze};

/// A game that you play yourself, from [`Experiment::game`](crate::Experiment::game).
///
/// ```
/// use maze_lab::{Coin, Die, Lab};
///
/// let experiment = Lab::new().experiment().suite("small").policy("random").build()?;
/// let mut game = experiment.game("small", 7)?;
/// let mut rng = game.policy_rng();
/// while !game.is_over() {
///     game.query(Coin::ALL[rng.below(2)], |_maze, _action| Die::Eight);
/// }
/// assert!(game.maze().is_won() && game.queries() > 0);
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    game: maze::Game,
    policy_seed: u64,
}

impl Game {
    pub(super) fn new(deal: &Deal, max_queries: u64) -> Self {
        Self { game: maze::Game::new(deal, max_queries), policy_seed: deal.policy_seed }
    }

    /// The position now.
    #[inline]
    pub fn maze(&self) -> &Maze {
        self.game.maze()
    }

    /// The queries so far.
    #[inline]
    pub fn queries(&self) -> u64 {
        self.game.queries()
    }

    /// Whether it is won, or has reached the experiment's `max_queries`.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.game.outcome().is_some()
    }

    /// The generator that a [`Policy`](crate::Policy) is handed at the start of this game.
    pub fn policy_rng(&self) -> Rng {
        Rng::from_seed(self.policy_seed)
    }

    /// Plays one query: tosses the coin, asks which die to roll for its face, rolls that, and acts.
    ///
    /// Returns what the coin and the die showed, or `None` if the game was over.
    #[inline]
    pub fn query(&mut self, coin: Coin, choose_die: impl FnOnce(&Maze, Action) -> Die) -> Option<(Action, Direction)> {
        if self.is_over() {
            return None;
        }
        let action = self.game.toss(coin);
        let query = self.game.roll(action, choose_die(self.game.maze(), action));
        self.game.complete(query);
        Some((action, query.direction))
    }
}
