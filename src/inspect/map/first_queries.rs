//! What a policy chooses first from a cell. It is read off its games, since a bot cannot be asked in any other way.

use crate::maze::{Coin, Die, Maze, Query};
use crate::policy::{Opinion, Watcher};
use crate::report::map::{FirstChoice, Habit};

/// An option is the policy's habit if it has at least this many times the games of the other.
const LEAD: u64 = 4;
/// In fewer games than this, a choice at random has that lead too often.
const FEWEST_IF_MIXED: u64 = 30;

/// Keeps the first query of a game. A bot may fail before it has made one.
#[derive(Clone, Copy, Default)]
pub(super) struct FirstQuery(Option<Query>);

impl Watcher for FirstQuery {
    fn see(&mut self, _: &Maze, query: Query, _: Option<Opinion>) {
        self.0.get_or_insert(query);
    }
}

/// How many games began with each action and each die.
#[derive(Clone, Default)]
pub(super) struct FirstQueries([[u64; 2]; 4]);

impl FirstQueries {
    pub fn add(&mut self, first: FirstQuery) {
        if let Some(query) = first.0 {
            self.0[query.action as usize][query.die as usize] += 1;
        }
    }

    fn coins(&self) -> [u64; 2] {
        Coin::ALL.map(|coin| self.dice_after(coin).as_flattened().iter().sum())
    }

    fn dice_after(&self, coin: Coin) -> [[u64; 2]; 2] {
        [0, 1].map(|face| self.0[coin.faces()[face] as usize])
    }

    pub fn usual_choice(&self) -> FirstChoice {
        let coin = habit(self.coins(), Coin::ALL);
        let dice = match coin {
            Habit::Usually(coin) => self.dice_after(coin).map(|counts| habit(counts, Die::ALL)),
            Habit::Varies => [Habit::Varies; 2],
            Habit::Unseen => [Habit::Unseen; 2],
        };
        FirstChoice { coin, dice }
    }

    /// Whether a face of the usual coin has not come up yet, or a habit may be mere chance.
    pub fn is_unclear(&self) -> bool {
        let Habit::Usually(coin) = habit(self.coins(), Coin::ALL) else { return false };
        let is_unclear = |[one, other]: [u64; 2]| match habit([one, other], [(); 2]) {
            Habit::Unseen => true,
            Habit::Usually(()) => one.min(other) > 0 && one + other < FEWEST_IF_MIXED,
            Habit::Varies => false,
        };
        is_unclear(self.coins()) || self.dice_after(coin).into_iter().any(is_unclear)
    }
}

fn habit<T: Copy>(counts: [u64; 2], options: [T; 2]) -> Habit<T> {
    if counts == [0, 0] {
        return Habit::Unseen;
    }
    let leader = (0..2).find(|&option| counts[option] >= LEAD * counts[1 - option]);
    leader.map_or(Habit::Varies, |option| Habit::Usually(options[option]))
}
