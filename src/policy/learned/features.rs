//! What the network sees of a position: one row number from each of `COUNT` small tables.
//!
//! The board is turned and mirrored so that the finish lies south-east of the piece, and at least as far south as
//! east. Changing anything here makes trained weights meaningless: raise the format of the weights file with it.

use super::position::Position;
use crate::maze::{Cell, Direction, Maze};
use crate::policy::planning::Prices;

pub(super) const COUNT: usize = 60;
/// How many lengths the network gets as numbers too, so that it sees a slope where the tables have stairs.
pub(super) const GAUGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Features {
    pub rows: [u16; COUNT],
    pub gauges: [f32; GAUGES],
}

impl Features {
    pub const BLANK: Self = Self { rows: [0; COUNT], gauges: [0.0; GAUGES] };
}

/// Rows for one direction: the slide, the ram and the shove that it offers, where they end, and the finish's ray.
const TABLES_PER_DIRECTION: [usize; 5] =
    [2 * 12 * 6 * 2 + 1, 2 * 12 * 6 * 3 + 1, 2 * 12 * 6 + 1, 2 * 8 * 8 + 1, 7 * 3 * 4];
const OTHER_TABLES: [usize; COUNT - 40] = [
    300,
    64 * 2,
    6 * 8 * 2,
    256,
    256,
    32,
    32,
    32,
    32,
    32,
    64,
    64,
    64,
    64,
    9 * 17,
    16 * 16,
    21 * 21,
    8 * 64,
    8 * 64,
    8 * 16,
];

/// The first row of each table, and last the number of rows.
const STARTS: [usize; COUNT + 1] = {
    let mut starts = [0; COUNT + 1];
    let mut table = 0;
    while table < COUNT {
        let rows = if table < 40 { TABLES_PER_DIRECTION[table % 5] } else { OTHER_TABLES[table - 40] };
        starts[table + 1] = starts[table] + rows;
        table += 1;
    }
    starts
};
pub(super) const ROWS: usize = STARTS[COUNT];

/// A table from a number to how many of `steps` it has reached.
const fn staircase<const LENGTH: usize>(steps: &[usize]) -> [u8; LENGTH] {
    let mut table = [0; LENGTH];
    let (mut number, mut stair) = (0, 0);
    while number < LENGTH {
        if stair < steps.len() && number >= steps[stair] {
            stair += 1;
        }
        table[number] = stair as u8;
        number += 1;
    }
    table
}

const LENGTH_IN_7: [u8; 64] = staircase(&[1, 2, 3, 4, 6, 10]);
const LENGTH_IN_8: [u8; 64] = staircase(&[1, 2, 3, 4, 6, 9, 15]);
const LENGTH_IN_10: [u8; 64] = staircase(&[1, 2, 3, 4, 5, 7, 10, 14, 21]);
const BLOCKS_IN_16: [u8; 256] = staircase(&[1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128]);
/// For a change of price from -64 to 63.
const GAIN_IN_11: [u8; 128] = staircase(&[22, 38, 46, 55, 63, 67, 75, 83, 95, 112]);
/// For a price divided by 4: fine steps at first, then coarse ones.
static PRICE_IN_64: [u8; 512] = {
    let mut steps = [0; 63];
    let mut stair = 0;
    while stair < 63 {
        steps[stair] = if stair < 24 { stair + 1 } else { steps[stair - 1] + steps[stair - 1] / 14 + 1 };
        stair += 1;
    }
    staircase(&steps)
};

/// One of the board's eight symmetries.
#[derive(Clone, Copy)]
struct Frame {
    flip_rows: bool,
    flip_columns: bool,
    transpose: bool,
}

/// For each frame and direction, the direction that it is seen as.
const SEEN_AS: [[u8; 8]; 8] = {
    let mut table = [[0; 8]; 8];
    let mut index = 0;
    while index < 512 {
        let (frame, way, seen) = (index / 64, index / 8 % 8, index % 8);
        let (down, right) = Direction::ALL[way].offset();
        let (down, right) = (if frame & 1 == 1 { -down } else { down }, if frame & 2 == 2 { -right } else { right });
        let (down, right) = if frame & 4 == 4 { (right, down) } else { (down, right) };
        if Direction::ALL[seen].offset().0 == down && Direction::ALL[seen].offset().1 == right {
            table[frame][way] = seen as u8;
        }
        index += 1;
    }
    table
};

