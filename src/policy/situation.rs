//! The few situations in which a choice can lose queries: a kind of mistake, in a kind of place.

use std::fmt;

use crate::maze::{Action, Coin, Die, Maze, Query};

/// A choice with less regret than this counts as the best. Equal options differ by rounding, and such a regret would be
/// shown as 0.00.
pub(crate) const LEAST_MISTAKE: f32 = 0.005;
/// The piece is near the finish within this many king's steps.
pub(crate) const NEAR: usize = 2;

/// One of the two choices of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Coin(Coin),
    /// The die that was picked after the coin showed this action.
    Die(Action, Die),
}

impl Choice {
    pub const COUNT: usize = 10;

    pub fn all() -> impl Iterator<Item = Self> {
        let dice = Action::ALL.into_iter().flat_map(|action| Die::ALL.map(|die| Self::Die(action, die)));
        Coin::ALL.map(Self::Coin).into_iter().chain(dice)
    }

    pub fn both(query: Query) -> [Self; 2] {
        [Self::Coin(query.action.coin()), Self::Die(query.action, query.die)]
    }

    /// Gives its index in `all`.
    pub fn index(self) -> usize {
        match self {
            Self::Coin(coin) => coin as usize,
            Self::Die(action, die) => 2 + 2 * action as usize + die as usize,
        }
    }

    /// The option that was passed over.
    pub fn other(self) -> Self {
        match self {
            Self::Coin(coin) => Self::Coin(Coin::ALL[1 - coin as usize]),
            Self::Die(action, die) => Self::Die(action, Die::ALL[1 - die as usize]),
        }
    }

    /// The protocol's word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coin(coin) => coin.name(),
            Self::Die(_, die) => die.name(),
        }
    }

    /// Describes the choice as a mistake, for when the other option was better.
    pub fn as_mistake(self) -> String {
        match self {
            Self::Coin(Coin::Move) => "moving when it should edit".to_owned(),
            Self::Coin(Coin::Edit) => "editing when it should move".to_owned(),
            Self::Die(action, die) => format!("rolling {die} after {action}"),
        }
    }
}

/// Where the piece stands, and whether an edge or a block next to the finish could stop it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub is_near: bool,
    pub is_open: bool,
}

impl Place {
    pub const ALL: [Self; 4] = [
        Self { is_near: true, is_open: true },
        Self { is_near: false, is_open: true },
        Self { is_near: true, is_open: false },
        Self { is_near: false, is_open: false },
    ];

    pub fn of(maze: &Maze) -> Self {
        Self { is_near: maze.distance() <= NEAR, is_open: maze.finish_kind() == "open" }
    }

    /// Gives its index in `ALL`.
    pub fn index(self) -> usize {
        usize::from(!self.is_near) + 2 * usize::from(!self.is_open)
    }

    /// Gives a name that is short enough to head a column.
    pub fn short_name(self) -> &'static str {
        ["near, no stop", "far, no stop", "near, a stop", "far, a stop"][self.index()]
    }

    pub fn distance_words(self) -> &'static str {
        if self.is_near { "near" } else { "far from" }
    }

    pub fn finish_words(self) -> &'static str {
        if self.is_open { "nothing to stop against" } else { "something to stop against" }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} a finish with {}", self.distance_words(), self.finish_words())
    }
}

/// What `lab explain` groups choices by. Every choice is in exactly one situation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Situation {
    Best,
    Mistake(Choice, Place),
}

impl Situation {
    pub const COUNT: usize = 1 + Choice::COUNT * Place::ALL.len();

    pub fn all() -> impl Iterator<Item = Self> {
        let mistakes = Choice::all().flat_map(|choice| Place::ALL.map(|place| Self::Mistake(choice, place)));
        std::iter::once(Self::Best).chain(mistakes)
    }

    pub fn of(maze: &Maze, choice: Choice, regret: f32) -> Self {
        if regret < LEAST_MISTAKE { Self::Best } else { Self::Mistake(choice, Place::of(maze)) }
    }

    /// Gives its index in `all`.
    pub fn index(self) -> usize {
        match self {
            Self::Best => 0,
            Self::Mistake(choice, place) => 1 + choice.index() * Place::ALL.len() + place.index(),
        }
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Best => f.write_str("choosing the best"),
            Self::Mistake(choice, place) => write!(f, "{}, {place}", choice.as_mistake()),
        }
    }
}
