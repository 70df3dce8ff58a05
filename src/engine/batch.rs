//! Finished games on their way to a sink.

use std::time::Duration;

use crate::plan::{Slot, SuiteId};

/// One policy's result in one game, and the time that it took.
pub(crate) type Timed<R> = (R, Duration);

/// Some consecutive games of one suite, each finished by every policy that is still playing.
pub(crate) struct Batch<R> {
    pub suite: SuiteId,
    /// The games' numbers.
    pub games: Vec<u64>,
    /// The policies that are still playing, in rising order.
    pub slots: Vec<Slot>,
    /// For each game in turn, the result of each of the `slots`.
    pub results: Vec<R>,
    /// For each of the `slots`, the time that its games took.
    pub times: Vec<Duration>,
    /// For each of the `slots`, the time of its longest game among those played just now, if it has a timeout.
    pub slowest: Vec<Duration>,
    /// For each of the `slots`, how many of its games were played just now, and not known beforehand.
    pub played: Vec<u64>,
}

impl<R> Batch<R> {
    /// The most results in a batch of several games.
    pub const MOST_RESULTS: usize = 4096;

    pub fn empty(suite: SuiteId, slots: Vec<Slot>) -> Self {
        let times = vec![Duration::ZERO; slots.len()];
        let played = vec![0; slots.len()];
        Self { suite, games: Vec::new(), slots, results: Vec::new(), slowest: times.clone(), times, played }
    }

    /// Each game's number and results.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &[R])> {
        self.games.iter().copied().zip(self.results.chunks_exact(self.slots.len()))
    }

    /// Drops the results of every policy but these.
    pub(super) fn retain(&mut self, playing: &[Slot]) {
        fn keep<T>(values: &mut Vec<T>, stays: &[bool]) {
            let mut stays = stays.iter().cycle();
            values.retain(|_| stays.next() == Some(&true));
        }
        let stays = Vec::from_iter(self.slots.iter().map(|slot| playing.binary_search(slot).is_ok()));
        keep(&mut self.results, &stays);
        keep(&mut self.times, &stays);
        keep(&mut self.slowest, &stays);
        keep(&mut self.played, &stays);
        keep(&mut self.slots, &stays);
    }
}
