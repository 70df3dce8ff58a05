//! How far two means lie apart, as a difference or a ratio, with an interval that agrees with the test.

use super::{Estimate, Interval};

/// Where most games are ties, an interval holds its level only once this many are not.
pub(crate) const FEWEST_UNTIED: u64 = 20;

/// Whether an interval can be given for a figure that is 0 in all but `untied` of its `games`.
pub(crate) fn enough_differ(untied: u64, games: u64) -> bool {
    untied >= FEWEST_UNTIED || 2 * untied >= games
}

/// A figure that is 0 where two means are equal: their difference, or the logarithm of their ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contrast {
    pub value: f64,
    pub estimate: Estimate,
    /// What the p-value is of. It may count unwon games otherwise than `estimate` does.
    pub(super) tested: Estimate,
    /// If too few games differ, there is no interval and no test.
    pub(super) enough_differ: bool,
}

impl Contrast {
    pub(super) fn new(estimate: Estimate, tested: Estimate, enough_differ: bool) -> Self {
        Self { value: estimate.value, estimate, tested, enough_differ }
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        Self::new(self.estimate.scaled(factor), self.tested.scaled(factor), self.enough_differ)
    }

    /// Whether the tested figure has the sign of the one shown. If not, a small p-value is no evidence for that sign.
    pub(super) fn lead_holds(&self) -> bool {
        self.tested.value * self.value > 0.0
    }

    /// The two-sided test of a true value of 0.
    pub fn p_value(&self) -> Option<f64> {
        let p = self.tested.p_value()?;
        if self.lead_holds() { self.enough_differ.then_some(p) } else { Some(1.0) }
    }

    /// The interval, which leaves out 0 exactly if the p-value is below 1 − `confidence`.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let is_significant = self.p_value()? < 1.0 - confidence;
        // Units that all differ by the same amount give an interval of no width, which the sign test must bear out.
        let is_bare_point = self.tested.variance == Some(0.0) && !is_significant;
        if !self.enough_differ || is_bare_point {
            return None;
        }
        let own = self.estimate.interval(confidence)?;
        let leaves_out_zero = own.low > 0.0 || own.high < 0.0;
        if leaves_out_zero == is_significant {
            return Some(own);
        }
        // The two disagree, so the end towards 0 is taken from the figure that was tested.
        let tested = self.tested.interval(confidence)?;
        Some(if self.value > 0.0 {
            Interval { low: tested.low.min(self.value), ..own }
        } else {
            Interval { high: tested.high.max(self.value), ..own }
        })
    }
}

/// One positive mean over another. It is estimated as its logarithm, so its interval stays positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ratio {
    pub value: f64,
    log: Contrast,
}

impl Ratio {
    /// The logarithm of the ratio of two means. Paired ones have their covariance from the variance of their `difference`.
    pub(super) fn logarithm([over, under]: [Estimate; 2], difference: Estimate, is_paired: bool) -> Option<Estimate> {
        let unpaired = Estimate::sum(&[over.ln()?, under.ln()?.scaled(-1.0)]);
        if !is_paired {
            return Some(unpaired);
        }
        let [a, b] = [over.value, under.value];
        // Va/a² + Vb/b² − 2 Cov/(ab), arranged so that nothing cancels where the means are close.
        let variance = || {
            let unequal = (b - a) * (over.variance? / a - under.variance? / b);
            Some(((difference.variance? + unequal) / (a * b)).max(0.0))
        };
        // The ratio's own skewness would need mixed third moments. On real games the difference's covers better.
        Some(
            Estimate { value: unpaired.value, variance: variance(), ..difference }.with_skewness(difference.skewness()),
        )
    }

    pub(super) fn of_means(means: [Estimate; 2], difference: Contrast, is_paired: bool) -> Option<Self> {
        let log = Self::logarithm(means, difference.estimate, is_paired)?;
        Some(Self::new(means.map(|mean| mean.value), log, difference))
    }

    /// The ratio of two geometric means, from the difference of their logarithms.
    pub(super) fn of_logarithms(log: Contrast) -> Self {
        Self { value: log.value.exp(), log }
    }

    /// A ratio is 1 exactly if the difference is 0, so the two share one test.
    fn new([over, under]: [f64; 2], log: Estimate, difference: Contrast) -> Self {
        // Near 1, the logarithm of a ratio is the difference as a share of either mean.
        let tested = difference.tested.scaled(1.0 / over.max(under));
        Self { value: over / under, log: Contrast::new(log, tested, difference.enough_differ) }
    }

    /// The geometric mean. Its interval takes the ratios as independent, and needs `enough_differ` over them all.
    pub(super) fn geometric_mean(ratios: &[Self], enough_differ: bool) -> Option<Self> {
        let logs = Vec::from_iter(ratios.iter().map(|ratio| ratio.log.estimate.scaled(1.0 / ratios.len() as f64)));
        let log = Estimate::sum(&logs);
        (!ratios.is_empty()).then(|| Self { value: log.value.exp(), log: Contrast::new(log, log, enough_differ) })
    }

    /// The two-sided test of a true ratio of 1.
    pub fn p_value(&self) -> Option<f64> {
        self.log.p_value()
    }

    /// Adds to the variance of the ratio's logarithm, to allow for differing games that have not come up yet.
    /// The result has an interval however few games differ.
    pub(super) fn widened(self, variance: f64) -> Self {
        let log = Estimate { variance: self.log.estimate.variance.map(|own| own + variance), ..self.log.estimate };
        Self { log: Contrast::new(log, log, true), ..self }
    }

    /// The confidence interval, or `None` if too few games differ or it is too wide to print.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let log = self.log.interval(confidence)?;
        let [low, high] = [log.low, log.high].map(|end| self.value * (end - self.log.value).exp());
        (high / low < 1e200).then_some(Interval { low, high })
    }
}
