//! A figure with its standard error, and the intervals and tests that follow from it.

use serde::{Deserialize, Serialize};

use super::long_tail::LongTail;
use super::sequence::Sequence;
use super::student::{self, NORMAL};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Its ends, with just the digits that show its width.
    pub fn in_brief(self) -> String {
        let Self { low, high } = self;
        let decimals = if high > low { (1.0 - (high - low).log10().floor()).clamp(0.0, 15.0) as usize } else { 3 };
        format!("{low:.decimals$} to {high:.decimals$}")
    }
}

/// A mean, or a difference of means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub value: f64,
    /// The variance of the estimate, not of one observation. It is `None` for a single unit.
    pub variance: Option<f64>,
    /// The third central moment of the estimate, not of one observation.
    pub third_moment: f64,
    /// In a sum of estimates with opposite tails, how much third moment of either sign has cancelled.
    pub cancelled_moment: f64,
    /// The true value cannot be below 0, so its interval stops there.
    pub is_nonnegative: bool,
    /// The degrees of freedom of the variance.
    pub degrees: f64,
    /// How many independent units it rests on.
    pub units: u64,
    /// It is set if a stopping rule chose the sample's size. Intervals and p-values then allow for that.
    pub sequence: Option<Sequence>,
    /// It was estimated as its logarithm, and so is its interval.
    pub is_geometric: bool,
}

impl Estimate {
    /// The mean of independent observations, of which there is at least one.
    pub fn mean_of(observations: impl Iterator<Item = f64> + Clone) -> Self {
        let count = observations.clone().count() as f64;
        let value = observations.clone().sum::<f64>() / count;
        let moment = |power: i32| observations.clone().map(|it| (it - value).powi(power)).sum::<f64>() / count;
        let variance = (count > 1.0).then(|| moment(2) / (count - 1.0));
        let skewness = (moment(2) > 0.0).then(|| moment(3) / moment(2).powf(1.5));
        Self::symmetric(value, variance, count - 1.0, count as u64).with_skewness_of_units(skewness)
    }

    /// An estimate from a fixed number of units, with no skewness.
    pub fn symmetric(value: f64, variance: Option<f64>, degrees: f64, units: u64) -> Self {
        Self {
            value,
            variance,
            third_moment: 0.0,
            cancelled_moment: 0.0,
            is_nonnegative: false,
            degrees,
            units,
            sequence: None,
            is_geometric: false,
        }
    }

    /// The skewness of the estimate. Without spread it is 0.
    pub fn skewness(&self) -> f64 {
        self.standardised(self.third_moment)
    }

    fn standardised(&self, third_moment: f64) -> f64 {
        let cubed_se = self.variance.unwrap_or(0.0).powf(1.5);
        if cubed_se > 0.0 { third_moment / cubed_se } else { 0.0 }
    }

    /// The tail above the estimate if `sign` is 1, and below it if `sign` is −1.
    fn tail(&self, sign: f64) -> LongTail {
        // A sum of many terms rests on more units than any one of them, and its degrees of freedom show how many.
        // Half of those leaves a sum of two equal terms with the units of one, which real games need.
        let units = (self.units as f64).max(self.degrees / 2.0);
        LongTail::new((sign * self.skewness()).max(0.0), self.standardised(self.cancelled_moment), units)
    }

    pub fn with_skewness(self, skewness: f64) -> Self {
        Self { third_moment: skewness * self.variance.unwrap_or(0.0).powf(1.5), ..self }
    }

    /// The skewness of the single units of a mean.
    pub fn skewness_of_units(&self) -> f64 {
        self.skewness() * (self.units as f64).sqrt()
    }

    /// Gives a mean the skewness that follows from that of its units, if they have one.
    pub fn with_skewness_of_units(self, skewness: Option<f64>) -> Self {
        self.with_skewness(skewness.unwrap_or(0.0) / (self.units as f64).sqrt())
    }

    /// If `is_sequential`, makes the intervals and p-values valid however often they are looked at.
    pub fn sequential(self, is_sequential: bool) -> Self {
        Self { sequence: self.sequence.or_else(|| is_sequential.then(|| Sequence::at(self.units as f64))), ..self }
    }

    /// How many standard errors a symmetric interval reaches, to miss with chance `alpha`.
    pub(super) fn critical(&self, alpha: f64) -> f64 {
        // The sequence takes the variance as known. On a handful of units, Student's t is the wider.
        let sequential = self.sequence.map(|sequence| sequence.critical(alpha));
        let is_wider = |&critical: &f64| student::two_tails(critical, self.degrees) <= alpha;
        sequential.filter(is_wider).unwrap_or_else(|| student::critical(alpha, self.degrees))
    }

    pub fn se(&self) -> Option<f64> {
        self.variance.map(f64::sqrt)
    }

