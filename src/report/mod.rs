//! Tables, charts and pages: results in, bytes out.

pub(crate) mod chart;
mod comparison;
mod figures;
mod findings;
mod output;
mod page;
mod prose;
pub(crate) mod replay;
mod results;
mod sheet;
mod summary;
mod tables;
mod terminal;
#[cfg(test)]
mod tests;
pub(crate) mod words;

pub(crate) use comparison::{Comparison, Comparisons, Side};
pub(crate) use findings::Findings;
pub(crate) use output::{FILES, is_in, remove};
pub(crate) use prose::{laggards_remark, sample_warnings};
pub(crate) use results::{Results, SuiteResults};
pub(crate) use terminal::warn_briefly;
