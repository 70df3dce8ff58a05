//! A network in training: its rows in floating point, and gradient descent on them.
//!
//! The dense layers take a step of Adam after each batch of samples. The rows take one after each sample, scaled for each
//! unit by the size of its recent gradients, and longer for rare rows.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::features::{Features, ROWS};
use super::network::{DenseLayers, GROUP, Group, LEAK, MOST_GROUPS, Network, PLAIN_UNIT, SECOND, UNIT, Units};
use crate::base::streams::Rng;
use crate::base::vector::{vectorised, widely_vectorised};

/// A network in training has the full width.
const GROUPS: usize = MOST_GROUPS;
const BATCH: usize = 64;
const DENSE_RATE: f32 = 0.0012;
const ROW_RATE: f32 = 0.00015;
/// The most by which a rare row's steps are longer.
const LARGEST_BOOST: f32 = 4.0;
/// Pulls rows towards 0. Without it they drift where no error holds them, until their sums overflow.
const WEIGHT_DECAY: f32 = 0.03;
/// Errors count relative to the value within these limits, as small values are less noisy.
const ERROR_SCALES: [f32; 2] = [10.0, 40.0];
const LARGEST_SCALED_ERROR: f32 = 4.0;

/// A position and the value that it should have.
pub(super) struct TrainingSample {
    pub features: Features,
    pub target: f32,
}

pub(super) struct FloatNetwork {
    /// For each row, the weights for each group.
    rows: Vec<Units>,
    dense_layers: DenseLayers,
    /// The gradient of the batch under way, and the running means of past ones and of their squares.
    gradient: DenseLayers,
    moments: [DenseLayers; 2],
    /// For each unit of the first layer, the running mean square of its gradient.
    mean_squares: Vec<Units>,
    batches: u64,
    /// How many samples there have been, in all and with each row.
    samples: u64,
    samples_with_row: Vec<u64>,
}

/// What stays fixed, or is added up, over one batch.
struct BatchState {
    /// `Group::to_second`, transposed.
    from_first: [[Units; SECOND]; GROUPS],
    row_rates: [Units; GROUPS],
    squares: [Units; GROUPS],
}

impl FloatNetwork {
    /// Starts from random dense layers and blank rows. Rows that training never meets stay 0.
    pub fn untrained(rng: &mut Rng) -> Self {
        let mut network = Network::blank(GROUPS);
        let layers = &mut network.dense_layers;
        for weight in layers.parts().into_iter().flatten() {
            *weight = random_weight(rng);
        }
        layers.direct_to_plain = [1.0, 1.5];
        // Below 0 the logarithm has no gradient, so it stays out of use: its errors grow with the value.
        layers.logarithm_bias = -1.0;
        layers.second_to_outputs[0] = [0.0; _];
        for group in &mut layers.groups {
            group.to_outputs[0] = Units::default();
        }
        Self::of(&network)
    }

    /// Goes on from a stored network. A narrower one gets more units, whose outgoing weights are 0 so that it keeps its
    /// values.
    pub fn resuming(start: &Network, rng: &mut Rng) -> Self {
        let mut network = Network::blank(GROUPS);
        for (row, old) in network.rows_mut().zip(start.rows()) {
            row[..old.len()].copy_from_slice(old);
        }
        network.dense_layers.clone_from(&start.dense_layers);
        network.dense_layers.groups.resize_with(GROUPS, || {
            let from_dense = std::array::from_fn(|_| Units(std::array::from_fn(|_| random_weight(rng))));
            Group { from_dense, ..Group::default() }
        });
        Self::of(&network)
    }

    fn of(network: &Network) -> Self {
        let rows = network.rows().flatten().map(|row| Units(row.0.map(|weight| f32::from(weight) / UNIT))).collect();
        let blank = DenseLayers::blank(GROUPS);
        Self {
            rows,
            dense_layers: network.dense_layers.clone(),
            gradient: blank.clone(),
            moments: [blank.clone(), blank],
            mean_squares: vec![Units::default(); GROUPS],
            batches: 0,
            samples: 0,
            samples_with_row: vec![0; ROWS],
        }
    }

    /// Gives a network to play with, as exact as fixed point allows.
    pub fn exact(&self) -> Network {
        self.rounded(|_| 1)
    }

    /// Gives a network to store. Rare rows are rounded coarsely, which costs next to no strength and makes the file
    /// small.
    pub fn compact(&self) -> Network {
        self.rounded(|row| 1 << (self.rarity(row).sqrt() as u32).clamp(1, 128).ilog2())
    }

    fn rounded(&self, step: impl Fn(usize) -> i16) -> Network {
        let mut network = Network::blank(GROUPS);
        self.export(&mut network, |row| Some(step(row)));
        network
    }

