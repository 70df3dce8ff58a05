//! One game under way, and what is kept of it afterwards.

use serde::{Deserialize, Serialize};

use super::{Action, Coin, Deal, Die, Direction, Draw, Maze};
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;

/// A finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Played {
    pub outcome: Outcome,
    /// The number of completed queries of each `Action`.
    pub actions: [u32; 4],
    /// How many queries the throws saved, in thousandths, if that was measured. Its expectation is 0.
    pub luck: Option<i64>,
}

impl Played {
    #[inline]
    pub fn queries(&self) -> u64 {
        self.actions.iter().copied().map(u64::from).sum()
    }

    /// Adds the number of queries that the throws saved.
    #[inline]
    pub fn with_luck(self, queries: f64) -> Self {
        Self { luck: Some((1000.0 * queries).round() as i64), ..self }
    }

    /// An unwon game scores the cap, so that giving up never helps.
    #[inline]
    pub fn score(&self, max_queries: u64) -> u64 {
        if self.outcome == Outcome::Won { self.queries() } else { max_queries }
    }
}

/// The choices and throws of one query. The coin is the one that has `action` as a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Query {
    pub action: Action,
    pub die: Die,
    pub direction: Direction,
}

/// A game under way, as the judge holds it, with the dice. For each query, call `toss`, then `roll`, then `complete`.
#[derive(Clone, Debug)]
pub(crate) struct Game {
    maze: Maze,
    dice: Rng,
    draw: Draw,
    queries: u64,
    max_queries: u64,
    actions: [u32; 4],
}

impl Game {
    #[inline]
    pub fn new(deal: &Deal, max_queries: u64) -> Self {
        Self {
            maze: deal.maze.clone(),
            dice: deal.dice.clone(),
            draw: Draw(0),
            queries: 0,
            max_queries,
            actions: [0; 4],
        }
    }

    #[inline]
    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    #[inline]
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// Returns `Won` or `Capped` once the game is over. A win on the last allowed query counts as a win.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        if self.maze.is_won() {
            Some(Outcome::Won)
        } else {
            (self.queries >= self.max_queries).then_some(Outcome::Capped)
        }
    }

    #[inline]
    pub fn toss(&mut self, coin: Coin) -> Action {
        self.draw = Draw(self.dice.bits());
        self.draw.toss(coin)
    }

    #[inline]
    pub fn roll(&self, action: Action, die: Die) -> Query {
        Query { action, die, direction: self.draw.roll(die) }
    }

    #[inline]
    pub fn complete(&mut self, query: Query) {
        self.maze.act(query.action, query.direction);
        self.actions[query.action as usize] += 1;
        self.queries += 1;
    }

    #[inline]
    pub fn end(&self, outcome: Outcome) -> Played {
        Played { outcome, actions: self.actions, luck: None }
    }
}
