//! Asks the network for the values of positions, one at a time or in batches.

use super::known_values::KnownValues;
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
    exits: Vec<Entry>,
    /// The first `count` are for those of the `exits` whose values were not known.
    passes: Vec<Pass>,
    count: usize,
    /// The positions that differ from one of `exits` by a single block.
    variants: Vec<Pass>,
    known: KnownValues,
    /// A value depends on the prices too, so their hash is part of every key.
    prices_key: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    value: f32,
    /// Its index in `passes`, unless its value was known.
    pass: Option<usize>,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            exits: Vec::new(),
            passes: vec![Pass::BLANK; Exits::MOST],
            count: 0,
            variants: vec![Pass::BLANK; 8],
            known: KnownValues::default(),
            prices_key: 0,
        }
    }
}

impl Batch {
    /// Has the batch remember the values of a new game, which must all come from one network.
    pub fn remember_new_game(&mut self) {
        self.known.start_anew();
    }

    /// Makes room for the exits of another cell.
    pub(super) fn clear(&mut self, evaluator: Evaluator) {
        self.count = 0;
        self.exits.clear();
        self.prices_key = evaluator.prices.key();
    }

    /// Adds a position, and returns its index in the batch.
    #[inline(always)]
    pub(super) fn add(&mut self, evaluator: Evaluator, position: &Position) -> usize {
        let key = position.key() ^ self.prices_key;
        let entry = match self.known.get(key) {
            Some(value) => Entry { key, value, pass: None },
            None => Entry { key, value: 0.0, pass: Some(self.read(evaluator, position)) },
        };
        self.exits.push(entry);
        self.exits.len() - 1
    }

    /// Reads the features of a position into a new pass, and returns its index.
    #[inline(always)]
    fn read(&mut self, evaluator: Evaluator, position: &Position) -> usize {
        self.passes[self.count].features.read(vector::unit(), position, evaluator.prices);
        self.count += 1;
        self.count - 1
    }

    pub(super) fn evaluate(&mut self, evaluator: Evaluator) {
        evaluator.network.evaluate(vector::unit(), &mut self.passes[..self.count], None);
        for entry in &mut self.exits {
            if let Some(pass) = entry.pass {
                entry.value = self.passes[pass].value;
                self.known.insert(entry.key, entry.value);
            }
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, index: usize) -> f32 {
        self.exits[index].value
    }

    /// Gives, for each of the `ways` from a cell, the value of `position` with that neighbour toggled. `position` must
    /// be the one at `index`, which has been evaluated.
    #[inline(always)]
    pub(super) fn values_with_toggles(
        &mut self,
        evaluator: Evaluator,
        index: usize,
        position: &mut Position,
        cell: Cell,
        ways: u8,
    ) -> [f32; 8] {
        let entry = self.exits[index];
        let key = |way: usize| entry.key ^ Position::key_of_block(cell.step(Direction::ALL[way]));
        let mut values = [entry.value; 8];
        let mut unknown = 0;
        for way in set_bits(ways.into()) {
            match self.known.get(key(way)) {
                Some(value) => values[way] = value,
                None => unknown |= 1 << way,
            }
        }
        if unknown == 0 {
            return values;
        }
        // A variant is evaluated from the sums of the original, which a known value lacks.
        let pass = entry.pass.unwrap_or_else(|| {
            let pass = self.read(evaluator, position);
            evaluator.network.evaluate(vector::unit(), &mut self.passes[pass..=pass], None);
            pass
        });
        let original = &self.passes[pass];
        let piece = position.maze().piece();
        let mut slots = [None; 8];
        let mut count = 0;
        for way in set_bits(unknown) {
            let features = &mut self.variants[count].features;
            position.with_changes(&[cell.step(Direction::ALL[way])], piece, |position| {
                features.read(vector::unit(), position, evaluator.prices);
            });
            // On a large board most cells are in no feature, so toggling one needs no evaluation.
            let is_seen = *features != original.features;
            slots[way] = is_seen.then_some(count);
            count += usize::from(is_seen);
        }
        evaluator.network.evaluate(vector::unit(), &mut self.variants[..count], Some(original));
        for way in set_bits(unknown) {
            values[way] = slots[way].map_or(original.value, |slot| self.variants[slot].value);
            self.known.insert(key(way), values[way]);
        }
        values
    }
}
