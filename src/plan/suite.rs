//! One suite of a plan: its boards, and how many games are played on them.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::MAX_GAMES;
use crate::base::text::{grouped, quoted};
use crate::maze::Boards;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Suite {
    pub name: String,
    /// The name before any sweep was added to it.
    pub family: String,
    /// The keys that the name lists, sorted.
    pub swept: Vec<String>,
    /// The games that each policy plays. With `until`, this is an upper limit.
    pub games: u64,
    /// The games at which `until` stopped it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<u64>,
    /// Games in a row on each board.
    pub repeats: u64,
    #[serde(with = "super::boards")]
    pub boards: Boards,
    /// The board file or folder, as the experiment names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
}

impl Suite {
    /// The number of games at which the suite is complete.
    pub fn goal(&self) -> u64 {
        self.stopped_at.unwrap_or(self.games)
    }

    /// The number of boards in its board files, or `None` if its boards are generated.
    pub fn population(&self) -> Option<u64> {
        self.boards.population()
    }

    /// The games after which every board has been played equally often.
    pub fn round(&self) -> u64 {
        self.repeats.saturating_mul(self.boards.population().unwrap_or(1))
    }

    /// Rounds up to whole rounds, so that the boards weigh equally.
    pub(super) fn set_games(&mut self, games: u64) -> std::result::Result<(), String> {
        self.games = games.div_ceil(self.round()).saturating_mul(self.round());
        if self.games <= MAX_GAMES {
            return Ok(());
        }
        let name = quoted(&self.name);
        let limit = grouped(MAX_GAMES);
        Err(format!(
            "whole rounds of suite {name} come to more than the limit of {limit} games; lower `games` or `repeats`"
        ))
    }

    /// Whether the two would deal the same games from the same seed.
    pub fn deals_like(&self, other: &Self) -> bool {
        self.repeats == other.repeats && self.boards == other.boards
    }

    /// The board settings, as keys of an experiment file.
    pub fn board_keys(&self) -> Table {
        let mut keys = match self.boards {
            Boards::Given(_) => Table::new(),
            _ => Table::try_from(super::boards::BoardSettings::from(&self.boards))
                .expect("the settings are plain values"),
        };
        if let Some(path) = &self.board {
            keys.insert("board".to_owned(), path.as_str().into());
        }
        keys
    }

    pub(super) fn to_toml(&self) -> Table {
        let mut table = Table::from_iter([("name".to_owned(), self.name.as_str().into())]);
        table.extend(self.board_keys());
        table.insert("games".to_owned(), Value::Integer(self.games as i64));
        table.insert("repeats".to_owned(), Value::Integer(self.repeats as i64));
        table
    }
}
