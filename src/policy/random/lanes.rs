//! The fast path of `random`: eight games at once, one in each lane of a vector.
//!
//! Random actions defeat branch prediction, and each query of a game waits for the last. So all four actions are
//! one formula here. Random play never looks at the board, which lets its throws be drawn a chunk of queries ahead.

use std::iter::Enumerate;
use std::slice::Iter;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::throws::Throws;
use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;
use crate::maze::{Deal, Maze, Played};
use crate::policy::Limits;
use crate::policy::lanes::{LANES, LaneRng};

/// The queries that one draw of the policy's stream decides.
const CHUNK: usize = 32;

/// A board in each lane.
pub(super) trait LaneBoards<S: Simd> {
    fn new(simd: S) -> Self;

    fn load(&mut self, lane: usize, maze: &Maze);

    fn unwon(&self) -> mask32x8<S>;

    /// Plays the branch-free part of a query in the lanes that are `playing`.
    fn act(&mut self, throws: Throws<S>, playing: mask32x8<S>);

    /// Finishes the last query with the part that needs branches.
    fn complete(&mut self) {}
}

/// A game under way.
struct LaneGame {
    /// Which of the deals it is.
    index: usize,
    policy: Rng,
    played: Played,
}

struct GameLanes<S: Simd, B> {
    simd: S,
    games: [Option<LaneGame>; LANES],
    boards: B,
    dice: LaneRng<S>,
    throws: [Throws<S>; CHUNK],
    /// How many queries of this chunk each game may use: 0 in an idle lane.
    allowances: [u32; LANES],
    /// This chunk's count of each action, a byte apiece.
    counts: u32x8<S>,
}

const UNPLAYED: Played = Played { outcome: Outcome::Capped, actions: [0; 4], luck: None };
/// The second set of lanes takes no games when fewer are left, so that only one runs half empty at the end.
const FEWEST_FOR_TWO: usize = 4 * LANES;

/// Two sets of lanes take turns. One changes its blocks, by branches that are often guessed wrong, while the other's
/// arithmetic is under way.
#[inline(always)]
pub(super) fn play_all<S: Simd, B: LaneBoards<S>>(simd: S, deals: &[Deal], limits: Limits) -> Result<Vec<Played>> {
    let mut results = vec![UNPLAYED; deals.len()];
    let mut waiting = deals.iter().enumerate();
    let (mut first, mut second) = (GameLanes::<S, B>::new(simd), GameLanes::<S, B>::new(simd));
    loop {
        limits.check_stop()?;
        let first_plays = first.begin_chunk(&mut waiting, 1, limits.max_queries);
        let second_plays = second.begin_chunk(&mut waiting, FEWEST_FOR_TWO, limits.max_queries);
        if !first_plays && !second_plays {
            return Ok(results);
        }
        for query in 0..CHUNK {
            if first_plays {
                first.act(query);
            }
            second.boards.complete();
            if second_plays {
                second.act(query);
            }
            first.boards.complete();
        }
        second.boards.complete();
        first.end_chunk(&mut results, limits.max_queries);
        second.end_chunk(&mut results, limits.max_queries);
    }
}

impl<S: Simd, B: LaneBoards<S>> GameLanes<S, B> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = u32x8::splat(simd, 0);
        Self {
            simd,
            games: Default::default(),
            boards: B::new(simd),
            dice: LaneRng::new(simd),
            throws: [Throws { actions: zero, directions: zero }; CHUNK],
            allowances: [0; LANES],
            counts: zero,
        }
    }

    /// Fills idle lanes while at least `fewest` games are waiting, and throws the dice. Returns whether any lane plays.
    #[inline(always)]
    fn begin_chunk(&mut self, waiting: &mut Enumerate<Iter<Deal>>, fewest: usize, max_queries: u64) -> bool {
        let mut flips = [0; LANES];
        for (lane, flips) in flips.iter_mut().enumerate() {
            if self.games[lane].is_none()
                && waiting.len() >= fewest
                && let Some((index, deal)) = waiting.next()
            {
                self.boards.load(lane, &deal.maze);
                self.dice.load(lane, &deal.dice);
                self.games[lane] = Some(LaneGame { index, policy: Rng::from_seed(deal.policy_seed), played: UNPLAYED });
            }
            self.allowances[lane] = 0;
            if let Some(LaneGame { policy, played, .. }) = &mut self.games[lane] {
                *flips = policy.bits();
                self.allowances[lane] = (max_queries - played.queries()).min(CHUNK as u64) as u32;
            }
        }
        let plays = self.games.iter().any(Option::is_some);
        if plays {
            Throws::draw(self.simd, &mut self.dice, flips, &mut self.throws);
            self.counts = u32x8::splat(self.simd, 0);
        }
        plays
    }

    #[inline(always)]
    fn end_chunk(&mut self, results: &mut [Played], max_queries: u64) {
        let unwon = self.boards.unwon().to_bitmask();
        for (lane, counts) in self.counts.to_array().into_iter().enumerate() {
            let Some(LaneGame { index, played, .. }) = &mut self.games[lane] else { continue };
            for (total, count) in played.actions.iter_mut().zip(counts.to_le_bytes()) {
                *total += u32::from(count);
            }
            if unwon >> lane & 1 == 0 {
                played.outcome = Outcome::Won;
            }
            if played.outcome == Outcome::Won || played.queries() >= max_queries {
                results[*index] = *played;
                self.games[lane] = None;
            }
        }
    }

    /// Plays a query, except for the part that `LaneBoards::complete` does.
    #[inline(always)]
    fn act(&mut self, query: usize) {
        let throws = self.throws[query];
        let zero = u32x8::splat(self.simd, 0);
        let playing = self.boards.unwon() & u32x8::load_array(self.simd, self.allowances).simd_gt(query as u32);
        self.counts += playing.select((zero + 1) << (throws.actions << 3), zero);
        self.boards.act(throws, playing);
    }
}
