//! A game played again, shown in the terminal or in a page of its own.

mod terminal;
mod viewer;

pub(crate) use terminal::{Detail, Listing, summary};
pub(crate) use viewer::page;

use crate::maze::{Maze, Outcome, Played, Query};
use crate::policy::{Opinion, Watcher};
use crate::text::grouped;

/// One game of a suite, as one policy played it or as two did.
pub(crate) struct Replay {
    pub suite: String,
    pub game: u64,
    pub start: Maze,
    pub sides: Vec<Side>,
}

/// One policy's play.
pub(crate) struct Side {
    pub policy: String,
    pub played: Played,
    pub recording: Recording,
    /// Why the game failed, or how it departs from the stored one.
    pub remarks: Vec<String>,
}

/// The first queries of a game, and the maze after its last.
pub(crate) struct Recording {
    steps: Vec<Step>,
    most_steps: usize,
    end: Maze,
}

#[derive(Clone, Copy)]
struct Step {
    query: Query,
    opinion: Option<Opinion>,
}

impl Recording {
    pub fn new(start: &Maze, most_steps: usize) -> Self {
        Self { steps: Vec::new(), most_steps, end: start.clone() }
    }

    fn has_opinions(&self) -> bool {
        self.steps.iter().any(|step| step.opinion.is_some())
    }
}

impl Watcher for Recording {
    fn see(&mut self, _: &Maze, query: Query, opinion: Option<Opinion>) {
        if self.steps.len() < self.most_steps {
            self.steps.push(Step { query, opinion });
        }
        self.end.act(query.action, query.direction);
    }
}

impl Replay {
    /// The index of the first query in which two sides choose differently. Until then their games are one.
    fn first_disagreement(&self) -> Option<usize> {
        let [one, other] = &self.sides[..] else { return None };
        one.recording.steps.iter().zip(&other.recording.steps).position(|(a, b)| a.query != b.query)
    }

    fn setting(&self) -> String {
        format!("suite {}, game {}, on a {2} × {2} board", self.suite, self.game, self.start.size())
    }
}

/// How a game ended, as in "won in 12 queries".
pub(crate) fn result(played: &Played) -> String {
    let queries = counted(played.queries());
    match played.outcome {
        Outcome::Won => format!("won in {queries}"),
        outcome => format!("{} after {queries}", outcome.name()),
    }
}

pub(crate) fn counted(queries: u64) -> String {
    format!("{} {}", grouped(queries), if queries == 1 { "query" } else { "queries" })
}
