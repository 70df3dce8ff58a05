//! A user's function as a policy.

use std::ops::ControlFlow;

use crate::base::streams::Rng;
use crate::maze::{Decision, Maze};
use crate::policy::Function;

/// A policy that decides for many games in one call, as a neural network would. It is for
/// [`Lab::with_batch_policy`](crate::Lab::with_batch_policy).
///
/// Such agents often loop, so `max_queries` then defaults to 2,000 times the size of the largest board.
///
/// ```
/// use std::ops::ControlFlow;
/// use maze_lab::{BatchPolicy, Decision, Lab};
///
/// let dicey = BatchPolicy::new("dicey", |_mazes, rngs| {
///     ControlFlow::Continue(rngs.iter_mut().map(|rng| Decision::ALL[rng.below(8)]).collect())
/// });
/// let lab = Lab::new().with_batch_policy(dicey);
/// let results = lab.experiment().suite("small").policy("greedy").build()?.play()?;
/// assert_eq!(results.comparisons()[0].policy, "dicey");
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[must_use]
pub struct BatchPolicy(pub(super) Function);

impl BatchPolicy {
    /// `decide` gets positions of one size, each with its game's own stream, and gives a decision for each.
    ///
    /// It is called by one thread at a time. If it breaks, playing fails with
    /// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    pub fn new(
        name: &str,
        decide: impl Fn(&[&Maze], &mut [&mut Rng]) -> ControlFlow<(), Vec<Decision>> + Send + Sync + 'static,
    ) -> Self {
        Self(Function::new(name, Box::new(decide)))
    }

    /// Promises that every function of this name and version is the same policy.
    ///
    /// Without a version, a run folder is built on only after the function has repeated all its stored games.
    pub fn version(mut self, version: &str) -> Self {
        self.0.version = Some(version.to_owned());
        self
    }

    /// Sets the most positions in one call, which is at least 1. The default is 1,024.
    pub fn batch_size(mut self, positions: usize) -> Self {
        self.0.batch_size = positions.max(1);
        self
    }
}
