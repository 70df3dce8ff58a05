//! The fast path of `directions`: all eight at once, each in two lanes of a vector.
//!
//! Each axis has four lanes: its two directions for one move, such as the slide, and again for a second move.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, i16x16, mask16x16, u8x32, u64x4};

use super::buckets::{GAIN_THRESHOLDS, LENGTH_IN_7, LENGTH_IN_8};
use super::directions::Approach;
use super::symmetry::Symmetry;
use super::tables::{Features, TABLES_PER_DIRECTION, first_row, slot};
use crate::maze::{Board, Cell, Direction, Maze};
use crate::policy::planning::Prices;

/// A constant for each lane, from its direction and whether it is a second lane.
macro_rules! by_lane {
    (|$direction:ident, $second:ident| $value:expr) => {{
        let mut lanes = [0i16; 16];
        let mut index = 0;
        while index < 16 {
            let ($direction, $second) = (Direction::ALL[index / 2], index % 2);
            lanes[slot($direction, $second).1] = $value as i16;
            index += 1;
        }
        lanes
    }};
}

const DOWN: [i16; 16] = by_lane!(|direction, second| direction.offset().0);
const RIGHT: [i16; 16] = by_lane!(|direction, second| direction.offset().1);
const DIRECTION_BIT: [i16; 16] = by_lane!(|direction, second| 1 << direction as usize);
const SECOND: [i16; 16] = by_lane!(|direction, second| second);
/// The row for a move that cannot be made, in each of the first two vectors.
const NO_MOVE: [[i16; 16]; 2] = [
    by_lane!(|direction, second| TABLES_PER_DIRECTION[second] - 1),
    by_lane!(|direction, second| TABLES_PER_DIRECTION[2 + second] - 1),
];

/// For each symmetry and vector, where the lanes' tables start.
static FIRST_ROWS: [[[i16; 16]; 3]; 8] = {
    let mut rows = [[[0; 16]; 3]; 8];
    let mut symmetry = 0;
    while symmetry < 8 {
        rows[symmetry] = [
            by_lane!(|direction, second| first_row(symmetry, direction, second)),
            by_lane!(|direction, second| first_row(symmetry, direction, 2 + second)),
            by_lane!(|direction, second| first_row(symmetry, direction, 4 + second)),
        ];
        symmetry += 1;
    }
    rows
};

/// From `3 × down + right + 4` of a direction to its first lane.
const LANE_OF_STEP: [u8; 16] = {
    let mut lanes = [0; 16];
    let mut index = 0;
    while index < 8 {
        let (down, right) = Direction::ALL[index].offset();
        lanes[(3 * down + right + 4) as usize] = slot(Direction::ALL[index], 0).1 as u8;
        index += 1;
    }
    lanes
};

/// Fills in the rows of all directions. Returns the `Approach` from the piece's own cell.
#[inline(always)]
pub(super) fn read<S: Simd>(
    simd: S,
    maze: &Maze,
    prices: &Prices,
    symmetry: Symmetry,
    features: &mut Features,
) -> usize {
    let board = maze.board();
    let piece = maze.piece();
    let (rays, of_rays) = FinishRays::read(simd, maze);
    let zero = i16x16::splat(simd, 0);

    let inside = is_inside(maze, piece, zero + 1);
    let blocked = (constant(simd, DIRECTION_BIT) & i16::from(board.empty_around(piece))).simd_eq(0);
    let obstacles = inside.select(two_obstacles::<S, 1>(simd, board, piece), zero + 1);
    let obstacle = firsts(obstacles);
    let has_room = obstacle.simd_gt(2);
    let can_push = seconds(obstacles).simd_gt(obstacle + 1);
    // The steps to the ends of the slide and the ram; and to that of the ram of an adjacent block, with the piece's own cell beside it.
    let steps = [(obstacles - 1 - constant(simd, SECOND)).max(0), pair((obstacle - 2).max(0), zero)];

    let (approaches, distances) = rays.approaches(piece, steps[0]);
    let (other_approaches, other_distances) = rays.approaches(piece, steps[1]);
    let (gains, other_gains) = gains(simd, prices, piece, steps);
    let base = blocked.select(zero + 12, zero);
    let moves = (base + distances.simd_gt(0).select(buckets(gains), zero)) * 6 + approaches;
    let adjacent_rams = (base + other_distances.simd_gt(0).select(buckets(other_gains), zero)) * 6 + other_approaches;
    let disturbed = rays.offsets(piece, obstacle).distances().max(1).min(3) - 1;
    let ends = look_up(first_16(&LENGTH_IN_8), distances.min(15));

    let no_move = [constant(simd, NO_MOVE[0]), constant(simd, NO_MOVE[1])];
    let slides = moves * 2 + can_push.select(zero, zero + 1);
    let both_ends = blocked.select(zero + 64, zero) + firsts(ends) * 8 + ends;
    let pushed = look_up(first_16(&LENGTH_IN_7), (seconds(obstacles) - obstacle - 1).max(0).min(15));
    let room_to_push = is_inside(maze, piece, obstacle).select(pushed, zero + 7);
    let run = look_up(first_16(&LENGTH_IN_8), (obstacle - 2).max(0).min(15));
    let lengths = blocked.select(zero + 64, zero) + run * 8 + room_to_push;
    let rows = [
        inside.select(pair(slides, can_push.select(moves * 3 + disturbed, no_move[0])), no_move[0]),
        inside.select(pair(has_room.select(adjacent_rams, no_move[1]), both_ends), no_move[1]),
        pair(of_rays, inside.select(lengths, zero + (TABLES_PER_DIRECTION[5] - 1) as i16)),
    ];
    for vector in 0..3 {
        let rows = rows[vector] + constant(simd, FIRST_ROWS[symmetry.index()][vector]);
        features.rows.as_chunks_mut::<16>().0[vector] = bytemuck::cast(rows.to_array());
    }
    other_approaches[2] as usize
}

