//! Gauss-Seidel sweeps over the patterns. Their order and their rounding decide the games of four policies.

use super::neighbourhood::{Lanes, Neighbourhood, PatternValues};
use crate::base::vector::Backend;

/// Starts each value from that of leaving, but not far above the `least` of those.
#[inline(always)]
pub(super) fn start<S: Backend, L: Lanes<S>>(
    simd: S,
    neighbourhood: &Neighbourhood,
    leaving: &PatternValues,
    least: f32,
    values: &mut PatternValues,
) {
    // Only a cell on the edge has rows that the loop leaves out.
    if L::LEN < 8 {
        *values = PatternValues::default();
    }
    for half in 0..neighbourhood.halves() {
        neighbourhood.each_row::<S, L>(
            #[inline(always)]
            |row| L::load(simd, &leaving.0[row][half]).min(least + 16.0).store(&mut values.0[row][half]),
        );
    }
}

/// Updates every value once, and returns the largest change.
#[inline(always)]
pub(super) fn sweep<S: Backend, L: Lanes<S>>(
    simd: S,
    neighbourhood: &Neighbourhood,
    leaving: &PatternValues,
    values: &mut PatternValues,
) -> f32 {
    let mut largest = L::splat(simd, 0.0);
    for half in 0..neighbourhood.halves() {
        neighbourhood.each_row::<S, L>(
            #[inline(always)]
            |row| {
                let before = L::load(simd, &values.0[row][half]);
                let editing = editing::<S, L>(simd, neighbourhood, values, row, half);
                let value = editing.min(L::load(simd, &leaving.0[row][half]));
                value.store(&mut values.0[row][half]);
                largest = largest.max((value - before).abs());
            },
        );
    }
    largest.reduce_max()
}

/// The values of half a row if the edit coin is tossed until a block changes, with the best dice.
#[inline(always)]
fn editing<S: Backend, L: Lanes<S>>(
    simd: S,
    neighbourhood: &Neighbourhood,
    PatternValues(values): &PatternValues,
    row: usize,
    half: usize,
) -> L {
    // These are the sums for `PLACE` and `REMOVE`. Adding to -0 is optimised away.
    let mut four = [L::splat(simd, -0.0); 2];
    for way in [3, 2, 1, 0] {
        four[row >> way & 1] += L::load(simd, &values[row ^ 1 << way][half]);
    }
    let here = L::load(simd, &values[row][half]);
    let mut eight = four;

    for edit in 0..2 {
        let changes = |bit: usize| L::load(simd, &neighbourhood.changes[edit][bit][half]);
        let toggled = |bit: usize| L::from_fn(simd, |lane| here[lane ^ 1 << bit]);
        let mut last_two = L::load(simd, &values[row][half ^ 1]) * changes(3);
        if L::LEN == 8 {
            last_two += toggled(2) * changes(2);
        }
        eight[edit] += (toggled(0) * changes(0) + toggled(1) * changes(1)) + last_two;
    }
    let place = [four[0] + four[0] + 16.0, eight[0] + 16.0];
    let remove = [four[1] + four[1], eight[1]];
    let mut by_dice = [here; 4];
    for dice in 0..4 {
        by_dice[dice] = (place[dice / 2] + remove[dice % 2]) * L::load(simd, &neighbourhood.scales[row][dice][half]);
    }
    by_dice[0].min(by_dice[2]).min(by_dice[1].min(by_dice[3]))
}
