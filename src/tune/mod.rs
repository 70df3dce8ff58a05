//! The search for a policy's best parameters, on the engine.
//!
//! It is a response surface method in a trust region, after Coulom's CLOP ("Confident local optimization for noisy
//! black-box parameter tuning", 2011). Each generation draws settings around a centre, and races them on fresh games that
//! they share. A regression over all generations then moves the centre, which is the answer: no single setting's luck
//! decides anything.

mod driver;
mod importance;
mod model;

mod race;
mod recheck;
mod region;
mod regression;
mod search;
mod state;
mod step;
mod sums;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use driver::{Request, Tuned, tune};
pub(crate) use importance::importance;
pub(crate) use race::Watch;
pub(crate) use search::Search;
pub(crate) use state::{Generation, State};
pub(crate) use trial::Trial;