    /// Rounds each row to a multiple of its `step`. A row without one is left as it is.
    fn export(&self, network: &mut Network, step: impl Fn(usize) -> Option<i16>) {
        network.dense_layers.clone_from(&self.dense_layers);
        let rows = network.rows_mut().zip(self.rows.chunks(GROUPS));
        vectorised!(_ => for (row, (fixed, floats)) in rows.enumerate() {
            let Some(step) = step(row) else { continue };
            let steps_in_1 = UNIT / f32::from(step);
            for (fixed, floats) in fixed.iter_mut().zip(floats) {
                for (fixed, weight) in fixed.0.iter_mut().zip(floats.0) {
                    // Adding 1.5 × 2^23 leaves the nearest whole number in the low bits.
                    *fixed = step.wrapping_mul((weight.clamp(-15.0, 15.0) * steps_in_1 + 12_582_912.0).to_bits() as i16);
                }
            }
        });
    }

    /// Gives the number of samples so far for each one that had this row.
    fn rarity(&self, row: usize) -> f32 {
        self.samples as f32 / (self.samples_with_row[row] + 1) as f32
    }

    /// Goes through the samples in order, with steps of `pace` times their full length, and brings `network` up to date.
    pub fn fit(&mut self, samples: &[&TrainingSample], pace: f32, dense_decay: f32, network: &mut Network) {
        let mut counts = vec![0u16; ROWS];
        let mut boosts = vec![0.0; ROWS];
        for &row in samples.iter().flat_map(|sample| &sample.features.rows) {
            counts[usize::from(row)] += 1;
        }
        self.samples += samples.len() as u64;
        vectorised!(_ => for (row, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            self.samples_with_row[row] += u64::from(count);
            boosts[row] = (0.1 * self.rarity(row)).sqrt().min(LARGEST_BOOST);
            let kept = 1.0 - WEIGHT_DECAY * ROW_RATE * pace * boosts[row] * f32::from(count);
            for weights in &mut self.rows[row * GROUPS..][..GROUPS] {
                weights.0 = weights.0.map(|weight| weight * kept);
            }
        });
        for batch in samples.chunks(BATCH) {
            widely_vectorised!(on crate::base::vector::unit(), simd => self.fit_batch(simd, batch, pace, dense_decay, &boosts));
        }
        self.export(network, |row| (counts[row] > 0).then_some(1));
    }

    #[inline(always)]
    fn fit_batch<S: Simd>(&mut self, simd: S, batch: &[&TrainingSample], pace: f32, dense_decay: f32, boosts: &[f32]) {
        let blank = [Units::default(); GROUPS];
        let mut state =
            BatchState { from_first: [[Units::default(); SECOND]; GROUPS], row_rates: blank, squares: blank };
        for (index, group) in self.dense_layers.groups[..GROUPS].iter().enumerate() {
            for unit in 0..GROUP {
                for second in 0..SECOND {
                    state.from_first[index][second].0[unit] = group.to_second[unit][second];
                }
                let mean_square = self.mean_squares[index].0[unit];
                state.row_rates[index].0[unit] =
                    if mean_square > 0.0 { ROW_RATE * pace / (mean_square.sqrt() + 1e-6) } else { 0.0 };
            }
        }
        for sample in batch {
            self.step(simd, sample, &mut state, boosts);
        }
        self.batches += 1;
        let kept = 1.0 - dense_decay * DENSE_RATE * pace;
        // All weights decay, except the logarithm's bias and those of the direct inputs.
        for weight in self.dense_layers.parts().into_iter().rev().skip(2).flatten() {
            *weight *= kept;
        }
        // Early on, the running means are plain means.
        let recency = |least: f32| (1.0 / self.batches as f32).max(least);
        let (fast, slow) = (recency(0.1), recency(0.005));
        for (means, squares) in self.mean_squares.iter_mut().zip(state.squares) {
            for (mean, square) in means.0.iter_mut().zip(squares.0) {
                *mean += slow * (square / batch.len() as f32 - *mean);
            }
        }
        let [means, mean_squares] = &mut self.moments;
        let moments = means.parts().into_iter().zip(mean_squares.parts());
        for ((weights, gradient), (means, squares)) in
            self.dense_layers.parts().into_iter().zip(self.gradient.parts()).zip(moments)
        {
            for ((weight, gradient), (mean, square)) in
                weights.iter_mut().zip(gradient).zip(means.iter_mut().zip(squares))
            {
                let gradient = std::mem::take(gradient);
                *mean += fast * (gradient - *mean);
                *square += slow * (gradient * gradient - *square);
                *weight += DENSE_RATE * pace * *mean / (square.sqrt() + 1e-6);
            }
        }
    }

