//! A confidence band for a whole distribution function.

use super::Interval;

/// Bounds on the share of games won within each count of queries, which hold for all the counts at once.
///
/// By Chernoff's bound, a share of n independent games whose mean chance is p lies at s or beyond with a chance of
/// at most exp(−n KL(s, p)), even if their chances differ (Hoeffding, 1963). The risk is divided between the two
/// sides of all counts. Unlike a band of one width, this one narrows where wins are rare or nearly certain.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    largest_divergence: f64,
}

impl Band {
    pub fn new(games: usize, counts: usize, confidence: f64) -> Self {
        Self { largest_divergence: (2.0 * counts as f64 / (1.0 - confidence)).ln() / games as f64 }
    }

    pub fn around(self, chance: f64) -> Interval {
        let edge = |mut outside: f64| {
            let mut inside = chance;
            for _ in 0..f64::MANTISSA_DIGITS {
                let middle = inside.midpoint(outside);
                if divergence(middle, chance) > self.largest_divergence { outside = middle } else { inside = middle }
            }
            outside
        };
        Interval { low: edge(0.0), high: edge(1.0) }
    }
}

/// The Kullback–Leibler divergence between two Bernoulli distributions.
fn divergence(share: f64, chance: f64) -> f64 {
    let term = |share: f64, chance: f64| if share == 0.0 { 0.0 } else { share * (share / chance).ln() };
    term(share, chance) + term(1.0 - share, 1.0 - chance)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;

    #[test]
    fn a_binomial_share_leaves_the_band_less_often_than_stated_but_not_far_less() {
        for chance in [0.002, 0.03, 0.5, 0.99] {
            let (band, wins) = (Band::new(1000, 10, 0.9).around(chance), Binomial::new(chance, 1000).unwrap());
            let outside = (0..=1000).filter(|&won| !(band.low..=band.high).contains(&(won as f64 / 1000.0)));
            let risk: f64 = outside.map(|won| wins.pmf(won)).sum();
            assert!((0.0002..0.01).contains(&risk), "{chance}: {risk}");
        }
    }

    #[test]
    fn what_is_impossible_or_certain_has_no_room() {
        let [never, always] = [0.0, 1.0].map(|chance| Band::new(1000, 10, 0.9).around(chance));
        assert!(never.low == 0.0 && never.high < 1e-15 && always.low > 1.0 - 1e-15 && always.high == 1.0);
    }
}
