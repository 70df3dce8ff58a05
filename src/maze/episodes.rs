//! Many games that are stepped together, each of which is followed by another.

use super::compact::CompactMaze;
use super::observation::PLANES;
use super::{Action, Deal, Decision, Direction, Draw, Maze};
use crate::base::streams::Rng;

/// What the last step did to one of the [`Environments`](crate::Environments).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// So many copies of one game.
    pub fn new(count: usize, deal: &Deal, max_queries: u64) -> Self {
        match deal.maze.size() <= CompactMaze::LARGEST {
            true => Self::Compact(vec![Episode::new(deal, max_queries); count]),
            false => Self::Plain(vec![Episode::new(deal, max_queries); count]),
        }
    }

    pub fn start(&mut self, index: usize, deal: &Deal, max_queries: u64) {
        match self {
            Self::Compact(episodes) => episodes[index] = Episode::new(deal, max_queries),
            Self::Plain(episodes) => episodes[index] = Episode::new(deal, max_queries),
        }
    }

    /// Makes a query in each game that is not over, and lists those that are.
    pub fn step(&mut self, decisions: &[Decision], statuses: &mut [EpisodeStatus], over: &mut Vec<usize>) {
        match self {
            Self::Compact(episodes) => step(episodes, decisions, statuses, over),
            Self::Plain(episodes) => step(episodes, decisions, statuses, over),
        }
    }

    pub fn observe(&self, size: usize, out: &mut [u8]) {
        // With the size a constant, the rows are unrolled and need no checks of bounds.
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
        Self { dice: deal.dice.clone(), queries_left: max_queries, position: P::of(&deal.maze) }
    }

    #[inline(always)]
    fn query(&mut self, decision: Decision) -> EpisodeStatus {
        let draw = Draw(self.dice.bits());
        let action = draw.toss(decision.coin());
        self.position.act(action, draw.roll(decision.die(action)));
        self.queries_left -= 1;
        match self.queries_left {
            _ if self.position.is_won() => EpisodeStatus::Won,
            0 => EpisodeStatus::Capped,
            _ => EpisodeStatus::Playing,
        }
    }
}

fn step<P: Position>(
    episodes: &mut [Episode<P>],
    decisions: &[Decision],
    statuses: &mut [EpisodeStatus],
    over: &mut Vec<usize>,
) {
    for (index, ((episode, &decision), status)) in episodes.iter_mut().zip(decisions).zip(statuses).enumerate() {
        match status.is_over() {
            true => over.push(index),
            false => *status = episode.query(decision),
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

/// What the two forms of a position have in common.
pub(crate) trait Position {
    fn of(maze: &Maze) -> Self;
    fn act(&mut self, action: Action, direction: Direction);
    fn is_won(&self) -> bool;
    fn observe_over_zeros(&self, size: usize, out: &mut [u8]);
}

macro_rules! position {
    ($form:ty, $of:expr) => {
        impl Position for $form {
            fn of(maze: &Maze) -> Self {
                $of(maze)
            }

            #[inline(always)]
            fn act(&mut self, action: Action, direction: Direction) {
                self.act(action, direction);
            }

            #[inline(always)]
            fn is_won(&self) -> bool {
                self.is_won()
            }

            #[inline(always)]
            fn observe_over_zeros(&self, size: usize, out: &mut [u8]) {
                self.observe_over_zeros(size, out);
            }
        }
    };
}
position!(Maze, Maze::clone);
position!(CompactMaze, CompactMaze::new);
