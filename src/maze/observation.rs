//! A position as an agent sees it: three planes of n × n bytes, for the blocks, the piece and the finish.

use super::{Board, Cell, MAX_SIZE, MIN_SIZE, Maze};
use crate::base::error::{Error, Result};

pub(crate) const PLANES: usize = 3;

/// For each byte, its eight bits as eight bytes, lowest first.
static SPREAD: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = ((index / 8) >> (index % 8)) as u8 & 1;
        index += 1;
    }
    table
};

/// Writes an observation into `out`, which must be all zeros. Bit c of `blocks(row)` is a block in column c + 1, and no
/// bit beyond the board may be set.
#[inline(always)]
pub(super) fn write(out: &mut [u8], size: usize, blocks: impl Fn(usize) -> u64, [piece, finish]: [Cell; 2]) {
    for row in 0..size {
        let blocks = blocks(row + 1);
        // Cells are written eight at a time. Zeros that spill past the end of a row land on bytes not yet written.
        for eight in 0..size.div_ceil(8) {
            out[row * size + 8 * eight..][..8].copy_from_slice(&SPREAD[(blocks >> (8 * eight)) as usize & 255]);
        }
    }
    for (plane, cell) in [(1, piece), (2, finish)] {
        out[(plane * size + cell.row() - 1) * size + cell.column() - 1] = 1;
    }
}

impl Maze {
    /// Writes its observation: three planes of n × n bytes, row by row, with a 1 at each block, at the piece and at the
    /// finish.
    ///
    /// # Panics
    ///
    /// Unless `out` has 3 × n × n bytes.
    pub fn observe(&self, out: &mut [u8]) {
        assert_eq!(out.len(), PLANES * self.size() * self.size(), "an observation has 3 × n × n bytes");
        out.fill(0);
        self.observe_over_zeros(self.size(), out);
    }

    #[inline(always)]
    pub(crate) fn observe_over_zeros(&self, size: usize, out: &mut [u8]) {
        let blocks = |row| !self.board().empty_in_row(row) >> 1 & ((1 << size) - 1);
        write(out, size, blocks, [self.piece(), self.finish()]);
    }

    /// Reads what [`observe`](Self::observe) writes, and refuses anything that is not a position of the game.
    pub fn from_observation(bytes: &[u8]) -> Result<Self> {
        let size = (bytes.len() / PLANES).isqrt();
        if bytes.len() != PLANES * size * size || !(MIN_SIZE..=MAX_SIZE).contains(&size) {
            return Err(Error::input(format!("give 3 × n × n bytes, with n from {MIN_SIZE} to {MAX_SIZE}")));
        }
        if let Some(byte) = bytes.iter().find(|&&byte| byte > 1) {
            return Err(Error::input(format!("it holds a {byte}; mark blocks, piece and finish with 1")));
        }
        let marked = |plane: usize, what: &str| {
            let cells = &bytes[plane * size * size..][..size * size];
            match (cells.iter().filter(|&&byte| byte == 1).count(), cells.iter().position(|&byte| byte == 1)) {
                (1, Some(index)) => Ok(Cell::new(1 + index / size, 1 + index % size)),
                (count, _) => Err(Error::input(format!("plane {plane} marks {count} cells; mark {what} alone"))),
            }
        };
        let piece = marked(1, "the piece")?;
        let finish = marked(2, "the finish")?;
        let board = Board::from_fn(size, |cell| bytes[(cell.row() - 1) * size + cell.column() - 1] == 1);
        if !board.is_empty(piece) {
            return Err(Error::input("the piece is on a block; clear that cell in plane 0"));
        }
        Ok(Self::new(board, piece, finish))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::samples;

    #[test]
    fn an_observation_is_the_one_written_cell_by_cell_and_reads_back() {
        for maze in samples::positions(2) {
            let plane =
                |holds: &dyn Fn(Cell) -> bool| Vec::from_iter(maze.board().cells().map(|cell| holds(cell).into()));
            let planes: [Vec<u8>; 3] = [
                plane(&|cell| maze.is_block(cell)),
                plane(&|cell| cell == maze.piece()),
                plane(&|cell| cell == maze.finish()),
            ];
            let mut bytes = vec![7; PLANES * maze.size() * maze.size()];
            maze.observe(&mut bytes);
            assert_eq!(bytes, planes.concat(), "{maze}");
            assert_eq!(Maze::from_observation(&bytes).unwrap(), maze);
        }
    }
}
