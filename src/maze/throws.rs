//! Coins, dice, and how one random draw decides both.

use std::fmt;

use super::Direction;

/// The first choice of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coin {
    /// `COIN1`: slide or ram.
    Move,
    /// `COIN2`: place or remove a block.
    Edit,
}

/// A face of a coin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The piece travels until a block or the edge stops it.
    Slide,
    /// The piece slides, then pushes the block that stopped it as far as that can go.
    Ram,
    /// The adjacent cell gets a block, if it is inside and empty.
    Place,
    /// The adjacent cell loses its block, if it has one.
    Remove,
}

/// The second choice of a query, made after the coin has fallen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Die {
    /// `DICE1`: the four straight directions.
    Four,
    /// `DICE2`: those and the four diagonals.
    Eight,
}

impl Coin {
    /// Both coins.
    pub const ALL: [Self; 2] = [Self::Move, Self::Edit];

    /// The two equally likely faces.
    #[inline]
    pub const fn faces(self) -> &'static [Action] {
        match self {
            Self::Move => &[Action::Slide, Action::Ram],
            Self::Edit => &[Action::Place, Action::Remove],
        }
    }

    pub(crate) const fn name(self) -> &'static str {
        ["COIN1", "COIN2"][self as usize]
    }
}

impl Action {
    /// All four actions.
    pub const ALL: [Self; 4] = [Self::Slide, Self::Ram, Self::Place, Self::Remove];

    /// The coin that has this face.
    #[inline]
    pub(crate) const fn coin(self) -> Coin {
        Coin::ALL[self as usize / 2]
    }

    pub(crate) const fn name(self) -> &'static str {
        ["SLIDE", "RAM", "PLACE", "REMOVE"][self as usize]
    }
}

impl Die {
    /// Both dice.
    pub const ALL: [Self; 2] = [Self::Four, Self::Eight];

    /// The equally likely faces.
    #[inline]
    pub const fn faces(self) -> &'static [Direction] {
        Direction::ALL.split_at(4 << self as usize).0
    }

    pub(crate) const fn name(self) -> &'static str {
        ["DICE1", "DICE2"][self as usize]
    }
}

macro_rules! named_as_in_the_protocol {
    ($($kind:ty),*) => {$(
        impl $kind {
            /// Reads the protocol's word, in any letter case.
            pub(crate) fn from_name(word: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(word))
            }
        }

        /// Writes the protocol's word.
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    )*};
}
named_as_in_the_protocol!(Coin, Action, Die, Direction);

/// The random bits that decide both the coin and the die of one query. Two policies that choose differently read the
/// same bits, so they share as much luck as they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Draw(pub u64);

impl Draw {
    /// Bit 63 picks the face.
    #[inline]
    pub const fn toss(self, coin: Coin) -> Action {
        Action::ALL[2 * coin as usize + (self.0 >> 63) as usize]
    }

    /// Bits 60 and 61 pick among four directions; bit 62 makes it a diagonal on the larger die.
    #[inline]
    pub const fn roll(self, die: Die) -> Direction {
        Direction::ALL[(self.0 >> 60) as usize & (3 | (die as usize) << 2)]
    }
}
