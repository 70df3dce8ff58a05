//! Fetching the rows that a sweep will read next, while it works on the one before.
//!
//! A row reads a few short stretches from all over a table of gigabytes, which the processor cannot foresee.

use std::ops::Range;

use super::indexing::Indexing;
use super::lanes::LANES;
use super::problem::LARGEST_SOLVED;
use super::rays::CellRays;

/// The size of a group in the largest tables. Only those are too large for the processor's cache.
const GROUP_BYTES: usize = LANES * size_of::<f32>();

/// The addresses of a sweep's tables. They are not references, because other threads may be writing to the tables.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub read: usize,
    pub written: Option<usize>,
}

/// Plans the prefetches of the thread that works on one tile.
pub(super) struct Prefetcher<'a> {
    indexing: &'a Indexing,
    cell_rays: &'a [CellRays],
    tables: Addresses,
    tile: usize,
    next_tile: usize,
    /// For each piece, the last few other tiles from which its row was fetched.
    fetched: [[u16; 8]; LARGEST_SOLVED * LARGEST_SOLVED],
    due: Prefetches,
}

impl<'a> Prefetcher<'a> {
    pub fn new(indexing: &'a Indexing, cell_rays: &'a [CellRays], tables: Addresses, tiles: [usize; 2]) -> Self {
        let [tile, next_tile] = tiles;
        let fetched = [[tile as u16; _]; _];
        Self { indexing, cell_rays, tables, tile, next_tile, fetched, due: Prefetches::default() }
    }

    /// Lists what to fetch while the row of this piece is worked on.
    pub fn during(&mut self, piece: usize) -> &Prefetches {
        let indexing = self.indexing;
        self.due.0.clear();
        if indexing.size < LARGEST_SOLVED {
            return &self.due;
        }
        let stretch = indexing.row(self.tile, piece).len();
        let mut fetch = |table: usize, tile: usize, piece: usize| {
            let Range { start, end } = indexing.row(tile, piece);
            let address = |entry: usize| table + (indexing.tile(tile).start + entry) * size_of::<f32>();
            self.due.0.extend((start..end).step_by(stretch).map(address));
        };
        // Slides lead all over a tile from its first row on, so the next tile is fetched a whole tile ahead.
        fetch(self.tables.read, self.next_tile, piece);
        let later = indexing.pieces(self.tile).find(|&later| later > piece);
        let (tile, piece) = later.map_or((self.next_tile, 0), |later| (self.tile, later));
        if let Some(table) = self.tables.written {
            fetch(table, tile, piece);
        }
        for ray in &self.cell_rays[piece].rays {
            for &(flips, piece) in ray.rows_of_other_tiles(tile << indexing.inner_bits) {
                let other = tile as u16 ^ flips;
                let fetched = &mut self.fetched[usize::from(piece)];
                if !fetched.contains(&other) {
                    fetched.copy_within(..7, 1);
                    fetched[0] = other;
                    fetch(self.tables.read, other.into(), piece.into());
                }
            }
        }
        &self.due
    }
}

/// The addresses of stretches of memory to fetch. Each is as long as the current row.
#[derive(Default)]
pub(super) struct Prefetches(Vec<usize>);

impl Prefetches {
    /// Fetches the group of this number from each stretch.
    #[inline(always)]
    pub fn issue(&self, group: usize) {
        for stretch in &self.0 {
            prefetch(stretch + group * GROUP_BYTES);
        }
    }
}

#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "stable Rust has no safe prefetch"))]
pub(super) fn prefetch(address: usize) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            // SAFETY: every x86-64 processor has the instruction. It is a hint, which faults at no address.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address)) }
        }
        _ => { let _ = address; }
    }
}
