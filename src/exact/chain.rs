//! Fixed play, as a Markov chain over the states that a game can reach.
//!
//! Fixed play tosses only one coin. That coin either never moves the piece or never changes the number of blocks, so
//! the reachable states are usually few.

use std::collections::HashMap;

use super::curve::{Curve, Horizon};
use super::problem::{LARGEST_SOLVED, admit};
use super::proof::{Bounds, Descents};
use super::resources;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::maze::{Action, Board, Cell, Coin, Die, Direction, Maze};

const TOLERANCE: f64 = 1e-7;
const FIRST_BATCH: usize = 1 << 4;
const LARGE_BATCH: usize = 1 << 20;
/// Roughly the memory that one state takes, with its outcomes, its number and its values.
const BYTES_PER_STATE: u64 = 128;
const MOST_SWEEPS: usize = 1_000_000;

/// State 0 stands for every won game, and state 1 is the start.
const WON: usize = 0;
const START: usize = 1;

/// The expected queries with the same coin and die in every query. They are infinite if the game may never end.
pub(super) fn solve_fixed(maze: &Maze, coin: Coin, die: Die, control: Control) -> Result<Bounds> {
    admit(maze.size())?;
    if maze.is_won() {
        return Ok(Bounds::exactly(0.0));
    }
    let mut chain = Chain::new(maze, coin, die);
    // Most endless games can fall into a small trap, which shows long before all states are listed.
    let mut batch = FIRST_BATCH;
    while !chain.unexplored.is_empty() {
        chain.explore(batch, control)?;
        if chain.can_win().contains(&false) {
            return Ok(Bounds::exactly(f64::INFINITY));
        }
        batch *= 2;
    }
    chain.solve()
}

/// The chance of having won by each query, with the same coin and die in every one.
pub(super) fn fixed_curve(maze: &Maze, coin: Coin, die: Die, horizon: Horizon, control: Control) -> Result<Vec<f64>> {
    admit(maze.size())?;
    let mut chain = Chain::new(maze, coin, die);
    while !chain.unexplored.is_empty() {
        chain.explore(LARGE_BATCH, control)?;
    }
    let can_win = chain.can_win();
    let mut curve = Curve::new(horizon, f64::EPSILON);
    let mut chances = vec![0.0; chain.len()];
    let mut next = vec![0.0; chain.len()];
    chances[if maze.is_won() { WON } else { START }] = 1.0;
    // Games that can no longer be won are dropped.
    let open = Vec::from_iter((START..chain.len()).filter(|&state| can_win[state]));
    loop {
        curve.push(chances[WON], open.iter().map(|&state| chances[state]).sum());
        if curve.is_complete {
            return Ok(curve.chances);
        }
        next.fill(0.0);
        for &state in &open {
            let share = chances[state] / chain.throws.len() as f64;
            for outcome in chain.outcomes(state) {
                next[outcome] += share;
            }
        }
        next[WON] = (next[WON] + chances[WON]).min(1.0);
        std::mem::swap(&mut chances, &mut next);
    }
}

/// A state is the set of cells that hold blocks, as bits, and the piece's cell.
type State = (u32, Cell);

struct Chain {
    size: usize,
    finish: Cell,
    /// The equally likely results of a query.
    throws: Vec<(Action, Direction)>,
    numbers: HashMap<State, u32>,
    unexplored: Vec<State>,
    /// For each state in turn, where each throw leads. Until a state is explored, all lead to `WON`.
    outcomes: Vec<u32>,
    /// The number of states at which to look at the free memory again.
    next_check: usize,
}

fn bit(cell: Cell) -> u32 {
    1 << ((cell.row() - 1) * LARGEST_SOLVED + cell.column() - 1)
}

impl Chain {
    fn new(start: &Maze, coin: Coin, die: Die) -> Self {
        let with_each_direction = |&action| die.faces().iter().map(move |&direction| (action, direction));
        let throws: Vec<_> = coin.faces().iter().flat_map(with_each_direction).collect();
        let mut chain = Self {
            size: start.size(),
            finish: start.finish(),
            outcomes: vec![WON as u32; throws.len()],
            throws,
            numbers: HashMap::new(),
            unexplored: Vec::new(),
            next_check: LARGE_BATCH,
        };
        chain.number((start.board().cells().filter(|&cell| start.is_block(cell)).map(bit).sum(), start.piece()));
        chain
    }

    /// Returns a state's number. A new state gets the next number, and is queued for exploring.
    fn number(&mut self, state: State) -> u32 {
        if state.1 == self.finish {
            return WON as u32;
        }
        let next_number = self.len() as u32;
        *self.numbers.entry(state).or_insert_with(|| {
            self.unexplored.push(state);
            self.outcomes.extend(self.throws.iter().map(|_| WON as u32));
            next_number
        })
    }

    /// Explores at most `count` states, depth first.
    fn explore(&mut self, count: usize, control: Control) -> Result<()> {
        for _ in 0..count {
            self.check_room(control)?;
            let Some(state @ (blocks, piece)) = self.unexplored.pop() else { break };
            let maze = Maze::new(Board::from_fn(self.size, |cell| blocks & bit(cell) != 0), piece, self.finish);
            let first = self.numbers[&state] as usize * self.throws.len();
            for throw in 0..self.throws.len() {
                let effect = maze.effect(self.throws[throw].0, self.throws[throw].1);
                let flips = effect.emptied.map_or(0, bit) | effect.filled.map_or(0, bit);
                self.outcomes[first + throw] = self.number((blocks ^ flips, effect.piece));
            }
        }
        Ok(())
    }

    /// Each time that a large chain has doubled, checks that there is enough memory for it to double again.
    fn check_room(&mut self, control: Control) -> Result<()> {
        if self.len() < self.next_check {
            return Ok(());
        }
        if self.next_check == LARGE_BATCH {
            control.note("Fixed play reaches over a million states on this board; this may take minutes and over 1 GB");
        }
        self.next_check *= 2;
        resources::check_room(self.next_check as u64 * BYTES_PER_STATE)
    }

    fn len(&self) -> usize {
        self.outcomes.len() / self.throws.len()
    }

    fn outcomes(&self, state: usize) -> impl Iterator<Item = usize> {
        self.outcomes[state * self.throws.len()..][..self.throws.len()].iter().map(|&next| next as usize)
    }

    /// Finds for each state whether a win can be reached from it. In a finite chain, the expected time to win is finite
    /// exactly when that holds for every state.
    fn can_win(&self) -> Vec<bool> {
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
                return can_win;
            }
        }
    }

    fn descent(&self, values: &[f64], state: usize) -> f64 {
        self.outcomes(state).map(|next| values[state] - values[next]).sum::<f64>() / self.throws.len() as f64
    }

    fn solve(&self) -> Result<Bounds> {
        let mut values = vec![0.0; self.len()];
        let mut proven = None;
        for _ in 0..MOST_SWEEPS {
            let mut changed = false;
            for state in (START..self.len()).rev() {
                let exits = self.outcomes(state).filter(|&next| next != state);
                let (count, sum) = exits.fold((0.0, 0.0), |(count, sum), next| (count + 1.0, sum + values[next]));
                let value = (self.throws.len() as f64 + sum) / count;
                changed |= std::mem::replace(&mut values[state], value) != value;
            }
            let descents =
                (START..self.len()).map(|state| Descents::of_state(values[state], self.descent(&values, state)));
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
