//! Looking mazes up in solved tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::problem::{LARGEST_SOLVED, Play, Problem, admit, mirrored};
use super::table::ValueTable;
use super::{Bounds, cache, resources};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::fs::cache_folder;
use crate::maze::{Action, Board, Boards, Cell, Direction, Maze};

/// The expected queries from every state, for one size and finish. Clones share the table.
#[derive(Clone)]
pub(crate) struct Solved {
    table: Arc<ValueTable>,
    /// The table's bit for each cell, by row and column from 0.
    bits: [[u8; LARGEST_SOLVED]; LARGEST_SOLVED],
    /// For each row and each set of its empty cells, the layout bits of the row's blocks.
    layouts: [[u32; 1 << LARGEST_SOLVED]; LARGEST_SOLVED],
}

impl Solved {
    /// Solves the table, unless memory or the cache folder has it.
    pub fn new(play: Play, size: usize, finish: Cell, control: Control) -> Result<Self> {
        admit(size)?;
        Ok(Self::seen_from(finish, cache::table(Problem::new(play, size, finish), control)?))
    }

    /// Reads a table of optimal play from its file's content, with the checksum made to fit.
    #[cfg(any(test, fuzzing))]
    pub fn without_checksum(content: &[u8], size: usize, finish: Cell) -> Option<Self> {
        let mut table = ValueTable::blank(Problem::new(Play::Optimal, size, finish)).ok()?;
        // A read that lacks only the checksum still fills the table, so writing the table out gives that checksum.
        let mut rewritten = Vec::new();
        table.read(&mut &content[..]).err().and_then(|_| table.write(&mut rewritten).ok())?;
        table.read(&mut &[content, rewritten.last_chunk::<8>()?].concat()[..]).ok()?;
        Some(Self::seen_from(finish, Arc::new(table)))
    }

    /// Wraps a table for mazes with this `finish`, which may be a mirror image of the table's own.
    pub(super) fn seen_from(finish: Cell, table: Arc<ValueTable>) -> Self {
        let size = table.indexing.size;
        let mut solved = Self { table, bits: Default::default(), layouts: Default::default() };
        for cell in Board::full(size).cells() {
            let row = cell.row() - 1;
            let column = cell.column() - 1;
            let bit = solved.table.indexing.bit_of(mirrored(size, finish, cell));
            solved.bits[row][column] = bit as u8;
            for (empty, layout) in solved.layouts[row].iter_mut().enumerate() {
                *layout |= u32::from(empty >> column & 1 == 0) << bit;
            }
        }
        solved
    }

    #[inline]
    fn bit(&self, cell: Cell) -> usize {
        self.bits[cell.row() - 1][cell.column() - 1].into()
    }

    #[inline]
    fn layout(&self, maze: &Maze) -> usize {
        debug_assert!(maze.size() == self.table.indexing.size && self.bit(maze.finish()) == self.table.indexing.finish);
        let of_row = |row: usize| self.layouts[row][maze.board().empty_in_row(row + 1) as usize >> 1] as usize;
        (0..maze.size()).map(of_row).sum()
    }

    /// The expected queries from a maze of this size and finish.
    #[inline]
    pub fn value(&self, maze: &Maze) -> f64 {
        self.table.proof.queries(self.table.entry(self.layout(maze), self.bit(maze.piece())))
    }

    pub fn bounds(&self, maze: &Maze) -> Bounds {
        self.table.proof.bounds(self.table.entry(self.layout(maze), self.bit(maze.piece())))
    }

    /// The value after each action, by `Action` and `Direction`.
    #[inline]
    pub fn outcomes(&self, maze: &Maze) -> [[f32; 8]; 4] {
        let layout = self.layout(maze);
        let flip = |cell: Option<Cell>| cell.map_or(0, |cell| 1 << self.bit(cell));
        let table = &*self.table;
        let mut positions = [[None; 8]; 4];
        let mut outcomes = [[0.0; 8]; 4];
        for action in Action::ALL {
            for direction in Direction::ALL {
                let effect = maze.effect(action, direction);
                positions[action as usize][direction as usize] =
                    table.position(layout ^ flip(effect.emptied) ^ flip(effect.filled), self.bit(effect.piece));
            }
        }
        // Many of these reads miss the cache. In a loop of their own, the processor can wait for them all at once.
        for (outcome, &position) in outcomes.as_flattened_mut().iter_mut().zip(positions.as_flattened()) {
            *outcome = table.proof.queries(table.entry_at(position)) as f32;
        }
        outcomes
    }
}

