//! The value network: sparse features, two hidden layers, and two outputs that add up to the queries left.
//!
//! One output is a plain number of queries. The other is a logarithm, which only weights of format 1 use, and those
//! trained on from them. The first layer has one group of units in format 1, and two in later ones.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i16x32};

use super::features::{DENSE, Features, ROWS};
use crate::base::vector::{Unit, widely_vectorised};

/// The units in a group of the first layer, and in the second layer.
pub(super) const GROUP: usize = 32;
pub(super) const SECOND: usize = 16;
pub(super) const MOST_GROUPS: usize = 2;
/// The slope of a hidden unit below 0.
pub(super) const LEAK: f32 = 1.0 / 16.0;
/// The queries that 1 of the plain output stands for.
pub(super) const PLAIN_UNIT: f32 = 16.0;
/// The fixed-point scale of an `Embedding`: this stands for 1.
pub(super) const UNIT: f32 = 2048.0;

/// The rows are padded to a power of two, so that a mask can stand in for bounds checks.
const ROOM_FOR_ROWS: usize = ROWS.next_power_of_two();

/// What one feature adds to a group. In fixed point it fills just one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(super) struct Embedding(pub [i16; GROUP]);

/// A number for each unit of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(super) struct Units(pub [f32; GROUP]);

/// The weights into and out of one group of the first layer, except those of the sparse features.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(C)]
pub(super) struct Group {
    pub from_dense: [Units; DENSE],
    pub to_second: [[f32; SECOND]; GROUP],
    /// The weights to the logarithm and to the plain output.
    pub to_outputs: [Units; 2],
}

/// The weights that every position uses.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct DenseLayers {
    pub groups: Vec<Group>,
    pub second_bias: [f32; SECOND],
    pub second_to_outputs: [[f32; SECOND]; 2],
    pub logarithm_bias: f32,
    pub direct_to_plain: [f32; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    /// For each row, an embedding for each group. Blank from `ROWS` on.
    rows: Vec<Embedding>,
    pub(super) dense_layers: DenseLayers,
}

/// A position on its way through the network.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub features: Features,
    pub value: f32,
    sums_of_rows: [Embedding; MOST_GROUPS],
    first_layer: [Units; MOST_GROUPS],
    outputs: [[f32; 8]; 2],
}

impl Pass {
    pub const BLANK: Self = Self {
        features: Features::BLANK,
        value: 0.0,
        sums_of_rows: [Embedding([0; _]); _],
        first_layer: [Units([0.0; _]); _],
        outputs: [[0.0; _]; _],
    };
}

impl Network {
    pub(super) fn blank(groups: usize) -> Self {
        Self { rows: vec![Embedding::default(); ROOM_FOR_ROWS * groups], dense_layers: DenseLayers::blank(groups) }
    }

    pub(super) fn groups(&self) -> usize {
        self.dense_layers.groups.len()
    }

    pub(super) fn rows(&self) -> std::slice::Chunks<'_, Embedding> {
        self.rows[..ROWS * self.groups()].chunks(self.groups())
    }

    pub(super) fn rows_mut(&mut self) -> std::slice::ChunksMut<'_, Embedding> {
        let groups = self.groups();
        self.rows[..ROWS * groups].chunks_mut(groups)
    }

    /// Fills in the expected queries from each position. It is quicker beside a `similar` one that is evaluated already.
    #[inline(never)]
    pub(super) fn evaluate(&self, unit: Option<Unit>, passes: &mut [Pass], similar: Option<&Pass>) {
        // With the number of groups as a constant, their sums can stay in registers.
        match self.groups() {
            1 => widely_vectorised!(on unit, simd => self.evaluate_on::<_, 1>(simd, passes, similar)),
            _ => widely_vectorised!(on unit, simd => self.evaluate_on::<_, MOST_GROUPS>(simd, passes, similar)),
        }
    }

    /// Every step of one position waits for the last, so each layer is done for all positions before the next.
    #[inline(always)]
    fn evaluate_on<S: Simd, const GROUPS: usize>(&self, simd: S, passes: &mut [Pass], similar: Option<&Pass>) {
        let rows = &self.rows.as_chunks::<GROUPS>().0[..ROOM_FOR_ROWS];
        let layers = &self.dense_layers;
        for pass in &mut *passes {
            let mut sums = [i16x32::splat(simd, 0); GROUPS];
            match similar {
                // Updating the sums gives the same result as adding all rows, unless a sum saturates. With weights of
                // format 1, which have one group, some do.
                Some(similar) if GROUPS > 1 => {
                    for group in 0..GROUPS {
                        sums[group] = load(simd, &similar.sums_of_rows[group]);
                    }
                    pass.features.each_change(
                        simd,
                        &similar.features,
                        #[inline(always)]
                        |old, new| {
                            for group in 0..GROUPS {
                                let change = load(simd, &rows[new % ROOM_FOR_ROWS][group])
                                    - load(simd, &rows[old % ROOM_FOR_ROWS][group]);
                                sums[group] = sums[group].saturating_add(change);
                            }
                        },
                    );
                }
                _ => pass.features.each_row(
                    #[inline(always)]
                    |row| {
                        for group in 0..GROUPS {
                            let embedding = load(simd, &rows[row % ROOM_FOR_ROWS][group]);
                            sums[group] = sums[group].saturating_add(embedding);
                        }
                    },
                ),
            }
            for (index, group) in layers.groups[..GROUPS].iter().enumerate() {
                pass.sums_of_rows[index].0 = sums[index].to_array();
                let (low, high) = sums[index].widen();
                let sums = [low.to_float::<f32x16<S>>() * (1.0 / UNIT), high.to_float::<f32x16<S>>() * (1.0 / UNIT)];
                pass.first_layer[index] = group.first_layer(sums, &pass.features.dense);
            }
        }
        for pass in &mut *passes {
            let first = &pass.first_layer[..GROUPS];
            pass.outputs = layers.outputs(simd, first, &layers.second_layer(simd, first));
        }
        for pass in passes {
            pass.value = layers.read_out(pass.outputs, pass.features.direct).0;
        }
    }
}

