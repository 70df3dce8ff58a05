//! The words that a comparison can end in.

use std::fmt;

/// What the games show of a policy against the baseline. It displays as the word in `comparisons.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It scores measurably better: in the maze, it needs fewer queries.
    Better,
    /// It scores measurably worse.
    Worse,
    /// The games do not tell.
    Undecided,
    /// The ratio of the means is shown to lie within 1 ± the experiment's `margin`.
    Equivalent,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        ["better", "worse", "undecided", "equivalent"][self as usize]
    }

    /// The verdict on a difference in something of which less is better.
    pub(super) fn of(difference: f64, p_holm: Option<f64>, alpha: f64) -> Self {
        match p_holm {
            Some(p) if p < alpha && difference < 0.0 => Self::Better,
            Some(p) if p < alpha => Self::Worse,
            _ => Self::Undecided,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
