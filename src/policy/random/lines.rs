//! Boards of any size in lanes, each as a word for every row, column and diagonal.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8, u64x8};

use super::lanes::LaneBoards;
use super::throws::Throws;
use crate::maze::{Action, Board, Cell, Direction, Maze, set_bits};
use crate::policy::lanes::{LANES, narrow, widen};

/// A cell as the numbers of its column, row and two diagonals among a board's `BoardLines`, a byte each.
///
/// The bytes are linear in row and column, so a move is one addition. The first two are also, modulo 64, the
/// cell's bit in its other lines and in its column.
type PackedCell = u32;

const DOWN: PackedCell = u32::from_le_bytes([0, 1, 1, 1]);
const RIGHT: PackedCell = u32::from_le_bytes([1, 0, 0, 1]) - (1 << 16);

fn pack(cell: Cell) -> PackedCell {
    u32::from_le_bytes(Board::lines_through(cell))
}

/// A copy of `Board::lines`.
struct BoardLines([u64; 256]);

impl BoardLines {
    #[inline(always)]
    fn toggle(&mut self, pack: PackedCell) {
        let [column, row, falling, rising] = pack.to_le_bytes();
        self.0[usize::from(column)] ^= 1u64.wrapping_shl(row.into());
        for line in [row, falling, rising] {
            self.0[usize::from(line)] ^= 1u64.wrapping_shl(column.into());
        }
    }
}

/// What a step in each direction adds to a packed cell.
const STEPS: [u32; 8] = {
    let mut steps = [0; 8];
    let mut way = 0;
    while way < 8 {
        let (down, right) = Direction::ALL[way].offset();
        steps[way] = DOWN.wrapping_mul(down as u32).wrapping_add(RIGHT.wrapping_mul(right as u32));
        way += 1;
    }
    steps
};
/// The shift that brings a packed cell's line along each direction to its lowest byte.
const LINE_SHIFTS: [u32; 8] = [0, 0, 8, 8, 16, 24, 24, 16];

pub(super) struct Lines<S> {
    simd: S,
    boards: [BoardLines; LANES],
    sizes: [u32; LANES],
    pieces: [PackedCell; LANES],
    finishes: [PackedCell; LANES],
    /// Two cells for each lane, and a bit for each that the last query has toggled.
    touched: [[PackedCell; LANES]; 2],
    toggled: u64,
}

impl<S: Simd> LaneBoards<S> for Lines<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            simd,
            boards: [const { BoardLines([0; 256]) }; LANES],
            sizes: [0; LANES],
            pieces: [0; LANES],
            finishes: [0; LANES],
            touched: [[0; LANES]; 2],
            toggled: 0,
        }
    }

    #[inline(always)]
    fn load(&mut self, lane: usize, maze: &Maze) {
        if self.sizes[lane] != maze.size() as u32 {
            self.boards[lane].0.fill(0);
        }
        for lines in maze.board().lines_in_use() {
            self.boards[lane].0[lines.clone()].copy_from_slice(&maze.board().lines()[lines]);
        }
        self.sizes[lane] = maze.size() as u32;
        self.pieces[lane] = pack(maze.piece());
        self.finishes[lane] = pack(maze.finish());
    }

    #[inline(always)]
    fn unwon(&self) -> mask32x8<S> {
        u32x8::load_array(self.simd, self.pieces).simd_ne(u32x8::load_array(self.simd, self.finishes))
    }

    #[inline(always)]
    fn act(&mut self, throws: Throws<S>, playing: mask32x8<S>) {
        let load = |lanes: [u32; LANES]| u32x8::load_array(self.simd, lanes);
        let sizes = load(self.sizes);
        let pieces = load(self.pieces);
        let zero = load([0; LANES]);
        let action = throws.actions;
        let step = throws.by_direction(STEPS);
        let moves = playing & action.simd_lt(Action::Place as u32);
        let rams = playing & action.simd_eq(Action::Ram as u32);

        let [slid, pushed] = self.free_runs(pieces, throws);
        let first = pieces + step * (moves.select(slid, zero) + 1);
        let last = first + step * rams.select(pushed, zero);
        self.pieces = (last - step).to_array();

        let inside = ((first & 63) - 1).simd_lt(sizes) & ((first >> 8 & 63) - 1).simd_lt(sizes);
        let edits = playing & !moves & inside & (slid.simd_eq(0) ^ action.simd_eq(Action::Place as u32));
        let shifts = first.simd_ne(last);
        self.touched = [first.to_array(), last.to_array()];
        self.toggled = (edits | shifts).to_bitmask() | shifts.to_bitmask() << LANES;
    }

    #[inline(always)]
    fn complete(&mut self) {
        for index in set_bits(std::mem::take(&mut self.toggled)) {
            self.boards[index % LANES].toggle(self.touched.as_flattened()[index % (2 * LANES)]);
        }
    }
}

impl<S: Simd> Lines<S> {
    /// The empty cells before each piece's first obstacle, and between that and the next.
    #[inline(always)]
    fn free_runs(&self, pieces: u32x8<S>, throws: Throws<S>) -> [u32x8<S>; 2] {
        let numbers = (pieces >> throws.by_direction(LINE_SHIFTS)).to_array();
        let mut lines = [0; LANES];
        for (line, (board, number)) in lines.iter_mut().zip(self.boards.iter().zip(numbers)) {
            *line = board.0[usize::from(number as u8)];
        }
        let lines = u64x8::load_array(self.simd, lines);
        let bit = throws.directions.simd_lt(2).select(pieces >> 8, pieces) & 63;
        let upwards = throws.directions & 1;
        let passed = widen(upwards.simd_eq(1).select(bit + 1, (bit ^ 63) + 1) & 63);
        let ahead = widen(upwards).simd_eq(1).select(lines, lines.reverse_bits()) >> passed;
        let slid = (ahead & !(ahead + 1)).count_ones();
        let beyond = ahead >> (slid + 1);
        [narrow(slid), narrow((beyond & !(beyond + 1)).count_ones())]
    }
}
