//! Bayesian linear regression, with a prior variance for each group of features that is fitted to the data
//! (MacKay, "Bayesian interpolation", 1992). So a group that explains nothing is shrunk to nothing.
//!
//! The time of an exact solution grows with the cube of the features. So they may come in blocks, which are solved in
//! turn, each for what the others leave unexplained (backfitting). The errors then take the blocks as independent.

const ROUNDS: usize = 6;
/// How often each block is solved in a round. Each round starts from the solution of the one before.
const SWEEPS: usize = 3;
/// Keeps the equations solvable where features repeat one another.
const LARGEST_PRIOR: f64 = 1.0;

/// One measurement, with the inverse of its variance.
pub(super) struct Observation {
    pub features: Vec<f64>,
    pub response: f64,
    pub weight: f64,
}

pub(super) struct Posterior {
    pub mean: Vec<f64>,
    blocks: Vec<Block>,
}

/// Features that are solved for together.
struct Block {
    features: Vec<usize>,
    covariance: Vec<Vec<f64>>,
}

/// What the observations say of one block.
struct Design {
    /// For each observation, the values of the block's features.
    rows: Vec<Vec<f64>>,
    /// The lower triangle of the weighted products of those.
    gram: Vec<Vec<f64>>,
    /// For each observation, the block's part of the prediction.
    fitted: Vec<f64>,
}

impl Design {
    fn new(observations: &[Observation], features: &[usize]) -> Self {
        let mut rows = Vec::new();
        let mut gram = vec![vec![0.0; features.len()]; features.len()];
        for observation in observations {
            let values = Vec::from_iter(features.iter().map(|&feature| observation.features[feature]));
            for (row, value) in values.iter().enumerate() {
                for (sum, other) in gram[row].iter_mut().zip(&values[..=row]) {
                    *sum += observation.weight * value * other;
                }
            }
            rows.push(values);
        }
        Self { rows, gram, fitted: vec![0.0; observations.len()] }
    }

    /// Gives the block's coefficients with those of the other blocks held fixed, and updates the `residuals`.
    fn refit(&mut self, inverse: &[Vec<f64>], observations: &[Observation], residuals: &mut [f64]) -> Vec<f64> {
        let mut moments = vec![0.0; inverse.len()];
        for (index, row) in self.rows.iter().enumerate() {
            residuals[index] += self.fitted[index];
            let weighted = observations[index].weight * residuals[index];
            for (moment, value) in moments.iter_mut().zip(row) {
                *moment += weighted * value;
            }
        }
        let coefficients = Vec::from_iter(inverse.iter().map(|row| dot(row, &moments)));
        for (index, row) in self.rows.iter().enumerate() {
            self.fitted[index] = dot(row, &coefficients);
            residuals[index] -= self.fitted[index];
        }
        coefficients
    }
}

impl Posterior {
    /// `groups` has a number for each feature, and each feature is in one of the `blocks`. There is no intercept.
    pub fn fit(observations: &[Observation], groups: &[usize], blocks: Vec<Vec<usize>>) -> Self {
        let mut designs = Vec::from_iter(blocks.iter().map(|features| Design::new(observations, features)));
        let mut residuals = Vec::from_iter(observations.iter().map(|observation| observation.response));
        let blocks = blocks.into_iter().map(|features| Block { features, covariance: Vec::new() }).collect();
        let mut fit = Self { mean: vec![0.0; groups.len()], blocks };
        let total: f64 = observations.iter().map(|observation| observation.weight).sum::<f64>() + 1.0;
        let mut priors = vec![0.01; groups.iter().max().map_or(0, |last| last + 1)];
        // This factor on the variances allows for the model's misfit, since the weights cover only the games' noise.
        let mut dispersion = 1.0;
        for round in 0..=ROUNDS {
            let penalties = Vec::from_iter(groups.iter().map(|&group| dispersion / priors[group]));
            fit.solve(observations, &mut designs, &penalties, &mut residuals);
            for entry in fit.blocks.iter_mut().flat_map(|block| &mut block.covariance).flatten() {
                *entry *= dispersion;
            }
            if round == ROUNDS {
                break;
            }
            let misfit = |(observation, residual): (&Observation, &f64)| (observation.weight * residual).powi(2);
            dispersion = (observations.iter().zip(&residuals).map(misfit).sum::<f64>() / total).max(1.0);
            for (group, prior) in priors.iter_mut().enumerate() {
                // One imagined coefficient of the size of its own error keeps a prior from collapsing.
                let (mut squares, mut determined) = (dispersion / total, 1.0);
                for (feature, variance) in fit.variances().filter(|&(feature, _)| groups[feature] == group) {
                    squares += fit.mean[feature].powi(2);
                    determined += (1.0 - variance / *prior).max(0.0);
                }
                *prior = (squares / determined).min(LARGEST_PRIOR);
            }
        }
        fit
    }

    /// Solves the ridge regression with a penalty for each feature. It leaves the covariances for a dispersion of 1.
    fn solve(
        &mut self,
        observations: &[Observation],
        designs: &mut [Design],
        penalties: &[f64],
        residuals: &mut [f64],
    ) {
        for (block, design) in self.blocks.iter_mut().zip(&*designs) {
            let mut precision = design.gram.clone();
            for (row, &feature) in block.features.iter().enumerate() {
                precision[row][row] += penalties[feature];
            }
            block.covariance = invert(precision);
        }
        let sweeps = if self.blocks.len() == 1 { 1 } else { SWEEPS };
        for _ in 0..sweeps {
            for (block, design) in self.blocks.iter().zip(&mut *designs) {
                for (&feature, value) in
                    block.features.iter().zip(design.refit(&block.covariance, observations, residuals))
                {
                    self.mean[feature] = value;
                }
            }
        }
    }

    /// Each feature, with the variance of its coefficient.
    fn variances(&self) -> impl Iterator<Item = (usize, f64)> {
        self.blocks.iter().flat_map(|block| {
            block.features.iter().enumerate().map(|(row, &feature)| (feature, block.covariance[row][row]))
        })
    }

    pub fn predict(&self, features: &[f64]) -> f64 {
        dot(&self.mean, features)
    }

    /// The standard error of `predict`.
    pub fn error(&self, features: &[f64]) -> f64 {
        let mut variance = 0.0;
        for block in &self.blocks {
            let used = || {
                block.features.iter().map(|&feature| features[feature]).enumerate().filter(|&(_, value)| value != 0.0)
            };
            for (row, value) in used() {
                variance += value * used().map(|(column, other)| block.covariance[row][column] * other).sum::<f64>();
            }
        }
        variance.max(0.0).sqrt()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The inverse of a positive definite matrix, from its lower triangle, by Cholesky's method.
fn invert(mut lower: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let size = lower.len();
    for row in 0..size {
        for column in 0..=row {
            let rest = lower[row][column] - dot(&lower[row][..column], &lower[column][..column]);
            lower[row][column] =
                if column == row { rest.max(1e-13 * lower[row][row]).sqrt() } else { rest / lower[column][column] };
        }
    }
    let column_of_inverse = |column: usize| {
        let mut solved = vec![0.0; size];
        for row in column..size {
            let known = dot(&lower[row][column..row], &solved[column..row]);
            solved[row] = (f64::from(row == column) - known) / lower[row][row];
        }
        solved
    };
    let columns: Vec<Vec<f64>> = (0..size).map(column_of_inverse).collect();
    columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect()
}
