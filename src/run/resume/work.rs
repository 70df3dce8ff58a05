//! From an experiment and the games that are stored, to what is kept, copied and played.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::changes::{keep_stored_games, refuse_changes};
use super::history;
use super::shards::{Conflicts, Shards};
use super::source::{Donor, Origin, Source, SuiteLink};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{listed, quoted};
use crate::engine::Players;
use crate::plan::{GameSet, Plan, PolicyId, RELEASE, Slot, SuiteId, diff};
use crate::run::folder::{Checkpoint, Inventory, Manifest, Start};
use crate::run::{GameResult, Tallying, Task};
use crate::stats::Scoresheet;

/// The other folders that games may come from.
pub(crate) enum Donors<T: Task> {
    None,
    Reused(Vec<Donor<T>>),
    /// Other runs of the same policies under `--next`. A game that is mended there is mended here too.
    Versions(Vec<Donor<T>>),
    /// The shards of a merge, which only copies games and plays none.
    Merged(Box<Shards<T>>),
}

pub(crate) struct WorkPlan<T: Task> {
    pub folder: PathBuf,
    /// The experiment as the folder will hold it.
    pub manifest: Manifest,
    pub start: Start,
    /// What the folder holds once it has begun.
    pub checkpoint: Checkpoint<T>,
    /// The runs that games are taken from, in order of precedence.
    pub sources: Vec<Source<T>>,
    /// By suite, the games that a merge copies.
    pub merge: Option<Vec<GameSet>>,
    pub retry_failed: bool,
    /// A finished game of any source replaces a failed one of the folder.
    pub(super) mends_failures: bool,
    /// By suite and slot, the most games that may have to be played. A merge has no entries.
    pub missing: Vec<Vec<u64>>,
    /// By suite, the policies that do not repeat their games.
    pub(super) erratic: Vec<Vec<Slot>>,
    /// The policies that play stored games again, because those are only tallied and have to be paired anew.
    pub replays: BTreeSet<PolicyId>,
    /// Notes that tell the user where the work differs from what was asked for.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// Plans the work, or refuses it. `own` is the folder that is written to: empty, if its games are to be discarded.
pub(crate) fn decide<T: Task>(
    mut manifest: Manifest,
    own: Inventory<T>,
    donors: Donors<T>,
    retry_failed: bool,
) -> Result<WorkPlan<T>> {
    let mut notes = Vec::new();
    let mends_failures = matches!(&donors, Donors::Versions(donors) if !donors.is_empty())
        && own.runs.iter().any(|run| run.failed_games() > 0);
    // Early stops are forgotten here. `keep_stored_games` restores them if the stopping rule is unchanged.
    for suite in &mut manifest.experiment.suites {
        suite.stopped_at = None;
    }
    match &donors {
        Donors::Merged(shards) => shards.check_destination(&own)?,
        // A run without a single game has nothing to lose.
        _ if !own.has_games() => {}
        _ => {
            refuse_changes(&manifest, &own.runs[0], true)?;
            notes.extend(keep_stored_games(&mut manifest, &own));
            let plan = &manifest.experiment;
            plan.check_question(false).map_err(|(_, problem)| Error::input(problem).within(own.folder.display()))?;
            // Replacing failed games changes the results, so a suite may now stop at another game.
            if retry_failed || mends_failures {
                for suite in &mut manifest.experiment.suites {
                    suite.stopped_at = None;
                }
            }
        }
    }
    let own_runs = if own.has_games() { own.runs } else { Vec::new() };
    let mut work = WorkPlan {
        folder: own.folder,
        start: Start::Afresh,
        checkpoint: Checkpoint::empty(&manifest.experiment),
        sources: own_runs
            .into_iter()
            .map(|run| Source::new(Origin::Own, Donor::matching(&manifest.experiment, run), &manifest))
            .collect(),
        merge: None,
        retry_failed,
        mends_failures,
        missing: Vec::new(),
        erratic: vec![Vec::new(); manifest.experiment.suites.len()],
        replays: BTreeSet::new(),
        notes,
        warnings: own.warnings,
        manifest,
    };
    work.keep_own_games(matches!(donors, Donors::Merged(_)));
    match donors {
        Donors::None => {}
        Donors::Reused(donors) => work.reuse(donors),
        Donors::Versions(donors) => work.add_sources(Origin::Reused, donors),
        Donors::Merged(shards) => return Ok(work.merging(*shards)),
    }
    work.inherit_history();
    work.count_missing();
    work.refuse_what_needs_rows()?;
    work.manifest.lab_version = match work.sources.first() {
        Some(source) if work.games_to_play() == 0 => source.run.manifest.lab_version.clone(),
        _ => RELEASE.to_owned(),
    };
    Ok(work)
}

impl<T: Task> WorkPlan<T> {
    pub fn plan(&self) -> &Plan {
        &self.manifest.experiment
    }

