//! Bucketing: a number's bucket is how many thresholds it has reached.

pub(super) const LENGTH_IN_7: [u8; 64] = bucket_table(&[1, 2, 3, 4, 6, 10]);
pub(super) const LENGTH_IN_8: [u8; 64] = bucket_table(&[1, 2, 3, 4, 6, 9, 15]);
pub(super) const LENGTH_IN_10: [u8; 64] = bucket_table(&[1, 2, 3, 4, 5, 7, 10, 14, 21]);
pub(super) const BLOCKS_IN_16: [u8; 256] = bucket_table(&[1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128]);
/// The thresholds for the change of price that a move brings.
pub(super) const GAIN_THRESHOLDS: [i16; 10] = [-42, -26, -18, -9, -1, 3, 11, 19, 31, 48];

/// The bucket of a price divided by 4. The steps are fine at first, and then coarse.
pub(super) static PRICE_IN_64: [u8; 512] = {
    let mut steps = [0; 63];
    let mut bucket = 0;
    while bucket < 63 {
        steps[bucket] = if bucket < 24 { bucket + 1 } else { steps[bucket - 1] + steps[bucket - 1] / 14 + 1 };
        bucket += 1;
    }
    bucket_table(&steps)
};

const fn bucket_table<const LENGTH: usize>(steps: &[usize]) -> [u8; LENGTH] {
    let mut table = [0; LENGTH];
    let mut number = 0;
    let mut bucket = 0;
    while number < LENGTH {
        if bucket < steps.len() && number >= steps[bucket] {
            bucket += 1;
        }
        table[number] = bucket as u8;
        number += 1;
    }
    table
}