impl Units {
    #[inline(always)]
    pub fn half<S: Simd>(&self, simd: S, half: usize) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0.as_chunks().0[half])
    }

    #[inline(always)]
    pub fn set_half<S: Simd>(&mut self, half: usize, numbers: f32x16<S>) {
        self.0.as_chunks_mut().0[half] = numbers.to_array();
    }
}

impl Group {
    /// Gives the group's units after their activation. `sums` are the sums of the features' rows.
    #[inline(always)]
    pub fn first_layer<S: Simd>(&self, sums: [f32x16<S>; 2], dense: &[f32; DENSE]) -> Units {
        let mut units = Units::default();
        for (half, mut sum) in sums.into_iter().enumerate() {
            for (weights, &dense_input) in self.from_dense.iter().zip(dense) {
                sum += weights.half(sum.simd, half) * dense_input;
            }
            units.set_half(half, activate(sum));
        }
        units
    }
}

impl DenseLayers {
    pub fn blank(groups: usize) -> Self {
        Self {
            groups: vec![Group::default(); groups],
            second_bias: [0.0; _],
            second_to_outputs: [[0.0; _]; _],
            logarithm_bias: 0.0,
            direct_to_plain: [0.0; _],
        }
    }

    #[inline(always)]
    pub fn second_layer<S: Simd>(&self, simd: S, first: &[Units]) -> [f32; SECOND] {
        // Several sums at once hide the latency of an addition.
        let mut sums = [f32x16::splat(simd, 0.0); 4];
        for (units, group) in first.iter().zip(&self.groups) {
            for lane in 0..8 {
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum += f32x16::load_array_ref(simd, &group.to_second[8 * part + lane]) * units.0[8 * part + lane];
                }
            }
        }
        activate((sums[0] + sums[1]) + (sums[2] + sums[3]) + f32x16::load_array_ref(simd, &self.second_bias)).to_array()
    }

    /// Both outputs, each still to be added across its lanes.
    #[inline(always)]
    pub fn outputs<S: Simd>(&self, simd: S, first: &[Units], second: &[f32; SECOND]) -> [[f32; 8]; 2] {
        let mut sums = [f32x8::splat(simd, 0.0); 2];
        for (output, sum) in sums.iter_mut().enumerate() {
            for (units, group) in first.iter().zip(&self.groups) {
                add_products(sum, &units.0, &group.to_outputs[output].0);
            }
            add_products(sum, second, &self.second_to_outputs[output]);
        }
        [sums[0].to_array(), sums[1].to_array()]
    }

    /// The value, and the part of it that comes from the logarithm.
    #[inline(always)]
    pub fn read_out(&self, [logarithm, plain]: [[f32; 8]; 2], direct: [f32; 2]) -> (f32, f32) {
        let power = power_of_two(self.logarithm_bias + total(logarithm));
        let direct = direct[0] * self.direct_to_plain[0] + direct[1] * self.direct_to_plain[1];
        (clamp_or_most(power + PLAIN_UNIT * (total(plain) + direct), 1.0, 100_000.0), power)
    }

    /// Every weight, in the order of the weights file. Format 1 lacks the last part.
    pub fn parts(&mut self) -> Vec<&mut [f32]> {
        let mut parts = Vec::new();
        let mut outputs = [Vec::new(), Vec::new()];
        for Group { from_dense, to_second, to_outputs } in &mut self.groups {
            parts.extend(from_dense.iter_mut().map(|units| &mut units.0[..]));
            parts.push(to_second.as_flattened_mut());
            for (output, units) in outputs.iter_mut().zip(to_outputs) {
                output.push(&mut units.0[..]);
            }
        }
        parts.push(&mut self.second_bias);
        for (from_first, from_second) in outputs.into_iter().zip(&mut self.second_to_outputs) {
            parts.extend(from_first);
            parts.push(from_second);
        }
        parts.push(std::slice::from_mut(&mut self.logarithm_bias));
        parts.push(&mut self.direct_to_plain);
        parts
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, embedding: &Embedding) -> i16x32<S> {
    i16x32::load_array_ref(simd, &embedding.0)
}

