//! Whether the lab has its process to itself, as the command does, or is a library within somebody else's.

use std::sync::atomic::{AtomicBool, Ordering};

static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

/// Lets the lab raise the limits that its children inherit, and end every process that they leave behind. Without this
/// it changes no limit, and touches no process outside its children's groups.
pub(crate) fn own_process() {
    OWNS_PROCESS.store(true, Ordering::Relaxed);
}

pub(super) fn owns_process() -> bool {
    OWNS_PROCESS.load(Ordering::Relaxed)
}
