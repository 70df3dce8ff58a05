//! What a sweep remembers of each value's last change.

use bytemuck::Pod;

use super::lanes::Real;

/// A number whose last change can be stored, so that the next sweep can carry on in its direction.
pub(super) trait Momentum: Real {
    type Change: Pod + Send + Sync;

    fn remember(before: Self, after: Self) -> Self::Change;

    /// Gives about the value that was `before` this one.
    fn recall(change: Self::Change, after: Self) -> Self;
}

/// Fills `earlier` with the values that came before those of a row.
#[inline(always)]
pub(super) fn recall_row<R: Momentum>(changes: &[R::Change], row: &[R], earlier: &mut [R]) {
    for ((earlier, &value), &change) in earlier.iter_mut().zip(row).zip(changes) {
        *earlier = R::recall(change, value);
    }
}

/// Gives a row its `next` values, and remembers the change.
#[inline(always)]
pub(super) fn replace_row<R: Momentum>(changes: &mut [R::Change], row: &mut [R], next: &[R]) {
    for ((value, &next), change) in row.iter_mut().zip(next).zip(changes) {
        *change = R::remember(*value, next);
        *value = next;
    }
}

impl Momentum for f64 {
    type Change = Self;

    #[inline(always)]
    fn remember(before: Self, _: Self) -> Self {
        before
    }

    #[inline(always)]
    fn recall(before: Self, _: Self) -> Self {
        before
    }
}

/// The bits of an `f32` that a byte leaves out. It keeps two of the mantissa.
const DROPPED_BITS: u32 = 21;
/// The upper bits of the least change that a byte holds, which is 2^-24.
const LEAST_CHANGE: i32 = (127 - 24) << 2;

/// A large table has room for only a byte: the change as a tiny float. It is within an eighth of the real change, up to
/// changes of 200, and the sweeps need no more.
impl Momentum for f32 {
    type Change = u8;

    #[inline(always)]
    fn remember(before: Self, after: Self) -> u8 {
        let change = after - before;
        let rounded = (change.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
        ((rounded as i32 - LEAST_CHANGE).clamp(0, 127) as u32 | change.to_bits() >> 31 << 7) as u8
    }

    #[inline(always)]
    fn recall(change: u8, after: Self) -> Self {
        let change = u32::from(change);
        after - Self::from_bits(((change & 127) + LEAST_CHANGE as u32) << DROPPED_BITS | change >> 7 << 31)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_holds_a_change_to_within_an_eighth() {
        for size in (0..200).map(|step| 1e-6 * 1.1f32.powi(step)) {
            for before in [size, -size] {
                let recalled = f32::recall(f32::remember(before, 0.0), 0.0);
                assert!((recalled / before - 1.0).abs() <= 0.125, "{recalled} for {before}");
            }
        }
        assert_eq!(f32::recall(f32::remember(20.0, 20.0), 20.0), 20.0);
    }
}
