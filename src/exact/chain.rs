//! Fixed play, as a Markov chain over the states that a game can reach.
//!
//! One coin either never moves the piece or never changes the number of blocks, so those states are few.

use std::collections::HashMap;

use super::problem::admit;
use super::proof::{Bounds, Descents};
use crate::error::{Error, Result};
use crate::maze::{Board, Cell, Coin, Die, Maze};

const TOLERANCE: f64 = 1e-7;
const MOST_SWEEPS: usize = 1_000_000;

/// The number of the one state that stands for every won game, and that of the start.
const WON: usize = 0;
const START: usize = 1;

/// The expected queries with the same coin and die in every query. They are infinite if the game may never end.
pub(crate) fn solve_fixed(maze: &Maze, coin: Coin, die: Die) -> Result<Bounds> {
    admit(maze.size())?;
    if maze.is_won() {
        return Ok(Bounds::exactly(0.0));
    }
    let chain = Chain::explore(maze, coin, die);
    if chain.can_always_win() { chain.solve() } else { Ok(Bounds::exactly(f64::INFINITY)) }
}

struct Chain {
    /// The equally likely outcomes of each state in turn. Those of `WON` are itself.
    outcomes: Vec<u32>,
    outcomes_each: usize,
}

impl Chain {
    fn explore(start: &Maze, coin: Coin, die: Die) -> Self {
        let size = start.size();
        let bit = |cell: Cell| 1u32 << ((cell.row() - 1) * size + cell.column() - 1);
        let first = (start.board().cells().filter(|&cell| start.is_block(cell)).map(bit).sum::<u32>(), start.piece());
        let outcomes_each = coin.faces().len() * die.faces().len();
        let mut outcomes = vec![WON as u32; outcomes_each];
        let mut states = vec![(0, start.finish()), first];
        let mut numbers = HashMap::from([(first, START as u32)]);
        while let Some(&(blocks, piece)) = states.get(outcomes.len() / outcomes_each) {
            let maze = Maze::new(Board::from_fn(size, |cell| blocks & bit(cell) != 0), piece, start.finish());
            for (&action, &way) in coin.faces().iter().flat_map(|it| die.faces().iter().map(move |way| (it, way))) {
                let effect = maze.effect(action, way);
                let next = (blocks ^ effect.emptied.map_or(0, bit) ^ effect.filled.map_or(0, bit), effect.piece);
                let number = || {
                    states.push(next);
                    states.len() as u32 - 1
                };
                let is_won = effect.piece == start.finish();
                outcomes.push(if is_won { WON as u32 } else { *numbers.entry(next).or_insert_with(number) });
            }
        }
        Self { outcomes, outcomes_each }
    }

    fn len(&self) -> usize {
        self.outcomes.len() / self.outcomes_each
    }

    fn outcomes(&self, state: usize) -> impl Iterator<Item = usize> {
        self.outcomes[state * self.outcomes_each..][..self.outcomes_each].iter().map(|&next| next as usize)
    }

    /// In a finite chain, the expected time to win is finite just if no state cuts the way off.
    fn can_always_win(&self) -> bool {
        let mut can_win = vec![false; self.len()];
        can_win[WON] = true;
        let mut doubtful: Vec<usize> = (START..self.len()).rev().collect();
        loop {
            let before = doubtful.len();
            doubtful.retain(|&state| {
                can_win[state] = self.outcomes(state).any(|next| can_win[next]);
                !can_win[state]
            });
            if doubtful.len() == before {
                return doubtful.is_empty();
            }
        }
    }

    fn descent(&self, values: &[f64], state: usize) -> f64 {
        self.outcomes(state).map(|next| values[state] - values[next]).sum::<f64>() / self.outcomes_each as f64
    }

    fn solve(&self) -> Result<Bounds> {
        let mut values = vec![0.0; self.len()];
        let mut proven = None;
        for _ in 0..MOST_SWEEPS {
            let mut changed = false;
            for state in (START..self.len()).rev() {
                let exits = self.outcomes(state).filter(|&next| next != state);
                let (count, sum) = exits.fold((0.0, 0.0), |(count, sum), next| (count + 1.0, sum + values[next]));
                let value = (self.outcomes_each as f64 + sum) / count;
                changed |= std::mem::replace(&mut values[state], value) != value;
            }
            let descents = (START..self.len()).map(|it| Descents::of_state(values[it], self.descent(&values, it)));
            proven = descents.fold(Descents::NONE, Descents::join).proof().map(|proof| proof.bounds(values[START]));
            if !changed || proven.is_some_and(|bounds| bounds.upper - bounds.lower <= TOLERANCE) {
                break;
            }
        }
        proven.ok_or_else(|| {
            Error::failed("fixed play ends on this board, but takes too long for its mean to be bounded")
        })
    }
}