#[inline(always)]
fn add_products<S: Simd, const LENGTH: usize>(sum: &mut f32x8<S>, units: &[f32; LENGTH], weights: &[f32; LENGTH]) {
    for (units, weights) in units.as_chunks().0.iter().zip(weights.as_chunks().0) {
        *sum += f32x8::load_array_ref(sum.simd, units) * f32x8::load_array_ref(sum.simd, weights);
    }
}

#[inline(always)]
fn activate<S: Simd>(sum: f32x16<S>) -> f32x16<S> {
    sum.max(sum * LEAK)
}

/// Adds the lanes in one fixed order.
#[inline(always)]
pub(super) fn total(x: [f32; 8]) -> f32 {
    ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
}

/// Like `clamp`, but a NaN from overflowing weights becomes `most`.
#[inline(always)]
fn clamp_or_most(number: f32, least: f32, most: f32) -> f32 {
    let number = if number < most { number } else { most };
    if number > least { number } else { least }
}

/// About 2 to a power, held between 1 and 2^16. Unlike the system's `exp2`, it rounds alike on every machine.
#[inline(always)]
fn power_of_two(exponent: f32) -> f32 {
    let exponent = clamp_or_most(exponent, 0.0, 16.0);
    let whole = exponent as i32;
    let x = exponent - whole as f32;
    (1 << whole) as f32 * (1.0 + x * (0.6951 + x * (0.2276 + x * 0.0773)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Maze, samples};
    use crate::policy::learned::Weights;
    use crate::policy::planning::{FeeTable, Position, Prices};

    fn plain_value(network: &Network, features: &Features) -> f64 {
        let layers = &network.dense_layers;
        let rows: Vec<_> = network.rows().collect();
        let activate = |sum: f64| if sum > 0.0 { sum } else { sum / 16.0 };
        let units = || (0..network.groups()).flat_map(|group| (0..32).map(move |unit| (group, unit)));
        let first_layer = |(group, unit): (usize, usize)| {
            let sparse = features.rows.map(|row| f64::from(rows[usize::from(row)][group].0[unit]) / 2048.0);
            let dense = (0..DENSE)
                .map(|input| f64::from(layers.groups[group].from_dense[input].0[unit] * features.dense[input]));
            activate(sparse.into_iter().chain(dense).sum())
        };
        let first: Vec<f64> = units().map(first_layer).collect();
        let from_first = |weight: &dyn Fn(&Group, usize) -> f32| -> f64 {
            units()
                .zip(&first)
                .map(|((group, unit), activation)| activation * f64::from(weight(&layers.groups[group], unit)))
                .sum()
        };
        let second = |to: usize| {
            activate(f64::from(layers.second_bias[to]) + from_first(&|group, unit| group.to_second[unit][to]))
        };
        let output = |which: usize| {
            let from_second = (0..16).map(|unit| second(unit) * f64::from(layers.second_to_outputs[which][unit]));
            from_first(&|group, unit| group.to_outputs[which].0[unit]) + from_second.sum::<f64>()
        };
        let direct: f64 = (0..2).map(|input| f64::from(features.direct[input] * layers.direct_to_plain[input])).sum();
        let power = (f64::from(layers.logarithm_bias) + output(0)).clamp(0.0, 16.0).exp2();
        (power + 16.0 * (output(1) + direct)).clamp(1.0, 1e5)
    }

    #[test]
    fn every_path_computes_the_plain_network() {
        let mut prices = Prices::new(FeeTable::STANDARD);
        let read = |maze: Maze| {
            let mut pass = Pass::BLANK;
            prices.update(&maze);
            pass.features.read(None, &Position::new(&maze), &prices);
            pass
        };
        let passes: Vec<Pass> = samples::positions(4).map(read).collect();
        for network in [Weights::of_format_1().network(0), Weights::built_in().network(1)] {
            let evaluate = |unit, similar| {
                let mut passes = passes.clone();
                network.evaluate(unit, &mut passes, similar);
                passes
            };
            let values = |passes: &[Pass]| passes.iter().map(|pass| pass.value).collect::<Vec<_>>();
            let scalar = evaluate(None, None);
            let vector = crate::base::vector::unit();
            for (unit, similar) in [(vector, None), (vector, scalar.first()), (None, scalar.last())] {
                assert_eq!(values(&evaluate(unit, similar)), values(&scalar));
            }
            for pass in &scalar {
                assert!((f64::from(pass.value) / plain_value(network, &pass.features) - 1.0).abs() < 5e-3);
            }
        }
    }
}
