//! A Monte-Carlo policy evaluation lab for a maze played with coins and dice.
#![allow(dead_code, unused_imports, unused_macros)]

mod cli;
mod error;
mod exact;
mod experiment;
mod job;
mod maze;
mod policy;
mod progress;
mod puzzle;
mod report;
mod run;
mod stats;
mod streams;
mod table;
mod tally;
mod text;
mod vector;

pub use cli::main;
pub use error::Error;
pub use maze::{Action, Cell, Coin, Die, Direction, Maze};
pub use policy::{Opinion, Policy};
pub use streams::Rng;
