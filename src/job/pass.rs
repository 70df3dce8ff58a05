//! One pass over a run folder: read it, decide, and copy or play every game that it lacks.
//!
//! It prints nothing and handles no signal, so the commands and the library share it.

mod functions;
pub(crate) mod recheck;
mod sample;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::is_same_place;
use crate::engine::{Control, Engine, PreparedPolicies, Sink, SuiteContext};
use crate::plan::{PolicyId, RELEASE, SuiteId};
use crate::policy::luck::LuckValues;
use crate::policy::{Registry, luck};
use crate::resume::{self, Conflicts, Donors, FileRows, Origin, RunView, WorkPlan};
use crate::store::{self, FolderLock, Inventory, Manifest, OnGames, StoredRun, Writer, failures};

/// How long a run that has been stopped may go on copying games back from its snapshots.
const GRACE: Duration = Duration::from_millis(300);

/// How to treat the games that are stored already.
#[derive(Clone, Debug, Default)]
pub(crate) struct ResumeOptions {
    pub fresh: bool,
    pub retry_failed: bool,
    /// Another run to copy games from.
    pub reuse: Option<PathBuf>,
    /// Further runs to copy games from, whose bots the caller has checked.
    pub versions: Vec<PathBuf>,
}

/// Holds an inventory's rows to its tallies.
pub(crate) type Verify<'a> = &'a dyn Fn(&mut Inventory) -> Result<()>;

/// Reads and verifies the folder and any reused run, and plans the work. It changes nothing, but bots play a few
/// of their stored games again.
pub(crate) fn plan_work(
    manifest: Manifest,
    folder: &Path,
    options: &ResumeOptions,
    verify: Verify,
    control: Control,
) -> Result<WorkPlan> {
    store::check_ours(folder)?;
    let mut own = if options.fresh { Inventory::empty(folder) } else { Inventory::of_destination(folder)? };
    if own.has_games() {
        // The rule would refuse this too, but only after all the rows had been read.
        resume::refuse_changes(&manifest, &own.runs[0], true)?;
    }
    verify(&mut own)?;
    let reuse = |other: &PathBuf| {
        if is_same_place(other, folder) {
            return Err(Error::input("it names the folder that is being written; add `--out NEW_FOLDER`"));
        }
        let mut inventory = Inventory::read(other)?;
        inventory.runs[0].require_rows()?;
        verify(&mut inventory).map_err(|error| error.followed_by(", or leave out `--reuse`"))?;
        Ok(inventory)
    };
    let mut other = options.reuse.as_ref().map(reuse).transpose().map_err(|error| error.within("--reuse"))?;
    let screen = |other| recheck::screen_reused(&manifest.experiment, other, !options.retry_failed, control);
    let screened = other.as_mut().map(screen).transpose()?.unwrap_or_default();
    for version in &options.versions {
        let mut version = Inventory::read(version)?;
        verify(&mut version)?;
        other.get_or_insert_with(|| Inventory::empty(&version.folder)).runs.extend(version.runs);
    }
    other.iter_mut().for_each(functions::withhold);
    let with_bots = if manifest.experiment.has_bot() { own.clone() } else { Inventory::empty(folder) };
    let mut work = resume::decide(manifest, own, other.map(Donors::Reused).unwrap_or_default(), options.retry_failed)?;
    recheck::settle(&mut work, &with_bots, screened, control).map(|()| work)
}

/// Refuses, at once, whatever could not play its games.
pub(crate) fn admit_policies(work: &WorkPlan, registry: &Registry) -> Result<PreparedPolicies> {
    if let Some(stored) = &work.manifest.luck
        && stored.revision != luck::REVISION
        && work.games_to_play() > 0
    {
        return Err(Error::input(format!(
            "the run measures luck by revision {}, but lab {RELEASE} by revision {}; \
             use lab {}, or start another run with `--out`",
            stored.revision,
            luck::REVISION,
            stored.release
        )));
    }
    let mut policies = PreparedPolicies::none(work.plan(), LuckValues::default());
    for (suite, policy) in work.pending() {
        policies.admit(work.plan(), suite, policy, registry).map_err(|error| match work.replays.contains(&policy) {
            true => error.within(work.needs_rows("pairing a new policy or baseline with one that cannot play again")),
            false => error,
        })?;
    }
    Ok(policies)
}

/// A locked folder, and the work that is planned for it. Nothing is written before `play` or `copy`.
pub(crate) struct RunPass {
    pub work: WorkPlan,
    pub lock: FolderLock,
}

impl RunPass {
    /// With the policies that have games to play, admitted but not yet prepared.
    pub fn open(
        manifest: Manifest,
        folder: &Path,
        options: &ResumeOptions,
        registry: &Registry,
        verify: Verify,
        control: Control,
    ) -> Result<(Self, PreparedPolicies)> {
        // A new folder is made only once every policy is known to be able to play.
        let early_lock = folder.exists().then(|| FolderLock::take(folder)).transpose()?;
        let mut work = plan_work(manifest, folder, options, verify, control)?;
        let policies = admit_policies(&work, registry)?;
        functions::refuse_changed(&work, registry, control)?;
        let lock = early_lock.map_or_else(|| FolderLock::take_new(folder), Ok)?;
        work.warnings.extend(lock.warning.clone());
        Ok((Self { work, lock }, policies))
    }

