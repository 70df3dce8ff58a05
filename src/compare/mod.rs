//! `lab compare`: verdicts from stored games, within a run and across runs.

mod groups;
mod pairing;
mod participants;

use std::collections::{HashMap, HashSet};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::maze_task::Within;
use crate::plan::{Question, SuiteId};
use crate::report::{LEFT_EARLY, Terms, laggards_remark, missing_sums_warnings};
use crate::run::Task;
use crate::stats::{Comparison, Comparisons, Criteria, Entrant, Meeting, Scoresheet, Verdict};
use pairing::{Evidence, Pairing};
use participants::Participants;
pub(crate) use participants::Request;

pub(crate) struct Compared {
    pub comparisons: Comparisons,
    /// The shares won within each budget of queries that was asked for.
    pub within: Vec<Within>,
    pub terms: Terms,
    /// Whether a suite that was compared lacks some of its games.
    pub partial: bool,
    pub spans_runs: bool,
}

/// Compares the chosen policies of some runs with one baseline, or each with every other.
pub(crate) fn compare<T: Task>(request: &Request, control: Control) -> Result<Compared> {
    let mut participants = Participants::<T>::gather(request)?;
    let mut question = Question::default().overridden(&request.question);
    let mut warnings = Vec::new();
    for (number, run) in participants.runs.iter_mut().enumerate() {
        let plan = run.stored.plan();
        plan.admit(&question).map_err(|(_, problem)| Error::input(problem).within(&run.label))?;
        let baseline = (number == participants.base).then_some(participants.baseline);
        run.stored.complete_tallies(&question.within, baseline)?;
        warnings.extend(run.stored.inventory().warnings.clone());
    }
    warnings.extend(participants.revision_warnings());
    let laggards = participants.laggards();
    if !laggards.is_empty() {
        control.warn(laggards_remark(&Vec::from_iter(laggards.iter().map(String::as_str))));
    }
    let plan = participants.base().plan().clone();
    if let Some(run) = participants
        .runs
        .iter()
        .find(|run| (run.stored.plan().goal(), run.stored.plan().scale()) != (plan.goal(), plan.scale()))
    {
        return Err(Error::input(format!(
            "run {} has another `goal` or `scale` than the baseline's; compare runs that agree in those",
            quoted(&run.label)
        )));
    }
    question.inherit_margin(&plan.question);
    let criteria = Criteria {
        margin: question.margin(),
        // A run that has grown may have been compared with the others before.
        is_sequential: participants.runs.iter().any(|run| {
            run.stored.plan().is_sequential() || (participants.runs.len() > 1 && run.stored.manifest().has_grown)
        }),
        cap_is_score: participants.runs.iter().any(|run| run.stored.plan().question.cap_is_score),
        ..plan.criteria()
    };
    let has_other_baseline = plan.policies[participants.baseline].name != plan.baseline;

    let mut rows = Rows { partial: !laggards.is_empty(), ..Rows::default() };
    for baseline in participants.baselines() {
        (participants.base, participants.baseline) = baseline;
        let mut pairings = Vec::new();
        for run in 0..participants.runs.len() {
            let by = request.by.as_deref();
            pairings.extend(pairing::pair_with_baseline(
                &participants,
                run,
                &question.within,
                by,
                &mut warnings,
                control,
            )?);
        }
        pairings.sort_by_key(|pairing| pairing.base_suite);
        for on_one_suite in pairings.chunk_by(|a, b| a.base_suite == b.base_suite) {
            rows.add_suite(&participants, on_one_suite, &question.within, criteria);
        }
    }
    if rows.comparisons.is_empty() {
        return Err(Error::input(format!(
            "there is nothing to compare: no other chosen policy has games on a chosen suite that {} has played; \
             add a policy or a run, or choose another baseline",
            quoted(&participants.baseline_name())
        )));
    }
    rows.comparisons.sort_by_key(|row| rows.suites[&row.suite].0);
    Within::decide(&mut rows.within, criteria.alpha());
    warnings.extend(missing_sums_warnings(&rows.comparisons, &rows.within, criteria.has_luck, "the runs"));
    let mut given = HashSet::new();
    warnings.retain(|warning| given.insert(warning.clone()));
    control.warn_briefly(&warnings);

    let draws = HashSet::<&String>::from_iter(rows.suites.values().map(|(_, draws)| draws));
    let mut comparisons = Comparisons::decide(rows.comparisons, criteria, draws.len() == rows.suites.len());
    comparisons.has_other_baseline = has_other_baseline;
    let is_open = |row: &Comparison| row.main().verdict == Verdict::Undecided;
    let has_leavers = comparisons.rows.iter().any(|row| row.games != comparisons.rows[0].games);
    if plan.is_knockout() && request.by.is_none() && has_leavers && comparisons.rows.iter().any(is_open) {
        control.note(LEFT_EARLY);
    }
    let Rows { within, partial, spans_runs, .. } = rows;
    Ok(Compared { comparisons, within, terms: Terms::of(&plan), partial, spans_runs })
}

