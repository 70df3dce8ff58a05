//! Asks the network for the values of positions, one at a time or in batches.

use super::network::{Network, Pass};
use super::position::Position;
use crate::base::vector;
use crate::maze::{Cell, Direction, set_bits};
use crate::policy::planning::{Exits, Prices};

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
    /// Those after the exits of a cell.
    exits: Vec<Pass>,
    count: usize,
    /// Those that differ from one of them by a block.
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

    /// Returns the position's index.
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

    /// For each of the `ways` from a cell, the value of `position` with that neighbour toggled.
    /// The position is the evaluated one at `index`.
    #[inline(always)]
    pub(super) fn values_with_toggles(
        &mut self,
        evaluator: Evaluator,
        (index, position): (usize, &mut Position),
        (cell, ways): (Cell, u8),
    ) -> [f32; 8] {
        let (original, piece) = (&self.exits[index], position.maze().piece());
        let mut slots = [None; 8];
        let mut count = 0;
        for way in set_bits(ways.into()) {
            let features = &mut self.variants[count].features;
            position.with_changes(&[cell.step(Direction::ALL[way])], piece, |position| {
                features.read(vector::unit(), position, evaluator.prices);
            });
            // On a large board, the network is blind to most cells.
            let is_seen = *features != original.features;
            slots[way] = is_seen.then_some(count);
            count += usize::from(is_seen);
        }
        evaluator.network.evaluate(vector::unit(), &mut self.variants[..count], Some(original));
        slots.map(|slot| slot.map_or(original.value, |slot| self.variants[slot].value))
    }
}
