//! How much further than Student's an interval reaches into a long tail: the first term of the Cornish–Fisher
//! expansion of a t statistic, with an allowance for small samples.

/// A small sample that misses the long tail also shows too little skewness, so the term counts 1 + this / units times.
/// The figure is chosen on real games, whose intervals then hold their level from `FEWEST_UNITS` up.
const ALLOWANCE: f64 = 135.0;
/// Smaller samples get no larger factor. Their skewness is mostly chance, and would only widen intervals of normal scores.
const FEWEST_UNITS: f64 = 30.0;

/// The tail on one side of an estimate.
#[derive(Clone, Copy)]
pub(super) struct LongTail {
    weight: f64,
}

impl LongTail {
    /// `skewness` is that of the estimate towards this side, and is 0 for the short side. In a sum, more of it may have
    /// been `cancelled` by other terms. That counts for the allowance, since each term's sample may have missed its tail.
    pub fn new(skewness: f64, cancelled: f64, units: f64) -> Self {
        let unseen = (skewness + cancelled) * ALLOWANCE / units.max(FEWEST_UNITS);
        Self { weight: (skewness + unseen) / 6.0 }
    }

    /// How many standard errors an interval reaches on this side, where a symmetric one reaches `critical`.
    pub fn reach(self, critical: f64) -> f64 {
        critical + self.weight * (2.0 * critical.powi(2) + 1.0)
    }

    /// The inverse of `reach`. It is 0 if the interval reaches that far at any level.
    pub fn critical(self, reach: f64) -> f64 {
        let rest = (reach - self.weight).max(0.0);
        // This form of the quadratic's root stays exact as the weight goes to 0.
        2.0 * rest / (1.0 + (1.0 + 8.0 * self.weight * rest).sqrt())
    }
}
