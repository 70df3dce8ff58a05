//! The search for a policy's best parameters, on the engine.
//!
//! It is a response surface method in a trust region, after Coulom's CLOP ("Confident local optimization for noisy
//! black-box parameter tuning", 2011). Each generation draws settings around a centre, and races them on fresh games that
//! they share. A regression over all generations then moves the centre, which is the answer: no single setting's luck
//! decides anything.

mod credit;
mod driver;
mod model;
mod progress;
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
mod watch;

pub(crate) use credit::{Credit, Share};
pub(crate) use driver::{Outline, Request, Tuned, outline, tune};
pub(crate) use progress::Reading;
pub(crate) use search::Search;
pub(crate) use state::{Generation, State};
pub(crate) use trial::{Judgement, Trial};
pub(crate) use watch::Watch;
