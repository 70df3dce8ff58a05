//! `lab compare`: verdicts from stored games, within a run and across runs.

mod groups;
mod pairing;
mod participants;

use std::collections::HashSet;
use std::path::PathBuf;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::maze_task::{Within, complete_tallies};
use crate::plan::{Question, SuiteId};
use crate::report::{Selection, laggards_remark, missing_sums_warnings};
use crate::stats::{Comparison, Comparisons, Criteria, Side};
pub(crate) use groups::Property;
use pairing::{Evidence, Pairing};
use participants::Participants;

#[derive(Default)]
pub(crate) struct Request {
    pub runs: Vec<PathBuf>,
    /// The run that has the baseline, which need not be among the others.
    pub baseline_run: Option<PathBuf>,
    pub selection: Selection,
    /// Overrides the margin of the baseline's run.
    pub margin: Option<f64>,
    pub within: Vec<u64>,
    /// Splits each suite by a property of its boards.
    pub by: Option<Property>,
}

pub(crate) struct Compared {
    pub comparisons: Comparisons,
    /// The shares won within each budget of queries that was asked for.
    pub within: Vec<Within>,
    /// Whether a suite that was compared lacks some of its games.
    pub partial: bool,
    pub spans_runs: bool,
}

/// Compares the chosen policies of some runs with one baseline.
pub(crate) fn compare(request: &Request, control: Control) -> Result<Compared> {
    let mut participants = Participants::gather(&request.runs, request.baseline_run.as_deref(), &request.selection)?;
    let question = Question::default().overridden(&Question {
        margin: request.margin,
        within: request.within.clone(),
        ..Question::default()
    });
    let mut warnings = Vec::new();
    for (number, run) in participants.runs.iter_mut().enumerate() {
        question
            .check(run.stored.plan().max_queries, 0)
            .map_err(|(_, problem)| Error::input(problem).within(&run.label))?;
        let baseline = (number == participants.base).then_some(participants.baseline);
        complete_tallies(&mut run.stored, &question.within, baseline)?;
        warnings.extend(run.stored.inventory().warnings.clone());
    }
    warnings.extend(participants.revision_warnings());
    let laggards = participants.laggards();
    if !laggards.is_empty() {
        control.warn(laggards_remark(&Vec::from_iter(laggards.iter().map(String::as_str))));
    }
    let mut pairings = Vec::new();
    for run in 0..participants.runs.len() {
        pairings.extend(pairing::pair_with_baseline(
            &participants,
            run,
            &question.within,
            request.by,
            &mut warnings,
            control,
        )?);
    }
    if pairings.is_empty() {
        return Err(Error::input(format!(
            "there is nothing to compare: no other chosen policy has games on a chosen suite that {} has played; \
             add a policy or a run, or choose another baseline",
            quoted(&participants.baseline_name())
        )));
    }
    pairings.sort_by_key(|pairing| pairing.base_suite);

    let plan = participants.base().plan();
    let criteria = Criteria {
        margin: question.margin.or(plan.question.margin),
        is_sequential: participants.runs.iter().any(|run| run.stored.plan().is_sequential()),
        cap_is_score: participants.runs.iter().any(|run| run.stored.plan().question.cap_is_score),
        ..plan.criteria()
    };
    let mut rows = Rows::default();
    for on_one_suite in pairings.chunk_by(|a, b| a.base_suite == b.base_suite) {
        rows.add_suite(&participants, on_one_suite, &question.within, criteria);
    }
    Within::decide(&mut rows.within, criteria.alpha());
    warnings.extend(missing_sums_warnings(&rows.comparisons, &rows.within, criteria.has_luck, "the runs"));
    control.warn_briefly(&warnings);

    let suites: HashSet<SuiteId> = pairings.iter().map(|pairing| pairing.base_suite).collect();
    let settings: HashSet<String> = suites.iter().map(|&suite| plan.suites[suite].boards.settings()).collect();
    let lacks_games = |run: usize, suite: SuiteId| {
        let run = &participants.runs[run].stored;
        run.tally(suite).games() < run.plan().suites[suite].goal()
    };
    let mut comparisons = Comparisons::decide(rows.comparisons, criteria, settings.len() == suites.len());
    comparisons.has_other_baseline = plan.policies[participants.baseline].name != plan.baseline;
    let is_partial = |pairing: &Pairing| {
        lacks_games(participants.base, pairing.base_suite) || lacks_games(pairing.run, pairing.suite)
    };
    Ok(Compared {
        comparisons,
        within: rows.within,
        partial: !laggards.is_empty() || pairings.iter().any(is_partial),
        spans_runs: pairings.iter().any(|pairing| pairing.run != participants.base),
    })
}

#[derive(Default)]
struct Rows {
    comparisons: Vec<Comparison>,
    within: Vec<Within>,
}

impl Rows {
    /// Takes in the pairings on one suite.
    fn add_suite(&mut self, participants: &Participants, pairings: &[Pairing], budgets: &[u64], criteria: Criteria) {
        let Criteria { is_sequential, cap_is_score, .. } = criteria;
        let base = participants.base();
        let baseline_name = participants.baseline_name();
        let suite = &base.plan().suites[pairings[0].base_suite].name;
        let rivals =
            pairings.iter().flat_map(|pairing| pairing.rivals.iter().enumerate().map(move |rival| (pairing, rival)));
        let names =
            Vec::from_iter(rivals.clone().map(|(pairing, (_, rival))| participants.name(pairing.run, rival.policy)));
        for (place, ((pairing, (index, rival)), name)) in rivals.zip(&names).enumerate() {
            let run = &participants.runs[pairing.run].stored;
            let [policy, baseline] = match &pairing.evidence {
                Evidence::Joined(tally) => [(tally.as_ref(), 1 + index), (tally.as_ref(), 0)],
                _ => [(run.tally(pairing.suite), rival.slot), (base.tally(pairing.base_suite), pairing.baseline_slot)],
            };
            let policy = run.plan().side(rival.policy, policy.0, policy.1);
            let policy = Side { name, is_sequential, cap_is_score, ..policy };
            let baseline = base.plan().side(participants.baseline, baseline.0, baseline.1);
            let baseline = Side { name: &baseline_name, is_sequential, cap_is_score, ..baseline };
            let mut row = match pairing.evidence {
                Evidence::Unpaired => Comparison::unpaired(suite, policy, baseline),
                _ => Comparison::paired(suite, policy, baseline).expect("the evidence has the baseline's pairs"),
            };
            if place == 0 {
                self.within.extend(budgets.iter().map(|&queries| Within::new(suite, queries, baseline, None)));
            }
            let against = Some((baseline, row.record.is_some()));
            self.within.extend(budgets.iter().map(|&queries| Within::new(suite, queries, policy, against)));
            row.group.clone_from(&pairing.group);
            self.comparisons.push(row);
        }
    }
}
