//! Hall's transformation, which takes the skewness out of a t statistic (1992, "On the removal of skewness by
//! transformation").
//!
//! Here `skewness` is that of the estimate: for a mean, that of its units over the root of their number.

/// Turns a t statistic into one that is nearly symmetric. It rises with `t`, so it has an inverse.
pub(super) fn transform(t: f64, skewness: f64) -> f64 {
    t + skewness * t.powi(2) / 3.0 + skewness.powi(2) * t.powi(3) / 27.0 + skewness / 6.0
}

/// The t statistic that `transform` turns into `symmetric`.
pub(super) fn invert(symmetric: f64, skewness: f64) -> f64 {
    let shifted = symmetric - skewness / 6.0;
    let root = (1.0 + skewness * shifted).cbrt();
    // This equals 3 (root − 1) / skewness, but stays exact as the skewness goes to 0.
    3.0 * shifted / (root * root + root + 1.0)
}
