//! The fast path of `random`: two games at once, each without a branch.
//!
//! Random actions defeat branch prediction, and each query of one game waits for the last. So all four actions are
//! one formula here, and the processor fills the waits of one game with the other's work.

use std::hint::select_unpredictable as select;

use crate::error::Result;
use crate::maze::{Action, Cell, Coin, Deal, Die, Direction, Draw, Outcome, Played};
use crate::policy::Limits;
use crate::streams::Rng;

/// A cell as the numbers of its column, row and two diagonals in `Lane::lines`, a byte each.
///
/// The bytes are linear in row and column, so a move is one addition. The first two are also, modulo 64, the
/// cell's bit in its other lines and in its column.
type Place = u32;

const ORIGIN: Place = u32::from_le_bytes([128, 0, 83, 170]);
const DOWN: Place = u32::from_le_bytes([0, 1, 1, 1]);
const RIGHT: Place = u32::from_le_bytes([1, 0, 0, 1]) - (1 << 16);

fn place(cell: Cell) -> Place {
    ORIGIN + cell.row() as u32 * DOWN + cell.column() as u32 * RIGHT
}

/// For each direction: what a step adds to a place, and the shifts that bring out the line and the bit.
const COURSES: [(Place, u8, u8); 8] = {
    let mut courses = [(0, 0, 0); 8];
    let mut way = 0;
    while way < 8 {
        let (down, right) = Direction::ALL[way].offset();
        let step = DOWN.wrapping_mul(down as u32).wrapping_add(RIGHT.wrapping_mul(right as u32));
        courses[way] = (step, [0, 0, 8, 8, 16, 24, 24, 16][way], if way < 2 { 8 } else { 0 });
        way += 1;
    }
    courses
};

/// The queries that one draw of the policy's stream decides.
const QUERIES_PER_DRAW: u64 = 32;

struct Lane {
    /// Which of the deals this is.
    index: usize,
    /// A set bit is an empty cell.
    lines: [u64; 256],
    /// The rows of an empty board, which tell a block from the edge.
    inside: [u64; 64],
    piece: Place,
    finish: Place,
    dice: Rng,
    policy: Rng,
    flips: u64,
    queries: u64,
    actions: [u32; 4],
}

impl Lane {
    #[inline(always)]
    fn new(index: usize, deal: &Deal) -> Self {
        let (maze, size) = (&deal.maze, deal.maze.size());
        let mut lane = Self {
            index,
            lines: [0; 256],
            inside: [0; 64],
            piece: place(maze.piece()),
            finish: place(maze.finish()),
            dice: deal.dice.clone(),
            policy: Rng::from_seed(deal.policy_seed),
            flips: 0,
            queries: 0,
            actions: [0; 4],
        };
        for row in 1..=size {
            lane.inside[row] = (2 << size) - 2;
            for cell in (1..=size).map(|column| Cell::new(row, column)) {
                lane.toggle_if(maze.board().is_empty(cell), place(cell));
            }
        }
        lane
    }

    #[inline(always)]
    fn toggle_if(&mut self, condition: bool, place: Place) {
        let [column, row, falling, rising] = place.to_le_bytes();
        let across = u64::from(condition).wrapping_shl(column.into());
        self.lines[usize::from(column)] ^= u64::from(condition).wrapping_shl(row.into());
        self.lines[usize::from(row)] ^= across;
        self.lines[usize::from(falling)] ^= across;
        self.lines[usize::from(rising)] ^= across;
    }

    #[inline(always)]
    fn query(&mut self) {
        if self.queries.is_multiple_of(QUERIES_PER_DRAW) {
            self.flips = self.policy.bits();
        }
        let draw = Draw(self.dice.bits());
        let action = draw.toss(Coin::ALL[self.flips as usize & 1]);
        let way = draw.roll(Die::ALL[self.flips as usize >> 1 & 1]) as usize;
        self.flips >>= 2;
        self.queries += 1;
        self.actions[action as usize] += 1;

        let (step, line_shift, bit_shift) = COURSES[way];
        let (line, bit) = (self.lines[usize::from((self.piece >> line_shift) as u8)], self.piece >> bit_shift);
        let (above, below) = (line.wrapping_shr(bit) >> 1, line.wrapping_shl(bit.wrapping_neg()));
        let upwards = way % 2 == 1;
        let slid = select(upwards, above.trailing_ones(), below.leading_ones());
        let pushed =
            select(upwards, above.wrapping_shr(slid + 1).trailing_ones(), below.wrapping_shl(slid + 1).leading_ones());

        let (moves, rams) = (action.coin() == Coin::Move, action == Action::Ram);
        let first = self.piece.wrapping_add(step.wrapping_mul(select(moves, slid, 0) + 1));
        let last = first.wrapping_add(step.wrapping_mul(select(rams, pushed, 0)));
        let inside = self.inside[(first >> 8) as usize % 64].wrapping_shr(first) & 1 == 1;
        let edits = !moves & inside & ((slid > 0) == (action == Action::Place));
        // A ram that moves nothing toggles one cell twice.
        self.toggle_if(rams | edits, first);
        self.toggle_if(rams, last);
        self.piece = last.wrapping_sub(step);
    }

    #[inline(always)]
    fn is_playing(&self, until: u64) -> bool {
        (self.piece != self.finish) & (self.queries < until)
    }

    /// How far to play before looking at the stop flag again.
    fn next_pause(&self, limits: Limits) -> u64 {
        limits.max_queries.min(self.queries + (1 << 16))
    }

    fn played(&self) -> Played {
        let outcome = if self.piece == self.finish { Outcome::Won } else { Outcome::Capped };
        Played { outcome, actions: self.actions, luck: None }
    }
}

#[inline(always)]
pub(super) fn play_all(deals: &[Deal], limits: Limits) -> Result<Vec<Played>> {
    let mut played = vec![Played { outcome: Outcome::Capped, actions: [0; 4], luck: None }; deals.len()];
    let mut waiting = deals.iter().enumerate();
    let mut lanes = [None, None];
    loop {
        limits.check_stop()?;
        for slot in &mut lanes {
            if let Some(lane) = slot.as_ref().filter(|lane: &&Lane| !lane.is_playing(limits.max_queries)) {
                played[lane.index] = lane.played();
                *slot = None;
            }
            if slot.is_none()
                && let Some((index, deal)) = waiting.next()
            {
                *slot = Some(Lane::new(index, deal));
            }
        }
        match &mut lanes {
            [Some(one), Some(other)] => {
                let pauses = [one.next_pause(limits), other.next_pause(limits)];
                while one.is_playing(pauses[0]) & other.is_playing(pauses[1]) {
                    one.query();
                    other.query();
                }
            }
            [Some(last), None] | [None, Some(last)] => {
                let pause = last.next_pause(limits);
                while last.is_playing(pause) {
                    last.query();
                }
            }
            [None, None] => return Ok(played),
        }
    }
}
