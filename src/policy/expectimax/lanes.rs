//! The fast path of the search's last two queries under the heuristic leaf, with the eight directions in one vector.
//!
//! Such a leaf's value is a price less a credit, so one query from the horizon a position comes down to the four lines
//! through the piece. An edit or a ram changes only one of those, and no board has to be changed and changed back.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::heuristic_leaf::HeuristicLeaf;
use crate::maze::{Action, Cell, Cross, Direction, Maze, set_bits};
use crate::policy::planning::Prices;
use crate::policy::{Opinion, Outcomes};

/// Only the finish has this value, as every move has a fee.
const WON: f32 = 0.0;

/// What lies in each direction from the piece.
#[derive(Clone, Copy)]
struct Rays<S: Simd> {
    /// The values of the cells where a slide and a ram end.
    slides: f32x8<S>,
    rams: f32x8<S>,
    /// The credit that each action but the slide gains.
    by_ram: f32x8<S>,
    by_place: f32x8<S>,
    by_remove: f32x8<S>,
}

/// Gives what a search of `depth` queries would find, where `depth` is 1 or 2.
#[inline(always)]
pub(super) fn outcomes<S: Simd>(simd: S, leaf: &HeuristicLeaf, maze: &Maze, credit: f32, depth: u8) -> Outcomes {
    let board = maze.board();
    let piece = maze.piece();
    let cross = board.cross(piece);
    let staying = leaf.value_at(piece);
    let rays = Rays::of(simd, leaf, maze, &cross);
    if depth == 1 {
        return rays.outcomes(staying, credit).map(|lanes| lanes.to_array());
    }
    let mut outcomes = [[rays.value(staying, credit); 8]; 4];

    // No neighbour lies on the ray of another, so one look with all of them toggled serves every edit.
    let inside = board.inside_around(piece);
    let blocks = board.blocks_around(piece);
    // Bit d of `moves` is the slide in direction d, and bit 8 + d the ram, if it moves a block.
    let mut toggled = cross;
    let mut runs = [[0; 2]; 8];
    let mut moves = 0;
    Direction::each(
        #[inline(always)]
        |way| {
            toggled.toggle_if(inside >> way as u8 & 1 == 1, way, piece.step(way));
            let [slid, pushed] = cross.free_runs(way);
            runs[way as usize] = [slid, pushed];
            moves |= (u64::from(slid > 0) | u64::from(pushed > 0) << 8) << way as u8;
        },
    );
    let toggled = Rays::of(simd, leaf, maze, &toggled);
    let by_edit = rays.by_place + rays.by_remove;
    for way in set_bits(inside.into()).map(|way| way % 8) {
        let edited = rays.with(mask32x8::from_bitmask(simd, 1 << way), &toggled);
        let action = Action::Place as usize + usize::from(blocks >> way & 1);
        outcomes[action][way] = edited.value(staying, credit + by_edit[way]);
    }

    for (is_ram, way) in set_bits(moves).map(|bit| (bit >= 8, bit % 8)) {
        let direction = Direction::ALL[way];
        let [slid, pushed] = runs[way];
        let end = piece.travel(direction, slid + pushed * usize::from(is_ram));
        let mut cross = board.cross(end);
        cross.toggle_if(is_ram, direction, piece.travel(direction, slid + 1));
        cross.toggle_if(is_ram, direction, end.step(direction));
        let credit = credit + rays.by_ram[way] * f32::from(is_ram);
        let value = Rays::of(simd, leaf, maze, &cross).value(leaf.value_at(end), credit);
        let value = select_unpredictable(end == maze.finish(), WON, value);
        // A ram that moves no block is the slide.
        outcomes[usize::from(is_ram)][way] = value;
        outcomes[Action::Ram as usize][way] = value;
    }
    outcomes
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    fn of(simd: S, leaf: &HeuristicLeaf, maze: &Maze, cross: &Cross) -> Self {
        let mut runs = [[0; 8]; 2];
        Direction::each(
            #[inline(always)]
            |way| [runs[0][way as usize], runs[1][way as usize]] = cross.free_runs(way).map(|run| run as i32),
        );
        let (slid, pushed) = (i32x8::load_array(simd, runs[0]), i32x8::load_array(simd, runs[1]));
        let ahead = |steps: i32x8<S>| Cells::ahead(cross.cell, steps);
        let adjacent = ahead(i32x8::splat(simd, 1));
        let zero = f32x8::splat(simd, 0.0);
        let worth = adjacent.worths(leaf, maze);
        Self {
            slides: ahead(slid).values(leaf, maze),
            rams: ahead(slid + pushed).values(leaf, maze),
            by_ram: ahead(slid + pushed + 1).worths(leaf, maze) - ahead(slid + 1).worths(leaf, maze),
            by_place: slid.simd_gt(0).select(worth, zero),
            by_remove: (slid.simd_eq(0) & adjacent.are_inside(maze)).select(zero - worth, zero),
        }
    }

    /// Takes `these` directions from `other`, and keeps the rest.
    #[inline(always)]
    fn with(&self, these: mask32x8<S>, other: &Self) -> Self {
        Self {
            slides: these.select(other.slides, self.slides),
            rams: these.select(other.rams, self.rams),
            by_ram: these.select(other.by_ram, self.by_ram),
            by_place: these.select(other.by_place, self.by_place),
            by_remove: these.select(other.by_remove, self.by_remove),
        }
    }

    /// `staying` is the value of the piece's own cell.
    #[inline(always)]
    fn outcomes(&self, staying: f32, credit: f32) -> [f32x8<S>; 4] {
        let staying = f32x8::splat(self.slides.simd, staying);
        [
            self.slides.simd_eq(WON).select(self.slides, self.slides - credit),
            self.rams.simd_eq(WON).select(self.rams, self.rams - (self.by_ram + credit)),
            staying - (self.by_place + credit),
            staying - (self.by_remove + credit),
        ]
    }

    /// The value of the position, looking one query ahead.
    #[inline(always)]
    fn value(&self, staying: f32, credit: f32) -> f32 {
        1.0 + Opinion::cost_of_lanes(self.outcomes(staying, credit))
    }
}

