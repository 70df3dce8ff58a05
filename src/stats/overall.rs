//! Each policy against the baseline over all their suites together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::mean_test::{CAPPED_COULD_REVERSE, CARRIES_STATE, COULD_REVERSE, TOO_FEW_DIFFER};
use super::{Comparison, Comparisons, Goal, Interval, Margin, MeanTest, Ratio, Verdict, enough_differ, holm};
use crate::base::text::listed;

pub(crate) struct Overall<'a> {
    pub policy: &'a str,
    pub baseline: &'a str,
    pub suites: Vec<&'a str>,
    /// The geometric mean of its ratios.
    pub ratio: Option<f64>,
    pub interval: Option<Interval>,
    /// The p-value, corrected over all the policies.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// What rules out `better` and `worse`, whatever the p-value.
    pub reason: Option<&'static str>,
}

/// Policies that were compared with the baseline on the same suites, so that their geometric means can be ranked.
pub(crate) struct League<'a> {
    /// The best ratio comes first.
    pub ranked: Vec<Overall<'a>>,
    /// Its suites are all that have comparisons.
    pub has_all_suites: bool,
}

impl<'a> League<'a> {
    pub fn suites(&self) -> &[&'a str] {
        &self.ranked[0].suites
    }

    /// `all suites`, or `suites a and b`.
    pub fn scope(&self) -> String {
        if self.has_all_suites { "all suites".to_owned() } else { format!("suites {}", listed(self.suites())) }
    }
}

/// Whether enough games differ, over all these rows together, for an interval.
fn enough_differ_in(rows: &[&Comparison]) -> bool {
    let untied = rows.iter().map(|row| row.record.map_or(row.games, |record| record.untied())).sum();
    enough_differ(untied, rows.iter().map(|row| row.games).sum())
}

impl Comparisons {
    /// Each policy over its suites, the best ratio first. `test` picks the plain or the main test of each row.
    pub fn overall(&self, test: fn(&Comparison) -> &MeanTest) -> Vec<Overall<'_>> {
        let mut rows: Vec<&Comparison> = self.rows.iter().collect();
        rows.sort_by_key(|row| (&row.policy, &row.baseline));
        let by_policy: Vec<&[&Comparison]> =
            rows.chunk_by(|a, b| a.policy == b.policy && a.baseline == b.baseline).collect();
        let joined = |rows: &[&Comparison]| {
            Ratio::geometric_mean(
                &Vec::from_iter(rows.iter().filter_map(|row| test(row).ratio)),
                enough_differ_in(rows),
            )
        };
        let testable = |rows: &[&Comparison]| if self.independent_suites { joined(rows) } else { None };
        let corrected = holm(&Vec::from_iter(by_policy.iter().map(|rows| testable(rows)?.p_value())));
        let alpha = self.criteria.alpha();
        let each_alpha = alpha / by_policy.len() as f64;
        let goal = rows.first().map_or(Goal::Min, |row| row.plain.goal);

        let mut overall = Vec::from_iter(by_policy.iter().zip(corrected).map(|(rows, p_holm)| {
            let has_unscored = |side: usize| rows.iter().any(|row| row.has_unscored[side]);
            let joint = testable(rows);
            let reason = match joint {
                _ if rows.iter().any(|row| test(row).has_carried_state()) => Some(CARRIES_STATE),
                _ if rows.iter().any(|row| test(row).ratio.is_none()) => Some("a suite has no ratio, and is left out"),
                None => Some("two suites have the same random draws"),
                Some(_) if !enough_differ_in(rows) => Some(TOO_FEW_DIFFER),
                // As on one suite, every game of the leader must have a known score.
                Some(ratio) => {
                    let leader = usize::from(goal.loss(ratio.value - 1.0) >= 0.0);
                    let has_failed = rows.iter().any(|row| row.failed[leader] > 0);
                    let is_only_capped = !has_failed && !self.criteria.cap_is_score;
                    has_unscored(leader).then_some(if is_only_capped { CAPPED_COULD_REVERSE } else { COULD_REVERSE })
                }
            };
            // The test of equivalence makes its own allowance for games that have not differed yet.
            let may_be_equivalent = reason.is_none_or(|it| it == TOO_FEW_DIFFER)
                && !has_unscored(0)
                && !has_unscored(1)
                && rows.iter().all(|row| row.failed == [0; 2]);
            let verdict = match joint {
                Some(ratio) if may_be_equivalent && self.is_equivalent(rows, test, ratio, each_alpha) => {
                    Verdict::Equivalent
                }
                Some(ratio) if reason.is_none() => Verdict::of(goal.loss(ratio.value - 1.0), p_holm, alpha),
                _ => Verdict::Undecided,
            };
            Overall {
                policy: &rows[0].policy,
                baseline: &rows[0].baseline,
                suites: rows.iter().map(|row| row.suite.as_str()).collect(),
                ratio: joined(rows).map(|ratio| ratio.value),
                interval: joint.and_then(|ratio| ratio.interval(self.confidence())),
                p_holm,
                verdict,
                reason,
            }
        }));
        let loss = |overall: &Overall| overall.ratio.map_or(f64::INFINITY, |ratio| goal.loss(ratio));
        overall.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
        overall
    }

    /// Whether every suite is `equivalent`, or the joint interval lies within the margin.
    fn is_equivalent(
        &self,
        rows: &[&Comparison],
        test: fn(&Comparison) -> &MeanTest,
        joint: Ratio,
        alpha: f64,
    ) -> bool {
        if rows.iter().all(|row| test(row).verdict == Verdict::Equivalent) {
            return true;
        }
        let Some(Margin::Relative(margin)) = self.criteria.margin else { return false };
        let unseen: f64 = rows.iter().map(|row| test(row).unseen_relative_variance()).sum();
        let interval = joint.widened(unseen / (rows.len() as f64).powi(2)).interval(1.0 - alpha);
        interval.is_some_and(|interval| 1.0 - margin < interval.low && interval.high < 1.0 + margin)
    }

    /// Groups the policies into leagues, those with the most suites first.
    /// A policy with a single suite is in none, and comparisons of groups or of every pair have none.
    pub fn leagues(&self) -> Vec<League<'_>> {
        if self.rows.iter().any(|row| row.group.is_some() || row.baseline != self.rows[0].baseline) {
            return Vec::new();
        }
        let all = self.rows.chunk_by(|a, b| a.suite == b.suite).count();
        let mut leagues: BTreeMap<_, Vec<Overall>> = BTreeMap::new();
        for overall in self.overall(Comparison::main).into_iter().filter(|overall| overall.suites.len() > 1) {
            leagues.entry((Reverse(overall.suites.len()), overall.suites.clone())).or_default().push(overall);
        }
        leagues
            .into_iter()
            .map(|((Reverse(suites), _), ranked)| League { ranked, has_all_suites: suites == all })
            .collect()
    }
}
