//! The maze: its board, rules, generators and text formats. Nothing here uses files, threads or clocks.

mod board;
mod cell;
mod chances;
mod compact;
mod deal;
mod decision;
mod episodes;
mod file;
mod game;
mod generate;
mod observation;
mod position;
mod properties;
pub(crate) mod protocol;
mod rules;
#[cfg(test)]
pub(crate) mod samples;
mod throws;
mod words;

pub(crate) use board::{Board, Cross, MAX_SIZE, MIN_SIZE, set_bits};
pub use cell::{Cell, Direction};
pub(crate) use chances::chance_of_layout;
pub(crate) use deal::{Deal, Dealer};
pub use decision::Decision;
pub use episodes::EpisodeStatus;
pub(crate) use episodes::Episodes;
pub(crate) use game::{Game, Played, Query};
pub(crate) use generate::{Boards, Ends};
pub(crate) use observation::PLANES;
pub(crate) use rules::Effect;
pub use rules::Maze;
pub(crate) use throws::Draw;
pub use throws::{Action, Coin, Die};
pub(crate) use words::Words;
