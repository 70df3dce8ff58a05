//! A user's function from a seed to a score, as a policy.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::policy::Scorer;

/// Any seeded computation, for [`Lab::with_seeded_policy`](crate::Lab::with_seeded_policy). Its experiment needs a
/// `goal`, and no suite.
///
/// ```
/// use maze_lab::{Lab, Rng, SeededPolicy};
///
/// // The higher of so many random numbers.
/// let best_of = |draws: usize| {
///     move |seed: u64| {
///         let mut rng = Rng::from_seed(seed);
///         (0..draws).map(|_| rng.fraction()).fold(0.0, f64::max)
///     }
/// };
/// let lab = Lab::new()
///     .with_seeded_policy(SeededPolicy::new("two", best_of(2)))
///     .with_seeded_policy(SeededPolicy::new("three", best_of(3)));
/// let results = lab.experiment().set("goal", "max").set("until", "best").build()?.play()?;
/// assert_eq!(results.winner(), Some("three"));
/// # Ok::<(), maze_lab::Error>(())
/// ```
#[must_use]
pub struct SeededPolicy(pub(super) Scorer);

impl SeededPolicy {
    /// `score` gets a seed below 2³¹, and is called on several threads at once. A score that is not finite is a failure.
    pub fn new(name: &str, score: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Self {
        Self::interruptible(name, move |seed| ControlFlow::Continue(score(seed)))
    }

    /// Like [`new`](Self::new). If `score` breaks, playing fails with
    /// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    pub fn interruptible(name: &str, score: impl Fn(u64) -> ControlFlow<(), f64> + Send + Sync + 'static) -> Self {
        Self(Scorer { name: name.to_owned(), version: None, score: Arc::new(score) })
    }

    /// Promises that every function of this name and version is the same policy.
    ///
    /// Without a version, a run folder is built on only after the function has repeated all its stored games.
    pub fn version(mut self, version: &str) -> Self {
        self.0.version = Some(version.to_owned());
        self
    }
}
