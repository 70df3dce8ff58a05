//! Breadth-first search backwards from the finish, a whole level at a time.

use crate::maze::{Board, Cell, MAX_SIZE, Maze};

/// A set of cells: bit c of entry r is the cell in row r, column c.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cells([u64; MAX_SIZE + 2]);

impl Cells {
    pub const NONE: Self = Self([0; MAX_SIZE + 2]);

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.0[cell.row()] >> cell.column() & 1 == 1
    }
}

/// A search that is kept while no block changes, and goes on only as far as the piece needs it to.
pub(super) struct Flood {
    /// The finish and the empty cells that the search was made for.
    searched: Option<(Cell, Cells)>,
    /// Entry k has the cells that need at most k slides.
    reached: Vec<Cells>,
    /// The cells that the last level added, and their first and last row. `None` once a level has added none.
    frontier: Cells,
    rows: Option<(usize, usize)>,
}

impl Flood {
    pub fn new() -> Self {
        Self { searched: None, reached: vec![Cells::NONE], frontier: Cells::NONE, rows: None }
    }

    /// Gives the cells that need fewer slides than the piece does, if slides alone lead to the finish. `ends` are the
    /// cells where the piece's slides end.
    #[inline(always)]
    pub fn closer(&mut self, maze: &Maze, ends: &[Cell; 8]) -> Option<&Cells> {
        let board = maze.board();
        let finish = maze.finish();
        if !board.is_empty(finish) | (board.empty_around(finish) == u8::MAX) {
            return None;
        }
        if maze.size() <= 8 {
            self.searched = None;
            return flood_word(maze, &mut self.reached[0]).then_some(&self.reached[0]);
        }
        self.restart_if_changed(maze);
        let mut level = 0;
        while !ends.iter().fold(false, |is_reached, &end| is_reached | self.reached[level].contains(end)) {
            level += 1;
            if level == self.reached.len() {
                self.add_level(board)?;
            }
        }
        Some(&self.reached[level])
    }

    #[inline(always)]
    fn restart_if_changed(&mut self, maze: &Maze) {
        let finish = maze.finish();
        let empty = Cells(std::array::from_fn(|row| maze.board().empty_in_row(row)));
        if self.searched.as_ref().is_none_or(|(cell, cells)| *cell != finish || *cells != empty) {
            self.searched = Some((finish, empty));
            self.rows = Some((finish.row(), finish.row()));
            self.frontier = Cells::NONE;
            self.frontier.0[finish.row()] = 1 << finish.column();
            self.reached.truncate(1);
            self.reached[0] = self.frontier.clone();
        }
    }

    /// Adds the cells that need one more slide, and gives `None` if there are none. It sweeps only the rows that its
    /// rays reach.
    #[inline(always)]
    fn add_level(&mut self, board: &Board) -> Option<()> {
        let (top, bottom) = self.rows?;
        let before = self.reached.last()?;
        let mut next = Cells::NONE;
        // The rows are taken eight at a time, to fill a vector. Extra rows do no harm, since the frontier is empty
        // there.
        for first in (top - 1..bottom).step_by(8).map(|row| row.min(MAX_SIZE - 8) + 1) {
            for row in first..first + 8 {
                next.0[row] = along_row(board.empty_in_row(row), self.frontier.0[row]);
            }
        }
        sweep::<1>(board, &self.frontier, top, bottom, &mut next);
        sweep::<-1>(board, &self.frontier, bottom, top, &mut next);
        let mut rows = 0u64;
        for row in 1..MAX_SIZE + 1 {
            self.frontier.0[row] = next.0[row] & !before.0[row];
            next.0[row] |= before.0[row];
            rows |= u64::from(self.frontier.0[row] != 0) << row;
        }
        self.rows = (rows != 0).then(|| (rows.trailing_zeros() as usize, rows.ilog2() as usize));
        self.rows?;
        self.reached.push(next);
        Some(())
    }
}

