//! `lab report`: from a stored run to its tables, charts and page.

use std::path::{Path, PathBuf};

use super::shown_games;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{create_folder, is_same_place, path_word, stays_inside};
use crate::base::text::quoted;

use crate::plan::{Overrides, PolicyId, Question, RELEASE, SuiteId};
use crate::policy::Registry;
use crate::report::chart::{ChartStyle, Drawing};
use crate::report::{self, Findings, Results, Selection, SuiteResults};
use crate::run::folder::{FolderLock, Manifest};
use crate::run::{RunView, Tallying, Task};
use crate::stats::MOST_PAIRED;

/// What `lab report` is asked for.
pub(crate) struct Request {
    pub run: PathBuf,
    /// Without it, the report of the whole run goes into the run's own folder.
    pub out: Option<PathBuf>,
    pub selection: Selection,
    /// New names to show, each as `OLD=NEW`.
    pub labels: Vec<String>,
    pub question: Question,
    pub style: ChartStyle,
}

impl Request {
    /// The flags that give this report again, on any machine.
    fn flags(&self) -> Vec<String> {
        let Selection { baseline, suites, policies } = &self.selection;
        let Question { margin, absolute_margin, within, .. } = &self.question;
        let portable = |out: &PathBuf| if stays_inside(out) { out.display().to_string() } else { "report".into() };
        let flags: [(&str, Vec<String>); 9] = [
            ("out", self.out.iter().map(portable).collect()),
            ("baseline", baseline.iter().cloned().collect()),
            ("suite", suites.clone()),
            ("policy", policies.clone()),
            ("label", self.labels.clone()),
            ("margin", margin.iter().map(f64::to_string).collect()),
            ("absolute-margin", absolute_margin.iter().map(f64::to_string).collect()),
            ("chart-size", self.style.size.iter().map(|[width, height]| format!("{width}x{height}")).collect()),
            ("within", within.iter().map(u64::to_string).collect()),
        ];
        let mut words = Vec::new();
        for (flag, values) in flags {
            words.extend(values.iter().map(|value| format!("--{flag} {}", path_word(value))));
        }
        if self.style.hide_titles {
            words.push("--no-title".to_owned());
        }
        if self.style.pdf {
            words.push("--pdf".to_owned());
        }
        words
    }
}

pub(crate) fn rebuild<T: Task>(request: &Request, registry: &Registry, control: Control) -> Result<Findings> {
    let Request { run: folder, selection, labels, .. } = request;
    let question = request.question.clone();
    let out = request.out.clone().filter(|out| !is_same_place(out, folder));
    let in_place = out.is_none() && Manifest::is_in(folder);
    let lock = in_place.then(|| FolderLock::take(folder)).transpose()?;
    let mut run = RunView::<T>::open(folder, |policy| selection.names(policy))?;
    for warning in run.inventory().warnings.iter().chain(lock.iter().flat_map(|lock| &lock.warning)) {
        control.warn(warning);
    }
    let mut results = Results::of_run(&run);
    results.plan = results.plan.overridden(&Overrides { question, ..Overrides::default() })?;
    let (suites, policies) = choose(&mut results, &selection.spelled_as_in(&[run.plan()]), control)?;
    match &out {
        Some(out) => check_destination(out)?,
        None => check_in_place(&run, request)?,
    }
    if run.has_lost_its_rows() {
        control.warn(format!("{} has no games.csv, so the report rests on its tallies alone", folder.display()));
    } else if run.plan().keep_games {
        run.inventory_mut().verify(control)?;
        run.complete_tallies(&results.plan.question.within, Some(results.baseline))?;
    }

    let mut chosen = run.plan().suite_ids().filter(|suite| suites.contains(&suite.0));
    results.suites = chosen.clone().map(|suite| SuiteResults::of_run(&run, suite, &policies)).collect();
    results.suites.retain(|suite| !suite.policies.is_empty());
    if results.suites.is_empty() {
        return Err(Error::input("none of those policies plays any of those suites; choose others"));
    }
    chosen.try_for_each(|suite| check_pairs(&run, suite, results.baseline))?;
    if !labels.is_empty() {
        let labelled = results.plan.labelled(labels)?;
        results.unlabelled = Some(std::mem::replace(&mut results.plan, labelled));
    }
    results.report_flags = request.flags();
    let out = out.unwrap_or_else(|| folder.to_owned());
    create_folder(&out)?;
    let findings = Findings::new(results);
    let games = shown_games::record(&findings, shown_games::as_maze(&run), registry, control);
    findings.write(
        &|| lock.as_ref().map_or(Ok(&out), FolderLock::folder),
        Drawing::All(request.style),
        &games,
        control,
    )?;
    control.warn_briefly(&findings.warnings());
    Ok(findings)
}

