//! How an experiment may differ from the one that its folder holds.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::text::{counted, first_few, grouped, quoted};
use crate::plan::Plan;
use crate::plan::diff::{self, PlanMapping};
use crate::run::Task;
use crate::run::folder::{Inventory, Manifest, RowsFile, StoredRun};
use crate::stats::Scoresheet;

/// Refuses to mix the run's games with those of a different experiment.
/// With `is_lab_run`, the error also suggests `--reuse` and `--fresh`, which other commands lack.
pub(crate) fn refuse_changes<T: Task>(manifest: &Manifest, run: &StoredRun<T>, is_lab_run: bool) -> Result<()> {
    let mut changes = diff::changes(&manifest.experiment, run.plan());
    if manifest.shard != run.manifest.shard {
        let part =
            |manifest: &Manifest| manifest.shard.map_or("all games".to_owned(), |shard| format!("shard {shard}"));
        changes.insert(0, format!("it holds {}, not {}", part(&run.manifest), part(manifest)));
    }
    if let Some((now, was)) = manifest.luck.as_ref().zip(run.manifest.luck.as_ref())
        && now.revision != was.revision
    {
        changes.push(format!(
            "its luck was measured by revision {}, which lab {} has, and this lab has revision {}",
            was.revision, was.release, now.revision
        ));
    }
    if changes.is_empty() { Ok(()) } else { Err(refusal(&run.folder, run.plan(), changes, is_lab_run)) }
}

/// The error for a folder whose games were played under `stored`, and cannot be built on because of these `changes`.
pub(crate) fn refusal(folder: &Path, stored: &Plan, changes: Vec<String>, is_lab_run: bool) -> Error {
    let mut remedy = "To keep them, add `--out NEW_FOLDER".to_owned();
    if is_lab_run && stored.keep_games && RowsFile::in_folder(folder).is_some() {
        remedy += &format!(" --reuse {}`, which copies the games that still apply.", shell_word(folder));
    } else {
        remedy += "`.";
    }
    if is_lab_run {
        remedy += " To discard them, add `--fresh`.";
    }
    let changes = first_few(changes, 10).join("\n  ");
    Error::input(format!("{} holds the games of a different experiment:\n  {changes}\n{remedy}", folder.display()))
}

/// Changes the manifest's plan so that no stored game is dropped. It raises a suite's `games` if more are stored, and
/// keeps the stored `until` and the games at which that stopped each suite. It returns a note for the user.
pub(crate) fn keep_stored_games<T: Task>(manifest: &mut Manifest, folder: &Inventory<T>) -> Option<String> {
    let stored = &folder.runs.first()?.manifest;
    let plan = &mut manifest.experiment;
    let kept_until = keep_until(plan, &folder.runs[0]);
    if diff::stops_alike(plan, &stored.experiment) && diff::knocks_out_alike(plan, &stored.experiment) {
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
    let name = quoted(&suite.name);
    let stored = grouped(suite.games);
    let asked = grouped(asked);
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

/// Carries the stored `until` over to an experiment that has none, and returns a note if it did. Only asking for more
/// games of every suite drops it, since fixed-size statistics are wrong for a sample that the stopping rule ended.
fn keep_until<T: Task>(plan: &mut Plan, run: &StoredRun<T>) -> Option<String> {
    let stored = &run.plan().question;
    if plan.question.until.is_some() {
        return None;
    }
    let until = stored.until?;
    let mut suites = plan.suites.iter().zip(PlanMapping::between(plan, run.plan()).suites);
    let has_enough = suites.any(|(suite, old)| old.is_some_and(|old| run.tally(old).games() >= suite.games));
    if !has_enough {
        return None;
    }
    plan.question.until = Some(until);
    plan.question.inherit_margin(stored);
    Some(format!(
        "The stored games were played until `{}`, and that still holds; to end it, give every suite more games than it has.",
        until.name()
    ))
}
