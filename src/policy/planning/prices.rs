//! A price for every cell: the cheapest chain of moves from it to the finish, if each move could be had for a fee.
//!
//! The board is taken as it stands, but a move may count on a block being removed, placed or built up for it.

use fearless_simd::prelude::*;
use fearless_simd::{i8x32, u16x8, u16x16};

use crate::maze::{Cell, MAX_SIZE, Maze};

/// The fees, in queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tariff {
    /// Along a row or a column.
    pub straight: Fees,
    pub diagonal: Fees,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fees {
    /// A slide that ends against the edge, or against a block that a ram cannot move.
    pub firm: u16,
    /// A slide that ends against a block that a ram would carry off.
    pub loose: u16,
    /// A ram that moves a block.
    pub ram: u16,
    /// Extra for first removing the adjacent block.
    pub dig: u16,
    /// Extra for first placing the block to be rammed.
    pub place: u16,
    /// A single step to a cell where nothing stops the piece yet.
    pub build: u16,
}

impl Tariff {
    /// Fitted to the play of `mdp` on mixed boards. The learned weights were trained on these prices.
    pub const STANDARD: Self = Self {
        straight: Fees { firm: 12, loose: 20, ram: 20, dig: 7, place: 7, build: 80 },
        diagonal: Fees { firm: 20, loose: 28, ram: 36, dig: 13, place: 7, build: 45 },
    };
}

const LANES: usize = 16;
const NEVER: u16 = u16::MAX;
/// Rows and columns of padding before a plane's first cell, so that a look two cells ahead needs no check.
const MARGIN: usize = 2;
const SIDE: usize = MAX_SIZE.next_multiple_of(LANES);

/// A number for each cell, from row and column 0.
type Plane = [[u16; SIDE]; SIDE];

#[derive(Clone)]
#[repr(align(32))]
struct Planes([Plane; 2]);

/// `NEVER` on blocks and outside the board, 0 on empty cells.
#[derive(Clone)]
struct Solids([[u16; SIDE + 2 * MARGIN]; MAX_SIZE + 2 * MARGIN]);

#[derive(Clone)]
pub(crate) struct Prices {
    tariff: Tariff,
    /// Each pair is the board and its transpose, in which moves along rows become moves along columns.
    prices: Box<Planes>,
    solids: Box<[Solids; 2]>,
    /// The finish, the size and the empty cells of each row that the prices are for.
    priced: Option<(Cell, usize)>,
    rows: [u64; MAX_SIZE],
}

impl Prices {
    pub fn new(tariff: Tariff) -> Self {
        let prices = Box::new(Planes([[[NEVER; SIDE]; SIDE]; 2]));
        let solids = Solids([[NEVER; _]; _]);
        Self { tariff, prices, solids: Box::new([solids.clone(), solids]), priced: None, rows: [0; _] }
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
        self.prices.0.as_flattened().as_flattened()[index % (SIDE * SIDE).next_power_of_two()]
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
            self.update_on(crate::vector::unit(), maze);
        }
        differs
    }

    fn update_on(&mut self, unit: Option<crate::vector::Unit>, maze: &Maze) {
        crate::vector::vectorised!(on unit, simd => match maze.size().div_ceil(LANES) {
            1 => self.solve::<_, 1>(simd, maze),
            2 => self.solve::<_, 2>(simd, maze),
            _ => self.solve::<_, 3>(simd, maze),
        });
    }

    /// Bellman-Ford, a direction at a time. A row is `WIDTH` vectors.
    #[inline(always)]
    fn solve<S: Simd, const WIDTH: usize>(&mut self, simd: S, maze: &Maze) {
        let (board, size) = (maze.board(), maze.size());
        let ([prices, turned], [solids, turned_solids]) = (&mut self.prices.0, &mut *self.solids);
        for line in 0..size + MARGIN {
            solids.set_line::<S, WIDTH>(simd, line, if line < size { board.empty_in_row(line + 1) } else { 0 });
            turned_solids.set_line::<S, WIDTH>(
                simd,
                line,
                if line < size { board.empty_in_column(line + 1) } else { 0 },
            );
        }
        for row in &mut prices[..size.next_multiple_of(8)] {
            row[..WIDTH * LANES].fill(NEVER);
        }
        prices[maze.finish().row() - 1][maze.finish().column() - 1] = 0;

        let outside = u16x16::from_fn(simd, |lane| NEVER * u16::from((WIDTH - 1) * LANES + lane >= size));
        let sweep = Sweep::<S, WIDTH> { simd, size, outside };
        let Tariff { straight, diagonal } = self.tariff;
        // A sweep leaves nothing for its own direction to do, so the prices stand once the other seven agree.
        let mut agreeing = 0;
        let mut is_settled = |changed: bool| {
            agreeing = if changed { 1 } else { agreeing + 1 };
            agreeing == 8
        };
        loop {
            transpose(simd, size, prices, turned);
            if is_settled(sweep.relax::<-1, 0>(turned, turned_solids, straight))
                || is_settled(sweep.relax::<1, 0>(turned, turned_solids, straight))
            {
                return;
            }
            transpose(simd, size, turned, prices);
            if is_settled(sweep.relax::<-1, -1>(prices, solids, diagonal))
                || is_settled(sweep.relax::<1, 1>(prices, solids, diagonal))
                || is_settled(sweep.relax::<-1, 0>(prices, solids, straight))
                || is_settled(sweep.relax::<1, 0>(prices, solids, straight))
                || is_settled(sweep.relax::<-1, 1>(prices, solids, diagonal))
                || is_settled(sweep.relax::<1, -1>(prices, solids, diagonal))
            {
                return;
            }
        }
    }
}

