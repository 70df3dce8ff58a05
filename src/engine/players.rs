//! What the engine needs of a task: policies that are ready to play.
//!
//! The engine asks for many games at once, so that going through these traits costs a fast game nothing.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::plan::{PolicyId, SuiteId};

pub(crate) trait Players: Sync {
    /// What a finished game gives.
    type Result: Send;

    fn pace(&self, policy: PolicyId) -> Pace;

    /// How many of these threads can play at once, without the machine's limits counting against a policy.
    fn most_threads(&self, threads: usize) -> usize {
        threads
    }

    /// Whether the policies play each game one straight after the other, and take turns to go first. A score that
    /// depends on the machine's load then favours none of them.
    fn take_turns(&self) -> bool {
        false
    }

    /// Does the slow set-up, such as solving tables. It is called once, before any game.
    fn prepare(&self, _control: Control) -> Result<()> {
        Ok(())
    }

    /// Whether `prepare` may take minutes, or gigabytes.
    fn is_slow_to_prepare(&self) -> bool {
        false
    }

    /// Plays a game of a persistent process, and says what it does wrong between games, if anything.
    fn fault_between_games(&self, _suite: SuiteId, _policy: PolicyId, _control: Control) -> Option<String> {
        None
    }

    /// Makes the state that one thread needs to play.
    fn seat(&self) -> Box<dyn Seat<Self::Result> + '_>;
}

/// Where a policy's work is done, which decides how its games are batched and timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// On the thread that asks for the game.
    InThread,
    /// In a new process for each game.
    Process,
    /// In a process that plays game after game.
    PersistentProcess,
    /// In calls that take this many games about as fast as one, perhaps on another thread.
    InBatches(usize),
}

impl Pace {
    pub(super) fn batch_size(self) -> Option<usize> {
        if let Self::InBatches(games) = self { Some(games) } else { None }
    }
}

/// One thread's place at the games. A game's result never depends on the games that the seat played before.
pub(crate) trait Seat<R> {
    /// Sets up the games with these numbers, which several policies are about to play.
    fn deal(&mut self, suite: SuiteId, games: &[u64]);

    /// Has a policy play some of the dealt games, named by their places among those, and appends a result for each.
    ///
    /// Once `stop` is set it fails with `Error::interrupted`. After any error, the finished games are in `results`.
    fn play(
        &mut self,
        policy: PolicyId,
        dealt: Range<usize>,
        stop: &AtomicBool,
        results: &mut Results<R>,
    ) -> Result<()>;
}

/// What a policy made of some games.
pub(crate) struct Results<R> {
    pub games: Vec<R>,
    /// After an error, the finished games that come after an unfinished one, each with its place among the dealt games.
    pub out_of_turn: Vec<(usize, R)>,
    /// An account of each game that it failed.
    pub failures: Vec<Failure>,
    /// The time that it spent waiting for other threads, which does not count as its own.
    pub wait: Duration,
    /// For a policy with a timeout, the time of its longest game.
    pub slowest: Duration,
}
