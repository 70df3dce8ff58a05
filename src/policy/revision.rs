//! The revisions of the policies that have improved since a release, and of the luck values that come from them.
//!
//! A revision is data: weights, constants and settings. All are played by the same code.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Revision {
    First = 1,
    Second,
}

impl Revision {
    pub const ALL: [Self; 2] = [Self::First, Self::Second];
    pub const LATEST: Self = Self::Second;

    pub const fn number(self) -> u32 {
        self as u32
    }

    pub fn numbered(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.number() == number)
    }

    /// This revision's entry of a table that has one for each.
    pub fn pick<T: Copy>(self, table: [T; Self::ALL.len()]) -> T {
        table[self as usize - 1]
    }
}
