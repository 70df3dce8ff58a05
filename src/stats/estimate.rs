//! A figure with its standard error, and the intervals and tests that follow from it.

use serde::{Deserialize, Serialize};

use super::sequence::Sequence;
use super::student::{self, NORMAL};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A mean, or a difference of means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    /// The variance of the estimate, not of one observation. It is `None` for a single unit.
    pub variance: Option<f64>,
    /// The degrees of freedom of that variance.
    pub degrees: f64,
    /// How many independent units it rests on.
    pub units: u64,
    /// It is set if a stopping rule chose the sample's size. Intervals and p-values then allow for that.
    pub sequence: Option<Sequence>,
}

impl Estimate {
    /// The mean of independent observations, of which there is at least one.
    pub fn mean_of(observations: impl Iterator<Item = f64> + Clone) -> Self {
        let count = observations.clone().count() as f64;
        let value = observations.clone().sum::<f64>() / count;
        let scatter: f64 = observations.map(|observation| (observation - value).powi(2)).sum();
        let variance = (count > 1.0).then(|| scatter / (count - 1.0) / count);
        Self { value, variance, degrees: count - 1.0, units: count as u64, sequence: None }
    }

    /// If `is_sequential`, makes the intervals and p-values valid however often they are looked at.
    pub fn sequential(self, is_sequential: bool) -> Self {
        Self { sequence: self.sequence.or_else(|| is_sequential.then(|| Sequence::at(self.units as f64))), ..self }
    }

    /// How many standard errors an interval reaches, to miss with chance `alpha`.
    pub(super) fn critical(&self, alpha: f64) -> f64 {
        // The sequence takes the variance as known. On a handful of units, Student's t is the wider.
        let sequential = self.sequence.map(|sequence| sequence.critical(alpha));
        let is_wider = |&critical: &f64| student::two_tails(critical, self.degrees) <= alpha;
        sequential.filter(is_wider).unwrap_or_else(|| student::critical(alpha, self.degrees))
    }

    pub fn se(&self) -> Option<f64> {
        self.variance.map(f64::sqrt)
    }

    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let reach = self.se()? * self.critical(1.0 - confidence);
        Some(Interval { low: self.value - reach, high: self.value + reach })
    }

    /// The two-sided test of a true value of 0.
    pub fn p_value(&self) -> Option<f64> {
        Some(match self.se()? {
            _ if self.value == 0.0 => 1.0,
            // Without any spread t is infinite, even from two units. The sign test says what they do show.
            0.0 => 0.5f64.powf(self.units as f64 - 1.0),
            se => {
                let fixed = student::two_tails(self.value / se, self.degrees);
                self.sequence.map_or(fixed, |sequence| sequence.p_value(self.value / se).max(fixed))
            }
        })
    }

    /// By what factor the sample must grow for a test at level `alpha` to have this `power`, if the estimate is true.
    pub fn growth_to_decide(&self, alpha: f64, power: f64) -> Option<f64> {
        if self.value == 0.0 {
            return None;
        }
        let se = self.se()?;
        if se == 0.0 {
            return Some((1.0 - alpha.log2()) / self.units as f64);
        }
        let [z_alpha, z_power] = [alpha, 2.0 * (1.0 - power)].map(|tails| student::critical(tails, NORMAL));
        if self.sequence.is_some() {
            // The boundary moves with the units, but so slowly that a few rounds settle it.
            let boundary = |growth: f64| Sequence::at(growth.max(1.0) * self.units as f64).critical(alpha);
            return Some((0..8).fold(1.0, |growth, _| ((boundary(growth) + z_power) * se / self.value).powi(2)));
        }
        // The second term is Guenther's (1981) allowance for estimating the variance.
        Some(((z_alpha + z_power) * se / self.value).powi(2) + z_alpha * z_alpha / 2.0 / self.units as f64)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * factor, variance: self.variance.map(|variance| variance * factor * factor), ..self }
    }

    /// The sum of independent estimates, with the Welch–Satterthwaite degrees of freedom.
    pub fn sum(terms: &[Self]) -> Self {
        let variance: Option<f64> = terms.iter().map(|term| term.variance).sum();
        let weight: f64 = terms.iter().filter_map(|term| Some(term.variance?.powi(2) / term.degrees)).sum();
        let sequences: Option<Vec<_>> = terms.iter().map(|term| term.sequence.zip(term.variance)).collect();
        Self {
            value: terms.iter().map(|term| term.value).sum(),
            variance,
            degrees: match variance {
                Some(variance) if weight > 0.0 => variance * variance / weight,
                _ => 1.0,
            },
            units: terms.iter().map(|term| term.units).min().unwrap_or(0),
            sequence: sequences.filter(|terms| !terms.is_empty()).map(|terms| Sequence::of_sum(&terms)),
        }
    }

    /// The logarithm of a positive estimate, by the delta method.
    fn ln(self) -> Option<Self> {
        (self.value > 0.0).then(|| Self { value: self.value.ln(), ..self.scaled(1.0 / self.value) })
    }
}

/// One positive mean over another. It is estimated as its logarithm, so its interval stays positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ratio {
    pub value: f64,
    log: Estimate,
}

impl Ratio {
    /// The ratio of two means over the same units. Their covariance follows from the variance of their `difference`.
    pub fn paired(over: Estimate, under: Estimate, difference: Estimate) -> Option<Self> {
        let (a, b) = (over.value, under.value);
        let log = over.ln()?.value - under.ln()?.value;
        // Va/a² + Vb/b² − 2 Cov/(ab), arranged so that nothing cancels where the means are close.
        let variance = || {
            let unequal = (b - a) * (over.variance? / a - under.variance? / b);
            Some(((difference.variance? + unequal) / (a * b)).max(0.0))
        };
        Some(Self { value: a / b, log: Estimate { value: log, variance: variance(), ..difference } })
    }

    pub fn unpaired(over: Estimate, under: Estimate) -> Option<Self> {
        Some(Self { value: over.value / under.value, log: Estimate::sum(&[over.ln()?, under.ln()?.scaled(-1.0)]) })
    }

    /// The geometric mean. Its interval takes the ratios as independent.
    pub fn geometric_mean(ratios: &[Self]) -> Option<Self> {
        let logs: Vec<Estimate> = ratios.iter().map(|ratio| ratio.log.scaled(1.0 / ratios.len() as f64)).collect();
        let log = Estimate::sum(&logs);
        (!ratios.is_empty()).then(|| Self { value: log.value.exp(), log })
    }

    /// The two-sided test of a true ratio of 1.
    pub fn p_value(&self) -> Option<f64> {
        self.log.p_value()
    }

    /// Adds to the variance of the ratio's logarithm.
    pub fn widened(self, variance: f64) -> Self {
        Self { log: Estimate { variance: self.log.variance.map(|own| own + variance), ..self.log }, ..self }
    }

    /// The confidence interval, or `None` if it is too wide to print.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let factor = Estimate { value: 0.0, ..self.log }.interval(confidence)?.high.exp();
        (factor < 1e100).then(|| Interval { low: self.value / factor, high: self.value * factor })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_observations_has_the_textbook_error() {
        let mean = Estimate::mean_of([1.0, 1.0, 1.0, 5.0].into_iter());
        assert_eq!((mean.value, mean.se(), mean.degrees), (2.0, Some(1.0), 3.0));
        assert_eq!(Estimate::mean_of([4.0].into_iter()).se(), None);
    }
}
