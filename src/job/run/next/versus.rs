//! The verdict on each edited policy against its version before.
//!
//! Where both versions have the games, they are compared as they are. Otherwise the two meet in a run of their own,
//! which copies what games they have and plays the rest, the older one from its kept files. That is also how `until`
//! applies to this question, since each version stopped when its own questions were answered.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Earlier, Next, has_games_for, play_and_keep};
use crate::base::error::{Error, Result};
use crate::base::table::Format;
use crate::base::text::quoted;
use crate::engine::Control;
use crate::job::compare;
use crate::job::pass::ResumeOptions;
use crate::job::pass::recheck::Recheck;
use crate::job::report::Selection;
use crate::job::run::Request;
use crate::plan::{Plan, PolicyId, PolicySpec, SuiteId};
use crate::policy::Registry;
use crate::progress;
use crate::stats::{Comparison, Comparisons, Criteria};
use crate::store::{Inventory, Manifest, versions};

/// Writes the verdicts to the `version`, which is complete, and returns them if there are any.
pub(super) fn judge(
    next: &Next,
    version: &Inventory,
    request: &Request,
    registry: &Registry,
) -> Result<Option<Comparisons>> {
    let (plan, edited, Some(before)) = (version.runs[0].plan(), next.edited(), &next.before) else { return Ok(None) };
    let (mut rows, mut is_sequential): (Vec<Comparison>, _) = (Vec::new(), false);
    for &[new, old] in &edited {
        let (name, older) = (&plan.policies[new].name, &before.plan().policies[old]);
        let mut stored = compare::Request {
            runs: vec![next.folder.clone()],
            baseline_run: Some(before.run.folder.clone()),
            selection: Selection { baseline: Some(name.clone()), policies: vec![name.clone()], suites: Vec::new() },
            ..compare::Request::default()
        };
        if !has_all_games(plan, new, before, old) {
            match obstacle(before, old, request, registry)? {
                None => {
                    let plan = head_to_head(plan, new, older, &before.name, edited.len());
                    stored = compare::Request {
                        runs: vec![play(plan, version, before, request, registry)?],
                        ..Default::default()
                    };
                }
                Some(obstacle) => {
                    progress::warn(format!(
                        "{} of policy {} can play no more games: {obstacle}",
                        before.name,
                        quoted(name)
                    ));
                }
            }
        }
        match compare::compare(&stored) {
            Ok(compared) => {
                is_sequential |= compared.comparisons.criteria.is_sequential;
                for mut row in compared.comparisons.rows {
                    (row.policy, row.baseline) = (name.clone(), before.name.clone());
                    rows.push(row);
                }
            }
            Err(error) => {
                progress::warn(format!("policy {} has no verdict against {}: {error}", quoted(name), before.name))
            }
        }
    }
    if rows.is_empty() {
        return Ok(None);
    }
    rows.sort_by_key(|row| plan.find_suite(&row.suite).ok());
    let settings = HashSet::<String>::from_iter(plan.suites.iter().map(|suite| suite.boards.settings()));
    let verdicts =
        Comparisons::decide(rows, Criteria { is_sequential, ..plan.criteria() }, settings.len() == plan.suites.len());
    versions::write_verdicts(&next.folder, &verdicts.render(Format::Csv, false, false)).map(|()| Some(verdicts))
}

/// Whether the rows of the two versions answer the question as it is asked now.
fn has_all_games(plan: &Plan, new: PolicyId, before: &Earlier, old: PolicyId) -> bool {
    let (run, older) = (&before.run.runs[0], before.plan());
    let has_them = |suite: SuiteId| {
        older.suite_ids().any(|theirs| {
            plan.same_games(suite, older, theirs)
                && older.policies[old].plays(&older.suites[theirs])
                && run.tally(theirs).games() >= plan.suites[suite].games
        })
    };
    let has_rows = plan.keep_games && older.keep_games && !run.has_lost_its_rows();
    let is_alike = older.max_queries == plan.max_queries && (older.luck || !plan.luck);
    let mut suites = plan.suite_ids().filter(|&suite| plan.policies[new].plays(&plan.suites[suite]));
    plan.question.until.is_none() && has_rows && is_alike && suites.all(has_them)
}

/// What keeps the older policy from playing as it did.
fn obstacle(before: &Earlier, old: PolicyId, request: &Request, registry: &Registry) -> Result<Option<String>> {
    let (plan, spec) = (before.plan(), &before.plan().policies[old]);
    if let Some(file) = spec.files().changed() {
        return Ok(Some(format!("it has no copy of {} as that was", file.display())));
    }
    if let Err(error) = spec.factory(registry).and_then(|_| spec.program().map_or(Ok(()), |bot| bot.check())) {
        return Ok(Some(error.to_string()));
    }
    let alone = Plan { policies: vec![spec.clone()], ..plan.clone() };
    let recheck = Recheck::of(&alone, &before.run, false, Control::unwatched(request.threads))?;
    Ok(recheck.changed.into_iter().map(|(_, sign)| sign).chain(recheck.warnings).next())
}

/// The experiment with just the two. Since `rivalries` of them are corrected together, each stops at a stricter level.
fn head_to_head(plan: &Plan, new: PolicyId, older: &PolicySpec, version: &str, rivalries: usize) -> Plan {
    let named = |spec: &PolicySpec, name: String| PolicySpec {
        family: name.clone(),
        name,
        swept: Vec::new(),
        suites: None,
        ..spec.clone()
    };
    let (spec, baseline) = (&plan.policies[new], format!("{} ({version})", older.name));
    let policies = vec![named(older, baseline.clone()), named(spec, spec.name.clone())];
    let suites = plan.suites.iter().filter(|suite| spec.plays(suite)).cloned().collect();
    let confidence = if rivalries == 1 { plan.confidence } else { 1.0 - (1.0 - plan.confidence) / rivalries as f64 };
    Plan { baseline, confidence, suites, policies, ..plan.clone() }
}

/// Returns the run's folder.
fn play(plan: Plan, version: &Inventory, before: &Earlier, request: &Request, registry: &Registry) -> Result<PathBuf> {
    let name = &plan.policies[1].name;
    let [folder, last] = [version, &before.run].map(|run| versions::head_to_head(&run.folder, name));
    let last = Inventory::read(&last).ok();
    let donors = [version, &before.run].into_iter().chain(&last).filter(|run| has_games_for(&plan, run));
    let options = ResumeOptions { versions: donors.map(|run| run.folder.clone()).collect(), ..request.options.clone() };
    progress::note(format!("Now {} meets {}.", quoted(name), quoted(&plan.baseline)));
    let (request, earlier) = (Request { options, ..request.clone() }, [version.runs[0].plan(), before.plan()]);
    let mut manifest = Manifest::new(plan, None);
    manifest.keep_luck_of(&version.runs[0].manifest);
    let published = play_and_keep(&request, manifest, &folder, &earlier, registry)?;
    if published.run.manifest().complete { Ok(folder) } else { Err(Error::interrupted()) }
}
