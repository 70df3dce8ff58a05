//! Lists every board that a generator can make, with its probability.

use super::generate::lattice_cell;
use super::{Board, Boards, Cell, Die, Ends, Maze};

impl Boards {
    /// Lists the boards with their probabilities, which add up to 1. A board may be listed more than once. The boards
    /// must have at most 64 cells.
    pub fn chances(&self) -> Box<dyn Iterator<Item = (Maze, f64)> + '_> {
        match *self {
            Self::Given(ref mazes) => Box::new(mazes.iter().map(|maze| (maze.clone(), 1.0 / mazes.len() as f64))),
            Self::Corridors { size, ends } => {
                let pairs = ends.pairs(size.div_ceil(2), 2);
                let rooms = lattice(size.div_ceil(2), 2);
                let mut dug = Vec::new();
                for &first in &rooms {
                    let mut board = Board::full(size);
                    board.clear(first);
                    dig_every_way(board, &[first], 1.0 / (rooms.len() * pairs.len()) as f64, &mut dug);
                }
                Box::new(dug.into_iter().flat_map(move |(board, chance)| {
                    pairs
                        .clone()
                        .into_iter()
                        .map(move |[start, finish]| (Maze::new(board.clone(), start, finish), chance))
                }))
            }
            Self::Scatter { size, density, ends } => {
                let pairs = ends.pairs(size, 1);
                let free = size * size - if pairs[0][0] == pairs[0][1] { 1 } else { 2 };
                let full = (1u64 << free) - 1;
                let share = 1.0 / pairs.len() as f64;
                let first_layout = if density == 1.0 { full } else { 0 };
                let last_layout = if density == 0.0 { 0 } else { full };
                Box::new((first_layout..=last_layout).flat_map(move |layout| {
                    let chance = share * chance_of_layout(density, layout.count_ones() as usize, free);
                    pairs.clone().into_iter().map(move |ends| (scattered(size, layout, ends), chance))
                }))
            }
        }
    }
}

/// Returns the probability of one particular layout with `blocks` blocks on `free` cells.
pub(crate) fn chance_of_layout(density: f64, blocks: usize, free: usize) -> f64 {
    (0..free).map(|cell| if cell < blocks { density } else { 1.0 - density }).product()
}

/// Builds a maze from a layout, which has one bit for each cell other than the start and the finish.
fn scattered(size: usize, layout: u64, ends: [Cell; 2]) -> Maze {
    let mut board = Board::from_fn(size, |_| false);
    let free = lattice(size, 1).into_iter().filter(|cell| !ends.contains(cell));
    for (bit, cell) in free.enumerate() {
        board.toggle_if(layout >> bit & 1 == 1, cell);
    }
    Maze::new(board, ends[0], ends[1])
}

impl Ends {
    /// Lists the equally likely pairs of start and finish on a `side` × `side` lattice of cells that are `spacing`
    /// apart.
    pub fn pairs(self, side: usize, spacing: usize) -> Vec<[Cell; 2]> {
        let [starts, finishes] =
            [self.start, self.finish].map(|end| end.map_or(lattice(side, spacing), |cell| vec![cell]));
        let may_meet = self.start.is_some() && self.finish.is_some();
        let pairs = starts.into_iter().flat_map(|start| finishes.iter().map(move |&finish| [start, finish]));
        pairs.filter(|[start, finish]| may_meet || start != finish).collect()
    }
}

fn lattice(side: usize, spacing: usize) -> Vec<Cell> {
    (0..side * side).map(|index| lattice_cell(side, spacing, index)).collect()
}

/// Follows every choice that the corridor generator could make from `path`, and adds each finished board to `dug`.
fn dig_every_way(board: Board, path: &[Cell], chance: f64, dug: &mut Vec<(Board, f64)>) {
    let Some((&room, before)) = path.split_last() else { return dug.push((board, chance)) };
    let ways = Vec::from_iter(Die::Four.faces().iter().filter(|&&way| board.is_block(room.travel(way, 2))));
    for &&way in &ways {
        let mut board = board.clone();
        board.clear(room.step(way));
        board.clear(room.travel(way, 2));
        dig_every_way(board, &[path, &[room.travel(way, 2)]].concat(), chance / ways.len() as f64, dug);
    }
    if ways.is_empty() {
        dig_every_way(board, before, chance, dug);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::base::streams::Rng;

    #[test]
    fn the_generators_deal_each_board_as_often_as_its_chance_says() {
        const DEALS: u64 = 40_000;
        let ends = |start: Option<usize>, finish: Option<usize>| {
            let [start, finish] = [start, finish].map(|end| end.map(|at| Cell::new(at, at)));
            Ends { start, finish }
        };
        for boards in [
            Boards::Scatter { size: 3, density: 0.4, ends: ends(Some(1), Some(2)) },
            Boards::Scatter { size: 3, density: 0.0, ends: ends(None, None) },
            Boards::Scatter { size: 4, density: 1.0, ends: ends(None, Some(2)) },
            Boards::Scatter { size: 3, density: 0.5, ends: ends(Some(2), Some(2)) },
            Boards::Corridors { size: 3, ends: ends(Some(1), None) },
            Boards::Corridors { size: 5, ends: ends(Some(1), Some(3)) },
        ] {
            let mut tallies: HashMap<String, [f64; 2]> = HashMap::new();
            for (maze, chance) in boards.chances() {
                tallies.entry(maze.to_string()).or_default()[0] += chance;
            }
            assert!((tallies.values().map(|[chance, _]| chance).sum::<f64>() - 1.0).abs() < 1e-12);
            let mut rng = Rng::from_seed(1);
            for number in 0..DEALS {
                tallies.get_mut(&boards.make(number, &mut rng).to_string()).expect("the board is listed")[1] += 1.0;
            }
            // Pearson's statistic has this mean, and twice this variance.
            let freedom = tallies.len() as f64 - 1.0;
            let term = |&[chance, dealt]: &[f64; 2]| (dealt - chance * DEALS as f64).powi(2) / (chance * DEALS as f64);
            let statistic: f64 = tallies.values().map(term).sum();
            assert!(statistic < freedom + 4.0 * (2.0 * freedom).sqrt(), "{boards:?}: {statistic} for {freedom}");
        }
    }
}
