//! Scores in; summaries, comparisons, rankings and the stopping rule out.
//!
//! A task gives its games as [`Scores`], which know a goal and estimate means. Nothing here knows of any game.

mod band;
mod comparison;
mod contrast;
mod duel;
mod estimate;
mod histogram;
mod holm;
mod long_tail;
mod margin;
mod mean_test;
mod overall;
mod ranking;
mod scores;
mod scoresheet;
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
pub(crate) use duel::Unit;
pub(crate) use estimate::{Estimate, Interval};
pub(crate) use histogram::Histogram;
pub(crate) use holm::holm;
pub(crate) use margin::Margin;
pub(crate) use mean_test::MeanTest;
pub(crate) use overall::{League, Overall};
pub use ranking::Status;
pub(crate) use ranking::{Contest, Hindrance, Lead, Place, Ranking};
pub(crate) use scores::{Goal, MOST_PAIRED, MOST_RACED, Measure, Record, Scale, Scores, Spread};
pub(crate) use scoresheet::{Entrant, Meeting, Sample, Scoresheet};
pub(crate) use share::Share;
pub(crate) use share_test::ShareTest;
pub(crate) use side::Side;
pub(crate) use stopping::{Look, StoppingRule, Until, looks};
pub(crate) use summary::Summary;
pub(crate) use sums::{Group, Powers, Sums};
pub use verdict::Verdict;
pub(crate) use wide::Wide;
