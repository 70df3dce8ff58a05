//! The tuned values against the starting ones, on games that the search never saw.

use super::panics::surviving_panics;
use super::{Search, State};
use crate::base::error::Result;
use crate::base::streams::Streams;
use crate::engine::{Control, Engine, Tallies};
use crate::plan::{Plan, Shard, Suite};
use crate::report::{Findings, Results, SuiteResults};
use crate::stats::{Comparison, Interval, Verdict};

/// A side that loses half of this many games plays no more of them, as each may cost a timeout.
const FIRST_GAMES: u64 = 32;

pub(crate) struct Trial {
    /// Of the policies `start` and `tuned`. Its plan has the games that were played.
    pub findings: Findings,
}

impl Search<'_> {
    /// Plays the experiment's `games`. A longer search gets another seed, so no verdict is a second look at the same games.
    pub fn trial(&self, state: &State, control: Control) -> Result<Trial> {
        let mut policies = self.tunable.policies(&[self.tunable.start(), state.tuned()], self.registry)?;
        (policies[0].name, policies[1].name) = ("start".to_owned(), "tuned".to_owned());
        let factories: Vec<_> = policies.iter().map(|spec| spec.factory(self.registry)).collect::<Result<_>>()?;
        let own = &self.tunable.plan;
        let plan = Plan {
            seed: Streams::new("tuning", own.seed, "verdict").seed(state.spent()) >> 32,
            baseline: policies[0].name.clone(),
            policies,
            ..own.clone()
        };
        let play = |plan: Plan, control: Control| {
            let (policies, mut tallies) =
                (self.prepared.others(&plan, factories.iter().map(surviving_panics)), Tallies::new(&plan));
            Engine { plan: &plan, shard: Shard::WHOLE, policies: &policies, control }.play(&mut tallies)?;
            Ok(Trial { findings: Findings::new(Results::of_tallies(plan, tallies.0)) })
        };
        let budgets = plan.question.within.iter().copied();
        let plan = Plan { max_queries: budgets.fold(self.cap(state), u64::max), ..plan.clone() };
        let few = |suite: &Suite| Suite {
            games: suite.games.min(FIRST_GAMES.next_multiple_of(suite.round())),
            ..suite.clone()
        };
        let first = play(
            Plan { suites: plan.suites.iter().map(few).collect(), ..plan.clone() },
            Control { notify: &|_| {}, ..control },
        )?;
        let mostly_loses =
            |suite: &SuiteResults| suite.tally.policies().iter().any(|side| 2 * side.unwon() >= suite.tally.games());
        // Where the experiment's own cap ends the games, losing some is part of the question.
        let is_costly = plan.max_queries < own.max_queries || first.failed_games() > 0;
        let is_all = first.plan().suites == plan.suites;
        if is_all || (is_costly && first.findings.results.suites.iter().any(mostly_loses)) {
            Ok(first)
        } else {
            play(plan, control)
        }
    }
}

impl Trial {
    pub fn plan(&self) -> &Plan {
        &self.findings.results.plan
    }

    pub fn failed_games(&self) -> u64 {
        self.findings.results.suites.iter().flat_map(|suite| suite.tally.policies()).map(|side| side.failed()).sum()
    }

    /// The games that `start` and `tuned` did not win.
    pub fn unwon(&self) -> [u64; 2] {
        [0, 1].map(|slot| self.findings.results.suites.iter().map(|suite| suite.tally.policy(slot).unwon()).sum())
    }

    /// Over all suites, with the geometric mean of tuned ÷ start and its interval.
    pub fn verdict(&self) -> (Verdict, Option<f64>, Option<Interval>) {
        let comparisons = &self.findings.comparisons;
        match (&comparisons.rows[..], comparisons.overall(Comparison::main).first()) {
            ([row], _) => {
                let test = row.main();
                (
                    test.verdict,
                    test.ratio.map(|it| it.value),
                    test.ratio.and_then(|it| it.interval(comparisons.confidence())),
                )
            }
            (_, Some(overall)) => (overall.verdict, overall.ratio, overall.interval),
            _ => (Verdict::Undecided, None, None),
        }
    }
}