/// Sets the baseline, and gives the places of the chosen suites and policies.
fn choose(results: &mut Results, selection: &Selection, control: Control) -> Result<(Vec<usize>, Vec<PolicyId>)> {
    let plan = &results.plan;
    let suites =
        pick(&selection.suites, plan.suites.iter().map(|suite| &suite.family), |name| Ok(plan.find_suite(name)?.0))?;
    let policies =
        pick(&selection.policies, plan.policies.iter().map(|spec| &spec.family), |name| Ok(plan.find_policy(name)?.0))?;
    let mut policies = Vec::from_iter(policies.into_iter().map(PolicyId));
    match &selection.baseline {
        Some(name) => results.baseline = plan.find_policy(name)?,
        None if policies.contains(&results.baseline) => {}
        None => {
            results.baseline = policies[0];
            control.note(format!(
                "The run's baseline is not chosen, so {} takes its place.",
                results.name_of(policies[0])
            ));
        }
    }
    policies.push(results.baseline);
    policies.sort();
    Ok((suites, policies))
}

/// The positions of the named suites or policies. A sweep's name picks all its members, and an empty list picks all.
fn pick<'a>(
    names: &[String],
    families: impl Iterator<Item = &'a String> + Clone,
    find: impl Fn(&str) -> Result<usize>,
) -> Result<Vec<usize>> {
    if names.is_empty() {
        return Ok((0..families.count()).collect());
    }
    let mut places = Vec::new();
    for name in names {
        let members = Vec::from_iter(families.clone().enumerate().filter(|&(_, family)| family == name));
        match find(name) {
            Ok(place) => places.push(place),
            Err(unknown) if members.is_empty() => return Err(unknown),
            Err(_) => places.extend(members.iter().map(|&(place, _)| place)),
        }
    }
    Ok(places)
}

/// Refuses to replace a run's own report with one that has other labels, another selection or another release.
fn check_in_place<T: Task>(run: &RunView<T>, request: &Request) -> Result<()> {
    let folder = run.folder().display();
    let release = &run.manifest().lab_version;
    let change = if !request.labels.is_empty() {
        "a label".to_owned()
    } else if request.selection != Selection::default() {
        "a selection".to_owned()
    } else if release != RELEASE {
        format!("lab {release} made this run, and a report by lab {RELEASE}")
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{change} would replace the original report of {folder}; give `--out` another folder")))
}

/// A report may replace an earlier report, but neither a run's own nor files that merely have the same names.
fn check_destination(out: &Path) -> Result<()> {
    let problem = match report::FILES.iter().find(|name| out.join(name).exists()) {
        _ if Manifest::is_in(out) => "is another run's folder".to_owned(),
        Some(name) if !report::is_in(out) => format!("holds a `{name}` that is not from a report"),
        _ => return Ok(()),
    };
    Err(Error::input(format!("{} {problem}; give `--out` a new folder", out.display())))
}

fn check_pairs<T: Task>(run: &RunView<T>, suite: SuiteId, baseline: PolicyId) -> Result<()> {
    match run.slot(suite, baseline) {
        Some(baseline) if !run.tally(suite).has_pairs_with(baseline.0) => Err(Error::input(format!(
            "suite {} has more than {MOST_PAIRED} policies, so another baseline needs single games, \
                 and the run has none; play it again with that baseline",
            quoted(&run.plan().suites[suite].name)
        ))),
        _ => Ok(()),
    }
}
