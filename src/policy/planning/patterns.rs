//! The 256 patterns of blocks around the piece as a Markov decision process, solved by value iteration.
//!
//! Edits lead from pattern to pattern, and moves leave the model at a given price. So the solution walls off bad
//! directions and opens good ones for just as long as that pays.
//!
//! Bit d of a pattern is the neighbour in direction d. The four straight bits pick a row of the tables and the four
//! diagonal bits a lane. Queries that change nothing are divided out: with weights that sum to 16 over all throws,
//! `value = (16 + sum of weight × value of what changes something) / (sum of those weights)`.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use crate::base::vector::{Backend, Unit, vectorised};
use crate::maze::{Action, Direction, set_bits};
use crate::policy::opinion::Outcomes;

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

type HalfRow = [f32; 8];
type PatternRow = [HalfRow; 2];

/// Stands in for 1 / 0, where a choice can change nothing and so has the weight 0.
const NEAR_INFINITY: f32 = 1e9;
const MOST_SWEEPS: usize = 200;

/// 1 in the lanes that have a block on that diagonal.
const HAS_DIAGONAL: [PatternRow; 4] = {
    let mut table = [[[0.0; 8]; 2]; 4];
    let mut index = 0;
    while index < 64 {
        let diagonal = index / 16;
        let lane = index % 16;
        table[diagonal][lane / 8][lane % 8] = (lane >> diagonal & 1) as f32;
        index += 1;
    }
    table
};

/// The weights of the edits, which depend only on which neighbours are on the board.
#[repr(C, align(32))]
struct EditWeights {
    /// For `PLACE` and `REMOVE`, and each diagonal: 1 in the lanes that it changes.
    changes: [[PatternRow; 4]; 2],
    /// For each row and pair of dice: one over the weight of the edits that change something.
    scales: [[PatternRow; 4]; 16],
    /// Bit r is set if the blocks of row r are all on the board.
    rows: u16,
    /// The second half of a row is not needed if the last diagonal is off the board.
    halves: usize,
}

impl EditWeights {
    fn of(inside: u8) -> &'static Self {
        static BY_EDGES: [OnceLock<Box<EditWeights>>; 16] = [const { OnceLock::new() }; 16];
        // The straight neighbours tell which diagonal ones there are.
        BY_EDGES[usize::from(inside & 15)].get_or_init(|| Box::new(Self::new(usize::from(inside))))
    }

    /// Calls `body` for each row in use. It is unrolled on the vector path, so that each call is compiled for the
    /// blocks of its own row.
    #[inline(always)]
    fn each_row<S: Backend>(&self, _: S, mut body: impl FnMut(usize)) {
        if S::IS_SCALAR {
            for row in set_bits(self.rows.into()) {
                body(row % 16);
            }
            return;
        }
        macro_rules! unrolled {
            ($($row:literal)*) => {$(
                if self.rows >> $row & 1 == 1 {
                    body($row);
                }
            )*};
        }
        // A sweep needs each row after those with one block fewer. In this order, it seldom waits for the row before.
        unrolled!(0 1 2 4 8 3 5 6 9 10 12 7 11 13 14 15);
    }

    fn new(inside: usize) -> Self {
        use std::array::from_fn;
        let lanes =
            |value: &dyn Fn(usize) -> f32| -> PatternRow { from_fn(|half| from_fn(|lane| value(8 * half + lane))) };
        let editable = |pattern: usize| [inside & !pattern, inside & pattern];
        let weight = |bits: usize, die: usize| if die == 0 { 2 * (bits & 15).count_ones() } else { bits.count_ones() };
        let scale = |pattern: usize, dice: usize| {
            let [place, remove] = editable(pattern);
            let total = weight(place, dice / 2) + weight(remove, dice % 2);
            if total == 0 { NEAR_INFINITY } else { 1.0 / total as f32 }
        };
        Self {
            rows: (0..16).map(|row| u16::from(row & !inside == 0) << row).sum(),
            halves: 1 + (inside >> 7),
            changes: from_fn(|edit| from_fn(|way| lanes(&|lane| (editable(lane << 4)[edit] >> (4 + way) & 1) as f32))),
            scales: from_fn(|row| from_fn(|dice| lanes(&|lane| scale(lane << 4 | row, dice)))),
        }
    }
}

/// The prices of some open exits, weighted and added up, and the sum of their weights.
#[derive(Clone, Copy)]
struct WeightedSum<S: Simd> {
    sum: f32x8<S>,
    weight: f32x8<S>,
}

impl<S: Simd> WeightedSum<S> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, weight: self.weight + other.weight }
    }
}

