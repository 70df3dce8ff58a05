//! Exact expected queries on small boards, with proven bounds.
//!
//! Optimal and random play are solved for every layout of blocks at once: `shape` says where each state lives,
//! `backup` looks one query ahead from sixteen states at a time, and `iterate` sweeps until `proof` is content.
//! `cache` keeps the resulting `table`, and `solved` reads it. Fixed play meets few states, which `chain` lists.

mod backup;
mod cache;
mod chain;
mod cost;
mod iterate;
mod lanes;
mod pace;
mod problem;
mod proof;
mod rays;
mod row;
mod shape;
mod solved;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use chain::solve_fixed;
pub(crate) use problem::{Play, admit};
pub(crate) use proof::Bounds;
pub(crate) use solved::{Solutions, Solved, solve_each};
pub(crate) use table::solve_uncached;
