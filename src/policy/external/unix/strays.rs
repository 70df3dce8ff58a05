//! Processes that left their bot's group, as a daemon does. Linux lets the lab adopt them, and so end them.
//!
//! Nothing tells which game a stray came from. So it is ended once every game that was under way when it was
//! first seen is over, which never robs a running bot of its helper.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, WaitOptions, getpgid, getpgrp, getpid, kill_process, waitpid};

/// Stands for a game under way. Dropping it ends the strays that no other game can own.
pub(super) struct Ticket(u64);

impl Ticket {
    pub fn take() -> Self {
        let mut pound = pound();
        pound.issued += 1;
        let number = pound.issued;
        pound.live.insert(number);
        Self(number)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut pound = pound();
        pound.live.remove(&self.0);
        // Ending a stray hands its own children to the lab.
        while pound.end_strays() {}
    }
}

#[derive(Default)]
struct Pound {
    issued: u64,
    live: BTreeSet<u64>,
    /// For each child of the lab, the last ticket that had been issued when it was first seen.
    seen: HashMap<Pid, u64>,
    /// Children from before the first game, which no bot can have started.
    elders: Vec<Pid>,
}

fn pound() -> MutexGuard<'static, Pound> {
    static POUND: LazyLock<Mutex<Pound>> = LazyLock::new(|| {
        let elders = children();
        #[cfg(target_os = "linux")]
        if elders.is_some() {
            let _ = rustix::process::set_child_subreaper(Some(getpid()));
        }
        Mutex::new(Pound { elders: elders.unwrap_or_default(), ..Pound::default() })
    });
    POUND.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pound {
    /// Returns whether it ended any.
    fn end_strays(&mut self) -> bool {
        let mut suspects = children().unwrap_or_default();
        // What a policy in this process starts stays in the lab's own group.
        suspects.retain(|&child| !self.elders.contains(&child) && getpgid(Some(child)) != Ok(getpgrp()));
        self.seen = suspects.iter().map(|&child| (child, *self.seen.get(&child).unwrap_or(&self.issued))).collect();
        let oldest_game = self.live.first().copied().unwrap_or(u64::MAX);
        let ownerless = self.seen.extract_if(|_, last_ticket| *last_ticket < oldest_game);
        let end = |stray| kill_process(stray, Signal::KILL).and_then(|()| waitpid(Some(stray), WaitOptions::empty()));
        ownerless.filter(|&(stray, _)| end(stray).is_ok()).count() > 0
    }
}

/// The children of the main thread, to which orphans go, if the system lists them.
fn children() -> Option<Vec<Pid>> {
    let list = std::fs::read_to_string(format!("/proc/self/task/{}/children", getpid().as_raw_nonzero())).ok()?;
    Some(list.split_whitespace().filter_map(|number| Pid::from_raw(number.parse().ok()?)).collect())
}
