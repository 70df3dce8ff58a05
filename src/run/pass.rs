//! One pass over a locked run folder, which copies or plays every game that it lacks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use super::folder::{self, Writer, failures};
use super::resume::{Conflicts, FileRows, Origin, WorkPlan};
use super::{FolderLock, GameResult, Inventory, RunView, StoredRun, Task};
use crate::base::control::{Control, Nobody};
use crate::base::error::{ErrorKind, Result};
use crate::base::outcome::Failure;
use crate::engine::{Batch, Engine, FailureWarnings, Players, Sink, Stretch};
use crate::plan::{PolicyId, SuiteId};
use crate::stats::Scoresheet;

/// How long a run that has been stopped may go on copying games back from its snapshots.
const GRACE: Duration = Duration::from_millis(300);

pub(super) struct Pass<'a, T: Task> {
    work: WorkPlan<T>,
    lock: FolderLock,
    control: Control<'a>,
}

impl<'a, T: Task> Pass<'a, T> {
    /// Gives the work's warnings and notes, but writes nothing yet.
    pub fn new(work: WorkPlan<T>, lock: FolderLock, control: Control<'a>) -> Self {
        if let Some(warning) = &lock.warning {
            control.warn(warning);
        }
        work.announce(control);
        Self { work, lock, control }
    }

    /// Writes the new manifest. The folder's games stay in place or move to a snapshot, as the work plan says.
    pub fn begin(&mut self) -> Result<()> {
        let own = self.work.sources.first_mut().filter(|source| source.origin == Origin::Own);
        folder::begin(&self.lock, self.work.start, own.map(|source| &mut source.run), &self.work.manifest)
    }

    /// Stores every game, or as many as there is time for, and says how many it played. Being cancelled is no error,
    /// but leaves the run incomplete.
    pub fn play(&mut self, players: &dyn Players<Result = T::Result>) -> Result<(RunView<T>, u64)> {
        self.begin()?;
        let Self { work, lock, control } = &*self;
        let plan = work.plan();
        let progress = control.progress(work.games_to_play(), "games");
        let mut writer = Writer::open(lock, &work.manifest, work.checkpoint.clone(), &*progress)?;
        writer.stopper.least_games = plan.suite_ids().map(|suite| work.stored_games_by_slot(suite)).collect();
        writer.games_to_play = work.missing.iter().map(|slots| slots.iter().sum()).collect();

        let warnings = FailureWarnings::new(plan, *control);
        let log = failures::FailureLog::default();
        let on_failure = |suite, policy, failure: &Failure| {
            warnings.warn(suite, policy, failure);
            log.record(lock, plan, suite, policy, failure)
        };
        let engine = Engine { progress: &*progress, on_failure: &on_failure, ..Engine::new(plan, players, *control) };
        let stretch = |suite| Stretch::of_suite(plan, work.manifest.share(), suite, work.checkpoint.games(suite));
        let mut rows = FileRows::new(*control);
        let ending = engine.play(
            &Vec::from_iter(plan.suite_ids().map(stretch)),
            &mut |suite, index, results| work.look_up(&mut rows, suite, index, results, &mut Conflicts::default()),
            &mut writer,
        );
        // Which games of a knockout count is known only as its rule is applied, so they stay in their snapshot.
        if ending.is_err() && !plan.is_knockout() {
            // Stored games of later suites are copied back into `games.csv`. Any not copied in time stay in a snapshot.
            self.work.keep_only_own_games(writer.checkpoint.clone());
            let start = Instant::now();
            let copy_back = |control: Control| copy(&self.work, &mut writer, control);
            let _ = Control::unwatched(1).cancelling_when(&|| start.elapsed() > GRACE, copy_back);
        }
        let played = writer.played;
        let closed = writer.close();
        match ending {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => Ok((self.conclude(closed?, ending.is_ok())?, played)),
        }
    }