/// The exits of one action. Prices are linear in the straight bits, so they are kept for row 0, with their slopes.
#[derive(Clone, Copy)]
struct ActionExits<S: Simd> {
    /// By direction, and by whether that holds a block.
    straight: [[(WeightedSum<S>, f32x4<S>); 2]; 4],
    /// The diagonal exits are added up beforehand, since the same ones are open in every row.
    diagonal: (WeightedSum<S>, [f32x8<S>; 4]),
}

impl<S: Simd> ActionExits<S> {
    /// Gives the weighted sum of the open exits in a row, for each die.
    #[inline(always)]
    fn by_die(&self, row: usize) -> [WeightedSum<S>; 2] {
        let (mut four, mut slopes) = self.straight[0][row & 1];
        for way in 1..4 {
            let (throw, more) = self.straight[way][row >> way & 1];
            four = four.plus(throw);
            slopes += more;
        }
        let (mut rest, rest_slopes) = self.diagonal;
        for bit in 0..4 {
            if row >> bit & 1 == 1 {
                four.sum += slopes[bit];
                rest.sum += rest_slopes[bit];
            }
        }
        [four.plus(four), four.plus(rest)]
    }
}

#[derive(Clone, Default)]
#[repr(align(32))]
struct PatternValues([PatternRow; 16]);

#[derive(Clone, Default)]
pub(crate) struct PatternMdp {
    pub exits: Vec<PricedExit>,
    inside: u8,
    /// The value of tossing the move coin until the piece leaves.
    leaving: PatternValues,
    /// 0 for a pattern with a straight block off the board, so that an edit there adds nothing.
    values: PatternValues,
}

impl PatternMdp {
    /// Solves for `exits`, until a sweep changes no value by more than `tolerance`.
    pub fn solve(&mut self, inside: u8, tolerance: f32) {
        self.solve_on(crate::base::vector::unit(), inside, tolerance);
    }

    fn solve_on(&mut self, unit: Option<Unit>, inside: u8, tolerance: f32) {
        self.inside = inside;
        let edits = EditWeights::of(inside);
        vectorised!(on unit, simd => {
            self.price_leaving(simd, edits);
            for _ in 0..MOST_SWEEPS {
                if self.sweep(simd, edits) <= tolerance {
                    break;
                }
            }
        });
    }

    /// The expected queries from a pattern.
    #[inline]
    pub fn value(&self, pattern: u8) -> f32 {
        self.values.0[usize::from(pattern & 15)].as_flattened()[usize::from(pattern >> 4)]
    }

    /// The value after each action in each direction.
    pub fn outcomes(&self, pattern: u8) -> Outcomes {
        let mut outcomes = [[self.value(pattern); 8]; 4];
        let blocks: [f32; 8] = std::array::from_fn(|way| f32::from(pattern >> way & 1));
        for exit in &self.exits {
            let is_open = exit.through_block == (pattern >> exit.direction as u8 & 1 == 1);
            // A closed exit goes where `PLACE` will overwrite it, which saves a branch.
            let action = std::hint::select_unpredictable(is_open, exit.action, Action::Place);
            outcomes[action as usize][exit.direction as usize] = exit.price + exit.left_by(&blocks);
        }
        for way in 0..8 {
            outcomes[Action::Place as usize][way] = self.value(pattern | 1 << way & self.inside);
            outcomes[Action::Remove as usize][way] = self.value(pattern & !(1 << way));
        }
        outcomes
    }

    /// Fills `leaving`, and starts the values from it.
    #[inline(always)]
    fn price_leaving<S: Backend>(&mut self, simd: S, edits: &EditWeights) {
        let mut least = f32x8::splat(simd, f32::MAX);
        for half in 0..edits.halves.min(2) {
            let ways = self.gather(simd, half);
            edits.each_row(
                simd,
                #[inline(always)]
                |row| {
                    let (slide, ram) = (ways[0].by_die(row), ways[1].by_die(row));
                    let mut best = f32x8::splat(simd, NEAR_INFINITY);
                    for dice in 0..4 {
                        let WeightedSum { sum, weight } = slide[dice / 2].plus(ram[dice % 2]);
                        best = best.min((sum + 16.0) / weight.max(1.0 / NEAR_INFINITY));
                    }
                    self.leaving.0[row][half] = best.to_array();
                    least = least.min(best);
                },
            );
        }
        let ceiling = least.reduce_min() + 16.0;
        self.values = PatternValues::default();
        for half in 0..edits.halves.min(2) {
            edits.each_row(
                simd,
                #[inline(always)]
                |row| {
                    self.values.0[row][half] =
                        f32x8::load_array(simd, self.leaving.0[row][half]).min(ceiling).to_array()
                },
            );
        }
    }

