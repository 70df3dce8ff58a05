//! Reading a judge's stream, with every statement checked against the rules.

use std::fmt;

use super::{SEED, WON};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, quoted};
use crate::maze::words::TextWords;
use crate::maze::{Action, Cell, Direction, Maze, Words};

/// Reads what a judge says, and checks it against its own copy of the maze.
///
/// For each query, call `face`, then `direction`, then `outcome`.
pub(crate) struct JudgeReader<W> {
    words: W,
    maze: Maze,
    queries: u64,
}

impl<W: Words> JudgeReader<W> {
    /// Reads the board, the finish and the piece's first position.
    pub fn start(mut words: W) -> Result<Self> {
        let (board, finish) = Maze::read_opening(&mut words)?;
        let stated = StatedCell::read(&mut words, "the piece's first position")?;
        let piece = if stated.is_win() { Some(finish) } else { stated.cell().filter(|&cell| cell != finish) };
        match piece.filter(|&cell| board.contains(cell) && board.is_empty(cell)) {
            Some(piece) => Ok(Self { words, maze: Maze::new(board, piece, finish), queries: 0 }),
            None => Err(words.error(format!(
                "the piece cannot start at {}; it starts on an empty cell, and on the finish that is `{WON} {WON}`",
                stated.quoted()
            ))),
        }
    }

    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    /// Gives back the input, so that the caller can read what follows the game.
    pub fn into_words(self) -> W {
        self.words
    }

    /// Makes an error that names the current query and points at the last word read.
    pub fn error(&self, problem: String) -> Error {
        self.words.error(format!("in query {}, {problem}", self.queries))
    }

    pub fn face(&mut self) -> Result<Action> {
        self.queries += 1;
        let word = self.words.word("the coin's face")?;
        Action::from_name(&word).ok_or_else(|| {
            self.error(format!("{} is not a face of a coin; those are SLIDE, RAM, PLACE and REMOVE", quoted(&word)))
        })
    }

    pub fn direction(&mut self) -> Result<Direction> {
        let word = self.words.word("the direction")?;
        Direction::from_name(&word).ok_or_else(|| {
            self.error(format!("{} is not a direction; those are N, S, W, E, NW, NE, SW and SE", quoted(&word)))
        })
    }

    /// Carries the action out, and checks the cells that the judge reports for it.
    pub fn outcome(&mut self, action: Action, direction: Direction) -> Result<()> {
        let start = self.maze.piece();
        let query = format_args!("{action} {direction} from {start}");
        if action == Action::Ram {
            let [from, to] = self.maze.rammed(direction);
            let wanted = "the two cells that follow a ram";
            if self.maze.contains(from) {
                self.expect(Some(from), wanted, format_args!("{query} meets the block at {from}"))?;
                self.expect(Some(to), wanted, format_args!("{query} leaves the block at {to}"))?;
            } else {
                let rule = format_args!("{query} meets no block, so the first cell outside, {from}, comes twice");
                self.expect(Some(from), wanted, rule)?;
                self.expect(Some(from), wanted, rule)?;
            }
        }
        self.maze.act(action, direction);
        let piece = self.maze.piece();
        let wanted = "the piece's position";
        if self.maze.is_won() {
            self.expect(None, wanted, format_args!("{query} ends on the finish, which is `{WON} {WON}`"))
        } else {
            self.expect(Some(piece), wanted, format_args!("{query} leaves the piece at {piece}"))
        }
    }

    /// Reads a cell and checks that it is `cell`, where `None` stands for a win. The error quotes `rule` as the reason.
    fn expect(&mut self, cell: Option<Cell>, wanted: &str, rule: fmt::Arguments) -> Result<()> {
        let stated = StatedCell::read(&mut self.words, wanted)?;
        let agrees = if cell.is_some() { stated.cell() == cell } else { stated.is_win() };
        if agrees { Ok(()) } else { Err(self.error(format!("the judge says {}, but {rule}", stated.quoted()))) }
    }
}

/// Two words that should be a row and a column.
struct StatedCell([String; 2]);

impl StatedCell {
    fn read(words: &mut impl Words, wanted: &str) -> Result<Self> {
        let row = words.word(wanted)?;
        // If the row is not a number, stop. Reading on would blame the next line, or wait for it to arrive.
        let column = if row.parse::<i64>().is_ok() { words.word(wanted)? } else { String::new() };
        Ok(Self([row, column]))
    }

    fn is_win(&self) -> bool {
        self.0 == [WON; 2]
    }

    fn cell(&self) -> Option<Cell> {
        Some(Cell::new(self.0[0].parse().ok()?, self.0[1].parse().ok()?))
    }

    fn quoted(&self) -> String {
        quoted(self.0.join(" ").trim_end())
    }
}

/// Checks the whole recorded stream of one won game, and returns its number of queries.
pub(crate) fn verify(text: &Text) -> Result<u64> {
    verify_game(recorded_words(text))
}

/// Does what `verify` does for the persistent form, in which the game's seed comes first.
pub(crate) fn verify_persistent(text: &Text) -> Result<u64> {
    let mut words = recorded_words(text);
    let seed = words.word(SEED)?;
    parse_seed(&seed, &words)?;
    verify_game(words)
}

/// Reads the word with which a game of the persistent form starts.
pub(crate) fn parse_seed(word: &str, words: &impl Words) -> Result<u64> {
    word.parse().map_err(|_| words.error(format!("{SEED} is {}; that is a whole number below 2^64", quoted(word))))
}

fn verify_game(words: impl Words) -> Result<u64> {
    let mut judge = JudgeReader::start(words)?;
    while !judge.maze.is_won() {
        let action = judge.face()?;
        let direction = judge.direction()?;
        judge.outcome(action, direction)?;
    }
    match judge.words.word("its end") {
        Ok(extra) => Err(judge.words.error(format!("{} follows `{WON} {WON}`, which ends the game", quoted(&extra)))),
        Err(_) => Ok(judge.queries),
    }
}

fn recorded_words(text: &Text) -> TextWords<'_> {
    TextWords::new(text, |wanted| format!("the stream ends before {wanted}; a finished game ends with `{WON} {WON}`"))
}
