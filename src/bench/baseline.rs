//! The unit of speed: random play on a plain grid of bytes, written the obvious way.

use std::hint::black_box;
use std::time::Instant;

use crate::base::streams::mix;

const STRIDE: usize = 42;
const OFFSETS: [isize; 8] = {
    let row = STRIDE as isize;
    [-row, row, -1, 1, -row - 1, -row + 1, row - 1, row + 1]
};

#[derive(Clone, Copy, PartialEq)]
enum Square {
    Empty,
    Block,
    Outside,
}

/// Its length is a power of two, so that a mask can stand in for bounds checks.
struct Grid([Square; 2048]);

impl Grid {
    fn at(&mut self, index: isize) -> &mut Square {
        &mut self.0[index as usize % 2048]
    }

    fn end_of_slide(&mut self, mut index: isize, offset: isize) -> isize {
        while *self.at(index + offset) == Square::Empty {
            index += offset;
        }
        index
    }

    /// Returns where the piece ends. Three bits of the draw pick the action and die, and three more the direction.
    fn query(&mut self, piece: isize, draw: u64) -> isize {
        let offset = OFFSETS[(draw >> 3 & (draw & 4 | 3)) as usize];
        if draw & 2 != 0 {
            let adjacent = self.at(piece + offset);
            let edited = if draw & 1 == 0 { Square::Block } else { Square::Empty };
            *adjacent = if *adjacent == Square::Outside { Square::Outside } else { edited };
            return piece;
        }
        if draw & 1 == 0 {
            return self.end_of_slide(piece, offset);
        }
        let stop = self.end_of_slide(piece, offset);
        if (*self.at(stop + offset) != Square::Block) | (*self.at(stop + 2 * offset) != Square::Empty) {
            return stop;
        }
        let landing = self.end_of_slide(stop + offset, offset);
        *self.at(stop + offset) = Square::Empty;
        *self.at(landing) = Square::Block;
        landing - offset
    }
}

/// Plays a game on a board with a block on every fifth cell, and returns its queries.
fn play(size: usize, draw: &mut impl FnMut() -> u64) -> u64 {
    let mut grid = Grid([Square::Outside; 2048]);
    for row in 1..=size {
        for square in &mut grid.0[row * STRIDE + 1..][..size] {
            *square = if draw() < u64::MAX / 5 { Square::Block } else { Square::Empty };
        }
    }
    let mut number = || 1 + (((draw() >> 32) * size as u64) >> 32) as isize;
    let (mut piece, mut finish) = (0, 0);
    while piece == finish {
        [piece, finish] = [(); 2].map(|()| number() * STRIDE as isize + number());
    }
    (*grid.at(piece), *grid.at(finish)) = (Square::Empty, Square::Empty);
    // Drawing a query ahead lets the processor find out sooner that it has guessed a branch wrong.
    let (mut queries, mut next) = (0, draw());
    while piece != finish {
        piece = grid.query(piece, std::mem::replace(&mut next, draw()));
        queries += 1;
    }
    queries
}

/// Whole games of at least `queries` queries in all: how many games and queries there were.
fn play_many(size: usize, queries: u64) -> (u64, u64) {
    let mut counter = 0u64;
    let mut draw = || {
        counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(counter)
    };
    let (mut games, mut played) = (0, 0);
    while played < queries {
        played += play(size, &mut draw);
        games += 1;
    }
    (games, played)
}

pub(super) fn run(size: usize, queries: u64) -> super::Work {
    let start = Instant::now();
    let (games, queries) = play_many(black_box(size), queries);
    super::Work { games, queries, seconds: start.elapsed().as_secs_f64(), signature: None }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_baseline_plays_the_real_game() {
        // Random play on `small` averages 170.9 queries, with a standard deviation of 225.
        let (games, queries) = super::play_many(5, 5_000_000);
        assert!((queries as f64 / games as f64 - 170.9).abs() < 4.0 * 225.0 / (games as f64).sqrt());
    }
}
