//! The models that the planning policies share.
#![allow(clippy::needless_range_loop, reason = "one index runs through several tables of a vector kernel")]

mod block_worth;
mod exits;
mod heuristic;
mod patterns;
mod plan_cache;
mod prices;

pub(crate) use block_worth::{BlockWorth, Worths};
pub(crate) use exits::{Exit, Exits};
pub(crate) use heuristic::{Heuristic, HeuristicFit};
pub(crate) use patterns::{PatternMdp, PricedExit};
pub(crate) use plan_cache::PlanCache;
pub(crate) use prices::{FeeTable, Fees, Prices};