    /// Gives the folder its manifest, with every game that it held still in it.
    pub fn begin(&mut self) -> Result<()> {
        let own = self.work.sources.first_mut().filter(|source| source.origin == Origin::Own);
        store::begin(&self.lock, self.work.start, own.map(|source| &mut source.run), &self.work.manifest)
    }

    /// Stores every game, or as many as there is time for. Being cancelled is no error, but leaves the run incomplete.
    pub fn play(&mut self, policies: &PreparedPolicies, control: Control) -> Result<RunView> {
        self.begin()?;
        let mut writer = Writer::open(&self.lock, &self.work.manifest, self.work.checkpoint.clone())?;
        writer.least_games = self.work.plan().suite_ids().map(|suite| self.work.stored_games(suite)).collect();
        let go_on = || if (control.is_cancelled)() { Err(Error::interrupted()) } else { Ok(()) };
        let (work, mut rows) = (&self.work, FileRows::new(&go_on));
        let ending = Engine { plan: work.plan(), shard: work.manifest.share(), policies, control }.play_unknown(
            &mut |suite, index, results| work.look_up(&mut rows, suite, index, results, &mut Conflicts::default()),
            &mut writer,
        );
        if ending.is_err() {
            // So that later suites do not drop out of `games.csv`. What is not copied stays in its snapshot.
            self.work.settle_for_own_games(writer.checkpoint.clone());
            let start = Instant::now();
            let _ = copy(&self.work, &mut writer, &|_| {
                if start.elapsed() > GRACE { Err(Error::interrupted()) } else { Ok(()) }
            });
        }
        let closed = writer.close();
        match ending {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => self.conclude(closed?, ending.is_ok()),
        }
    }

    /// Stores the games that need no playing, up to each suite's first that does. They count all at once, at the end,
    /// since those of shards may have gaps between them.
    pub fn copy(&mut self, on_games: OnGames) -> Result<(RunView, Conflicts)> {
        self.begin()?;
        let mut writer = Writer::open(&self.lock, &self.work.manifest, self.work.checkpoint.clone())?;
        let conflicts = copy(&self.work, &mut writer, on_games)?;
        self.work.mark_as_merged(&mut writer.checkpoint, conflicts);
        Ok((self.conclude(writer.close()?, true)?, conflicts))
    }

    /// Removes what the folder no longer needs. The manifest on disk stays incomplete until the tables are written.
    fn conclude(&self, mut run: StoredRun, went_through: bool) -> Result<RunView> {
        let (work, plan) = (&self.work, self.work.plan());
        let snapshots =
            work.sources.iter().filter(|source| source.origin == Origin::Own && source.run.folder != run.folder);
        let needed: Vec<StoredRun> = snapshots
            .filter(|source| work.still_needs(source, &run.checkpoint))
            .map(|source| source.run.clone())
            .collect();
        store::discard_snapshots(&self.lock, |folder| needed.iter().all(|snapshot| snapshot.folder != folder))?;
        run.manifest.complete =
            went_through && plan.suite_ids().all(|suite| run.tally(suite).games() == run.manifest.games(suite));
        let runs = std::iter::once(run).chain(needed).collect();
        let view = RunView::new(Inventory { runs, ..Inventory::empty(&self.lock.folder) }, |_| true);

        let mut found = HashMap::new();
        let is_mended = |suite: SuiteId, policy: PolicyId, game: u64| {
            let row = match found.entry((suite, game)) {
                _ if view.plan().suites[suite].stopped_at.is_some_and(|games| game >= games) => return Ok(true),
                _ if !plan.keep_games => return Ok(false),
                Entry::Occupied(row) => row.into_mut(),
                Entry::Vacant(none) => none.insert(view.find_game(suite, game)?),
            };
            let slot = view.players(suite).binary_search(&policy).ok();
            Ok(row.as_ref().zip(slot).is_some_and(|(row, slot)| !row.played[slot].outcome.is_failure()))
        };
        let shards = work.sources.iter().filter(|source| matches!(source.origin, Origin::Shard(_)));
        failures::tidy(&self.lock, plan, shards.map(|source| source.run.folder.as_path()), is_mended)?;
        Ok(view)
    }
}

/// Commits each suite's next games for as long as every result is stored.
fn copy(work: &WorkPlan, writer: &mut Writer, on_games: OnGames) -> Result<Conflicts> {
    let go_on = || on_games(0);
    let (plan, mut rows, mut conflicts) = (work.plan(), FileRows::new(&go_on), Conflicts::default());
    for id in plan.suite_ids().filter(|_| plan.keep_games) {
        let suite = SuiteContext::new(plan, work.manifest.share(), id, writer.row_format(id));
        let (mut batch, mut played) = (suite.batch(0), Vec::new());
        let mut results = vec![None; suite.players.len()];
        for index in work.games_after(id, writer.games(id)) {
            work.look_up(&mut rows, id, index, &mut results, &mut conflicts)?;
            if results.contains(&None) {
                break;
            }
            played.clear();
            for (slot, (result, time)) in results.iter_mut().filter_map(Option::take).enumerate() {
                played.push(result);
                batch.tally.add_time(slot, time);
            }
            suite.add(&mut batch, index, &played);
            if batch.tally.games() == suite.most_games_in_a_batch() {
                writer.commit(&std::mem::replace(&mut batch, suite.batch(0)))?;
                on_games(suite.most_games_in_a_batch())?;
            }
        }
        if batch.tally.games() > 0 {
            writer.commit(&batch)?;
        }
    }
    Ok(conflicts)
}
