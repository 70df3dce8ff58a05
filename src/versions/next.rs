//! Finding the version that `--next` plays into, and playing it.

use std::path::PathBuf;

use super::version::Version;
use super::{history, versus};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::text::{listed, quoted};
use crate::plan::{Plan, PlanMapping, PolicyId, Question, Suite, SuiteId, diff};

use crate::publish::Reporter;
use crate::report::Findings;
use crate::report::history::History;
use crate::run::folder::{self, kept, versions};
use crate::run::resume::Donor;
use crate::run::{self, Destination, Finished, FolderLock, Manifest, Request, Ruling, RunView, Task};
use crate::stats::{Comparisons, Until, Verdict};

/// The games of a version whose `until` asks only about the version before, unless its file sets fewer.
const GAMES_WITHOUT_RIVAL: u64 = 1000;

/// The version that a `--next` plays into.
pub(crate) struct Next<T: Task> {
    pub destination: Destination<T>,
    /// The folder that holds the versions.
    root: PathBuf,
    number: u64,
    /// The experiment as it was asked for, which the matches against the version before follow.
    asked: Plan,
    before: Option<Version<T>>,
    /// Nothing has changed, so the last version goes on.
    is_continued: bool,
}

/// A version as `--next` left it.
pub(crate) struct Judged<T: Task> {
    pub finished: Finished<T, Findings>,
    /// These are missing if it was interrupted.
    pub history: Option<History>,
    /// Each edited policy against its version before.
    pub verdicts: Option<Comparisons>,
    /// The matches against the version before in which games failed.
    pub failed_matches: Vec<RunView<T>>,
}

impl<T: Task> Next<T> {
    /// `file` is the experiment as its file has it. This changes nothing, but policies play games of the last version again.
    pub fn find(task: &T, request: &Request, file: Plan, control: Control) -> Result<Self> {
        let (mut destination, asked) = version_and_question(request, file)?;
        let root = destination.folder.clone();
        if versions::list(&root).is_empty() {
            folder::check_ours(&root)?;
        }
        let mut earlier = versions::all(&root)
            .into_iter()
            .rev()
            .filter_map(|(number, folder)| Version::read(number, &folder).transpose());
        let mut number = 1;
        let mut before = None;
        let mut is_continued = false;
        destination.manifest.edited = Some(Vec::new());
        destination.versions = Some(Vec::new());
        if let Some(mut last) = earlier.next().transpose()? {
            last.stored.verify_kept_rows(control)?;
            destination.manifest.keep_luck_method_of(&last.run().manifest);
            let (edited, donor) = compare_with(task, &mut destination, &last, control)?;
            is_continued = last.number > 0 && edited.is_empty() && holds_all_of(&destination.manifest, &last);
            if is_continued {
                number = last.number;
                before = earlier.next().transpose()?;
                if let Some(before) = &mut before {
                    before.stored.verify_kept_rows(control)?;
                    destination.versions = Some(vec![unedited_games(&mut destination.manifest, &last, before)]);
                    let plan = &mut destination.manifest.experiment;
                    plan.is_second_look = is_second_look(plan, &last, before, control);
                }
            } else {
                number = last.number + 1;
                before = Some(last);
                destination.manifest.edited = Some(edited);
                destination.versions = Some(vec![donor]);
            }
        }
        destination.versions.iter_mut().for_each(|donors| donors.retain(|donor| donor.run.has_rows()));
        destination.folder = root.join(versions::name(number));
        destination.is_checked = true;
        Ok(Self { destination, root, number, asked, before, is_continued })
    }

    pub fn play(self, task: &T, reporter: &Reporter, control: Control) -> Result<Judged<T>> {
        control.note(self.announcement());
        let Self { destination, root, number, asked, before, .. } = self;
        let options = destination.options.clone();
        let earlier = Vec::from_iter(before.iter().map(Version::plan));
        kept::keep(&destination.manifest.experiment, FolderLock::take(&destination.folder)?.folder()?, &earlier)?;
        let finished = run::play(task, destination, reporter, control)?;
        let mut judged = Judged { finished, history: None, verdicts: None, failed_matches: Vec::new() };
        let folder = judged.finished.run.folder();
        if !judged.finished.run.manifest().complete {
            return Ok(judged);
        }
        if let Some((version, before)) = Version::read(number, folder)?.zip(before) {
            let matches = versus::Matches { task, reporter, options, version: &version, before: &before, control };
            let runs = matches.play(&asked)?;
            if runs.iter().any(|run| !run.manifest().complete) {
                return Ok(judged);
            }
            judged.failed_matches = runs.into_iter().filter(|run| run.failed_games() > 0).collect();
            judged.verdicts = versus::verdicts(&version, &before, control);
        }
        judged.history = Some(history::write(task, &root, reporter, control)?);
        Ok(judged)
    }

    fn announcement(&self) -> String {
        let name = versions::name(self.number);
        let Some(before) = self.before.as_ref().filter(|_| !self.is_continued) else {
            return if self.is_continued {
                format!("Nothing has changed since {name}, so the run continues there.")
            } else {
                format!("This is {name}. After an edit, the same command gives the verdict against it.")
            };
        };
        match Vec::from_iter(self.destination.manifest.edited.iter().flatten().map(|name| quoted(name))) {
            names if names.is_empty() => format!("This is {name}. No policy has been edited since {}.", before.name()),
            names => format!("This is {name}, with an edit of {} since {}.", listed(&names), before.name()),
        }
    }
}

