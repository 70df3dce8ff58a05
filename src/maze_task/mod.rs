//! The maze as a task of the lab: how its games are played, tallied and written as rows.

mod panics;
mod players;
mod quantiles;

mod rows;
mod single;
mod stages;
mod tally;
mod task;
#[cfg(test)]
pub(crate) mod tests;
mod within;

pub(crate) use players::MazePlayers;
pub(crate) use quantiles::Quantile;

pub(crate) use single::SinglePolicy;
pub(crate) use stages::Stages;
pub(crate) use tally::{Design, PolicyTally, Tally};
pub(crate) use task::{MazeRun, MazeTask};
pub(crate) use within::Within;
