//! The price of every choice in one query.

use crate::maze::{Action, Coin, Die, Direction};

/// What each action is expected to cost with each die, in a unit of the policy's own. Lower is better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opinion {
    costs: [[f32; 2]; 4],
}

impl Opinion {
    /// Asks `cost` about every action and die.
    #[inline]
    pub fn new(mut cost: impl FnMut(Action, Die) -> f32) -> Self {
        Self { costs: Action::ALL.map(|action| Die::ALL.map(|die| cost(action, die))) }
    }

    /// Averages the costs of the outcomes, indexed by `Action` and `Direction`, over the faces of each die.
    #[inline(always)]
    pub(crate) fn of_outcomes(outcomes: &[[f32; Direction::ALL.len()]; 4]) -> Self {
        let mut costs = [[0.0; 2]; 4];
        for (cost, x) in costs.iter_mut().zip(outcomes) {
            let straight = (x[0] + x[1]) + (x[2] + x[3]);
            let diagonal = (x[4] + x[5]) + (x[6] + x[7]);
            *cost = [straight / 4.0, (straight + diagonal) / 8.0];
        }
        Self { costs }
    }

    #[inline]
    pub(crate) fn die_cost(&self, action: Action, die: Die) -> f32 {
        self.costs[action as usize][die as usize]
    }

    /// The cheaper die. A tie goes to the one with more faces.
    #[inline]
    pub fn best_die(&self, action: Action) -> Die {
        let [four, eight] = self.costs[action as usize];
        if four < eight { Die::Four } else { Die::Eight }
    }

    #[inline]
    pub(crate) fn action_cost(&self, action: Action) -> f32 {
        let [four, eight] = self.costs[action as usize];
        if four < eight { four } else { eight }
    }

    /// The mean over the coin's faces, each with its cheaper die.
    #[inline]
    pub(crate) fn coin_cost(&self, coin: Coin) -> f32 {
        let faces = coin.faces();
        (self.action_cost(faces[0]) + self.action_cost(faces[1])) / 2.0
    }

    /// The cheaper coin, if the cheaper die follows it. A tie goes to moving.
    #[inline]
    pub fn best_coin(&self) -> Coin {
        if self.coin_cost(Coin::Edit) < self.coin_cost(Coin::Move) { Coin::Edit } else { Coin::Move }
    }

    /// The cost of the best choices.
    #[inline]
    pub(crate) fn cost(&self) -> f32 {
        let [moving, editing] = [self.coin_cost(Coin::Move), self.coin_cost(Coin::Edit)];
        if editing < moving { editing } else { moving }
    }
}
