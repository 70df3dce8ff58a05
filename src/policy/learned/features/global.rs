//! The features of a position as a whole.

use super::buckets::{BLOCKS_IN_16, LENGTH_IN_8, LENGTH_IN_10, PRICE_IN_64};
use super::symmetry::{SEEN_AS, Symmetry};
use super::tables::{FIRST_GLOBAL, FIRST_GLOBAL_ROW, Features, GLOBAL_TABLES, first_rows};
use super::windows;
use crate::maze::{Direction, Maze};
use crate::policy::planning::{Position, Prices};

/// Fills in the global rows, the windows and the dense inputs. `approach` is the `Approach` from the piece's own cell.
#[inline(always)]
pub(super) fn read(position: &Position, prices: &Prices, symmetry: Symmetry, approach: usize, features: &mut Features) {
    let maze = position.maze();
    let board = maze.board();
    let size = maze.size();
    let mut put = |table: usize, row: usize| {
        debug_assert!(row < GLOBAL_TABLES[table]);
        features.rows[FIRST_GLOBAL + table] = const { first_rows(FIRST_GLOBAL_ROW, GLOBAL_TABLES) }[table] + row as u16;
    };
    let (piece, finish) = (symmetry.place(maze.piece(), size), symmetry.place(maze.finish(), size));
    let (far, near) = (finish[0] - piece[0], finish[1] - piece[1]);
    let in_10 = |length: usize| usize::from(LENGTH_IN_10[length % 64]);
    put(0, (in_10(far) * 10 + in_10(near)) * 3 + (far - near).min(2));
    for (table, number) in (10..).zip([piece[0], piece[1], finish[0], finish[1]]) {
        put(table, MARGINS[size % 64][number % 64].into());
    }
    let around_piece = symmetry.pattern(board.empty_around(maze.piece()));
    put(3, around_piece);
    let surroundings = surroundings(maze, symmetry);
    for (table, cells) in (4..10).zip(surroundings) {
        put(table, cells.into());
    }
    let buried = usize::from(!surroundings[3] >> 2 & 1);
    let price = usize::from(prices.of(maze.piece()));
    put(1, usize::from(PRICE_IN_64[(price / 4).min(511)]) * 2 + buried);

    let ring = |ring: usize| position.ring(ring);
    let blocks = |count: usize| usize::from(BLOCKS_IN_16[count.min(255)]);
    put(14, ring(1) * 17 + ring(2));
    put(15, blocks(ring(3) + ring(4)) * 16 + blocks(ring(5) + ring(6) + ring(7)));

    let edge = finish[0].min(finish[1]).min(size + 1 - finish[0].max(finish[1]));
    let front = position.nearest_block().min(edge);
    let stage = usize::from(LENGTH_IN_8[front % 64]);
    let front_rings = |from: usize| blocks(ring(from)).min(7) * 8 + blocks(ring(from + 1)).min(7);
    put(2, (approach * 8 + stage) * 2 + buried);
    put(16, front * 21 + edge);
    put(17, stage * 64 + front_rings(front));
    put(18, stage * 64 + front_rings(front + 2));
    put(19, stage * 16 + (far + 3).saturating_sub(front).min(15));
    windows::read(
        maze,
        symmetry,
        windows::placement(far, near, front),
        [surroundings[0], around_piece as u8],
        features,
    );
    features.direct = [price as f32 / 32.0, (front - 1) as f32];
    features.dense = [
        rough_log2(price + 24) - 6.5,
        rough_log2(far + 4) - 3.0,
        rough_log2(far + near + 6) - 3.5,
        rough_log2(front) - 0.5,
    ];
}

/// The distance from the finish beyond which `read` counts no blocks.
#[inline(always)]
pub(super) fn last_ring(position: &Position) -> usize {
    (position.nearest_block() + 3).max(7)
}

/// For a size and a row or column: how many cells lie before it, and how many after.
static MARGINS: [[u8; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut index = 0;
    while index < 64 * 64 {
        let size = index / 64;
        let number = index % 64;
        if 1 <= number && number <= size {
            table[size][number] = LENGTH_IN_8[number - 1] * 8 + LENGTH_IN_8[size - number];
        }
        index += 1;
    }
    table
};

/// The empty cells around the finish, after `symmetry` has turned and mirrored the board. The first byte holds its
/// neighbours, and the next five hold the rows of a 5 × 5 square.
#[inline(always)]
fn surroundings(maze: &Maze, symmetry: Symmetry) -> [u8; 8] {
    let finish = maze.finish();
    let mut seen = 0;
    for (offset, table) in SQUARE_SEEN_AS[symmetry.index()].iter().enumerate() {
        let empty = maze.board().empty_in_row((finish.row() + offset).saturating_sub(2));
        seen |= table[(empty << 2 >> finish.column() & 31) as usize];
    }
    seen.to_le_bytes()
}

/// For each symmetry, what the five cells of each row of the square add to `surroundings`.
static SQUARE_SEEN_AS: [[[u64; 32]; 5]; 8] = {
    let mut table = [[[0; 32]; 5]; 8];
    let mut index = 0;
    while index < 8 * 25 * 32 {
        let symmetry = index / 800;
        let row = index / 160 % 5;
        let column = index / 32 % 5;
        let cells = index % 32;
        let offset = (row as isize - 2, column as isize - 2);
        let (down, right) = Symmetry::turn(symmetry, offset);
        let mut bits = 1 << (8 * (3 + down) + 2 + right);
        let mut way = 0;
        while way < 8 {
            let step = Direction::ALL[way].offset();
            if step.0 == offset.0 && step.1 == offset.1 {
                bits |= 1 << SEEN_AS[symmetry][way];
            }
            way += 1;
        }
        table[symmetry][row][cells] |= bits * (cells as u64 >> column & 1);
        index += 1;
    }
    table
};

/// A logarithm to base 2 that is straight between the powers of two, and so rounds alike on every machine.
#[inline(always)]
fn rough_log2(length: usize) -> f32 {
    ((length as i32 as f32).to_bits() as i32 - (127 << 23)) as f32 / (1 << 23) as f32
}
