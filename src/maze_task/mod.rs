//! The maze as a task of the lab: how its games are played, tallied and written as rows.

mod quantiles;
mod tally;
#[cfg(test)]
mod tests;
mod within;

pub(crate) use quantiles::Quantile;
pub(crate) use tally::{Design, MOST_PAIRED, Tally, UNKNOWN_TIME};
pub(crate) use within::Within;
