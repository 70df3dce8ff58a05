//! The board generators. The order of their random draws must never change, because stored games are replayed from it.

use std::sync::Arc;

use super::{Board, Cell, Die, Maze};
use crate::base::streams::Rng;

/// The start and the finish that a generator must use. It draws at random whichever is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ends {
    pub start: Option<Cell>,
    pub finish: Option<Cell>,
}

/// A source of boards. The code that builds one must have checked its sizes and cells.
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

    /// Returns the number of boards, or `None` if they are drawn at random.
    pub fn population(&self) -> Option<u64> {
        match self {
            Self::Given(mazes) => Some(mazes.len() as u64),
            Self::Scatter { density, ends, .. } if *density == 0.0 || *density == 1.0 => {
                (ends.start.is_some() && ends.finish.is_some()).then_some(1)
            }
            _ => None,
        }
    }

    /// Lists the sizes that the boards can have, smallest first.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = match self {
            Self::Scatter { size, .. } | Self::Corridors { size, .. } => vec![*size],
            Self::Given(mazes) => mazes.iter().map(Maze::size).collect(),
        };
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// Describes the generator in a canonical text, which keys the suite's random streams.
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

    /// Makes a board. Given boards are picked by `number`, and generated ones are drawn from `rng`.
    pub fn make(&self, number: u64, rng: &mut Rng) -> Maze {
        let mut maze = Maze::blank();
        self.make_in(&mut maze, number, rng);
        maze
    }

    /// Does what `make` does, in place.
    #[inline]
    pub(super) fn make_in(&self, maze: &mut Maze, number: u64, rng: &mut Rng) {
        match *self {
            Self::Scatter { size, density, ends } => maze.reset(|board| {
                board.refill(size, |_| rng.fraction() < density);
                let ends = ends.draw(size, 1, rng);
                for cell in ends {
                    board.clear(cell);
                }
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
            let cell = random_lattice_cell(side, spacing, rng);
            if Some(cell) != taken {
                return cell;
            }
        };
        let start = self.start.unwrap_or_else(|| other_than(self.finish));
        [start, self.finish.unwrap_or_else(|| other_than(Some(start)))]
    }
}

fn random_lattice_cell(side: usize, spacing: usize, rng: &mut Rng) -> Cell {
    lattice_cell(side, spacing, rng.below(side * side))
}

/// Returns a cell of a `side` × `side` lattice of cells that are `spacing` apart. `index` counts them row by row.
pub(super) fn lattice_cell(side: usize, spacing: usize, index: usize) -> Cell {
    Cell::new(1 + index / side * spacing, 1 + index % side * spacing)
}

/// Digs corridors by a randomised depth-first search from a random room.
fn dig_corridors(size: usize, rng: &mut Rng) -> Board {
    let mut board = Board::full(size);
    let first = random_lattice_cell(size.div_ceil(2), 2, rng);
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