/// Does the search for a board up to 8 × 8, which fits in one word with a byte for each row. Returns whether there is a
/// way.
#[inline(always)]
fn flood_word(maze: &Maze, closer: &mut Cells) -> bool {
    const WEST_EDGE: u64 = 0x0101_0101_0101_0101;
    const EAST_EDGE: u64 = WEST_EDGE << 7;
    const NORTH_EDGE: u64 = 0xff;
    const SOUTH_EDGE: u64 = NORTH_EDGE << 56;
    /// For each direction: how far a step rotates the word, and the cells that a step would wrap round to.
    const STEPS: [(u32, u64); 8] = [
        (1, WEST_EDGE),
        (63, EAST_EDGE),
        (8, NORTH_EDGE),
        (56, SOUTH_EDGE),
        (9, NORTH_EDGE | WEST_EDGE),
        (55, SOUTH_EDGE | EAST_EDGE),
        (7, NORTH_EDGE | EAST_EDGE),
        (57, SOUTH_EDGE | WEST_EDGE),
    ];
    let bit = |cell: Cell| 1u64 << (8 * (cell.row() - 1) + cell.column() - 1);
    let empty = (1..=8).fold(0, |word, row| word | (maze.board().empty_in_row(row) >> 1) << (8 * (row - 1)));
    let mut reached = bit(maze.finish());
    loop {
        let mut next = reached;
        for (step, wrapped) in STEPS {
            let mut passable = empty & !wrapped;
            // A slide against this direction ends where the cell behind is not empty.
            let mut ray = reached & !(empty.rotate_left(step) & !wrapped);
            for stride in [step, 2 * step, 4 * step] {
                ray |= passable & ray.rotate_left(stride);
                passable &= passable.rotate_left(stride);
            }
            next |= ray;
        }
        if next == reached {
            return false;
        }
        if next & bit(maze.piece()) != 0 {
            for (row, cells) in closer.0[1..].iter_mut().zip(reached.to_le_bytes()) {
                *row = u64::from(cells) << 1;
            }
            return true;
        }
        reached = next;
    }
}

/// Adds the cells whose slides end in `level` after crossing rows against `DOWN`.
#[inline(always)]
fn sweep<const DOWN: isize>(board: &Board, level: &Cells, from: usize, to: usize, next: &mut Cells) {
    let mut straight = 0u64;
    let mut eastwards = 0u64;
    let mut westwards = 0u64;
    let mut behind = board.empty_in_row(from.wrapping_add_signed(-DOWN));
    let mut row = from;
    loop {
        let empty = board.empty_in_row(row);
        let stops = level.0[row];
        straight = straight & empty | stops & !behind;
        eastwards = eastwards << 1 & empty | stops & !(behind << 1);
        westwards = westwards >> 1 & empty | stops & !(behind >> 1);
        let rays = straight | eastwards | westwards;
        next.0[row] |= rays;
        if rays == 0 && (row as isize - to as isize) * DOWN >= 0 {
            return;
        }
        behind = empty;
        row = row.wrapping_add_signed(DOWN);
    }
}

/// The cells of a row whose slides east or west end on one of `stops`.
#[inline(always)]
fn along_row(empty: u64, stops: u64) -> u64 {
    // Adding the first bit of a run of ones carries through the whole run.
    let from_the_east = empty & !empty.wrapping_add(stops & !(empty << 1));
    let mut from_the_west = stops & !(empty >> 1);
    let mut passable = empty;
    for stride in [1, 2, 4, 8, 16, 32] {
        from_the_west |= passable & from_the_west >> stride;
        passable &= passable >> stride;
    }
    from_the_east | from_the_west
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Direction, samples};

    /// Each level tries every slide from every cell.
    fn plain_closer(maze: &Maze) -> Option<Vec<Cell>> {
        let board = maze.board();
        let mut reached = vec![maze.finish()];
        loop {
            let leads_there =
                |&cell: &Cell| Direction::ALL.iter().any(|&way| reached.contains(&board.slide(cell, way)));
            let fresh = board.cells().filter(|cell| board.is_empty(*cell) && !reached.contains(cell));
            let next: Vec<Cell> = fresh.filter(leads_there).collect();
            if next.is_empty() || next.contains(&maze.piece()) {
                reached.sort();
                return (!next.is_empty()).then_some(reached);
            }
            reached.extend(next);
        }
    }

    #[test]
    fn floods_find_what_a_plain_search_finds() {
        let mut flood = Flood::new();
        let mut rng = Rng::from_seed(1);
        let mut ways = 0;
        for mut maze in samples::positions(4) {
            // Slides keep the search, and other actions may not.
            for action in [Action::Slide, Action::Slide, Action::Ram, Action::Place, Action::Slide] {
                if maze.is_won() {
                    break;
                }
                let ends = Direction::ALL.map(|way| maze.destination(Action::Slide, way));
                let closer = flood.closer(&maze, &ends);
                let cells =
                    closer.map(|closer| Vec::from_iter(maze.board().cells().filter(|&cell| closer.contains(cell))));
                assert_eq!(cells, plain_closer(&maze), "{maze}");
                ways += usize::from(closer.is_some());
                maze.act(action, Direction::ALL[rng.below(8)]);
            }
        }
        assert!(ways > 160, "only {ways} boards had a way");
    }
}
