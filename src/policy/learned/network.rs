//! The value network: sparse features, two small hidden layers, and two outputs that add up to the queries left.
//!
//! One output is a logarithm, for what scales a whole game, such as how well the finish is furnished. The other is a
//! plain number, for what costs a few queries however long the game is, such as an awkward cell.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16};

use super::features::{Features, GAUGES, ROWS};

/// The widths of the hidden layers, in vectors of 8.
pub(super) const FIRST: usize = 4;
pub(super) const SECOND: usize = 2;
/// The slope of a hidden unit below 0.
pub(super) const LEAK: f32 = 1.0 / 16.0;
/// The queries that 1 of the plain output stands for.
pub(super) const PLAIN_UNIT: f32 = 16.0;
/// What 1 is in a `Row`.
pub(super) const UNIT: f32 = 2048.0;

/// What one feature adds to the first layer. In fixed point it fills just one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(super) struct Row(pub [i16; 8 * FIRST]);

/// The weights that every position uses.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Head {
    /// From the gauges to the first layer.
    pub gauges: [[[f32; 8]; FIRST]; GAUGES],
    /// From each unit of the first layer to the second, and the second's own bias.
    pub between: [[[f32; 8]; SECOND]; 8 * FIRST],
    pub second_bias: [[f32; 8]; SECOND],
    /// From both layers to each output, and the logarithm's bias.
    pub outputs: [[[f32; 8]; FIRST + SECOND]; 2],
    pub bias: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub(super) rows: Vec<Row>,
    pub(super) head: Head,
}

/// The hidden units of both layers, after their activation.
pub(super) type Hidden<S> = [f32x8<S>; FIRST + SECOND];

impl Network {
    pub(super) fn blank() -> Self {
        Self { rows: vec![Row::default(); ROWS], head: Head::default() }
    }

    /// The expected queries from a position.
    #[inline(always)]
    pub(super) fn value<S: Simd>(&self, simd: S, features: &Features) -> f32 {
        let rows = &self.rows[..ROWS];
        let mut sums = [i16x16::splat(simd, 0); FIRST / 2];
        for &feature in &features.rows {
            for (sum, weights) in sums.iter_mut().zip(rows[usize::from(feature)].0.as_chunks().0) {
                *sum = sum.saturating_add(i16x16::load_array_ref(simd, weights));
            }
        }
        let mut first = [f32x8::splat(simd, 0.0); FIRST];
        for (pair, sum) in first.as_chunks_mut().0.iter_mut().zip(sums) {
            let (low, high) = sum.widen();
            *pair = [low.to_float::<f32x8<S>>() * (1.0 / UNIT), high.to_float::<f32x8<S>>() * (1.0 / UNIT)];
        }
        self.head.read_out(simd, &self.head.hidden(simd, first, features)).0
    }
}

impl Head {
    /// `first` is the sum of the features' rows.
    #[inline(always)]
    pub fn hidden<S: Simd>(&self, simd: S, first: [f32x8<S>; FIRST], features: &Features) -> Hidden<S> {
        let mut hidden = [f32x8::splat(simd, 0.0); FIRST + SECOND];
        let mut inputs = [[0.0; 8]; FIRST];
        for (part, mut sum) in first.into_iter().enumerate() {
            for (weights, gauge) in self.gauges.iter().zip(features.gauges) {
                sum += f32x8::load_array_ref(simd, &weights[part]) * gauge;
            }
            hidden[part] = activate(sum);
            inputs[part] = hidden[part].to_array();
        }
        // Several sums at once hide the latency of an addition.
        let mut sums = [[f32x8::splat(simd, 0.0); SECOND]; FIRST];
        for lane in 0..8 {
            for (part, sums) in sums.iter_mut().enumerate() {
                for (sum, weights) in sums.iter_mut().zip(&self.between[8 * part + lane]) {
                    *sum += f32x8::load_array_ref(simd, weights) * inputs[part][lane];
                }
            }
        }
        for (part, bias) in self.second_bias.iter().enumerate() {
            let sum = (sums[0][part] + sums[1][part]) + (sums[2][part] + sums[3][part]);
            hidden[FIRST + part] = activate(sum + f32x8::load_array_ref(simd, bias));
        }
        hidden
    }

