//! Where the patterns of a cell lie in vectors, which depends on the neighbours that it has on the board.
//!
//! Bit d of a pattern is the neighbour in direction d. The four straight bits pick a row of a table, the south-east bit
//! a half of that row, and the other diagonal bits a lane. A cell on the edge has at most two of those, so four lanes
//! are enough for it.

use std::array::from_fn;
use std::sync::OnceLock;

use fearless_simd::prelude::*;

use crate::base::vector::Backend;
use crate::maze::set_bits;

/// Stands in for 1 / 0, where a choice can change nothing and so has the weight 0.
pub(super) const NEAR_INFINITY: f32 = 1e9;

type HalfRow = [f32; 8];
type PatternRow = [HalfRow; 2];

#[derive(Clone, Default)]
#[repr(align(32))]
pub(super) struct PatternValues(pub [PatternRow; 16]);

/// Four or eight numbers, for the first lanes of half a row.
pub(super) trait Lanes<S: Simd>: SimdFloat<S, Element = f32> {
    #[inline(always)]
    fn load(simd: S, half_row: &HalfRow) -> Self {
        Self::from_slice(simd, &half_row[..Self::LEN])
    }

    #[inline(always)]
    fn store(self, half_row: &mut HalfRow) {
        self.store_slice(&mut half_row[..Self::LEN]);
    }
}

impl<S: Simd, L: SimdFloat<S, Element = f32>> Lanes<S> for L {}

#[repr(C, align(32))]
pub(super) struct Neighbourhood {
    /// For each diagonal direction: 1 in the lanes that have a block there.
    pub has_diagonal: [PatternRow; 4],
    /// For `PLACE` and `REMOVE`, and for the three bits of a lane and that of a half: 1 in the lanes where the edit
    /// toggles that bit.
    pub changes: [[PatternRow; 4]; 2],
    /// For each row and pair of dice: one over the weight of the edits that change something.
    pub scales: [[PatternRow; 4]; 16],
    /// For each pattern of the diagonal neighbours, its index in a row.
    places: [u8; 16],
    /// Bit r is set if the blocks of row r are all on the board.
    rows: u16,
    pub inside: u8,
}

impl Neighbourhood {
    pub fn of(inside: u8) -> &'static Self {
        static BY_EDGES: [OnceLock<Box<Neighbourhood>>; 16] = [const { OnceLock::new() }; 16];
        // The straight neighbours tell which diagonal ones there are.
        BY_EDGES[usize::from(inside & 15)].get_or_init(|| Box::new(Self::new(usize::from(inside))))
    }

    fn new(inside: usize) -> Self {
        // This is the direction of each bit of an index in a row. Those that are on the board get the low bits.
        let mut ways = [4, 5, 6, 7];
        ways[..3].sort_by_key(|way| inside >> way & 1 == 0);
        let blocks_at = |place: usize| (0..4).map(|bit| (place >> bit & 1) << ways[bit]).sum::<usize>();
        let lanes = |value: &dyn Fn(usize) -> f32| -> PatternRow {
            from_fn(|half| from_fn(|lane| value(blocks_at(8 * half + lane))))
        };
        let editable = |pattern: usize| [inside & !pattern, inside & pattern];
        let weight = |bits: usize, die: usize| if die == 0 { 2 * (bits & 15).count_ones() } else { bits.count_ones() };
        let scale = |pattern: usize, dice: usize| {
            let [place, remove] = editable(pattern);
            let total = weight(place, dice / 2) + weight(remove, dice % 2);
            if total == 0 { NEAR_INFINITY } else { 1.0 / total as f32 }
        };
        Self {
            has_diagonal: from_fn(|way| lanes(&|blocks| (blocks >> (4 + way) & 1) as f32)),
            changes: from_fn(|edit| ways.map(|way| lanes(&|blocks| (editable(blocks)[edit] >> way & 1) as f32))),
            scales: from_fn(|row| from_fn(|dice| lanes(&|blocks| scale(blocks | row, dice)))),
            places: from_fn(|diagonals| {
                (0..4).map(|bit| (diagonals << 4 >> ways[bit] & 1) << bit).sum::<usize>() as u8
            }),
            rows: (0..16).map(|row| u16::from(row & !inside == 0) << row).sum(),
            inside: inside as u8,
        }
    }

    #[inline(always)]
    pub fn look_up(&self, values: &PatternValues, pattern: u8) -> f32 {
        values.0[usize::from(pattern & 15)].as_flattened()[usize::from(self.places[usize::from(pattern >> 4)] % 16)]
    }

    /// The second half of a row is not needed if the last diagonal is off the board.
    #[inline(always)]
    pub fn halves(&self) -> usize {
        1 + usize::from(self.inside >> 7)
    }

    /// Calls `body` for each row in use. It is unrolled on the vector path, so that each call is compiled for the
    /// blocks of its own row.
    #[inline(always)]
    pub fn each_row<S: Backend, L: Lanes<S>>(&self, mut body: impl FnMut(usize)) {
        if S::IS_SCALAR {
            for row in set_bits(self.rows.into()) {
                body(row % 16);
            }
            return;
        }
        macro_rules! unrolled {
            ($($row:literal)*) => {$(
                // A cell that needs eight lanes has every row.
                if L::LEN == 8 || self.rows >> $row & 1 == 1 {
                    body($row);
                }
            )*};
        }
        // A sweep needs each row after those with one block fewer. In this order, it seldom waits for the row before.
        unrolled!(0 1 2 4 8 3 5 6 9 10 12 7 11 13 14 15);
    }
}
