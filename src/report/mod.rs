//! Tables, charts and pages: results in, bytes out.

pub(crate) mod chart;
pub(crate) mod distribution;
pub(crate) mod explain;
mod figures;
mod findings;
pub(crate) mod history;
pub(crate) mod map;
mod output;
mod page;
mod prose;
mod remarks;
pub(crate) mod replay;
mod results;
mod selection;
mod sheet;
mod tables;
mod terminal;
mod terms;
pub(crate) mod tune;
mod winner;
pub(crate) mod words;

pub(crate) use findings::{Findings, Standings};
pub(crate) use output::{FILES, is_in, remove};
pub(crate) use page::ShownGame;
pub(crate) use remarks::{LEFT_EARLY, Sequel, laggards_remark, missing_sums_warnings};
pub(crate) use results::{Results, SuiteResults};
pub(crate) use selection::Selection;
pub(crate) use terminal::render_within;
pub(crate) use terms::Terms;
