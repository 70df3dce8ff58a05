//! How long a persistent bot may take to start during a search.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

/// Once a start-up has hung, a later one gets this many times the slowest that succeeded, and at least `LEAST`.
const TIMES_THE_SLOWEST: u32 = 10;
const LEAST: Duration = Duration::from_secs(1);

/// The start-ups of all the settings of one bot. A search may try hundreds that hang, and cannot wait long for each.
#[derive(Debug, Default)]
pub(crate) struct StartUps {
    /// In microseconds. It is 0 until one has succeeded.
    slowest: AtomicU64,
    has_hung: AtomicBool,
}

impl StartUps {
    pub(super) fn note_success(&self, time: Duration) {
        self.slowest.fetch_max((time.as_micros() as u64).max(1), Ordering::Relaxed);
    }

    pub(super) fn note_hang(&self) {
        self.has_hung.store(true, Ordering::Relaxed);
    }

    /// The time that a start-up gets, where outside a search it would get the `usual` one.
    pub(super) fn time_allowed(&self, usual: Duration) -> Duration {
        let slowest = Duration::from_micros(self.slowest.load(Ordering::Relaxed));
        if slowest.is_zero() || !self.has_hung.load(Ordering::Relaxed) {
            return usual;
        }
        (TIMES_THE_SLOWEST * slowest).max(LEAST).min(usual)
    }
}
