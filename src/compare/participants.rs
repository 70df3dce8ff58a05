//! Which runs and policies take part in a comparison, and what each is called.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::is_same_place;
use crate::base::text::{quoted, suggest};
use crate::plan::{Plan, PolicyId, PolicySpec, Question, Suite};
use crate::report::Selection;
use crate::run::folder::{Inventory, newcomers, versions};
use crate::run::{RunView, Task};

#[derive(Default)]
pub(crate) struct Request {
    pub runs: Vec<PathBuf>,
    /// The run that has the baseline, which need not be among the others.
    pub baseline_run: Option<PathBuf>,
    pub selection: Selection,
    /// Every policy meets every other, and a folder of versions stands for its runs.
    pub all_pairs: bool,
    /// Its margin replaces that of the baseline's run, and its budgets are compared.
    pub question: Question,
    /// Splits each suite by a property of its boards, or by a column of data.
    pub by: Option<String>,
}

pub(super) struct Participants<T: Task> {
    pub runs: Vec<Run<T>>,
    /// The run that has the baseline.
    pub base: usize,
    pub baseline: PolicyId,
    selection: Selection,
    /// Each policy is the baseline in turn, and meets only those after it.
    is_all_pairs: bool,
}

pub(super) struct Run<T: Task> {
    pub stored: RunView<T>,
    /// A name for the run that no other run has.
    pub label: String,
    /// If it is set, only the policies of these names take part.
    only: Option<Vec<String>>,
    is_verified: Cell<bool>,
}

impl<T: Task> Participants<T> {
    pub fn gather(request: &Request) -> Result<Self> {
        let mut folders: Vec<(PathBuf, Option<Vec<String>>)> = Vec::new();
        for folder in &request.runs {
            if request.all_pairs && !versions::list(folder).is_empty() {
                folders.extend(newcomers(folder)?.into_iter().map(|it| (it.folder, Some(it.policies))));
            } else {
                folders.push((folder.clone(), None));
            }
        }
        let paths = |folders: &[(PathBuf, _)]| Vec::from_iter(folders.iter().map(|(folder, _)| folder.clone()));
        let mut named_base = request.baseline_run.as_ref().map(|wanted| {
            let listed = folders.iter().position(|(folder, _)| is_same_place(folder, wanted));
            let labelled =
                || labels(&paths(&folders)).iter().position(|label| Path::new(label) == wanted && !wanted.exists());
            listed.or_else(labelled).unwrap_or_else(|| {
                // Its other policies are not compared.
                folders.push((wanted.clone(), Some(Vec::new())));
                folders.len() - 1
            })
        });
        let all = paths(&folders);
        let labels = labels(&all);
        let stored: Vec<Inventory<T>> = all.iter().map(|folder| Inventory::read(folder)).collect::<Result<_>>()?;
        let mut selection = request.selection.clone();
        let split = |name: &str| split_printed_name(name, &labels, &stored);
        if let Some((name, run)) = selection.baseline.as_deref().and_then(split) {
            selection.baseline = Some(name);
            named_base = Some(run);
        }
        let chosen = Vec::from_iter(
            selection
                .policies
                .iter()
                .map(|name| split(name).map_or((name.clone(), None), |(name, run)| (name, Some(run)))),
        );
        selection.policies = chosen.iter().map(|(name, _)| name.clone()).collect();
        if chosen.iter().any(|(_, run)| run.is_some()) {
            for (number, (_, only)) in folders.iter_mut().enumerate() {
                let here = chosen.iter().filter(|(_, run)| run.is_none_or(|run| run == number));
                *only = Some(here.map(|(name, _)| name.clone()).collect());
            }
        }
        let open = |((stored, label), (_, only)): ((Inventory<T>, String), (PathBuf, _))| {
            let baseline = selection.baseline.as_ref().unwrap_or(&stored.runs[0].plan().baseline).clone();
            let stored = RunView::new(stored, |policy| policy.name == baseline || selection.names(policy));
            Run { stored, label, only, is_verified: Cell::new(false) }
        };
        let runs = Vec::from_iter(stored.into_iter().zip(labels).zip(folders).map(open));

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
        Ok(Self { runs, base, baseline, selection, is_all_pairs: request.all_pairs })
    }

    /// Each policy that is to be the baseline, with its run.
    pub fn baselines(&self) -> Vec<(usize, PolicyId)> {
        if !self.is_all_pairs {
            return vec![(self.base, self.baseline)];
        }
        let of_run = |run: usize| self.runs[run].stored.plan().policy_ids().map(move |policy| (run, policy));
        (0..self.runs.len()).flat_map(of_run).filter(|&(run, policy)| self.takes_part(run, policy)).collect()
    }

    /// Checks the rows of these runs against their tallies, once for each.
    pub fn verify(&self, runs: [usize; 2], control: Control) -> Result<()> {
        for run in runs.map(|run| &self.runs[run]).into_iter().filter(|run| !run.is_verified.replace(true)) {
            run.stored.inventory().clone().verify(control)?;
        }
        Ok(())
    }

    pub fn base(&self) -> &RunView<T> {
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
        let has_it = |run: &&Run<T>| run.stored.plan().policies.iter().any(|policy| policy.name == *name);
        match self.runs.iter().filter(has_it).count() {
            1 => name.clone(),
            _ => format!("{name} ({})", self.runs[run].label),
        }
    }

    /// Whether a policy is to be compared with the baseline.
    pub fn wants_policy(&self, run: usize, policy: PolicyId) -> bool {
        let baseline = (self.base, self.baseline);
        let is_rival = if self.is_all_pairs { (run, policy) > baseline } else { (run, policy) != baseline };
        is_rival && self.takes_part(run, policy)
    }

    fn takes_part(&self, run: usize, policy: PolicyId) -> bool {
        let spec = self.spec(run, policy);
        let names = [&spec.name, &spec.family];
        let is_listed = self.runs[run].only.as_ref().is_none_or(|only| names.iter().any(|name| only.contains(name)));
        is_listed && is_chosen(&self.selection.policies, names)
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

/// Splits a name such as `mine (v4)` into the policy's own and its run, unless a policy has that very name.
fn split_printed_name<T: Task>(name: &str, labels: &[String], runs: &[Inventory<T>]) -> Option<(String, usize)> {
    if runs.iter().any(|run| run.runs[0].plan().find_policy(name).is_ok()) {
        return None;
    }
    let own = |(run, label): (usize, &String)| Some((name.strip_suffix(&format!(" ({label})"))?.to_owned(), run));
    labels.iter().enumerate().find_map(own)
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
fn labels(folders: &[PathBuf]) -> Vec<String> {
    let own = |folder: &Path| folder.file_name().unwrap_or(folder.as_os_str()).display().to_string();
    let path = |folder: &Path| folder.components().as_path().display().to_string();
    let label = |(index, folder): (usize, &PathBuf)| {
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
