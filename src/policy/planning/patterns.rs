//! The 256 patterns of blocks around the piece as a Markov decision process, solved by value iteration.
//!
//! Edits lead from pattern to pattern, and moves leave the model at a given price. So the solution walls off bad
//! directions and opens good ones for just as long as that pays.
//!
//! Bit d of a pattern is the neighbour in direction d. The four straight bits pick a row of the tables and the four
//! diagonal bits a lane. Queries that change nothing are divided out: with weights that sum to 16 over all throws,
//! `value = (16 + sum of weight × value of what changes something) / (sum of those weights)`.

use std::sync::OnceLock;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::maze::{Action, Direction};
use crate::policy::Opinion;
use crate::vector::{Unit, vectorised};

/// A way out of the model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricedExit {
    pub action: Action,
    pub direction: Direction,
    /// The exit is open in the patterns that have, or have not, a block in its direction.
    pub through_block: bool,
    /// The expected queries afterwards, if no neighbour holds a block.
    pub price: f32,
    /// What each neighbour's block adds to that.
    pub left_behind: [f32; 8],
}

impl PricedExit {
    /// What a pattern, given as 1 for each block and 0 elsewhere, adds to the price.
    #[inline(always)]
    pub fn left_by(&self, blocks: &[f32; 8]) -> f32 {
        let x: [f32; 8] = std::array::from_fn(|way| blocks[way] * self.left_behind[way]);
        ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
    }
}

type Half = [f32; 8];
type Row = [Half; 2];

/// Stands in for one over a weight of 0: a choice that can change nothing.
const HOPELESS: f32 = 1e9;
const MOST_SWEEPS: usize = 200;

/// 1 in the lanes that have a block on that diagonal.
const HAS_DIAGONAL: [Row; 4] = {
    let mut table = [[[0.0; 8]; 2]; 4];
    let mut index = 0;
    while index < 64 {
        let (diagonal, lane) = (index / 16, index % 16);
        table[diagonal][lane / 8][lane % 8] = (lane >> diagonal & 1) as f32;
        index += 1;
    }
    table
};

/// What depends only on which neighbours are on the board.
struct Shape {
    /// The rows whose blocks are all on the board.
    rows: Vec<usize>,
    /// For `PLACE` and `REMOVE`, and each diagonal: 1 in the lanes that it changes.
    changes: [[Row; 4]; 2],
    /// The same for each row and straight direction.
    straight_changes: [[[f32; 4]; 2]; 16],
    /// For each row and pair of dice: one over the weight of the edits that change something.
    scales: [[Row; 4]; 16],
}

impl Shape {
    fn of(inside: u8) -> &'static Self {
        static SHAPES: [OnceLock<Box<Shape>>; 16] = [const { OnceLock::new() }; 16];
        // The straight neighbours tell which diagonal ones there are.
        SHAPES[usize::from(inside & 15)].get_or_init(|| Box::new(Self::new(usize::from(inside))))
    }

    fn new(inside: usize) -> Self {
        use std::array::from_fn;
        let lanes = |value: &dyn Fn(usize) -> f32| -> Row { from_fn(|half| from_fn(|lane| value(8 * half + lane))) };
        let editable = |pattern: usize| [inside & !pattern, inside & pattern];
        let weight = |bits: usize, die: usize| if die == 0 { 2 * (bits & 15).count_ones() } else { bits.count_ones() };
        let scale = |pattern: usize, dice: usize| {
            let [place, remove] = editable(pattern);
            let total = weight(place, dice / 2) + weight(remove, dice % 2);
            if total == 0 { HOPELESS } else { 1.0 / total as f32 }
        };
        Self {
            rows: (0..16).filter(|row| row & !inside == 0).collect(),
            changes: from_fn(|edit| from_fn(|way| lanes(&|lane| (editable(lane << 4)[edit] >> (4 + way) & 1) as f32))),
            straight_changes: from_fn(|row| editable(row).map(|bits| from_fn(|way| (bits >> way & 1) as f32))),
            scales: from_fn(|row| from_fn(|dice| lanes(&|lane| scale(lane << 4 | row, dice)))),
        }
    }
}

#[derive(Clone, Default)]
#[repr(align(32))]
struct Table([Row; 16]);

#[derive(Clone, Default)]
pub(crate) struct PatternMdp {
    pub exits: Vec<PricedExit>,
    inside: u8,
    /// The value of tossing the move coin until the piece leaves.
    leaving: Table,
    values: Table,
}

impl PatternMdp {
    /// Solves for `exits`, until a sweep changes no value by more than `tolerance`.
    pub fn solve(&mut self, inside: u8, tolerance: f32) {
        self.solve_on(crate::vector::unit(), inside, tolerance);
    }

