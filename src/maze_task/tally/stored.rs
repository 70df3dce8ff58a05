//! A tally on its way to and from a file. What comes back is checked, so that nothing computed from it can panic.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::amounts::Amounts;
use super::{Design, PolicyTally, Tally};
use crate::base::outcome::Outcome;

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Tally {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tally = Self::deserialize(deserializer)?;
        let sound = tally.boards_add_up()
            && tally.pairs_add_up()
            && tally.details_add_up()
            && tally.policies.iter().all(|p| tally.adds_up(p));
        if sound { Ok(tally) } else { Err(D::Error::custom("the counts of a tally do not add up")) }
    }
}

impl Tally {
    fn boards_add_up(&self) -> bool {
        let Design { repeats, population, .. } = self.design;
        let games = self.boards.values().map(|board| board.games);
        let Some(rest) = games.clone().try_fold(self.games, u64::checked_sub) else { return false };
        let sizes_fit = match population {
            Some(boards) => boards > 0 && rest == 0,
            None => rest.is_multiple_of(repeats) && games.clone().all(|games| games < repeats),
        };
        repeats > 0
            && sizes_fit
            && self.boards.values().all(|board| {
                board.games > 0
                    && board.amounts.len() == self.policies.len()
                    && board.amounts.iter().all(|amounts| self.could_reach(amounts, board.games))
            })
    }

    fn details_add_up(&self) -> bool {
        let has_wins = self.is_detailed() && self.design.keeps_wins_by_board();
        let members = |tally: &Self| Vec::from_iter(tally.pairs.iter().map(|pair| pair.members));
        let shape = |tally: &Self| (tally.design, tally.games, tally.policies.len(), members(tally));
        let most_squares = self.games.saturating_mul(self.design.repeats);
        self.detailed_games <= self.games
            && self.budgets.values().all(|budget| shape(budget) == shape(self))
            && self
                .policies
                .iter()
                .all(|policy| policy.squared_wins.cumulative().all(|(_, squares)| squares <= most_squares))
            && self.boards.values().all(|board| {
                let fits = |wins: &super::Wins| {
                    sum(&Vec::from_iter(wins.values().copied())).is_some_and(|won| won <= board.games)
                };
                (board.wins.len() == self.policies.len() || (board.wins.is_empty() && !has_wins))
                    && board.wins.iter().all(fits)
            })
    }

    fn pairs_add_up(&self) -> bool {
        self.pairs.is_sorted_by(|a, b| a.members < b.members)
            && self.pairs.iter().all(|pair| {
                let [first, second] = pair.members;
                let record = pair.record;
                first < second
                    && second < self.policies.len()
                    && sum(&[record.fewer, record.tied, record.more]) == Some(self.games)
            })
    }

    fn adds_up(&self, policy: &PolicyTally) -> bool {
        if sum(&policy.outcomes) != Some(self.games) || policy.wins.max() > Some(self.design.max_queries) {
            return false;
        }
        let queries = policy.actions().into_iter().try_fold(0, u128::checked_add);
        let wins = policy.wins.powers();
        queries.is_some_and(|queries| queries <= u128::from(self.games) * u128::from(self.design.max_queries))
            && self.could_reach(&policy.amounts, self.games)
            && policy.clusters.count <= self.games
            && wins.count == policy.won()
            && wins.total == policy.amounts.won_queries.into()
            && wins.squares == policy.amounts.won_squares.into()
            && policy.amounts.unwon == i128::from(policy.unwon())
            && policy.worst.iter().all(|game| game.outcome < Outcome::ALL.len())
    }

    /// Whether that many games can come to these totals.
    fn could_reach(&self, amounts: &Amounts, games: u64) -> bool {
        let cap = i128::from(self.design.max_queries);
        let within = |total: i128, each: i128| (0..=each.saturating_mul(games.into())).contains(&total);
        within(amounts.won_queries, cap)
            && within(amounts.won_squares, cap.saturating_mul(cap))
            && within(amounts.unwon, 1)
            && within(amounts.luck.saturating_abs(), i64::MAX.into())
    }
}

fn sum(counts: &[u64]) -> Option<u64> {
    counts.iter().copied().try_fold(0, u64::checked_add)
}
