//! Reads and writes the contest's formats. Line breaks between values do not matter when reading.

use std::fmt;
use std::str::FromStr;

use super::{Answer, Lock, MOST_SCREWS, Turn};
use crate::base::error::Result;
use crate::base::text::{MEBIBYTE, Text, Token, grouped, quoted};
use crate::puzzle::read_number;

/// The size limits, in bytes. The largest lock fits, even as UTF-16, and so does a plan that turns all its screws.
pub(crate) const LARGEST_INPUT: u64 = 64 * MEBIBYTE;
pub(crate) const LARGEST_ANSWER: u64 = 512 * MEBIBYTE;

const LOCK: &str = "the input is three lines: N, the N current digits and the N target digits";
const PLAN: &str = "an answer is the total, then a line `screw steps` for each turn";

impl Lock {
    pub fn parse(text: &Text) -> Result<Self> {
        let mut tokens = text.tokens();
        let mut next = |what: &str| {
            tokens.next().ok_or_else(|| text.error(text.last_line(), format!("the input ends before {what}; {LOCK}")))
        };
        let screws = read_number(text, next("the number of screws")?, "the number of screws", 1..=MOST_SCREWS)?;
        let mut row = |what: &str| read_digits(text, next(what)?, what, screws);
        let lock = Self { current: row("the current digits")?, target: row("the target digits")? };
        match tokens.next() {
            None => Ok(lock),
            Some(extra) => {
                Err(text.error(extra.line, format!("{} follows the target; remove it: {LOCK}", quoted(extra.text))))
            }
        }
    }
}

fn read_digits(text: &Text, token: Token, what: &str, screws: usize) -> Result<Vec<u8>> {
    let problem = if let Some((symbol, place)) = token.text.chars().zip(1..).find(|(c, _)| !c.is_ascii_digit()) {
        format!("{what} have {} at place {}; write only 0 to 9", quoted(&symbol.to_string()), grouped(place))
    } else if token.text.len() != screws {
        let [found, screws] = [token.text.len(), screws].map(|count| grouped(count as u64));
        format!("{what} have length {found}, but N is {screws}; write them with leading zeros and without spaces")
    } else {
        return Ok(token.text.bytes().map(|digit| digit - b'0').collect());
    };
    Err(text.error(token.line, problem))
}

impl Answer {
    pub fn parse(text: &Text) -> Result<Self> {
        let mut tokens = text.tokens();
        let first = tokens.next().ok_or_else(|| text.error(1, format!("the answer is empty; {PLAN}")))?;
        let total = read_integer(text, first, "the total", "from 0 up")?;
        let mut turns = Vec::new();
        let mut first_broken_line = None;
        while let Some(screw) = tokens.next() {
            let turn = |token, what| read_integer(text, token, what, "of at most nine digits");
            let number = turn(screw, "the screw")?;
            let Some(steps) = tokens.next() else {
                // Once a line lacks a value, every later pair spans two lines, so blame the first such pair.
                return Err(
                    text.error(first_broken_line.unwrap_or(screw.line), format!("a value has no partner; {PLAN}"))
                );
            };
            if screw.line != steps.line {
                first_broken_line.get_or_insert(screw.line);
            }
            turns.push(Turn { screw: number, steps: turn(steps, "the number of steps")? });
        }
        Ok(Self { total, turns })
    }
}

/// Reads an answer that is the total alone.
pub(super) fn read_total(text: &Text) -> Result<u64> {
    let mut tokens = text.tokens();
    let first = tokens.next().ok_or_else(|| text.error(1, "the answer is empty; write the total"))?;
    let total = read_integer(text, first, "the total", "from 0 up")?;
    match tokens.next() {
        None => Ok(total),
        Some(extra) => Err(text.error(
            extra.line,
            format!("{} follows the total; remove it, or leave out --total-only to check a plan", quoted(extra.text)),
        )),
    }
}

fn read_integer<T: FromStr>(text: &Text, token: Token, what: &str, range: &str) -> Result<T> {
    let problem = || format!("{what} is {}; write a whole number {range}", quoted(token.text));
    token.text.parse().map_err(|_| text.error(token.line, problem()))
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |digits: &[u8]| digits.iter().map(|digit| char::from(b'0' + digit)).collect::<String>();
        writeln!(f, "{}\n{}\n{}", self.current.len(), row(&self.current), row(&self.target))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.total)?;
        self.turns.iter().try_for_each(|Turn { screw, steps }| writeln!(f, "{screw} {steps}"))
    }
}
