//! Intervals for a share of observations, and for the quantile at which a share is reached.
//!
//! Where observations come in clusters or strata, both take the effective sample size (Korn and Graubard 1998).

use statrs::function::beta::beta_reg;

use super::student::{self, NORMAL};
use super::{Estimate, Interval};

/// Beyond this, the incomplete beta function of statrs drifts.
const MANY_TRIALS: f64 = 1e4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Share {
    /// The mean of the indicator. Without a variance, each unit counts as one observation, which widens the interval.
    pub mean: Estimate,
    pub observations: u64,
}

impl Share {
    fn is_clustered(&self) -> bool {
        self.mean.units < self.observations
    }

    /// How many independent observations would give the share the variance that it has.
    fn effective_size(&self) -> f64 {
        let Estimate { value, variance, units, .. } = self.mean;
        let most = if self.is_clustered() { self.observations as f64 } else { f64::MAX };
        match variance.filter(|&variance| variance > 0.0) {
            Some(variance) => (value * (1.0 - value) / variance + 1.0).round().min(most).max(units as f64),
            None => units as f64,
        }
    }

    /// The critical value: Student's t for clusters, whose variance is estimated, and otherwise the normal's.
    fn critical(&self, confidence: f64) -> Option<f64> {
        let degrees = if self.is_clustered() { self.mean.degrees } else { NORMAL };
        (degrees > 0.0).then(|| Estimate { degrees, ..self.mean }.critical(1.0 - confidence))
    }

    /// Wilson's score interval.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let share = self.mean.value;
        let size = self.effective_size();
        let z = self.critical(confidence)?;
        let centre = share + z * z / (2.0 * size);
        let scale = 1.0 + z * z / size;
        let reach = z * (share * (1.0 - share) / size + z * z / (4.0 * size * size)).sqrt();
        Some(Interval {
            low: ((centre - reach) / scale).clamp(0.0, share),
            high: ((centre + reach) / scale).clamp(share, 1.0),
        })
    }

    /// The ranks, from 1, of the observations between which the `level` quantile lies. `self` is the share up to the
    /// sample's quantile. An end is `None` where the sample is too small to have one.
    pub fn ranks_around_quantile(&self, level: f64, confidence: f64) -> [Option<u64>; 2] {
        let Some(z) = self.critical(confidence) else { return [None; 2] };
        let size = self.effective_size().min(self.observations as f64);
        let ranks = [binomial_quantile(size, level, -z), binomial_quantile(size, level, z) + 1.0];
        ranks.map(|rank| {
            (1.0..=size).contains(&rank).then(|| (rank / size * self.observations as f64 - 1e-6).ceil() as u64)
        })
    }
}

/// The least count whose cumulative chance reaches that of a standard normal at `z`.
fn binomial_quantile(trials: f64, chance: f64, z: f64) -> f64 {
    if trials > MANY_TRIALS {
        // Cornish and Fisher's expansion, with a correction for continuity.
        let spread = (trials * chance * (1.0 - chance)).sqrt();
        return (trials * chance + z * spread + (1.0 - 2.0 * chance) * (z * z - 1.0) / 6.0 - 0.5).ceil();
    }
    let tail = student::two_tails(z, NORMAL) / 2.0;
    let wanted = if z < 0.0 { tail } else { 1.0 - tail };
    let (mut low, mut high) = (0.0, trials);
    while low < high {
        let count = f64::midpoint(low, high).floor();
        if beta_reg(trials - count, count + 1.0, 1.0 - chance) >= wanted { high = count } else { low = count + 1.0 }
    }
    low
}