/// The version's own run, and the experiment as it was asked for. They differ where `until` has no rival
/// to ask about, and so is about the version before alone.
fn version_and_question<T: Task>(request: &Request, file: Plan) -> Result<(Destination<T>, Plan)> {
    let until = request.overrides.question.until.or(file.question.until);
    if matches!(until, None | Some(Until::Precise)) || file.comparisons() > 0 {
        let destination: Destination<T> = request.resolve(file)?;
        let asked = destination.manifest.experiment.clone();
        return Ok((destination, asked));
    }
    let mut request = request.clone();
    request.overrides.question.until = None;
    let without_until = Plan { question: Question { until: None, ..file.question.clone() }, ..file.clone() };
    let mut destination: Destination<T> = request.resolve(without_until)?;
    let mut asked = destination.manifest.experiment.clone();
    asked.question.until = until;
    for (suite, written) in destination.manifest.experiment.suites.iter_mut().zip(&file.suites) {
        let own_games = if file.question.until == until {
            GAMES_WITHOUT_RIVAL.next_multiple_of(suite.round())
        } else {
            written.games
        };
        suite.games = suite.games.min(own_games);
    }
    Ok((destination, asked))
}

/// Asks the rule for stored games about each policy. It gives the names of those that have been edited since the `last`
/// version, and the games of that version which a new one may copy.
fn compare_with<T: Task>(
    task: &T,
    destination: &mut Destination<T>,
    last: &Version<T>,
    control: Control,
) -> Result<(Vec<String>, Donor<T>)> {
    let plan = &mut destination.manifest.experiment;
    let mut donor = Donor::matching(plan, last.run().clone());
    let mut edited = Vec::new();
    for (policy, spec) in plan.policy_ids().zip(&mut plan.policies) {
        let Some(stored) = donor.policies[policy] else {
            edited.extend(last.policy_named(&spec.name).map(|_| spec.name.clone()));
            continue;
        };
        let older = &last.plan().policies[stored];
        let ruling = last.ruling(task, spec, stored, control)?;
        // An edit that only mends failed games changes none of the finished ones.
        let may_be_mended = !destination.options.retry_failed && last.run().failed_games_of(stored) > 0;
        let has_changed = match &ruling {
            Ruling::Refused { reason, .. } if !diff::is_edited(spec, older) => {
                control.note(format!("Policy {} counts as edited: {reason}.", quoted(&spec.name)));
                true
            }
            Ruling::PlaysAlike if may_be_mended => true,
            _ => diff::is_edited(spec, older) && spec.name == older.name,
        };
        if has_changed {
            edited.push(spec.name.clone());
        }
        ruling.pass_on(older, spec);
        donor.follow(policy, &ruling);
        // An edited program may get the same results at another speed, and its slowest game has to be its own.
        if has_changed && spec.bot.is_some() {
            donor.policies[policy] = None;
        }
    }
    Ok((edited, donor))
}

/// Whether the `last` version gets more games after an undecided verdict against the one `before`.
fn is_second_look<T: Task>(plan: &Plan, last: &Version<T>, before: &Version<T>, control: Control) -> bool {
    let stored_suites = PlanMapping::between(plan, last.plan()).suites;
    let grows = |(suite, stored): (&Suite, Option<SuiteId>)| {
        stored.is_some_and(|stored| suite.games > last.plan().suites[stored].games)
    };
    let is_open = |verdicts: Comparisons| verdicts.rows.iter().any(|row| row.main().verdict == Verdict::Undecided);
    plan.suites.iter().zip(stored_suites).any(grows) && versus::verdicts(last, before, control).is_some_and(is_open)
}

/// Whether the experiment can go on in the folder of the `last` version.
fn holds_all_of<T: Task>(manifest: &Manifest, last: &Version<T>) -> bool {
    diff::changes(&manifest.experiment, last.plan()).is_empty()
        && manifest.luck_revision() == last.run().manifest.luck_revision()
}

/// The games of the version `before` that the `last` one, which goes on, shares with it. The manifest takes over the
/// list of the policies that it does not share.
fn unedited_games<T: Task>(manifest: &mut Manifest, last: &Version<T>, before: &Version<T>) -> Donor<T> {
    let edited = before.edited_in(&last.run().manifest);
    let in_last = PlanMapping::between(&manifest.experiment, last.plan()).policies;
    let in_before = PlanMapping::between(last.plan(), before.plan()).policies;
    let is_edited = |policy: PolicyId| edited.iter().any(|[new, _]| *new == policy);
    let names = manifest.experiment.policies.iter().zip(&in_last).filter(|(_, policy)| policy.is_some_and(is_edited));
    manifest.edited = Some(names.map(|(spec, _)| spec.name.clone()).collect());
    let shared = |policy: Option<PolicyId>| {
        let policy = policy.filter(|&policy| !is_edited(policy))?;
        in_before[policy].filter(|&old| before.plan().policies[old].name == last.plan().policies[policy].name)
    };
    Donor::new(before.run().clone(), in_last.into_iter().map(shared).collect())
}