    /// The exits of slides and of rams, for one half of every row.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, half: usize) -> [ActionExits<S>; 2] {
        let zero = f32x8::splat(simd, 0.0);
        let mut has = [zero; 4];
        for way in 0..4 {
            has[way] = f32x8::load_array(simd, HAS_DIAGONAL[way][half]);
        }
        let closed = WeightedSum { sum: zero, weight: zero };
        let none = ActionExits { straight: [[(closed, f32x4::splat(simd, 0.0)); 2]; 4], diagonal: (closed, [zero; 4]) };
        let mut ways = [none; 2];
        for exit in &self.exits {
            let mut price = f32x8::splat(simd, exit.price);
            for way in 0..4 {
                price += has[way] * exit.left_behind[4 + way];
            }
            let ways = &mut ways[exit.action as usize & 1];
            let way = exit.direction as usize;
            if way < 4 {
                let slopes = f32x4::from_slice(simd, &exit.left_behind[..4]);
                ways.straight[way][usize::from(exit.through_block)] =
                    (WeightedSum { sum: price, weight: zero + 1.0 }, slopes);
            } else {
                let open = (has[way & 3] - f32::from(!exit.through_block)).abs();
                let (throw, slopes) = &mut ways.diagonal;
                *throw = throw.plus(WeightedSum { sum: open * price, weight: open });
                for bit in 0..4 {
                    slopes[bit] += open * exit.left_behind[bit];
                }
            }
        }
        ways
    }

    /// One Gauss-Seidel sweep. Returns the largest change.
    #[inline(always)]
    fn sweep<S: Backend>(&mut self, simd: S, edits: &EditWeights) -> f32 {
        let mut largest = f32x8::splat(simd, 0.0);
        for half in 0..edits.halves.min(2) {
            edits.each_row(
                simd,
                #[inline(always)]
                |row| {
                    let before = f32x8::load_array(simd, self.values.0[row][half]);
                    let value = self.back_up(before, edits, row, half);
                    self.values.0[row][half] = value.to_array();
                    largest = largest.max((value - before).abs());
                },
            );
        }
        largest.reduce_max()
    }

    /// The new values of half a row.
    #[inline(always)]
    fn back_up<S: Simd>(&self, before: f32x8<S>, edits: &EditWeights, row: usize, half: usize) -> f32x8<S> {
        let simd = before.simd;
        let values = &self.values.0;
        // These are the sums for `PLACE` and `REMOVE`. Adding to -0 is optimised away. Another order of the sum would
        // round differently, and change the games.
        let mut four = [f32x8::splat(simd, -0.0); 2];
        for way in [3, 2, 1, 0] {
            four[row >> way & 1] += f32x8::load_array(simd, values[row ^ 1 << way][half]);
        }
        let toggled = [
            f32x8::from_fn(simd, |lane| before[lane ^ 1]),
            f32x8::from_fn(simd, |lane| before[lane ^ 2]),
            f32x8::from_fn(simd, |lane| before[lane ^ 4]),
            f32x8::load_array(simd, values[row][half ^ 1]),
        ];
        let mut eight = four;
        for edit in 0..2 {
            let mut x = toggled;
            for way in 0..4 {
                x[way] *= f32x8::load_array_ref(simd, &edits.changes[edit][way][half]);
            }
            eight[edit] += (x[0] + x[1]) + (x[2] + x[3]);
        }
        let (place, remove) = ([four[0] + four[0] + 16.0, eight[0] + 16.0], [four[1] + four[1], eight[1]]);
        let mut value = f32x8::load_array(simd, self.leaving.0[row][half]);
        for dice in 0..4 {
            let scale = f32x8::load_array(simd, edits.scales[row][dice][half]);
            value = value.min((place[dice / 2] + remove[dice % 2]) * scale);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Coin, Die, samples};
    use crate::policy::Opinion;
    use crate::policy::planning::Exits;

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
                        let exit = exits
                            .iter()
                            .find(|exit| (exit.action, exit.direction as usize, exit.through_block) == wanted);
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
        let mut vector = PatternMdp::default();
        let mut scalar = PatternMdp::default();
        for maze in samples::positions(4).take(32) {
            let inside = maze.board().inside_around(maze.piece());
            let mut exits = Exits::default();
            let priced = exits.find(&maze).iter().map(|exit| {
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
                assert!(
                    (1.0 + Opinion::of_outcomes(&vector.outcomes(pattern)).cost() - value).abs() < 0.01,
                    "{pattern} on {maze}"
                );
            }
        }
    }
}