/// The same for a pattern with a bit for each direction.
static PATTERN_SEEN_AS: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 * 8 {
        let (frame, pattern, way) = (index / 2048, index / 8 % 256, index % 8);
        table[frame][pattern] |= ((pattern >> way & 1) as u8) << SEEN_AS[frame][way];
        index += 1;
    }
    table
};

/// For a cell's offset from the finish: the direction of the ray that it lies on (8 for none), and its distance.
static BEARINGS: [[u8; 2]; 128 * 128] = {
    let mut table = [[8, 0]; 128 * 128];
    let mut index = 0;
    while index < table.len() {
        let (rows, columns) = ((index / 128).abs_diff(64), (index % 128).abs_diff(64));
        table[index][1] = (if rows > columns { rows } else { columns }) as u8;
        index += 1;
    }
    index = 8;
    while index < 8 * 64 {
        let ((down, right), distance) = (Direction::ALL[index % 8].offset(), (index / 8) as isize);
        table[((64 + down * distance) * 128 + 64 + right * distance) as usize][0] = (index % 8) as u8;
        index += 1;
    }
    table
};

impl Frame {
    #[inline(always)]
    fn of(maze: &Maze) -> Self {
        let (piece, finish) = (maze.piece(), maze.finish());
        // Where the piece is level with the finish, the nearer edge decides.
        let flip = |from: usize, to: usize| (to < from) | (to == from) & (2 * to > maze.size() + 1);
        Self {
            flip_rows: flip(piece.row(), finish.row()),
            flip_columns: flip(piece.column(), finish.column()),
            transpose: piece.row().abs_diff(finish.row()) < piece.column().abs_diff(finish.column()),
        }
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.flip_rows) | usize::from(self.flip_columns) << 1 | usize::from(self.transpose) << 2
    }

    /// The cells between a cell and the edges, behind and ahead, along the frame's two axes.
    #[inline(always)]
    fn margins(self, cell: Cell, size: usize) -> [usize; 2] {
        let along = |number: usize, flip: bool| {
            let (low, high) = (in_8(number - 1), in_8(size - number));
            if flip { high * 8 + low } else { low * 8 + high }
        };
        let (rows, columns) = (along(cell.row(), self.flip_rows), along(cell.column(), self.flip_columns));
        if self.transpose { [columns, rows] } else { [rows, columns] }
    }
}

#[inline(always)]
fn in_8(length: usize) -> usize {
    usize::from(LENGTH_IN_8[length % 64])
}

/// A logarithm to base 2 that is straight between the powers of two, and so rounds alike on every machine.
#[inline(always)]
fn gauge(length: usize) -> f32 {
    ((length as u32 as f32).to_bits() as i32 - (127 << 23)) as f32 / (1 << 23) as f32
}

/// How good a shot at the finish each of its rays offers.
struct Shots {
    /// Added to a cell's row × 128 + column, it gives the index into `BEARINGS`.
    origin: usize,
    /// The farthest cell of each ray that sees the finish. A last entry stands for cells on no ray.
    reach: [u8; 16],
    /// 0: on no ray; 1: cut off; 2: nothing would stop the piece; 3: a rammed block would; 4: a loose block; 5: a firm one.
    quality: [[u8; 2]; 16],
}

impl Shots {
    /// The shot from the cell that many steps from another, and its distance from the finish.
    #[inline(always)]
    fn along(&self, from: Cell, direction: Direction, steps: usize) -> (usize, usize) {
        let ((down, right), index) = (direction.offset(), self.origin + from.row() * 128 + from.column());
        let [ray, distance] =
            BEARINGS[index.wrapping_add_signed((down * 128 + right) * steps as isize) % BEARINGS.len()];
        let ray = usize::from(ray) % 16;
        (usize::from(self.quality[ray][usize::from(distance <= self.reach[ray])]), usize::from(distance))
    }
}

struct Reader<'a> {
    maze: &'a Maze,
    prices: &'a Prices,
    frame: Frame,
    features: &'a mut Features,
}

/// `prices` may be those of an earlier position: the network is trained on such.
#[inline(always)]
pub(super) fn read(position: &Position, prices: &Prices, features: &mut Features) {
    let maze = position.maze();
    let mut reader = Reader { maze, prices, frame: Frame::of(maze), features };
    let shots = reader.finish_rays();
    Direction::each(
        #[inline(always)]
        |direction| reader.moves(direction, &shots),
    );
    reader.overview(position, &shots);
}

