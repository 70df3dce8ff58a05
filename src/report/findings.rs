//! What a run's tallies say, worked out once for every table, chart and page.

use std::collections::{HashMap, HashSet};

use super::{Results, SuiteResults};
use crate::maze_task::{Quantile, Tally, Within};
use crate::stats::{Comparison, Comparisons, Side, Summary};

pub(crate) struct Findings {
    pub results: Results,
    /// The summaries of each suite, in the order of its tally's slots. A suite without games has none.
    summaries: Vec<Vec<Summary>>,
    pub comparisons: Comparisons,
    /// The shares won within a budget, ordered by suite, policy and budget.
    pub within: Vec<Within>,
}

/// The findings on one suite.
pub(crate) struct Standings<'a> {
    pub run: &'a Results,
    pub results: &'a SuiteResults,
    /// The summaries from the lowest mean up, by the luck-adjusted mean where there is one.
    pub ranked: Vec<&'a Summary>,
    pub comparisons: Vec<&'a Comparison>,
    by_policy: HashMap<&'a str, &'a Comparison>,
    pub by_slot: &'a [Summary],
    pub within: Vec<&'a Within>,
}

impl Findings {
    /// Each suite's tally must hold the sums that pair every policy with the baseline.
    pub fn new(results: Results) -> Self {
        let criteria = results.plan.criteria();
        let mut summaries = Vec::new();
        let mut rows = Vec::new();
        let mut within = Vec::new();
        for suite in &results.suites {
            let slots = 0..if suite.tally.games() > 0 { suite.policies.len() } else { 0 };
            let name = &suite.suite.name;
            let side = |slot: usize| results.side(suite, slot);
            let mut by_slot = Vec::new();
            for slot in slots {
                let baseline = suite.slot(results.baseline).filter(|&baseline| baseline != slot).map(side);
                let row = baseline.and_then(|baseline| Comparison::paired(name, side(slot), baseline));
                let baseline = baseline.map(|baseline| (baseline, row.is_some()));
                for &budget in &results.plan.question.within {
                    within.push(Within::new(name, budget, side(slot), baseline));
                }
                by_slot.push(Summary::of(side(slot), suite.policies[slot]));
                rows.extend(row);
            }
            summaries.push(by_slot);
        }
        Within::decide(&mut within, criteria.alpha());
        let settings: HashSet<String> = results.suites.iter().map(|suite| suite.suite.boards.settings()).collect();
        let mut comparisons = Comparisons::decide(rows, criteria, settings.len() == results.suites.len());
        comparisons.has_other_baseline = results.name_of(results.baseline) != results.plan.baseline;
        Self { results, summaries, comparisons, within }
    }

    pub fn standings(&self) -> impl Iterator<Item = Standings<'_>> {
        self.results.suites.iter().zip(&self.summaries).map(|(results, by_slot)| {
            let mut ranked: Vec<&Summary> = by_slot.iter().collect();
            ranked.sort_by(|a, b| a.main().value.total_cmp(&b.main().value));
            let comparisons: Vec<&Comparison> = self.comparisons.of_suite(&results.suite.name).collect();
            let by_policy = comparisons.iter().map(|&row| (row.policy.as_str(), row)).collect();
            let within = self.within.iter().filter(|row| row.suite == results.suite.name).collect();
            Standings { run: &self.results, results, ranked, comparisons, by_policy, by_slot, within }
        })
    }
}

impl<'a> Standings<'a> {
    pub fn name(&self) -> &'a str {
        &self.results.suite.name
    }

    pub fn name_of(&self, summary: &Summary) -> &'a str {
        self.run.name_of(summary.policy)
    }

    pub fn side(&self, summary: &Summary) -> Side<'a, Tally> {
        self.run.side(self.results, summary.slot)
    }

    pub fn confidence(&self) -> f64 {
        self.run.plan.confidence
    }

    /// The policy against the baseline.
    pub fn comparison(&self, summary: &Summary) -> Option<&'a Comparison> {
        self.by_policy.get(self.name_of(summary)).copied()
    }

    pub fn quantiles(&self, summary: &Summary) -> impl Iterator<Item = Quantile> + use<> {
        Quantile::all(self.side(summary), self.confidence()).into_iter()
    }

    /// The policies that share the lowest mean.
    pub fn leaders(&self) -> &[&'a Summary] {
        &self.ranked[..self.ranked.partition_point(|summary| summary.main().value == self.ranked[0].main().value)]
    }

    pub fn has_a_win(&self) -> bool {
        self.ranked.iter().any(|summary| summary.mean_won.is_some())
    }

    /// Whether the means that are ranked have the luck taken out.
    pub fn is_adjusted(&self) -> bool {
        self.ranked.iter().any(|summary| summary.adjusted.is_some())
    }
}
