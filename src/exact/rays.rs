//! The rules, tabulated. What an action does depends only on the cells between the piece and the edge.

use std::collections::BTreeSet;

use super::indexing::Indexing;
use super::lanes::LANES;
use crate::maze::{Action, Board, Die, Direction, Maze};

/// What an action does to a state.
#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub piece: u32,
    /// The bits of the layout that flip.
    pub flips: u32,
}

/// The cells that lie in one direction from the piece.
pub(super) struct Ray {
    /// The bits of the ray's cells, nearest first.
    bits: Vec<usize>,
    /// The layout of a block in the corner where the ray ends, or 0 if it ends elsewhere.
    pub corner: usize,
    /// A mask of the layout bits that differ between the groups of a row and are not on this ray.
    pub off_ray: usize,
    /// For each way to put blocks on the ray, what each action does.
    transitions: Vec<[Transition; 4]>,
    /// For each way to put blocks on the ray, the result of `rows_of_other_tiles`.
    departures: Vec<Vec<(u16, u16)>>,
}

impl Ray {
    fn new(indexing: &Indexing, piece: usize, direction: Direction) -> Option<Self> {
        let from = indexing.cells[piece];
        let board = Board::full(indexing.size);
        let cells = (1..).map(|steps| from.travel(direction, steps)).take_while(|&cell| board.contains(cell));
        let bits: Vec<usize> = cells.map(|cell| indexing.bit_of(cell)).collect();
        let corner = (1 << bits.last()?) % LANES;
        let layout_of = |way: usize| bits.iter().enumerate().map(|(at, bit)| (way >> at & 1) << bit).sum();
        let ways = 1 << bits.len();
        let transitions: Vec<_> =
            (0..ways).map(|way| transitions(indexing, layout_of(way), piece, direction)).collect();
        let tile_of = |layout| indexing.split(layout).0;
        let departures_from = |way| {
            let alike = (0..ways).filter(|&other| tile_of(layout_of(other)) == tile_of(layout_of(way)));
            let rows = alike
                .flat_map(|other| transitions[other])
                .map(|Transition { piece, flips }| (tile_of(flips as usize) as u16, piece as u16));
            Vec::from_iter(BTreeSet::from_iter(
                rows.filter(|&(flips, piece)| flips != 0 && usize::from(piece) != indexing.finish),
            ))
        };
        let departures = (0..ways).map(departures_from).collect();
        let off_ray = ((1 << indexing.inner_bits) - LANES) & !(layout_of(ways - 1) | 1 << piece);
        Some(Self { bits, corner, off_ray, transitions, departures })
    }

    fn blocks_in(&self, layout: usize) -> usize {
        self.bits.iter().map(|bit| layout & 1 << bit).sum()
    }

    /// Numbers the way in which a layout puts blocks on the ray, with the nearest cell as the lowest bit.
    #[inline]
    fn way(&self, layout: usize) -> usize {
        self.bits.iter().rev().fold(0, |way, bit| 2 * way + (layout >> bit & 1))
    }

    /// What each action does.
    #[inline]
    pub fn transitions(&self, layout: usize) -> &[Transition; 4] {
        &self.transitions[self.way(layout)]
    }

    /// Lists the rows in other tiles that an action can lead to from this layout's tile. Each is given as the bits of
    /// the tile's number that flip, and the piece.
    pub fn rows_of_other_tiles(&self, layout: usize) -> &[(u16, u16)] {
        &self.departures[self.way(layout)]
    }
}

fn transitions(indexing: &Indexing, layout: usize, piece: usize, direction: Direction) -> [Transition; 4] {
    let board = Board::from_fn(indexing.size, |cell| layout >> indexing.bit_of(cell) & 1 == 1);
    let maze = Maze::new(board, indexing.cells[piece], indexing.cells[indexing.finish]);
    Action::ALL.map(|action| {
        let effect = maze.effect(action, direction);
        let flips = effect.emptied.into_iter().chain(effect.filled).map(|cell| 1 << indexing.bit_of(cell)).sum();
        Transition { piece: indexing.bit_of(effect.piece) as u32, flips }
    })
}

/// All the rays from one cell. A direction that leads straight off the board changes nothing, and has none.
pub(super) struct CellRays {
    pub piece: usize,
    /// The rays, of which the first `straight` are straight and the rest diagonal.
    pub rays: Vec<Ray>,
    pub straight: usize,
    pub patterns: Vec<RayPattern>,
    /// The groups of this piece's rows, in order.
    pub groups: Vec<LaneGroup>,
}

/// One way in which the groups of a row put blocks on a ray.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RayPattern {
    pub ray: usize,
    pub blocks: usize,
}

/// For each ray, a group's blocks split into those on the ray and those off it.
pub(super) type LaneGroup = [RayView; 8];

#[derive(Clone, Copy, Default)]
pub(super) struct RayView {
    /// The index in `CellRays::patterns` of the blocks on the ray.
    pub pattern: u16,
    /// The layout of the other blocks.
    pub off_ray: u16,
    /// The number of entries by which those other blocks shift the group along its row.
    pub off_ray_in_row: u16,
}

impl CellRays {
    pub fn new(indexing: &Indexing, piece: usize) -> Self {
        let rays_of = |die: Die| die.faces().iter().filter_map(|&direction| Ray::new(indexing, piece, direction));
        let rays = rays_of(Die::Eight).collect();
        let straight = rays_of(Die::Four).count();
        let mut cell_rays = Self { piece, rays, straight, patterns: Vec::new(), groups: Vec::new() };
        for layout in indexing.groups_of_row(piece) {
            let mut group = LaneGroup::default();
            for (ray, view) in group.iter_mut().enumerate().take(cell_rays.rays.len()) {
                let blocks = cell_rays.rays[ray].blocks_in(layout);
                let off_ray = layout & cell_rays.rays[ray].off_ray;
                let narrow = |number: usize| u16::try_from(number).expect("a row is short");
                view.pattern = narrow(cell_rays.number(RayPattern { ray, blocks }));
                view.off_ray = narrow(off_ray);
                view.off_ray_in_row = narrow(indexing.bit_removal(piece).apply(off_ray));
            }
            cell_rays.groups.push(group);
        }
        cell_rays
    }

    /// Returns a pattern's index in `patterns`, adding it if it is new.
    fn number(&mut self, pattern: RayPattern) -> usize {
        self.patterns.iter().position(|&known| known == pattern).unwrap_or_else(|| {
            self.patterns.push(pattern);
            self.patterns.len() - 1
        })
    }
}
