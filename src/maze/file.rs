//! Board files. One holds the size, the rows, the finish and the piece, as the start of the judge's stream does.

use std::fmt;
use std::str::FromStr;

use super::words::{TextWords, Words};
use super::{Board, Cell, MAX_SIZE, MIN_SIZE, Maze};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, quoted};

const LAYOUT: &str = "a board is its size n, n rows of `.` and `#`, then the finish and the piece as `row column`";

impl Maze {
    /// Reads a whole board file.
    pub(crate) fn parse(text: &Text) -> Result<Self> {
        let mut words = TextWords::new(text, |wanted| format!("the file ends before {wanted}; {LAYOUT}"));
        let (board, finish) = Self::read_opening(&mut words)?;
        let piece = read_empty_cell(&mut words, &board, "the piece")?;
        match words.word("its end") {
            Ok(extra) => Err(words.error(format!("{} follows the piece; remove it: {LAYOUT}", quoted(&extra)))),
            Err(_) => Ok(Self::new(board, piece, finish)),
        }
    }

    /// Reads the size, the rows and the finish.
    pub(crate) fn read_opening(words: &mut impl Words) -> Result<(Board, Cell)> {
        let size = read_number(words, "the size", MIN_SIZE, MAX_SIZE)?;
        let rows: Vec<String> = (1..=size).map(|row| read_row(words, row, size)).collect::<Result<_>>()?;
        let board = Board::from_fn(size, |cell| rows[cell.row() - 1].as_bytes()[cell.column() - 1] == b'#');
        let finish = read_empty_cell(words, &board, "the finish")?;
        Ok((board, finish))
    }
}

fn read_row(words: &mut impl Words, row: usize, size: usize) -> Result<String> {
    let cells = words.word(&format!("row {row} of {size}"))?;
    let problem = if cells.contains(|symbol| symbol != '.' && symbol != '#') {
        format!("row {row} of {size} is {}; write `.` for an empty cell and `#` for a block", quoted(&cells))
    } else if cells.len() != size {
        format!("row {row} has length {}, but the size is {size}; write {size} cells with no spaces", cells.len())
    } else {
        return Ok(cells);
    };
    Err(words.error(problem))
}

fn read_number(words: &mut impl Words, what: &str, least: usize, most: usize) -> Result<usize> {
    let word = words.word(what)?;
    match word.parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => Err(words.error(format!("{what} is {}; write a whole number from {least} to {most}", quoted(&word)))),
    }
}

fn read_empty_cell(words: &mut impl Words, board: &Board, what: &str) -> Result<Cell> {
    let row = read_number(words, &format!("the row of {what}"), 1, board.size())?;
    let column = read_number(words, &format!("the column of {what}"), 1, board.size())?;
    let cell = Cell::new(row, column);
    if !board.is_empty(cell) {
        return Err(words.error(format!("{what} is on a block, at row {row}, column {column}; make that cell `.`")));
    }
    Ok(cell)
}

impl FromStr for Maze {
    type Err = Error;

    fn from_str(content: &str) -> Result<Self> {
        Self::parse(&Text::decode("board", content.as_bytes())?)
    }
}

impl fmt::Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.board().rows().join("\n");
        writeln!(f, "{}\n{rows}\n{}\n{}", self.size(), self.finish(), self.piece())
    }
}
