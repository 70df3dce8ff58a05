//! Coarse scales: a number stands for how many of some steps it has reached.

pub(super) const LENGTH_IN_7: [u8; 64] = staircase(&[1, 2, 3, 4, 6, 10]);
pub(super) const LENGTH_IN_8: [u8; 64] = staircase(&[1, 2, 3, 4, 6, 9, 15]);
pub(super) const LENGTH_IN_10: [u8; 64] = staircase(&[1, 2, 3, 4, 5, 7, 10, 14, 21]);
pub(super) const BLOCKS_IN_16: [u8; 256] = staircase(&[1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128]);
/// For the change of price that a move brings.
pub(super) const GAIN_STEPS: [i16; 10] = [-42, -26, -18, -9, -1, 3, 11, 19, 31, 48];

/// For a price divided by 4: fine steps at first, then coarse ones.
pub(super) static PRICE_IN_64: [u8; 512] = {
    let mut steps = [0; 63];
    let mut stair = 0;
    while stair < 63 {
        steps[stair] = if stair < 24 { stair + 1 } else { steps[stair - 1] + steps[stair - 1] / 14 + 1 };
        stair += 1;
    }
    staircase(&steps)
};

const fn staircase<const LENGTH: usize>(steps: &[usize]) -> [u8; LENGTH] {
    let mut table = [0; LENGTH];
    let (mut number, mut stair) = (0, 0);
    while number < LENGTH {
        if stair < steps.len() && number >= steps[stair] {
            stair += 1;
        }
        table[number] = stair as u8;
        number += 1;
    }
    table
}
