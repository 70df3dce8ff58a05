//! The fast path of `random`: eight games at once, one in each lane of a vector.
//!
//! Random actions defeat branch prediction, and each query of a game waits for the last. So all four actions are
//! one formula here. Random play never looks at the board, which lets its throws be drawn a spell ahead.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8, u64x8};

use crate::error::Result;
use crate::maze::{Action, Board, Cell, Coin, Deal, Die, Direction, Draw, Outcome, Played};
use crate::policy::Limits;
use crate::streams::Rng;

const LANES: usize = 8;
/// The queries that one draw of the policy's stream decides.
const SPELL: usize = 32;

/// A cell as the numbers of its column, row and two diagonals among a board's `Lines`, a byte each.
///
/// The bytes are linear in row and column, so a move is one addition. The first two are also, modulo 64, the
/// cell's bit in its other lines and in its column.
type Place = u32;

const DOWN: Place = u32::from_le_bytes([0, 1, 1, 1]);
const RIGHT: Place = u32::from_le_bytes([1, 0, 0, 1]) - (1 << 16);

fn place(cell: Cell) -> Place {
    u32::from_le_bytes(Board::lines_through(cell))
}

/// A copy of `Board::lines`.
struct Lines([u64; 256]);

impl Lines {
    #[inline(always)]
    fn toggle(&mut self, place: Place) {
        let [column, row, falling, rising] = place.to_le_bytes();
        self.0[usize::from(column)] ^= 1u64.wrapping_shl(row.into());
        for line in [row, falling, rising] {
            self.0[usize::from(line)] ^= 1u64.wrapping_shl(column.into());
        }
    }
}

/// By the top four bits of the dice's draw and the policy's two flips: what a step adds to a place, and then a byte
/// each for the shifts that bring out its line and its bit, whether it runs towards higher bits, and the action.
const THROWS: [[u32; 2]; 64] = {
    let mut throws = [[0; 2]; 64];
    let mut index = 0;
    while index < 64 {
        let draw = Draw((index as u64 >> 2) << 60);
        let (action, direction) = (draw.toss(Coin::ALL[index & 1]), draw.roll(Die::ALL[index >> 1 & 1]));
        let ((down, right), way) = (Direction::offset(direction), direction as usize);
        let shifts = ([0, 0, 8, 8, 16, 24, 24, 16][way], if way < 2 { 8 } else { 0 });
        throws[index] = [
            DOWN.wrapping_mul(down as u32).wrapping_add(RIGHT.wrapping_mul(right as u32)),
            u32::from_le_bytes([shifts.0, shifts.1, way as u8 % 2, action as u8]),
        ];
        index += 1;
    }
    throws
};

/// A game under way.
struct Seat {
    /// Which of the deals it is.
    index: usize,
    dice: Rng,
    policy: Rng,
    played: Played,
}

struct Lanes {
    seats: [Option<Seat>; LANES],
    boards: [Lines; LANES],
    sizes: [u32; LANES],
    pieces: [Place; LANES],
    finishes: [Place; LANES],
    /// How many queries of this spell each game may use: 0 in an idle lane.
    allowances: [u32; LANES],
    steps: [[u32; LANES]; SPELL],
    codes: [[u32; LANES]; SPELL],
}

const UNPLAYED: Played = Played { outcome: Outcome::Capped, actions: [0; 4], luck: None };

#[inline(always)]
pub(super) fn play_all<S: Simd>(simd: S, deals: &[Deal], limits: Limits) -> Result<Vec<Played>> {
    let mut results = vec![UNPLAYED; deals.len()];
    let mut waiting = deals.iter().enumerate();
    let mut lanes = Lanes {
        seats: Default::default(),
        boards: [const { Lines([0; 256]) }; LANES],
        sizes: [0; LANES],
        pieces: [0; LANES],
        finishes: [0; LANES],
        allowances: [0; LANES],
        steps: [[0; LANES]; SPELL],
        codes: [[0; LANES]; SPELL],
    };
    loop {
        limits.check_stop()?;
        for lane in 0..LANES {
            if lanes.seats[lane].is_none()
                && let Some((index, deal)) = waiting.next()
            {
                lanes.seat(lane, index, deal);
            }
            lanes.draw_spell(lane, limits.max_queries);
        }
        if lanes.seats.iter().all(Option::is_none) {
            return Ok(results);
        }
        for (lane, counts) in lanes.play_spell(simd).into_iter().enumerate() {
            let Some(Seat { index, played, .. }) = &mut lanes.seats[lane] else { continue };
            played.actions.iter_mut().zip(counts.to_le_bytes()).for_each(|(all, these)| *all += u32::from(these));
            if lanes.pieces[lane] == lanes.finishes[lane] {
                played.outcome = Outcome::Won;
            }
            if played.outcome == Outcome::Won || played.queries() >= limits.max_queries {
                results[*index] = *played;
                lanes.seats[lane] = None;
            }
        }
    }
}

