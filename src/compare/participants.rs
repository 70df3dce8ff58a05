//! Which runs and policies take part in a comparison, and what each is called.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::fs::is_same_place;
use crate::base::text::{quoted, suggest};
use crate::maze_task::{MazeRun, MazeTask};
use crate::plan::{Plan, PolicyId, PolicySpec, Suite};
use crate::report::Selection;
use crate::run::folder::Inventory;

pub(super) struct Participants {
    pub runs: Vec<Run>,
    /// The run that has the baseline.
    pub base: usize,
    pub baseline: PolicyId,
    selection: Selection,
}

pub(super) struct Run {
    pub stored: MazeRun,
    /// A name for the run that no other run has.
    pub label: String,
    /// It is false for a run that only `--baseline-run` names, whose other policies are not compared.
    is_listed: bool,
}

impl Participants {
    pub fn gather(folders: &[PathBuf], baseline_run: Option<&Path>, selection: &Selection) -> Result<Self> {
        let mut all: Vec<&Path> = folders.iter().map(PathBuf::as_path).collect();
        let named_base = baseline_run.map(|wanted| {
            let listed = all.iter().position(|folder| is_same_place(folder, wanted));
            let labelled = || labels(&all).iter().position(|label| Path::new(label) == wanted && !wanted.exists());
            listed.or_else(labelled).unwrap_or_else(|| {
                all.push(wanted);
                all.len() - 1
            })
        });
        let open = |(index, label): (usize, String)| {
            let stored = Inventory::<MazeTask>::read(all[index])?;
            let baseline = selection.baseline.as_ref().unwrap_or(&stored.runs[0].plan().baseline).clone();
            let stored = MazeRun::new(stored, |policy| policy.name == baseline || selection.names(policy));
            Ok(Run { stored, label, is_listed: index < folders.len() })
        };
        let runs: Vec<Run> = labels(&all).into_iter().enumerate().map(open).collect::<Result<_>>()?;

        let plans = || runs.iter().map(|run| run.stored.plan());
        let selection = selection.spelled_as_in(&Vec::from_iter(plans()));
        let suites = plans().flat_map(|plan| &plan.suites).map(|suite| [suite.name.as_str(), &suite.family]);
        check_known("suite", &selection.suites, suites.flatten().collect())?;
        let policies = plans().flat_map(|plan| &plan.policies);
        let names_and_families = policies.clone().flat_map(|policy| [policy.name.as_str(), &policy.family]);
        check_known("policy", &selection.policies, names_and_families.collect())?;
        check_known("policy", selection.baseline.as_slice(), policies.map(|policy| policy.name.as_str()).collect())?;

        let name = |plan: &Plan| selection.baseline.clone().unwrap_or_else(|| plan.baseline.clone());
        let base = named_base.or_else(|| plans().position(|plan| plan.find_policy(&name(plan)).is_ok())).unwrap_or(0);
        let plan = runs[base].stored.plan();
        let baseline = plan.find_policy(&name(plan)).map_err(|error| error.within(all[base].display()))?;
        Ok(Self { runs, base, baseline, selection })
    }

    pub fn base(&self) -> &MazeRun {
        &self.runs[self.base].stored
    }

    /// Warns of runs whose luck or baseline policy is of another revision, since the names alone would not show that.
    pub fn revision_warnings(&self) -> Vec<String> {
        let base = self.base();
        let base_label = &self.runs[self.base].label;
        let mut warnings = Vec::new();
        let baseline = &base.plan().policies[self.baseline];
        for Run { stored, label, .. } in &self.runs {
            let luck = base.manifest().luck_revision().zip(stored.manifest().luck_revision());
            if let Some((ours, theirs)) = luck
                && ours != theirs
            {
                warnings.push(format!(
                    "{base_label} measures luck by revision {ours} and {label} by revision {theirs}; \
                     adjusted differences between them are still unbiased, but less precise"
                ));
            }
            let is_namesake = |policy: &&PolicySpec| policy.name == baseline.name && policy.kind == baseline.kind;
            if let Some(namesake) = stored.plan().policies.iter().find(is_namesake)
                && namesake.revision != baseline.revision
                && namesake.bot.is_none()
            {
                let name = quoted(&namesake.name);
                let (ours, theirs) = (baseline.revision, namesake.revision);
                warnings.push(format!(
                    "policy {name} is of revision {ours} in {base_label}, and of revision {theirs} in {label}"
                ));
            }
        }
        warnings
    }

    pub fn baseline_name(&self) -> String {
        self.name(self.base, self.baseline)
    }

    /// A policy's name, with its run where another run has a policy of that name.
    pub fn name(&self, run: usize, policy: PolicyId) -> String {
        let name = &self.spec(run, policy).name;
        let has_it = |run: &&Run| run.stored.plan().policies.iter().any(|policy| policy.name == *name);
        match self.runs.iter().filter(has_it).count() {
            1 => name.clone(),
            _ => format!("{name} ({})", self.runs[run].label),
        }
    }

    /// Whether a policy is to be compared with the baseline.
    pub fn wants_policy(&self, run: usize, policy: PolicyId) -> bool {
        let spec = self.spec(run, policy);
        self.runs[run].is_listed
            && (run, policy) != (self.base, self.baseline)
            && is_chosen(&self.selection.policies, [&spec.name, &spec.family])
    }

    /// The policies that would be compared, had they caught up with the others of their run.
    pub fn laggards(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (run, Run { stored, .. }) in self.runs.iter().enumerate() {
            let suites =
                stored.plan().suite_ids().zip(&stored.plan().suites).filter(|(_, suite)| self.wants_suite(suite));
            let laggards = suites.flat_map(|(suite, _)| stored.laggards(suite));
            names
                .extend(laggards.filter(|&policy| self.wants_policy(run, policy)).map(|policy| self.name(run, policy)));
        }
        names
    }

    pub fn wants_suite(&self, suite: &Suite) -> bool {
        is_chosen(&self.selection.suites, [&suite.name, &suite.family])
    }

    fn spec(&self, run: usize, policy: PolicyId) -> &PolicySpec {
        &self.runs[run].stored.plan().policies[policy]
    }
}

fn is_chosen(chosen: &[String], names: [&String; 2]) -> bool {
    chosen.is_empty() || names.into_iter().any(|name| chosen.contains(name))
}

fn check_known(what: &str, names: &[String], mut known: Vec<&str>) -> Result<()> {
    known.sort_unstable();
    known.dedup();
    match names.iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(Error::input(format!("there is no {what} {}; {}", quoted(name), suggest(name, &known)))),
        None => Ok(()),
    }
}

/// A distinct label for each folder: its name if that is unique, or else its path, or else its path and position.
fn labels(folders: &[&Path]) -> Vec<String> {
    let own = |folder: &Path| folder.file_name().unwrap_or(folder.as_os_str()).display().to_string();
    let path = |folder: &Path| folder.components().as_path().display().to_string();
    let label = |(index, &folder): (usize, &&Path)| {
        let is_unique =
            |name: &dyn Fn(&Path) -> String| folders.iter().filter(|other| name(other) == name(folder)).count() == 1;
        match (is_unique(&own), is_unique(&path)) {
            (true, _) => own(folder),
            (_, true) => path(folder),
            _ => format!("{} #{}", path(folder), index + 1),
        }
    };
    folders.iter().enumerate().map(label).collect()
}
