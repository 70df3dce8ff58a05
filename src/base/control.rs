//! The one handle on work under way: its threads, its progress, its notes, and the request to cancel it.
//!
//! The command line shows what it hears on stderr, and cancels on Ctrl-C. The library collects it for its caller.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use super::error::{Error, Result};
use super::text::first_few;

/// How often anything that waits looks for a request to cancel.
pub(crate) const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    pub threads: usize,
    /// The work is cancelled once this is set.
    pub stop: &'a AtomicBool,
    pub observer: &'a dyn Observer,
}

/// Whoever follows the work. Every method does nothing by default.
pub(crate) trait Observer: Sync {
    fn note(&self, _message: &dyn Display) {}

    fn warn(&self, _message: &dyn Display) {}

    /// Starts to count `total` things called `unit`. The count ends when the result is dropped.
    fn progress(&self, _total: u64, _unit: &str) -> Box<dyn Progress + '_> {
        Box::new(Nobody)
    }

    /// Runs work that has to end tidily, so that a signal only cancels it.
    fn without_exit(&self, work: &mut dyn FnMut()) {
        work();
    }

    /// Runs work that is safe to drop at any point, so that a signal may end the process with the `farewell`.
    fn with_farewell(&self, _farewell: &str, work: &mut dyn FnMut()) {
        work();
    }
}

/// A count of finished things, such as a progress bar. Every method does nothing by default.
pub(crate) trait Progress: Sync {
    fn advance(&self, _things: u64) {}

    fn set_remaining(&self, _things: u64) {}

    fn set_label(&self, _label: &str) {}

    /// Whether a person sees the label. A log file does not.
    fn is_visible(&self) -> bool {
        false
    }
}

/// The observer of work that nobody follows.
pub(crate) struct Nobody;

impl Observer for Nobody {}

impl Progress for Nobody {}

impl<'a> Control<'a> {
    /// For work that nobody follows or cancels.
    pub fn unwatched(threads: usize) -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { threads, stop: &NEVER, observer: &Nobody }
    }

    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub fn is_cancelled(self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Fails with `Error::interrupted` once the work is cancelled.
    pub fn check(self) -> Result<()> {
        if self.is_cancelled() { Err(Error::interrupted()) } else { Ok(()) }
    }

    pub fn note(self, message: impl Display) {
        self.observer.note(&message);
    }

    pub fn warn(self, message: impl Display) {
        self.observer.warn(&message);
    }

    /// Gives the first few of what may be thousands of warnings.
    pub fn warn_briefly(self, warnings: &[String]) {
        for warning in first_few(warnings.to_vec(), 8) {
            self.warn(warning);
        }
    }

    pub fn progress(self, total: u64, unit: &str) -> Box<dyn Progress + 'a> {
        self.observer.progress(total, unit)
    }

    /// Runs work that has games to store or child processes to end. A signal only cancels it.
    pub fn without_exit<T>(self, work: impl FnOnce() -> T) -> T {
        call_through(|work| self.observer.without_exit(work), work)
    }

    /// Runs work that is safe to drop at any point. A signal may end the process with the `farewell`.
    pub fn with_farewell<T>(self, farewell: &str, work: impl FnOnce() -> T) -> T {
        call_through(|work| self.observer.with_farewell(farewell, work), work)
    }

    /// Runs work that uses rayon, such as solving a table or drawing charts, on this many threads.
    pub fn in_pool<T: Send>(self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        pool.map_err(|cause| self.cannot_start_threads(cause))?.install(work)
    }

    pub fn cannot_start_threads(self, cause: impl Display) -> Error {
        Error::failed(format!("cannot start {} threads: {cause}; lower `--threads`", self.threads))
    }

    /// Runs the work on another thread, and cancels it once `should_cancel` says so. That is asked on this thread.
    pub fn cancelling_when<T: Send>(
        self,
        should_cancel: &dyn Fn() -> bool,
        work: impl FnOnce(Control) -> T + Send,
    ) -> T {
        let stop = AtomicBool::new(should_cancel());
        let (finished, wait) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                let _finished = finished;
                work(Control { stop: &stop, ..self })
            });
            while wait.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                stop.fetch_or(self.is_cancelled() || should_cancel(), Ordering::Relaxed);
            }
            worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
        })
    }
}

/// Passes work that has a result through a method of `Observer`, which cannot be generic.
fn call_through<T>(method: impl FnOnce(&mut dyn FnMut()), work: impl FnOnce() -> T) -> T {
    let mut work = Some(work);
    let mut result = None;
    method(&mut || result = work.take().map(|work| work()));
    result.expect("an observer runs the work once")
}

/// One thread for each core that the lab may use.
pub(crate) fn default_threads() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // Slurm does not always confine a job to the cores that it has granted.
    let granted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok());
    granted.unwrap_or(cores).clamp(1, cores)
}
