//! Integer tallies of one suite's games. Every table and chart is computed from them.
//!
//! Sums of integers come out the same in any order, so threads, resumed runs and shards all agree to the byte.

mod amounts;
mod design;
mod estimates;
mod pair;
mod policy;
mod stored;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::outcome::Outcome;
use crate::maze::Played;
use crate::plan::{Plan, SuiteId};

use amounts::Amounts;
pub(crate) use design::Design;
use pair::Pair;
pub(crate) use policy::PolicyTally;

/// All that is kept of some games of one suite, each of which every policy has played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct Tally {
    design: Design,
    games: u64,
    policies: Vec<PolicyTally>,
    /// In rising order of their members.
    pairs: Vec<Pair>,
    /// The totals of every given board. A generated board is here only until all its games are in.
    boards: BTreeMap<u64, BoardTotals>,
    /// How many games the detailed sums cover: the products with luck, the cubes, and the wins by board.
    /// It is less than `games` if some were stored by a release that lacks those sums.
    #[serde(default)]
    detailed_games: u64,
    /// For each budget of queries, the same games with nothing but whether they were won within it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    budgets: BTreeMap<u64, Tally>,
}

/// Games, by the queries that they were won in.
type Wins = BTreeMap<u64, u64>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct BoardTotals {
    games: u64,
    /// By policy.
    amounts: Vec<Amounts>,
    /// By policy, where the design `keeps_wins_by_board`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    wins: Vec<Wins>,
}

impl Tally {
    #[cfg(test)]
    pub fn new(design: Design, policies: usize, baseline: Option<usize>) -> Self {
        Self::pairing_up_to(crate::stats::MOST_PAIRED, design, policies, baseline)
    }

    /// An empty tally. With more than `most_paired` policies, it pairs them with the `baseline` alone.
    fn pairing_up_to(most_paired: usize, design: Design, policies: usize, baseline: Option<usize>) -> Self {
        let pairs = match baseline {
            _ if policies <= most_paired => every_pair(policies).map(Pair::new).collect(),
            Some(baseline) => {
                let others = (0..policies).filter(|&other| other != baseline);
                others.map(|other| Pair::new([other.min(baseline), other.max(baseline)])).collect()
            }
            None => Vec::new(),
        };
        let policies = vec![PolicyTally::default(); policies];
        let boards = BTreeMap::new();
        Self { design, games: 0, policies, pairs, boards, detailed_games: 0, budgets: BTreeMap::new() }
    }

    /// An empty tally for a suite of an experiment.
    pub fn of_suite(plan: &Plan, suite: SuiteId) -> Self {
        let boards = &plan.suites[suite];
        let design = Design { repeats: boards.repeats, population: boards.population(), max_queries: plan.max_queries };
        let baseline = plan.baseline_in(suite).map(|slot| slot.0);
        Self::pairing_up_to(plan.most_paired(), design, plan.players(suite).len(), baseline)
            .with_budgets(&plan.question.within)
    }

    /// Makes an empty tally keep the shares won within these budgets of queries, paired.
    pub fn with_budgets(self, budgets: &[u64]) -> Self {
        Self { budgets: budgets.iter().map(|&queries| (queries, self.clone())).collect(), ..self }
    }

    /// The same games, in which one counts as won only within this budget, if the tally keeps it.
    pub fn within(&self, queries: u64) -> Option<&Self> {
        self.budgets.get(&queries)
    }

    fn is_detailed(&self) -> bool {
        self.detailed_games == self.games
    }

    /// Whether it lacks one of these budgets, or detailed sums that it needs. Tallying the rows again supplies both.
    pub fn lacks(&self, budgets: &[u64]) -> bool {
        let needs_details =
            !self.pairs.is_empty() || self.design.is_clustered() || self.policies.iter().any(|policy| policy.has_luck);
        (needs_details && !self.is_detailed()) || budgets.iter().any(|&queries| self.within(queries).is_none())
    }

