//! The margin within which two means count as the same.

use super::student::{self, NORMAL};
use super::{Estimate, Record, Scale};

/// Similar policies play most games alike and a few very differently, and a sample may hold none of those few. So a
/// test against a margin adds the variance of this many imagined units in which the two policies' scores are unrelated.
const UNSEEN_UNITS: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Margin {
    /// A share of the mean.
    Relative(f64),
    /// An amount in the score's own unit.
    Absolute(f64),
}

impl Margin {
    /// The margin in the unit of a mean of this size.
    pub(super) fn at(self, mean: f64) -> f64 {
        match self {
            Self::Relative(share) => share * mean.abs(),
            Self::Absolute(amount) => amount,
        }
    }
}

/// The variance that `UNSEEN_UNITS` add to the difference of two means. It fades where under half of the games are ties.
pub(super) fn unseen_variance(means: [Estimate; 2], scale: Scale, record: Option<Record>) -> f64 {
    let Some(record) = record else { return 0.0 };
    let weight = (2.0 * record.tied as f64 / (record.tied + record.untied()) as f64).min(1.0);
    // Scores that have hardly varied yet are taken to spread at least half as widely as their mean.
    let spread = |mean: Estimate| {
        let size = if scale == Scale::Log { 1.0 } else { mean.value };
        mean.variance.unwrap_or(0.0).max(size.powi(2) / mean.units as f64 / 4.0)
    };
    weight * UNSEEN_UNITS * (spread(means[0]) + spread(means[1])) / means[0].units as f64
}

/// The sequential test that a lead is above minus the `margin`, where `room` is the lead plus the margin.
///
/// It is a mixture of two of Wald's likelihood-ratio tests, so it errs with chance `alpha` however often it is asked.
/// Being aimed at leads of about the margin's size, it ends sooner than the general confidence sequence.
pub(super) fn exceeds_margin_boundary(room: Estimate, margin: f64, alpha: f64) -> bool {
    /// Each test's weight, and the room that it is aimed at, in margins.
    const TESTS: [(f64, f64); 2] = [(0.85, 1.4), (0.15, 0.7)];
    /// Looks are a tenth of the games apart, so a boundary is passed by this many standard errors on average before
    /// that is seen. It is Siegmund's (1979) constant of 0.583, times the root of 1/11.
    const OVERSHOOT: f64 = 0.176;

    let fixed_size = Estimate { sequence: None, ..room };
    let Some((p_value, se)) = fixed_size.p_value().zip(room.se()) else { return false };
    // Going by the p-value allows for skewness and for the estimated variance. It is 0 only far beyond any boundary.
    let z = if p_value > 0.0 { student::critical(p_value, NORMAL) } else { room.value / se };
    let likelihood_ratio = |&(weight, margins): &(f64, f64)| {
        // A test aimed much further away than the level needs would only end later.
        let aim = (margins * margin / se).min(6.0);
        weight * (aim * (z + OVERSHOOT) - aim * aim / 2.0).exp()
    };
    TESTS.iter().map(likelihood_ratio).sum::<f64>() >= 1.0 / alpha
}