    /// Copies stored games without playing any, and so stops each suite at its first game that is not stored.
    /// It saves only one checkpoint, at the end, since the games of shards may have gaps between them.
    pub fn copy(&mut self) -> Result<(RunView<T>, Conflicts)> {
        self.begin()?;
        let mut writer = Writer::open(&self.lock, &self.work.manifest, self.work.checkpoint.clone(), &Nobody)?;
        let conflicts = copy(&self.work, &mut writer, self.control)?;
        self.work.mark_as_merged(&mut writer.checkpoint, conflicts);
        Ok((self.conclude(writer.close()?, true)?, conflicts))
    }

    /// Removes what the folder no longer needs. The manifest on disk stays incomplete until the tables are written.
    fn conclude(&self, mut run: StoredRun<T>, ran_to_end: bool) -> Result<RunView<T>> {
        let work = &self.work;
        let plan = work.plan();
        let snapshots =
            work.sources.iter().filter(|source| source.origin == Origin::Own && source.run.folder != run.folder);
        let needed: Vec<StoredRun<T>> = snapshots
            .filter(|source| work.still_needs(source, &run.checkpoint))
            .map(|source| source.run.clone())
            .collect();
        folder::discard_snapshots(&self.lock, |folder| needed.iter().all(|snapshot| snapshot.folder != folder))?;
        run.manifest.complete =
            ran_to_end && plan.suite_ids().all(|suite| run.tally(suite).games() == run.manifest.games(suite));
        let runs = std::iter::once(run).chain(needed).collect();
        let view = RunView::new(Inventory { runs, ..Inventory::empty(&self.lock.folder) }, |_| true);

        let mut found = HashMap::new();
        let is_mended = |suite: SuiteId, policy: PolicyId, game: u64| {
            if view.plan().suites[suite].stopped_at.is_some_and(|games| game >= games) {
                return Ok(true);
            }
            if !plan.keep_games {
                return Ok(false);
            }
            let row = match found.entry((suite, game)) {
                Entry::Occupied(row) => row.into_mut(),
                Entry::Vacant(none) => none.insert(view.find_game(suite, game)?),
            };
            let slot = view.slot(suite, policy);
            Ok(row
                .as_ref()
                .zip(slot)
                .is_some_and(|(row, slot)| row.of(slot).is_none_or(|it| !it.outcome().is_failure())))
        };
        let shards = work.sources.iter().filter(|source| matches!(source.origin, Origin::Shard(_)));
        failures::tidy(&self.lock, plan, shards.map(|source| source.run.folder.as_path()), is_mended)?;
        Ok(view)
    }
}

/// Commits each suite's next games for as long as every result is stored.
fn copy<T: Task>(work: &WorkPlan<T>, writer: &mut Writer<T>, control: Control) -> Result<Conflicts> {
    let plan = work.plan();
    let mut conflicts = Conflicts::default();
    if !plan.keep_games {
        return Ok(conflicts);
    }
    let mut rows = FileRows::new(control);
    let progress = control.progress(work.manifest.games_of_all_policies(), "games");
    for suite in plan.suite_ids() {
        let slots = Vec::from_iter(plan.slots(suite).map(|(slot, _)| slot));
        let digester = writer.digester(suite);
        let mut commit = |batch: Batch<T::Result>| {
            progress.advance(batch.results.len() as u64);
            let digest = digester(&batch);
            writer.commit(batch, digest)
        };
        let mut batch = Batch::empty(suite, slots.clone());
        let mut results = vec![None; slots.len()];
        for index in work.games_after(suite, work.checkpoint.games(suite)) {
            work.look_up(&mut rows, suite, index, &mut results, &mut conflicts)?;
            if results.contains(&None) {
                break;
            }
            batch.games.push(work.manifest.share().game(index, plan.suites[suite].repeats));
            for (total, (result, time)) in batch.times.iter_mut().zip(results.iter_mut().filter_map(Option::take)) {
                batch.results.push(result);
                *total = total.saturating_add(time);
            }
            if batch.results.len() >= Batch::<T::Result>::MOST_RESULTS {
                commit(std::mem::replace(&mut batch, Batch::empty(suite, slots.clone())))?;
                control.check()?;
            }
        }
        if !batch.games.is_empty() {
            commit(batch)?;
        }
    }
    Ok(conflicts)
}
