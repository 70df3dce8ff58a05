//! Where the outcomes of a row's states lie in the table.
//!
//! The lanes of a group differ only in their corners, and a ray meets at most one corner. So an action leads all
//! lanes to one other group, or to two if its ray ends in a corner. Where it fills or empties that corner, the
//! lanes of the outcome are those of a group read a few entries further on or back.

use super::lanes::{LANES, Real};
use super::rays::{Change, Group, Star, Variant};
use super::shape::{MARGIN, Shape, Squeeze};

/// The table as the worker on one tile may read it.
pub(super) struct Tiles<'a, R> {
    pub shape: &'a Shape,
    /// By number: the tiles that nobody is writing to.
    pub others: &'a [&'a [R]],
    pub number: usize,
    pub own: &'a [R],
    /// The values of won games, laid out as a row between margins.
    pub zeros: &'a [R],
}

/// One row, with the sources of all its outcomes looked up.
pub(super) struct Row<'a, R> {
    pub star: &'a Star,
    pub entries: &'a [[R; LANES]],
    /// By variant.
    pub sources: Vec<Sources<'a, R>>,
}

impl<'a, R: Real> Row<'a, R> {
    pub fn new(tiles: &Tiles<'a, R>, piece: usize, star: &'a Star) -> Self {
        let sources = star.variants.iter().map(|&variant| Sources::new(tiles, piece, star, variant)).collect();
        Self { star, entries: tiles.own[tiles.shape.row(tiles.number, piece)].as_chunks().0, sources }
    }
}

/// The sources for one variant, by action.
pub(super) struct Sources<'a, R> {
    pub open_corner: [Source<'a, R>; 4],
    pub blocked_corner: [Source<'a, R>; 4],
    /// 1 where the action changes the state in some lane, else 0.
    pub exits: [f32; 4],
}

impl<'a, R: Real> Sources<'a, R> {
    #[inline(always)]
    fn new(tiles: &Tiles<'a, R>, piece: usize, star: &Star, Variant { ray, blocks }: Variant) -> Self {
        let (ray, layout) = (&star.rays[ray], tiles.number << tiles.shape.inner_bits | blocks);
        let (open, blocked) = (ray.changes(layout), ray.changes(layout | ray.corner));
        let open_corner = open.map(|change| Source::new(tiles, layout, change));
        let blocked_corner = match ray.corner {
            0 => open_corner,
            corner => blocked.map(|change| Source::new(tiles, layout | corner, change)),
        };
        let stays = |change: Change| change.piece == piece && change.flips == 0;
        let exits = std::array::from_fn(|action| f32::from(!(stays(open[action]) && stays(blocked[action]))));
        Self { open_corner, blocked_corner, exits }
    }
}

/// Where the groups of a row find the outcome of one action.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, R> {
    entries: &'a [R],
    squeeze: Squeeze,
    offset: u32,
}

impl<'a, R: Real> Source<'a, R> {
    /// Finds the outcome for one layout. Blocks off the ray move a state and its outcome by the same amount.
    #[inline(always)]
    fn new(tiles: &Tiles<'a, R>, layout: usize, Change { piece, flips }: Change) -> Self {
        let shape = tiles.shape;
        let ((_, before), (tile, after)) = (shape.split(layout), shape.split(layout ^ flips));
        let (entries, start) = match piece == shape.finish {
            true => (tiles.zeros, MARGIN),
            false => (if tile == tiles.number { tiles.own } else { tiles.others[tile] }, shape.row(tile, piece).start),
        };
        let squeeze = shape.squeeze(piece);
        Self { entries, squeeze, offset: (start + squeeze.apply(after)).wrapping_sub(squeeze.apply(before)) as u32 }
    }

    #[inline(always)]
    pub fn of(&self, group: &Group) -> &'a [R; LANES] {
        let start = (self.squeeze.apply(group.layout) as u32).wrapping_add(self.offset) as usize;
        self.entries[start..start + LANES].try_into().expect("the range is as long as a group")
    }
}