/// Optimal play for several sizes and finishes, held in memory together.
#[derive(Clone, Default)]
pub(crate) struct Solutions(BTreeMap<(usize, Cell), Solved>);

impl Solutions {
    /// Gets the tables for every finish that can come up on these boards.
    pub fn cover(&mut self, boards: &Boards, control: Control) -> Result<()> {
        let goals = goals(boards);
        for &(size, _) in &goals {
            admit(size)?;
        }
        let problems: Vec<Problem> =
            goals.iter().map(|&(size, cell)| Problem::new(Play::Optimal, size, cell)).collect();
        for ((size, finish), table) in goals.into_iter().zip(cache::tables(&problems, control)?) {
            self.0.entry((size, finish)).or_insert_with(|| Solved::seen_from(finish, table));
        }
        Ok(())
    }

    /// The table for a maze, if it is covered.
    #[inline]
    pub fn get(&self, maze: &Maze) -> Option<&Solved> {
        self.0.get(&(maze.size(), maze.finish()))
    }
}

/// Whether the cache folder has the tables of optimal play for all the boards that are larger than `size`.
pub(crate) fn is_cached_above(size: usize, boards: &Boards) -> bool {
    let mut larger = goals(boards).into_iter().filter(|goal| goal.0 > size);
    larger.all(|(size, finish)| size <= LARGEST_SOLVED && cache::has(Problem::new(Play::Optimal, size, finish)))
}

/// Lists the pairs of size and finish that these boards can have.
fn goals(boards: &Boards) -> Vec<(usize, Cell)> {
    let (size, ends, spacing) = match *boards {
        Boards::Given(ref mazes) => return mazes.iter().map(|maze| (maze.size(), maze.finish())).collect(),
        Boards::Scatter { size, ends, .. } => (size, ends, 1),
        Boards::Corridors { size, ends } => (size, ends, 2),
    };
    let can_be_drawn =
        |cell: Cell| (cell.row() - 1).is_multiple_of(spacing) && (cell.column() - 1).is_multiple_of(spacing);
    let can_finish = |&cell: &Cell| match ends.finish {
        Some(finish) => cell == finish,
        None => can_be_drawn(cell) && ends.start != Some(cell),
    };
    Board::full(size).cells().filter(can_finish).map(|cell| (size, cell)).collect()
}

/// Groups the indexes of the mazes by the table that they need. Mazes that are already won are left out.
pub(super) fn by_problem(play: Play, mazes: &[Maze]) -> Result<BTreeMap<Problem, Vec<usize>>> {
    let mut places: BTreeMap<Problem, Vec<usize>> = BTreeMap::new();
    for (place, maze) in mazes.iter().enumerate().filter(|(_, maze)| !maze.is_won()) {
        admit(maze.size())?;
        places.entry(Problem::new(play, maze.size(), maze.finish())).or_default().push(place);
    }
    Ok(places)
}

/// Finds the bounds for each maze, with only one table in memory at a time.
pub(super) fn solve_each(play: Play, mazes: &[Maze], control: Control) -> Result<Vec<Bounds>> {
    let places = by_problem(play, mazes)?;
    let mut bounds = vec![Bounds::exactly(0.0); mazes.len()];
    resources::announce_in_turn(&cache::missing(places.keys().copied()), &cache_folder(), control)?;
    for (problem, places) in places {
        let table = cache::table(problem, control)?;
        for place in places {
            bounds[place] = Solved::seen_from(mazes[place].finish(), table.clone()).bounds(&mazes[place]);
        }
    }
    Ok(bounds)
}
