//! The one driver of a run, for the command line and the library alike: from an experiment to a folder with its report.

use std::path::Path;
use std::time::{Duration, Instant};

use super::pass::Pass;
use super::resume::{Origin, WorkPlan};
use super::{Destination, FolderLock, Rechecker, RunView, StoredRun, Task};
use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::{counted, grouped};
use crate::plan::PolicyId;
use crate::stats::Scoresheet;

const CHECK_AFTER_INTERRUPT: Duration = Duration::from_secs(2);

/// Turns a run's games into tables, charts and pages.
pub(crate) trait Publisher<T: Task> {
    type Report;

    /// Removes the report of games that are about to be discarded.
    fn remove(&self, folder: &Path) -> Result<()>;

    /// Removes what other commands made of the folder's games, once some have been added or mended.
    fn remove_outdated(&self, _folder: &Path) -> Result<()> {
        Ok(())
    }

    fn publish(&self, run: &RunView<T>, lock: &FolderLock, control: Control) -> Result<Self::Report>;
}

/// Counts that change whenever a run's games are added to or mended.
#[derive(Default, PartialEq)]
pub(super) struct GameCounts {
    dealt: u64,
    failed: u64,
}

impl GameCounts {
    /// Those of the folder before the work begins.
    pub fn before<T: Task>(work: &WorkPlan<T>) -> Self {
        let own = work.sources.iter().find(|source| source.origin == Origin::Own);
        own.map(|own| Self::of(&own.run)).unwrap_or_default()
    }

    fn of<T: Task>(run: &StoredRun<T>) -> Self {
        Self { dealt: run.plan().suite_ids().map(|suite| run.tally(suite).games()).sum(), failed: run.failed_games() }
    }
}

/// A run as the driver left it. If it was cancelled, its manifest is not `complete`.
pub(crate) struct Finished<T: Task, R> {
    pub run: RunView<T>,
    pub report: R,
    /// Where the work was not quite what was asked for. The observer has heard these as notes.
    pub notes: Vec<String>,
}

/// Plays the games that the folder lacks, and publishes all that it then has.
pub(crate) fn play<T: Task, P: Publisher<T>>(
    task: &T,
    destination: Destination<T>,
    publisher: &P,
    control: Control,
) -> Result<Finished<T, P::Report>> {
    let folder = destination.folder.clone();
    let is_fresh = destination.options.fresh;
    let checks_bots = destination.checks_bots;
    let resumption = destination.resumption();
    // A new folder is made only once every policy is known to be able to play.
    let early_lock = folder.exists().then(|| FolderLock::take(&folder)).transpose()?;
    let work = destination.plan_work(task, control)?;
    let plan = work.plan().clone();
    let players = work.players(task, &plan)?;
    let lock = early_lock.map_or_else(|| FolderLock::take_new(&folder), Ok)?;

    let farewell = "interrupted before any game was played. To go on, give the same command again";
    control.with_farewell(farewell, || control.in_pool(|| players.prepare(control)))?;
    let notes = work.notes.clone();
    let bots = bots_to_check(&work);
    let before = GameCounts::before(&work);
    plan.record_as_own();
    let mut pass = Pass::new(work, lock.clone(), control);
    if is_fresh {
        publisher.remove(&folder)?;
    }

    let with_advice = |error: Error| match lock.folder() {
        Ok(_) if error.kind() == ErrorKind::Interrupted => error,
        // The experiment has to be mended first, and its folder does not hold the mended one.
        Ok(_) if error.kind() == ErrorKind::Input && !T::IS_MAZE => error.followed_by("\nThe stored games are safe."),
        Ok(_) => error.into_failure().followed_by(format!("\nThe stored games are safe. To go on: {resumption}")),
        Err(gone) => gone,
    };
    let (mut run, played) = control.without_exit(|| pass.play(&*players)).map_err(with_advice)?;
    if checks_bots && !bots.is_empty() {
        check_bots(task, &mut run, &bots, control);
    }
    if let Some(earlier) = run.inventory().runs.get(1).and_then(|snapshot| snapshot.folder.parent()) {
        let earlier = earlier.display();
        control
            .note(format!("Until the run goes on, some games are kept in {earlier}, where `lab report` finds them."));
    }
    let report = publish(&run, before, &lock, publisher, control).map_err(with_advice)?;
    if run.manifest().complete {
        control.note(account(played, run.games_stored(), &folder));
    } else {
        let [stored, wanted] = [run.games_stored(), run.manifest().games_of_all_policies()].map(grouped);
        let wanted = if plan.question.until.is_some() { format!("at most {wanted}") } else { wanted };
        control.warn(format!("interrupted, with {stored} of {wanted} games in the tables. To go on: {resumption}"));
    }
    Ok(Finished { run, report, notes })
}

/// Writes the report, and only then the manifest, whose `complete` says that the tables show every game.
pub(super) fn publish<T: Task, P: Publisher<T>>(
    run: &RunView<T>,
    before: GameCounts,
    lock: &FolderLock,
    publisher: &P,
    control: Control,
) -> Result<P::Report> {
    if GameCounts::of(&run.inventory().runs[0]) != before {
        publisher.remove_outdated(lock.folder()?)?;
    }
    let report = publisher.publish(run, lock, control)?;
    run.manifest().write(lock.folder()?)?;
    Ok(report)
}

/// The bots that are about to play. A persistent one is checked by every run of its experiment file, since state that
/// it carries between games spoils the stored ones too.
fn bots_to_check<T: Task>(work: &WorkPlan<T>) -> Vec<PolicyId> {
    let playing = work.pending_policies();
    let is_due = |policy: &PolicyId| {
        let spec = &work.plan().policies[*policy];
        spec.bot.is_some() && (playing.contains(policy) || (spec.is_persistent() && !work.manifest.is_reopened))
    };
    work.plan().policy_ids().filter(is_due).collect()
}

/// Has bots play a few of their games again, and marks those that do not repeat them.
fn check_bots<T: Task>(task: &T, run: &mut RunView<T>, bots: &[PolicyId], control: Control) {
    let stored = &run.inventory().runs[0];
    let policies = if stored.manifest.complete {
        control.without_exit(|| Rechecker::new(task, stored, control).check_bots(bots))
    } else {
        // The tables of an interrupted run have verdicts too, but its user is waiting.
        let persistent = Vec::from_iter(bots.iter().copied().filter(|&bot| run.plan().policies[bot].is_persistent()));
        let start = Instant::now();
        let check = |control: Control| Rechecker::new(task, stored, control).check_bots(&persistent);
        Control::unwatched(control.threads).cancelling_when(&|| start.elapsed() > CHECK_AFTER_INTERRUPT, check)
    };
    run.inventory_mut().runs[0].manifest.experiment.policies = policies;
}

fn account(played: u64, stored: u64, folder: &Path) -> String {
    let work = match stored.saturating_sub(played) {
        0 => format!("Played {}", counted(played, "game")),
        _ if played == 0 => format!("Nothing to play: kept {}", counted(stored, "game")),
        kept => format!("Played {} and kept {}", counted(played, "game"), grouped(kept)),
    };
    format!("{work}. The results are in {}", folder.display())
}