/// What the finish's rays offer.
struct FinishRays<S: Simd> {
    finish: Cell,
    /// For each lane of a direction: in the first, the farthest cell that sees the finish; in the second, its approach.
    table: [u8; 16],
    simd: S,
}

/// Where some cells lie, seen from the finish.
struct Offsets<S: Simd> {
    down: i16x16<S>,
    right: i16x16<S>,
}

impl<S: Simd> Offsets<S> {
    #[inline(always)]
    fn distances(&self) -> i16x16<S> {
        self.down.abs().max(self.right.abs())
    }
}

impl<S: Simd> FinishRays<S> {
    /// Reads the finish's rays. Also gives each direction's row in the table that describes them.
    #[inline(always)]
    fn read(simd: S, maze: &Maze) -> (Self, i16x16<S>) {
        let finish = maze.finish();
        let zero = i16x16::splat(simd, 0);
        let obstacles = two_obstacles::<S, 0>(simd, maze.board(), finish);
        let reach = firsts(obstacles);
        let is_loose = seconds(obstacles).simd_gt(reach + 1);
        let ends = is_inside(maze, finish, reach).select(is_loose.select(zero + 2, zero + 1), zero);
        let runs = reach - 1;
        let back_runs = opposites(reach) - 1;
        let approach = |approach: Approach| zero + approach as i16;
        let stopped = opposites(ends).simd_eq(2).select(approach(Approach::Loose), approach(Approach::Firm));
        let unstopped = back_runs.simd_eq(1).select(approach(Approach::AfterRam), approach(Approach::Unstopped));
        let (low, high) = pair(reach, back_runs.simd_eq(0).select(stopped, unstopped)).split();
        let rays = Self { finish, table: bytemuck::cast(low.saturating_narrow(high).to_array()), simd };
        (rays, (look_up(first_16(&LENGTH_IN_7), runs.min(15)) * 3 + ends) * 4 + back_runs.min(3))
    }

    #[inline(always)]
    fn offsets(&self, from: Cell, steps: i16x16<S>) -> Offsets<S> {
        Offsets {
            down: steps * constant(self.simd, DOWN) + (from.row() as i16 - self.finish.row() as i16),
            right: steps * constant(self.simd, RIGHT) + (from.column() as i16 - self.finish.column() as i16),
        }
    }

    /// The approaches from the cells that many steps from one, and their distances from the finish.
    #[inline(always)]
    fn approaches(&self, from: Cell, steps: i16x16<S>) -> (i16x16<S>, i16x16<S>) {
        let offsets = self.offsets(from, steps);
        let Offsets { down, right } = &offsets;
        let distances = offsets.distances();
        let aside = down.abs().min(right.abs());
        let on_ray = (aside.simd_eq(0) | aside.simd_eq(distances)) & distances.simd_gt(0);
        let lane = look_up(LANE_OF_STEP, down.max(-1).min(1) * 3 + right.max(-1).min(1) + 4);
        let cut_off = distances.simd_gt(look_up(self.table, lane));
        let approaches =
            cut_off.select(i16x16::splat(self.simd, Approach::CutOff as i16), look_up(self.table, lane + 2));
        (on_ray.select(approaches, i16x16::splat(self.simd, Approach::OnNoRay as i16)), distances)
    }
}

