//! From integer sums to means and variances. Whatever could cancel is subtracted exactly, before any rounding.

use serde::{Deserialize, Serialize};

use super::{Estimate, Wide};

/// The sums of the first three powers of some observations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Powers {
    pub count: u64,
    pub total: Wide,
    pub squares: Wide,
    pub cubes: Wide,
}

impl Powers {
    pub fn add(&mut self, value: Wide, times: u64) {
        let total = value * Wide::from(times);
        self.merge(&Self { count: times, total, squares: total * value, cubes: total * value * value });
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.total += other.total;
        self.squares += other.squares;
        self.cubes += other.cubes;
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| quotient(self.total, self.count))
    }

    /// The sample standard deviation.
    pub fn sd(&self) -> Option<f64> {
        (self.count > 1).then(|| (scatter(self.count, self.total, self.squares) / (self.count - 1) as f64).sqrt())
    }

    /// The skewness of the observations about the means of their own strata. Without spread there is none.
    ///
    /// Only the sum of the cubes over all strata is used, so a caller may put that sum into any one stratum.
    pub fn skewness(strata: &[Self]) -> Option<f64> {
        let mut count = 0.0;
        let mut second = 0.0;
        let mut third = Wide::ZERO;
        let mut remainders = 0.0;
        for &Self { count: n, total, squares, cubes } in strata.iter().filter(|stratum| stratum.count > 0) {
            count += n as f64;
            second += scatter(n, total, squares);
            let shift = total * (total * (total + total) - Wide::from(3 * n) * squares);
            let (once, first_fraction) = shift.divide(n);
            let (twice, second_fraction) = once.divide(n);
            third += cubes + twice;
            remainders += second_fraction + first_fraction / n as f64;
        }
        (second > 0.0).then(|| (third.as_f64() + remainders) / count / (second / count).powf(1.5))
    }
}

/// Some observations and their total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    pub count: u64,
    pub total: Wide,
}

/// What the variance of a mean needs to know of its observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sums {
    /// At least 1.
    pub count: u64,
    pub total: Wide,
    /// The sum of the squared totals of the whole units.
    pub squares: Wide,
}

impl Sums {
    /// The mean where each observation is a unit.
    pub fn independent(self) -> Estimate {
        self.clustered(1, &[])
    }

    /// The mean where a unit is a cluster of `size` observations, or a `short` one (Liang and Zeger 1986).
    pub fn clustered(self, size: u64, short: &[Group]) -> Estimate {
        let whole = (self.count - short.iter().map(|cluster| cluster.count).sum::<u64>()) / size;
        let whole_total = short.iter().fold(self.total, |total, cluster| total - cluster.total);
        let excess = |count: u64, total: Wide| {
            quotient(total * Wide::from(self.count) - self.total * Wide::from(count), self.count)
        };
        let mut residuals: f64 = short.iter().map(|cluster| excess(cluster.count, cluster.total).powi(2)).sum();
        if whole > 0 {
            residuals += scatter(whole, whole_total, self.squares);
            residuals += excess(whole * size, whole_total).powi(2) / whole as f64;
        }
        let units = whole + short.len() as u64;
        let degrees = units as f64 - 1.0;
        let variance = (units > 1).then(|| residuals * units as f64 / degrees / (self.count as f64).powi(2));
        Estimate::symmetric(quotient(self.total, self.count), variance, degrees, units)
    }

    /// The mean where the `strata` are fixed and each observation is a unit within its own.
    ///
    /// A stratum with one observation has no variance. The unstratified variance is used then, which is conservative.
    pub fn stratified(self, strata: &[Group]) -> Estimate {
        if strata.iter().any(|stratum| stratum.count < 2) {
            return self.independent();
        }
        let mut within = self.squares;
        let mut remainders = 0.0;
        for stratum in strata {
            let (between, fraction) = (stratum.total * stratum.total).divide(stratum.count);
            within = within - between;
            remainders += fraction;
        }
        let degrees = (self.count - strata.len() as u64) as f64;
        let variance = (within.as_f64() - remainders).max(0.0) / degrees / self.count as f64;
        Estimate::symmetric(quotient(self.total, self.count), Some(variance), degrees, self.count)
    }
}

/// The sum of squared deviations from the mean.
fn scatter(count: u64, total: Wide, squares: Wide) -> f64 {
    quotient(squares * Wide::from(count) - total * total, count).max(0.0)
}

fn quotient(total: Wide, count: u64) -> f64 {
    // Dividing first keeps a whole quotient whole, however large the total.
    match total.divide(count) {
        (whole, 0.0) => whole.as_f64(),
        _ => total.as_f64() / count as f64,
    }
}
