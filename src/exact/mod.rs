//! Exact answers on small boards: expected queries with proven bounds, and whole distributions.
//!
//! Optimal and random play are solved for all states at once, by value iteration. A *sweep* is one pass over all
//! states. `indexing` says where each state is stored, `lookahead` looks one query ahead from sixteen states at a time,
//! and `iterate` sweeps until the bounds from `proof` are close enough, skipping the states that `mirrors` can copy.
//! `cache` stores the resulting `table`, `solved` looks mazes up in it, and `suite` averages it over a suite's boards.
//! For a `distribution`, `survival` sweeps once for each query.
//!
//! Fixed play reaches few states, so `chain` solves it as a Markov chain over those alone.

mod acceleration;
mod backup;
mod cache;
mod chain;
mod curve;
mod dispatch;
mod distribution;
mod indexing;
mod iterate;
mod lanes;
mod lookahead;
mod memory;
mod mirrors;
mod momentum;
mod policy;
mod prefetch;
mod problem;
mod proof;
mod rays;
mod resources;
mod row;
mod solved;
mod suite;
mod survival;
mod table;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use distribution::Distribution;
pub(crate) use policy::ExactPolicy;
pub(crate) use problem::{Play, admit};
pub(crate) use proof::Bounds;
pub(crate) use solved::{Solutions, Solved, is_cached_above};
pub(crate) use table::solve_uncached;
