//! Two accelerations of value iteration, which are damped when they overshoot.
//!
//! - The error that fades most slowly is a common factor in all values. The proof does not depend on that factor (see
//!   `proof`). So each sweep moves the target descent towards the values' mean descent, instead of holding it at 1.
//! - Each value repeats a share of its last change. This is Polyak's heavy-ball momentum.

use super::backup::{Relaxation, Residuals};
use super::problem::{Play, Problem};

/// The value that every state starts with. Any positive number would do.
pub(super) const FIRST_GUESS: f64 = 32.0;

/// The share of the mean residual that is taken out of the descent after a sweep.
const GAIN: f64 = 0.5;
/// Progress is judged once in this many sweeps. If the gap is still above `LITTLE_PROGRESS` of what it was, the gain
/// and the momentum are multiplied by `CUT`. The solver gives up after more than `MOST_CUTS` such cuts.
const WINDOW: usize = 16;
const LITTLE_PROGRESS: f64 = 0.9;
const CUT: f64 = 0.7;
const MOST_CUTS: usize = 8;

pub(super) struct Acceleration {
    relaxation: Relaxation,
    gain: f64,
    cuts: usize,
    /// For each sweep so far, an estimate of the widest gap between a state's lower and upper bound.
    gaps: Vec<f64>,
}

impl Acceleration {
    pub fn new(problem: Problem) -> Self {
        let momentum = if problem.play == Play::Optimal { 0.25 } else { 0.45 };
        Self { relaxation: Relaxation { descent: 1.0, momentum }, gain: GAIN, cuts: 0, gaps: Vec::new() }
    }

    pub fn relaxation(&self) -> Relaxation {
        self.relaxation
    }

    pub fn is_stuck(&self) -> bool {
        self.cuts > MOST_CUTS
    }

    /// Adapts to the residuals of a sweep over `entries` entries, and returns an estimate of the widest gap.
    pub fn adjust(&mut self, residuals: Residuals, entries: usize) -> f64 {
        let descent = self.relaxation.descent;
        let gap = 2.0 * residuals.largest * residuals.largest_value / (descent * descent);
        self.relaxation.descent = (descent - self.gain * residuals.sum / entries as f64).max(descent / 2.0);
        self.gaps.push(gap);
        if self.gaps.len().is_multiple_of(WINDOW)
            && self.shrinkage().is_some_and(|ratio| ratio.is_nan() || ratio > LITTLE_PROGRESS)
        {
            self.cuts += 1;
            self.gain *= CUT;
            self.relaxation.momentum *= CUT;
        }
        gap
    }

    /// Returns the ratio of the latest gap to the gap `WINDOW` sweeps earlier.
    fn shrinkage(&self) -> Option<f64> {
        let mut latest_first = self.gaps.iter().rev();
        Some(latest_first.next()? / latest_first.nth(WINDOW - 1)?)
    }

    /// Estimates how many more sweeps it will take for the gap to reach `goal`, for the progress bar.
    pub fn sweeps_to(&self, goal: f64) -> u64 {
        const USUAL_SHRINKAGE: f64 = 0.04;
        let shrinkage = self.shrinkage().unwrap_or(USUAL_SHRINKAGE).min(LITTLE_PROGRESS);
        self.gaps.last().map_or(0, |gap| (WINDOW as f64 * (goal / gap).log(shrinkage)).ceil().min(9999.0) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::Cell;

    fn after_sweeps_that_shrink_by(factor: f64) -> Acceleration {
        let mut acceleration = Acceleration::new(Problem::new(Play::Optimal, 3, Cell::new(1, 1)));
        for sweep in 0..200 {
            acceleration.adjust(Residuals { sum: 0.0, largest: factor.powi(sweep), largest_value: 1.0 }, 1);
        }
        acceleration
    }

    #[test]
    fn sweeps_that_get_nowhere_lose_their_momentum_and_end() {
        let sound = after_sweeps_that_shrink_by(0.9);
        let stalled = after_sweeps_that_shrink_by(1.0);
        assert!(!sound.is_stuck() && sound.relaxation().momentum == 0.25);
        assert!(stalled.is_stuck() && stalled.relaxation().momentum < 0.02);
        assert!(after_sweeps_that_shrink_by(f64::NAN).is_stuck());
    }
}
