//! The models that the planning policies share.
#![allow(clippy::needless_range_loop, reason = "one index runs through several tables of a vector kernel")]

mod block_worth;
mod exits;
mod heuristic;
mod patterns;
mod plan_cache;
mod position;
mod prices;

mod search;

pub(crate) use block_worth::{BlockWorth, Worths};
pub(crate) use exits::{Exit, Exits, PricedExit};
pub(crate) use heuristic::{Heuristic, HeuristicFit};
pub(crate) use patterns::PatternMdp;
pub(crate) use plan_cache::PlanCache;
pub(crate) use position::Position;
pub(crate) use prices::{FeeTable, Fees, Prices};
pub(crate) use search::{CellPlan, Effort, Estimator, Ply, Search, depth_parameter};
