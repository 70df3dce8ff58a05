//! Many games that are stepped together, for reinforcement learning. A game that ends is replaced by a new one.

use serde::{Deserialize, Serialize};

use super::compact::CompactMaze;
use super::observation::PLANES;
use super::position::Position;
use super::{Action, Deal, Decision, Direction, Draw, Maze};
use crate::base::streams::Rng;

/// What the last step did to one of the [`Environments`](crate::Environments).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EpisodeStatus {
    /// It dealt a game, and made no query.
    Dealt,
    /// It made a query, and the game goes on.
    Playing,
    /// It made the query that won.
    Won,
    /// It made the last query that `max_queries` allows, and did not win.
    Capped,
}

impl EpisodeStatus {
    /// Whether the game is won or capped.
    #[inline]
    pub fn is_over(self) -> bool {
        matches!(self, Self::Won | Self::Capped)
    }
}

/// What the coin and the die of one query showed.
type Throws = (Action, Direction);

/// The games under way, all on boards of one size.
#[derive(Clone)]
pub(crate) enum Episodes {
    Compact(Vec<Episode<CompactMaze>>),
    Plain(Vec<Episode<Maze>>),
}

#[derive(Clone)]
pub(crate) struct Episode<P> {
    dice: Rng,
    queries_left: u64,
    position: P,
}

impl Episodes {
    /// Starts `count` copies of one game.
    pub fn new(count: usize, deal: &Deal, max_queries: u64) -> Self {
        if deal.maze.size() <= CompactMaze::LARGEST {
            Self::Compact(vec![Episode::new(deal, max_queries); count])
        } else {
            Self::Plain(vec![Episode::new(deal, max_queries); count])
        }
    }

    /// Replaces the game at `index` by one that goes on from the deal's position and dice.
    pub fn start(&mut self, index: usize, deal: &Deal, queries_left: u64) {
        match self {
            Self::Compact(episodes) => episodes[index] = Episode::new(deal, queries_left),
            Self::Plain(episodes) => episodes[index] = Episode::new(deal, queries_left),
        }
    }

    /// The dice of the game at `index` as they are now, and the queries that it has left.
    pub fn remainder(&self, index: usize) -> (&Rng, u64) {
        match self {
            Self::Compact(episodes) => (&episodes[index].dice, episodes[index].queries_left),
            Self::Plain(episodes) => (&episodes[index].dice, episodes[index].queries_left),
        }
    }

    /// Makes a query in each game that is still going, and adds the indexes of the other games to `over`.
    pub fn step(
        &mut self,
        decisions: &[Decision],
        statuses: &mut [EpisodeStatus],
        throws: &mut [Option<Throws>],
        over: &mut Vec<usize>,
    ) {
        match self {
            Self::Compact(episodes) => step(episodes, decisions, statuses, throws, over),
            Self::Plain(episodes) => step(episodes, decisions, statuses, throws, over),
        }
    }

    pub fn observe(&self, size: usize, out: &mut [u8]) {
        // A constant size lets the compiler unroll the rows and drop the bounds checks.
        match (self, size) {
            (Self::Compact(episodes), 3) => observe(episodes, 3, out),
            (Self::Compact(episodes), 4) => observe(episodes, 4, out),
            (Self::Compact(episodes), 5) => observe(episodes, 5, out),
            (Self::Compact(episodes), _) => observe(episodes, CompactMaze::LARGEST, out),
            (Self::Plain(episodes), _) => observe(episodes, size, out),
        }
    }
}

impl<P: Position> Episode<P> {
    fn new(deal: &Deal, max_queries: u64) -> Self {
        Self { dice: deal.dice.clone(), queries_left: max_queries, position: P::new(&deal.maze) }
    }

    #[inline(always)]
    fn query(&mut self, decision: Decision, throws: &mut Option<Throws>) -> EpisodeStatus {
        let draw = Draw(self.dice.bits());
        let action = draw.toss(decision.coin());
        let direction = draw.roll(decision.die(action));
        *throws = Some((action, direction));
        self.position.act(action, direction);
        self.queries_left -= 1;
        if self.position.is_won() {
            EpisodeStatus::Won
        } else if self.queries_left == 0 {
            EpisodeStatus::Capped
        } else {
            EpisodeStatus::Playing
        }
    }
}

fn step<P: Position>(
    episodes: &mut [Episode<P>],
    decisions: &[Decision],
    statuses: &mut [EpisodeStatus],
    throws: &mut [Option<Throws>],
    over: &mut Vec<usize>,
) {
    let results = statuses.iter_mut().zip(throws);
    for (index, ((episode, &decision), (status, throws))) in episodes.iter_mut().zip(decisions).zip(results).enumerate()
    {
        if status.is_over() {
            over.push(index);
        } else {
            *status = episode.query(decision, throws);
        }
    }
}

#[inline(always)]
fn observe<P: Position>(episodes: &[Episode<P>], size: usize, out: &mut [u8]) {
    for (episode, out) in episodes.iter().zip(out.chunks_exact_mut(PLANES * size * size)) {
        out.fill(0);
        episode.position.observe_over_zeros(size, out);
    }
}
