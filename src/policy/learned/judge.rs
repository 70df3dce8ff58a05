//! The value of a position: the network's, tempered by doubt.

use super::doubt::Doubt;
use super::features::Features;
use super::network::{Layer, Network};
use super::position::Position;
use crate::policy::planning::Prices;
use crate::vector;

/// The network with the prices that it reads.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub network: &'a Network,
    pub prices: &'a Prices,
    pub doubt: &'a Doubt,
}

impl Judge<'_> {
    /// The expected queries from a position that is not won.
    pub fn value(self, position: &Position) -> f32 {
        let mut docket = Docket::<1>::default();
        docket.add(self, position);
        docket.decide(self)[0]
    }
}

/// Up to `MOST` positions that wait for their values. Judging several at once is much faster.
#[derive(Clone)]
pub(super) struct Docket<const MOST: usize> {
    count: usize,
    features: [Features; MOST],
    guesses: [f32; MOST],
    layers: [Layer; MOST],
}

impl<const MOST: usize> Default for Docket<MOST> {
    fn default() -> Self {
        Self { count: 0, features: [Features::BLANK; MOST], guesses: [0.0; MOST], layers: [Layer::default(); MOST] }
    }
}

impl<const MOST: usize> Docket<MOST> {
    #[inline(always)]
    pub fn add(&mut self, judge: Judge, position: &Position) {
        self.features[self.count].read(vector::unit(), position, judge.prices);
        self.guesses[self.count] = judge.doubt.guess(judge.prices, position);
        self.count += 1;
    }

    /// Empties the docket. The values of its positions come first, in the order in which those were added.
    #[inline(always)]
    pub fn decide(&mut self, judge: Judge) -> [f32; MOST] {
        let (count, mut values) = (std::mem::take(&mut self.count), [0.0; MOST]);
        judge.network.values(vector::unit(), &self.features[..count], &mut self.layers, &mut values);
        for (value, &guess) in values.iter_mut().zip(&self.guesses) {
            *value = judge.doubt.temper(*value, guess);
        }
        values
    }
}
