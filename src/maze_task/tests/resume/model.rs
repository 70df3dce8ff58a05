//! Run folders in memory, played as the rule says. Each remembers every result that it has stored, and holds the rule
//! to them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use crate::base::error::Result;
use crate::base::outcome::Outcome;
use crate::base::streams::Rng;
use crate::maze::Played;
use crate::maze_task::{MazeTask, Tally};
use crate::plan::{Plan, PolicyId, Slot, SuiteId};
use crate::run::Tallying;
use crate::run::folder::GameRow;
use crate::run::folder::{Checkpoint, Inventory, Start, StoredRun};
use crate::run::resume::{Conflicts, Origin, Rows, RunView, WorkPlan};
use crate::stats::Scoresheet;

/// A suite by its `repeats`, a policy by its `revision`, and a game's number. New names and order change none of them.
type Key = (u64, u32, u64);

fn key(plan: &Plan, suite: SuiteId, policy: PolicyId, game: u64) -> Key {
    (plan.suites[suite].repeats, plan.policies[policy].revision, game)
}

/// What any policy but a bot makes of a game.
fn plain_result((suite, policy, game): Key) -> Played {
    Played { outcome: Outcome::Won, actions: [suite as u32, policy, game as u32, 0], luck: None }
}

/// Every `games.csv`, by the run's folder.
#[derive(Default)]
struct Files(HashMap<PathBuf, HashMap<(SuiteId, u64), GameRow<MazeTask>>>);

impl Rows<'_, MazeTask> for Files {
    fn game(&mut self, _: usize, run: &StoredRun<MazeTask>, suite: SuiteId, game: u64) -> Result<&GameRow<MazeTask>> {
        Ok(&self.0[&run.folder][&(suite, game)])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Finished,
    Interrupted,
    Killed,
    /// With its games both in the folder and in a new snapshot.
    KilledAfterSnapshot,
    KilledBeforeFirstCheckpoint,
    /// With every game stored, and its snapshots still there.
    KilledBeforeTidying,
}

pub(super) struct Folder {
    pub inventory: Inventory<MazeTask>,
    stored: HashMap<Key, Played>,
    /// Failed games that a retry was asked for, and that have not been stored since.
    retried: HashSet<Key>,
}

impl Folder {
    pub fn new() -> Self {
        Self { inventory: Inventory::empty("folder".as_ref()), stored: HashMap::new(), retried: HashSet::new() }
    }

    fn store(&mut self, key: Key, result: Played) {
        let old = self.stored.insert(key, result);
        assert!(self.retried.remove(&key) || old.is_none_or(|old| old == result), "{key:?} has changed");
    }
}

