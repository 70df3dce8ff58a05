//! The value of leaving each pattern: of tossing the move coin until the piece has moved.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::neighbourhood::{Lanes, NEAR_INFINITY, Neighbourhood, PatternValues};
use crate::base::vector::Backend;
use crate::maze::Action;
use crate::policy::planning::PricedExit;

/// Fills in `leaving`, and returns the least of its values.
#[inline(always)]
pub(super) fn price<S: Backend, L: Lanes<S>>(
    simd: S,
    neighbourhood: &Neighbourhood,
    exits: &[PricedExit],
    leaving: &mut PatternValues,
) -> f32 {
    let mut least = L::splat(simd, f32::MAX);
    for half in 0..neighbourhood.halves() {
        let [slides, rams] = gather::<S, L>(simd, neighbourhood, exits, half);
        neighbourhood.each_row::<S, L>(
            #[inline(always)]
            |row| {
                let slide = slides.by_die(Action::Slide, row);
                let ram = rams.by_die(Action::Ram, row);
                let mut best = L::splat(simd, NEAR_INFINITY);
                for dice in 0..4 {
                    let WeightedSum { sum, weight } = slide[dice / 2].plus(ram[dice % 2]);
                    best = best.min((sum + 16.0) / weight.max(1.0 / NEAR_INFINITY));
                }
                best.store(&mut leaving.0[row][half]);
                least = least.min(best);
            },
        );
    }
    least.reduce_min()
}

/// The prices of some open exits, weighted and added up, and the sum of their weights.
#[derive(Clone, Copy)]
struct WeightedSum<L> {
    sum: L,
    weight: L,
}

impl<L: std::ops::Add<Output = L>> WeightedSum<L> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, weight: self.weight + other.weight }
    }
}

/// The exits of one action. Prices are linear in the straight bits, so they are kept for row 0, with their slopes.
#[derive(Clone, Copy)]
struct ActionExits<S: Simd, L> {
    /// By direction, and by whether that holds a block.
    straight: [[(WeightedSum<L>, f32x4<S>); 2]; 4],
    /// The diagonal exits are added up beforehand, since the same ones are open in every row.
    diagonal: (WeightedSum<L>, [L; 4]),
}

impl<S: Simd, L: Lanes<S>> ActionExits<S, L> {
    /// Gives the weighted sum of the open exits in a row, for each die.
    #[inline(always)]
    fn by_die(&self, action: Action, row: usize) -> [WeightedSum<L>; 2] {
        let (mut four, mut slopes) = self.straight[0][row & 1];
        for way in 1..4 {
            let blocked = row >> way & 1;
            if action == Action::Ram || blocked == 0 {
                let (throw, more) = self.straight[way][blocked];
                four = four.plus(throw);
                slopes += more;
            }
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

/// The exits of slides and of rams, for one half of every row.
#[inline(always)]
fn gather<S: Simd, L: Lanes<S>>(
    simd: S,
    neighbourhood: &Neighbourhood,
    exits: &[PricedExit],
    half: usize,
) -> [ActionExits<S, L>; 2] {
    let zero = L::splat(simd, 0.0);
    let mut has = [zero; 4];
    for way in 0..4 {
        has[way] = L::load(simd, &neighbourhood.has_diagonal[way][half]);
    }
    let closed = WeightedSum { sum: zero, weight: zero };
    let none = ActionExits { straight: [[(closed, f32x4::splat(simd, 0.0)); 2]; 4], diagonal: (closed, [zero; 4]) };
    let mut by_action = [none; 2];

    for exit in exits {
        let mut price = L::splat(simd, exit.price);
        for way in 0..4 {
            price += has[way] * exit.left_behind[4 + way];
        }
        let gathered = &mut by_action[exit.action as usize & 1];
        let way = exit.direction as usize;
        if way < 4 {
            let slopes = f32x4::from_slice(simd, &exit.left_behind[..4]);
            gathered.straight[way][usize::from(exit.through_block)] =
                (WeightedSum { sum: price, weight: zero + 1.0 }, slopes);
        } else {
            let open = (has[way & 3] - f32::from(!exit.through_block)).abs();
            let (throw, slopes) = &mut gathered.diagonal;
            *throw = throw.plus(WeightedSum { sum: open * price, weight: open });
            for bit in 0..4 {
                slopes[bit] += open * exit.left_behind[bit];
            }
        }
    }
    by_action
}
