//! The verdict on each edited policy against its version before.
//!
//! Where both versions have the games, they are compared as they are. Otherwise the two meet in a *match*: a run of their
//! own, which copies what games they have and plays the rest, the older one from its kept files. That is also how `until`
//! applies to this question, since each version stopped when its own questions were answered.

use super::version::Version;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::text::quoted;
use crate::compare;
use crate::plan::{Plan, PolicyId, PolicySpec, Question, Suite, SuiteId};
use crate::publish::Reporter;
use crate::report::Selection;
use crate::run;
use crate::run::folder::{kept, versions};
use crate::run::resume::Donor;
use crate::run::{Destination, FolderLock, Manifest, ResumeOptions, RunView, Task};
use crate::stats::{Comparisons, Criteria, Scoresheet, Until};

/// The matches between the edited policies of a version and of the one before.
pub(super) struct Matches<'a, T: Task> {
    pub task: &'a T,
    pub reporter: &'a Reporter<'a>,
    pub options: ResumeOptions,
    pub version: &'a Version<T>,
    pub before: &'a Version<T>,
    pub control: Control<'a>,
}

impl<T: Task> Matches<'_, T> {
    /// Plays each match that is stored already, or that the question of the `asked` experiment needs.
    pub fn play(&self, asked: &Plan) -> Result<Vec<RunView<T>>> {
        let edited = self.before.edited_in(&self.version.run().manifest);
        let mut runs: Vec<RunView<T>> = Vec::new();
        for &[new, old] in &edited {
            let stored = self.version.match_of(new);
            let mut plan = self.plan(asked, [new, old], edited.len());
            if let Some(stored) = &stored {
                // A match that was played until an answer keeps that answer.
                plan.question.until = plan.question.until.or(stored.runs[0].plan().question.until);
                plan.question.inherit_margin(&stored.runs[0].plan().question);
            } else if self.have_all_games(&plan, old) {
                continue;
            }
            if let Some(obstacle) = self.before.obstacle(self.task, old, stored.as_ref(), self.control)? {
                let policy = quoted(&plan.policies[1].name);
                self.control
                    .warn(format!("{} of policy {policy} can play no more games: {obstacle}", self.before.name()));
                let Some(stored) = stored.filter(|stored| stored.runs[0].manifest.complete) else { continue };
                plan = stored.runs[0].plan().clone();
                plan.question.cap_is_score = asked.question.cap_is_score;
            }
            self.control.note(format!("Now {} meets {}.", quoted(&plan.policies[1].name), quoted(&plan.baseline)));
            runs.push(self.play_one(plan, [new, old])?);
            if self.control.is_cancelled() {
                break;
            }
        }
        Ok(runs)
    }

    /// Brings into each stored match the games that have been mended in the two versions since it was played.
    pub fn mend(&self) -> Result<()> {
        for [new, old] in self.before.edited_in(&self.version.run().manifest) {
            let Some(stored) = self.version.match_of(new) else { continue };
            let run = &stored.runs[0];
            let is_older = [self.version, self.before].iter().any(|version| version.run().saved_at() > run.saved_at());
            if run.manifest.complete && run.failed_games() > 0 && is_older {
                self.play_one(run.plan().clone(), [new, old])?;
            }
        }
        Ok(())
    }

    /// The experiment with just the two. Since so many `matches` are corrected together, each stops at a stricter level.
    fn plan(&self, asked: &Plan, [new, old]: [PolicyId; 2], matches: usize) -> Plan {
        let named = |spec: &PolicySpec, name: String| PolicySpec {
            family: name.clone(),
            name,
            swept: Vec::new(),
            suites: None,
            ..spec.clone()
        };
        let spec = &self.version.plan().policies[new];
        let baseline = format!("{} ({})", spec.name, self.before.name());
        let policies = vec![named(&self.before.plan().policies[old], baseline.clone()), named(spec, spec.name.clone())];
        // The version may have kept more games, or an `until`, from earlier calls.
        let own = self.version.plan();
        let with_games = |(asked, own): (&Suite, &Suite)| Suite { games: asked.games.max(own.games), ..asked.clone() };
        let suites = asked.suites.iter().zip(&own.suites).map(with_games).filter(|suite| spec.plays(suite)).collect();
        // A match asks for a verdict, which a winner within the margin need not have.
        let until = own
            .question
            .until
            .or(asked.question.until)
            .map(|until| if until == Until::Best { Until::Decided } else { until });
        let question = Question { until, ..own.question.clone() };
        let confidence = if matches == 1 { own.confidence } else { 1.0 - (1.0 - own.confidence) / matches as f64 };
        Plan { baseline, confidence, suites, policies, question, ..*own }
    }

    /// Whether the rows of the two versions answer the question of a match.
    fn have_all_games(&self, plan: &Plan, old: PolicyId) -> bool {
        let older = self.before.plan();
        let has_them = |suite: SuiteId| {
            older.suite_ids().any(|theirs| {
                plan.same_games(suite, older, theirs)
                    && older.policies[old].plays(&older.suites[theirs])
                    && !self.before.run().has_leavers()
                    && self.before.run().tally(theirs).games() >= plan.suites[suite].games
            })
        };
        let has_rows = plan.keep_games && self.before.run().has_rows();
        let is_alike =
            older.max_queries == plan.max_queries && (!plan.luck || older.luck_revision() == plan.luck_revision());
        // Games that were played at different times may have met different loads.
        let do_repeat = plan.policies.iter().all(|policy| !policy.is_erratic);
        plan.question.until.is_none() && do_repeat && has_rows && is_alike && plan.suite_ids().all(has_them)
    }

    fn play_one(&self, plan: Plan, [new, old]: [PolicyId; 2]) -> Result<RunView<T>> {
        let folder = self.version.folder_of_match(new);
        // The older policy has more games still in its own match against the version before it.
        let earlier_match = self.before.match_of(old);
        let sources = [
            (Some(self.version.stored.clone()), [None, Some(new)]),
            (Some(self.before.stored.clone()), [Some(old), None]),
            (earlier_match, [Some(PolicyId(1)), None]),
        ];
        let mut donors = Vec::new();
        for (stored, policies) in sources {
            if let Some(mut stored) = stored
                && stored.runs[0].has_rows()
            {
                stored.verify(self.control)?;
                donors.push(Donor::new(stored.runs.swap_remove(0), policies.into()));
            }
        }
        kept::keep(&plan, FolderLock::take(&folder)?.folder()?, &[self.version.plan(), self.before.plan()])?;
        let destination = Destination {
            options: self.options.clone(),
            versions: Some(donors),
            is_checked: true,
            // Each version has checked its own bots.
            checks_bots: false,
            ..Destination::new(Manifest::new(plan, None), &folder)
        };
        Ok(run::play(self.task, destination, self.reporter, self.control)?.run)
    }
}

