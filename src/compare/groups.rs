//! `--by`: a suite's games in groups, by a property of their boards or by a column of data.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggest};
use crate::maze::{Dealer, Maze};
use crate::plan::{Plan, SuiteId};

/// Numbers are split into at most this many ranges.
const MOST_RANGES: u64 = 4;
const MOST_WORDS: usize = 100;
/// From the easiest to stop on to the hardest.
const FINISHES: [&str; 4] = ["corner", "edge", "beside a block", "open"];
const OF_BOARDS: [(&str, OfBoard); 3] = [
    ("finish", finish_of),
    ("blocks", |maze| Level::number(maze.blocks() as f64)),
    ("distance", |maze| Level::number(maze.distance() as f64)),
];

type OfBoard = fn(&Maze) -> Level;

/// A game's value of a property. Numbers come first, in their order, and then words in theirs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Level {
    is_word: bool,
    order: i64,
    text: String,
}

impl Level {
    fn number(number: f64) -> Self {
        // These are the bits by which `f64::total_cmp` orders numbers.
        let bits = number.to_bits() as i64;
        Self { is_word: false, order: if bits < 0 { bits ^ i64::MAX } else { bits }, text: number.to_string() }
    }

    fn word(order: usize, text: &str) -> Self {
        Self { is_word: true, order: order as i64, text: text.to_owned() }
    }
}

fn finish_of(maze: &Maze) -> Level {
    let kind = maze.finish_kind();
    Level::word(FINISHES.iter().position(|&listed| listed == kind).expect("every kind is listed"), kind)
}

/// What the games of a suite are grouped by.
pub(super) enum Property {
    OfBoard(Dealer, OfBoard),
    /// A column of the data that the programs printed.
    Data(String),
}

impl Property {
    /// `columns` are the columns of data that the runs have.
    pub fn find(name: &str, plan: &Plan, suite: SuiteId, columns: &[&str]) -> Result<Self> {
        let known = if plan.is_maze() { OF_BOARDS.map(|(name, _)| name).to_vec() } else { columns.to_vec() };
        let exact = known.iter().position(|known| *known == name);
        match exact.or_else(|| known.iter().position(|known| known.eq_ignore_ascii_case(name))) {
            Some(place) if plan.is_maze() => Ok(Self::OfBoard(plan.dealer(suite), OF_BOARDS[place].1)),
            Some(place) => Ok(Self::Data(known[place].to_owned())),
            None if known.is_empty() => Err(Error::input(
                "`--by` needs a column of data, and the run has none; have the programs print lines such as `[DATA] size = 5`",
            )),
            None => {
                Err(Error::input(format!("games cannot be grouped by {}; {}", quoted(name), suggest(name, &known))))
            }
        }
    }

    /// A game's value, given the `data` of each policy in turn. The first policy that has the column gives it.
    pub fn of<'a>(&self, game: u64, mut data: impl Iterator<Item = &'a (String, String)>) -> Level {
        match self {
            Self::OfBoard(dealer, property) => property(&dealer.deal(game).maze),
            Self::Data(column) => match data.find(|(name, _)| name == column) {
                Some((_, value)) => value
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .map_or_else(|| Level::word(0, value), Level::number),
                None => Level::word(1, "not given"),
            },
        }
    }
}

/// The least and the greatest level of each group, rising. None is empty.
pub(super) struct Groups(Vec<[Level; 2]>);

impl Groups {
    /// Gives each word a group, and splits the numbers into ranges that hold about equally many games.
    pub fn new(counts: BTreeMap<Level, u64>) -> Result<Self> {
        let (words, numbers): (Vec<_>, Vec<_>) = counts.into_iter().partition(|(level, _)| level.is_word);
        if words.len() > MOST_WORDS {
            return Err(Error::input(format!(
                "`--by` takes at most {MOST_WORDS} different words; choose another column"
            )));
        }
        let all: u64 = numbers.iter().map(|(_, games)| games).sum();
        let is_few = numbers.len() as u64 <= MOST_RANGES;
        let mut ranges = BTreeMap::<u64, [Level; 2]>::new();
        let mut before = 0;
        for (place, (level, games)) in (0..).zip(numbers) {
            // A value goes where the middle one of its games would.
            let range = if is_few { place } else { (before + games / 2) * MOST_RANGES / all };
            ranges.entry(range).or_insert_with(|| [level.clone(), level.clone()])[1] = level.clone();
            before += games;
        }
        Ok(Self(ranges.into_values().chain(words.into_iter().map(|(word, _)| [word.clone(), word])).collect()))
    }

    /// The groups' names. A range reads `3 to 5`, since a spreadsheet would take `3-5` for a date.
    pub fn names(&self) -> Vec<String> {
        let name = |[least, most]: &[Level; 2]| {
            if least == most { least.text.clone() } else { format!("{} to {}", least.text, most.text) }
        };
        self.0.iter().map(name).collect()
    }

    /// The position of a level's group among the `names`.
    pub fn of(&self, level: &Level) -> usize {
        self.0.partition_point(|[_, most]| most < level)
    }
}
