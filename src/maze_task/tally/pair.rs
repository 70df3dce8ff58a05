//! What a tally keeps of two policies together.

use serde::{Deserialize, Serialize};

use super::amounts::Amounts;
use crate::stats::{Record, Wide};

/// Sums over units of each product of one policy's won queries, unwon games or luck with another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Products {
    won_won: Wide,
    won_unwon: Wide,
    unwon_won: Wide,
    unwon_unwon: Wide,
    #[serde(default, skip_serializing_if = "is_default")]
    pub luck: LuckProducts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LuckProducts {
    won_luck: Wide,
    unwon_luck: Wide,
    luck_won: Wide,
    luck_unwon: Wide,
    luck_luck: Wide,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
        if a.luck != 0 || b.luck != 0 {
            self.luck.won_luck += product(a.won_queries, b.luck);
            self.luck.unwon_luck += product(a.unwon, b.luck);
            self.luck.luck_won += product(a.luck, b.won_queries);
            self.luck.luck_unwon += product(a.luck, b.unwon);
            self.luck.luck_luck += product(a.luck, b.luck);
        }
    }

    /// A row for each of the first policy's amounts, and a column for each of the second's.
    fn matrix(&self) -> [[Wide; 3]; 3] {
        let LuckProducts { won_luck, unwon_luck, luck_won, luck_unwon, luck_luck } = self.luck;
        [
            [self.won_won, self.won_unwon, won_luck],
            [self.unwon_won, self.unwon_unwon, unwon_luck],
            [luck_won, luck_unwon, luck_luck],
        ]
    }

    fn from_fn(entry: impl Fn(usize, usize) -> Wide) -> Self {
        let [[won_won, won_unwon, won_luck], [unwon_won, unwon_unwon, unwon_luck], [luck_won, luck_unwon, luck_luck]] =
            [0, 1, 2].map(|row| [0, 1, 2].map(|column| entry(row, column)));
        let luck = LuckProducts { won_luck, unwon_luck, luck_won, luck_unwon, luck_luck };
        Self { won_won, won_unwon, unwon_won, unwon_unwon, luck }
    }

    pub fn merge(&mut self, other: &Self) {
        let (ours, theirs) = (self.matrix(), other.matrix());
        *self = Self::from_fn(|row, column| ours[row][column] + theirs[row][column]);
    }

    /// The sum of the products of two scores, given the weights of the three amounts in each.
    pub fn of_scores(&self, first: [i128; 3], second: [i128; 3]) -> Wide {
        let rows = self.matrix().into_iter().zip(first);
        let terms = rows.flat_map(|(row, a)| row.into_iter().zip(second).map(move |(sum, b)| sum * product(a, b)));
        terms.fold(Wide::ZERO, |total, term| total + term)
    }
}

#[inline]
pub(super) fn product(a: i128, b: i128) -> Wide {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Wide::from(i128::from(a) * i128::from(b)),
        _ => Wide::from(a) * Wide::from(b),
    }
}

#[inline]
fn cube(number: i128) -> Wide {
    match i32::try_from(number) {
        Ok(small) => Wide::from(i128::from(i64::from(small).pow(2)) * i128::from(small)),
        Err(_) => product(number, number) * Wide::from(number),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pair {
    pub members: [usize; 2],
    /// How the first member fared against the second.
    pub record: Record,
    pub products: Products,
    /// The sums over units of the cubed difference of the members' scores: plain, and with the luck taken out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cubes: Wide,
    #[serde(default, skip_serializing_if = "is_default")]
    pub adjusted_cubes: Wide,
}

impl Pair {
    pub fn new(members: [usize; 2]) -> Self {
        Self { members, ..Self::default() }
    }

    /// Pairs a policy with itself, so that every game is tied.
    pub fn with_itself(policy: usize, games: u64, products: Products) -> Self {
        Self { record: Record { tied: games, ..Record::default() }, products, ..Self::new([policy; 2]) }
    }

    #[inline]
    pub fn add_game(&mut self, [first, second]: [u64; 2]) {
        self.record.fewer += u64::from(first < second);
        self.record.tied += u64::from(first == second);
        self.record.more += u64::from(first > second);
    }

    #[inline]
    pub fn add_unit(&mut self, first: &Amounts, second: &Amounts, cap: u64, has_luck: bool) {
        self.products.add(first, second);
        self.cubes += cube(first.score(cap) - second.score(cap));
        if has_luck {
            self.adjusted_cubes += cube(first.adjusted(cap) - second.adjusted(cap));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.record.fewer += other.record.fewer;
        self.record.tied += other.record.tied;
        self.record.more += other.record.more;
        self.products.merge(&other.products);
        self.cubes += other.cubes;
        self.adjusted_cubes += other.adjusted_cubes;
    }

    pub fn swapped(&self) -> Self {
        let Self { members: [first, second], record, .. } = *self;
        let products = self.products.matrix();
        Self {
            members: [second, first],
            record: Record { fewer: record.more, more: record.fewer, ..record },
            products: Products::from_fn(|row, column| products[column][row]),
            cubes: Wide::ZERO - self.cubes,
            adjusted_cubes: Wide::ZERO - self.adjusted_cubes,
        }
    }
}
