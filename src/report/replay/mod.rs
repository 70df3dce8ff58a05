//! A game played again, shown in the terminal or in a page of its own.

mod reason;
pub(super) mod reason_view;
mod recording;
pub(super) mod terminal;
mod turning_points;
pub(super) mod viewer;

use std::io::{self, Write};

pub(super) use reason::Reason;
pub(crate) use recording::{AssessedChoice, Recording, Step};
pub(crate) use terminal::{Detail, Listing, summary};
pub(crate) use turning_points::TurningPoints;
pub(crate) use viewer::Page;

use super::words::figure;
use crate::base::outcome::Outcome;
use crate::base::text::grouped;
use crate::maze::{Cell, Maze, Played};
use crate::policy::{Account, Reference};

/// One game of a suite, for one policy to play or for two.
#[derive(Clone)]
pub(crate) struct Replay {
    pub suite: String,
    pub game: u64,
    pub size: usize,
    pub policies: Vec<String>,
    pub reference: Reference,
}

/// How one policy's game went.
#[derive(Clone)]
pub(crate) struct Playthrough {
    pub played: Played,
    pub end: Maze,
    /// The regret and luck of the queries that were recorded.
    pub account: Account,
    pub turning_points: TurningPoints,
    /// Why the game failed, or how it departs from the stored one.
    pub remarks: Vec<String>,
}

/// Writes a replay while it is played, so that a game of any length fits in memory.
pub(crate) trait Presenter {
    /// Takes each policy's next recording. They start at the same query, and that of a finished game is empty.
    fn write_queries(&mut self, out: &mut dyn Write, recordings: &[Recording]) -> io::Result<()>;

    fn write_end(&mut self, out: &mut dyn Write, sides: &[Playthrough]) -> io::Result<()>;
}

impl Replay {
    /// Names the suite, the game and the board's size.
    pub fn setting(&self) -> String {
        format!("suite {}, game {}, on a {2} × {2} board", self.suite, self.game, self.size)
    }
}

impl Playthrough {
    /// The equation "queries = expected + regret − luck": its left side, and the sign, amount and name of each term.
    fn equation(&self, reference: Reference) -> (String, Vec<(&'static str, String, &'static str)>) {
        let Account { queries, expected, regret, luck, left } = self.account;
        let term = |amount: f64, name| (if amount < 0.0 { "−" } else { "+" }, figure(amount.abs(), 2), name);
        let mut terms = vec![
            ("=", figure(expected, 2), "expected"),
            term(regret, "regret"),
            term(-luck, if luck < 0.0 { "bad luck" } else { "good luck" }),
        ];
        let is_whole = queries == self.played.queries();
        if !is_whole || self.played.outcome != Outcome::Won {
            terms.push(term(-left, "still to go"));
        }
        if reference.is_estimate() {
            terms.push(term(self.account.unforeseen(), "unforeseen"));
        }
        (if is_whole { counted(queries) } else { format!("The first {}", counted(queries)) }, terms)
    }
}

/// Names the values that regret and luck are measured with, to follow the word "by".
pub(super) fn source(reference: Reference) -> &'static str {
    if reference.is_estimate() { "champion's estimates" } else { "the exact values" }
}

/// A cell as a page writes it, as in "(2, 3)" with a space that does not break.
pub(super) fn spoken(cell: Cell) -> String {
    format!("({},\u{a0}{})", cell.row(), cell.column())
}

/// A cell as the scripts take it.
fn pair(cell: Cell) -> [u8; 2] {
    [cell.row() as u8, cell.column() as u8]
}

/// How a game ended, as in "won in 12 queries".
pub(crate) fn result(played: &Played) -> String {
    let queries = counted(played.queries());
    match played.outcome {
        Outcome::Won => format!("won in {queries}"),
        outcome => format!("{} after {queries}", outcome.name()),
    }
}

/// A number of queries, as in "1 query" or "1,200 queries".
pub(crate) fn counted(queries: u64) -> String {
    format!("{} {}", grouped(queries), if queries == 1 { "query" } else { "queries" })
}