    fn solve_on(&mut self, unit: Option<Unit>, inside: u8, tolerance: f32) {
        self.inside = inside;
        let shape = Shape::of(inside);
        vectorised!(on unit, simd => {
            self.price_leaving(simd, shape);
            for _ in 0..MOST_SWEEPS {
                if self.sweep(simd, shape) <= tolerance {
                    break;
                }
            }
        });
    }

    /// The expected queries from a pattern.
    #[inline]
    pub fn value(&self, pattern: u8) -> f32 {
        let pattern = usize::from(pattern);
        self.values.0[pattern & 15][pattern >> 7][pattern >> 4 & 7]
    }

    /// The value after each action in each direction.
    pub fn outcomes(&self, pattern: u8) -> [[f32; 8]; 4] {
        let mut outcomes = [[self.value(pattern); 8]; 4];
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in &self.exits {
            if exit.through_block == (pattern >> exit.direction as u8 & 1 == 1) {
                outcomes[exit.action as usize][exit.direction as usize] = exit.price + exit.left_by(&blocks);
            }
        }
        for way in 0..8 {
            outcomes[Action::Place as usize][way] = self.value(pattern | 1 << way & self.inside);
            outcomes[Action::Remove as usize][way] = self.value(pattern & !(1 << way));
        }
        outcomes
    }

    pub fn opinion(&self, pattern: u8) -> Opinion {
        Opinion::of_outcomes(&self.outcomes(pattern))
    }

    /// Fills `leaving`, and starts the values from it.
    #[inline(always)]
    fn price_leaving<S: Simd>(&mut self, simd: S, shape: &Shape) {
        let zero = f32x8::splat(simd, 0.0);
        let mut least = f32x8::splat(simd, f32::MAX);
        for half in 0..2 {
            // Prices are linear in the straight bits, so each of the four groups (action, straight or diagonal)
            // needs only its sum at row 0 and its slopes. A straight exit is a group of its own, open in some rows.
            let mut diagonal = [[zero; 6]; 2];
            let mut straight = [[[[zero; 6]; 2]; 4]; 2];
            for exit in &self.exits {
                let mut price = f32x8::splat(simd, exit.price);
                for way in 0..4 {
                    price += f32x8::load_array(simd, HAS_DIAGONAL[way][half]) * exit.left_behind[4 + way];
                }
                let (action, way) = (exit.action as usize & 1, exit.direction as usize);
                let (group, open) = if way < 4 {
                    (&mut straight[action][way][usize::from(exit.through_block)], zero + 1.0)
                } else {
                    let has = f32x8::load_array(simd, HAS_DIAGONAL[way & 3][half]);
                    (&mut diagonal[action], if exit.through_block { has } else { (zero + 1.0) - has })
                };
                for bit in 0..4 {
                    group[bit] += open * exit.left_behind[bit];
                }
                group[4] += open * price;
                group[5] += open;
            }
            for &row in &shape.rows {
                let (mut sums, mut weights) = ([[zero; 2]; 2], [[zero; 2]; 2]);
                for action in 0..2 {
                    let mut four = [zero; 6];
                    for way in 0..4 {
                        for (total, part) in four.iter_mut().zip(&straight[action][way][row >> way & 1]) {
                            *total += *part;
                        }
                    }
                    let rest = &diagonal[action];
                    let (mut four_sum, mut rest_sum) = (four[4], rest[4]);
                    for bit in 0..4 {
                        four_sum += four[bit] * (row >> bit & 1) as f32;
                        rest_sum += rest[bit] * (row >> bit & 1) as f32;
                    }
                    sums[action] = [four_sum + four_sum, four_sum + rest_sum];
                    weights[action] = [four[5] + four[5], four[5] + rest[5]];
                }
                let mut best = f32x8::splat(simd, HOPELESS);
                for dice in 0..4 {
                    let weight = (weights[0][dice / 2] + weights[1][dice % 2]).max(1.0 / HOPELESS);
                    best = best.min((sums[0][dice / 2] + sums[1][dice % 2] + 16.0) / weight);
                }
                self.leaving.0[row & 15][half] = best.to_array();
                least = least.min(best);
            }
        }
        let ceiling = least.reduce_min() + 16.0;
        for &row in &shape.rows {
            for half in 0..2 {
                self.values.0[row & 15][half] =
                    f32x8::load_array(simd, self.leaving.0[row & 15][half]).min(ceiling).to_array();
            }
        }
    }

