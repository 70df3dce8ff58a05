//! Where a search reports its progress and its failed games.

use std::cell::Cell;

use crate::base::control::{Control, Nobody, Progress};
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::engine::{Engine, FailureWarnings, Players};
use crate::plan::{Plan, PolicyId, SuiteId};
use crate::run::FolderLock;
use crate::run::folder::failures::FailureLog;

#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    pub control: Control<'a>,
    pub progress: &'a dyn Progress,
    /// The folder for the notes on failed games, and whether the user has been warned of some.
    failures: Option<(&'a FolderLock, &'a Cell<bool>)>,
    on_failure: &'a dyn Fn(SuiteId, PolicyId, &Failure) -> Result<()>,
}

impl<'a> Watch<'a> {
    pub fn quiet(control: Control<'a>) -> Self {
        Self { control, progress: &Nobody, failures: None, on_failure: &|_, _, _| Ok(()) }
    }

    /// Runs `work` with a progress bar over `games`, and with its failures kept in the locked folder.
    pub(super) fn over<R>(games: u64, lock: &FolderLock, control: Control, work: impl FnOnce(Watch) -> R) -> R {
        let progress = control.progress(games, "games");
        work(Watch { progress: &*progress, failures: Some((lock, &Cell::new(false))), ..Watch::quiet(control) })
    }

    /// Runs `work`, which plays the policies of `plan`, and keeps notes on the games that they fail. A search expects
    /// failures in generation after generation, so only the first plan that has any gives warnings.
    pub(super) fn keeping_failures<R>(self, plan: &Plan, work: impl FnOnce(Watch) -> R) -> R {
        let Some((lock, has_warned)) = self.failures else { return work(self) };
        let is_first = !has_warned.get();
        let warnings = FailureWarnings::new(plan, self.control);
        let log = FailureLog::default();
        let on_failure = |suite, policy, failure: &Failure| {
            if is_first {
                warnings.warn(suite, policy, failure);
                has_warned.set(true);
            }
            log.record(lock, plan, suite, policy, failure)
        };
        work(Watch { on_failure: &on_failure, ..self })
    }

    /// Removes the notes on the policies of `plan`, whose names are about to stand for other values or other games.
    pub(super) fn forget_failures(self, plan: &Plan) -> Result<()> {
        let Some((lock, _)) = self.failures else { return Ok(()) };
        crate::run::folder::failures::tidy(lock, plan, std::iter::empty(), |_, _, _| Ok(true))
    }

    /// The same watch for games that the progress bar does not count.
    pub(super) fn uncounted(self) -> Self {
        Self { progress: &Nobody, ..self }
    }

    pub(super) fn engine<R: Send>(self, plan: &'a Plan, players: &'a dyn Players<Result = R>) -> Engine<'a, R> {
        Engine { progress: self.progress, on_failure: self.on_failure, ..Engine::new(plan, players, self.control) }
    }
}
