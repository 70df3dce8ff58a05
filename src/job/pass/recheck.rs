//! What hashes cannot show: that a bot depends on a file that nobody named, or on the games that it played before.
//!
//! After a run, a sample of each bot's games is played again, and the manifest records whether it repeats itself. Before
//! its games are built on, the sample is played once more. A bot that used to repeat itself and now departs has changed.

use super::RunPass;
use super::sample::{self, Retried, Trial};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::outcome::Outcome;
use crate::base::text::quoted;
use crate::engine::Control;
use crate::plan::diff::PlanMapping;
use crate::plan::{Plan, PolicyId, PolicySpec};
use crate::resume::{RunView, WorkPlan};
use crate::store::{Inventory, Manifest, Sample, SampledGame};

/// What the samples of one stored run show, of the bots that a plan shares with it.
#[derive(Default)]
pub(crate) struct Recheck {
    /// The plan's bots that have changed, each with a clause that says how that shows.
    pub changed: Vec<(PolicyId, String)>,
    /// Of the others, in the plan's names.
    pub samples: Vec<Sample>,
    pub warnings: Vec<String>,
}

impl Recheck {
    /// For building on the stored games, which under another seed or cap no bot does.
    pub fn of(plan: &Plan, stored: &Inventory, with_failures: bool, control: Control) -> Result<Self> {
        match stored.runs.first().is_some_and(|run| has_same_seed_and_cap(plan, run.plan())) {
            true => Self::at_stored_settings(plan, stored, with_failures, control),
            false => Ok(Self::default()),
        }
    }

    /// Failed games count only `with_failures`: mending them is what `--retry-failed` is for.
    pub fn at_stored_settings(plan: &Plan, stored: &Inventory, with_failures: bool, control: Control) -> Result<Self> {
        let mut recheck = Self::default();
        let Some(old) = stored.runs.first().map(|run| run.plan()).filter(|_| plan.has_bot()) else {
            return Ok(recheck);
        };
        if !stored.has_games() {
            return Ok(recheck);
        }
        let (run, mapping) = (RunView::new(stored.clone(), |_| false), PlanMapping::between(plan, old));
        let (mut trials, mut records) = (Vec::new(), Vec::new());
        for (policy, spec) in plan.policy_ids().zip(&plan.policies) {
            let Some((older, bot)) = mapping.policies[policy].zip(spec.program()) else { continue };
            let record = run.manifest().sample_of(&old.policies[older].name);
            let mut games = match record {
                Some(record) => record.games.clone(),
                None if old.keep_games => sample::from_rows(&run, older, false)?,
                None => continue,
            };
            // Without a record, nothing says that a failure among other games would recur.
            if !with_failures || (record.is_none() && games.iter().any(|game| !game.played.outcome.is_failure())) {
                games.retain(|game| !game.played.outcome.is_failure());
            }
            // A bot whose files have changed is refused for that, if it has to play.
            if spec.files().changed().is_some() {
                games.clear();
            }
            trials.push(Trial::new(policy, bot, old, games));
            records.push(record);
        }
        sample::replay(&mut trials, control)?;
        for (trial, record) in trials.iter().zip(records) {
            let spec = &plan.policies[trial.policy];
            recheck.warnings.extend(trial.error.iter().map(|error| unchecked(spec, error)));
            let repeats = record.filter(|record| !record.steady).map(|record| record.repeats);
            match departure(trial, repeats).filter(|_| trial.error.is_none()) {
                Some(game) => {
                    recheck.changed.push((trial.policy, format!("it no longer plays {} as it did", game.name())))
                }
                None => recheck.samples.extend(record.and_then(|record| renamed(record, spec, plan, old, &mapping))),
            }
        }
        Ok(recheck)
    }
}

fn has_same_seed_and_cap(plan: &Plan, old: &Plan) -> bool {
    (old.seed, old.max_queries) == (plan.seed, plan.max_queries)
}

/// The game that shows that the bot has changed, given whether it is known to have repeated itself.
fn departure(trial: &Trial, repeats: Option<bool>) -> Option<&Retried> {
    let counts = |game: &&Retried| repeats.unwrap_or(game.was_failed() || !trial.is_erratic());
    trial.breakage().or(trial.games.iter().filter(counts).find(|game| game.departs()))
}

fn renamed(record: &Sample, spec: &PolicySpec, plan: &Plan, old: &Plan, mapping: &PlanMapping) -> Option<Sample> {
    let rename = |game: &SampledGame| {
        let older = old.find_suite(&game.suite).ok()?;
        let suite = mapping.suites.iter().position(|&suite| suite == Some(older))?;
        Some(SampledGame { suite: plan.suites[suite].name.clone(), ..game.clone() })
    };
    let games = record.games.iter().map(rename).collect::<Option<_>>()?;
    has_same_seed_and_cap(plan, old).then(|| Sample { policy: spec.name.clone(), games, ..*record })
}

fn unchecked(spec: &PolicySpec, error: &Error) -> String {
    format!("the games of policy {} could not be checked by playing a few again: {error}", quoted(&spec.name))
}

