//! Applying `until` to the games that a checkpoint holds: who leaves, and when the run ends.

use super::Checkpoint;
use crate::base::text::counted;
use crate::plan::{Plan, Slot, SuiteId};
use crate::run::Task;
use crate::stats::{Hindrance, Ranking, Scoresheet, Status, Until};

#[derive(Default)]
pub(crate) struct Stopper {
    /// By suite and slot, the games that were stored already. No policy stops short of those.
    pub least_games: Vec<Vec<u64>>,
}

#[derive(Default)]
pub(crate) struct Decision {
    /// The policies that play no more games, those that left earlier among them.
    pub leavers: Vec<(SuiteId, Slot)>,
    /// How the question stands, for the progress line, if the rule was due.
    pub standing: Option<String>,
}

impl Stopper {
    /// Looks at the games, if the rule is due now that a `suite` has got more. It marks the suites that stop early.
    pub fn decide<T: Task>(&self, plan: &mut Plan, checkpoint: &mut Checkpoint<T>, suite: SuiteId) -> Decision {
        let decision = if plan.is_knockout() {
            self.knock_out(plan, checkpoint)
        } else {
            self.stop_suite(plan, checkpoint, suite)
        };
        for leavers in decision.leavers.chunk_by(|a, b| a.0 == b.0) {
            let suite = leavers[0].0;
            let stored = &mut checkpoint.suites[suite];
            stored.early.retain(|&(_, slot), _| leavers.binary_search(&(suite, slot)).is_err());
            if leavers.len() == plan.players(suite).len() {
                let games = stored.tally.games();
                plan.suites[suite].stopped_at = (games < plan.suites[suite].games).then_some(games);
            }
        }
        decision
    }

    fn has_its_stored_games(&self, suite: SuiteId, slot: Slot, games: u64) -> bool {
        self.least_games.get(suite.0).is_none_or(|least| games >= least[slot])
    }

    /// Every policy leaves a suite once that has its answer.
    fn stop_suite<T: Task>(&self, plan: &Plan, checkpoint: &mut Checkpoint<T>, suite: SuiteId) -> Decision {
        let stored = &mut checkpoint.suites[suite];
        let Some(look) = plan.look(suite, &stored.tally) else { return Decision::default() };
        let baseline = (plan.question.until == Some(Until::Decided)).then_some(plan.baseline.as_str());
        let standing = Some(format!("{}: {}", plan.suites[suite].name, look.in_words(baseline)));
        let all = Vec::from_iter(plan.slots(suite).map(|(slot, _)| (suite, slot)));
        let stops = look.open == 0 && all.iter().all(|&(_, slot)| self.has_its_stored_games(suite, slot, look.games));
        if stored.looks.last().is_none_or(|last| last.games < look.games) {
            stored.looks.push(look);
        }
        Decision { leavers: if stops { all } else { Vec::new() }, standing }
    }

    /// A beaten policy leaves all suites, and the rest leave once there is a winner. Every policy plays every suite.
    fn knock_out<T: Task>(&self, plan: &Plan, checkpoint: &Checkpoint<T>) -> Decision {
        let sheets = checkpoint.sheets();
        let has_left = |slot: usize| sheets.iter().any(|sheet| sheet.games_of(slot) < sheet.games());
        let mut leaves = Vec::from_iter((0..plan.policies.len()).map(has_left));
        let may_leave = |slot: usize| {
            plan.suite_ids().all(|suite| self.has_its_stored_games(suite, Slot(slot), sheets[suite].games()))
        };
        let ranking = is_between_rounds(plan, checkpoint).then(|| look(plan, &sheets, false)).flatten();
        if let Some(ranking) = &ranking {
            // More games cannot mend a lead that only its capped games keep from being a win.
            let is_settled = ranking.has_winner()
                || (ranking.hindrance == Some(Hindrance::CappedGames)
                    && look(plan, &sheets, true).is_some_and(|ranking| ranking.has_winner()));
            let ends = is_settled && (0..leaves.len()).all(may_leave);
            for place in &ranking.places {
                leaves[place.policy] |= ends || (place.status == Status::Beaten && may_leave(place.policy));
            }
        }
        let slots = || (0..leaves.len()).filter(|&slot| leaves[slot]).map(Slot);
        Decision {
            leavers: plan.suite_ids().flat_map(|suite| slots().map(move |slot| (suite, slot))).collect(),
            standing: ranking.map(|ranking| standing(&ranking)),
        }
    }
}

fn look(plan: &Plan, sheets: &[&dyn Scoresheet], counts_cap_as_score: bool) -> Option<Ranking> {
    let mut contest = plan.contest(sheets);
    for entrant in contest.policies.iter_mut().flatten() {
        entrant.cap_is_score |= counts_cap_as_score;
        // Carried state is found only after the games, and must not move the point at which they stop.
        entrant.carries_state = false;
    }
    contest.look()
}

/// Whether every suite has just finished the same round, and one of them has games left.
fn is_between_rounds<T: Task>(plan: &Plan, checkpoint: &Checkpoint<T>) -> bool {
    let unfinished = plan.suite_ids().filter(|&suite| checkpoint.games(suite) < plan.suites[suite].games);
    let Some(round @ 1..) = unfinished.map(|suite| plan.round_of(suite, checkpoint.games(suite))).min() else {
        return false;
    };
    plan.suite_ids().all(|suite| {
        plan.looks(suite).nth(round - 1).map(|look| look.min(plan.suites[suite].games)) == Some(checkpoint.games(suite))
    })
}

fn standing(ranking: &Ranking) -> String {
    let left = counted(ranking.unbeaten().count() as u64, "candidate");
    let Some((lead, interval)) = ranking.lead.as_ref().and_then(|lead| Some((lead, lead.interval?))) else {
        return left;
    };
    format!("{} {} {} {}, {left}", ranking.leader().name, ranking.unit.sign(), lead.rival, interval.in_brief())
}
