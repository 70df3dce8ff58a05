//! How far the network is believed.
//!
//! It errs by a percent or so. Far from the finish that is more than a move gains, so there its values are blended
//! with the prices and worths of `mdp`, which are cruder but smooth.

use super::position::Position;
use crate::policy::planning::{Prices, Worth};

/// Doubt sets in at the first price, and is greatest from the second.
const DOUBTFUL_PRICES: [f32; 2] = [150.0, 300.0];
const GREATEST_SHARE: f32 = 0.75;
/// Fees allow for setbacks that good play avoids.
const QUERIES_PER_PRICE: f32 = 0.75;
/// The weight of the blocks' worth.
const KEEP: f32 = 1.5;

/// One doubt serves all the positions that are compared for one choice.
#[derive(Clone)]
pub(crate) struct Doubt {
    /// The share of a value that does not come from the network.
    share: f32,
    worth: Worth,
    /// The worth of the blocks in the position where the choice is made.
    worth_at_hand: f32,
}

impl Doubt {
    /// Goes by the network alone, as training must.
    pub fn none() -> Self {
        Self { share: 0.0, worth: Worth::new(KEEP), worth_at_hand: 0.0 }
    }

    /// Gets ready for the choices in a position.
    pub fn update(&mut self, prices: &Prices, position: &Position) {
        let ([near, far], price) = (DOUBTFUL_PRICES, f32::from(prices.of(position.maze().piece())));
        self.share = GREATEST_SHARE * ((price - near) / (far - near)).clamp(0.0, 1.0);
        if self.share > 0.0 {
            self.worth.update(position.maze());
            self.worth_at_hand = self.worth.of_rings(|ring| position.ring(ring));
        }
    }

    /// What the prices and worths make of a position, if that counts.
    #[inline(always)]
    pub fn guess(&self, prices: &Prices, position: &Position) -> f32 {
        if self.share == 0.0 {
            return 0.0;
        }
        let gained = self.worth.of_rings(|ring| position.ring(ring)) - self.worth_at_hand;
        QUERIES_PER_PRICE * (f32::from(prices.of(position.maze().piece())) - gained)
    }

    /// Blends the network's value of a position with the guess.
    #[inline(always)]
    pub fn temper(&self, value: f32, guess: f32) -> f32 {
        (1.0 - self.share) * value + self.share * guess
    }
}
