//! The shards of one experiment: whether they belong together, and which games they have between them.

use std::collections::HashMap;

use super::RunView;
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::text::{first_few, grouped, quoted};
use crate::maze_task::MOST_PAIRED;
use crate::plan::diff::{self, PlanMapping};
use crate::plan::{GameSet, Plan, PolicySpec, Shard, Suite, SuiteId};
use crate::store::{Inventory, Manifest, Sample, SampledGame, StoredRun};

pub(crate) struct Shards {
    /// In the order of their numbers. There is at least one.
    pub(super) runs: Vec<RunView>,
    /// Of the whole experiment.
    pub manifest: Manifest,
    /// On the bots whose program on `PATH` is not the same in all.
    other_programs: Vec<String>,
}

/// Games that a bot played one way in a merged folder, and another way in a shard.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conflicts {
    /// The folder's result stays.
    pub kept: u64,
    /// The folder's was a failure, and the shard's is not.
    pub mended: u64,
}

impl Shards {
    /// Refuses folders that are no shards, or are repeated, or are of different experiments.
    pub fn new(folders: Vec<Inventory>) -> Result<Self> {
        let mut runs = Vec::from_iter(folders.into_iter().map(|folder| RunView::new(folder, |_| true)));
        if let Some(run) = runs.iter().find(|run| run.manifest().shard.is_none()) {
            let folder = run.folder().display();
            return Err(Error::input(format!("{folder} is not a shard; name folders played with `--shard I/N`")));
        }
        runs.sort_by_key(|run| shard_of(run).number);
        let Some(first) = runs.first() else { return Err(Error::input("name at least one shard")) };
        let mut manifest = Manifest::new(first.plan().clone(), None);
        manifest.luck.clone_from(&first.manifest().luck);
        for run in &runs[1..] {
            refuse_foreign(run, first)?;
            for (suite, theirs) in manifest.experiment.suites.iter_mut().zip(&run.plan().suites) {
                suite.games = suite.games.max(theirs.games);
            }
        }
        if let Some([one, other]) = runs.array_windows().find(|[a, b]| shard_of(a) == shard_of(b)) {
            let (shard, one, other) = (shard_of(one), one.folder().display(), other.folder().display());
            return Err(Error::input(format!("shard {shard} is repeated, in {one} and in {other}; name it once")));
        }
        let mut other_programs = Vec::new();
        for (index, policy) in manifest.experiment.policies.iter_mut().enumerate() {
            if let Some(warning) = compare_programs(&runs, index)? {
                // No one hash is true of all the merged games.
                policy.executable = None;
                other_programs.push(warning);
            }
        }
        Ok(Self { runs, manifest, other_programs })
    }