    /// One Gauss-Seidel sweep. Returns the largest change.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, shape: &Shape) -> f32 {
        let zero = f32x8::splat(simd, 0.0);
        let mut largest = zero;
        let values = &mut self.values.0;
        for &row in &shape.rows {
            for half in 0..2 {
                let row = row & 15;
                let before = f32x8::load_array(simd, values[row][half]);
                let mut across = [zero; 4];
                for (way, other) in across.iter_mut().enumerate() {
                    *other = f32x8::load_array(simd, values[row ^ 1 << way][half]);
                }
                let toggled = [
                    f32x8::from_fn(simd, |lane| before[lane ^ 1]),
                    f32x8::from_fn(simd, |lane| before[lane ^ 2]),
                    f32x8::from_fn(simd, |lane| before[lane ^ 4]),
                    f32x8::load_array(simd, values[row][half ^ 1]),
                ];
                let (mut four, mut rest) = ([zero; 2], [zero; 2]);
                for edit in 0..2 {
                    let (straight, diagonal) = (shape.straight_changes[row][edit], &shape.changes[edit]);
                    let (mut x, mut y) = (across, toggled);
                    for way in 0..4 {
                        x[way] *= straight[way];
                        y[way] *= f32x8::load_array_ref(simd, &diagonal[way][half]);
                    }
                    // The row before this one is fresh, so it is added last.
                    four[edit] = (x[3] + x[2] + x[1]) + x[0];
                    rest[edit] = (y[0] + y[1]) + (y[2] + y[3]);
                }
                let place = [four[0] + four[0] + 16.0, four[0] + rest[0] + 16.0];
                let remove = [four[1] + four[1], four[1] + rest[1]];
                let mut value = f32x8::load_array(simd, self.leaving.0[row][half]);
                for dice in 0..4 {
                    value = value.min(
                        (place[dice / 2] + remove[dice % 2]) * f32x8::load_array(simd, shape.scales[row][dice][half]),
                    );
                }
                values[row][half] = value.to_array();
                largest = largest.max((value - before).abs());
            }
        }
        largest.reduce_max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Coin, Die, samples};
    use crate::policy::planning::Exits;
    use crate::streams::Rng;

    /// Value iteration as the rules define it, with queries that change nothing left in.
    fn plain_values(exits: &[PricedExit], inside: usize) -> Vec<f64> {
        let mut values = vec![0.0; 256];
        loop {
            let mut largest_change = 0f64;
            for pattern in (0..256).filter(|pattern| pattern & !inside == 0) {
                let next = |action: Action, way: usize| match action {
                    Action::Place => values[pattern | 1 << way & inside],
                    Action::Remove => values[pattern & !(1 << way)],
                    _ => {
                        let wanted = (action, way, pattern >> way & 1 == 1);
                        let exit =
                            exits.iter().find(|it| (it.action, it.direction as usize, it.through_block) == wanted);
                        exit.map_or(values[pattern], |exit| {
                            let blocks = (0..8).filter(|block| pattern >> block & 1 == 1);
                            f64::from(exit.price + blocks.map(|block| exit.left_behind[block]).sum::<f32>())
                        })
                    }
                };
                let mean = |action, die: Die| {
                    die.faces().iter().map(|&way| next(action, way as usize)).sum::<f64>() / die.faces().len() as f64
                };
                let best = |&action: &Action| mean(action, Die::Four).min(mean(action, Die::Eight));
                let [moving, editing] = Coin::ALL.map(|coin| coin.faces().iter().map(best).sum::<f64>() / 2.0);
                let value = 1.0 + moving.min(editing);
                largest_change = largest_change.max((value - values[pattern]).abs());
                values[pattern] = value;
            }
            if largest_change < 1e-5 {
                return values;
            }
        }
    }

    #[test]
    fn both_paths_solve_the_model_that_the_rules_define() {
        let mut rng = Rng::from_seed(2);
        let (mut vector, mut scalar) = (PatternMdp::default(), PatternMdp::default());
        for mut maze in samples::positions(4).take(32) {
            let inside = maze.board().inside_around(maze.piece());
            let mut exits = Exits::default();
            let priced = exits.find(&mut maze).iter().map(|exit| {
                let price = 40.0 + 80.0 * rng.fraction() as f32;
                exit.priced(price, std::array::from_fn(|_| 8.0 * rng.fraction() as f32 - 4.0))
            });
            vector.exits = priced.collect();
            scalar.exits = vector.exits.clone();
            vector.solve(inside, 1e-4);
            scalar.solve_on(None, inside, 1e-4);
            let expected = plain_values(&vector.exits, usize::from(inside));
            for pattern in (0..=255).filter(|pattern| pattern & !inside == 0) {
                let value = vector.value(pattern);
                assert_eq!(value, scalar.value(pattern));
                assert!((f64::from(value) - expected[usize::from(pattern)]).abs() < 0.01, "{pattern} on {maze}");
                assert!((1.0 + vector.opinion(pattern).cost() - value).abs() < 0.01, "{pattern} on {maze}");
            }
        }
    }
}
