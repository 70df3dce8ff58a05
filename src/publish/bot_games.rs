//! `bot-games.json`: the choices of the bots' games that the page shows, so that a report never has to start a bot.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::fs::{remove_file, write_atomically};
use crate::run::folder::read_json;

pub(crate) const FILE: &str = "bot-games.json";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct BotGames {
    format: u64,
    games: Vec<BotGame>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BotGame {
    pub suite: String,
    pub policy: String,
    pub game: u64,
    /// A digit for each query: twice the coin plus the die, where 0 is `COIN1` or `DICE1`.
    pub choices: String,
}

pub(crate) fn read(folder: &Path) -> Result<Vec<BotGame>> {
    let path = folder.join(FILE);
    if path.exists() { read_json(&path, FORMAT).map(|file: BotGames| file.games) } else { Ok(Vec::new()) }
}

/// Replaces the folder's file with these games. If there are none, it deletes the file.
pub(crate) fn write(folder: &Path, games: Vec<BotGame>) -> Result<()> {
    if games.is_empty() {
        return remove_file(&folder.join(FILE));
    }
    let json = serde_json::to_string_pretty(&BotGames { format: FORMAT, games }).expect("games are plain data");
    write_atomically(&folder.join(FILE), json + "\n")
}