pub(crate) const UNNAMED_FILE: &str = "name in `files` whatever else it reads, such as its modules";

/// Takes the bots that have changed out of a run that is to be reused.
pub(super) fn screen_reused(
    plan: &Plan,
    other: &mut Inventory,
    with_failures: bool,
    control: Control,
) -> Result<Recheck> {
    let mut recheck = Recheck::of(plan, other, with_failures, control)?;
    for (policy, sign) in &recheck.changed {
        for run in &mut other.runs {
            if let Some(older) = PlanMapping::between(plan, run.plan()).policies[*policy] {
                // No policy has this revision, so none gets these games.
                run.manifest.experiment.policies[older].revision = 0;
            }
        }
        let name = quoted(&plan.policies[*policy].name);
        recheck
            .warnings
            .push(format!("policy {name} has changed, so it plays all its games again: {sign}; {UNNAMED_FILE}"));
    }
    Ok(recheck)
}

/// Refuses to go on with a folder whose bots have changed, and hands the work what is known of those that have not.
pub(super) fn settle(work: &mut WorkPlan, own: &Inventory, reused: Recheck, control: Control) -> Result<()> {
    let is_own = own.runs.first().is_some_and(|run| run.plan() == work.plan());
    if work.manifest.is_reopened && is_own && work.games_to_play() == 0 && work.sources.len() == 1 {
        // Only the report is wanted, for which no bot has to be at hand.
        work.manifest.samples.clone_from(&own.runs[0].manifest.samples);
        return Ok(());
    }
    let recheck = Recheck::of(work.plan(), own, false, control)?;
    if let Some((policy, sign)) = recheck.changed.first() {
        let spec = &work.plan().policies[*policy];
        let state = if spec.is_persistent() { ", or it carries state from game to game" } else { "" };
        return Err(Error::input(format!(
            "{} holds the games of another version of policy {}: {sign}. Something that it reads has changed{state}; \
             put that back, or add `--out NEW_FOLDER{}` to keep those games, or `--fresh` to discard them",
            work.folder.display(),
            quoted(&spec.name),
            if work.plan().keep_games {
                format!(" --reuse {}", crate::base::fs::shell_word(&work.folder))
            } else {
                String::new()
            },
        )));
    }
    work.warnings.extend(recheck.warnings.into_iter().chain(reused.warnings));
    let mut given = std::mem::replace(&mut work.manifest.samples, recheck.samples);
    // A folder's own may be of another seed than it is now asked for.
    given.retain(|_| !work.manifest.is_reopened);
    for sample in reused.samples.into_iter().chain(given) {
        if work.manifest.sample_of(&sample.policy).is_none() {
            work.manifest.samples.push(sample);
        }
    }
    Ok(())
}

impl RunPass {
    /// Samples the bots that have just played, for the manifest of a complete run. Returns the warnings.
    pub fn sample_bots(&self, run: &mut RunView, is_version: bool, control: Control) -> Result<Vec<String>> {
        let plan = self.work.plan();
        let has_played = |policy: PolicyId| run.manifest().complete && self.work.pending().any(|it| it.1 == policy);
        let (due, others): (Vec<PolicyId>, _) = bots(plan).partition(|&policy| has_played(policy));
        let (samples, mut warnings) = match take_samples(plan, &due, Some(&*run), is_version, control) {
            // Every game is stored, and without a sample the rows are checked next time.
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Vec::new()),
            taken => taken?,
        };
        for spec in others.into_iter().map(|policy| &plan.policies[policy]).filter(|spec| spec.is_persistent()) {
            let name = quoted(&spec.name);
            let is_suspect = run.manifest().sample_of(&spec.name).is_some_and(|sample| !sample.repeats);
            warnings.extend(
                is_suspect.then(|| format!("policy {name} did not repeat its games in a fresh process; {RESET}")),
            );
        }
        let stored = &mut run.inventory_mut().runs[0].manifest.samples;
        stored.retain(|old| samples.iter().all(|new| new.policy != old.policy));
        stored.extend(samples);
        Ok(warnings)
    }
}

/// The warnings on the persistent bots of an experiment that was played in memory.
pub(crate) fn check_persistent_bots(plan: &Plan, control: Control) -> Result<Vec<String>> {
    let due = Vec::from_iter(bots(plan).filter(|&policy| plan.policies[policy].is_persistent()));
    take_samples(plan, &due, None, false, control).map(|(_, warnings)| warnings)
}

