//! Reading a judge's stream, with every statement checked against the rules.

use std::fmt;

use super::{SEED, WON};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, Token, quoted};
use crate::maze::{Action, Cell, Direction, Maze, Words};

/// Keeps its own copy of the maze in step with what a judge says. Each query is `face`, `direction`, `outcome`.
pub(crate) struct JudgeReader<W> {
    words: W,
    maze: Maze,
    queries: u64,
}

impl<W: Words> JudgeReader<W> {
    /// Reads up to the first position.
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

    /// What follows the game.
    pub fn into_words(self) -> W {
        self.words
    }

    /// An error at the last word read, in the query under way.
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

    /// Carries the action out, and reads the judge's account of it.
    pub fn outcome(&mut self, action: Action, direction: Direction) -> Result<()> {
        let start = self.maze.piece();
        let deed = format_args!("{action} {direction} from {start}");
        if action == Action::Ram {
            let [from, to] = self.maze.rammed(direction);
            let wanted = "the two cells that follow a ram";
            if self.maze.contains(from) {
                self.expect(Some(from), wanted, format_args!("{deed} meets the block at {from}"))?;
                self.expect(Some(to), wanted, format_args!("{deed} leaves the block at {to}"))?;
            } else {
                let rule = format_args!("{deed} meets no block, so the first cell outside, {from}, comes twice");
                (0..2).try_for_each(|_| self.expect(Some(from), wanted, rule))?;
            }
        }
        self.maze.act(action, direction);
        let (piece, wanted) = (self.maze.piece(), "the piece's position");
        match self.maze.is_won() {
            true => self.expect(None, wanted, format_args!("{deed} ends on the finish, which is `{WON} {WON}`")),
            false => self.expect(Some(piece), wanted, format_args!("{deed} leaves the piece at {piece}")),
        }
    }

    /// Reads a cell that the rules have already settled, or the win for `None`.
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
        // Taking a second word after one that is no number would blame the next line, or wait for it.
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

/// Checks a recorded stream from its first word to its last, and counts the queries of the win.
pub(crate) fn verify(text: &Text) -> Result<u64> {
    verify_game(RecordedWords { text, tokens: text.tokens(), line: 1 })
}

/// Like `verify`, for a game that comes after its seed.
pub(crate) fn verify_persistent(text: &Text) -> Result<u64> {
    let mut words = RecordedWords { text, tokens: text.tokens(), line: 1 };
    let seed = words.word(SEED)?;
    parse_seed(&seed, &words).and_then(|_| verify_game(words))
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

struct RecordedWords<'a, I> {
    text: &'a Text,
    tokens: I,
    line: usize,
}

impl<'a, I: Iterator<Item = Token<'a>>> Words for RecordedWords<'a, I> {
    fn word(&mut self, wanted: &str) -> Result<String> {
        let token = self.tokens.next().ok_or_else(|| {
            self.error(format!("the stream ends before {wanted}; a finished game ends with `{WON} {WON}`"))
        })?;
        self.line = token.line;
        Ok(token.text.to_owned())
    }

    fn error(&self, problem: String) -> Error {
        self.text.error(self.line, problem)
    }
}
