//! Where the search looks: a centre, and how far around it. Settings are drawn from it.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::base::streams::{Rng, shuffle};
use crate::plan::Range;

/// Standard deviations, as shares of a range.
pub(super) const FIRST_WIDTH: f64 = 0.25;
pub(super) const WIDTHS: [f64; 2] = [0.002, 0.35];
/// The centre stays this many widths away from the ends of a range.
pub(super) const MARGIN: f64 = 0.2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Region {
    /// A position in each range.
    pub centre: Vec<f64>,
    /// For each range its width, or the share of the settings that each of its choices gets.
    pub(super) spreads: Vec<Vec<f64>>,
}

impl Region {
    pub(super) fn around(centre: Vec<f64>, ranges: &[Range]) -> Self {
        let spread = |(range, &position): (&Range, &f64)| match range.choices() {
            Some(count) => vec![1.0 / count as f64; count],
            None => vec![(FIRST_WIDTH * narrowing(ranges)).max(least_width(range, position))],
        };
        Self { spreads: ranges.iter().zip(&centre).map(spread).collect(), centre }
    }

    /// Whether the centre is about as near as it can get to the lower end of a range, and to the upper end.
    pub fn is_at_ends(&self, index: usize) -> [bool; 2] {
        let near = (1.5 * MARGIN * self.spreads[index][0]).clamp(0.02, 0.1);
        [self.centre[index] <= near, self.centre[index] >= 1.0 - near]
    }

    /// The signed distance of a position from the centre, in widths.
    pub(super) fn offset(&self, index: usize, position: f64) -> f64 {
        (position - self.centre[index]) / self.spreads[index][0]
    }

    /// Draws distinct settings, in mirrored pairs (Brockhoff and others, 2010) from a Latin hypercube (McKay and
    /// others, 1979). With `is_local` they are normally distributed around the centre, and otherwise they cover each
    /// whole range.
    pub(super) fn draw(&self, ranges: &[Range], pairs: usize, is_local: bool, rng: &mut Rng) -> Vec<Vec<f64>> {
        let mut settings = vec![Vec::new(); 2 * pairs];
        for (index, range) in ranges.iter().enumerate() {
            let positions: Vec<f64> = match range.choices() {
                Some(_) => strata(2 * pairs, rng)
                    .into_iter()
                    .map(|quantile| choice_at(&self.spreads[index], quantile))
                    .collect(),
                None => {
                    let halves =
                        strata(pairs, rng).into_iter().map(|quantile| quantile * [0.495, -0.495][rng.below(2)]);
                    let position = |half: f64| {
                        if is_local {
                            self.centre[index] + self.spreads[index][0] * Normal::standard().inverse_cdf(0.5 + half)
                        } else {
                            0.5 + half
                        }
                    };
                    let rounded = |position: f64| range.values.position(&range.value(reflected(position)));
                    halves.flat_map(|half| [half, -half]).map(position).map(rounded).collect()
                }
            };
            for (setting, position) in settings.iter_mut().zip(positions) {
                setting.push(position);
            }
        }
        let is_first = |place: &usize| !settings[..*place].contains(&settings[*place]);
        (0..settings.len()).filter(is_first).map(|place| settings[place].clone()).collect()
    }
}

/// A factor that shrinks all widths when there are many ranges. Steps in many parameters add up, until two settings
/// play no game alike and sharing the dice no longer reduces the noise.
pub(super) fn narrowing(ranges: &[Range]) -> f64 {
    (4.0 / ranges.len() as f64).powf(0.6).min(1.0)
}

/// Reflects a position back into 0 to 1. Clipping would heap settings on the ends, where policies often break down.
fn reflected(position: f64) -> f64 {
    1.0 - (1.0 - position.rem_euclid(2.0)).abs()
}

/// The smallest width at which the neighbouring whole numbers are still drawn. It is 0 for a range of real numbers.
pub(super) fn least_width(range: &Range, position: f64) -> f64 {
    0.6 * range.integer_step_at(position)
}

/// A copy of a setting, with its position in range `index` replaced.
pub(super) fn with_position(setting: &[f64], index: usize, position: f64) -> Vec<f64> {
    let mut changed = setting.to_vec();
    changed[index] = position;
    changed
}

/// One number from each of `count` equal parts of 0 to 1, shuffled.
fn strata(count: usize, rng: &mut Rng) -> Vec<f64> {
    let mut numbers = Vec::from_iter((0..count).map(|part| (part as f64 + rng.fraction()) / count as f64));
    shuffle(&mut numbers, rng);
    numbers
}

fn choice_at(shares: &[f64], mut quantile: f64) -> f64 {
    let is_reached = |share: &f64| {
        quantile -= share;
        quantile < 0.0
    };
    shares.iter().position(is_reached).unwrap_or(shares.len() - 1) as f64
}
