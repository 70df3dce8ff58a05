//! The normal-mixture asymptotic confidence sequence (Waudby-Smith and others, arXiv 2103.06476, Theorem 2.2).
//!
//! Its intervals hold the truth at every sample size at once, so they may be looked at as often as one likes.

/// The sequence is narrowest, against a fixed interval, at this many units and this level. It is valid at all others.
/// Being constants, they cannot be moved by anything that is learned from the games.
const PLANNED_UNITS: f64 = 500.0;
const PLANNED_ALPHA: f64 = 0.05;

/// The widening that allows repeated looks: an interval reaches `sqrt(inflation × (penalty − 2 ln α))` standard errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sequence {
    inflation: f64,
    penalty: f64,
}

impl Sequence {
    pub(super) fn at(units: f64) -> Self {
        let evidence = -2.0 * PLANNED_ALPHA.ln();
        let mixture = units / PLANNED_UNITS * (evidence + evidence.ln_1p());
        Self { inflation: 1.0 + 1.0 / mixture, penalty: mixture.ln_1p() }
    }

    /// The sequence of a sum of independent estimates, each given with its variance and each stopped at its own time.
    /// The product of their martingales gives a confidence ellipsoid, which this projects onto the sum.
    pub(super) fn of_sum(terms: &[(Self, f64)]) -> Self {
        let variance: f64 = terms.iter().map(|(_, variance)| variance).sum();
        let inflated: f64 = terms.iter().map(|(term, variance)| term.inflation * variance).sum();
        let inflation = if variance > 0.0 { inflated / variance } else { 1.0 };
        Self { inflation, penalty: terms.iter().map(|(term, _)| term.penalty).sum() }
    }

    pub(super) fn critical(self, alpha: f64) -> f64 {
        (self.inflation * (self.penalty - 2.0 * alpha.ln())).sqrt()
    }

    /// The least `alpha` whose interval leaves out a value `t` standard errors away.
    pub(super) fn p_value(self, t: f64) -> f64 {
        ((self.penalty - t * t / self.inflation) / 2.0).exp().min(1.0)
    }
}
