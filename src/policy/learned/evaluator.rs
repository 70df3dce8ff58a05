//! Asks the network for the values of positions, one at a time or in batches.

use super::features::Features;
use super::network::{Network, Pass};
use crate::base::vector;
use crate::maze::{Cell, Direction, set_bits};
use crate::policy::planning::{Exits, Position, Prices};

/// The network with the prices that it reads.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub network: &'a Network,
    pub prices: &'a Prices,
}

impl Evaluator<'_> {
    /// The expected queries from a position that is not won.
    pub fn value(self, position: &Position) -> f32 {
        let mut passes = [Pass::BLANK];
        passes[0].features.read(vector::unit(), position, self.prices);
        self.network.evaluate(vector::unit(), &mut passes, None);
        passes[0].value
    }
}

/// Room for positions that wait for their values. Evaluating several at once is much faster.
#[derive(Clone)]
pub(crate) struct Batch {
    /// The positions after the exits of a cell.
    exits: Vec<Pass>,
    count: usize,
    /// The positions that differ from one of `exits` by a single block.
    variants: Vec<Pass>,
}

impl Default for Batch {
    fn default() -> Self {
        Self { exits: vec![Pass::BLANK; Exits::MOST], count: 0, variants: vec![Pass::BLANK; 8] }
    }
}

impl Batch {
    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds a position, and returns its index in the batch.
    #[inline(always)]
    pub(super) fn add(&mut self, evaluator: Evaluator, position: &Position) -> usize {
        self.exits[self.count].features.read(vector::unit(), position, evaluator.prices);
        self.count += 1;
        self.count - 1
    }

    pub(super) fn evaluate(&mut self, evaluator: Evaluator) {
        evaluator.network.evaluate(vector::unit(), &mut self.exits[..self.count], None);
    }

    #[inline(always)]
    pub(super) fn value(&self, index: usize) -> f32 {
        self.exits[index].value
    }

    /// Gives, for each of the `ways` from a cell, the value of `position` with that neighbour toggled. `position` must
    /// be the one at `index`, which has been evaluated.
    ///
    /// Where a sum of rows saturates, such a value differs a little from that of the same position evaluated alone. So
    /// using one for the other would change a few games.
    #[inline(always)]
    pub(super) fn values_with_toggles(
        &mut self,
        evaluator: Evaluator,
        index: usize,
        position: &mut Position,
        cell: Cell,
        ways: u8,
    ) -> [f32; 8] {
        let original = &self.exits[index];
        let piece = position.maze().piece();
        let mut slots = [None; 8];
        let mut count = 0;
        for way in set_bits(ways.into()) {
            let neighbour = cell.step(Direction::ALL[way]);
            // On a large board most cells are in no feature, so toggling one needs no evaluation.
            if Features::are_blind_to(neighbour, position) {
                continue;
            }
            let features = &mut self.variants[count].features;
            position.with_changes(&[neighbour], piece, |position| {
                features.read(vector::unit(), position, evaluator.prices);
            });
            let is_seen = *features != original.features;
            slots[way] = is_seen.then_some(count);
            count += usize::from(is_seen);
        }
        evaluator.network.evaluate(vector::unit(), &mut self.variants[..count], Some(original));
        slots.map(|slot| slot.map_or(original.value, |slot| self.variants[slot].value))
    }
}
