//! The features of each direction, read one direction at a time. `lanes` is the fast path.

use super::buckets::{GAIN_THRESHOLDS, LENGTH_IN_7, LENGTH_IN_8};
use super::symmetry::Symmetry;
use super::tables::{Features, TABLES_PER_DIRECTION, first_row, slot};
use crate::maze::{Cell, Direction, Maze};
use crate::policy::planning::Prices;

/// Whether a move from a cell can reach the finish, and what would stop the piece there.
#[derive(Clone, Copy)]
pub(super) enum Approach {
    OnNoRay,
    CutOff,
    /// Nothing would stop the piece on the finish.
    Unstopped,
    /// A rammed block would stop the piece on the finish.
    AfterRam,
    /// A block behind the finish would stop the piece, unless a ram carried it off.
    Loose,
    Firm,
}

/// The cells in one direction from the finish.
#[derive(Clone, Copy)]
struct FinishRay {
    /// How many are empty before the first obstacle.
    run: usize,
    /// The obstacle is the edge (0), a block that cannot be rammed on (1), or one that can (2).
    end: usize,
}

/// Fills in the rows of all directions. Returns the `Approach` from the piece's own cell.
pub(super) fn read(maze: &Maze, prices: &Prices, symmetry: Symmetry, features: &mut Features) -> usize {
    let board = maze.board();
    let finish = maze.finish();
    let rays = Direction::ALL.map(|direction| {
        let [run, beyond] = board.free_runs(finish, direction);
        FinishRay { run, end: usize::from(board.contains(finish.travel(direction, run + 1))) + usize::from(beyond > 0) }
    });
    let reader = Reader { maze, prices, rays };
    for direction in Direction::ALL {
        let ray = rays[direction as usize];
        let back = rays[direction.opposite() as usize];
        let of_ray = (usize::from(LENGTH_IN_7[ray.run]) * 3 + ray.end) * 4 + back.run.min(3);
        let [slide, ram, adjacent_ram, ends, lengths] = reader.moves(direction);
        for (table, row) in [slide, ram, adjacent_ram, ends, Some(of_ray), lengths].into_iter().enumerate() {
            // A table's last row stands for a move that cannot be made.
            let row = row.unwrap_or(TABLES_PER_DIRECTION[table] - 1);
            let (vector, lane) = slot(direction, table);
            features.rows[16 * vector + lane] = (first_row(symmetry.index(), direction, table) + row) as u16;
        }
    }
    reader.approach(maze.piece()) as usize
}

struct Reader<'a> {
    maze: &'a Maze,
    prices: &'a Prices,
    rays: [FinishRay; 8],
}

impl Reader<'_> {
    /// Gives a direction's rows for the slide and the ram with the adjacent cell empty, the ram with it blocked, where
    /// the first two end, and their lengths.
    fn moves(&self, direction: Direction) -> [Option<usize>; 5] {
        let board = self.maze.board();
        let piece = self.maze.piece();
        let adjacent = piece.step(direction);
        if !board.contains(adjacent) {
            return [None; 5];
        }
        let blocked = usize::from(board.is_block(adjacent));
        let [run, pushed] = board.free_runs(adjacent, direction);
        let [adjacent_ram, slide, obstacle, ram] =
            [0, 1, 2, 1 + pushed].map(|more| piece.travel(direction, run + more));
        // The edge stops a slide for good, and a block only until it is removed.
        let room_to_push = if board.contains(obstacle) { usize::from(LENGTH_IN_7[pushed]) } else { 7 };
        let distance = |cell: Cell| cell.distance(self.maze.finish());
        let in_8 = |end: Cell| usize::from(LENGTH_IN_8[distance(end)]);
        let describe = |end: Cell| {
            let gain = self.prices.of(end).wrapping_sub(self.prices.of(piece)) as i16;
            let bucket = if distance(end) == 0 { 0 } else { 1 + GAIN_THRESHOLDS.partition_point(|&step| step <= gain) };
            (blocked * 12 + bucket) * 6 + self.approach(end) as usize
        };
        [
            Some(describe(slide) * 2 + usize::from(pushed == 0)),
            (pushed > 0).then(|| describe(ram) * 3 + distance(obstacle).clamp(1, 3) - 1),
            (run > 0).then(|| describe(adjacent_ram)),
            Some((blocked * 8 + in_8(slide)) * 8 + in_8(ram)),
            Some((blocked * 8 + usize::from(LENGTH_IN_8[run])) * 8 + room_to_push),
        ]
    }

    fn approach(&self, from: Cell) -> Approach {
        let finish = self.maze.finish();
        let distance = from.distance(finish);
        let bearing = Direction::ALL.into_iter().find(|&way| distance > 0 && finish.travel(way, distance) == from);
        let Some(bearing) = bearing else { return Approach::OnNoRay };
        match self.rays[bearing.opposite() as usize] {
            _ if distance > self.rays[bearing as usize].run + 1 => Approach::CutOff,
            FinishRay { run: 0, end: 2 } => Approach::Loose,
            FinishRay { run: 0, .. } => Approach::Firm,
            FinishRay { run: 1, .. } => Approach::AfterRam,
            _ => Approach::Unstopped,
        }
    }
}
