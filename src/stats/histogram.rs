//! How often each count came up, exactly.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Powers;

/// Counts below this index a vector. Larger ones go into a tree, whose cost is small beside that of so long a game.
const DENSE: u64 = 1024;

/// A multiset of counts. It grows with the distinct counts alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<(u64, u64)>", try_from = "Vec<(u64, u64)>")]
pub(crate) struct Histogram {
    small: Vec<u64>,
    large: BTreeMap<u64, u64>,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, value: u64, times: u64) {
        if times == 0 {
            return;
        }
        if value >= DENSE {
            *self.large.entry(value).or_default() += times;
            return;
        }
        if self.small.len() <= value as usize {
            self.small.resize(value as usize + 1, 0);
        }
        self.small[value as usize] += times;
    }

    pub fn merge(&mut self, other: &Self) {
        for (value, times) in other.iter() {
            self.add(value, times);
        }
    }

    /// Each value that came up and how often, rising.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> + '_ {
        let small = self.small.iter().enumerate().map(|(value, &times)| (value as u64, times));
        small.filter(|&(_, times)| times > 0).chain(self.large.iter().map(|(&value, &times)| (value, times)))
    }

    /// Each value that came up and how many were no larger, rising.
    pub fn cumulative(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.iter().scan(0, |so_far, (value, times)| {
            *so_far += times;
            Some((value, *so_far))
        })
    }

    pub fn min(&self) -> Option<u64> {
        self.iter().next().map(|(value, _)| value)
    }

    pub fn max(&self) -> Option<u64> {
        self.iter().next_back().map(|(value, _)| value)
    }

    /// The least value whose cumulative share of `population` reaches `percent`.
    ///
    /// Members of the population that are not in the histogram lie beyond it, so a quantile among them is unknown.
    pub fn quantile(&self, percent: u64, population: u64) -> Option<u64> {
        let reached = |so_far: u64| u128::from(so_far) * 100 >= u128::from(population) * u128::from(percent);
        self.cumulative().find(|&(_, so_far)| reached(so_far)).map(|(value, _)| value)
    }

    pub fn powers(&self) -> Powers {
        let mut powers = Powers::default();
        for (value, times) in self.iter() {
            powers.add(value.into(), times);
        }
        powers
    }
}

impl From<Histogram> for Vec<(u64, u64)> {
    fn from(histogram: Histogram) -> Self {
        histogram.iter().collect()
    }
}

impl TryFrom<Vec<(u64, u64)>> for Histogram {
    type Error = &'static str;

    fn try_from(entries: Vec<(u64, u64)>) -> Result<Self, Self::Error> {
        let mut histogram = Self::default();
        let mut total = 0u64;
        for (value, times) in entries {
            total = total.checked_add(times).ok_or("a histogram holds too many games")?;
            histogram.add(value, times);
        }
        Ok(histogram)
    }
}
