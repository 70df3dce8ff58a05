//! Splits a game into what was expected, what its choices cost and what its throws gave.
//!
//! A choice's *regret* is its cost beyond that of the other option, if that was cheaper. A throw's *luck* is the mean
//! value over the faces that it could have shown, less the value of the one that it showed. Each query lowers an exact
//! value by 1 − regret + luck, so a won game has queries = expected + regret − luck.

use super::advisor::ChangeDetector;
use super::opinion::Outcomes;
use super::values::Values;
use super::{Costs, Opinion, Watcher};
use crate::maze::{Maze, Query};

/// One query, as a value function sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assessment {
    /// The costs of the options, in queries still to come after this one.
    pub costs: Costs,
    /// The regret of the choice of coin, and that of the choice of die.
    pub regrets: [f32; 2],
    pub luck: f64,
    /// The queries still to come after each throw that the position allowed.
    pub outcomes: Outcomes,
}

impl Assessment {
    /// Gives the queries that the position is expected to need, this one included.
    pub fn expected(&self) -> f64 {
        1.0 + f64::from(self.costs.coins[0].min(self.costs.coins[1]))
    }

    pub fn regret(&self) -> f64 {
        f64::from(self.regrets[0]) + f64::from(self.regrets[1])
    }
}

/// The totals of a game so far. All are in queries.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Account {
    pub queries: u64,
    /// The value of the start.
    pub expected: f64,
    pub regret: f64,
    pub luck: f64,
    /// The value of the last position: 0 once the game is won.
    pub left: f64,
}

impl Account {
    /// Gives the queries that neither the start's value, regret nor luck explain. With exact values this is 0.
    pub fn unforeseen(&self) -> f64 {
        self.queries as f64 + self.left - (self.expected + self.regret - self.luck)
    }
}

/// Keeps the account of one game, and passes each query on with its assessment.
pub(crate) struct Meter<V, F> {
    pub account: Account,
    values: V,
    on_query: F,
    changes: ChangeDetector,
    outcomes: Outcomes,
}

impl<V: Values, F: FnMut(&Maze, Query, Option<Opinion>, Assessment)> Meter<V, F> {
    pub fn new(values: V, start: &Maze, on_query: F) -> Self {
        let changes = ChangeDetector::default();
        let mut meter = Self { account: Account::default(), values, on_query, changes, outcomes: Outcomes::default() };
        if !start.is_won() {
            meter.account.expected = 1.0 + f64::from(meter.opinion_of(start).cost());
            meter.account.left = meter.account.expected;
        }
        meter
    }

    fn opinion_of(&mut self, maze: &Maze) -> Opinion {
        if let Some(change) = self.changes.notice(maze) {
            self.outcomes = (self.values)(maze, change);
        }
        Opinion::of_outcomes(&self.outcomes)
    }
}

impl<V: Values, F: FnMut(&Maze, Query, Option<Opinion>, Assessment)> Watcher for Meter<V, F> {
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>) {
        let reference = self.opinion_of(maze);
        let Query { action, die, direction } = query;
        let coin_regret = reference.coin_cost(action.coin()) - reference.cost();
        let die_regret = reference.die_cost(action, die) - reference.action_cost(action);
        let assessment = Assessment {
            costs: reference.costs_after(action),
            regrets: [coin_regret, die_regret],
            luck: reference.luck_of(query, &self.outcomes),
            outcomes: self.outcomes,
        };
        self.account.queries += 1;
        self.account.regret += assessment.regret();
        self.account.luck += assessment.luck;
        self.account.left = self.outcomes[action as usize][direction as usize].into();
        (self.on_query)(maze, query, opinion, assessment);
    }
}
