//! How prices lie in vectors.
//!
//! Each half of a vector holds cells of one row. A row is spread over `PARTS` vectors, with column `part + PARTS × lane`
//! in that lane of that part. A step sideways then only renames the parts, and shifts one of them.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u16x8, u16x16, u64x4};

use super::grid::{Grid, SIDE};
use crate::maze::MAX_SIZE;

pub(super) const MOST_PARTS: usize = 5;
/// Rows and parts of padding, so that a look two cells ahead needs no check.
pub(super) const MARGIN: usize = 2;

/// The prices of each row, by part.
pub(super) type Rows = [[[u8; 16]; MOST_PARTS]; SIDE];
/// Row k from the top beside row k from the bottom: all ones on blocks and outside the board, 0 on empty cells.
pub(super) type Solids = [[[u8; 32]; MOST_PARTS + 2 * MARGIN]; MAX_SIZE + MARGIN];

/// The board or its transpose, in which moves along rows become moves along columns.
///
/// A cell's *offer* in some directions is the least price that a move in one of them gives it. Its price is the least of
/// all its offers.
#[derive(Clone)]
#[repr(C, align(32))]
pub(super) struct Orientation {
    pub solids: Solids,
    /// The empty cells of the two lines that each row of `solids` was made from.
    lines: [[u64; 2]; MAX_SIZE],
    /// The offers of moves up from row k from the top, beside those of moves down from row k from the bottom.
    pub offers: [[[u8; 32]; MOST_PARTS]; MAX_SIZE],
    /// The lesser of each cell's two `offers`.
    pub along: Rows,
    /// What the other orientation offers, and 0 on the finish.
    pub across: Rows,
}

/// No lines of a board are like these, since they would be empty outside it too.
const NO_LINES: [u64; 2] = [u64::MAX; 2];

impl Orientation {
    pub const NEW: Self = Self {
        solids: [[[!0; _]; _]; _],
        lines: [NO_LINES; _],
        offers: [[[!0; _]; _]; _],
        along: [[[!0; _]; _]; _],
        across: [[[!0; _]; _]; _],
    };
}

/// The operations on rows of `PARTS` vectors, in which a price has `BYTES` bytes and saturates.
pub(super) struct Layout<S: Simd, const BYTES: usize, const PARTS: usize> {
    pub simd: S,
    pub size: usize,
    /// All ones in the lanes past the last column.
    pub outside: [u8x32<S>; PARTS],
}

impl<S: Simd, const BYTES: usize, const PARTS: usize> Layout<S, BYTES, PARTS> {
    const LANES: usize = 16 / BYTES;

    #[inline(always)]
    pub fn new(simd: S, size: usize) -> Self {
        let mut outside = [u8x32::splat(simd, 0); PARTS];
        each_below::<PARTS>(
            #[inline(always)]
            |part| outside[part] = Self::solid(simd, [(2 << size) - 2; 2], MARGIN + part),
        );
        Self { simd, size: size.min(MAX_SIZE).min(PARTS * Self::LANES), outside }
    }