impl Reader<'_> {
    #[inline(always)]
    fn put_for(&mut self, direction: Direction, table: usize, row: usize) {
        debug_assert!(row < TABLES_PER_DIRECTION[table]);
        let seen_as = usize::from(SEEN_AS[self.frame.index()][direction as usize]);
        self.features.rows[5 * direction as usize + table] = (seen_as * STARTS[5] + STARTS[table] + row) as u16;
    }

    #[inline(always)]
    fn finish_rays(&mut self) -> Shots {
        let (board, finish) = (self.maze.board(), self.maze.finish());
        let (mut runs, mut ends) = ([0; 8], [0; 8]);
        Direction::each(
            #[inline(always)]
            |direction| {
                let [run, beyond] = board.free_runs(finish, direction);
                runs[direction as usize] = run;
                ends[direction as usize] =
                    usize::from(board.contains(finish.travel(direction, run + 1))) + usize::from(beyond > 0);
            },
        );
        let origin = (64 - finish.row()) * 128 + 64 - finish.column();
        let mut shots = Shots { origin, reach: [0; 16], quality: [[0; 2]; 16] };
        Direction::each(
            #[inline(always)]
            |direction| {
                let (ray, back) = (direction as usize, direction.opposite() as usize);
                let quality = [5 - u8::from(ends[back] == 2), 3, 2][runs[back].min(2)];
                shots.reach[ray] = runs[ray] as u8 + 1;
                shots.quality[ray] = [1, quality];
                let run = usize::from(LENGTH_IN_7[runs[ray] % 64]);
                self.put_for(direction, 4, (run * 3 + ends[ray]) * 4 + runs[back].min(3));
            },
        );
        shots
    }

    /// The moves in one direction, with the adjacent cell both empty and blocked.
    #[inline(always)]
    fn moves(&mut self, direction: Direction, shots: &Shots) {
        let (board, piece) = (self.maze.board(), self.maze.piece());
        let adjacent = piece.step(direction);
        if !board.contains(adjacent) {
            for table in 0..4 {
                self.put_for(direction, table, TABLES_PER_DIRECTION[table] - 1);
            }
            return;
        }
        let blocked = usize::from(!board.is_empty(adjacent));
        let [run, pushed] = board.free_runs(adjacent, direction);
        let here = i32::from(self.prices.of(piece));
        let describe = |steps: usize| {
            let (shot, distance) = shots.along(piece, direction, steps);
            let gain =
                GAIN_IN_11[(i32::from(self.prices.along(piece, direction, steps)) - here + 64).clamp(0, 127) as usize];
            ((blocked * 12 + usize::from(gain + 1) * usize::from(distance > 0)) * 6 + shot, in_8(distance))
        };
        let ((slide, slide_distance), (ram, ram_distance), (shove, _)) =
            (describe(1 + run), describe(1 + run + pushed), describe(run));
        let disturbed = shots.along(piece, direction, 2 + run).1.clamp(1, 3) - 1;
        let or_none = |exists: bool, row: usize, table: usize| {
            std::hint::select_unpredictable(exists, row, TABLES_PER_DIRECTION[table] - 1)
        };
        self.put_for(direction, 0, slide * 2 + usize::from(pushed == 0));
        self.put_for(direction, 1, or_none(pushed > 0, ram * 3 + disturbed, 1));
        self.put_for(direction, 2, or_none(run > 0, shove, 2));
        self.put_for(direction, 3, (blocked * 8 + slide_distance) * 8 + ram_distance);
    }

    #[inline(always)]
    fn overview(&mut self, position: &Position, shots: &Shots) {
        let (maze, frame) = (self.maze, self.frame);
        let (board, piece, finish, size) = (maze.board(), maze.piece(), maze.finish(), maze.size());
        let (rows, columns) = (piece.row().abs_diff(finish.row()), piece.column().abs_diff(finish.column()));
        let (far, near) = (rows.max(columns), rows.min(columns));
        let in_10 = |length: usize| usize::from(LENGTH_IN_10[length % 64]);
        let buried = usize::from(!board.is_empty(finish));
        let price = usize::from(PRICE_IN_64[usize::from(self.prices.of(piece) / 4).min(511)]);
        let pattern = |cell: Cell| usize::from(PATTERN_SEEN_AS[frame.index()][usize::from(board.empty_around(cell))]);
        let window = self.window();
        let (piece_margins, finish_margins) = (frame.margins(piece, size), frame.margins(finish, size));

        let blocks = |count: usize| usize::from(BLOCKS_IN_16[count.min(255)]);
        let ring = |ring: usize| position.ring(ring);
        let edge = finish.row().min(finish.column()).min(size + 1 - finish.row().max(finish.column()));
        let front = position.nearest_block().min(edge);
        let stage = in_8(front);
        let front_rings = |from: usize| blocks(ring(from)).min(7) * 8 + blocks(ring(from + 1)).min(7);
        let rows = [
            (in_10(far) * 10 + in_10(near)) * 3 + (far - near).min(2),
            price * 2 + buried,
            (shots.along(piece, Direction::North, 0).0 * 8 + stage) * 2 + buried,
            pattern(piece),
            pattern(finish),
            window[0],
            window[1],
            window[2],
            window[3],
            window[4],
            piece_margins[0],
            piece_margins[1],
            finish_margins[0],
            finish_margins[1],
            ring(1) * 17 + ring(2),
            blocks(ring(3) + ring(4)) * 16 + blocks(ring(5) + ring(6) + ring(7)),
            front * 21 + edge,
            stage * 64 + front_rings(front),
            stage * 64 + front_rings(front + 2),
            stage * 16 + (far + 3).saturating_sub(front).min(15),
        ];
        for (table, row) in rows.into_iter().enumerate() {
            debug_assert!(row < OTHER_TABLES[table]);
            self.features.rows[40 + table] = (STARTS[40 + table] + row) as u16;
        }
        let price = usize::from(self.prices.of(piece));
        self.features.gauges =
            [gauge(price + 24) - 6.5, gauge(far + 4) - 3.0, gauge(far + near + 6) - 3.5, gauge(front) - 0.5];
    }

    /// The empty cells of the 5 × 5 square around the finish, line by line.
    #[inline(always)]
    fn window(&self) -> [usize; 5] {
        let (board, finish, frame) = (self.maze.board(), self.maze.finish(), self.frame);
        let (line, place, flip_lines, flip_places) = match frame.transpose {
            false => (finish.row(), finish.column(), frame.flip_rows, frame.flip_columns),
            true => (finish.column(), finish.row(), frame.flip_columns, frame.flip_rows),
        };
        let mut window = [0; 5];
        for (offset, cells) in window.iter_mut().enumerate() {
            let line = (line + if flip_lines { 4 - offset } else { offset }).saturating_sub(2).min(board.size() + 1);
            let empty =
                std::hint::select_unpredictable(frame.transpose, board.empty_in_column(line), board.empty_in_row(line));
            let five = (empty << 2 >> place & 31) as usize;
            *cells = usize::from(FIVE_BITS[usize::from(flip_places)][five]);
        }
        window
    }
}

