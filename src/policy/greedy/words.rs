//! The fast path of `greedy` up to 5 × 5: eight games at once, with each set of cells in one word.
//!
//! One game at a time, most of a query goes on branches that follow a coin toss, and so are guessed wrong.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8, u64x8};

use super::chances::Chances;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;
use crate::maze::{Action, Deal, Direction, Played, set_bits};
use crate::policy::Limits;
use crate::policy::lanes::{LANES, LaneRng, WordMaze, narrow};

#[inline(always)]
pub(super) fn play_all<S: Simd>(simd: S, chances: Chances, deals: &[Deal], limits: Limits) -> Result<Vec<Played>> {
    let mut results = vec![Played { outcome: Outcome::Capped, actions: [0; 4], luck: None }; deals.len()];
    let mut games = Games::new(simd);
    let mut waiting = deals.iter().enumerate();
    // Which deal each lane plays, and a bit for each lane that has not run out of deals.
    let (mut indices, mut busy) = ([None::<usize>; LANES], (1 << LANES) - 1);
    let max_queries = u32::try_from(limits.max_queries).unwrap_or(u32::MAX);
    while busy != 0 {
        limits.check_stop()?;
        let over = (games.pieces.simd_eq(games.finishes) | games.queries.simd_ge(max_queries)).to_bitmask() & busy;
        if over == 0 {
            games.play_query(chances);
        }
        for lane in set_bits(over).map(|lane| lane % LANES) {
            if let Some(index) = indices[lane] {
                results[index] = games.played(lane);
            }
            match waiting.next() {
                Some((index, deal)) => {
                    indices[lane] = Some(index);
                    games.load(lane, deal);
                }
                None => busy ^= 1 << lane,
            }
        }
    }
    Ok(results)
}

/// A game in each lane. A lane with no game left keeps computing, and its results are ignored.
struct Games<S: Simd> {
    empty: u32x8<S>,
    inside: u32x8<S>,
    pieces: u32x8<S>,
    finishes: u32x8<S>,
    queries: u32x8<S>,
    actions: [u32x8<S>; 4],
    dice: LaneRng<S>,
    policy: LaneRng<S>,
}

