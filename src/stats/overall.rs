//! Each policy against the baseline over all their suites together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Comparison, Comparisons, Goal, Interval, MeanTest, Ratio, Verdict, holm};
use crate::base::text::listed;

pub(crate) struct Overall<'a> {
    pub policy: &'a str,
    pub suites: Vec<&'a str>,
    /// The geometric mean of its ratios.
    pub ratio: Option<f64>,
    pub interval: Option<Interval>,
    /// The p-value, corrected over all the policies.
    pub p_holm: Option<f64>,
    pub verdict: Verdict,
    /// What rules out a verdict, whatever the p-value.
    pub reason: Option<&'static str>,
    /// How many of its suites have each `Verdict`.
    pub verdicts: [u64; Verdict::ALL.len()],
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

impl Comparisons {
    /// Each policy over its suites, the best ratio first. `test` picks the plain or the main test of each row.
    pub fn overall(&self, test: fn(&Comparison) -> &MeanTest) -> Vec<Overall<'_>> {
        let mut rows: Vec<&Comparison> = self.rows.iter().collect();
        rows.sort_by_key(|row| &row.policy);
        let by_policy: Vec<&[&Comparison]> = rows.chunk_by(|a, b| a.policy == b.policy).collect();
        let joined = |rows: &[&Comparison]| {
            Ratio::geometric_mean(&Vec::from_iter(rows.iter().filter_map(|row| test(row).ratio)))
        };
        let testable = |rows: &[&Comparison]| if self.independent_suites { joined(rows) } else { None };
        let corrected = holm(&Vec::from_iter(by_policy.iter().map(|rows| testable(rows)?.p_value())));
        let alpha = self.criteria.alpha();
        let each_alpha = alpha / by_policy.len() as f64;
        let goal = rows.first().map_or(Goal::Min, |row| row.plain.goal);

        let mut overall = Vec::from_iter(by_policy.iter().zip(corrected).map(|(rows, p_holm)| {
            let has_unwon = |side: usize| rows.iter().any(|row| row.has_unwon[side]);
            let joint = testable(rows);
            let reason = match joint {
                _ if rows.iter().any(|row| test(row).ratio.is_none()) => Some("a suite has no ratio, and is left out"),
                None => Some("two suites have the same dice"),
                // As on one suite, the leader must have won every game.
                Some(ratio) => has_unwon(usize::from(goal.loss(ratio.value - 1.0) >= 0.0))
                    .then_some("the leader's unwon games could reverse its lead"),
            };
            let verdict = match joint {
                _ if reason.is_some() => Verdict::Undecided,
                Some(ratio) if !has_unwon(0) && !has_unwon(1) && self.is_equivalent(rows, test, ratio, each_alpha) => {
                    Verdict::Equivalent
                }
                Some(ratio) => Verdict::of(goal.loss(ratio.value - 1.0), p_holm, alpha),
                None => Verdict::Undecided,
            };
            Overall {
                policy: &rows[0].policy,
                suites: rows.iter().map(|row| row.suite.as_str()).collect(),
                ratio: joined(rows).map(|ratio| ratio.value),
                interval: joint.and_then(|ratio| ratio.interval(self.confidence())),
                p_holm,
                verdict,
                reason,
                verdicts: Verdict::ALL
                    .map(|verdict| rows.iter().filter(|row| test(row).verdict == verdict).count() as u64),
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
        let Some(margin) = self.criteria.margin else { return false };
        let unseen: f64 = rows.iter().map(|row| test(row).unseen_relative_variance()).sum();
        let interval = joint.widened(unseen / (rows.len() as f64).powi(2)).interval(1.0 - alpha);
        rows.iter().all(|row| test(row).verdict == Verdict::Equivalent)
            || interval.is_some_and(|interval| 1.0 - margin < interval.low && interval.high < 1.0 + margin)
    }

    /// Groups the policies into leagues, those with the most suites first.
    /// A policy with a single suite is in none, and comparisons that are split by `--by` have none.
    pub fn leagues(&self) -> Vec<League<'_>> {
        if self.rows.iter().any(|row| row.group.is_some()) {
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
