//! `external`: a program that speaks the contest protocol, in a process for each game or in a persistent one.

mod bot;
mod conversation;
#[cfg(any(test, fuzzing))]
pub(crate) mod recorded;
mod referee;
mod start_ups;
#[cfg(all(test, unix))]
mod tests;

pub(crate) use bot::Bot;
pub(crate) use conversation::{DEFAULT_TIMEOUT, Speaker, Tap};
pub(crate) use referee::RefereedGame;
pub(crate) use start_ups::StartUps;