impl Lanes {
    #[inline(always)]
    fn seat(&mut self, lane: usize, index: usize, deal: &Deal) {
        let maze = &deal.maze;
        self.boards[lane].0 = *maze.board().lines();
        (self.sizes[lane], self.pieces[lane], self.finishes[lane]) =
            (maze.size() as u32, place(maze.piece()), place(maze.finish()));
        self.seats[lane] =
            Some(Seat { index, dice: deal.dice.clone(), policy: Rng::from_seed(deal.policy_seed), played: UNPLAYED });
    }

    #[inline(always)]
    fn draw_spell(&mut self, lane: usize, max_queries: u64) {
        self.allowances[lane] = 0;
        let Some(seat) = &mut self.seats[lane] else { return };
        self.allowances[lane] = (max_queries - seat.played.queries()).min(SPELL as u64) as u32;
        let (mut dice, mut flips) = (seat.dice.clone(), seat.policy.bits());
        for (steps, codes) in self.steps.iter_mut().zip(&mut self.codes) {
            [steps[lane], codes[lane]] = THROWS[(dice.bits() >> 60 << 2 | flips & 3) as usize];
            flips >>= 2;
        }
        seat.dice = dice;
    }

    /// Returns each lane's count of each action, a byte apiece.
    #[inline(always)]
    fn play_spell<S: Simd>(&mut self, simd: S) -> [u32; LANES] {
        let load = |lanes: [u32; LANES]| u32x8::load_array(simd, lanes);
        let (sizes, finishes, allowances) = (load(self.sizes), load(self.finishes), load(self.allowances));
        let (zero, mut pieces) = (u32x8::splat(simd, 0), load(self.pieces));
        let mut counts = zero;
        for query in 0..SPELL {
            let (step, code) = (load(self.steps[query]), load(self.codes[query]));
            let playing = pieces.simd_ne(finishes) & allowances.simd_gt(query as u32);
            let action = code >> 24;
            counts += playing.select((zero + 1) << (action << 3), zero);
            let moves = playing & action.simd_lt(Action::Place as u32);
            let rams = playing & action.simd_eq(Action::Ram as u32);

            let [slid, pushed] = self.free_runs(simd, pieces, code);
            let first = pieces + step * (moves.select(slid, zero) + 1);
            let last = first + step * rams.select(pushed, zero);
            pieces = last - step;

            let inside = ((first & 63) - 1).simd_lt(sizes) & ((first >> 8 & 63) - 1).simd_lt(sizes);
            let edits = playing & !moves & inside & (slid.simd_eq(0) ^ action.simd_eq(Action::Place as u32));
            let shifts = first.simd_ne(last);
            self.toggle([edits | shifts, shifts], [first, last]);
        }
        self.pieces = pieces.to_array();
        counts.to_array()
    }

    /// The empty cells before each piece's first obstacle, and between that and the next.
    #[inline(always)]
    fn free_runs<S: Simd>(&self, simd: S, pieces: u32x8<S>, code: u32x8<S>) -> [u32x8<S>; 2] {
        let numbers = (pieces >> (code & 255)).to_array();
        let mut lines = [0; LANES];
        for (line, (board, number)) in lines.iter_mut().zip(self.boards.iter().zip(numbers)) {
            *line = board.0[usize::from(number as u8)];
        }
        let lines = u64x8::load_array(simd, lines);
        let (bit, upwards) = (pieces >> (code >> 8 & 255) & 63, code >> 16 & 1);
        let passed = widen(upwards.simd_eq(1).select(bit + 1, (bit ^ 63) + 1) & 63);
        let ahead = widen(upwards).simd_eq(1).select(lines, lines.reverse_bits()) >> passed;
        let slid = (ahead & !(ahead + 1)).count_ones();
        let beyond = ahead >> (slid + 1);
        [narrow(slid), narrow((beyond & !(beyond + 1)).count_ones())]
    }

    #[inline(always)]
    fn toggle<S: Simd>(&mut self, wanted: [mask32x8<S>; 2], places: [u32x8<S>; 2]) {
        let places = [places[0].to_array(), places[1].to_array()];
        let mut wanted = wanted[0].to_bitmask() | wanted[1].to_bitmask() << LANES;
        while wanted != 0 {
            let index = wanted.trailing_zeros() as usize % (2 * LANES);
            self.boards[index % LANES].toggle(places.as_flattened()[index]);
            wanted &= wanted - 1;
        }
    }
}

#[inline(always)]
fn widen<S: Simd>(lanes: u32x8<S>) -> u64x8<S> {
    let (low, high) = lanes.widen();
    low.combine(high)
}

#[inline(always)]
fn narrow<S: Simd>(lanes: u64x8<S>) -> u32x8<S> {
    let (low, high) = lanes.split();
    low.narrow(high)
}
