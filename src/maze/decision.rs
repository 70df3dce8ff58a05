//! Both choices of a query as one of eight numbers.

use super::{Action, Coin, Die};

/// A coin, and a die for each of its faces: all that a policy chooses in one query, settled before the toss.
///
/// Its number is `4 * coin + 2 * die after the first face + die after the second`, where `COIN1` and `DICE1` are 0.
///
/// ```
/// use maze_lab::{Action, Coin, Decision, Die};
///
/// let decision = Decision::ALL[6];
/// assert_eq!(decision.coin(), Coin::Edit);
/// assert_eq!([decision.die(Action::Place), decision.die(Action::Remove)], [Die::Eight, Die::Four]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decision(u8);

impl Decision {
    /// All eight, by number.
    pub const ALL: [Self; 8] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    /// Makes a decision from a coin, calling `die` for each of its two faces.
    #[inline]
    pub(crate) fn new(coin: Coin, mut die: impl FnMut(Action) -> Die) -> Self {
        Self(coin.faces().iter().fold(coin as u8, |number, &face| 2 * number + die(face) as u8))
    }

    /// Its place in [`ALL`](Self::ALL).
    #[inline]
    pub fn number(self) -> usize {
        self.0.into()
    }

    /// The coin to toss.
    #[inline]
    pub fn coin(self) -> Coin {
        if self.0 & 4 == 0 { Coin::Move } else { Coin::Edit }
    }

    /// The die to roll once the coin has shown this face.
    #[inline]
    pub fn die(self, face: Action) -> Die {
        if self.0 << (face as u8 & 1) & 2 == 0 { Die::Four } else { Die::Eight }
    }
}
