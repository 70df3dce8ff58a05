//! The tuned values against the starting ones, on games that the search never saw.

use super::{Search, State, Watch};
use crate::base::error::Result;
use crate::base::streams::Streams;
use crate::plan::{Plan, Suite};
use crate::run::{Task, play_in_memory};
use crate::stats::{Comparison, Comparisons, Interval, Scores, Side, Verdict};

/// The trial starts with this many games. It may stop there if a policy loses half, as each loss may cost a timeout.
const FIRST_GAMES: u64 = 32;

/// The games of the policies `start` and `tuned`.
pub(crate) struct Trial<T: Task> {
    pub plan: Plan,
    /// One for each suite.
    pub tallies: Vec<T::Tally>,
}

impl<T: Task> Search<'_, T> {
    /// Plays the experiment's `games`. A longer search gets another seed, so no verdict is a second look at the same games.
    pub fn trial(&self, state: &State, watch: Watch) -> Result<Trial<T>> {
        let mut policies = self.tunable.policies(&[self.tunable.start(), state.tuned()])?;
        policies[0].name = "start".to_owned();
        policies[1].name = "tuned".to_owned();
        let own = &self.tunable.plan;
        let plan = Plan {
            seed: Streams::new("tuning", own.seed, "verdict").seed(state.spent()) >> 32,
            max_queries: own.question.within.iter().copied().fold(self.cap(&state.generations), u64::max),
            baseline: policies[0].name.clone(),
            policies,
            ..own.clone()
        };
        let few = |suite: &Suite| Suite {
            games: suite.games.min(FIRST_GAMES.next_multiple_of(suite.round())),
            ..suite.clone()
        };
        let first = self.play(
            Plan { suites: plan.suites.iter().map(few).collect(), ..plan.clone() },
            Watch::quiet(watch.control),
        )?;
        let mostly_loses = |tally: &T::Tally| {
            [0, 1].iter().any(|&slot| 2 * (tally.capped(slot) + tally.failed(slot)) >= tally.games())
        };
        // Games that reach the experiment's own `max_queries` are ordinary results, and no reason to stop early.
        let is_costly = plan.max_queries < own.max_queries || first.failed_games() > 0;
        let is_all = first.plan.suites == plan.suites;
        if is_all || (is_costly && first.tallies.iter().any(mostly_loses)) { Ok(first) } else { self.play(plan, watch) }
    }

    fn play(&self, plan: Plan, watch: Watch) -> Result<Trial<T>> {
        let players = self.task.players(&plan, &plan.pairings())?;
        players.prepare(watch.control)?;
        let tallies = play_in_memory::<T>(&watch.engine(&plan, &*players))?.into_tallies();
        Ok(Trial { plan: plan.clone(), tallies })
    }
}

impl<T: Task> Trial<T> {
    pub fn failed_games(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.failed(0) + tally.failed(1)).sum()
    }

    /// The games that `start` and `tuned` did not win.
    pub fn unwon(&self) -> [u64; 2] {
        [0, 1].map(|slot| self.tallies.iter().map(|tally| tally.capped(slot) + tally.failed(slot)).sum())
    }

    /// The verdict over all suites, with the geometric mean of tuned ÷ start and its interval.
    pub fn verdict(&self) -> (Verdict, Option<f64>, Option<Interval>) {
        let criteria = self.plan.criteria();
        let row = |(suite, tally): (&Suite, &T::Tally)| {
            let side = |slot: usize| Side {
                name: &self.plan.policies[slot].name,
                tally,
                slot,
                is_sequential: criteria.is_sequential,
                cap_is_score: criteria.cap_is_score,
            };
            Comparison::paired(&suite.name, side(1), side(0))
        };
        let rows = self.plan.suites.iter().zip(&self.tallies).filter_map(row).collect();
        let comparisons = Comparisons::decide(rows, criteria, self.plan.has_independent_suites());
        match (&comparisons.rows[..], comparisons.overall(Comparison::main).first()) {
            ([row], _) => {
                let ratio = row.main().ratio;
                (
                    row.main().verdict,
                    ratio.map(|ratio| ratio.value),
                    ratio.and_then(|ratio| ratio.interval(criteria.confidence)),
                )
            }
            (_, Some(overall)) => (overall.verdict, overall.ratio, overall.interval),
            _ => (Verdict::Undecided, None, None),
        }
    }
}
