//! Holm's step-down correction (Holm 1979).

/// Corrects p-values for multiple testing. A test without a p-value stays `None`, but counts in the number of tests.
pub(crate) fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut rising: Vec<(usize, f64)> = p_values.iter().enumerate().filter_map(|(row, &p)| Some((row, p?))).collect();
    rising.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut corrected = vec![None; p_values.len()];
    let mut floor = 0f64;
    for (rank, (row, p)) in rising.into_iter().enumerate() {
        floor = floor.max(p * (p_values.len() - rank) as f64).min(1.0);
        corrected[row] = Some(floor);
    }
    corrected
}