impl<S: Simd> Games<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = u32x8::splat(simd, 0);
        let rng = LaneRng::new(simd);
        let actions = [zero; 4];
        Self { empty: zero, inside: zero, pieces: zero, finishes: zero, queries: zero, actions, dice: rng, policy: rng }
    }

    #[inline(always)]
    fn load(&mut self, lane: usize, deal: &Deal) {
        let maze = WordMaze::of(&deal.maze);
        self.empty[lane] = maze.empty;
        self.inside[lane] = maze.inside;
        self.queries[lane] = 0;
        self.pieces[lane] = 1 << maze.piece;
        self.finishes[lane] = 1 << maze.finish;
        for counts in &mut self.actions {
            counts[lane] = 0;
        }
        self.dice.load(lane, &deal.dice);
        self.policy.load(lane, &Rng::from_seed(deal.policy_seed));
    }

    #[inline(always)]
    fn played(&self, lane: usize) -> Played {
        let outcome = if self.pieces[lane] == self.finishes[lane] { Outcome::Won } else { Outcome::Capped };
        Played { outcome, actions: self.actions.map(|counts| counts[lane]), luck: None }
    }

    #[inline(always)]
    fn play_query(&mut self, chances: Chances) {
        let zero = u32x8::splat(self.empty.simd, 0);
        let (has_way, closer) = self.flood();
        let closer = has_way.select(closer, self.nearer());

        // This follows `Greedy::choose_coin`. The top bits of the dice's draw are the coin's face, and then the
        // direction.
        let exploring = is_below(self.policy.bits(), chances.explore);
        let pick = self.policy.bits();
        let draw = narrow(self.dice.bits() >> 60);
        let edits = has_way.select(zero, is_below(pick, chances.edit));
        let action = exploring.simd_eq(1).select(is_below(pick, 0.5), edits) << 1 | draw >> 3;

        let mut effects = [[zero; 2]; 8];
        let mut gains = [zero; 2];
        Direction::each(
            #[inline(always)]
            |way| {
                effects[way as usize] = self.effect(action, way);
                gains[way as usize / 4] += (effects[way as usize][0] & closer).min(1);
            },
        );
        let best_die = gains[0].simd_gt(gains[1]).select(zero, zero + 1);
        let die = exploring.simd_eq(1).select(narrow(self.policy.bits_where(exploring) >> 63), best_die);

        let direction = draw & (die << 2 | 3);
        for (way, [piece, toggled]) in (0..).zip(effects) {
            self.pieces = direction.simd_eq(way).select(piece, self.pieces);
            self.empty ^= direction.simd_eq(way).select(toggled, zero);
        }
        for (number, counts) in (0..).zip(&mut self.actions) {
            *counts += action.simd_eq(number).select(zero + 1, zero);
        }
        self.queries += 1;
    }

    /// Where the piece would end, and the cells that would gain or lose a block.
    #[inline(always)]
    fn effect(&self, action: u32x8<S>, way: Direction) -> [u32x8<S>; 2] {
        let blocks = self.inside ^ self.empty;
        let zero = u32x8::splat(action.simd, 0);
        let stops = !step(self.empty, way.opposite());
        let slid = self.ray(self.pieces, way) & stops;
        let block = action.simd_eq(Action::Ram as u32).select(step(slid, way) & blocks, zero);
        let pushed = self.ray(block, way) & stops;
        let moved = block.simd_eq(0).select(slid, step(pushed, way.opposite()));
        let edited = step(self.pieces, way) & action.simd_eq(Action::Place as u32).select(self.empty, blocks);
        let moves = action.simd_lt(Action::Place as u32);
        [moves.select(moved, self.pieces), moves.select(block ^ pushed, edited)]
    }

    /// Extends the cells in a direction for as long as the next cells are empty.
    #[inline(always)]
    fn ray(&self, mut cells: u32x8<S>, way: Direction) -> u32x8<S> {
        for _ in 1..WordMaze::MAX_SIZE {
            cells |= step(cells, way) & self.empty;
        }
        cells
    }

    /// Does the search of `Flood::closer`. Gives whether there is a way, and the cells that are closer than the piece.
    #[inline(always)]
    fn flood(&self) -> (mask32x8<S>, u32x8<S>) {
        let mut reached = self.finishes & self.empty;
        loop {
            let mut next = reached;
            Direction::each(
                #[inline(always)]
                |way| next |= self.ray(reached & !step(self.empty, way), way),
            );
            let has_way = (next & self.pieces).simd_ne(0);
            if (has_way | next.simd_eq(reached)).all_true() {
                return (has_way, reached);
            }
            reached = has_way.select(reached, next);
        }
    }

    /// The cells that are fewer king's moves from the finish than the piece is.
    #[inline(always)]
    fn nearer(&self) -> u32x8<S> {
        let mut square = self.finishes;
        for _ in 2..WordMaze::MAX_SIZE {
            let wide = (square | square << 1 | square >> 1) & self.inside;
            let next = wide | step(wide, Direction::North) | step(wide, Direction::South);
            square = (next & self.pieces).simd_eq(0).select(next, square);
        }
        square
    }
}

#[inline(always)]
fn step<S: Simd>(cells: u32x8<S>, way: Direction) -> u32x8<S> {
    let (down, right) = way.offset();
    let bits = down * WordMaze::ROW as isize + right;
    if bits < 0 { cells >> -bits as u32 } else { cells << bits as u32 }
}

/// Gives 1 in the lanes where `Rng::fraction` would turn these bits into a number below `chance`, and 0 elsewhere.
#[inline(always)]
fn is_below<S: Simd>(bits: u64x8<S>, chance: f64) -> u32x8<S> {
    narrow(((bits >> 11) - (chance * (1u64 << 53) as f64).ceil() as u64) >> 63)
}
