//! How a program that uses the library follows and cancels its work.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::control::{Control, Nobody, Observer, Progress};
use crate::base::error::Result;

pub(super) type OnProgress = dyn Fn(u64, u64) -> ControlFlow<()> + Send + Sync;

/// Collects the warnings of some work, and counts its games.
#[derive(Default)]
struct Follower {
    warnings: Mutex<Vec<String>>,
    played: AtomicU64,
    games: AtomicU64,
}

/// Does the work on another thread, while this one tells `on_progress` how far it is. It gives the warnings too.
pub(super) fn follow<T: Send>(
    threads: usize,
    on_progress: &OnProgress,
    work: impl FnOnce(Control) -> Result<T> + Send,
) -> Result<(T, Vec<String>)> {
    let follower = Follower::default();
    let should_cancel =
        || on_progress(follower.played.load(Ordering::Relaxed), follower.games.load(Ordering::Relaxed)).is_break();
    let result =
        Control { observer: &follower, ..Control::unwatched(threads) }.cancelling_when(&should_cancel, work)?;
    // This call only reports the final count. Its answer is ignored, as the work is done.
    should_cancel();
    Ok((result, follower.warnings.into_inner().expect("collecting does not panic")))
}

impl Observer for Follower {
    fn warn(&self, message: &dyn Display) {
        self.warnings.lock().expect("collecting does not panic").push(message.to_string());
    }

    fn progress(&self, total: u64, unit: &str) -> Box<dyn Progress + '_> {
        if unit != "games" {
            return Box::new(Nobody);
        }
        self.games.store(total, Ordering::Relaxed);
        Box::new(&self.played)
    }
}

impl Progress for &AtomicU64 {
    fn advance(&self, games: u64) {
        self.fetch_add(games, Ordering::Relaxed);
    }
}
