//! Where a suite's boards come from. The order of draws may never change: stored runs replay from it.

use std::sync::Arc;

use super::{Board, Cell, Die, Maze};
use crate::base::streams::Rng;

/// The start and finish that a generator is given. It draws the ones left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ends {
    pub start: Option<Cell>,
    pub finish: Option<Cell>,
}

/// A source of boards. Whoever builds one has checked its sizes and cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Boards {
    /// Each cell is a block with probability `density`.
    Scatter { size: usize, density: f64, ends: Ends },
    /// A spanning tree between the rooms, the cells of odd row and column. The size is odd and the ends are rooms.
    Corridors { size: usize, ends: Ends },
    /// At least one board, played in turn.
    Given(Arc<[Maze]>),
}

impl Boards {
    pub fn single(maze: Maze) -> Self {
        Self::Given(Arc::new([maze]))
    }

    /// How many boards there are, where nothing is left to chance.
    pub fn population(&self) -> Option<u64> {
        match self {
            Self::Given(mazes) => Some(mazes.len() as u64),
            Self::Scatter { density, ends, .. } if *density == 0.0 || *density == 1.0 => {
                (ends.start.is_some() && ends.finish.is_some()).then_some(1)
            }
            _ => None,
        }
    }

    /// Every size that can come up, rising.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = match self {
            Self::Scatter { size, .. } | Self::Corridors { size, .. } => vec![*size],
            Self::Given(mazes) => mazes.iter().map(Maze::size).collect(),
        };
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// The canonical text that keys the random streams.
    pub fn settings(&self) -> String {
        let spelled = |ends: &Ends| {
            let [start, finish] =
                [ends.start, ends.finish].map(|end| end.map_or("any".to_owned(), |cell| cell.to_string()));
            format!("start {start} finish {finish}")
        };
        match self {
            Self::Scatter { size, density, ends } => {
                // Adding zero turns -0 into 0.
                format!("scatter {size} {:016x} {}", (density + 0.0).to_bits(), spelled(ends))
            }
            Self::Corridors { size, ends } => format!("corridors {size} {}", spelled(ends)),
            Self::Given(mazes) => mazes.iter().map(Maze::to_string).collect(),
        }
    }

    /// Makes a board from its number and its own stream.
    pub fn make(&self, number: u64, rng: &mut Rng) -> Maze {
        let mut maze = Maze::blank();
        self.make_in(&mut maze, number, rng);
        maze
    }

    #[inline]
    pub(super) fn make_in(&self, maze: &mut Maze, number: u64, rng: &mut Rng) {
        match *self {
            Self::Scatter { size, density, ends } => maze.reset(|board| {
                board.refill(size, |_| rng.fraction() < density);
                let ends = ends.draw(size, 1, rng);
                ends.into_iter().for_each(|cell| board.clear(cell));
                ends
            }),
            Self::Corridors { size, ends } => maze.reset(|board| {
                *board = dig_corridors(size, rng);
                ends.draw(size.div_ceil(2), 2, rng)
            }),
            Self::Given(ref mazes) => maze.clone_from(&mazes[(number % mazes.len() as u64) as usize]),
        }
    }
}

impl Ends {
    /// Draws the start, then the finish, from a `side` × `side` lattice of cells `spacing` apart.
    fn draw(self, side: usize, spacing: usize, rng: &mut Rng) -> [Cell; 2] {
        let mut other_than = |taken: Option<Cell>| loop {
            let cell = lattice_cell(side, spacing, rng);
            if Some(cell) != taken {
                return cell;
            }
        };
        let start = self.start.unwrap_or_else(|| other_than(self.finish));
        [start, self.finish.unwrap_or_else(|| other_than(Some(start)))]
    }
}

fn lattice_cell(side: usize, spacing: usize, rng: &mut Rng) -> Cell {
    let index = rng.below(side * side);
    Cell::new(1 + index / side * spacing, 1 + index % side * spacing)
}

/// A randomised depth-first search from a random room.
fn dig_corridors(size: usize, rng: &mut Rng) -> Board {
    let mut board = Board::full(size);
    let first = lattice_cell(size.div_ceil(2), 2, rng);
    board.clear(first);
    let mut path = vec![first];
    while let Some(&room) = path.last() {
        let undug = || Die::Four.faces().iter().filter(|&&way| board.is_block(room.travel(way, 2)));
        let count = undug().count();
        if count == 0 {
            path.pop();
            continue;
        }
        let way = *undug().nth(rng.below(count)).expect("the index is below the count");
        board.clear(room.step(way));
        board.clear(room.travel(way, 2));
        path.push(room.travel(way, 2));
    }
    board
}
