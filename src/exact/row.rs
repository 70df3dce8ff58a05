//! Where the outcomes of a row's states lie in the table.
//!
//! The lanes of a group differ only in their corners, and a ray meets at most one corner. So an action leads all
//! lanes to one other group, or to two if its ray ends in a corner. Where it fills or empties that corner, the
//! lanes of the outcome are those of a group read a few entries further on or back.

use super::indexing::{BitRemoval, Indexing, MARGIN};
use super::lanes::{LANES, Real};
use super::rays::{CellRays, LaneGroup, Ray, RayPattern, RayView, Transition};
use crate::maze::Action;

/// The table as the worker on one tile may read it.
pub(super) struct Tiles<'a, R> {
    pub indexing: &'a Indexing,
    /// The tiles that no thread is writing to, indexed by number.
    pub others: &'a [&'a [R]],
    pub number: usize,
    pub own: &'a [R],
    /// The values of won games, laid out as a row between margins.
    pub zeros: &'a [R],
}

/// One row, with the successors of all its states located.
pub(super) struct TileRow<'a, R> {
    cell_rays: &'a CellRays,
    entries: &'a [[R; LANES]],
    /// The successors for each of the `CellRays::patterns`.
    successors: Vec<Successors<'a, R>>,
}

impl<'a, R: Real> TileRow<'a, R> {
    pub fn new(tiles: &Tiles<'a, R>, cell_rays: &'a CellRays) -> Self {
        let successors = cell_rays.patterns.iter().map(|&pattern| Successors::new(tiles, cell_rays, pattern)).collect();
        let entries = tiles.own[tiles.indexing.row(tiles.number, cell_rays.piece)].as_chunks().0;
        Self { cell_rays, entries, successors }
    }

    #[inline(always)]
    pub fn cell_rays(&self) -> &'a CellRays {
        self.cell_rays
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn group(&self, number: usize) -> Group<'_, R> {
        Group { entries: &self.entries[number], views: &self.cell_rays.groups[number], successors: &self.successors }
    }
}

/// Sixteen states of a row.
#[derive(Clone, Copy)]
pub(super) struct Group<'a, R> {
    pub entries: &'a [R; LANES],
    views: &'a LaneGroup,
    successors: &'a [Successors<'a, R>],
}

impl<'a, R: Real> Group<'a, R> {
    #[inline(always)]
    pub fn along(self, ray: usize) -> Outcomes<'a, R> {
        let view = self.views[ray];
        Outcomes { successors: &self.successors[usize::from(view.pattern)], view }
    }
}

/// Where the actions along one ray take a group.
#[derive(Clone, Copy)]
pub(super) struct Outcomes<'a, R> {
    successors: &'a Successors<'a, R>,
    view: RayView,
}

impl<'a, R: Real> Outcomes<'a, R> {
    /// Returns the entries after an action. They apply to the lanes that have a block in the ray's corner if
    /// `is_corner_blocked` is set, and otherwise to the other lanes.
    #[inline(always)]
    #[expect(unsafe_code, reason = "checking each of a group's thirty loads makes a sweep a quarter slower")]
    pub fn after(self, action: Action, is_corner_blocked: bool) -> &'a [R; LANES] {
        let successor = &self.successors.by_corner[usize::from(is_corner_blocked)][action as usize];
        let start = match action {
            Action::Slide | Action::Ram => successor.bit_removal.apply(self.view.off_ray.into()),
            Action::Place | Action::Remove => self.view.off_ray_in_row.into(),
        };
        // SAFETY: the view and the successor come from one pattern of one `CellRays`, so the view's blocks are among
        // the ray's `off_ray`, for all of which `Successor::new` has made room. An edit leaves the piece in its
        // row, so for it both ways to find `start` agree.
        let entries = unsafe { successor.entries.get_unchecked(start..start + LANES) };
        entries.try_into().expect("the range is as long as a group")
    }

    /// Returns a byte for each action, lowest first. It is 1 if the action changes the state in some lane, and
    /// otherwise 0.
    #[inline(always)]
    pub fn exits(self) -> u32 {
        self.successors.exits
    }
}

/// The successors for one ray pattern.
struct Successors<'a, R> {
    /// The successors, indexed by whether the ray's corner is blocked and then by action.
    by_corner: [[Successor<'a, R>; 4]; 2],
    exits: u32,
}

impl<'a, R: Real> Successors<'a, R> {
    #[inline(always)]
    fn new(tiles: &Tiles<'a, R>, cell_rays: &CellRays, RayPattern { ray, blocks }: RayPattern) -> Self {
        let ray = &cell_rays.rays[ray];
        let layout = tiles.number << tiles.indexing.inner_bits | blocks;
        let open = ray.transitions(layout);
        let blocked = ray.transitions(layout | ray.corner);
        let open_corner = open.map(|transition| Successor::new(tiles, ray, layout, transition));
        let blocked_corner = match ray.corner {
            0 => open_corner,
            corner => blocked.map(|transition| Successor::new(tiles, ray, layout | corner, transition)),
        };
        let stays = |transition: Transition| transition.piece as usize == cell_rays.piece && transition.flips == 0;
        let exits = std::array::from_fn(|action| u8::from(!(stays(open[action]) && stays(blocked[action]))));
        Self { by_corner: [open_corner, blocked_corner], exits: u32::from_le_bytes(exits) }
    }
}

/// Where the groups of a row find the outcome of one action.
#[derive(Clone, Copy)]
struct Successor<'a, R> {
    /// The entries from the outcome with no blocks off the ray up to the outcome with all of them.
    entries: &'a [R],
    bit_removal: BitRemoval,
}

impl<'a, R: Real> Successor<'a, R> {
    /// Finds the outcome for one layout. Blocks off the ray move a state and its outcome by the same amount.
    #[inline(always)]
    fn new(tiles: &Tiles<'a, R>, ray: &Ray, layout: usize, Transition { piece, flips }: Transition) -> Self {
        let indexing = tiles.indexing;
        let piece = piece as usize;
        let (tile, after) = indexing.split(layout ^ flips as usize);
        let (entries, start) = if piece == indexing.finish {
            (tiles.zeros, MARGIN)
        } else {
            (if tile == tiles.number { tiles.own } else { tiles.others[tile] }, indexing.row(tile, piece).start)
        };
        let bit_removal = indexing.bit_removal(piece);
        let first = start + bit_removal.apply(after) - layout % LANES;
        Self { entries: &entries[first..first + bit_removal.apply(ray.off_ray) + LANES], bit_removal }
    }
}
