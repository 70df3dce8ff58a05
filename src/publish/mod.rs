//! Putting the report of a maze run into a folder, and forecasting a run.

pub(crate) mod bot_games;
pub(crate) mod forecast;
pub(crate) mod rebuild;
mod reporter;
pub(crate) mod shown_games;

pub(crate) use reporter::Reporter;