/// A cell in each direction.
#[derive(Clone, Copy)]
struct Cells<S: Simd> {
    rows: i32x8<S>,
    columns: i32x8<S>,
}

impl<S: Simd> Cells<S> {
    #[inline(always)]
    fn ahead(from: Cell, steps: i32x8<S>) -> Self {
        let down = i32x8::from_fn(steps.simd, |way| Direction::ALL[way].offset().0 as i32);
        let right = i32x8::from_fn(steps.simd, |way| Direction::ALL[way].offset().1 as i32);
        Self { rows: steps * down + from.row() as i32, columns: steps * right + from.column() as i32 }
    }

    #[inline(always)]
    fn are_inside(self, maze: &Maze) -> mask32x8<S> {
        self.rows.min(self.columns).simd_gt(0) & self.rows.max(self.columns).simd_le(maze.size() as i32)
    }

    /// Gives each cell's `HeuristicLeaf::value_at`, or `WON` on the finish.
    #[inline(always)]
    fn values(self, leaf: &HeuristicLeaf, maze: &Maze) -> f32x8<S> {
        let simd = self.rows.simd;
        let indices = (self.rows - 1) * Prices::ROW as i32 + self.columns - 1;
        let lanes = indices.to_array();
        let prices = i32x8::from_fn(simd, |way| leaf.prices.at(lanes[way] as u32 as usize).into());
        let values = prices.to_float::<f32x8<S>>() + leaf.heuristic.toll;
        let values = indices.simd_eq(Prices::index(leaf.root) as i32).select(values + leaf.penalty, values);
        indices.simd_eq(Prices::index(maze.finish()) as i32).select(f32x8::splat(simd, WON), values)
    }

    #[inline(always)]
    fn worths(self, leaf: &HeuristicLeaf, maze: &Maze) -> f32x8<S> {
        let (down, right) = (self.rows - maze.finish().row() as i32, self.columns - maze.finish().column() as i32);
        let distances = down.abs().max(right.abs()).to_array();
        f32x8::from_fn(down.simd, |way| leaf.heuristic.worth.at(distances[way] as u32 as usize))
    }
}