/// The steps from a cell to the first and the second solid cell after the `SKIPPED` nearest ones.
///
/// A line has fewer bits than a float's mantissa, so the float's exponent tells its highest one.
#[inline(always)]
fn two_obstacles<S: Simd, const SKIPPED: u32>(simd: S, board: &Board, cell: Cell) -> i16x16<S> {
    /// Solid bits are shifted in below the line, so that there is always a second one.
    const FLOOR: usize = 2;
    const EXPONENT_BIAS: i16 = 1023;
    let numbers = Board::lines_through(cell);
    let solid = !(u64x4::from_fn(simd, |axis| board.lines()[usize::from(numbers[axis])]) << FLOOR as u32);
    let bits = u64x4::load_array(
        simd,
        [cell.row(), cell.column(), cell.column(), cell.column()].map(|bit| (bit + FLOOR) as u64),
    );
    let zero = u64x4::splat(simd, 0);
    let own = u64x4::splat(simd, 1) << bits;

    let below = to_float(solid & ((own >> SKIPPED) - 1));
    let further_below = below - (below.bitcast::<u64x4<S>>() & u64::MAX << 52).bitcast::<f64x4<S>>();
    let above = solid & (zero - (own << (SKIPPED + 1)));
    let further_above = above & (above - 1);
    let floats =
        [below, to_float(above & (zero - above)), further_below, to_float(further_above & (zero - further_above))];

    let mut exponents = zero;
    for lane in 0..4 {
        exponents |= floats[lane].bitcast::<u64x4<S>>() >> 52 << (16 * lane as u32);
    }
    let bits = bits.bitcast::<i16x16<S>>();
    (exponents.bitcast::<i16x16<S>>() - i16x16::from_fn(simd, |lane| bits[lane & !3]) - EXPONENT_BIAS).abs()
}

/// Converts numbers below 2^52 to floats.
#[inline(always)]
fn to_float<S: Simd>(numbers: u64x4<S>) -> f64x4<S> {
    const SHIFT: f64 = (1u64 << 52) as f64;
    (numbers | SHIFT.to_bits()).bitcast::<f64x4<S>>() - SHIFT
}

/// The change of price that each of the steps brings. Of the second vector, only the first lanes count.
#[inline(always)]
fn gains<S: Simd>(simd: S, prices: &Prices, piece: Cell, steps: [i16x16<S>; 2]) -> (i16x16<S>, i16x16<S>) {
    let stride = constant(simd, DOWN) * Prices::ROW as i16 + constant(simd, RIGHT);
    let home = Prices::index(piece) as i16;
    let here = prices.of(piece) as i16;
    let moves = (steps[0] * stride + home).to_array();
    let adjacent_rams = (steps[1] * stride + home).to_array();
    let price = |index: i16| prices.at(usize::from(index as u16)) as i16;
    (
        i16x16::from_fn(simd, |lane| price(moves[lane])) - here,
        i16x16::from_fn(simd, |lane| if SECOND[lane] == 0 { price(adjacent_rams[lane]) } else { 0 }) - here,
    )
}

/// One more than the number of `GAIN_THRESHOLDS` reached.
#[inline(always)]
fn buckets<S: Simd>(gains: i16x16<S>) -> i16x16<S> {
    let zero = i16x16::splat(gains.simd, 0);
    let mut buckets = zero + 1;
    for step in GAIN_THRESHOLDS {
        buckets -= gains.simd_gt(step - 1).select(zero - 1, zero);
    }
    buckets
}

#[inline(always)]
fn is_inside<S: Simd>(maze: &Maze, from: Cell, steps: i16x16<S>) -> mask16x16<S> {
    let rows = steps * constant(steps.simd, DOWN) + from.row() as i16;
    let columns = steps * constant(steps.simd, RIGHT) + from.column() as i16;
    rows.min(columns).simd_gt(0) & rows.max(columns).simd_lt(maze.size() as i16 + 1)
}

/// Looks each lane's index, from 0 to 15, up in the table.
#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], indices: i16x16<S>) -> i16x16<S> {
    let table = u8x32::from_fn(indices.simd, |byte| table[byte % 16]);
    table.swizzle_dyn_within_blocks(indices.bitcast::<u8x32<S>>()).bitcast::<i16x16<S>>() & 255
}

#[inline(always)]
const fn first_16(table: &[u8; 64]) -> [u8; 16] {
    *table.first_chunk().expect("64 is more than 16")
}

#[inline(always)]
fn constant<S: Simd>(simd: S, lanes: [i16; 16]) -> i16x16<S> {
    i16x16::load_array(simd, lanes)
}

/// The first lanes of one vector with the second lanes of another.
#[inline(always)]
fn pair<S: Simd>(first: i16x16<S>, second: i16x16<S>) -> i16x16<S> {
    constant(first.simd, SECOND).simd_eq(0).select(first, second)
}

/// Each direction's first lane, in both of its lanes.
#[inline(always)]
fn firsts<S: Simd>(lanes: i16x16<S>) -> i16x16<S> {
    i16x16::from_fn(lanes.simd, |lane| lanes[lane & !2])
}

#[inline(always)]
fn seconds<S: Simd>(lanes: i16x16<S>) -> i16x16<S> {
    i16x16::from_fn(lanes.simd, |lane| lanes[lane | 2])
}

#[inline(always)]
fn opposites<S: Simd>(lanes: i16x16<S>) -> i16x16<S> {
    i16x16::from_fn(lanes.simd, |lane| lanes[lane ^ 1])
}