    /// The first slot in which the two tallies differ. Pairs and budgets that only one of them keeps are ignored.
    fn first_difference(&self, other: &Self) -> Option<usize> {
        let differs = |pair: &&Pair| other.stored_pair(pair.members).is_some_and(|theirs| theirs != *pair);
        (self.policies.iter().zip(&other.policies).position(|(ours, theirs)| ours != theirs))
            .or_else(|| self.pairs.iter().find(differs).map(|pair| pair.members[1]))
            .or_else(|| (self.boards != other.boards).then_some(0))
            .or_else(|| self.budgets.iter().find_map(|(&queries, ours)| ours.first_difference(other.within(queries)?)))
    }

    fn without_details(&self) -> Self {
        let mut tally = Self { budgets: BTreeMap::new(), ..self.clone() };
        for policy in &mut tally.policies {
            policy.products.luck = Default::default();
            policy.squared_wins = Default::default();
        }
        for pair in &mut tally.pairs {
            pair.products.luck = Default::default();
            pair.cubes = Default::default();
            pair.adjusted_cubes = Default::default();
        }
        for board in tally.boards.values_mut() {
            board.wins.clear();
        }
        tally
    }

    pub fn design(&self) -> Design {
        self.design
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn policy(&self, policy: usize) -> &PolicyTally {
        &self.policies[policy]
    }

    pub fn policies(&self) -> usize {
        self.policies.len()
    }

    /// Drops the pairs in which neither member is one of these.
    pub fn keep_pairs_with(&mut self, policies: &[usize]) {
        self.pairs.retain(|pair| pair.members.iter().any(|member| policies.contains(member)));
        self.pairs.shrink_to_fit();
        for tally in self.budgets.values_mut() {
            tally.keep_pairs_with(policies);
        }
    }

    pub fn has_pair(&self, a: usize, b: usize) -> bool {
        self.pair(a, b).is_some()
    }

    /// The pair with `a` as its first member.
    fn pair(&self, a: usize, b: usize) -> Option<Pair> {
        match a.cmp(&b) {
            std::cmp::Ordering::Less => self.stored_pair([a, b]).copied(),
            std::cmp::Ordering::Equal => Some(Pair::with_itself(a, self.games, self.policies[a].products)),
            std::cmp::Ordering::Greater => self.stored_pair([b, a]).map(Pair::swapped),
        }
    }

    fn stored_pair(&self, members: [usize; 2]) -> Option<&Pair> {
        self.pairs.binary_search_by_key(&members, |pair| pair.members).ok().map(|index| &self.pairs[index])
    }

    /// Takes in some games on one board. `add_wins` adds a policy's, by the queries that they were won in.
    fn add_to_board(
        &mut self,
        board: u64,
        games: u64,
        amounts: impl Fn(usize) -> Amounts,
        add_wins: impl Fn(usize, &mut Wins),
    ) {
        let policies = self.policies.len();
        let totals = self.boards.entry(board).or_default();
        totals.games += games;
        totals.amounts.resize(policies, Amounts::default());
        for (policy, total) in totals.amounts.iter_mut().enumerate() {
            total.merge(&amounts(policy));
        }
        if self.design.keeps_wins_by_board() {
            totals.wins.resize(policies, Wins::new());
            for (policy, wins) in totals.wins.iter_mut().enumerate() {
                add_wins(policy, wins);
            }
        }
        if self.design.is_clustered() && totals.games == self.design.repeats {
            let whole = self.boards.remove(&board).unwrap_or_default();
            for (policy, wins) in self.policies.iter_mut().zip(&whole.wins) {
                policy.add_board_wins(wins);
            }
            self.add_unit(|policy| whole.amounts[policy]);
        }
    }

    /// Adds one independent unit to the sums of products. A unit is a game, or a whole board in a clustered design.
    #[inline]
    fn add_unit(&mut self, amounts: impl Fn(usize) -> Amounts) {
        for (index, policy) in self.policies.iter_mut().enumerate() {
            policy.add_unit(&amounts(index), self.design);
        }
        for pair in &mut self.pairs {
            let [first, second] = pair.members;
            let has_luck = self.policies[first].has_luck && self.policies[second].has_luck;
            pair.add_unit(&amounts(first), &amounts(second), self.design.max_queries, has_luck);
        }
    }
}

impl Tally {
    /// Takes in one game, with a result for each policy.
    pub fn add(&mut self, game: u64, played: &[Played]) {
        assert_eq!(played.len(), self.policies.len(), "every policy plays every game");
        let cap = self.design.max_queries;
        self.games += 1;
        self.detailed_games += 1;
        for (&queries, tally) in &mut self.budgets {
            let is_within = |played: &Played| played.outcome == Outcome::Won && played.queries() <= queries;
            let outcomes = played.iter().map(|played| if is_within(played) { Outcome::Won } else { Outcome::Capped });
            tally.add(game, &Vec::from_iter(outcomes.map(|outcome| Played { outcome, actions: [0; 4], luck: None })));
        }
        for (policy, played) in self.policies.iter_mut().zip(played) {
            policy.add_game(game, played, cap);
        }
        for pair in &mut self.pairs {
            pair.add_game(pair.members.map(|member| played[member].score(cap)));
        }
        let amounts = |policy: usize| Amounts::of(&played[policy]);
        if !self.design.is_clustered() {
            self.add_unit(amounts);
        }
        let add_win = |policy: usize, wins: &mut Wins| {
            if played[policy].outcome == Outcome::Won {
                *wins.entry(played[policy].queries()).or_default() += 1;
            }
        };
        match self.design.population {
            Some(boards) => self.add_to_board(game / self.design.repeats % boards, 1, amounts, add_win),
            None if self.design.is_clustered() => self.add_to_board(game / self.design.repeats, 1, amounts, add_win),
            None => {}
        }
    }

