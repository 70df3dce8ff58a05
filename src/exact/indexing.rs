//! Where each state lives in a table.
//!
//! Every cell has a bit, and a *layout* is the bits of the cells that hold blocks. The four lowest bits are the
//! corners: their sixteen combinations are the lanes of a *group*. The highest bits number a *tile*, which fits the
//! processor's cache. A tile has a *row* for each cell that the piece can be on, and a row has a group for each
//! combination of the bits in between.

use std::ops::Range;

use super::lanes::LANES;
use super::problem::Problem;
use crate::maze::{Board, Cell, MIN_SIZE};

pub(super) const CORNERS: usize = LANES.ilog2() as usize;

/// The padding at each end of a tile. It lets a group be read a few entries off its place without leaving the tile.
pub(super) const MARGIN: usize = LANES;

type NumberedTile<'a, R> = (usize, &'a mut [R]);

pub(super) struct Indexing {
    pub size: usize,
    /// The cell of each bit. A piece is named by its cell's bit.
    pub cells: Vec<Cell>,
    pub finish: usize,
    /// How many of a layout's bits vary within a tile.
    pub inner_bits: usize,
    /// Where each tile starts in the table, and where the last ends.
    tile_starts: Vec<usize>,
    /// For each piece, where its row starts in the tile that has no blocks, and a mask of tile bits. Each of those bits
    /// that a tile has set removes one earlier row.
    row_starts: Vec<(usize, usize)>,
}

impl Indexing {
    pub fn new(problem: Problem) -> Self {
        Self::with_inner_bits(problem, CORNERS + [4, 7, 8][problem.size - MIN_SIZE])
    }

    pub fn with_inner_bits(Problem { size, finish, .. }: Problem, inner_bits: usize) -> Self {
        let mut cells: Vec<Cell> = Board::full(size).cells().collect();
        let edges_touched =
            |cell: &Cell| [cell.row(), cell.column()].into_iter().filter(|&at| at == 1 || at == size).count();
        // The bits go to the corners, then the middle, then the edges, because that order needs the fewest sweeps.
        cells.sort_by_key(|cell| (edges_touched(cell) + 1) % 3);
        let finish = cells.iter().position(|&cell| cell == finish).expect("the finish is on the board");

        let mut indexing = Self { size, cells, finish, inner_bits, tile_starts: vec![0], row_starts: Vec::new() };
        let mut filled = MARGIN;
        let mut left_out = 0;
        // The extra last entry marks the end of the last row.
        for piece in 0..=indexing.cells.len() {
            indexing.row_starts.push((filled, left_out));
            if piece != finish {
                filled += indexing.row_len(piece);
                left_out |= indexing.split(1 << piece).0;
            }
        }
        for tile in 0..indexing.tiles() {
            let end = indexing.row(tile, indexing.cells.len()).start;
            indexing.tile_starts.push(indexing.tile_starts[tile] + end + MARGIN);
        }
        indexing
    }

    pub fn bit_of(&self, cell: Cell) -> usize {
        self.cells.iter().position(|&known| known == cell).expect("the cell is on the board")
    }

    /// The number of entries in the table.
    pub fn len(&self) -> usize {
        self.tile_starts[self.tiles()]
    }

    pub fn tiles(&self) -> usize {
        1 << (self.cells.len() - self.inner_bits)
    }

    pub fn tile(&self, tile: usize) -> Range<usize> {
        self.tile_starts[tile]..self.tile_starts[tile + 1]
    }

    /// Splits a table into its tiles.
    pub fn cut<'a, R>(&self, mut entries: &'a mut [R]) -> impl Iterator<Item = &'a mut [R]> {
        (0..self.tiles()).map_while(move |tile| entries.split_off_mut(..self.tile(tile).len()))
    }

    /// Splits a table into the chosen tiles with their numbers, and a list of all tiles in which the chosen are empty.
    pub fn single_out<'a, R>(
        &self,
        entries: &'a mut [R],
        is_chosen: impl Fn(usize) -> bool,
    ) -> (Vec<NumberedTile<'a, R>>, Vec<&'a [R]>) {
        let mut chosen = Vec::new();
        let mut others = Vec::new();
        for (number, tile) in self.cut(entries).enumerate() {
            if is_chosen(number) {
                chosen.push((number, tile));
                others.push(&[][..]);
            } else {
                others.push(&*tile);
            }
        }
        (chosen, others)
    }

    pub fn colours(&self) -> usize {
        self.cells.len() - self.inner_bits + 1
    }

    /// Colours the tiles so that no action leads from a tile to another of the same colour. An action adds, removes or
    /// moves one block. That changes the weighted sum below, because the weights are all different and none is 0.
    pub fn colour(&self, tile: usize) -> usize {
        (1..self.colours()).map(|weight| (tile >> (weight - 1) & 1) * weight).sum::<usize>() % self.colours()
    }

    /// Whether a tile has a row for this piece. It has none for a piece on the finish or on one of the tile's blocks.
    fn has_row(&self, tile: usize, piece: usize) -> bool {
        piece != self.finish && (tile << self.inner_bits) >> piece & 1 == 0
    }

    /// The pieces that have a row in the tile.
    pub fn pieces(&self, tile: usize) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(move |&piece| self.has_row(tile, piece))
    }

    /// Where a row lies in its tile.
    #[inline]
    pub fn row(&self, tile: usize, piece: usize) -> Range<usize> {
        let (start, left_out) = self.row_starts[piece];
        let start = start - (((tile & left_out).count_ones() as usize) << self.inner_bits);
        start..start + self.row_len(piece)
    }

    #[inline]
    fn row_len(&self, piece: usize) -> usize {
        self.bit_removal(piece).apply(1 << self.inner_bits)
    }

    /// Lists the layout of the first lane of each group in a piece's row, without the bits of the tile's number.
    #[inline]
    pub fn groups_of_row(&self, piece: usize) -> impl Iterator<Item = usize> + use<> {
        (0..1 << self.inner_bits).step_by(LANES).filter(move |layout| piece < CORNERS || layout >> piece & 1 == 0)
    }

    /// Returns the mapping from a layout to its place in this piece's row, which leaves out the layouts that have a
    /// block under the piece. Lanes cannot be left out, so a piece in a corner may stand on a block. No game reaches
    /// such a state, and it is solved like any other.
    #[inline]
    pub fn bit_removal(&self, piece: usize) -> BitRemoval {
        BitRemoval(if (CORNERS..self.inner_bits).contains(&piece) { !0 << piece } else { 0 })
    }

    /// Splits a layout into its tile's number and the bits that vary within the tile.
    #[inline]
    pub fn split(&self, layout: usize) -> (usize, usize) {
        (layout >> self.inner_bits, layout & ((1 << self.inner_bits) - 1))
    }

    /// Returns the index in the table of a state that is not won.
    #[inline]
    pub fn position(&self, layout: usize, piece: usize) -> usize {
        let (tile, inner) = self.split(layout);
        self.tile_starts[tile] + self.row(tile, piece).start + self.bit_removal(piece).apply(inner)
    }
}

/// Removes one clear bit from a number, by shifting the bits above it down.
#[derive(Clone, Copy)]
pub(super) struct BitRemoval(usize);

impl BitRemoval {
    /// The mapping is additive: for numbers with no bit in common, `apply(a | b)` is `apply(a) + apply(b)`.
    #[inline(always)]
    pub fn apply(self, bits: usize) -> usize {
        bits - (bits >> 1 & self.0)
    }
}
