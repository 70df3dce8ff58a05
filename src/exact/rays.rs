//! The rules, tabulated. What an action does depends only on the cells between the piece and the edge.

use super::lanes::LANES;
use super::shape::{CORNERS, Shape};
use crate::maze::{Action, Board, Die, Direction, Maze};

/// What an action does to a state.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub piece: usize,
    /// The bits of the layout that flip.
    pub flips: usize,
}

/// The cells that lie in one direction from the piece.
pub(super) struct Ray {
    /// Their bits, nearest first.
    bits: Vec<usize>,
    /// The layout of a block in the corner where the ray ends, or 0 if it ends elsewhere.
    pub corner: usize,
    /// For each way to put blocks on the ray, what each action does.
    changes: Vec<[Change; 4]>,
}

impl Ray {
    fn new(shape: &Shape, piece: usize, direction: Direction) -> Option<Self> {
        let (from, board) = (shape.cells[piece], Board::full(shape.size));
        let cells = (1..).map(|steps| from.travel(direction, steps)).take_while(|&cell| board.contains(cell));
        let bits: Vec<usize> = cells.map(|cell| shape.bit_of(cell)).collect();
        let corner = (1 << bits.last()?) % LANES;
        let layout_of = |way: usize| bits.iter().enumerate().map(|(at, bit)| (way >> at & 1) << bit).sum();
        let changes = (0..1 << bits.len()).map(|way| changes(shape, layout_of(way), piece, direction)).collect();
        Some(Self { bits, corner, changes })
    }

    fn blocks_in(&self, layout: usize) -> usize {
        self.bits.iter().map(|bit| layout & 1 << bit).sum()
    }

    /// What each action does.
    #[inline]
    pub fn changes(&self, layout: usize) -> &[Change; 4] {
        &self.changes[self.bits.iter().rev().fold(0, |way, bit| 2 * way + (layout >> bit & 1))]
    }
}

fn changes(shape: &Shape, layout: usize, piece: usize, direction: Direction) -> [Change; 4] {
    let board = Board::from_fn(shape.size, |cell| layout >> shape.bit_of(cell) & 1 == 1);
    let maze = Maze::new(board, shape.cells[piece], shape.cells[shape.finish]);
    Action::ALL.map(|action| {
        let effect = maze.effect(action, direction);
        let flips = effect.emptied.into_iter().chain(effect.filled).map(|cell| 1 << shape.bit_of(cell)).sum();
        Change { piece: shape.bit_of(effect.piece), flips }
    })
}

/// All the rays from one cell. A direction that leads straight off the board changes nothing, and has none.
pub(super) struct Star {
    /// The straight ones first.
    pub rays: Vec<Ray>,
    pub straight: usize,
    pub variants: Vec<Variant>,
    /// The groups of this piece's rows, in order.
    pub groups: Vec<Group>,
}

/// One way in which the groups of a row put blocks on a ray.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Variant {
    pub ray: usize,
    pub blocks: usize,
}

pub(super) struct Group {
    /// The layout of its first lane, without the tile's bits.
    pub layout: usize,
    /// The number of its variant on each ray.
    pub variants: [u8; 8],
}

impl Star {
    pub fn new(shape: &Shape, piece: usize) -> Self {
        let rays_of = |die: Die| die.faces().iter().filter_map(|&direction| Ray::new(shape, piece, direction));
        let (rays, straight) = (rays_of(Die::Eight).collect(), rays_of(Die::Four).count());
        let mut star = Self { rays, straight, variants: Vec::new(), groups: Vec::new() };
        for layout in (0..1 << shape.inner_bits).step_by(LANES).filter(|it| piece < CORNERS || it >> piece & 1 == 0) {
            let mut variants = [0; 8];
            for (ray, number) in variants.iter_mut().enumerate().take(star.rays.len()) {
                *number = star.number(Variant { ray, blocks: star.rays[ray].blocks_in(layout) });
            }
            star.groups.push(Group { layout, variants });
        }
        star
    }

    fn number(&mut self, variant: Variant) -> u8 {
        let number = self.variants.iter().position(|&known| known == variant).unwrap_or_else(|| {
            self.variants.push(variant);
            self.variants.len() - 1
        });
        u8::try_from(number).expect("eight rays of at most four cells have at most 128 variants")
    }
}