    /// The value, and the part of it that comes from the logarithm.
    #[inline(always)]
    pub fn read_out<S: Simd>(&self, simd: S, hidden: &Hidden<S>) -> (f32, f32) {
        let mut sums = [f32x8::splat(simd, 0.0); 2];
        for (sum, output) in sums.iter_mut().zip(&self.outputs) {
            for (units, weights) in hidden.iter().zip(output) {
                *sum += *units * f32x8::load_array_ref(simd, weights);
            }
        }
        let power = power_of_two(self.bias + total(sums[0]));
        (held(power + PLAIN_UNIT * total(sums[1]), 1.0, 100_000.0), power)
    }

    /// Every weight, in the order of the weights file.
    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f32> {
        let vectors = [
            self.gauges.as_flattened_mut(),
            self.between.as_flattened_mut(),
            &mut self.second_bias,
            self.outputs.as_flattened_mut(),
        ];
        vectors.into_iter().flatten().flatten().chain([&mut self.bias])
    }
}

#[inline(always)]
fn activate<S: Simd>(sum: f32x8<S>) -> f32x8<S> {
    sum.max(sum * LEAK)
}

/// Adds the lanes in one fixed order.
#[inline(always)]
pub(super) fn total<S: Simd>(lanes: f32x8<S>) -> f32 {
    let (low, high) = lanes.split();
    let x = (low + high).to_array();
    (x[0] + x[2]) + (x[1] + x[3])
}

/// Like `clamp`, but a NaN from overflowing weights becomes `most`.
#[inline(always)]
fn held(number: f32, least: f32, most: f32) -> f32 {
    let number = if number < most { number } else { most };
    if number > least { number } else { least }
}

/// About 2 to a power, held between 1 and 2^16. Unlike the system's `exp2`, it rounds alike on every machine.
#[inline(always)]
fn power_of_two(exponent: f32) -> f32 {
    let exponent = held(exponent, 0.0, 16.0);
    let whole = exponent as i32;
    let x = exponent - whole as f32;
    (1 << whole) as f32 * (1.0 + x * (0.6951 + x * (0.2276 + x * 0.0773)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::learned::Weights;
    use crate::streams::Rng;
    use crate::vector::vectorised;

    fn plain_value(Network { rows, head }: &Network, features: &Features) -> f64 {
        let activate = |sum: f64| if sum > 0.0 { sum } else { sum / 16.0 };
        let at = |weights: &[[f32; 8]], unit: usize| f64::from(weights.as_flattened()[unit]);
        let first_layer = |unit: usize| {
            let sparse: f64 = features.rows.iter().map(|&row| f64::from(rows[usize::from(row)].0[unit]) / 2048.0).sum();
            activate(
                sparse + (0..GAUGES).map(|it| at(&head.gauges[it], unit) * f64::from(features.gauges[it])).sum::<f64>(),
            )
        };
        let first: Vec<f64> = (0..32).map(first_layer).collect();
        let second = (0..16).map(|unit| {
            activate(
                at(&head.second_bias, unit)
                    + (0..32).map(|from| at(&head.between[from], unit) * first[from]).sum::<f64>(),
            )
        });
        let hidden: Vec<f64> = first.iter().copied().chain(second).collect();
        let output = |which: usize| (0..48).map(|unit| hidden[unit] * at(&head.outputs[which], unit)).sum::<f64>();
        ((f64::from(head.bias) + output(0)).clamp(0.0, 16.0).exp2() + 16.0 * output(1)).clamp(1.0, 1e5)
    }

    #[test]
    fn both_paths_compute_the_plain_network() {
        let (weights, mut rng) = (Weights::built_in(), Rng::from_seed(4));
        let network = weights.for_size(10);
        for _ in 0..200 {
            let rows = std::array::from_fn(|_| rng.below(ROWS) as u16);
            let features = Features { rows, gauges: std::array::from_fn(|_| rng.fraction() as f32) };
            let value = vectorised!(simd => network.value(simd, &features));
            assert_eq!(value, vectorised!(on None, simd => network.value(simd, &features)));
            assert!((f64::from(value) / plain_value(network, &features) - 1.0).abs() < 5e-3);
        }
    }
}