    pub fn games_to_play(&self) -> u64 {
        self.missing.iter().flatten().sum()
    }

    /// Each suite and policy that may have games to play.
    pub fn pending(&self) -> impl Iterator<Item = (SuiteId, PolicyId)> {
        self.plan().suite_ids().flat_map(move |suite| {
            let pending = self.plan().slots(suite).filter(move |&(slot, _)| self.missing[suite][slot] > 0);
            pending.map(move |(_, policy)| (suite, policy))
        })
    }

    pub fn pending_policies(&self) -> BTreeSet<PolicyId> {
        self.pending().map(|(_, policy)| policy).collect()
    }

    /// Prepares the policies that have games to play, and fails at once if one cannot. `plan` must be `self.plan()`.
    pub fn players<'a>(&self, task: &T, plan: &'a Plan) -> Result<Box<dyn Players<Result = T::Result> + 'a>> {
        if let Some(stored) = &self.manifest.luck
            && self.games_to_play() > 0
            && Some(stored.revision) != plan.luck_revision()
        {
            return Err(Error::input(format!(
                "the run measures luck by revision {}, which lab {RELEASE} lacks; use lab {} to play more of its games, \
                 or play the experiment file into another folder with `--out`",
                stored.revision, stored.release
            )));
        }
        let replayed = Vec::from_iter(self.pending().filter(|(_, policy)| self.replays.contains(policy)));
        let action = "pairing a new policy or baseline with one that cannot play again";
        task.players(plan, &replayed).map_err(|error| error.within(self.needs_rows(action)))?;
        task.players(plan, &Vec::from_iter(self.pending()))
    }

    pub fn announce(&self, control: Control) {
        control.warn_briefly(&self.warnings);
        for note in &self.notes {
            control.note(note);
        }
    }

    fn add_sources(&mut self, origin: Origin, donors: Vec<Donor<T>>) {
        self.sources.extend(donors.into_iter().map(|donor| Source::new(origin, donor, &self.manifest)));
    }

    fn own(&self) -> impl Iterator<Item = &Source<T>> {
        self.sources.iter().filter(|source| source.origin == Origin::Own)
    }

    /// Whether a snapshot holds games that the folder's `checkpoint` does not count yet.
    pub fn still_needs(&self, snapshot: &Source<T>, checkpoint: &Checkpoint<T>) -> bool {
        let has_more = |suite: SuiteId| {
            let repeats = self.plan().suites[suite].repeats;
            let link = snapshot.suites[suite].as_ref();
            link.is_some_and(|link| self.manifest.share().count(link.games.end(), repeats) > checkpoint.games(suite))
        };
        // A merge has been checked to bring every game that the folder had.
        self.merge.is_none() && self.plan().suite_ids().any(has_more)
    }

    /// One more than the highest number among the folder's own games of a suite.
    pub fn stored_games(&self, suite: SuiteId) -> u64 {
        self.own().filter_map(|own| Some(own.suites[suite].as_ref()?.games.end())).max().unwrap_or(0)
    }

    /// The same for each policy of the suite, which is less for one that has left early.
    pub fn stored_games_by_slot(&self, suite: SuiteId) -> Vec<u64> {
        let of_slot = |slot: Slot| {
            let stored = self.own().filter_map(|own| own.stored(suite, slot));
            stored.map(|(link, stored)| link.games.end() - link.skipped[stored]).max().unwrap_or(0)
        };
        self.plan().slots(suite).map(|(slot, _)| of_slot(slot)).collect()
    }

    /// The indices of the suite's games that follow the first `stored`.
    pub fn games_after(&self, suite: SuiteId, stored: u64) -> Box<dyn Iterator<Item = u64> + '_> {
        match &self.merge {
            Some(merge) => Box::new(merge[suite].iter().skip(stored as usize)),
            // The stopping rule has not seen the games beyond the folder's own, and only the engine applies it.
            None if self.plan().question.until.is_some() => Box::new(stored..self.stored_games(suite)),
            None => Box::new(stored..self.manifest.games(suite)),
        }
    }

    /// Cuts the work of an interrupted run down to copying back the folder's own games, failed ones included.
    pub fn keep_only_own_games(&mut self, checkpoint: Checkpoint<T>) {
        self.sources.retain(|source| source.origin == Origin::Own);
        self.checkpoint = checkpoint;
        self.retry_failed = false;
    }

    /// Completes the checkpoint of a merge that has copied its games.
    pub fn mark_as_merged(&self, checkpoint: &mut Checkpoint<T>, conflicts: Conflicts) {
        let Some(merge) = &self.merge else { return };
        checkpoint.merged = conflicts.kept == 0;
        for (suite, progress) in self.plan().suite_ids().zip(&mut checkpoint.suites) {
            let games = &merge[suite];
            assert_eq!(progress.tally.games(), games.len(), "a merge copies every game of its shards");
            progress.early.clone_from(&self.checkpoint.suites[suite].early);
            progress.early.retain(|&(game, _), _| !games.contains(game));
            if games.len() < self.plan().suites[suite].games {
                progress.from_shards = games.counts();
            }
        }
    }

    /// Decides how the folder starts, and puts into the checkpoint whatever of its games is not copied row by row.
    fn keep_own_games(&mut self, is_merge: bool) {
        let Some(own) = self.sources.first() else { return };
        let plan = &self.manifest.experiment;
        let share = self.manifest.share();
        self.start = if !is_merge && self.only_appends_to(own) { Start::Append } else { Start::Rewrite };
        if self.start == Start::Append {
            self.checkpoint = own.run.checkpoint.clone().grown_to(plan);
        }
        self.checkpoint.merged = self.sources.iter().all(|own| own.run.checkpoint.merged || !own.run.has_games());
        for (suite, progress) in plan.suite_ids().zip(&mut self.checkpoint.suites) {
            if progress.tally.games() == 0 {
                progress.tally = T::empty_tally(plan, suite);
            }
            for (age, source) in self.sources.iter().enumerate() {
                let stored = source.suites[suite].as_ref().map_or(0, |link| link.games.len());
                if !plan.keep_games
                    && !is_merge
                    && stored > progress.tally.games()
                    && let Some(tally) = source.whole_tally(&self.manifest, suite)
                {
                    progress.tally = tally;
                }
                for ((index, slot), result) in source.early(suite) {
                    let game = share.game(index, plan.suites[suite].repeats);
                    let has_it = |newer: &Source<T>| {
                        newer.stored(suite, slot).is_some_and(|(link, _)| link.games.contains(game))
                    };
                    if !self.sources[..age].iter().any(has_it) {
                        progress.early.entry((index, slot)).or_insert(result);
                    }
                }
            }
            let stored = progress.tally.games();
            progress.early.retain(|&(index, _), (played, _)| {
                index >= stored && !(self.retry_failed && played.outcome().is_failure())
            });
        }
    }

    /// Whether the folder's rows and tallies can stay as they are, with all that is new coming after them.
    fn only_appends_to(&self, own: &Source<T>) -> bool {
        let plan = self.plan();
        let run = &own.run;
        let old = run.plan();
        let names = |plan: &Plan, suite| {
            Vec::from_iter(plan.players(suite).into_iter().map(|id| plan.policies[id].name.clone()))
        };
        let is_unchanged = |suite: SuiteId| {
            let in_place = |link: &SuiteLink| {
                link.suite == suite && link.slots.iter().copied().eq((0..link.slots.len()).map(|slot| Some(Slot(slot))))
            };
            own.suites.get(suite.0).is_some_and(|link| link.as_ref().is_some_and(in_place))
                && plan.suites[suite].name == old.suites[suite].name
                && names(plan, suite) == names(old, suite)
                && plan.baseline_in(suite).is_none_or(|baseline| run.tally(suite).has_pairs_with(baseline.0))
                && !(plan.keep_games && run.tally(suite).lacks_figures_of(&T::empty_tally(plan, suite)))
        };
        // A changed stopping rule has to look at the stored games again, which it does as a rewrite copies them.
        let looks_anew =
            (plan.question.until.is_some() && !diff::stops_alike(plan, old)) || !diff::knocks_out_alike(plan, old);
        let leaves_hole = || {
            let unfinished =
                old.suite_ids().skip_while(|&suite| run.tally(suite).games() == self.manifest.games(suite));
            plan.keep_games && !plan.is_knockout() && unfinished.skip(1).any(|suite| run.tally(suite).games() > 0)
        };
        let replaces_rows =
            run.checkpoint.has_gaps() || self.mends_failures || (self.retry_failed && run.failed_games() > 0);
        run.is_pristine
            && plan.scoring == old.scoring
            && old.suite_ids().all(is_unchanged)
            && !leaves_hole()
            && !replaces_rows
            && !looks_anew
    }

    fn reuse(&mut self, donors: Vec<Donor<T>>) {
        let first = self.sources.len();
        let plan = &self.manifest.experiment;
        let old = donors[0].run.plan();
        let bots =
            Vec::from_iter(plan.policies.iter().filter(|policy| policy.bot.is_some()).map(|bot| quoted(&bot.name)));
        if plan.max_queries != old.max_queries && old.has_bot() && !bots.is_empty() {
            self.notes.push(format!(
                "Under another cap no game of {} is reused: copying only a bot's wins would give it a second try at the rest.",
                listed(&bots)
            ));
        }
        let folder = donors[0].run.folder.clone();
        self.add_sources(Origin::Reused, donors);
        if let Some(reason) = self.sources[first].why_no_games(&self.manifest) {
            self.warnings.push(format!("no game of {} can be reused: {reason}", folder.display()));
        }
    }

    fn inherit_history(&mut self) {
        let was_known = self.own().any(|own| own.run.plan().is_sequential()) || self.plan().is_sequential();
        history::inherit(&mut self.manifest, &self.sources);
        let plan = &self.manifest.experiment;
        for (suite, progress) in plan.suite_ids().zip(&mut self.checkpoint.suites) {
            for (slot, _) in plan.slots(suite) {
                let slowest = self.sources.iter().filter_map(|source| source.slowest(suite, slot)).max();
                progress.note_game_time(slot, slowest.unwrap_or_default());
            }
        }
        if self.plan().is_second_look && !was_known {
            self.notes.push(
                "This is a second look at the stored games, so the intervals and verdicts are sequential from now on."
                    .to_owned(),
            );
        }
    }

    fn merging(mut self, shards: Shards<T>) -> Self {
        // This comes first too, since the folder's own games may be dropped below.
        self.inherit_history();
        // The folder's own rows matter only with a bot, since any other policy plays the same games in the shards.
        // They are also dropped if they came from shards and were deleted, since the shards supply them again.
        let has_bot = self.plan().has_bot();
        for own in &mut self.sources {
            if !has_bot || (own.run.checkpoint.merged && own.run.has_lost_its_rows()) {
                own.suites.fill_with(|| None);
            }
        }
        if !self.plan().keep_games {
            for (suite, progress) in self.manifest.experiment.suite_ids().zip(&mut self.checkpoint.suites) {
                for run in &shards.runs {
                    progress.tally.merge(run.tally(suite));
                }
            }
        }
        self.merge = Some(shards.games());
        for shard in shards.runs {
            let origin = Origin::Shard(shard.manifest().share().number);
            let Inventory { runs, warnings, .. } = shard.into_inventory();
            self.warnings.extend(warnings);
            self.add_sources(origin, runs.into_iter().map(|run| Donor::matching(self.plan(), run)).collect());
        }
        self.inherit_history();
        self
    }

    /// Works out what each policy has to play. It is called again once a policy is found not to repeat its games.
    pub fn count_missing(&mut self) {
        let plan = self.plan();
        let erratic = |suite| {
            let slots = plan.slots(suite).filter(|&(_, policy)| plan.policies[policy].is_erratic);
            slots.map(|(slot, _)| slot).collect()
        };
        self.erratic = plan.suite_ids().map(erratic).collect();
        self.missing = self.plan().suite_ids().map(|suite| self.missing_of(suite)).collect();
    }

    fn missing_of(&mut self, suite: SuiteId) -> Vec<u64> {
        let manifest = &self.manifest;
        let plan = &manifest.experiment;
        // Without rows, a source gives a whole tally or nothing.
        let can_give =
            |source: &&Source<T>| source.run.plan().keep_games || source.whole_tally(manifest, suite).is_some();
        let givers: Vec<&Source<T>> = self.sources.iter().filter(can_give).collect();
        let tally = &self.checkpoint.suites[suite].tally;

        let mut missing = Vec::new();
        for (slot, policy) in plan.slots(suite) {
            let most_from = |last: Origin| {
                let sure = |source: &&Source<T>| source.sure_games(manifest, suite, slot, self.retry_failed);
                givers.iter().filter(|source| source.origin <= last).map(sure).max().unwrap_or(0)
            };
            let has_left = tally.games_of(slot.0) < tally.games();
            missing.push(if has_left { 0 } else { manifest.games(suite) - most_from(Origin::Reused) });
            // Another run's games of a bot cannot stand in for the folder's own, since they may have gone otherwise.
            let restored = most_from(if plan.policies[policy].bot.is_some() { Origin::Own } else { Origin::Reused });
            let has_more = |own: &Source<T>| {
                own.stored(suite, slot).is_some_and(|(link, stored)| link.games.len() - link.skipped[stored] > restored)
            };
            if !plan.keep_games && self.own().any(has_more) {
                self.replays.insert(policy);
            }
        }
        // A policy that does not repeat itself plays again wherever another has a game to play, or to copy from elsewhere.
        let most = missing.iter().copied().max().unwrap_or(0);
        let is_mixed = self.sources.len() > 1 && self.erratic[suite].len() > 1;
        for &slot in self.erratic[suite].iter().filter(|&&slot| tally.games_of(slot.0) == tally.games()) {
            missing[slot] = if is_mixed { manifest.games(suite) - tally.games() } else { most };
        }
        missing
    }

    /// Refuses retries, gaps and replaying a bot when `keep_games = false`, since those need single rows.
    fn refuse_what_needs_rows(&mut self) -> Result<()> {
        let plan = self.plan();
        if plan.keep_games {
            return Ok(());
        }
        let replayed_bot = self.replays.iter().map(|&policy| &plan.policies[policy]).find(|spec| spec.bot.is_some());
        let action = if self.own().any(|own| own.run.checkpoint.has_gaps()) {
            "playing on from a partial merge".to_owned()
        } else if self.retry_failed && self.own().any(|own| own.run.failed_games() > 0) {
            "`--retry-failed`".to_owned()
        } else if let Some(bot) = replayed_bot {
            format!("pairing a new policy or baseline with the bot {}, which may not repeat itself,", quoted(&bot.name))
        } else {
            if !self.replays.is_empty() {
                self.notes.push(
                    "With `keep_games = false`, the stored policies play their games again, to be paired anew. \
                     Their tallies are kept until that is done, and the run cannot grow before."
                        .to_owned(),
                );
            }
            return Ok(());
        };
        Err(Error::input(format!("{}; play into another folder with `--out`", self.needs_rows(&action))))
    }

    fn needs_rows(&self, action: &str) -> String {
        format!("{action} needs single games, and {} has `keep_games = false`", self.folder.display())
    }
}
