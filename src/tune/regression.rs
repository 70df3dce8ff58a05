//! Bayesian linear regression, with a prior variance for each group of features that is fitted to the data
//! (MacKay, "Bayesian interpolation", 1992). So a group that explains nothing is shrunk to nothing.

const ROUNDS: usize = 6;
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
    covariance: Vec<Vec<f64>>,
}

impl Posterior {
    /// `groups` has a number for each feature. There is no intercept.
    pub fn fit(observations: &[Observation], groups: &[usize]) -> Self {
        let count = groups.len();
        let mut gram = vec![vec![0.0; count]; count];
        let mut moments = vec![0.0; count];
        for Observation { features, response, weight } in observations {
            for (row, &feature) in features.iter().enumerate() {
                moments[row] += weight * feature * response;
                for (sum, other) in gram[row].iter_mut().zip(&features[..=row]) {
                    *sum += weight * feature * other;
                }
            }
        }
        let total: f64 = observations.iter().map(|observation| observation.weight).sum::<f64>() + 1.0;
        let mut priors = vec![0.01; groups.iter().max().map_or(0, |last| last + 1)];
        // This factor on the variances allows for the model's misfit, since the weights cover only the games' noise.
        let mut dispersion = 1.0;
        let solve = |priors: &[f64], dispersion: f64| {
            let mut precision = gram.clone();
            for (row, &group) in groups.iter().enumerate() {
                precision[row][row] += dispersion / priors[group];
            }
            let mut covariance = invert(precision);
            let mean = covariance.iter().map(|row| dot(row, &moments)).collect();
            for entry in covariance.iter_mut().flatten() {
                *entry *= dispersion;
            }
            Self { mean, covariance }
        };
        for _ in 0..ROUNDS {
            let fit = solve(&priors, dispersion);
            let misfit = |observation: &Observation| {
                observation.weight * (observation.response - fit.predict(&observation.features)).powi(2)
            };
            let weighted: f64 =
                observations.iter().map(|observation| observation.weight * misfit(observation)).sum::<f64>() / total;
            dispersion = weighted.max(1.0);
            for (group, prior) in priors.iter_mut().enumerate() {
                // One imagined coefficient of the size of its own error keeps a prior from collapsing.
                let (mut squares, mut determined) = (dispersion / total, 1.0);
                for feature in (0..count).filter(|&feature| groups[feature] == group) {
                    squares += fit.mean[feature].powi(2);
                    determined += (1.0 - fit.covariance[feature][feature] / *prior).max(0.0);
                }
                *prior = (squares / determined).min(LARGEST_PRIOR);
            }
        }
        solve(&priors, dispersion)
    }

    pub fn predict(&self, features: &[f64]) -> f64 {
        dot(&self.mean, features)
    }

    /// The standard error of `predict`.
    pub fn error(&self, features: &[f64]) -> f64 {
        let rows = self.covariance.iter().zip(features).filter(|(_, feature)| **feature != 0.0);
        rows.map(|(row, feature)| feature * dot(row, features)).sum::<f64>().max(0.0).sqrt()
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
