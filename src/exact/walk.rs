//! Walks over the rows of a table.

use super::dispatch::CodePath;
use super::indexing::{Indexing, MARGIN};
use super::lanes::Real;
use super::prefetch::{Addresses, Prefetcher, Prefetches};
use super::rays::CellRays;
use super::row::{TileRow, Tiles};

/// What every pass over a table needs: its indexing, the tabulated rules and the code path.
pub(super) struct Walker<'a, R> {
    pub indexing: &'a Indexing,
    pub path: CodePath,
    /// The rays from each cell, indexed by piece.
    pub cell_rays: Vec<CellRays>,
    zeros: Vec<R>,
}

impl<'a, R: Real> Walker<'a, R> {
    pub fn new(indexing: &'a Indexing, path: CodePath) -> Self {
        let cell_rays = (0..indexing.cells.len()).map(|piece| CellRays::new(indexing, piece)).collect();
        Self { indexing, path, cell_rays, zeros: vec![R::zeroed(); (1 << indexing.inner_bits) + 2 * MARGIN] }
    }

    /// Locates one row of the tile `own`, whose number is `number`. That tile's entry in `others` is not read.
    pub fn row<'r>(&'r self, others: &'r [&'r [R]], number: usize, own: &'r [R], piece: usize) -> TileRow<'r, R> {
        let tiles = Tiles { indexing: self.indexing, others, number, own, zeros: &self.zeros };
        TileRow::new(&tiles, &self.cell_rays[piece])
    }

    pub fn prefetcher(&self, tables: Addresses, tile: usize, next_tile: Option<usize>) -> Prefetcher<'_> {
        Prefetcher::new(self.indexing, &self.cell_rays, tables, [tile, next_tile.unwrap_or(tile)])
    }

    /// Prepares a pass that only reads `entries`. `written` is a second table that the pass fills, if there is one.
    pub fn over<'t>(&'t self, entries: &'t [R], written: Option<&[R]>) -> ReadOnlyTable<'t, R> {
        let tiles = (0..self.indexing.tiles()).map(|number| &entries[self.indexing.tile(number)]).collect();
        let tables = Addresses { read: entries.as_ptr().addr(), written: written.map(|table| table.as_ptr().addr()) };
        ReadOnlyTable { walker: self, tiles, tables }
    }
}

pub(super) struct ReadOnlyTable<'a, R> {
    walker: &'a Walker<'a, R>,
    tiles: Vec<&'a [R]>,
    tables: Addresses,
}

impl<R: Real> ReadOnlyTable<'_, R> {
    /// Calls `visit` on each row of a tile, with the index in the tile at which the row starts.
    pub fn for_each_row(&self, tile: usize, mut visit: impl FnMut(usize, &TileRow<R>, &Prefetches)) {
        let walker = self.walker;
        let next = (tile + 1 < self.tiles.len()).then_some(tile + 1);
        let mut prefetcher = walker.prefetcher(self.tables, tile, next);
        for piece in walker.indexing.pieces(tile) {
            let row = walker.row(&self.tiles, tile, self.tiles[tile], piece);
            visit(walker.indexing.row(tile, piece).start, &row, prefetcher.during(piece));
        }
    }
}