impl Solids {
    #[inline(always)]
    fn set_line<S: Simd, const WIDTH: usize>(&mut self, simd: S, line: usize, empty: u64) {
        let line = &mut self.0[MARGIN + line][MARGIN..];
        let lane_bits = u16x16::from_fn(simd, |lane| 1 << lane);
        for part in 0..WIDTH {
            let bits = u16x16::splat(simd, (empty >> (1 + part * LANES)) as u16) & lane_bits;
            let solid = bits.simd_eq(0).select(u16x16::splat(simd, NEVER), u16x16::splat(simd, 0));
            solid.store_slice(&mut line[part * LANES..][..LANES]);
        }
        line[WIDTH * LANES..][..MARGIN].fill(NEVER);
    }
}

struct Sweep<S: Simd, const WIDTH: usize> {
    simd: S,
    size: usize,
    /// For the last vector of a row: `NEVER` in the lanes past the last column.
    outside: u16x16<S>,
}

impl<S: Simd, const WIDTH: usize> Sweep<S, WIDTH> {
    /// Offers every cell its moves in one direction, meeting rows in the order opposite to the move.
    /// Returns whether a price fell.
    #[inline(always)]
    fn relax<const DOWN: isize, const RIGHT: isize>(&self, prices: &mut Plane, solids: &Solids, fees: Fees) -> bool {
        let simd = self.simd;
        let fee = |fee: u16| u16x16::splat(simd, fee);
        let never = u16x16::splat(simd, NEVER);
        let mut changed = u16x16::splat(simd, 0);
        // For the row ahead: its prices, the price of sliding into it, and that of pushing a block on from it.
        let (mut stepping, mut sliding, mut pushing) = ([never; WIDTH], [never; WIDTH], [never; WIDTH]);
        for turn in 0..self.size.min(MAX_SIZE) {
            let row = if DOWN < 0 { turn } else { self.size.min(MAX_SIZE) - 1 - turn };
            let (step, slide, push) = (
                Self::align::<RIGHT>(stepping, never),
                Self::align::<RIGHT>(sliding, never),
                Self::align::<RIGHT>(pushing, never),
            );
            for part in 0..WIDTH {
                let ahead = Self::solid(simd, solids, row as isize + DOWN, (part * LANES) as isize + RIGHT);
                let beyond = Self::solid(simd, solids, row as isize + 2 * DOWN, (part * LANES) as isize + 2 * RIGHT);
                let cells = &mut prices[row][part * LANES..][..LANES];
                let before = u16x16::from_slice(simd, cells);

                let by_slide = slide[part].saturating_add(ahead & fees.dig);
                let by_ram =
                    (push[part] | beyond).saturating_add(if_solid(ahead, fee(fees.ram), fee(fees.place + fees.ram)));
                let by_building = step[part].saturating_add(fees.build);
                let price = before.min(by_building).min(by_slide.min(by_ram));
                let price = if part == WIDTH - 1 { price | self.outside } else { price };
                price.store_slice(cells);
                changed |= price ^ before;

                let stop = price.saturating_add(if_solid(beyond, fee(fees.firm), fee(fees.loose))).min(by_ram);
                stepping[part] = price;
                sliding[part] = if_solid(ahead, stop, slide[part]);
                pushing[part] = if_solid(beyond, price, push[part]);
            }
        }
        changed.simd_ne(0).any_true()
    }

