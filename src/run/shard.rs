//! How a suite's games are dealt out to shards. This may never change: stored shards merge by it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Shards take turns of this many boards, each with all of its repeats.
const BOARDS_IN_A_TURN: u64 = 4;

/// Part `number` of `of`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Shard {
    pub number: u64,
    pub of: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, of: 1 };
    pub const MOST: u64 = 100_000;

    pub fn all(of: u64) -> impl Iterator<Item = Self> {
        (1..=of).map(move |number| Self { number, of })
    }

    /// The shard, among `of`, that plays a game.
    pub fn owning(game: u64, repeats: u64, of: u64) -> Self {
        Self { number: game / (BOARDS_IN_A_TURN * repeats) % of + 1, of }
    }

    /// The number, in the whole suite, of this shard's game `index`.
    #[inline]
    pub fn game(self, index: u64, repeats: u64) -> u64 {
        if self.of == 1 {
            return index;
        }
        let turn = BOARDS_IN_A_TURN * repeats;
        (index / turn * self.of + self.number - 1) * turn + index % turn
    }

    /// How many of the first `games` are this shard's.
    pub fn count(self, games: u64, repeats: u64) -> u64 {
        let turn = BOARDS_IN_A_TURN * repeats;
        let cycle = turn * self.of;
        games / cycle * turn + (games % cycle).saturating_sub((self.number - 1) * turn).min(turn)
    }

    pub fn folder_name(self) -> String {
        format!("{}-of-{}", self.number, self.of)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        match numbers {
            Some((number, of)) if (1..=of).contains(&number) && of <= Self::MOST => Ok(Self { number, of }),
            _ => Err(format!("write I/N, such as 2/8, with I from 1 to N, and N at most {}", Self::MOST)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn games_of(shard: Shard, games: u64, repeats: u64) -> Vec<u64> {
        (0..shard.count(games, repeats)).map(|index| shard.game(index, repeats)).collect()
    }

    #[test]
    fn shards_take_four_boards_in_turn() {
        assert_eq!(games_of("2/3".parse().unwrap(), 18, 1), [4, 5, 6, 7, 16, 17]);
        assert_eq!(games_of("2/2".parse().unwrap(), 26, 2), [8, 9, 10, 11, 12, 13, 14, 15, 24, 25]);
    }

    #[test]
    fn every_game_belongs_to_exactly_one_shard() {
        for (of, repeats, games) in [(1, 1, 9), (3, 1, 100), (7, 3, 500), (50, 2, 30)] {
            for shard in Shard::all(of) {
                let owned: Vec<u64> = (0..games).filter(|&game| Shard::owning(game, repeats, of) == shard).collect();
                assert_eq!(games_of(shard, games, repeats), owned);
            }
        }
    }

    #[test]
    fn shards_count_from_one() {
        for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/100001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
