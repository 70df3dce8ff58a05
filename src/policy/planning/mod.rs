//! The models that the planning policies share.
#![allow(clippy::needless_range_loop, reason = "one index runs through several tables of a vector kernel")]

mod estimate;
mod exits;
mod patterns;
mod prices;
mod recall;
mod worth;

pub(crate) use estimate::Estimate;
pub(crate) use exits::{Exit, Exits};
pub(crate) use patterns::{PatternMdp, PricedExit};
pub(crate) use prices::{Prices, Tariff};
pub(crate) use recall::Recall;
pub(crate) use worth::Worth;