    /// Adds a sample's gradient to the batch's, and moves its rows.
    #[inline(always)]
    fn step<S: Simd>(
        &mut self,
        simd: S,
        TrainingSample { features, target }: &TrainingSample,
        state: &mut BatchState,
        boosts: &[f32],
    ) {
        let rows = self.rows.as_chunks_mut::<GROUPS>().0;
        let layers = &self.dense_layers;
        let gradient = &mut self.gradient;
        let mut sums = [[f32x16::splat(simd, 0.0); 2]; GROUPS];
        for row in features.rows {
            for (sums, weights) in sums.iter_mut().zip(&rows[usize::from(row)]) {
                *sums = [sums[0] + weights.half(simd, 0), sums[1] + weights.half(simd, 1)];
            }
        }
        let mut first = [Units::default(); GROUPS];
        for index in 0..GROUPS {
            first[index] = layers.groups[index].first_layer(sums[index], &features.dense);
        }
        let second = layers.second_layer(simd, &first);
        let (value, power) = layers.read_out(layers.outputs(simd, &first, &second), features.direct);
        let scale = value.clamp(ERROR_SCALES[0], ERROR_SCALES[1]);
        let error = ((target - value) / scale).clamp(-LARGEST_SCALED_ERROR, LARGEST_SCALED_ERROR) / scale;
        // How the error falls with each output, and then with each hidden unit's sum.
        let outputs = [if power > 1.0 { error * power * std::f32::consts::LN_2 } else { 0.0 }, error * PLAIN_UNIT];

        let units = f32x16::load_array(simd, second);
        let mut slopes = f32x16::splat(simd, 0.0);
        for output in 0..2 {
            slopes += f32x16::load_array_ref(simd, &layers.second_to_outputs[output]) * outputs[output];
            add(&mut gradient.second_to_outputs[output], units * outputs[output]);
        }
        gradient.logarithm_bias += outputs[0];
        for (gradient, direct) in gradient.direct_to_plain.iter_mut().zip(features.direct) {
            *gradient += direct * outputs[1];
        }
        let second_slopes = through_activation(slopes, units);
        add(&mut gradient.second_bias, second_slopes);
        let by_second = second_slopes.to_array();

        let mut steps = sums;
        for (index, (group, gradient)) in layers.groups[..GROUPS].iter().zip(&mut gradient.groups).enumerate() {
            for (gradient, &unit) in gradient.to_second.iter_mut().zip(&first[index].0) {
                add(gradient, second_slopes * unit);
            }
            for half in 0..2 {
                let units = first[index].half(simd, half);
                let mut slopes = f32x16::splat(simd, 0.0);
                for output in 0..2 {
                    slopes += group.to_outputs[output].half(simd, half) * outputs[output];
                    add_to_half(&mut gradient.to_outputs[output], half, units * outputs[output]);
                }
                for (weights, &slope) in state.from_first[index].iter().zip(&by_second) {
                    slopes += weights.half(simd, half) * slope;
                }
                let slopes = through_activation(slopes, units);
                for (gradient, &dense_input) in gradient.from_dense.iter_mut().zip(&features.dense) {
                    add_to_half(gradient, half, slopes * dense_input);
                }
                add_to_half(&mut state.squares[index], half, slopes * slopes);
                steps[index][half] = slopes * state.row_rates[index].half(simd, half);
            }
        }
        for row in features.rows {
            let boost = boosts[usize::from(row)];
            for (weights, steps) in rows[usize::from(row)].iter_mut().zip(steps) {
                add_to_half(weights, 0, steps[0] * boost);
                add_to_half(weights, 1, steps[1] * boost);
            }
        }
    }
}

fn random_weight(rng: &mut Rng) -> f32 {
    0.4 * rng.fraction() as f32 - 0.2
}

#[inline(always)]
fn through_activation<S: Simd>(slope: f32x16<S>, activated: f32x16<S>) -> f32x16<S> {
    activated.simd_gt(0.0).select(slope, slope * LEAK)
}

#[inline(always)]
fn add<S: Simd>(numbers: &mut [f32; 16], change: f32x16<S>) {
    *numbers = (f32x16::load_array_ref(change.simd, numbers) + change).to_array();
}

#[inline(always)]
fn add_to_half<S: Simd>(units: &mut Units, half: usize, change: f32x16<S>) {
    units.set_half(half, units.half(change.simd, half) + change);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;
    use crate::policy::learned::Weights;
    use crate::policy::learned::network::Pass;
    use crate::policy::planning::{FeeTable, Position, Prices};

    #[test]
    fn a_network_of_format_1_keeps_its_values_when_widened_and_the_new_units_learn() {
        let mut passes = Vec::new();
        let mut prices = Prices::new(FeeTable::STANDARD);
        for maze in samples::positions(2).filter(|maze| maze.size() <= 5) {
            let mut pass = Pass::BLANK;
            prices.update(&maze);
            pass.features.read(None, &Position::new(&maze), &prices);
            passes.push(pass);
        }
        let values = |network: &Network| {
            let mut passes = passes.clone();
            network.evaluate(None, &mut passes, None);
            passes.iter().map(|pass| pass.value).collect::<Vec<_>>()
        };
        let old = Weights::of_format_1();
        let mut float_network = FloatNetwork::resuming(old.network(0), &mut Rng::from_seed(1));
        let mut network = float_network.exact();
        assert_eq!(values(&network), values(old.network(0)));

        let samples = Vec::from_iter(passes.iter().map(|pass| TrainingSample { features: pass.features, target: 9.0 }));
        for _ in 0..10 {
            float_network.fit(&Vec::from_iter(&samples), 1.0, 0.0, &mut network);
        }
        assert!(network.rows().any(|row| row[1].0 != [0; GROUP]));
    }
}
