//! Blends the network's values with a heuristic.
//!
//! The networks of revision 1 err by a percent or so. Far from the finish that is more than a move gains, so there their
//! values are blended with prices and worths, which are cruder but smooth. Later networks do without.

use super::position::Position;
use crate::policy::Revision;
use crate::policy::constants::{Constant, Constants};
use crate::policy::planning::{BlockWorth, Prices, Worths};

#[derive(Clone, Copy)]
pub(crate) struct BlendConstants {
    /// The heuristic's share starts to grow at this price, and is greatest from `span` above it.
    from_price: f32,
    span: f32,
    greatest_share: f32,
    /// Fees allow for setbacks that good play avoids.
    queries_per_price: f32,
    worth_weight: f32,
    worths: Worths,
}

impl BlendConstants {
    const FIRST: Self = Self {
        from_price: 150.0,
        span: 150.0,
        greatest_share: 0.75,
        queries_per_price: 0.75,
        worth_weight: 1.5,
        worths: Worths::STANDARD,
    };

    pub fn of(revision: Revision) -> Self {
        revision.pick([Self::FIRST, Self { greatest_share: 0.0, ..Self::FIRST }])
    }
}

impl Constants for BlendConstants {
    fn fields(&mut self) -> Vec<(String, Constant<'_>)> {
        let own = [
            ("from_price", &mut self.from_price, [0.0, 10_000.0]),
            ("span", &mut self.span, [1.0, 10_000.0]),
            ("greatest_share", &mut self.greatest_share, [0.0, 1.0]),
            ("queries_per_price", &mut self.queries_per_price, [0.0, 10.0]),
            ("worth_weight", &mut self.worth_weight, [0.0, 100.0]),
        ];
        let own = own.map(|(name, value, limits)| (format!("blend_{name}"), Constant::Real(value, limits)));
        own.into_iter().chain(self.worths.fields()).collect()
    }
}

/// One blend serves all the positions that are compared for one choice.
#[derive(Clone)]
pub(crate) struct Blend {
    /// The share of a value that does not come from the network.
    share: f32,
    worth: BlockWorth,
    /// The worth of the blocks in the position where the choice is made.
    current_worth: f32,
    constants: BlendConstants,
}

impl Blend {
    /// Goes by the network alone, as training must.
    pub fn none() -> Self {
        Self::new(BlendConstants { greatest_share: 0.0, ..BlendConstants::FIRST })
    }

    /// The heuristic has no share before `update`.
    pub fn new(constants: BlendConstants) -> Self {
        let worth = BlockWorth::new(constants.worth_weight, constants.worths);
        Self { share: 0.0, worth, current_worth: 0.0, constants }
    }

    /// Whether it goes by the network alone.
    pub fn is_none(&self) -> bool {
        self.share == 0.0
    }

    /// Gets ready for the choices in a position.
    pub fn update(&mut self, prices: &Prices, position: &Position) {
        let BlendConstants { from_price, span, greatest_share, .. } = self.constants;
        let price = f32::from(prices.of(position.maze().piece()));
        self.share = greatest_share * ((price - from_price) / span).clamp(0.0, 1.0);
        if self.share > 0.0 {
            self.worth.update(position.maze());
            self.current_worth = self.worth.of_rings(|ring| position.ring(ring));
        }
    }

    /// The value of a position by prices and worths, or 0 where it has no share.
    #[inline(always)]
    pub fn heuristic(&self, prices: &Prices, position: &Position) -> f32 {
        if self.share == 0.0 {
            return 0.0;
        }
        let gained = self.worth.of_rings(|ring| position.ring(ring)) - self.current_worth;
        self.constants.queries_per_price * (f32::from(prices.of(position.maze().piece())) - gained)
    }

    /// Blends the network's value of a position with the heuristic one.
    #[inline(always)]
    pub fn mix(&self, value: f32, heuristic: f32) -> f32 {
        (1.0 - self.share) * value + self.share * heuristic
    }
}
