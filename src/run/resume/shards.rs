//! The shards of one experiment: whether they belong together, and which games they have between them.

use super::RunView;
use crate::base::error::{Error, Result};
use crate::base::text::{first_few, grouped, quoted};
use crate::plan::diff::{self, PlanMapping};
use crate::plan::{GameSet, Plan, PolicyId, Shard, SuiteId};
use crate::run::Task;
use crate::run::folder::{Inventory, Manifest, StoredRun};

use crate::stats::{MOST_PAIRED, Scoresheet};

pub(crate) struct Shards<T: Task> {
    /// In the order of their numbers. There is at least one.
    pub runs: Vec<RunView<T>>,
    /// The manifest of the whole experiment.
    pub manifest: Manifest,
}

/// Games that a bot played one way in a merged folder, and another way in a shard.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conflicts {
    /// Games for which the folder's result stays.
    pub kept: u64,
    /// Games that the folder had failed, and for which the shard's result replaces that.
    pub mended: u64,
}

impl<T: Task> Shards<T> {
    /// Refuses folders that are no shards, or are repeated, or are of different experiments.
    pub fn new(folders: Vec<Inventory<T>>) -> Result<Self> {
        let mut runs = Vec::from_iter(folders.into_iter().map(|folder| RunView::new(folder, |_| true)));
        if let Some(run) = runs.iter().find(|run| run.manifest().shard.is_none()) {
            let folder = run.folder().display();
            return Err(Error::input(format!("{folder} is not a shard; name folders played with `--shard I/N`")));
        }
        runs.sort_by_key(|run| shard_of(run).number);
        let Some(first) = runs.first() else { return Err(Error::input("name at least one shard")) };
        let mut manifest = Manifest::new(first.plan().clone(), None);
        manifest.experiment.forget_history();
        manifest.luck.clone_from(&first.manifest().luck);
        manifest.lab_version.clone_from(&first.manifest().lab_version);
        for run in &runs[1..] {
            refuse_foreign(run, first)?;
            for (suite, theirs) in manifest.experiment.suites.iter_mut().zip(&run.plan().suites) {
                suite.games = suite.games.max(theirs.games);
            }
        }
        if let Some([one, other]) = runs.array_windows().find(|[a, b]| shard_of(a) == shard_of(b)) {
            let shard = shard_of(one);
            let [one, other] = [one, other].map(|run| run.folder().display());
            return Err(Error::input(format!("shard {shard} is repeated, in {one} and in {other}; name it once")));
        }
        Ok(Self { runs, manifest })
    }

    /// Which shards are missing or unfinished, in words.
    pub fn shortfall(&self) -> Option<String> {
        let plan = &self.manifest.experiment;
        let is_missing =
            |shard: &Shard| self.runs.binary_search_by_key(&shard.number, |run| shard_of(run).number).is_err();
        let missing = Shard::all(shard_of(&self.runs[0]).of).filter(is_missing).map(|shard| shard.to_string());
        let unfinished = self.runs.iter().filter_map(|run| {
            let shard = shard_of(run);
            let stored: u64 = plan.suite_ids().map(|suite| run.tally(suite).games()).sum();
            let wanted: u64 = plan.suites.iter().map(|suite| shard.count(suite.games, suite.repeats)).sum();
            (stored < wanted).then(|| format!("{shard} ({} of {} games)", grouped(stored), grouped(wanted)))
        });
        let listed = |(state, shards): (&str, Vec<String>)| {
            let noun = if shards.len() == 1 { "shard" } else { "shards" };
            (!shards.is_empty()).then(|| format!("{state} {noun} {}", first_few(shards, 20).join(", ")))
        };
        let parts = [("missing", missing.collect()), ("unfinished", unfinished.collect())];
        parts.into_iter().filter_map(listed).reduce(|one, other| format!("{one}; {other}"))
    }

    /// If the shards were asked for different numbers of games: the shard that was asked for the most, and that number.
    pub fn longest(&self) -> Option<(Shard, u64)> {
        let games = |run: &RunView<T>| Vec::from_iter(run.plan().suites.iter().map(|suite| suite.games));
        let longest = self.runs.iter().max_by_key(|run| games(run).into_iter().max())?;
        self.runs.iter().find(|run| games(run) != games(longest))?;
        Some((shard_of(longest), games(longest).into_iter().max()?))
    }