/// A warning on each bot that may not be able to play from the run's copies of its files.
pub(crate) fn try_copies(manifest: &Manifest, control: Control) -> Result<Vec<String>> {
    let plan = &manifest.experiment;
    let trial = |policy: PolicyId| {
        let (spec, is_finished) = (&plan.policies[policy], |game: &&SampledGame| !game.played.outcome.is_failure());
        let game = manifest.sample_of(&spec.name)?.games.iter().find(is_finished)?;
        Some(Trial::new(policy, spec.on_copies()?.program()?, plan, vec![game.clone()]))
    };
    let mut trials = Vec::from_iter(bots(plan).filter_map(trial));
    sample::replay(&mut trials, control)?;
    let warning = |trial: &Trial| {
        let name = quoted(&plan.policies[trial.policy].name);
        format!(
            "policy {name} cannot play from the copies of its files, so an edit will be the end of this version; {UNNAMED_FILE}"
        )
    };
    let past_copies = |spec: &PolicySpec| {
        let word = spec.arguments_past_copies().find(|word| spec.hashes.keys().any(|file| file != *word))?;
        Some(format!(
            "policy {} is given {}, which leads past the copies of its files, so an edit may be the end of this version; \
             write that path from the experiment's folder",
            quoted(&spec.name),
            quoted(word)
        ))
    };
    let broken = trials.iter().filter(|trial| trial.error.is_some() || trial.breakage().is_some());
    Ok(broken.map(warning).chain(plan.policies.iter().filter_map(past_copies)).collect())
}

fn bots(plan: &Plan) -> impl Iterator<Item = PolicyId> {
    plan.policy_ids().filter(|&policy| plan.policies[policy].bot.is_some())
}

const RESET: &str = "start each game afresh, and take all randomness from its seed";

fn take_samples(
    plan: &Plan,
    policies: &[PolicyId],
    run: Option<&RunView>,
    is_version: bool,
    control: Control,
) -> Result<(Vec<Sample>, Vec<String>)> {
    let rows = run.filter(|_| plan.keep_games);
    // Shards have no stored game in common, by which a merge could tell that their bots are the same.
    let (mut trials, plays_anew) = (Vec::new(), rows.is_none_or(|run| run.manifest().shard.is_some()));
    for &policy in policies {
        let mut games = if plays_anew { sample::unplayed(plan, policy) } else { Vec::new() };
        // Any failure of a persistent bot may come of the games before it.
        let is_persistent = plan.policies[policy].is_persistent();
        match rows {
            Some(run) => games.extend(sample::from_rows(run, policy, is_persistent)?),
            None => games.extend(run.filter(|_| is_persistent).and_then(|it| sample::failure_from_tallies(it, policy))),
        }
        let bot = plan.policies[policy].program().filter(|_| !games.is_empty());
        trials.extend(bot.map(|bot| Trial::new(policy, bot, plan, games)));
    }
    if plays_anew {
        sample::play_first(&mut trials, control)?;
    }
    if !trials.is_empty() {
        sample::wait_for_next_second(control)?;
    }
    sample::replay(&mut trials, control)?;

    let again = match is_version {
        true => "Give the same command again to play them into a new version",
        false => "Play them again with `--fresh`",
    };
    let (mut samples, mut warnings) = (Vec::new(), Vec::new());
    // An edit since the last game harms no result, but it voids the trial.
    for trial in trials.iter().filter(|trial| plan.policies[trial.policy].files().changed().is_none()) {
        let spec = &plan.policies[trial.policy];
        if let Some(error) = &trial.error {
            warnings.push(unchecked(spec, error));
            continue;
        }
        let departed = trial.games.iter().find(|game| game.departs() && !game.was_failed());
        let (name, is_erratic, is_persistent) = (quoted(&spec.name), trial.is_erratic(), spec.is_persistent());
        warnings.extend(departed.map(Retried::name).and_then(|game| match (is_persistent, is_erratic) {
            (true, false) => Some(format!(
                "policy {name} carries state from one game to the next: a fresh process plays {game} otherwise. \
                 Its results depend on the threads, and its intervals are not to be trusted; {RESET}"
            )),
            (true, true) => Some(format!(
                "policy {name} does not repeat itself, as in {game}, so it may also carry state between games unseen; {RESET}"
            )),
            (false, false) => Some(format!(
                "policy {name} now plays {game} otherwise, so something that it reads changed during the run, and its \
                 results may mix two versions. {again}, and {UNNAMED_FILE}"
            )),
            (false, true) => None,
        }));
        let mended = trial.games.iter().find(|game| game.is_mended());
        warnings.extend(mended.filter(|_| is_persistent && departed.is_none()).map(|game| {
            format!(
                "policy {name} failed {}, but a fresh process does not, so it may carry state from one game to the next. \
                 Its failures then depend on the threads; {RESET}",
                game.name()
            )
        }));
        warnings.extend(trial.blemish.iter().filter(|_| is_persistent).map(|it| format!("policy {name}: {it}")));
        let repeats = !is_erratic && departed.is_none() && mended.is_none();
        let steady = !repeats && !is_erratic && (departed.is_none() || !is_persistent);
        // A timeout would take as long again at every check.
        let is_quick = |game: &Retried| game.stored.played.outcome != Outcome::Timeout;
        let games = trial.games.iter().filter(|game| is_quick(game) || !trial.games.iter().any(is_quick));
        let games = games.filter(|game| !game.was_failed() || game.recurs());
        samples.push(Sample {
            policy: spec.name.clone(),
            repeats,
            steady,
            games: games.map(|game| game.stored.clone()).collect(),
        });
    }
    Ok((samples, warnings))
}
