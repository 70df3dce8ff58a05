//! Reads and writes the contest's formats. The input is N, and an answer has three lines.

use std::fmt;

use super::{FEWEST_STUDENTS, MOST_STUDENTS, NoteCounts, Strategy};
use crate::base::error::{Error, Result};
use crate::base::text::{MEBIBYTE, Text, Token, grouped, quoted};
use crate::puzzle::{read_number, whole_number};

/// The size limit of an answer, in bytes. The longest list of rules fits, even as UTF-16.
pub(crate) const LARGEST_ANSWER: u64 = 512 * MEBIBYTE;

const STUDENTS: &str = "the number of students";
const LAYOUT: &str =
    "an answer is three lines: the number of symbols, the notes and the guesses, with spaces between values";

/// Reads N from the command line.
pub(crate) fn parse_students(word: &str) -> Result<usize> {
    whole_number(word.trim(), STUDENTS, FEWEST_STUDENTS..=MOST_STUDENTS).map_err(Error::input)
}

/// Reads N from the contest's input.
pub(crate) fn read_students(text: &Text) -> Result<usize> {
    let mut tokens = text.tokens();
    let first = tokens.next().ok_or_else(|| text.error(1, format!("the input is empty; write {STUDENTS}")))?;
    let students = read_number(text, first, STUDENTS, FEWEST_STUDENTS..=MOST_STUDENTS)?;
    match tokens.next() {
        None => Ok(students),
        Some(extra) => Err(text.error(extra.line, format!("{} follows {STUDENTS}; remove it", quoted(extra.text)))),
    }
}

/// Describes one of the two tables in an answer: the notes or the guesses.
struct AnswerLine {
    noun: &'static str,
    plural: &'static str,
    len: usize,
    /// The number of values that an entry can have, from 0 up.
    values: usize,
}

impl Strategy {
    /// Reads an answer, however its values are spread over lines.
    pub fn parse(students: usize, text: &Text) -> Result<Self> {
        let mut tokens = text.tokens();
        let first = tokens.next().ok_or_else(|| text.error(1, format!("the answer is empty; {LAYOUT}")))?;
        let symbols = read_number(text, first, "the number of symbols", 2..=3)?;
        let notes = AnswerLine { noun: "note", plural: "notes", len: 1 << (students - 1), values: symbols };
        let guesses =
            AnswerLine { noun: "guess", plural: "guesses", len: NoteCounts::ways(students, symbols), values: 2 };
        let miscount = |part: &AnswerLine, line: usize, found: usize| {
            let found = grouped(found as u64);
            let needed = grouped(part.len as u64);
            let problem =
                format!("{students} students and {symbols} symbols need {needed} {}, not {found}", part.plural);
            text.error(line, format!("{problem}; {LAYOUT}"))
        };
        // If the answer has the contest's three lines, blame a table of the wrong length on its own line. Otherwise a
        // short table would take values from the next one.
        if let [(_, 1), of_notes, of_guesses] = first_lines(text)[..] {
            let mut tables = [(&notes, of_notes), (&guesses, of_guesses)].into_iter();
            if let Some((part, (line, found))) = tables.find(|(part, (_, found))| *found != part.len) {
                return Err(miscount(part, line, found));
            }
        }
        let mut read = |part: &AnswerLine| {
            let entries = part.read(text, &mut tokens)?;
            if entries.len() < part.len { Err(miscount(part, text.last_line(), entries.len())) } else { Ok(entries) }
        };
        let strategy = Self { students, symbols, notes: read(&notes)?, guesses: read(&guesses)? };
        match tokens.next() {
            None => Ok(strategy),
            Some(extra) => Err(miscount(&guesses, extra.line, guesses.len + 1 + tokens.count())),
        }
    }
}

impl AnswerLine {
    /// Reads the table's entries. It returns fewer than `len` if the tokens run out.
    fn read<'a>(&self, text: &Text, tokens: impl Iterator<Item = Token<'a>>) -> Result<Vec<u8>> {
        let entry = |(token, number): (Token, u64)| match *token.text.as_bytes() {
            [digit @ b'0'..=b'9'] if usize::from(digit - b'0') < self.values => Ok(digit - b'0'),
            _ => {
                let allowed = if self.values == 2 { "0 or 1" } else { "0, 1 or 2" };
                let problem = format!("{} {} is {}", self.noun, grouped(number), quoted(token.text));
                Err(text.error(token.line, format!("{problem}; write {allowed}, with spaces between values")))
            }
        };
        tokens.take(self.len).zip(1..).map(entry).collect()
    }
}

/// Returns the line number and the count of values for each of the first four lines that are not blank.
fn first_lines(text: &Text) -> Vec<(usize, usize)> {
    let counts = (1..).zip(text.content.lines().map(|line| line.split_whitespace().count()));
    counts.filter(|&(_, count)| count > 0).take(4).collect()
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line =
            |digits: &[u8]| digits.iter().flat_map(|digit| [' ', char::from(b'0' + digit)]).skip(1).collect::<String>();
        writeln!(f, "{}\n{}\n{}", self.symbols, line(&self.notes), line(&self.guesses))
    }
}