    /// A pair or a budget that either tally lacks is dropped.
    pub fn merge(&mut self, other: &Self) {
        assert!(self.design == other.design && self.policies.len() == other.policies.len(), "tallies of one suite");
        self.games += other.games;
        self.detailed_games += other.detailed_games;
        self.budgets.retain(|&queries, ours| {
            let Some(theirs) = other.within(queries) else { return other.games == 0 };
            ours.merge(theirs);
            true
        });
        for (policy, theirs) in self.policies.iter_mut().zip(&other.policies) {
            policy.merge(theirs);
        }
        self.pairs.retain_mut(|pair| {
            let Some(theirs) = other.stored_pair(pair.members) else { return false };
            pair.merge(theirs);
            true
        });
        for (&board, totals) in &other.boards {
            let add_wins = |policy: usize, wins: &mut Wins| {
                for (&queries, times) in totals.wins.get(policy).into_iter().flatten() {
                    *wins.entry(queries).or_default() += times;
                }
            };
            self.add_to_board(board, totals.games, |policy| totals.amounts[policy], add_wins);
        }
    }

    pub fn select(&self, policies: &[usize]) -> Self {
        let pair = |members @ [a, b]: [usize; 2]| Some(Pair { members, ..self.pair(policies[a], policies[b])? });
        let totals = |board: &BoardTotals| BoardTotals {
            games: board.games,
            amounts: policies.iter().map(|&policy| board.amounts[policy]).collect(),
            wins: policies.iter().filter_map(|&policy| board.wins.get(policy).cloned()).collect(),
        };
        Self {
            design: self.design,
            games: self.games,
            policies: policies.iter().map(|&policy| self.policies[policy].clone()).collect(),
            pairs: every_pair(policies.len()).filter_map(pair).collect(),
            boards: self.boards.iter().map(|(&number, board)| (number, totals(board))).collect(),
            detailed_games: self.detailed_games,
            budgets: self.budgets.iter().map(|(&queries, tally)| (queries, tally.select(policies))).collect(),
        }
    }

    pub fn has_pairs_with(&self, policy: usize) -> bool {
        (0..self.policies.len()).all(|other| self.has_pair(other, policy))
    }

    pub fn confirm(&mut self, original: &Self) -> Result<(), usize> {
        for (ours, theirs) in self.policies.iter_mut().zip(&original.policies) {
            ours.time = theirs.time;
        }
        let differing_slot = if original.is_detailed() {
            self.first_difference(original)
        } else {
            self.without_details().first_difference(&original.without_details())
        };
        differing_slot.map_or(Ok(()), Err)
    }

    pub fn add_time(&mut self, policy: usize, time: Duration) {
        self.policies[policy].add_time(time);
    }

    pub fn lacks_figures_of(&self, empty: &Self) -> bool {
        self.lacks(&Vec::from_iter(empty.budgets.keys().copied()))
    }
}

fn every_pair(policies: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..policies).flat_map(move |a| (a + 1..policies).map(move |b| [a, b]))
}