    /// One part, counted from the margin, of two of the board's lines.
    #[inline(always)]
    fn solid(simd: S, [top, bottom]: [u64; 2], part: usize) -> u8x32<S> {
        let bit = |byte: usize| part + PARTS * (byte % 16 / BYTES);
        let lines: u8x32<S> = (u64x4::load_array(simd, [top, 0, bottom, 0]) << (MARGIN as u32 - 1)).bitcast();
        let bytes = lines.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |byte| (bit(byte) / 8) as u8));
        let is_solid = (bytes & u8x32::from_fn(simd, |byte| 1 << (bit(byte) % 8))).simd_eq(0);
        is_solid.select(u8x32::splat(simd, !0), u8x32::splat(simd, 0))
    }

    /// Forgets the board, and marks every cell as not reached.
    #[inline(always)]
    pub fn reset(&self, orientation: &mut Orientation) {
        orientation.lines[..self.size].fill(NO_LINES);
        for row in 0..PARTS * Self::LANES {
            orientation.along[row][..PARTS].fill([!0; 16]);
        }
        for offers in &mut orientation.offers[..self.size] {
            offers[..PARTS].fill([!0; 32]);
        }
    }

    /// Hands the offers of one orientation to the other, in which the finish is in this row and column.
    #[inline(always)]
    pub fn hand_over(&self, from: &Orientation, to: &mut Orientation, [row, column]: [usize; 2]) {
        self.transpose(&from.along, &mut to.across);
        to.across[row][column % PARTS][column / PARTS * BYTES..][..BYTES].fill(0);
    }

    /// Only a sweep along `DIAGONALS` looks at the parts in the margins.
    #[inline(always)]
    pub fn fill_solids<const DIAGONALS: bool>(&self, orientation: &mut Orientation, line: impl Fn(usize) -> u64) {
        let parts = if DIAGONALS { 0..PARTS + 2 * MARGIN } else { MARGIN..PARTS + MARGIN };
        for turn in 0..self.size {
            let lines = [line(turn), line(self.size - 1 - turn)];
            if std::mem::replace(&mut orientation.lines[turn], lines) == lines {
                continue;
            }
            each_below::<{ MOST_PARTS + 2 * MARGIN }>(
                #[inline(always)]
                |part| {
                    if parts.contains(&part) {
                        orientation.solids[MARGIN + turn][part] = Self::solid(self.simd, lines, part).to_array();
                    }
                },
            );
        }
    }

    /// The cells one column to the `right` of those in a part, or to the left for -1.
    #[inline(always)]
    pub fn beside(part: usize, right: isize, parts: impl Fn(usize) -> u8x32<S>) -> u8x32<S> {
        let cells = parts((part + PARTS).wrapping_add_signed(right) % PARTS);
        let never = u8x32::splat(cells.simd, !0);
        match (part as isize + right, BYTES) {
            (-1, 1) => never.slide_within_blocks::<15>(cells),
            (-1, _) => never.slide_within_blocks::<14>(cells),
            (next, _) if next < PARTS as isize => cells,
            (_, 1) => cells.slide_within_blocks::<1>(never),
            (_, _) => cells.slide_within_blocks::<2>(never),
        }
    }

    /// Transposes each square of a row's part and a column's part, by rounds of interleaving.
    #[inline(always)]
    fn transpose(&self, from: &Rows, to: &mut Rows) {
        let half = Self::LANES / 2;
        for row_part in 0..PARTS {
            for part in 0..PARTS {
                let mut lines = [u8x16::splat(self.simd, 0); 16];
                for lane in 0..Self::LANES {
                    lines[lane] = u8x16::load_array(self.simd, from[row_part + PARTS * lane][part]);
                }
                each_below::<4>(
                    #[inline(always)]
                    |round| {
                        let before = lines;
                        for pair in 0..if 1 << round < Self::LANES { half } else { 0 } {
                            (lines[2 * pair], lines[2 * pair + 1]) =
                                Self::interleave(before[pair], before[pair + half]);
                        }
                    },
                );
                for lane in 0..Self::LANES {
                    to[part + PARTS * lane][row_part] = lines[lane].to_array();
                }
            }
        }
    }

    /// Puts the columns back in order. Returns whether every price is below 255.
    #[inline(always)]
    pub fn copy_out(&self, orientation: &Orientation, prices: &mut Grid) -> bool {
        let mut dearest = u8x16::splat(self.simd, 0);
        for ((along, across), prices) in orientation.along.iter().zip(&orientation.across).zip(prices).take(self.size) {
            let mut row = [u8x16::splat(self.simd, 0); PARTS];
            for part in 0..PARTS {
                let [along, across] =
                    [u8x16::load_array(self.simd, along[part]), u8x16::load_array(self.simd, across[part])];
                row[part] = if BYTES == 1 { along.min(across) } else { words(along).min(words(across)).bitcast() };
            }
            each_below::<{ SIDE / 8 }>(
                #[inline(always)]
                |chunk| {
                    if 8 * chunk < MAX_SIZE.min(PARTS * Self::LANES) {
                        self.in_order(&row, 8 * chunk).store_slice(&mut prices[8 * chunk..][..8]);
                    }
                },
            );
            for part in 0..PARTS {
                let inside = row[part] & !self.outside[part].split().0;
                dearest = if BYTES == 1 { dearest.max(inside) } else { words(dearest).max(words(inside)).bitcast() };
            }
        }
        if BYTES == 1 { dearest.reduce_max() < 255 } else { words(dearest).reduce_max() < 255 }
    }

    /// Eight prices of a row, from the column `first` on.
    #[inline(always)]
    fn in_order(&self, row: &[u8x16<S>; PARTS], first: usize) -> u16x8<S> {
        let mut prices = u8x16::splat(self.simd, 0);
        each_below::<PARTS>(
            #[inline(always)]
            |part| {
                // An index past the end gives 0.
                let indices = u8x16::from_fn(
                    self.simd,
                    #[inline(always)]
                    |byte| {
                        let column = first + byte / 2;
                        if column % PARTS == part && byte % 2 < BYTES {
                            (column / PARTS * BYTES + byte % 2) as u8
                        } else {
                            !0
                        }
                    },
                );
                prices |= row[part].swizzle_dyn_precise(indices);
            },
        );
        words(prices)
    }

    #[inline(always)]
    pub fn fee(&self, fee: u16) -> u8x32<S> {
        if BYTES == 1 { u8x32::splat(self.simd, fee.min(255) as u8) } else { u16x16::splat(self.simd, fee).bitcast() }
    }

    #[inline(always)]
    pub fn add(a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
        if BYTES == 1 {
            a.saturating_add(b)
        } else {
            a.bitcast::<u16x16<S>>().saturating_add(b.bitcast::<u16x16<S>>()).bitcast()
        }
    }

    #[inline(always)]
    pub fn min(a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
        if BYTES == 1 { a.min(b) } else { a.bitcast::<u16x16<S>>().min(b.bitcast::<u16x16<S>>()).bitcast() }
    }

    #[inline(always)]
    fn interleave(a: u8x16<S>, b: u8x16<S>) -> (u8x16<S>, u8x16<S>) {
        if BYTES == 1 {
            return a.interleave(b);
        }
        let (low, high) = words(a).interleave(words(b));
        (low.bitcast(), high.bitcast())
    }
}

#[inline(always)]
fn words<S: Simd>(bytes: u8x16<S>) -> u16x8<S> {
    bytes.bitcast()
}

/// A loop that is always unrolled, so that its vectors stay in registers.
#[inline(always)]
pub(super) fn each_below<const COUNT: usize>(mut body: impl FnMut(usize)) {
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if $index < COUNT {
                body($index);
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7 8);
}
