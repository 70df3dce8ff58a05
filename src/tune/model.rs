//! The response surface: the logarithm of a setting's mean, as a polynomial around the centre of a region.

use super::region::Region;
use super::regression::{Observation, Posterior};
use super::state::{Generation, Setting};
use crate::plan::Range;

/// With more coordinates than this, products of two would far outnumber the settings of a generation.
const MOST_INTERACTING: usize = 10;
/// Up to this many features are solved for at once. Only ranges with many choices give more.
const MOST_AT_ONCE: usize = 200;
/// A setting loses weight where it lies more than this many widths from the centre.
const REACH: f64 = 2.0;
/// Beyond about this much over a generation's best, it matters little how bad a setting is.
const HOPELESS: f64 = 0.25;

/// The groups of features that share a prior.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Linear,
    Square,
    /// The curvature that all parameters have in common.
    AllSquares,
    Cube,
    Product,
    Choice,
}

pub(super) struct Model<'a> {
    ranges: &'a [Range],
    region: &'a Region,
    posterior: Posterior,
    /// The standard error that the games' noise alone gives a slope.
    pub noise: f64,
}

impl<'a> Model<'a> {
    /// Fits the surface to all generations. Each has its own intercept, which absorbs the luck of its shared games.
    pub fn fit(ranges: &'a [Range], region: &'a Region, generations: &[Generation]) -> Self {
        let games: f64 = generations.iter().map(|generation| generation.games as f64).sum();
        let variance =
            generations.iter().map(|generation| generation.variance * generation.games as f64).sum::<f64>() / games;
        let mut observations = Vec::new();
        for generation in generations {
            let precision = generation.games as f64 / variance;
            let best = generation.settings.iter().map(|setting| setting.score).fold(f64::INFINITY, f64::min);
            let limit = HOPELESS + 4.0 / precision.sqrt();
            let observe = |setting: &Setting| {
                let loss = setting.score - best;
                Observation {
                    features: terms(ranges, region, &setting.positions).map(|(_, value)| value).collect(),
                    response: if loss > limit { limit * (1.0 + (loss / limit).ln() / 2.0) } else { loss },
                    weight: precision * nearness(ranges, region, &setting.positions),
                }
            };
            observations.extend(centred(generation.settings.iter().map(observe).collect()));
        }
        let kinds = Vec::from_iter(terms(ranges, region, &region.centre).map(|(term, _)| term));
        let groups = Vec::from_iter(kinds.iter().map(|&term| term as usize));
        let noise = (observations.iter().map(|observation| observation.weight).sum::<f64>() + 1.0).sqrt().recip();
        Self { ranges, region, posterior: Posterior::fit(&observations, &groups, blocks(ranges, &kinds)), noise }
    }

    fn features(&self, positions: &[f64]) -> Vec<f64> {
        terms(self.ranges, self.region, positions).map(|(_, value)| value).collect()
    }

    /// The predicted score of a setting, up to a constant that is the same for all settings.
    pub fn at(&self, positions: &[f64]) -> f64 {
        self.posterior.predict(&self.features(positions))
    }

    /// A weighted sum of the surface at some settings, and its standard error. The weights add up to 0.
    pub fn contrast(&self, parts: &[(f64, &[f64])]) -> (f64, f64) {
        let mut sum = vec![0.0; self.posterior.mean.len()];
        for (weight, positions) in parts {
            for (sum, feature) in sum.iter_mut().zip(self.features(positions)) {
                *sum += weight * feature;
            }
        }
        (self.posterior.predict(&sum), self.posterior.error(&sum))
    }
}

/// The features that are solved for together: all of them, or else the choices of each range, and then the rest.
fn blocks(ranges: &[Range], kinds: &[Term]) -> Vec<Vec<usize>> {
    if kinds.len() <= MOST_AT_ONCE {
        return vec![(0..kinds.len()).collect()];
    }
    let (choices, rest): (Vec<usize>, Vec<usize>) =
        (0..kinds.len()).partition(|&feature| kinds[feature] == Term::Choice);
    let mut choices = choices.into_iter();
    let of_ranges = ranges.iter().filter_map(Range::choices).map(|count| choices.by_ref().take(count).collect());
    of_ranges.chain([rest]).collect()
}

fn terms(ranges: &[Range], region: &Region, positions: &[f64]) -> impl Iterator<Item = (Term, f64)> + use<> {
    let width: usize = ranges.iter().map(|range| range.choices().unwrap_or(1)).sum();
    let has_products = width <= MOST_INTERACTING;
    let mut terms = Vec::with_capacity(width);
    let mut coordinates = Vec::new();
    let mut squares = 0.0;
    for (index, range) in ranges.iter().enumerate() {
        match range.choices() {
            Some(count) => {
                for choice in 0..count {
                    let is_chosen = f64::from(positions[index] == choice as f64);
                    terms.push((Term::Choice, is_chosen));
                    if has_products {
                        coordinates.push((index, is_chosen - f64::from(region.centre[index] == choice as f64)));
                    }
                }
            }
            None => {
                let z = region.offset(index, positions[index]).clamp(-4.0 * REACH, 4.0 * REACH);
                terms.extend([(Term::Linear, z), (Term::Square, z * z), (Term::Cube, z * z * z / 3.0)]);
                coordinates.push((index, z));
                squares += z * z;
            }
        }
    }
    terms.push((Term::AllSquares, squares));
    if has_products {
        for (place, (index, a)) in coordinates.iter().enumerate() {
            let others = coordinates[..place].iter().filter(|(other, _)| other != index);
            terms.extend(others.map(|(_, b)| (Term::Product, a * b)));
        }
    }
    terms.into_iter()
}

/// A setting's weight in the fit. It is 1 within the region, and falls to 0 far outside, where a polynomial fits badly.
fn nearness(ranges: &[Range], region: &Region, positions: &[f64]) -> f64 {
    let numbers = (0..ranges.len()).filter(|&index| ranges[index].choices().is_none());
    let beyond = numbers.map(|index| (region.offset(index, positions[index]).abs() - REACH).max(0.0).powi(2));
    (-beyond.sum::<f64>()).exp()
}

/// Takes the weighted means out of one generation's observations.
fn centred(mut observations: Vec<Observation>) -> Vec<Observation> {
    observations.retain(|observation| observation.weight > 1e-6);
    let total: f64 = observations.iter().map(|observation| observation.weight).sum();
    let mean = |all: &[Observation], of: &dyn Fn(&Observation) -> f64| {
        all.iter().map(|observation| observation.weight * of(observation)).sum::<f64>() / total
    };
    let response = mean(&observations, &|observation| observation.response);
    let count = observations.first().map_or(0, |observation| observation.features.len());
    let features =
        Vec::from_iter((0..count).map(|feature| mean(&observations, &|observation| observation.features[feature])));
    for observation in &mut observations {
        observation.response -= response;
        for (feature, mean) in observation.features.iter_mut().zip(&features) {
            *feature -= mean;
        }
    }
    observations
}
