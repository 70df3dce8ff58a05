//! Writes what the judge says to a player.

use std::fmt::{Display, Write};

use super::WON;
use crate::maze::{Action, Maze, Query};

/// The lines that the judge has to say, gathered so that each turn takes one write.
pub(crate) struct JudgeLines(String);

impl JudgeLines {
    /// Starts a game with the size, the rows, the finish and the piece's first position.
    pub fn opening(maze: &Maze) -> Self {
        let mut lines = Self(String::with_capacity(128));
        lines.say(maze.size());
        for row in maze.board().rows() {
            lines.say(row);
        }
        lines.say(maze.finish());
        lines.position(maze);
        lines
    }

    /// Puts the game's seed before the opening, as the persistent form of the protocol requires.
    pub fn put_seed_first(&mut self, seed: u64) {
        self.0.insert_str(0, &format!("{seed}\n"));
    }

    /// Adds all that the judge says in one query. `maze` is the position before the query.
    pub fn query(&mut self, maze: &Maze, query: Query) {
        self.face(query.action);
        self.roll(maze, query);
        let mut after = maze.clone();
        after.act(query.action, query.direction);
        self.position(&after);
    }

    pub fn face(&mut self, action: Action) {
        self.say(action);
    }

    /// Adds the direction and, for a ram, the block's old and new cells. `maze` is the position before the query.
    pub fn roll(&mut self, maze: &Maze, query: Query) {
        self.say(query.direction);
        if query.action == Action::Ram {
            for cell in maze.rammed(query.direction) {
                self.say(cell);
            }
        }
    }

    pub fn position(&mut self, maze: &Maze) {
        if maze.is_won() {
            self.say(format_args!("{WON} {WON}"));
        } else {
            self.say(maze.piece());
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn say(&mut self, line: impl Display) {
        writeln!(self.0, "{line}").expect("writing to memory succeeds");
    }
}
