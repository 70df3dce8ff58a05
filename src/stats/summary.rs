//! How one policy did on one suite.

use super::{Estimate, Scores, Side, Spread};
use crate::base::ids::PolicyId;

/// With fewer independent units than this, a t interval is never trusted.
pub(super) const FEWEST_UNITS: u64 = 30;

/// The units at the stopping rule's first look.
pub(super) const FIRST_LOOK: u64 = 50;

/// The units below which an interval may be too narrow, by Cochran's rule.
pub(super) fn units_wanted(skewness: f64) -> u64 {
    FEWEST_UNITS.max((25.0 * skewness.powi(2)).ceil() as u64)
}

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// Its place in the suite's tally.
    pub slot: usize,
    pub policy: PolicyId,
    pub mean: Estimate,
    pub adjusted: Option<Estimate>,
    pub sd: Option<f64>,
    pub mean_won: Option<f64>,
    /// The minimum, median, p90, p99 and maximum, where they fall among won games.
    pub quantiles: [Option<f64>; 5],
    /// The units below which the interval may be too narrow.
    pub units_wanted: u64,
    pub capped: u64,
    pub failed: u64,
}

impl Summary {
    pub fn of<S: Scores>(side: Side<S>, policy: PolicyId) -> Self {
        let Side { tally, slot, is_sequential, .. } = side;
        let Spread { sd, mean_won, quantiles, .. } = tally.spread(slot);
        Self {
            slot,
            policy,
            mean: tally.mean_score(slot).sequential(is_sequential),
            adjusted: tally.adjusted_mean(slot).map(|mean| mean.sequential(is_sequential)),
            sd,
            mean_won,
            quantiles,
            units_wanted: units_wanted(tally.skewness(slot).unwrap_or(0.0)),
            capped: tally.capped(slot),
            failed: tally.failed(slot),
        }
    }

    /// Raises `units_wanted` to what the comparison with the baseline wants.
    pub fn compared_in(self, units_wanted: u64) -> Self {
        Self { units_wanted: self.units_wanted.max(units_wanted), ..self }
    }

    /// The estimate that people are shown first: with the luck taken out, where that was measured.
    pub fn main(&self) -> Estimate {
        self.adjusted.unwrap_or(self.mean)
    }

    pub fn is_small_sample(&self) -> bool {
        self.mean.units < self.units_wanted
    }

    /// Whether to warn that the interval may be too narrow. A sequential one is wide enough from the first look on.
    pub fn needs_caution(&self) -> bool {
        self.is_small_sample() && (self.mean.sequence.is_none() || self.mean.units < FIRST_LOOK)
    }

    /// The share of the mean's variance that taking out the luck removed. It is negative where that added some.
    pub fn variance_saved(&self) -> Option<f64> {
        let plain = self.mean.variance.filter(|&variance| variance > 0.0)?;
        Some(1.0 - self.adjusted?.variance? / plain)
    }

    /// The words that mark a mean which counts unwon games.
    pub fn caveat(&self) -> Option<&'static str> {
        match (self.capped > 0, self.failed > 0) {
            (true, true) => Some("lower bound, penalised"),
            (true, false) => Some("lower bound"),
            (false, true) => Some("penalised"),
            (false, false) => None,
        }
    }
}
