//! The expected cost of every choice in one query.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use crate::maze::{Action, Coin, Die, Query};

/// The value after each action in each direction.
pub(crate) type Outcomes = [[f32; 8]; 4];

/// What each action is expected to cost with each die, in a unit of the policy's own. Lower is better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opinion {
    costs: [[f32; 2]; 4],
    random_play: Option<RandomPlay>,
}

/// The costs of the two coins and the two dice that one query chose between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Costs {
    pub coins: [f32; 2],
    /// The costs of the dice, given the face that the coin showed.
    pub dice: [f32; 2],
}

impl Costs {
    /// Gives the costs of both coins, and then those of both dice.
    pub fn all(self) -> [f32; 4] {
        [self.coins[0], self.coins[1], self.dice[0], self.dice[1]]
    }
}

/// Why a policy chose at random, and not by its costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RandomPlay {
    Exploring,
    BreakingLoop,
    /// `greedy` saw no way to the finish, and picked only the coin at random.
    NoWay,
}

impl RandomPlay {
    pub const ALL: [Self; 3] = [Self::Exploring, Self::BreakingLoop, Self::NoWay];

    pub const fn name(self) -> &'static str {
        ["exploring", "breaking a loop", "seeing no way"][self as usize]
    }

    /// Names what was picked at random.
    pub const fn extent(self) -> &'static str {
        if matches!(self, Self::NoWay) { "the coin" } else { "the coin and the die" }
    }
}

impl Opinion {
    /// Asks `cost` about every action and die.
    #[inline]
    pub fn new(mut cost: impl FnMut(Action, Die) -> f32) -> Self {
        Self { costs: Action::ALL.map(|action| Die::ALL.map(|die| cost(action, die))), random_play: None }
    }

    /// Averages the costs of the outcomes, indexed by `Action` and `Direction`, over the faces of each die.
    #[inline(always)]
    pub(crate) fn of_outcomes(outcomes: &Outcomes) -> Self {
        let mut costs = [[0.0; 2]; 4];
        for (cost, x) in costs.iter_mut().zip(outcomes) {
            let straight = (x[0] + x[1]) + (x[2] + x[3]);
            let diagonal = (x[4] + x[5]) + (x[6] + x[7]);
            *cost = [straight / 4.0, (straight + diagonal) / 8.0];
        }
        Self { costs, random_play: None }
    }

    /// Gives the `cost` of `of_outcomes`, from vectors. The sums are made in the same order, so they round alike.
    #[inline(always)]
    pub(crate) fn cost_of_lanes<S: Simd>([slide, ram, place, remove]: [f32x8<S>; 4]) -> f32 {
        let (straight, diagonal) = pair_sums(pair_sums(slide, ram), pair_sums(place, remove)).split();
        // These are eight times the actions' costs, which is exact. `DICE1` counts its faces twice.
        let actions = straight + straight.min(diagonal);
        let coins = actions + f32x4::from_fn(actions.simd, |lane| actions[lane ^ 1]);
        (if coins[2] < coins[0] { coins[2] } else { coins[0] }) / 16.0
    }

    pub(crate) fn with_random_play(self, random_play: Option<RandomPlay>) -> Self {
        Self { random_play, ..self }
    }

    pub(crate) fn random_play(&self) -> Option<RandomPlay> {
        self.random_play
    }

    #[inline]
    pub(crate) fn costs_after(&self, action: Action) -> Costs {
        Costs { coins: Coin::ALL.map(|coin| self.coin_cost(coin)), dice: self.costs[action as usize] }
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

    /// Gives what the two throws of a query saved, for an opinion that averages these `outcomes`.
    ///
    /// Which die the policy would have picked after the other face is unknown, so both faces are valued with their best
    /// die.
    #[inline]
    pub(crate) fn luck_of(&self, Query { action, die, direction }: Query, outcomes: &Outcomes) -> f64 {
        let by_toss = self.coin_cost(action.coin()) - self.action_cost(action);
        let by_roll = self.die_cost(action, die) - outcomes[action as usize][direction as usize];
        f64::from(by_toss) + f64::from(by_roll)
    }

    /// The cost of the best choices.
    #[inline]
    pub(crate) fn cost(&self) -> f32 {
        let [moving, editing] = [self.coin_cost(Coin::Move), self.coin_cost(Coin::Edit)];
        if editing < moving { editing } else { moving }
    }
}

/// The sums of neighbouring lanes. Each half has the two from that half of `a`, and then the two from that of `b`.
#[inline(always)]
fn pair_sums<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    let term = |lane: usize, odd: usize| (if lane & 2 == 0 { a } else { b })[(lane & 4) + 2 * (lane & 1) + odd];
    f32x8::from_fn(a.simd, |lane| term(lane, 0)) + f32x8::from_fn(a.simd, |lane| term(lane, 1))
}