pub(super) struct World {
    pub rng: Rng,
    files: Files,
    /// Each result that a bot has had, in any folder.
    bot_results: HashMap<Key, Vec<Played>>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::from_seed(seed), files: Files::default(), bot_results: HashMap::new() }
    }

    /// What `RunPass` does with files and threads.
    pub fn pass(&mut self, folder: &mut Folder, mut work: WorkPlan<MazeTask>, ending: Ending) {
        let mut to_retry = folder.stored.clone();
        to_retry.retain(|_, result| work.retry_failed && result.outcome.is_failure());
        folder.retried.extend(to_retry.keys());
        let runs = &mut folder.inventory.runs;
        if ending == Ending::KilledAfterSnapshot {
            if work.start == Start::Rewrite && runs[0].has_games() {
                let copy = self.new_file(Some(&runs[0]));
                runs.insert(1, StoredRun { folder: copy, ..runs[0].clone() });
            }
            return;
        }
        match work.start {
            Start::Afresh => runs.clear(),
            Start::Rewrite if !runs[0].has_games() => drop(runs.remove(0)),
            // The folder's run stays in the list, as its newest snapshot, unless it is appended to.
            _ => {}
        }
        let old = (work.start == Start::Append).then(|| runs.remove(0));
        let checkpoint = old.as_ref().map_or(Checkpoint::<MazeTask>::empty(work.plan()), |old| old.checkpoint.clone());
        let (file, checkpoint) = (self.new_file(old.as_ref()), checkpoint.grown_to(work.plan()));
        let manifest = work.manifest.clone();
        let mut run = StoredRun { folder: file, manifest, checkpoint, rows: None, is_pristine: true };
        let is_cut_short = matches!(ending, Ending::Interrupted | Ending::Killed);
        if ending == Ending::KilledBeforeFirstCheckpoint || (is_cut_short && work.merge.is_some()) {
            return runs.insert(0, run);
        }

        run.checkpoint = work.checkpoint.clone();
        if work.merge.is_some() {
            let conflicts = self.copy(folder, &work, &mut run);
            work.mark_as_merged(&mut run.checkpoint, conflicts);
        } else {
            self.play(folder, &work, &mut run, is_cut_short);
        }
        if !is_cut_short {
            assert!(to_retry.iter().all(|(key, old)| folder.stored[key] != *old), "a retry replaces every failure");
        }
        if ending == Ending::Interrupted {
            work.keep_only_own_games(run.checkpoint.clone());
            self.copy(folder, &work, &mut run);
        }
        if matches!(ending, Ending::Finished | Ending::Interrupted) {
            folder.inventory.runs.retain(|snapshot| {
                let source =
                    work.sources.iter().find(|it| it.origin == Origin::Own && it.run.folder == snapshot.folder);
                work.still_needs(source.unwrap(), &run.checkpoint)
            });
        }
        folder.inventory.runs.insert(0, run);
    }

    fn new_file(&mut self, copy_of: Option<&StoredRun<MazeTask>>) -> PathBuf {
        let name = PathBuf::from(self.files.0.len().to_string());
        let rows = copy_of.map(|run| self.files.0[&run.folder].clone());
        self.files.0.insert(name.clone(), rows.unwrap_or_default());
        name
    }

    /// If it `is_cut_short`, it commits only some games, and keeps some results of the next few as early ones.
    fn play(
        &mut self,
        folder: &mut Folder,
        work: &WorkPlan<MazeTask>,
        run: &mut StoredRun<MazeTask>,
        is_cut_short: bool,
    ) {
        let (plan, mut missing) = (work.plan(), work.missing.clone());
        let commits = if is_cut_short { self.rng.below(40) } else { usize::MAX - 4 };
        let games = |suite| work.games_after(suite, work.checkpoint.games(suite)).map(move |index| (suite, index));
        for (turn, (suite, index)) in plan.suite_ids().flat_map(games).take(commits + 4).enumerate() {
            let mut results = self.look_up(work, suite, index, &mut Conflicts::default());
            for (slot, policy) in plan.slots(suite) {
                if turn >= commits && self.rng.below(2) == 0 {
                    continue;
                }
                let key = key(plan, suite, policy, work.manifest.share().game(index, plan.suites[suite].repeats));
                let result = *results[slot].get_or_insert_with(|| {
                    missing[suite][slot] = missing[suite][slot].checked_sub(1).expect("`missing` bounds the games");
                    self.play_one(folder, work, policy, key)
                });
                if turn >= commits {
                    folder.store(key, result);
                    run.checkpoint.suites[suite].early.insert((index, slot), (result, Duration::ZERO));
                    run.checkpoint.merged = false;
                }
            }
            if turn < commits {
                self.commit(folder, run, suite, index, results.into_iter().flatten().collect());
            }
        }
    }

    /// A bot fails a game in four, and never has the same result twice.
    fn play_one(&mut self, folder: &Folder, work: &WorkPlan<MazeTask>, policy: PolicyId, key: Key) -> Played {
        let is_new = !folder.stored.contains_key(&key) || folder.retried.contains(&key);
        assert!(is_new || work.replays.contains(&policy), "{key:?} was stored, and is played again");
        if work.plan().policies[policy].bot.is_none() {
            return plain_result(key);
        }
        let results = self.bot_results.entry(key).or_default();
        let outcome = if self.rng.below(4) == 0 { Outcome::Crashed } else { Outcome::Won };
        let result = Played { outcome, actions: [key.0 as u32, key.1, key.2 as u32, results.len() as u32], luck: None };
        results.push(result);
        result
    }

    fn copy(&mut self, folder: &mut Folder, work: &WorkPlan<MazeTask>, run: &mut StoredRun<MazeTask>) -> Conflicts {
        let (plan, mut conflicts) = (work.plan(), Conflicts::default());
        for suite in plan.suite_ids().filter(|_| plan.keep_games) {
            for index in work.games_after(suite, run.checkpoint.games(suite)) {
                let results = self.look_up(work, suite, index, &mut conflicts);
                let Some(results) = results.into_iter().collect::<Option<Vec<Played>>>() else { break };
                // A shard may mend a failure.
                for (slot, policy) in plan.slots(suite).filter(|_| work.merge.is_some()) {
                    let key = key(plan, suite, policy, index);
                    let has_failed = folder.stored.get(&key).is_some_and(|old| old.outcome.is_failure());
                    folder.retried.extend((has_failed && !results[slot].outcome.is_failure()).then_some(key));
                }
                self.commit(folder, run, suite, index, results);
            }
        }
        conflicts
    }

    fn look_up(
        &mut self,
        work: &WorkPlan<MazeTask>,
        suite: SuiteId,
        index: u64,
        met: &mut Conflicts,
    ) -> Vec<Option<Played>> {
        let mut results = vec![None; work.plan().players(suite).len()];
        work.look_up(&mut self.files, suite, index, &mut results, met).unwrap();
        results.into_iter().map(|result| result.map(|(played, _)| played)).collect()
    }

    fn commit(
        &mut self,
        folder: &mut Folder,
        run: &mut StoredRun<MazeTask>,
        suite: SuiteId,
        index: u64,
        results: Vec<Played>,
    ) {
        let plan = &run.manifest.experiment;
        let game = run.manifest.share().game(index, plan.suites[suite].repeats);
        for (slot, policy) in plan.slots(suite) {
            let key = key(plan, suite, policy, game);
            match plan.policies[policy].bot {
                Some(_) => assert!(self.bot_results[&key].contains(&results[slot]), "{key:?} has another's result"),
                None => assert_eq!(results[slot], plain_result(key)),
            }
            folder.store(key, results[slot]);
        }
        let mut later = run.checkpoint.suites.iter().skip(suite.0 + 1);
        assert!(!plan.keep_games || later.all(|it| it.tally.games() == 0), "rows go to the end of the file");
        let progress = &mut run.checkpoint.suites[suite];
        let slots = Vec::from_iter((0..results.len()).map(Slot));
        progress.tally.add(game, &slots, &results);
        progress.early = progress.early.split_off(&(progress.tally.games(), Slot(0)));
        run.checkpoint.merged = false;
        if plan.keep_games {
            assert!(
                self.files
                    .0
                    .get_mut(&run.folder)
                    .unwrap()
                    .insert((suite, game), GameRow { suite, game, slots, played: results })
                    .is_none()
            );
        }
    }
}

