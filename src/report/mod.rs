//! Tables, charts and pages: results in, bytes out.

pub(crate) mod chart;
mod comparison;
mod findings;
mod output;
mod prose;
pub(crate) mod replay;
mod results;
mod sheet;
mod summary;
mod tables;
mod terminal;
pub(crate) mod words;

pub(crate) use comparison::{Comparison, Comparisons, Side};
pub(crate) use findings::Findings;
pub(crate) use output::{FILES, remove};
pub(crate) use results::{Results, SuiteResults};
