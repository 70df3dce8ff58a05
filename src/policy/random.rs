//! `random`: a fair pick of coin and of die. Its play never changes between releases.

use super::{Kind, Policy, entrant};
use crate::maze::{Action, Coin, Die, Maze};
use crate::streams::Rng;

pub(super) fn kind() -> Kind {
    Kind::new("random", 1, "Picks each coin and each die with equal chance", vec![], |_| Ok(entrant(Random::default)))
}

/// Spends each draw of its stream bit by bit, lowest first: coin, die, coin, die.
#[derive(Default)]
pub(super) struct Random {
    bits: u64,
    left: u32,
}

impl Random {
    #[inline]
    fn flip(&mut self, rng: &mut Rng) -> usize {
        if self.left == 0 {
            (self.bits, self.left) = (rng.bits(), u64::BITS);
        }
        let bit = self.bits & 1;
        self.bits >>= 1;
        self.left -= 1;
        bit as usize
    }
}

impl Policy for Random {
    fn begin(&mut self, _: &Maze) {
        *self = Self::default();
    }

    fn choose_coin(&mut self, _: &Maze, rng: &mut Rng) -> Coin {
        Coin::ALL[self.flip(rng)]
    }

    fn choose_die(&mut self, _: &Maze, _: Action, rng: &mut Rng) -> Die {
        Die::ALL[self.flip(rng)]
    }
}
