//! Scores in; summaries, comparisons, verdicts and the stopping rule out.
//!
//! A task gives its games as [`Scores`], which know a goal and estimate means. Nothing here knows of any game.

mod band;
mod comparison;
mod contrast;
mod estimate;
mod histogram;
mod holm;
mod long_tail;
mod mean_test;
mod overall;
mod scores;
mod sequence;
mod share;
mod share_test;
mod side;
mod stopping;
mod student;
mod summary;
mod sums;
mod verdict;
mod wide;

pub(crate) use band::Band;
pub(crate) use comparison::{Comparison, Comparisons, Criteria};
pub(crate) use contrast::{Contrast, FEWEST_UNTIED, Ratio, enough_differ};
pub(crate) use estimate::{Estimate, Interval};
pub(crate) use histogram::Histogram;
pub(crate) use holm::holm;
pub(crate) use mean_test::MeanTest;
pub(crate) use overall::{League, Overall};
pub(crate) use scores::{Goal, MOST_PAIRED, Measure, Record, Scores, Spread};
pub(crate) use share::Share;
pub(crate) use share_test::ShareTest;
pub(crate) use side::Side;
pub(crate) use stopping::{Look, StoppingRule, Until, next_look};
pub(crate) use summary::Summary;
pub(crate) use sums::{Group, Powers, Sums};
pub use verdict::Verdict;
pub(crate) use wide::Wide;
