//! What a tally keeps of two policies together.

use serde::{Deserialize, Serialize};

use super::policy::Amounts;
use crate::stats::Wide;

/// The games in which one policy scored fewer queries than another, as many, and more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub fewer: u64,
    pub tied: u64,
    pub more: u64,
}

/// Sums over units of each product of one policy's won queries or unwon games with another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Products {
    won_won: Wide,
    won_unwon: Wide,
    unwon_won: Wide,
    unwon_unwon: Wide,
}

impl Products {
    #[inline]
    pub fn add(&mut self, a: &Amounts, b: &Amounts) {
        self.won_won += product(a.won_queries, b.won_queries);
        if a.unwon != 0 || b.unwon != 0 {
            self.won_unwon += product(a.won_queries, b.unwon);
            self.unwon_won += product(a.unwon, b.won_queries);
            self.unwon_unwon += product(a.unwon, b.unwon);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.won_won += other.won_won;
        self.won_unwon += other.won_unwon;
        self.unwon_won += other.unwon_won;
        self.unwon_unwon += other.unwon_unwon;
    }

    /// The sum of the products of the two scores, given what an unwon game counts as for each.
    pub fn of_scores(&self, unwon_as: [u64; 2]) -> Wide {
        let [a, b] = unwon_as.map(Wide::from);
        self.won_won + b * self.won_unwon + a * self.unwon_won + a * b * self.unwon_unwon
    }
}

#[inline]
pub(super) fn product(a: i128, b: i128) -> Wide {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Wide::from(i128::from(a) * i128::from(b)),
        _ => Wide::from(a) * Wide::from(b),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pair {
    pub members: [usize; 2],
    /// Of the first member against the second.
    pub record: Record,
    pub products: Products,
}

impl Pair {
    pub fn new(members: [usize; 2]) -> Self {
        Self { members, record: Record::default(), products: Products::default() }
    }

    /// A policy with itself.
    pub fn of_twins(policy: usize, games: u64, products: Products) -> Self {
        Self { members: [policy; 2], record: Record { tied: games, ..Record::default() }, products }
    }

    #[inline]
    pub fn add_game(&mut self, [first, second]: [u64; 2]) {
        self.record.fewer += u64::from(first < second);
        self.record.tied += u64::from(first == second);
        self.record.more += u64::from(first > second);
    }

    pub fn merge(&mut self, other: &Self) {
        self.record.fewer += other.record.fewer;
        self.record.tied += other.record.tied;
        self.record.more += other.record.more;
        self.products.merge(&other.products);
    }

    pub fn swapped(&self) -> Self {
        let Self { members: [first, second], record, products } = *self;
        Self {
            members: [second, first],
            record: Record { fewer: record.more, more: record.fewer, ..record },
            products: Products { won_unwon: products.unwon_won, unwon_won: products.won_unwon, ..products },
        }
    }
}