#[derive(Default)]
struct Rows {
    comparisons: Vec<Comparison>,
    within: Vec<Within>,
    /// By its name, each suite's place in the table and the key of its random draws.
    suites: HashMap<String, (usize, String)>,
    partial: bool,
    spans_runs: bool,
}

impl Rows {
    /// Takes in the pairings of the baseline on one suite.
    fn add_suite<T: Task>(
        &mut self,
        participants: &Participants<T>,
        pairings: &[Pairing],
        budgets: &[u64],
        criteria: Criteria,
    ) {
        let Criteria { is_sequential, cap_is_score, .. } = criteria;
        let base = participants.base();
        let baseline_name = participants.baseline_name();
        let suite = &base.plan().suites[pairings[0].base_suite];
        let place = self.suites.len();
        self.suites.entry(suite.name.clone()).or_insert((place, suite.draws()));
        let lacks_games = |run: usize, suite: SuiteId| {
            let run = &participants.runs[run].stored;
            run.tally(suite).games() < run.plan().suites[suite].goal()
        };
        let rivals =
            pairings.iter().flat_map(|pairing| pairing.rivals.iter().enumerate().map(move |rival| (pairing, rival)));
        for (place, (pairing, (index, rival))) in rivals.enumerate() {
            self.partial |=
                lacks_games(participants.base, pairing.base_suite) || lacks_games(pairing.run, pairing.suite);
            self.spans_runs |= pairing.run != participants.base;
            let run = &participants.runs[pairing.run].stored;
            let [policy, baseline]: [(&dyn Scoresheet, usize); 2] = match &pairing.evidence {
                Evidence::Joined(tally) => [(&**tally, 1 + index), (&**tally, 0)],
                _ => [(run.tally(pairing.suite), rival.slot), (base.tally(pairing.base_suite), pairing.baseline_slot)],
            };
            let name = &participants.name(pairing.run, rival.policy);
            let policy = run.plan().entrant(rival.policy, policy.0, policy.1);
            let policy = Entrant { name, is_sequential, cap_is_score, ..policy };
            let baseline = base.plan().entrant(participants.baseline, baseline.0, baseline.1);
            let baseline = Entrant { name: &baseline_name, is_sequential, cap_is_score, ..baseline };
            // A policy that left early may have no game in a group.
            let Some(meeting) = Meeting::of([policy, baseline]) else { continue };
            let mut row = Comparison::of(&suite.name, &meeting);
            row.group.clone_from(&pairing.group);
            self.comparisons.push(row);
            let within = |policy, baseline| {
                budgets.iter().filter_map(move |&queries| Within::new(&suite.name, queries, policy, baseline))
            };
            if place == 0 {
                self.within.extend(within(baseline, None));
            }
            self.within.extend(within(policy, Some(baseline)));
        }
    }
}