    #[inline(always)]
    fn solid(simd: S, solids: &Solids, row: isize, column: isize) -> u16x16<S> {
        u16x16::from_slice(
            simd,
            &solids.0[MARGIN.wrapping_add_signed(row)][MARGIN.wrapping_add_signed(column)..][..LANES],
        )
    }

    /// Shifts the row ahead so that each lane holds the cell that its move leads to.
    #[inline(always)]
    fn align<const RIGHT: isize>(row: [u16x16<S>; WIDTH], never: u16x16<S>) -> [u16x16<S>; WIDTH] {
        let mut aligned = row;
        for part in 0..WIDTH {
            if RIGHT > 0 {
                aligned[part] = row[part].slide::<1>(*row.get(part + 1).unwrap_or(&never));
            } else if RIGHT < 0 {
                aligned[part] = row.get(part.wrapping_sub(1)).unwrap_or(&never).slide::<15>(row[part]);
            }
        }
        aligned
    }
}

/// Choosing by the sign of each byte takes one instruction.
#[inline(always)]
fn if_solid<S: Simd>(solid: u16x16<S>, then: u16x16<S>, otherwise: u16x16<S>) -> u16x16<S> {
    solid.bitcast::<i8x32<S>>().simd_lt(0).select(then.bitcast::<i8x32<S>>(), otherwise.bitcast()).bitcast()
}

/// Transposes in tiles of 8 × 8, each by three rounds of interleaving. Lanes past the tiles become `NEVER`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, size: usize, from: &Plane, to: &mut Plane) {
    let tiles = size.min(MAX_SIZE).div_ceil(8);
    for top in (0..tiles).map(|tile| 8 * tile) {
        for left in (0..tiles).map(|tile| 8 * tile) {
            let mut rows = [u16x8::splat(simd, 0); 8];
            for (offset, row) in rows.iter_mut().enumerate() {
                *row = u16x8::from_slice(simd, &from[left + offset][top..][..8]);
            }
            for _ in 0..3 {
                let before = rows;
                for pair in 0..4 {
                    (rows[2 * pair], rows[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
                }
            }
            for (offset, row) in rows.into_iter().enumerate() {
                if left + 8 == 8 * tiles && tiles % 2 == 1 {
                    row.combine(u16x8::splat(simd, NEVER)).store_slice(&mut to[top + offset][left..][..LANES]);
                } else {
                    row.store_slice(&mut to[top + offset][left..][..8]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::maze::{Action, Board, Direction, samples};
    use crate::streams::Rng;

    const TARIFF: Tariff = Tariff {
        straight: Fees { firm: 7, loose: 19, ram: 13, dig: 5, place: 3, build: 47 },
        diagonal: Fees { firm: 11, loose: 17, ram: 23, dig: 2, place: 6, build: 53 },
    };

    /// Every move from a cell, as its end and its fee.
    fn moves(board: &Board, from: Cell, way: Direction) -> Vec<(Cell, u16)> {
        let fees = if (way as usize) < 4 { TARIFF.straight } else { TARIFF.diagonal };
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
        let mut prices = Prices::new(TARIFF);
        let mut mazes: Vec<Maze> = samples::positions(2).collect();
        // Large and small boards alternate, so that leftovers in the planes would show.
        mazes.sort_by_key(|maze| maze.size() * 7 % 11);
        for maze in mazes {
            let expected = plain_prices(&maze);
            for unit in [crate::vector::unit(), None] {
                prices.update_on(unit, &maze);
                let found: BTreeMap<Cell, u16> = maze.board().cells().map(|cell| (cell, prices.of(cell))).collect();
                assert_eq!(found, expected, "{maze}");
            }
        }
    }

    #[test]
    fn prices_keep_up_with_a_game() {
        let (mut kept, mut rng) = (Prices::new(TARIFF), Rng::from_seed(8));
        for mut maze in samples::positions(1) {
            for _ in 0..12 {
                let mut fresh = Prices::new(TARIFF);
                fresh.update(&maze);
                kept.update(&maze);
                assert!(maze.board().cells().all(|cell| kept.of(cell) == fresh.of(cell)), "{maze}");
                maze.act(Action::ALL[rng.below(4)], Direction::ALL[rng.below(8)]);
            }
        }
    }
}
