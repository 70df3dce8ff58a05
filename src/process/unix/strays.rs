//! Strays are processes that left their program's group, as a daemon does. Linux lets the lab adopt them, and so end
//! them.
//!
//! Nothing tells which program a stray came from. So it is ended once every program that was running when it was first
//! seen has ended. That way a running program never loses its helper.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, WaitOptions, getpgid, getpgrp, getpid, kill_process, waitpid};

use super::ownership::owns_process;

/// Stands for a running program. Dropping it ends the strays that no other program can own.
pub(super) struct Ticket(u64);

impl Ticket {
    pub fn take() -> Option<Self> {
        if !owns_process() {
            return None;
        }
        let mut strays = strays();
        strays.issued += 1;
        let number = strays.issued;
        strays.live.insert(number);
        Some(Self(number))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut strays = strays();
        strays.live.remove(&self.0);
        // Ending a stray hands its own children to the lab.
        while strays.end_strays() {}
    }
}

#[derive(Default)]
struct Strays {
    issued: u64,
    live: BTreeSet<u64>,
    /// For each child of the lab, the last ticket that had been issued when it was first seen.
    seen: HashMap<Pid, u64>,
    /// Children from before the first ticket, which cannot be strays.
    older: Vec<Pid>,
}

fn strays() -> MutexGuard<'static, Strays> {
    static STRAYS: LazyLock<Mutex<Strays>> = LazyLock::new(|| {
        let older = children();
        #[cfg(target_os = "linux")]
        if older.is_some() {
            let _ = rustix::process::set_child_subreaper(Some(getpid()));
        }
        Mutex::new(Strays { older: older.unwrap_or_default(), ..Strays::default() })
    });
    STRAYS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Strays {
    /// Returns whether it ended any.
    fn end_strays(&mut self) -> bool {
        let mut suspects = children().unwrap_or_default();
        // A child in the lab's own group was started by the user's code in this process, and is left alone.
        suspects.retain(|&child| !self.older.contains(&child) && getpgid(Some(child)) != Ok(getpgrp()));
        self.seen = suspects.iter().map(|&child| (child, *self.seen.get(&child).unwrap_or(&self.issued))).collect();
        let oldest_running = self.live.first().copied().unwrap_or(u64::MAX);
        let ownerless = self.seen.extract_if(|_, last_ticket| *last_ticket < oldest_running);
        let end = |stray| kill_process(stray, Signal::KILL).and_then(|()| waitpid(Some(stray), WaitOptions::empty()));
        ownerless.filter(|&(stray, _)| end(stray).is_ok()).count() > 0
    }
}

/// The children of the main thread, to which orphans go, if the system lists them.
fn children() -> Option<Vec<Pid>> {
    let list = std::fs::read_to_string(format!("/proc/self/task/{}/children", getpid().as_raw_nonzero())).ok()?;
    Some(list.split_whitespace().filter_map(|number| Pid::from_raw(number.parse().ok()?)).collect())
}