/// A merge of tallies commits no single game, so the folder learns the results from the shards.
pub(super) fn note_merged_tallies(folder: &mut Folder, shards: &[&Folder]) {
    let run = folder.inventory.runs[0].clone();
    for suite in run.plan().suite_ids() {
        for (game, policy) in run.games(suite).iter().flat_map(|it| run.plan().slots(suite).map(move |p| (it, p.1))) {
            let key = key(run.plan(), suite, policy, game);
            folder.store(key, *shards.iter().find_map(|shard| shard.stored.get(&key)).unwrap());
        }
    }
}

/// The folder has every game of its experiment and all that it ever stored, tallied as a plain loop does.
pub(super) fn assert_is_plain_run(folder: &Folder) {
    assert_eq!(folder.inventory.runs.len(), 1, "no snapshot is left");
    let view = RunView::new(folder.inventory.clone(), |_| true);
    let (plan, mut games) = (view.plan(), 0);
    for suite in plan.suite_ids() {
        let mut plain = Tally::of_suite(plan, suite);
        for game in 0..plan.suites[suite].games {
            let result = |policy: PolicyId| match plan.policies[policy].bot {
                Some(_) => folder.stored[&key(plan, suite, policy, game)],
                None => plain_result(key(plan, suite, policy, game)),
            };
            plain.add(game, &Vec::from_iter(plan.players(suite).into_iter().map(result)));
            games += plan.players(suite).len();
        }
        assert_eq!(plain.confirm(view.tally(suite).latest()), Ok(()));
    }
    assert_eq!(games, folder.stored.len());
}
