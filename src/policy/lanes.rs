//! Helpers for the policies that play eight games at once, one in each lane of a vector.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x8};

use crate::base::streams::Rng;
use crate::maze::{Cell, Maze};

pub(super) const LANES: usize = 8;
/// Fewer games than this are played one by one, since too many lanes would be idle.
pub(super) const FEWEST_GAMES: usize = LANES / 2;

#[inline(always)]
pub(super) fn narrow<S: Simd>(lanes: u64x8<S>) -> u32x8<S> {
    let (low, high) = lanes.split();
    low.narrow(high)
}

#[inline(always)]
pub(super) fn widen<S: Simd>(lanes: u32x8<S>) -> u64x8<S> {
    let (low, high) = lanes.widen();
    low.combine(high)
}

/// An `Rng` in each lane.
#[derive(Clone, Copy)]
pub(super) struct LaneRng<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> LaneRng<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([u64x8::splat(simd, 0); 4])
    }

    #[inline(always)]
    pub fn load(&mut self, lane: usize, rng: &Rng) {
        for (words, word) in self.0.iter_mut().zip(rng.state()) {
            words[lane % LANES] = word;
        }
    }

    /// Draws what `Rng::bits` would, in every lane.
    #[inline(always)]
    pub fn bits(&mut self) -> u64x8<S> {
        let [a, b, c, d] = self.0;
        let sum = a + d;
        let shifted = b << 17;
        let c = c ^ a;
        let d = d ^ b;
        self.0 = [a ^ d, b ^ c, c ^ shifted, d << 45 | d >> 19];
        (sum << 23 | sum >> 41) + a
    }

    /// Draws like `bits`, but advances only the lanes in which `draws` is 1.
    #[inline(always)]
    pub fn bits_where(&mut self, draws: u32x8<S>) -> u64x8<S> {
        let before = self.0;
        let bits = self.bits();
        let keeps = widen(draws).simd_eq(0);
        for (after, before) in self.0.iter_mut().zip(before) {
            *after = keeps.select(before, *after);
        }
        bits
    }
}

/// A position up to 5 × 5, with a bit for each cell.
pub(super) struct WordMaze {
    pub empty: u32,
    pub inside: u32,
    /// The indices of the piece's bit and of the finish's.
    pub piece: u32,
    pub finish: u32,
}

impl WordMaze {
    pub const MAX_SIZE: usize = 5;
    /// The bits of a row. Its last is outside the board, and ends the rays that would run into another row.
    pub const ROW: usize = Self::MAX_SIZE + 1;

    #[inline(always)]
    pub fn of(maze: &Maze) -> Self {
        let bit = |cell: Cell| (Self::ROW * (cell.row() - 1) + cell.column() - 1) as u32;
        let mut empty = 0;
        let mut inside = 0;
        for row in 0..Self::MAX_SIZE {
            empty |= ((maze.board().empty_in_row(row + 1) >> 1) as u32) << (Self::ROW * row);
            inside |= (u32::from(row < maze.size()) * ((1 << maze.size()) - 1)) << (Self::ROW * row);
        }
        Self { empty, inside, piece: bit(maze.piece()), finish: bit(maze.finish()) }
    }
}
