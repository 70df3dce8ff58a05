//! Where the finish lies on a mirror line, a state is worth as much as its mirror image. So the sweeps skip about half
//! of the tiles, and those are copied from the others.
//!
//! A mirror scatters a tile's states over a few neighbouring tiles, which together make a *bundle*. Of the bundles that
//! are images of each other, the one with the lowest number is swept.

use super::indexing::Indexing;
use super::lanes::LANES;
use super::prefetch::prefetch;
use super::problem::Problem;
use super::rays::CellRays;
use crate::maze::Cell;

/// A symmetry of the board, as the image of each cell's bit.
struct Symmetry {
    bits: Vec<usize>,
    /// The image of each layout of the first tile.
    of_inner: Vec<usize>,
}

impl Symmetry {
    /// Lists the board's symmetries that leave the finish where it is, but for the identity.
    fn all_keeping_finish(indexing: &Indexing) -> Vec<Self> {
        let image = |number: usize, cell: Cell| {
            let flipped = |flips: bool, line: usize| if flips { indexing.size + 1 - line } else { line };
            let row = flipped(number & 1 == 1, cell.row());
            let column = flipped(number & 2 == 2, cell.column());
            indexing.bit_of(if number & 4 == 4 { Cell::new(column, row) } else { Cell::new(row, column) })
        };
        let all = (1..8).map(|number| Vec::from_iter(indexing.cells.iter().map(|&cell| image(number, cell))));
        let with_table = |bits| {
            let bare = Self { bits, of_inner: Vec::new() };
            Self { of_inner: (0..1 << indexing.inner_bits).map(|layout| bare.of_layout(layout)).collect(), ..bare }
        };
        all.filter(|bits| bits[indexing.finish] == indexing.finish).map(with_table).collect()
    }

    fn of_layout(&self, layout: usize) -> usize {
        self.bits.iter().enumerate().map(|(bit, image)| (layout >> bit & 1) << image).sum()
    }
}

/// How one tile is copied.
struct Copying {
    /// The index of the symmetry that leads to swept tiles.
    symmetry: usize,
    /// The highest colour among those tiles. The copy is made once that colour is swept.
    colour: usize,
    /// A bit for each piece whose row a sweep reads. The other rows can wait until the sweeps are over.
    read_rows: u32,
}

pub(super) struct Mirrors<'a> {
    indexing: &'a Indexing,
    symmetries: Vec<Symmetry>,
    /// For each tile, how it is copied, unless it is swept.
    copying: Vec<Option<Copying>>,
}

impl<'a> Mirrors<'a> {
    /// Small tables are solved in a moment, and their last digits decide stored luck. So all their tiles are swept.
    pub fn for_problem(problem: Problem, indexing: &'a Indexing) -> Self {
        if problem.is_single_precision() { Self::of(indexing) } else { Self::with(indexing, Vec::new()) }
    }

    pub fn of(indexing: &'a Indexing) -> Self {
        Self::with(indexing, Symmetry::all_keeping_finish(indexing))
    }

    fn with(indexing: &'a Indexing, symmetries: Vec<Symmetry>) -> Self {
        let are_own_image =
            |&count: &usize| symmetries.iter().all(|it| it.bits[..count].iter().all(|&bit| bit < count));
        let bundle_bits = (indexing.inner_bits..).find(are_own_image).expect("all bits together are their own image");
        let tiles_in_bundle = 1 << (bundle_bits - indexing.inner_bits);
        let copying = |tile: usize| {
            let bundle = (tile - tile % tiles_in_bundle) << indexing.inner_bits;
            let images = symmetries.iter().map(|symmetry| symmetry.of_layout(bundle));
            let (image, symmetry) = images.zip(0..).min().filter(|&(image, _)| image < bundle)?;
            let first = indexing.split(image).0;
            let colour = (first..first + tiles_in_bundle).map(|source| indexing.colour(source)).max()?;
            Some(Copying { symmetry, colour, read_rows: 0 })
        };
        Self { indexing, copying: (0..indexing.tiles()).map(copying).collect(), symmetries }
    }

    /// Finds out which copied rows the sweeps read. `cell_rays` are indexed by piece.
    pub fn note_read_rows(&mut self, cell_rays: &[CellRays]) {
        let indexing = self.indexing;
        for tile in Vec::from_iter(self.swept_tiles()) {
            for ray in indexing.pieces(tile).flat_map(|piece| &cell_rays[piece].rays) {
                for &(flips, piece) in ray.rows_of_other_tiles(tile << indexing.inner_bits) {
                    if let Some(copying) = &mut self.copying[tile ^ usize::from(flips)] {
                        copying.read_rows |= 1 << piece;
                    }
                }
            }
        }
    }

    pub fn is_swept(&self, tile: usize) -> bool {
        self.copying[tile].is_none()
    }

    pub fn swept_tiles(&self) -> impl Iterator<Item = usize> {
        (0..self.copying.len()).filter(|&tile| self.is_swept(tile))
    }

    pub fn swept_entries(&self) -> usize {
        self.swept_tiles().map(|tile| self.indexing.tile(tile).len()).sum()
    }

    /// Whether a tile is to be copied once the tiles of this colour have been swept.
    pub fn is_due(&self, tile: usize, colour: usize) -> bool {
        self.copying[tile].as_ref().is_some_and(|copying| copying.colour == colour)
    }

    /// Fills a tile that is not swept from the `others`, which are indexed by number.
    pub fn copy<R: Copy>(&self, tile: usize, own: &mut [R], others: &[&[R]], rows: Rows) {
        let indexing = self.indexing;
        let copying = self.copying[tile].as_ref().expect("the tile is not swept");
        let symmetry = &self.symmetries[copying.symmetry];
        let of_tile = symmetry.of_layout(tile << indexing.inner_bits);
        let lanes: [usize; LANES] = std::array::from_fn(|lane| symmetry.of_inner[lane] % LANES);
        let mut sources = Vec::new();
        for piece in indexing.pieces(tile).filter(|piece| rows == Rows::All || copying.read_rows >> piece & 1 == 1) {
            let image = symmetry.bits[piece];
            let removal = indexing.bit_removal(image);
            // The groups lie far apart, so all of a row's are asked for before the first is read.
            sources.extend(indexing.groups_of_row(piece).map(|layout| {
                let (source, inner) = indexing.split(of_tile | symmetry.of_inner[layout]);
                let start = indexing.row(source, image).start + removal.apply(inner);
                let mirrored = &others[source][start..][..LANES];
                prefetch(mirrored.as_ptr().addr());
                mirrored
            }));
            let groups = own[indexing.row(tile, piece)].as_chunks_mut::<LANES>().0;
            for (group, mirrored) in groups.iter_mut().zip(sources.drain(..)) {
                *group = lanes.map(|lane| mirrored[lane % LANES]);
            }
        }
    }
}

/// Which rows of a tile to copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    ReadBySweeps,
    All,
}
