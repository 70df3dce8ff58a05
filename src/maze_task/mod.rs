//! The maze as a task of the lab: how its games are played, tallied and written as rows.

mod panics;
mod players;
mod quantiles;
mod recount;
mod rows;
mod single;
mod tally;
mod task;
#[cfg(test)]
mod tests;
mod within;

pub(crate) use players::MazePlayers;
pub(crate) use quantiles::Quantile;
pub(crate) use recount::complete_tallies;
pub(crate) use rows::RowWriter;
pub(crate) use single::SinglePolicy;
pub(crate) use tally::{Design, Tally};
pub(crate) use task::{MazeRun, MazeTask};
pub(crate) use within::Within;