/// Five bits as they are, and reversed.
const FIVE_BITS: [[u8; 32]; 2] = {
    let mut table = [[0; 32]; 2];
    let mut bits = 0u8;
    while bits < 32 {
        (table[0][bits as usize], table[1][bits as usize]) = (bits, bits.reverse_bits() >> 3);
        bits += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Board, samples};
    use crate::policy::planning::Tariff;

    fn sorted_features(maze: &Maze) -> Features {
        let (mut prices, mut features) = (Prices::new(Tariff::STANDARD), Features::BLANK);
        prices.update(maze);
        read(&Position::new(maze), &prices, &mut features);
        features.rows.sort_unstable();
        features
    }

    #[test]
    fn mirror_images_look_alike_and_every_table_gives_one_row() {
        for maze in samples::positions(3) {
            let features = sorted_features(&maze);
            assert!((0..COUNT).all(|table| (STARTS[table]..STARTS[table + 1]).contains(&features.rows[table].into())));

            let (piece, finish, size) = (maze.piece(), maze.finish(), maze.size());
            let (rows, columns) = (piece.row().abs_diff(finish.row()), piece.column().abs_diff(finish.column()));
            // In line with the finish, two frames serve equally well.
            if rows == columns || rows.min(columns) == 0 {
                continue;
            }
            let mirrors: [&dyn Fn(Cell) -> Cell; 3] = [
                &|cell| Cell::new(cell.column(), cell.row()),
                &|cell| Cell::new(size + 1 - cell.row(), cell.column()),
                &|cell| Cell::new(size + 1 - cell.column(), size + 1 - cell.row()),
            ];
            for mirror in mirrors {
                let board = Board::from_fn(size, |cell| maze.is_block(mirror(cell)));
                assert_eq!(sorted_features(&Maze::new(board, mirror(piece), mirror(finish))), features, "{maze}");
            }
        }
    }
}