    /// The symmetric interval, stretched into any long tail. Its other end is not drawn in, since the sample's skewness
    /// may be mostly chance.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        if self.is_geometric {
            let Interval { low, high } = self.ln()?.interval(confidence)?;
            return Some(Interval { low: low.exp(), high: high.exp().min(f64::MAX) });
        }
        let se = self.se()?;
        let symmetric = self.critical(1.0 - confidence);
        let [low, high] = [-1.0, 1.0].map(|sign| self.value + sign * se * self.tail(sign).reach(symmetric));
        let least = if self.is_nonnegative { self.value.min(0.0) } else { f64::NEG_INFINITY };
        Some(Interval { low: low.max(least), high })
    }

    /// The two-sided test of a true value of 0. It is the least `alpha` whose interval leaves out 0.
    pub fn p_value(&self) -> Option<f64> {
        Some(match self.se()? {
            _ if self.value == 0.0 => 1.0,
            // Without any spread t is infinite, even from two units. The sign test says what they do show.
            0.0 => 0.5f64.powf(self.units as f64 - 1.0),
            se => {
                let t = self.value / se;
                let as_if_symmetric = self.tail(-t.signum()).critical(t.abs());
                let fixed = student::two_tails(as_if_symmetric, self.degrees);
                self.sequence.map_or(fixed, |sequence| sequence.p_value(as_if_symmetric).max(fixed))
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
        Self {
            value: self.value * factor,
            variance: self.variance.map(|variance| variance * factor * factor),
            third_moment: self.third_moment * factor.powi(3),
            cancelled_moment: self.cancelled_moment * factor.abs().powi(3),
            is_nonnegative: false,
            ..self
        }
    }

    /// The sum of independent estimates, with the Welch–Satterthwaite degrees of freedom.
    pub fn sum(terms: &[Self]) -> Self {
        let variance: Option<f64> = terms.iter().map(|term| term.variance).sum();
        let weight: f64 = terms.iter().filter_map(|term| Some(term.variance?.powi(2) / term.degrees)).sum();
        let sequences: Option<Vec<_>> = terms.iter().map(|term| term.sequence.zip(term.variance)).collect();
        let moments = |sign: f64| -> f64 {
            terms.iter().map(|term| (sign * term.third_moment).max(0.0) + term.cancelled_moment).sum()
        };
        Self {
            value: terms.iter().map(|term| term.value).sum(),
            variance,
            third_moment: terms.iter().map(|term| term.third_moment).sum(),
            cancelled_moment: moments(1.0).min(moments(-1.0)),
            is_nonnegative: false,
            degrees: match variance {
                Some(variance) if weight > 0.0 => variance * variance / weight,
                _ => 1.0,
            },
            units: terms.iter().map(|term| term.units).min().unwrap_or(0),
            sequence: sequences.filter(|terms| !terms.is_empty()).map(|terms| Sequence::of_sum(&terms)),
            is_geometric: false,
        }
    }

    /// The logarithm of a positive estimate, by the delta method.
    pub(super) fn ln(self) -> Option<Self> {
        (self.value > 0.0).then(|| Self {
            value: self.value.ln(),
            is_geometric: false,
            ..self.scaled(1.0 / self.value)
        })
    }

    /// The geometric mean whose logarithm this is.
    pub(super) fn exp(self) -> Self {
        Self { value: self.value.exp(), is_geometric: true, ..self.scaled(self.value.exp()) }
    }

    pub fn shifted(self, amount: f64) -> Self {
        Self { value: self.value + amount, ..self }
    }

    /// Adds to the variance, and keeps the skewness.
    pub(super) fn widened(self, variance: f64) -> Self {
        Self { variance: self.variance.map(|own| own + variance), ..self }.with_skewness(self.skewness())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_observations_has_the_textbook_error() {
        let mean = Estimate::mean_of([1.0, 1.0, 1.0, 5.0].into_iter());
        assert_eq!((mean.value, mean.se(), mean.degrees), (2.0, Some(1.0), 3.0));
        // One observation in four stands apart: the skewness is (1 − 2p) / sqrt(p (1 − p)) at p = 1/4.
        assert!((mean.skewness_of_units() - 2.0 / 3f64.sqrt()).abs() < 1e-12);
        assert_eq!(Estimate::mean_of([4.0].into_iter()).se(), None);
    }

    #[test]
    fn opposite_tails_of_a_sum_widen_both_ends() {
        let skewed = Estimate::symmetric(0.0, Some(0.5), 134.0, 135).with_skewness(0.2);
        let interval = Estimate::sum(&[skewed, skewed.scaled(-1.0)]).interval(0.95).unwrap();
        // Each tail has the skewness 0.2 / sqrt(8), which counts once. With 268 degrees of freedom the
        // interval reaches 1.968855 + 0.070711 × 8.752781 / 6.
        assert!((interval.high - 2.072008).abs() < 1e-6 && interval.low == -interval.high, "{interval:?}");
    }
}
