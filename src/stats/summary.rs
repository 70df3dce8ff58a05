//! How one policy did on one suite.

use super::{Estimate, Side, Spread};
use crate::base::ids::PolicyId;

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// Its place in the suite's scoresheet.
    pub slot: usize,
    pub policy: PolicyId,
    pub games: u64,
    pub mean: Estimate,
    pub adjusted: Option<Estimate>,
    pub sd: Option<f64>,
    pub mean_won: Option<f64>,
    /// The minimum, median, p90, p99 and maximum, where they fall among won games.
    pub quantiles: [Option<f64>; 5],
    pub capped: u64,
    pub failed: u64,
}

impl Summary {
    pub fn of(side: Side, policy: PolicyId) -> Self {
        let Side { tally, slot, .. } = side;
        let Spread { sd, mean_won, quantiles, .. } = tally.spread(slot);
        Self {
            slot,
            policy,
            games: tally.games(),
            mean: side.plain_mean(),
            adjusted: side.adjusted_mean(),
            sd,
            mean_won,
            quantiles,
            capped: tally.capped(slot),
            failed: tally.failed(slot),
        }
    }

    pub fn won(&self) -> u64 {
        self.games - self.capped - self.failed
    }

    /// The estimate that people are shown first: with the luck taken out, where that was measured.
    pub fn main(&self) -> Estimate {
        self.adjusted.unwrap_or(self.mean)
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
