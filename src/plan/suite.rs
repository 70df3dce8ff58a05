//! One suite of a plan: its boards or its seeds, and how many games are played on them.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Inputs, MAX_GAMES, Seeds, seeds};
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
    /// Games in a row on each board or input file.
    pub repeats: u64,
    #[serde(flatten)]
    pub material: Material,
    /// The board file or folder, as the experiment names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<String>,
}

/// What the games of a suite are made of. All suites of a plan have the sort that its task needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Material {
    Boards(#[serde(with = "super::boards")] Boards),
    Seeds(Seeds),
}

impl Suite {
    pub fn new(name: &str, material: Material, games: u64) -> Self {
        let family = name.to_owned();
        Self {
            name: name.to_owned(),
            family,
            swept: Vec::new(),
            games,
            stopped_at: None,
            repeats: 1,
            material,
            board: None,
        }
    }

    /// The boards of a suite that is known to be of the maze.
    pub fn boards(&self) -> &Boards {
        match &self.material {
            Material::Boards(boards) => boards,
            Material::Seeds(_) => unreachable!("only the maze has boards"),
        }
    }

    pub fn seeds(&self) -> Option<&Seeds> {
        if let Material::Seeds(seeds) = &self.material { Some(seeds) } else { None }
    }

    pub fn inputs(&self) -> Option<&Inputs> {
        self.seeds()?.inputs()
    }

    /// The same suite on other input files, with no more games than those allow.
    pub fn with_inputs(&self, inputs: Inputs) -> Self {
        let games = self.games.min(self.repeats.saturating_mul(inputs.files.len() as u64));
        Self { games, material: Material::Seeds(Seeds::Inputs(inputs)), ..self.clone() }
    }

    /// The same suite on every other input file, if it has files.
    pub fn on_half(&self, half: u64) -> Self {
        self.inputs().map_or_else(|| self.clone(), |inputs| self.with_inputs(inputs.half(half)))
    }

    /// The most games that it has to give, if its input files or imported seeds limit those.
    pub fn most_games(&self) -> Option<u64> {
        self.seeds()?.most_games(self.repeats)
    }

    /// The number of games at which the suite is complete.
    pub fn goal(&self) -> u64 {
        self.stopped_at.unwrap_or(self.games)
    }

    /// The number of boards in its board files. It is `None` if its games are a sample of all that could be made.
    pub fn population(&self) -> Option<u64> {
        if let Material::Boards(boards) = &self.material { boards.population() } else { None }
    }

    /// The games after which every board has been played equally often.
    pub fn round(&self) -> u64 {
        self.repeats.saturating_mul(self.population().unwrap_or(1))
    }

    pub(super) fn limit(&self) -> u64 {
        if self.seeds().is_some() { seeds::MOST_GAMES } else { MAX_GAMES }
    }

    /// Rounds up to whole rounds, so that the boards weigh equally.
    pub(super) fn set_games(&mut self, games: u64) -> std::result::Result<(), String> {
        let games = games.div_ceil(self.round()).saturating_mul(self.round());
        self.games = games.min(self.most_games().unwrap_or(u64::MAX));
        if self.games <= self.limit() {
            return Ok(());
        }
        let name = quoted(&self.name);
        let limit = grouped(self.limit());
        Err(format!(
            "whole rounds of suite {name} come to more than the limit of {limit} games; lower `games` or `repeats`"
        ))
    }

    /// What keys its random draws. Two suites with the same key have the same draws.
    pub fn draws(&self) -> String {
        match &self.material {
            Material::Boards(boards) => boards.settings(),
            Material::Seeds(seeds) => seeds.key(),
        }
    }

    /// Whether the two would deal the same games from the same seed.
    pub fn deals_like(&self, other: &Self) -> bool {
        self.repeats == other.repeats && self.material == other.material
    }

    /// The keys of an experiment file that say what its games are made of.
    pub fn material_keys(&self) -> Table {
        let mut keys = match &self.material {
            Material::Boards(Boards::Given(_)) | Material::Seeds(_) => Table::new(),
            Material::Boards(boards) => {
                Table::try_from(super::boards::BoardSettings::from(boards)).expect("the settings are plain values")
            }
        };
        if let Some(path) = &self.board {
            keys.insert("board".to_owned(), path.as_str().into());
        }
        if let Some(Inputs { path, half, .. }) = self.inputs() {
            keys.insert("inputs".to_owned(), path.as_str().into());
            keys.extend(half.map(|half| ("half".to_owned(), Value::Integer(half as i64))));
        }
        keys
    }

    pub(super) fn to_toml(&self) -> Table {
        let mut table = Table::from_iter([("name".to_owned(), self.name.as_str().into())]);
        table.extend(self.material_keys());
        table.insert("games".to_owned(), Value::Integer(self.games as i64));
        table.insert("repeats".to_owned(), Value::Integer(self.repeats as i64));
        table
    }
}
