//! The tuned values against the starting ones, on games that the search never saw.

use super::{Search, State, Watch};
use crate::base::error::Result;
use crate::base::streams::Streams;
use crate::plan::{Plan, PolicyId, Suite};
use crate::run::{Task, carries_state, play_in_memory};
use crate::stats::{Comparison, Comparisons, Interval, Meeting, Scoresheet, Verdict};

/// The trial starts with this many games. It may stop there if a policy loses half, as each loss may cost a timeout.
const FIRST_GAMES: u64 = 32;

/// The games of the policies `start` and `tuned`.
pub(crate) struct Trial<T: Task> {
    pub plan: Plan,
    /// One for each suite.
    pub tallies: Vec<T::Tally>,
}

/// What a trial showed, whatever its task.
pub(crate) struct Judgement {
    pub plan: Plan,
    /// The verdict over all suites, with the geometric mean of tuned ÷ start and its interval.
    pub verdict: Verdict,
    pub ratio: Option<f64>,
    pub interval: Option<Interval>,
    /// The games that `start` and `tuned` did not win.
    pub unwon: [u64; 2],
    pub carries_state: bool,
}

impl<T: Task> Search<'_, T> {
    /// Plays the experiment's `games`. A longer search gets another seed, so no verdict is a second look at the same games.
    pub fn trial(&self, state: &State, watch: Watch) -> Result<Trial<T>> {
        let mut policies = self.tunable.policies(&[self.tunable.start(), state.tuned()])?;
        policies[0].name = "start".to_owned();
        policies[1].name = "tuned".to_owned();
        let own = &self.tunable.plan;
        let mut plan = Plan {
            seed: Streams::new("tuning", own.seed, "verdict").seed(state.spent()) >> 32,
            max_queries: own.question.within.iter().copied().fold(self.cap(&state.generations), u64::max),
            baseline: policies[0].name.clone(),
            policies,
            suites: self.tunable.held_out_suites(),
            ..own.clone()
        };
        for policy in plan.policy_ids() {
            plan.policies[policy].carries_state = carries_state(&self.task, &plan, policy, watch.control)?;
        }
        watch.forget_failures(&plan)?;
        watch.keeping_failures(&plan, |watch| {
            let may_loop = plan.max_queries < own.max_queries;
            let trial = self.play_unless_lost(plan.clone(), may_loop, watch)?;
            if !may_loop || trial.holds_under_any_cap() {
                return Ok(trial);
            }
            // The search's own cap saves the time of a policy that loops, but must not decide the verdict.
            self.play_unless_lost(Plan { max_queries: own.max_queries, ..plan.clone() }, may_loop, watch)
        })
    }

    /// Plays the plan, or only its first games if those settle it and the rest would be costly. Games that are capped
    /// are costly if the policy `may_loop`. Under a low `max_queries` they are ordinary results.
    fn play_unless_lost(&self, plan: Plan, may_loop: bool, watch: Watch) -> Result<Trial<T>> {
        let few = |suite: &Suite| Suite {
            games: suite.games.min(FIRST_GAMES.next_multiple_of(suite.round())),
            ..suite.clone()
        };
        let first =
            self.play(Plan { suites: plan.suites.iter().map(few).collect(), ..plan.clone() }, watch.uncounted())?;
        let mostly_loses =
            |slot| first.tallies.iter().any(|tally| 2 * (capped(tally, slot) + tally.failed(slot)) >= tally.games());
        let is_settled = mostly_loses(1) || (mostly_loses(0) && first.verdict().0 == Verdict::Better);
        let is_costly = may_loop || first.failed_games() > 0;
        if first.plan.suites == plan.suites || (is_costly && is_settled) {
            return Ok(first);
        }
        watch.progress.set_remaining(plan.suites.iter().map(|suite| 2 * suite.games).sum());
        self.play(plan, watch)
    }

    fn play(&self, plan: Plan, watch: Watch) -> Result<Trial<T>> {
        let players = self.task.players(&plan, &plan.pairings())?;
        players.prepare(watch.control)?;
        let tallies = play_in_memory::<T>(&watch.engine(&plan, &*players))?.into_tallies();
        Ok(Trial { plan: plan.clone(), tallies })
    }
}

impl<T: Task> Trial<T> {
    /// The games of both policies.
    pub fn games(&self) -> u64 {
        self.tallies.iter().map(|tally| 2 * tally.games()).sum()
    }

    /// Whether a higher cap would leave the verdict as it is. It could only add to the lead over a side with capped games.
    fn holds_under_any_cap(&self) -> bool {
        let is_never_capped = |slot| self.tallies.iter().all(|tally| capped(tally, slot) == 0);
        match self.verdict().0 {
            Verdict::Better => is_never_capped(1),
            Verdict::Worse => is_never_capped(0),
            _ => is_never_capped(0) && is_never_capped(1),
        }
    }

    pub fn judgement(&self) -> Judgement {
        let (verdict, ratio, interval) = self.verdict();
        let carries_state = self.plan.policies.iter().any(|policy| policy.carries_state);
        Judgement { plan: self.plan.clone(), verdict, ratio, interval, unwon: self.unwon(), carries_state }
    }

    pub fn failed_games(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.failed(0) + tally.failed(1)).sum()
    }

    /// The games that `start` and `tuned` did not win.
    pub fn unwon(&self) -> [u64; 2] {
        [0, 1].map(|slot| self.tallies.iter().map(|tally| capped(tally, slot) + tally.failed(slot)).sum())
    }

    /// The verdict over all suites, with the geometric mean of tuned ÷ start and its interval.
    pub fn verdict(&self) -> (Verdict, Option<f64>, Option<Interval>) {
        let criteria = self.plan.criteria();
        let row = |(suite, tally): (&Suite, &T::Tally)| {
            let entrant = |slot: usize| self.plan.entrant(PolicyId(slot), tally, slot);
            Some(Comparison::of(&suite.name, &Meeting::of([entrant(1), entrant(0)])?))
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

fn capped(tally: &dyn Scoresheet, slot: usize) -> u64 {
    tally.shared(&[slot]).map_or(0, |own| own.scores.capped(own.slots[0]))
}
