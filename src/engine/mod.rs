//! Plays the games of any task into a [`Sink`], on any number of threads, with the same result.
//!
//! The batcher cuts the games into batches, workers play them in any order, and the scheduler hands the finished
//! ones to the sink in order. What a game is, the engine leaves to the task's [`Players`].

mod batch;
mod batcher;
mod failure_warnings;
mod players;
mod scheduler;
mod sink;
mod stretch;
mod worker;

pub(crate) use batch::{Batch, Timed};
pub(crate) use failure_warnings::FailureWarnings;
pub(crate) use players::{Pace, Players, Results, Seat};
pub(crate) use scheduler::Engine;
#[cfg(test)]
pub(crate) use sink::EachBatch;
pub(crate) use sink::{Digester, Sink};
pub(crate) use stretch::{Games, Stretch};
