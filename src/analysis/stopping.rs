//! `until`: when a suite has played enough.
//!
//! The rule looks at fixed game numbers, and sees only the tally of all the games before each. So where a suite stops
//! depends on its games alone: not on threads, interruptions, `games`, or the other suites' results.

use serde::{Deserialize, Serialize};

use super::summary::{FEWEST_UNITS, FIRST_LOOK, units_wanted};
use super::{Comparison, Criteria, Side, Summary};
use crate::plan::{Plan, Suite, SuiteId, Until};
use crate::stats::Interval;
use crate::tally::Tally;

/// A look records no more intervals than a chart can show.
const MOST_RECORDED: usize = 12;

/// What the rule saw at one look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub games: u64,
    /// How many comparisons are not yet decided, or means not yet precise.
    pub open: usize,
    /// Of each policy's ratio to the baseline, or else of its mean.
    pub intervals: Vec<Seen>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub policy: String,
    pub value: f64,
    pub interval: Interval,
    pub is_open: bool,
}

pub(crate) struct StoppingRule<'a> {
    plan: &'a Plan,
    until: Until,
    /// For one comparison. Suites stop one by one, so Bonferroni's correction stands in for Holm's, which is milder.
    alpha: f64,
}

impl<'a> StoppingRule<'a> {
    pub fn of(plan: &'a Plan) -> Option<Self> {
        Some(Self {
            plan,
            until: plan.question.until?,
            alpha: Criteria::of(plan).alpha() / plan.comparisons().max(1) as f64,
        })
    }

    /// The games at the first look after `games`. They are whole rounds of boards.
    pub fn next_look(suite: &Suite, games: u64) -> u64 {
        let games_a_unit = if suite.boards.population().is_none() { suite.repeats } else { 1 };
        let games_at =
            |units: u64| units.saturating_mul(games_a_unit).div_ceil(suite.round()).saturating_mul(suite.round());
        let mut units = FIRST_LOOK;
        while games_at(units) <= games {
            // Each look has a tenth more units than the last.
            units += units.div_ceil(10);
        }
        games_at(units)
    }

    /// What the rule sees in a suite's tally, if its games are those of a look and there is anything to see.
    pub fn look(&self, suite: SuiteId, tally: &Tally) -> Option<Look> {
        let games = tally.games();
        if Self::next_look(&self.plan.suites[suite], games.checked_sub(1)?) != games {
            return None;
        }
        let players = self.plan.players(suite);
        let side =
            |slot: usize| Side { name: &self.plan.policies[players[slot]].name, tally, slot, is_sequential: true };
        let (mut open, mut intervals, confidence) = (0, Vec::new(), self.plan.confidence);
        let baseline = match self.until {
            Until::Decided => Some(self.plan.baseline_in(suite).filter(|_| players.len() > 1)?.0),
            Until::Precise => None,
        };
        for slot in (0..players.len()).filter(|&slot| Some(slot) != baseline) {
            let (is_open, figure) = if let Some(baseline) = baseline {
                let row = Comparison::paired("", side(slot), side(baseline))?;
                let ratio = row.main().ratio.and_then(|ratio| Some((ratio.value, ratio.interval(confidence)?)));
                (!self.is_settled(&row, tally, [slot, baseline]), ratio)
            } else {
                let summary = Summary::of(side(slot), players[slot]);
                (!self.is_precise(&summary), summary.main().interval(confidence).map(|it| (summary.main().value, it)))
            };
            open += usize::from(is_open);
            if let Some((value, interval)) = figure.filter(|_| intervals.len() < MOST_RECORDED) {
                intervals.push(Seen { policy: side(slot).name.to_owned(), value, interval, is_open });
            }
        }
        Some(Look { games, open, intervals })
    }

    /// Whether the row has a verdict, or a clear lead that only unwon games keep from being one: more cannot mend that.
    fn is_settled(&self, row: &Comparison, tally: &Tally, slots: [usize; 2]) -> bool {
        let test = row.main();
        let untied = row.record.map_or(0, |record| record.fewer + record.more);
        // A sample that has yet to meet the long tail errs towards the short one. So only a lead on that side must wait.
        let skewness = tally.skewness_of_differences(slots, row.adjusted.is_some() && row.won.is_none());
        let wanted = match skewness {
            Some(skewness) if skewness * test.difference.value < 0.0 => units_wanted(skewness),
            Some(_) => FEWEST_UNITS,
            None => slots.map(|slot| units_wanted(tally.skewness(slot).unwrap_or(0.0))).into_iter().max().unwrap_or(0),
        };
        let is_clear = test.p_value.is_some_and(|p| p < self.alpha) && test.tested.variance > Some(0.0);
        test.is_equivalent(self.plan.question.margin, self.alpha)
            || (is_clear && untied >= FEWEST_UNITS && test.difference.units >= wanted)
    }

    fn is_precise(&self, summary: &Summary) -> bool {
        let (mean, margin) = (summary.main(), self.plan.question.margin.unwrap_or(0.0));
        // Scores that have not varied yet may still do so in a share of games that this many would have met.
        let has_varied =
            summary.mean.variance > Some(0.0) || mean.units as f64 * margin > -(1.0 - self.plan.confidence).ln();
        let reach = mean.interval(self.plan.confidence).map(|interval| interval.high - mean.value);
        has_varied && !summary.is_small_sample() && reach.is_some_and(|reach| reach <= margin * mean.value)
    }
}
