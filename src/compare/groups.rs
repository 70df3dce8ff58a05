//! `--by`: a suite's games in groups, by a property of their boards. Neither the dice nor the play has a part in it.

use std::collections::BTreeMap;

use crate::maze::{Dealer, Maze};

/// A count is split into at most this many ranges.
const MOST_RANGES: u64 = 4;
/// From the easiest to stop on to the hardest.
const FINISHES: [&str; 4] = ["corner", "edge", "beside a block", "open"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Property {
    /// What there is to stop against: corner, edge, beside a block, or open
    Finish,
    /// The number of blocks
    Blocks,
    /// The king's steps from the start to the finish
    Distance,
}

impl Property {
    pub fn name(self) -> &'static str {
        ["finish", "blocks", "distance"][self as usize]
    }

    fn of(self, maze: &Maze) -> usize {
        match self {
            Self::Finish => FINISHES.iter().position(|&kind| kind == maze.finish_kind()).expect("every kind is listed"),
            Self::Blocks => maze.blocks(),
            Self::Distance => maze.distance(),
        }
    }
}

pub(super) struct Groups {
    property: Property,
    dealer: Dealer,
    /// The least and the greatest value of each, rising. None is empty.
    ranges: Vec<[usize; 2]>,
}

impl Groups {
    /// Splits the property's values into ranges that hold about equally many of the `games`.
    pub fn new(property: Property, dealer: Dealer, games: impl Iterator<Item = u64>) -> Self {
        let mut counts = BTreeMap::<usize, u64>::new();
        for game in games {
            *counts.entry(property.of(&dealer.deal(game).maze)).or_default() += 1;
        }
        let all: u64 = counts.values().sum();
        let is_few = counts.len() as u64 <= MOST_RANGES;
        let mut ranges = BTreeMap::<u64, [usize; 2]>::new();
        let mut before = 0;
        for (value, games) in counts {
            // A value goes where the middle one of its games would.
            let range = if is_few { value as u64 } else { (before + games / 2) * MOST_RANGES / all };
            ranges.entry(range).or_insert([value; 2])[1] = value;
            before += games;
        }
        Self { property, dealer, ranges: ranges.into_values().collect() }
    }

    /// The groups' names. A range reads `3 to 5`, since a spreadsheet would take `3-5` for a date.
    pub fn names(&self) -> Vec<String> {
        let name = |&[least, most]: &[usize; 2]| match self.property {
            Property::Finish => FINISHES[least].to_owned(),
            _ if least == most => least.to_string(),
            _ => format!("{least} to {most}"),
        };
        self.ranges.iter().map(name).collect()
    }

    /// The position of its group among the `names`.
    pub fn of_game(&self, game: u64) -> usize {
        let value = self.property.of(&self.dealer.deal(game).maze);
        self.ranges.partition_point(|&[_, most]| most < value)
    }
}
