//! Boards up to 5 × 5 in lanes, each as one word. A query then needs neither memory nor a branch.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

use super::lanes::LaneBoards;
use super::throws::Throws;
use crate::maze::{Action, Direction, Maze};
use crate::policy::lanes::{LANES, WordMaze};

/// For each direction: the bits that a step crosses, a bit for each of the five cells ahead, and all ones if the step
/// leads to lower bits.
const WAYS: [[u32; 8]; 3] = {
    let mut ways = [[0; 8]; 3];
    let mut way = 0;
    while way < 8 {
        let (down, right) = Direction::ALL[way].offset();
        let step = down * WordMaze::ROW as isize + right;
        let bits = step.unsigned_abs() as u32;
        ways[0][way] = bits;
        ways[1][way] = 1 | 1 << bits | 1 << (2 * bits) | 1 << (3 * bits) | 1 << (4 * bits);
        ways[2][way] = if step < 0 { u32::MAX } else { 0 };
        way += 1;
    }
    ways
};

/// Only the lowest set bit of a word is cheap to find. So before each query, a word is reversed if need be, so that
/// the direction leads to higher bits.
pub(super) struct Words<S: Simd> {
    /// All ones where `empty`, `pieces` and `finishes` are reversed.
    reversed: u32x8<S>,
    empty: u32x8<S>,
    /// The indices of the piece's bit and of the finish's.
    pieces: u32x8<S>,
    finishes: u32x8<S>,
    /// The cells of the board, as they are and reversed.
    inside: [u32x8<S>; 2],
}

impl<S: Simd> LaneBoards<S> for Words<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = u32x8::splat(simd, 0);
        Self { reversed: zero, empty: zero, pieces: zero, finishes: zero, inside: [zero; 2] }
    }

    #[inline(always)]
    fn load(&mut self, lane: usize, maze: &Maze) {
        let lane = lane % LANES;
        let WordMaze { empty, inside, piece, finish } = WordMaze::of(maze);
        self.reversed[lane] = 0;
        self.empty[lane] = empty;
        self.pieces[lane] = piece;
        self.finishes[lane] = finish;
        self.inside[0][lane] = inside;
        self.inside[1][lane] = inside.reverse_bits();
    }

    #[inline(always)]
    fn unwon(&self) -> mask32x8<S> {
        self.pieces.simd_ne(self.finishes)
    }

    #[inline(always)]
    fn act(&mut self, throws: Throws<S>, playing: mask32x8<S>) {
        let step = throws.by_direction(WAYS[0]);
        let ray = throws.by_direction(WAYS[1]);
        let reversed = throws.by_direction(WAYS[2]);
        let turns = std::mem::replace(&mut self.reversed, reversed) ^ reversed;
        self.empty ^= (self.empty ^ self.empty.reverse_bits()) & turns;
        self.pieces ^= turns & 31;
        self.finishes ^= turns & 31;

        // From here on, bit 0 is the adjacent cell.
        let action = throws.actions;
        let zero = u32x8::splat(step.simd, 0);
        let inside = reversed.simd_eq(0).select(self.inside[0], self.inside[1]) >> step >> self.pieces;
        let solid = !(self.empty >> step >> self.pieces) & ray;
        let first = lowest_bit(solid);
        let rams = playing & action.simd_eq(Action::Ram as u32) & (first & inside).simd_eq(first);
        let last = rams.select(lowest_bit(solid ^ first) >> step, first);

        let moves = action.simd_lt(Action::Place as u32);
        // `PLACE` is even, and changes a cell that is not solid.
        let edited = (playing & !moves).select(!(solid ^ action) & inside & 1, zero);
        self.empty ^= (edited | (first ^ last)) << step << self.pieces;
        self.pieces += (playing & moves).select(bit_number(last), zero);
    }
}

#[inline(always)]
fn lowest_bit<S: Simd>(words: u32x8<S>) -> u32x8<S> {
    words & (u32x8::splat(words.simd, 0) - words)
}

/// The number of a single bit is the exponent of its value as a float.
#[inline(always)]
fn bit_number<S: Simd>(bits: u32x8<S>) -> u32x8<S> {
    (bits.bitcast::<i32x8<S>>().to_float::<f32x8<S>>().bitcast::<u32x8<S>>() >> 23) - 127
}
