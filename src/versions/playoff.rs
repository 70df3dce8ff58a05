//! `lab run --playoff`: the stored versions of `--next` play each other until one is the best.

use std::collections::HashSet;

use super::version::Version;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::base::streams::Streams;
use crate::base::text::quoted;
use crate::plan::diff::changed_conditions;
use crate::plan::{Plan, PolicySpec, Question};
use crate::publish::Reporter;
use crate::report::Findings;
use crate::run::folder::{kept, newcomers};
use crate::run::{self, Destination, Finished, FolderLock, Manifest, Request, Task, default_folder};
use crate::stats::Until;

const FOLDER: &str = "playoff";
/// A playoff keeps to the input files that no version has played, if there are this many.
const FEWEST_FILES: usize = 10;

pub(crate) struct Playoff<T: Task> {
    pub destination: Destination<T>,
    /// The plans of the versions, whose copies of files the playoff takes.
    versions: Vec<Plan>,
}

impl<T: Task> Playoff<T> {
    /// `file` is the experiment as its file has it. This changes nothing, but the versions play a few games again.
    pub fn find(task: &T, request: &Request, file: Plan, control: Control) -> Result<Self> {
        let root = request.out.clone().unwrap_or_else(|| default_folder(&request.experiment));
        let found = newcomers(&root)?;
        // A policy that was never edited is a yardstick, and no version of anything.
        let has_versions = |name: &&String| found.iter().filter(|version| version.policies.contains(name)).count() > 1;
        let mut policies: Vec<PolicySpec> = Vec::new();
        let mut versions = Vec::new();
        for newcomers in &found {
            let Some(version) = Version::<T>::read(newcomers.number, &newcomers.folder)? else { continue };
            for name in newcomers.policies.iter().filter(has_versions) {
                let Some(policy) = version.policy_named(name) else { continue };
                let name = format!("{name} ({})", version.name());
                let spec = &version.plan().policies[policy];
                let is_same = |other: &&PolicySpec| {
                    changed_conditions(spec, other).is_empty() && spec.differences(other).is_empty()
                };
                if let Some(obstacle) = version.obstacle(task, policy, None, control)? {
                    control.warn(format!(
                        "the playoff leaves out {}, which can play no more games: {obstacle}",
                        quoted(&name)
                    ));
                } else if let Some(twin) = policies.iter().find(is_same) {
                    control.note(format!("{name} is the same as {}, which plays for both.", twin.name));
                } else {
                    policies.push(PolicySpec { family: name.clone(), name, swept: Vec::new(), ..spec.clone() });
                }
            }
            versions.push(version.plan().clone());
        }
        if policies.len() < 2 {
            return Err(Error::input(format!(
                "{} has no two versions that can play each other; after each edit, store one with `lab run {} --next`",
                root.display(),
                shell_word(&request.experiment)
            )));
        }
        let plan = plan(file, policies, &versions, request, control)?;
        let destination = Destination {
            options: request.options.clone(),
            ..Destination::new(Manifest::new(plan, None), &root.join(FOLDER))
        };
        Ok(Self { destination, versions })
    }

    pub fn play(self, task: &T, reporter: &Reporter, control: Control) -> Result<Finished<T, Findings>> {
        let Self { destination, versions } = self;
        let lock = FolderLock::take(&destination.folder)?;
        kept::keep(&destination.manifest.experiment, lock.folder()?, &Vec::from_iter(&versions))?;
        drop(lock);
        run::play(task, destination, reporter, control)
    }
}

/// The experiment's suites that all the `policies` play, under a seed of the playoff's own.
fn plan(
    file: Plan,
    mut policies: Vec<PolicySpec>,
    versions: &[Plan],
    request: &Request,
    control: Control,
) -> Result<Plan> {
    let mut suites = file.suites.clone();
    suites.retain(|suite| policies.iter().all(|policy| policy.plays(suite)));
    if suites.is_empty() {
        return Err(Error::input("no suite is played by all the versions; give them one in common"));
    }
    let seen = seen_inputs(versions);
    for suite in &mut suites {
        let Some(mut inputs) = suite.inputs().cloned() else { continue };
        inputs.files.retain(|(name, _)| !seen.contains(name));
        if inputs.files.len() >= FEWEST_FILES {
            *suite = suite.with_inputs(inputs);
        } else {
            control.warn(format!(
                "the versions have played nearly all the files of suite {}, so only the playoff's seeds are new. \
                 Edits that suit just those files are favoured; add new files for a fair test",
                quoted(&suite.name)
            ));
        }
    }
    for policy in &mut policies {
        policy.suites = None;
    }
    let question = Question { until: Some(Until::Best), ..file.question.clone() };
    let plan = Plan { baseline: policies[0].name.clone(), question, suites, policies, ..file };
    let mut plan = plan.overridden(&request.overrides)?;
    // The edits were chosen in view of the versions' games, so those would favour them.
    plan.seed = Streams::new("playoff", plan.seed, "").seed(0) >> 1;
    Ok(plan)
}

/// The input files that these plans may have played.
fn seen_inputs(versions: &[Plan]) -> HashSet<String> {
    let mut seen = HashSet::new();
    for plan in versions {
        for suite in plan.suite_ids().filter(|&suite| plan.suites[suite].inputs().is_some()) {
            let seeder = plan.seeder(suite);
            seen.extend((0..plan.suites[suite].games).filter_map(|game| seeder.input(game).map(str::to_owned)));
        }
    }
    seen
}
