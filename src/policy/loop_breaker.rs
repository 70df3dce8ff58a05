//! Noticing that a game is going round in circles.
//!
//! Deterministic play on an approximate model can loop for ever. The cure is a burst of random play. Bursts have
//! no longest length and keep coming, and random play can win from any position, so every game ends.

use super::{Parameter, Settings};
use crate::base::streams::{Rng, mix};
use crate::maze::Maze;

/// A burst starts at least this often, for loops too long to be recognised.
const MOST_QUERIES_BETWEEN_BURSTS: u32 = 2000;
/// Staying on one cell for this many queries counts as coming back to it.
const QUERIES_PER_STAY: u32 = 16;

pub(crate) const PATIENCE: u16 = 12;

pub(crate) fn patience() -> Parameter {
    let about = "How often the same position may come up before a short burst of random play";
    Parameter::integer("patience", PATIENCE.into(), [1, 1000], about)
}

#[derive(Clone, Copy, Default)]
struct Visits {
    /// Part of the position's hash.
    position: u16,
    count: u16,
}

#[derive(Clone)]
pub(crate) struct LoopBreaker {
    patience: u16,
    recent: [Visits; 256],
    /// The index in `recent` of the position in which the piece reached its cell.
    arrival: u8,
    /// The queries since the piece reached its cell, and since the last burst began.
    stay: u32,
    since_burst: u32,
    playing_randomly: bool,
}

impl LoopBreaker {
    pub fn new(patience: u16) -> Self {
        Self {
            patience,
            recent: [Visits::default(); 256],
            arrival: 0,
            stay: 0,
            since_burst: 0,
            playing_randomly: false,
        }
    }

    pub fn from_settings(settings: &Settings) -> Self {
        Self::new(settings.integer("patience") as u16)
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.patience);
    }

    /// Must be called once in every query. The piece `has_arrived` if it was on another cell in the last query.
    #[inline]
    pub fn should_play_randomly(&mut self, maze: &Maze, has_arrived: bool, rng: &mut Rng) -> bool {
        self.stay += 1;
        self.since_burst += 1;
        if has_arrived {
            self.arrive(maze);
        }
        let stalled = self.stay.is_multiple_of(QUERIES_PER_STAY) && self.count_visit();
        if stalled || self.since_burst >= MOST_QUERIES_BETWEEN_BURSTS {
            self.playing_randomly = true;
            self.since_burst = 0;
        } else if self.playing_randomly {
            self.playing_randomly = rng.below(4) > 0;
        }
        self.playing_randomly
    }

    #[inline]
    fn arrive(&mut self, maze: &Maze) {
        let piece = (maze.piece().row() << 8 | maze.piece().column()) as u64;
        let rows = (1..=maze.size()).map(|row| maze.board().empty_in_row(row));
        let hash = mix(rows.fold(piece, |hash, row| hash.rotate_left(11).wrapping_add(row)));
        self.arrival = hash as u8;
        self.stay = 0;
        let visits = &mut self.recent[usize::from(self.arrival)];
        let position = (hash >> 8) as u16;
        if visits.position != position {
            *visits = Visits { position, count: 0 };
        }
    }

    /// Counts a visit to the position of the last arrival, and returns whether it has had more than `patience`.
    fn count_visit(&mut self) -> bool {
        let visits = &mut self.recent[usize::from(self.arrival)];
        visits.count = visits.count.saturating_add(1);
        visits.count > self.patience
    }
}