/// The verdicts of a version's edited policies, if there are any.
pub(super) fn verdicts<T: Task>(version: &Version<T>, before: &Version<T>, control: Control) -> Option<Comparisons> {
    let plan = version.plan();
    let mut criteria = Criteria { is_sequential: false, ..plan.criteria() };
    let mut rows = Vec::new();
    for [new, _] in before.edited_in(&version.run().manifest) {
        let name = &plan.policies[new].name;
        let folder = versions::head_to_head(version.folder(), name);
        let request = if Manifest::is_in(&folder) {
            compare::Request { runs: vec![folder], ..Default::default() }
        } else {
            compare::Request {
                runs: vec![version.folder().to_owned()],
                baseline_run: Some(before.folder().to_owned()),
                selection: Selection { baseline: Some(name.clone()), policies: vec![name.clone()], suites: Vec::new() },
                ..Default::default()
            }
        };
        match compare::compare::<T>(&request, control) {
            Ok(compared) => {
                criteria.is_sequential |= compared.comparisons.criteria.is_sequential;
                criteria.margin = criteria.margin.or(compared.comparisons.criteria.margin);
                for mut row in compared.comparisons.rows {
                    row.policy.clone_from(name);
                    row.baseline = before.name();
                    rows.push(row);
                }
            }
            Err(error) => {
                control.warn(format!("policy {} has no verdict against {}: {error}", quoted(name), before.name()))
            }
        }
    }
    if rows.is_empty() {
        return None;
    }
    rows.sort_by_key(|row| plan.find_suite(&row.suite).ok());
    Some(Comparisons::decide(rows, criteria, plan.has_independent_suites()))
}