    /// Which shards are missing or unfinished, in words.
    pub fn shortfall(&self) -> Option<String> {
        let plan = &self.manifest.experiment;
        let is_missing =
            |shard: &Shard| self.runs.binary_search_by_key(&shard.number, |it| shard_of(it).number).is_err();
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

    /// The shard that was asked for more games than another, and the most that it plays of a suite.
    pub fn longest(&self) -> Option<(Shard, u64)> {
        let games = |run: &RunView| Vec::from_iter(run.plan().suites.iter().map(|suite| suite.games));
        let longest = self.runs.iter().max_by_key(|run| games(run).into_iter().max())?;
        self.runs.iter().find(|run| games(run) != games(longest))?;
        Some((shard_of(longest), games(longest).into_iter().max()?))
    }

    pub(super) fn warnings_on_bots(&self) -> Vec<String> {
        [self.other_programs.clone(), self.mixed_bots()].concat()
    }

    /// A warning on each bot that repeats itself in every shard, but plays some game otherwise in two of them.
    fn mixed_bots(&self) -> Vec<String> {
        let mixed = |policy: &PolicySpec| {
            let samples =
                self.runs.iter().filter_map(|run| Some((shard_of(run), run.manifest().sample_of(&policy.name)?)));
            let games = samples.clone().flat_map(|(shard, sample)| sample.games.iter().map(move |game| (shard, game)));
            let mut seen = HashMap::new();
            let (one, other) = games.filter(|(_, it)| !it.played.outcome.is_failure()).find_map(|(shard, it)| {
                let &mut (first, played) = seen.entry((&it.suite, it.game)).or_insert((shard, it.played));
                (played != it.played).then_some((first, shard))
            })?;
            samples.into_iter().all(|(_, sample)| sample.repeats || sample.steady).then(|| {
                format!(
                    "policy {} played the same game otherwise in shards {one} and {other}, so its results may mix two \
                     versions; name in `files` whatever else it reads, and play the shards again",
                    quoted(&policy.name)
                )
            })
        };
        self.manifest.experiment.policies.iter().filter_map(mixed).collect()
    }

    /// By suite, the games that they have between them.
    pub(super) fn games(&self) -> Vec<GameSet> {
        let plan = &self.manifest.experiment;
        let parts = |suite: SuiteId| self.runs.iter().map(move |run| (shard_of(run), run.tally(suite).games()));
        plan.suite_ids().map(|suite| GameSet::new(plan.suites[suite].repeats, parts(suite))).collect()
    }

    /// Refuses a folder that would lose a game if the shards were merged into it.
    pub(super) fn check_destination(&self, own: &Inventory) -> Result<()> {
        let (folder, plan, games) = (own.folder.display(), &self.manifest.experiment, self.games());
        if let Some(shard) = own.runs.first().and_then(|run| run.manifest.shard) {
            return Err(Error::input(format!("{folder} holds shard {shard}; choose another `--out`")));
        }
        for run in own.runs.iter().filter(|run| run.has_games()) {
            let mapping = PlanMapping::between(plan, run.plan());
            let is_covered =
                |(games, old): (&GameSet, &Option<SuiteId>)| old.is_none_or(|old| games.covers(&run.games(old)));
            let remedy = if let Some(change) = diff::changes(plan, run.plan()).first() {
                &format!(" ({change}); choose")
            } else if mapping.policies.iter().flatten().count() < run.plan().policies.len()
                || self.manifest.luck_revision() != run.manifest.luck_revision()
            {
                " (they are of another revision); choose"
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

fn shard_of(run: &RunView) -> Shard {
    run.manifest().share()
}

/// Refuses a folder in which a bot has played, where tallies alone cannot tell its games from those of the shards.
pub(crate) fn refuse_unmergeable_tallies(own: &Inventory) -> Result<()> {
    let is_unmergeable =
        |run: &StoredRun| run.has_games() && !run.plan().keep_games && run.plan().has_bot() && !run.checkpoint.merged;
    match own.runs.iter().any(is_unmergeable) {
        true => Err(Error::input(format!(
            "{} holds games that a bot played there; keeping them in a merge needs single games, \
             and it has `keep_games = false`; choose another `--out`",
            own.folder.display()
        ))),
        false => Ok(()),
    }
}

/// The bot's program, if that is looked up in `PATH`.
fn program_on_path(policy: &PolicySpec) -> Option<&str> {
    policy.bot.as_ref().map(|bot| bot.command[0].as_str()).filter(|word| !word.contains(std::path::is_separator))
}

/// Two machines seldom have the same build of an interpreter. That gets a warning if the policy's samples agree.
fn compare_programs(runs: &[RunView], policy: usize) -> Result<Option<String>> {
    let mut hashed = runs.iter().filter_map(|run| Some((run, run.plan().policies[policy].executable.as_ref()?)));
    let Some((first, hash)) = hashed.next() else { return Ok(None) };
    let (spec, mut warning) = (&first.plan().policies[policy], None);
    let Some(program) = program_on_path(spec) else { return Ok(None) };
    for (run, _) in hashed.filter(|(_, theirs)| *theirs != hash) {
        let (name, program, [one, other]) = (quoted(&spec.name), quoted(program), [first, run].map(RunView::folder));
        let (one, other) = (one.display(), other.display());
        let news =
            format!("policy {name}: the program {program} that was found on PATH differs between {one} and {other}");
        let [ours, theirs] = [first, run].map(|run| run.manifest().sample_of(&spec.name));
        if !ours.zip(theirs).is_some_and(|(ours, theirs)| agree(ours, theirs)) {
            return Err(Error::input(format!(
                "{news}, and their sampled games do not show that it plays alike; \
                 play one of these shards again with `--fresh`, where PATH leads to the other's program"
            )));
        }
        warning.get_or_insert(format!("{news}; they are merged, since the few games that both sampled go alike"));
    }
    Ok(warning)
}

/// Whether they have games in common, and all of those went alike.
fn agree(ours: &Sample, theirs: &Sample) -> bool {
    let compare = |game: &SampledGame| {
        let twin = theirs.games.iter().find(|it| it.suite == game.suite && it.game == game.game)?;
        Some(twin.played == game.played)
    };
    ours.games.iter().filter_map(compare).reduce(|all, one| all && one).unwrap_or(false)
}

fn refuse_foreign(run: &RunView, first: &RunView) -> Result<()> {
    let (share, first_share, plan) = (shard_of(run), shard_of(first), &mut run.plan().clone());
    // Those are for `compare_programs`.
    plan.policies.iter_mut().filter(|it| program_on_path(it).is_some()).for_each(|it| it.executable = None);
    let mut changes = diff::changes(plan, first.plan());
    if share.of != first_share.of {
        changes.push(format!("it is one of {} shards, not of {}", share.of, first_share.of));
    }
    let [was, now] = [first, run].map(|run| &run.plan().baseline);
    // So many policies are paired with the baseline alone, and these shards would have no pairs in common.
    if was != now && plan.suite_ids().any(|suite| plan.players(suite).len() > MOST_PAIRED) {
        changes.push(format!("`baseline` was {} and is now {}", quoted(was), quoted(now)));
    }
    let is_revised =
        |now: &PolicySpec| first.plan().policies.iter().any(|was| was.name == now.name && was.revision != now.revision);
    let has_other_luck = run.manifest().luck_revision() != first.manifest().luck_revision();
    if changes.is_empty() && (has_other_luck || plan.policies.iter().any(is_revised)) {
        let [folder, other] = [run, first].map(|run| shell_word(run.folder()));
        return Err(Error::input(format!(
            "{folder} has other revisions of the policies or of the luck values than {other}; \
             leave it out, or play it again with `lab run {other} --shard {share} --out {folder} --fresh`"
        )));
    }
    if changes.is_empty() && shared_part(plan) != shared_part(first.plan()) {
        changes.push("their suites or policies differ in number, name or order".to_owned());
    }
    if changes.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is foreign to {}: {}; leave it out, or play both from one experiment file",
        run.folder().display(),
        first.folder().display(),
        changes.join("; ")
    )))
}

/// The suites and policies, less all that may differ between shards of one experiment.
fn shared_part(plan: &Plan) -> (Vec<Suite>, Vec<PolicySpec>) {
    let suite = |suite: &Suite| Suite { games: 0, board: None, ..suite.clone() };
    let policy = |policy: &PolicySpec| PolicySpec {
        release: String::new(),
        folder: String::new(),
        defaulted: Default::default(),
        // `diff::changes` has compared the files, and knows which of them count.
        hashes: Default::default(),
        executable: None,
        outputs: Default::default(),
        kept: None,
        ..policy.clone()
    };
    (plan.suites.iter().map(suite).collect(), plan.policies.iter().map(policy).collect())
}
