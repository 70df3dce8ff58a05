//! A price for every cell: the cheapest chain of moves from it to the finish, if each move could be had for a fee.
//!
//! The board is taken as it stands, but a move may count on a block being removed, placed or built up for it.

mod cells;
mod fees;
mod grid;
mod lanes;
mod layout;
mod sweep;

use crate::base::vector::Unit;
use crate::maze::{Cell, MAX_SIZE, Maze};
pub(crate) use fees::{FeeTable, Fees};
use grid::{Grid, INDICES, NEVER, SIDE};
use lanes::Workspace;

#[derive(Clone)]
pub(crate) struct Prices {
    fee_table: FeeTable,
    prices: Box<Grid>,
    workspace: Box<Workspace>,
    /// The finish, the size and the empty cells of each row that the prices are for.
    priced: Option<(Cell, usize)>,
    rows: [u64; MAX_SIZE],
}

impl Prices {
    pub fn new(fee_table: FeeTable) -> Self {
        let prices = Box::new([[NEVER; _]; _]);
        Self { fee_table, prices, workspace: Box::new(Workspace::NEW), priced: None, rows: [0; _] }
    }

    /// What a step down adds to a cell's `index`.
    pub const ROW: usize = SIDE;

    #[inline(always)]
    pub fn index(cell: Cell) -> usize {
        cell.row() * SIDE + cell.column() - (SIDE + 1)
    }

    /// The price of a cell of the board. A cell with a block is priced as if the piece stood there.
    #[inline(always)]
    pub fn of(&self, cell: Cell) -> u16 {
        self.at(Self::index(cell))
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> u16 {
        // The mask changes no index of a cell, and stands in for a bounds check.
        self.prices.as_flattened()[index % INDICES]
    }

    /// Whether the prices are those of this maze, so that `update` would have nothing to do.
    pub fn are_for(&self, maze: &Maze) -> bool {
        let mut rows = (1..).zip(&self.rows[..maze.size()]);
        self.priced == Some((maze.finish(), maze.size()))
            && rows.all(|(row, &empty)| empty == maze.board().empty_in_row(row))
    }

    /// Prices every cell afresh, unless only the piece has moved. Returns whether it did.
    pub fn update(&mut self, maze: &Maze) -> bool {
        let wanted = Some((maze.finish(), maze.size()));
        let mut differs = std::mem::replace(&mut self.priced, wanted) != wanted;
        for (row, priced) in (1..).zip(&mut self.rows[..maze.size()]) {
            let empty = maze.board().empty_in_row(row);
            differs |= std::mem::replace(priced, empty) != empty;
        }
        if differs {
            self.update_on(crate::base::vector::unit(), maze);
        }
        differs
    }

    fn update_on(&mut self, unit: Option<Unit>, maze: &Maze) {
        match unit {
            Some(unit) => self.workspace.solve(unit, &mut self.prices, maze, self.fee_table),
            None => cells::solve(&mut self.prices, maze, self.fee_table),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Board, Direction, samples};

    const FEES: FeeTable = FeeTable {
        straight: Fees { firm: 7, loose: 19, ram: 13, dig: 5, place: 3, build: 47 },
        diagonal: Fees { firm: 11, loose: 17, ram: 23, dig: 2, place: 6, build: 53 },
    };

    /// Every move from a cell, as its end and its fee.
    fn moves(board: &Board, from: Cell, way: Direction) -> Vec<(Cell, u16)> {
        let fees = if (way as usize) < 4 { FEES.straight } else { FEES.diagonal };
        let adjacent = from.step(way);
        if !board.contains(adjacent) {
            return vec![];
        }
        let (dig, place) = if board.is_block(adjacent) { (fees.dig, 0) } else { (0, fees.place) };
        let stop = board.slide(adjacent, way);
        let obstacle = stop.step(way);
        let loose = board.contains(obstacle) && board.is_empty(obstacle.step(way));
        let mut moves = vec![(adjacent, fees.build), (stop, dig + if loose { fees.loose } else { fees.firm })];
        if loose {
            moves.push((board.slide(obstacle, way).step(way.opposite()), dig + fees.ram));
        }
        if stop != adjacent {
            moves.push((stop.step(way.opposite()), place + fees.ram));
        }
        moves
    }

    fn plain_prices(maze: &Maze) -> BTreeMap<Cell, u16> {
        let mut leading_to: BTreeMap<Cell, Vec<(Cell, u16)>> = BTreeMap::new();
        for from in maze.board().cells() {
            for (to, fee) in Direction::ALL.into_iter().flat_map(|way| moves(maze.board(), from, way)) {
                leading_to.entry(to).or_default().push((from, fee));
            }
        }
        let mut prices = BTreeMap::new();
        let mut queue = std::collections::BTreeSet::from([(0, maze.finish())]);
        while let Some((price, cell)) = queue.pop_first() {
            if *prices.entry(cell).or_insert(price) == price {
                queue.extend(leading_to[&cell].iter().map(|&(from, fee)| (price + fee, from)));
            }
        }
        prices
    }

    #[test]
    fn sweeps_on_either_path_give_dijkstras_prices() {
        let mut prices = Prices::new(FEES);
        let mut mazes: Vec<Maze> = samples::positions(2).collect();
        // Large and small boards alternate, so that leftovers in the grids would show.
        mazes.sort_by_key(|maze| maze.size() * 7 % 11);
        let mut large_ones_by_fit_in_bytes = [0; 2];
        for maze in mazes {
            let expected = plain_prices(&maze);
            large_ones_by_fit_in_bytes[usize::from(expected.values().all(|&price| price < 255))] +=
                usize::from(maze.size() > 8);
            for unit in [crate::base::vector::unit(), None] {
                prices.update_on(unit, &maze);
                let found: BTreeMap<Cell, u16> = maze.board().cells().map(|cell| (cell, prices.of(cell))).collect();
                assert_eq!(found, expected, "{maze}");
            }
        }
        assert!(!large_ones_by_fit_in_bytes.contains(&0), "{large_ones_by_fit_in_bytes:?}");
    }

    #[test]
    fn sweeps_from_the_last_solution_give_what_the_plain_ones_do() {
        let mut kept = Prices::new(FEES);
        let mut plain = Prices::new(FEES);
        let mut rng = Rng::from_seed(8);
        for mut maze in samples::positions(1) {
            for _ in 0..30 {
                kept.update(&maze);
                plain.update_on(None, &maze);
                assert!(maze.board().cells().all(|cell| kept.of(cell) == plain.of(cell)), "{maze}");
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
                // A block beside the finish can raise or lower the prices of the whole board.
                let beside_finish = maze.finish().step(Direction::ALL[rng.below(8)]);
                if rng.below(2) == 0 && maze.contains(beside_finish) && beside_finish != maze.piece() {
                    maze.toggle(beside_finish);
                }
            }
        }
    }
}
