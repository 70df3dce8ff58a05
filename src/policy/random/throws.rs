//! The dice of eight games, drawn side by side.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u32x8, u64x8};

use crate::policy::lanes::{LANES, LaneRng, narrow};

/// The result of a query in each lane, as the numbers of an `Action` and a `Direction`.
#[derive(Clone, Copy)]
pub(super) struct Throws<S: Simd> {
    pub actions: u32x8<S>,
    pub directions: u32x8<S>,
}

impl<S: Simd> Throws<S> {
    /// Draws one query for every two bits of `flips`, lowest first. The first of them picks the coin, and the second
    /// the die.
    #[inline(always)]
    pub fn draw(simd: S, dice: &mut LaneRng<S>, flips: [u64; LANES], throws: &mut [Self; 32]) {
        for (half, throws) in throws.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let mut flips = narrow(u64x8::load_array(simd, flips) >> (32 * half as u32));
            for throws in throws {
                let draws = narrow(dice.bits() >> 60);
                *throws = Self { actions: (flips & 1) << 1 | draws >> 3, directions: draws & (flips << 1 & 4 | 3) };
                flips >>= 2;
            }
        }
    }

    /// Each lane's entry in a table with one for every direction.
    #[inline(always)]
    pub fn by_direction(self, table: [u32; 8]) -> u32x8<S> {
        let twice = self.directions << 2 | self.directions << 10;
        let bytes = (twice | twice << 16 | 0x0302_0100).bitcast::<u8x32<S>>();
        u32x8::load_array(bytes.simd, table).swizzle_dyn(bytes)
    }
}
