//! How an experiment may differ from the one that its folder holds.

use std::collections::BTreeSet;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::fs::{self, shell_word};
use crate::base::text::{counted, first_few, grouped, quoted};
use crate::plan::Plan;
use crate::plan::diff::{self, PlanMapping};
use crate::store::{Inventory, Manifest, SHARDS, StoredRun};

/// Refuses to mix the run's games with those of a different experiment. The remedies depend on whether it `is_lab_run`.
pub(crate) fn refuse_changes(manifest: &Manifest, run: &StoredRun, is_lab_run: bool) -> Result<()> {
    let mut changes = diff::changes(&manifest.experiment, run.plan());
    if manifest.shard != run.manifest.shard {
        let part =
            |manifest: &Manifest| manifest.shard.map_or("all games".to_owned(), |shard| format!("shard {shard}"));
        changes.insert(0, format!("it holds {}, not {}", part(&run.manifest), part(manifest)));
    }
    if changes.is_empty() {
        return Ok(());
    }
    let reuse = format!(" --reuse {}", shell_word(&run.folder));
    let (reuse, gain) = match is_lab_run && run.plan().keep_games {
        true => (reuse.as_str(), ", which copies the games that still apply"),
        false => ("", ""),
    };
    let discard = if is_lab_run { " To discard them, add `--fresh`." } else { "" };
    Err(Error::input(format!(
        "{} holds the games of a different experiment:\n  {}\nTo keep them, add `--out NEW_FOLDER{reuse}`{gain}.{discard}",
        run.folder.display(),
        first_few(changes, 10).join("\n  ")
    )))
}

/// Takes on the folder's defaults and revisions, and raises `games` wherever more than that are stored. Says where.
pub(crate) fn keep_stored_games(manifest: &mut Manifest, folder: &Inventory) -> Option<String> {
    let stored = &folder.runs.first()?.manifest;
    manifest.keep_luck_of(stored);
    let plan = &mut manifest.experiment;
    diff::inherit(plan, &stored.experiment);
    let kept_until = keep_until(plan, &folder.runs[0]);
    if diff::stops_alike(plan, &stored.experiment) {
        for (suite, stored) in plan.suites.iter_mut().zip(&stored.experiment.suites) {
            suite.stopped_at = stored.stopped_at;
        }
    }
    let asked: Vec<u64> = plan.suites.iter().map(|suite| suite.games).collect();
    for run in &folder.runs {
        let mapping = PlanMapping::between(plan, run.plan());
        for (suite, old) in plan.suites.iter_mut().zip(mapping.suites) {
            let Some(old) = old.filter(|&old| run.games(old).end() > suite.games) else { continue };
            let is_finished = run.tally(old).games() == run.manifest.games(old);
            suite.games = if is_finished { run.plan().suites[old].goal() } else { run.games(old).end() };
        }
    }
    let mut raised = plan.suites.iter().zip(asked).filter(|(suite, asked)| suite.games > *asked);
    let Some((suite, asked)) = raised.next() else { return kept_until };
    let others = match raised.count() as u64 {
        0 => String::new(),
        others => format!(" The same goes for {}.", counted(others, "other suite")),
    };
    let (name, stored, asked) = (quoted(&suite.name), grouped(suite.games), grouped(asked));
    let mut note = format!(
        "Suite {name} has {stored} games already, more than the {asked} asked for, and keeps them all.{others}"
    );
    // An interrupt may have cut a round short, and a complete run must weigh its boards equally.
    for suite in plan.suites.iter_mut().filter(|suite| !suite.games.is_multiple_of(suite.round())) {
        suite.games = suite.games.next_multiple_of(suite.round());
        note += &format!(" Suite {} plays on to {}, a whole round.", quoted(&suite.name), grouped(suite.games));
    }
    Some(kept_until.map_or(note.clone(), |until| format!("{until} {note}")))
}

/// Takes on the revisions of the run's other parts, or they could not be merged: the shards beside or under `folder`, and
/// the run that holds those.
pub(crate) fn match_other_parts(manifest: &mut Manifest, folder: &Path) {
    let home = manifest.shard.and(folder.parent()).map_or(folder.join(SHARDS), |home| Path::new(".").join(home));
    let beside = BTreeSet::from_iter(fs::entries(&home)).into_iter().filter_map(|it| Manifest::read(&it).ok());
    let shards =
        beside.filter(|it| it.shard.is_some_and(|theirs| manifest.shard.is_none_or(|ours| ours.of == theirs.of)));
    let whole = home.parent().filter(|_| home.ends_with(SHARDS)).and_then(|run| Manifest::read(run).ok());
    let is_alike = |other: &Manifest| diff::changes(&manifest.experiment, &other.experiment).is_empty();
    if let Some(other) = whole.into_iter().chain(shards).find(is_alike) {
        manifest.keep_luck_of(&other);
    }
}

/// A count of games that a stopping rule chose has only sequential statistics. So the rule stays, though the
/// experiment has none, until that asks for more games of every suite. Says so.
fn keep_until(plan: &mut Plan, run: &StoredRun) -> Option<String> {
    let stored = &run.plan().question;
    let until = stored.until.filter(|_| plan.question.until.is_none())?;
    let mut suites = plan.suites.iter().zip(PlanMapping::between(plan, run.plan()).suites);
    let has_enough = suites.any(|(suite, old)| old.is_some_and(|old| run.tally(old).games() >= suite.games));
    has_enough.then(|| {
        (plan.question.until, plan.question.margin) = (Some(until), plan.question.margin.or(stored.margin));
        format!(
            "The stored games were played until `{}`, and that still holds; to end it, give every suite more games than it has.",
            until.name()
        )
    })
}