    /// By suite, the games that they have between them.
    pub(super) fn games(&self) -> Vec<GameSet> {
        let plan = &self.manifest.experiment;
        let parts = |suite: SuiteId| self.runs.iter().map(move |run| (shard_of(run), run.tally(suite).games()));
        plan.suite_ids().map(|suite| GameSet::new(plan.suites[suite].repeats, parts(suite))).collect()
    }

    /// Refuses a folder that would lose a game if the shards were merged into it.
    pub(super) fn check_destination(&self, own: &Inventory<T>) -> Result<()> {
        let folder = own.folder.display();
        let plan = &self.manifest.experiment;
        let games = self.games();
        if let Some(shard) = own.runs.first().and_then(|run| run.manifest.shard) {
            return Err(Error::input(format!("{folder} holds shard {shard}; choose another `--out`")));
        }
        for run in own.runs.iter().filter(|run| run.has_games()) {
            let mapping = PlanMapping::between(plan, run.plan());
            let is_covered =
                |(games, old): (&GameSet, &Option<SuiteId>)| old.is_none_or(|old| games.covers(&run.games(old)));
            let remedy = if let Some(change) = diff::changes(plan, run.plan()).first() {
                &format!(" ({change}); choose")
            } else if self.manifest.luck_revision() != run.manifest.luck_revision() {
                " (they measure luck by another method); choose"
            } else if !games.iter().zip(&mapping.suites).all(is_covered) {
                "; play the shards as far, or choose"
            } else {
                continue;
            };
            return Err(Error::input(format!("{folder} holds games that these shards lack{remedy} another `--out`")));
        }
        refuse_unmergeable_tallies(own)
    }
}

fn shard_of<T: Task>(run: &RunView<T>) -> Shard {
    run.manifest().share()
}

/// Refuses a folder in which a bot has played, where tallies alone cannot tell its games from those of the shards.
pub(crate) fn refuse_unmergeable_tallies<T: Task>(own: &Inventory<T>) -> Result<()> {
    let is_unmergeable = |run: &StoredRun<T>| {
        run.has_games() && !run.plan().keep_games && run.plan().has_bot() && !run.checkpoint.merged
    };
    if !own.runs.iter().any(is_unmergeable) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} holds games that a bot played there; keeping them in a merge needs single games, \
         and it has `keep_games = false`; choose another `--out`",
        own.folder.display()
    )))
}

/// Refuses a shard that is not of the same experiment as the `first`.
fn refuse_foreign<T: Task>(run: &RunView<T>, first: &RunView<T>) -> Result<()> {
    let share = shard_of(run);
    let first_share = shard_of(first);
    let plan = run.plan();
    let mut changes = diff::changes(plan, first.plan());
    if share.of != first_share.of {
        changes.push(format!("it is one of {} shards, not of {}", share.of, first_share.of));
    }
    let [was, now] = [first, run].map(|run| &run.plan().baseline);
    // A tally of this many policies pairs them only with the baseline, so these shards would share no pairs.
    if was != now && plan.suite_ids().any(|suite| plan.players(suite).len() > MOST_PAIRED) {
        changes.push(format!("`baseline` was {} and is now {}", quoted(was), quoted(now)));
    }
    if run.manifest().luck_revision() != first.manifest().luck_revision() && changes.is_empty() {
        changes.push("it measures luck by another method".to_owned());
    }
    if changes.is_empty() && layout(plan) != layout(first.plan()) {
        changes.push("their suites or policies differ in number, name or order".to_owned());
    }
    if changes.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is foreign to {}: {}; leave it out, or play both anew from one experiment file, with one release",
        run.folder().display(),
        first.folder().display(),
        changes.join("; ")
    )))
}

/// The names that decide which rows a shard has, and their order.
fn layout(plan: &Plan) -> Vec<(&str, &str)> {
    let names =
        |(suite, policy): (SuiteId, PolicyId)| (plan.suites[suite].name.as_str(), plan.policies[policy].name.as_str());
    plan.pairings().into_iter().map(names).collect()
}
