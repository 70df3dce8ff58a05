//! Running sums of a generation's scores, for the settings' means and covariances.

use crate::base::outcome::Outcome;
use crate::run::GameResult;
use crate::stats::Scale;

/// One suite's sums, by setting. Games are added in order, so the sums are the same on any number of threads.
#[derive(Clone)]
pub(super) struct Sums {
    /// The games of the settings that are still playing. The sums of the others mean nothing.
    pub games: u64,
    scores: Vec<f64>,
    /// The products of a setting's scores with each earlier setting's, and with its own.
    products: Vec<Vec<f64>>,
    pub unwon: Vec<u64>,
    won_steps: Vec<f64>,
    /// The scores are summed as their distances from this, so that large ones keep their small differences.
    pub origin: f64,
    /// The worst score of a seeded program so far.
    pub worst: Option<f64>,
}

impl Sums {
    pub fn new(count: usize) -> Self {
        let zeros = vec![0.0; count];
        Self {
            games: 0,
            products: vec![zeros.clone(); count],
            unwon: vec![0; count],
            won_steps: zeros.clone(),
            scores: zeros,
            origin: 0.0,
            worst: None,
        }
    }

    /// Takes in one game, which has a result for each of the `settings`.
    pub fn add<R: GameResult>(&mut self, settings: &[usize], results: &[R], unwon_as: f64, scale: Scale) {
        self.games += 1;
        let scores = Vec::from_iter(
            results.iter().map(|result| scale.apply(result.score_or(unwon_as)) + result.luck() - self.origin),
        );
        for (slot, (&setting, result)) in settings.iter().zip(results).enumerate() {
            self.scores[setting] += scores[slot];
            if result.outcome() == Outcome::Won {
                self.won_steps[setting] += result.steps() as f64;
            } else {
                self.unwon[setting] += 1;
            }
            for (&other, other_score) in settings.iter().zip(&scores[..=slot]) {
                self.products[setting][other] += scores[slot] * other_score;
            }
        }
    }

    pub fn mean(&self, setting: usize) -> f64 {
        self.origin + self.scores[setting] / self.games as f64
    }

    fn covariance(&self, a: usize, b: usize) -> f64 {
        (self.products[a][b] - self.scores[a] * self.scores[b] / self.games as f64) / (self.games as f64 - 1.0)
    }

    /// The standard deviation of one game's score, pooled over the settings. It is never 0.
    pub fn spread(&self, settings: &[usize]) -> f64 {
        let total: f64 = settings.iter().map(|&setting| self.covariance(setting, setting)).sum();
        (total / settings.len() as f64).max(0.0).sqrt().max(f64::MIN_POSITIVE.sqrt())
    }

    /// Half the variance of the difference between two settings in one game, with each score in its setting's `unit`.
    pub fn variance(&self, settings: &[usize], unit: impl Fn(usize) -> f64) -> f64 {
        let covariance = |a: usize, b: usize| self.covariance(a, b) / (unit(a) * unit(b));
        let pairs = settings.iter().flat_map(|&a| settings.iter().filter(move |&&b| b < a).map(move |&b| (a, b)));
        let halves = Vec::from_iter(pairs.map(|(a, b)| (covariance(a, a) + covariance(b, b)) / 2.0 - covariance(a, b)));
        if halves.is_empty() { 1.0 } else { halves.iter().sum::<f64>() / halves.len() as f64 }
    }

    /// A weighted sum of the means of all the settings, and its variance.
    pub fn contrast(&self, weights: &[f64]) -> (f64, f64) {
        let mut mean = 0.0;
        let mut variance = 0.0;
        for (a, weight) in weights.iter().enumerate() {
            mean += weight * self.mean(a);
            for (b, other_weight) in weights.iter().enumerate() {
                variance += weight * other_weight * self.covariance(a.max(b), a.min(b));
            }
        }
        (mean, variance.max(0.0) / self.games as f64)
    }

    /// The mean steps of the games that these settings won.
    pub fn mean_of_wins(&self, settings: &[usize]) -> Option<f64> {
        let wins: u64 = settings.iter().map(|&setting| self.games - self.unwon[setting]).sum();
        (wins > 0).then(|| settings.iter().map(|&setting| self.won_steps[setting]).sum::<f64>() / wins as f64)
    }
}
