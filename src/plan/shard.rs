//! How a suite's games are dealt out to shards. This may never change: stored shards merge by it.

use std::collections::BTreeMap;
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

/// A set of a suite's games, made of the first games of one or more shards. Every run folder holds such a set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GameSet {
    repeats: u64,
    of: u64,
    /// The number of games from each shard, by the shard's number.
    counts: BTreeMap<u64, u64>,
}

impl GameSet {
    /// `parts` has at least one shard with its number of games, and all its shards have the same `of`.
    pub fn new(repeats: u64, parts: impl IntoIterator<Item = (Shard, u64)>) -> Self {
        let mut set = Self { repeats, of: 1, counts: BTreeMap::new() };
        for (shard, games) in parts {
            set.of = shard.of;
            set.counts.insert(shard.number, games);
        }
        set
    }

    /// Each shard, and how many of its first games the set holds.
    pub fn parts(&self) -> impl Iterator<Item = (Shard, u64)> + Clone {
        self.counts.iter().map(|(&number, &games)| (Shard { number, of: self.of }, games))
    }

    fn count_of(&self, shard: Shard) -> u64 {
        self.counts.get(&shard.number).copied().unwrap_or(0)
    }

    /// The number of games from each of the shards 1 to `of`.
    pub fn counts(&self) -> Vec<u64> {
        Shard::all(self.of).map(|shard| self.count_of(shard)).collect()
    }

    pub fn len(&self) -> u64 {
        self.counts.values().sum()
    }

    /// One more than the highest number among the games.
    pub fn end(&self) -> u64 {
        let last = |(shard, games): (Shard, u64)| Some(shard.game(games.checked_sub(1)?, self.repeats));
        self.parts().filter_map(last).max().map_or(0, |last| last + 1)
    }

    /// The shard of its division that plays a game.
    pub fn owner(&self, game: u64) -> Shard {
        Shard { number: game / (BOARDS_IN_A_TURN * self.repeats) % self.of + 1, of: self.of }
    }

    pub fn contains(&self, game: u64) -> bool {
        if self.of == 1 {
            return game < self.count_of(Shard::WHOLE);
        }
        let owner = self.owner(game);
        owner.count(game, self.repeats) < self.count_of(owner)
    }

    /// Whether it has every game of `other`. If the sets are split into different numbers of shards, it must have all
    /// games up to the last of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        if self.of == other.of {
            return other.parts().all(|(shard, games)| games <= self.count_of(shard));
        }
        Shard::all(self.of).all(|shard| shard.count(other.end(), self.repeats) <= self.count_of(shard))
    }

    /// How many of a shard's first games it is sure to contain.
    pub fn prefix_of(&self, shard: Shard) -> u64 {
        match self.of {
            1 => shard.count(self.len(), self.repeats),
            of if of == shard.of => self.count_of(shard),
            _ => 0,
        }
    }

    /// The number of the game at this place among them all, counting shard by shard.
    pub fn nth(&self, mut place: u64) -> Option<u64> {
        for (shard, games) in self.parts() {
            if place < games {
                return Some(shard.game(place, self.repeats));
            }
            place -= games;
        }
        None
    }

    /// The games' numbers, rising.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let turn = BOARDS_IN_A_TURN * self.repeats;
        let longest = self.counts.values().copied().max().unwrap_or(0);
        (0..longest.div_ceil(turn)).flat_map(move |round| {
            self.parts().flat_map(move |(shard, games)| {
                (round * turn..games.min((round + 1) * turn)).map(move |index| shard.game(index, self.repeats))
            })
        })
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
                let division = GameSet::new(repeats, [(shard, 0)]);
                let owned: Vec<u64> = (0..games).filter(|&game| division.owner(game) == shard).collect();
                assert_eq!(games_of(shard, games, repeats), owned);
            }
        }
    }

    #[test]
    fn a_set_holds_the_first_games_of_each_of_its_shards() {
        let set = GameSet::new(1, [("1/3".parse().unwrap(), 6), ("3/3".parse().unwrap(), 2)]);
        let games = [0, 1, 2, 3, 8, 9, 12, 13];
        assert_eq!((Vec::from_iter(set.iter()), set.len(), set.end()), (games.into(), 8, 14));
        assert!((0..30).all(|game| set.contains(game) == games.contains(&game)));
        let first = |games| GameSet::new(1, [(Shard::WHOLE, games)]);
        assert!(set.covers(&first(4)) && !set.covers(&first(5)) && first(14).covers(&set) && !first(13).covers(&set));
    }

    #[test]
    fn shards_count_from_one() {
        for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/100001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
