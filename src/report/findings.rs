//! What a run's tallies say, worked out once for every table, chart and page.

use std::collections::{HashMap, HashSet};

use super::{Results, SuiteResults, Terms};
use crate::maze_task::{PolicyTally, Quantile, Within};
use crate::plan::PolicyId;
use crate::stats::{Comparison, Comparisons, Contest, Meeting, Place, Ranking, Sample, Side, Summary};

pub(crate) struct Findings {
    pub results: Results,
    suites: Vec<SuiteFindings>,
    /// The ranking over all suites on which policies meet, if there are several.
    pub overall: Option<Overall>,
    pub comparisons: Comparisons,
    /// The shares won within a budget, ordered by suite, policy and budget.
    pub within: Vec<Within>,
}

/// The lists are in the order of the tally's slots. They are empty for a suite without games.
struct SuiteFindings {
    samples: Vec<Sample>,
    summaries: Vec<Summary>,
    ranking: Option<Ranking>,
}

pub(crate) struct Overall {
    pub ranking: Ranking,
    pub suites: usize,
    /// The policies that play all those suites, in the order that the ranking refers to them by.
    pub policies: Vec<PolicyId>,
}

/// The findings on one suite.
pub(crate) struct Standings<'a> {
    pub run: &'a Results,
    pub results: &'a SuiteResults,
    /// There is one if the suite has games of several policies. It refers to them by slot.
    pub ranking: Option<&'a Ranking>,
    /// The summaries in the order of the ranking.
    pub ranked: Vec<&'a Summary>,
    pub comparisons: Vec<&'a Comparison>,
    by_policy: HashMap<&'a str, &'a Comparison>,
    pub by_slot: &'a [Summary],
    samples: &'a [Sample],
    pub within: Vec<&'a Within>,
}

impl Findings {
    pub fn new(results: Results) -> Self {
        let criteria = results.plan.criteria();
        let contested =
            Vec::from_iter(results.suites.iter().filter(|suite| suite.policies.len() > 1 && suite.tally.games() > 0));
        let mut suites = Vec::new();
        let mut rows = Vec::new();
        let mut within = Vec::new();
        for suite in &results.suites {
            let name = &suite.suite.name;
            let entrant = |slot: usize| results.entrant(suite, slot);
            let samples = Vec::from_iter((0..suite.policies.len()).map_while(|slot| entrant(slot).own_games()));
            let mut summaries = Vec::new();
            for (slot, sample) in samples.iter().enumerate() {
                let baseline = suite.slot(results.baseline).filter(|&baseline| baseline != slot).map(entrant);
                let meeting = baseline.and_then(|baseline| Meeting::of([entrant(slot), baseline]));
                rows.extend(meeting.map(|meeting| Comparison::of(name, &meeting)));
                let budgets = results.plan.question.within.iter();
                within.extend(budgets.filter_map(|&budget| Within::new(name, budget, entrant(slot), baseline)));
                summaries.push(Summary { slot, ..Summary::of(entrant(slot).side(sample, 0), suite.policies[slot]) });
            }
            suites.push(SuiteFindings { samples, summaries, ranking: results.rank(&[suite], &suite.policies) });
        }
        Within::decide(&mut within, criteria.alpha());
        let overall = results.rank_over_all(&contested);
        let mut comparisons = Comparisons::decide(rows, criteria, are_independent(results.suites.iter()));
        comparisons.has_other_baseline = results.name_of(results.baseline) != results.plan.baseline;
        Self { results, suites, overall, comparisons, within }
    }

    pub fn standings(&self) -> impl Iterator<Item = Standings<'_>> {
        self.results.suites.iter().zip(&self.suites).map(|(results, found)| {
            let SuiteFindings { samples, summaries: by_slot, ranking } = found;
            let ranked = match ranking {
                Some(ranking) => ranking.places.iter().map(|place| &by_slot[place.policy]).collect(),
                None => by_slot.iter().collect(),
            };
            let comparisons: Vec<&Comparison> = self.comparisons.of_suite(&results.suite.name).collect();
            let by_policy = comparisons.iter().map(|&row| (row.policy.as_str(), row)).collect();
            let within = self.within.iter().filter(|row| row.suite == results.suite.name).collect();
            let ranking = ranking.as_ref();
            Standings { run: &self.results, results, ranking, ranked, comparisons, by_policy, by_slot, samples, within }
        })
    }

    /// Each suite's ranking with the suite's name, and then the ranking over all suites.
    pub fn rankings(&self) -> impl Iterator<Item = (Option<&str>, &Ranking)> {
        let suites = self.results.suites.iter().zip(&self.suites);
        let of_suites =
            suites.filter_map(|(suite, found)| Some((Some(suite.suite.name.as_str()), found.ranking.as_ref()?)));
        of_suites.chain(self.overall.iter().map(|overall| (None, &overall.ranking)))
    }

    /// The verdict on every pair of policies, unless there are more than `most` pairs over all suites.
    pub fn all_pairs(&self, most: usize) -> Option<Comparisons> {
        let run = &self.results;
        let pairs = |suite: &SuiteResults| suite.policies.len() * (suite.policies.len() - 1) / 2;
        if run.suites.iter().map(pairs).sum::<usize>() > most {
            return None;
        }
        let mut rows = Vec::new();
        for suite in &run.suites {
            for baseline in 0..suite.policies.len() {
                let meeting = |slot| Meeting::of([run.entrant(suite, slot), run.entrant(suite, baseline)]);
                let meetings = (baseline + 1..suite.policies.len()).filter_map(meeting);
                rows.extend(meetings.map(|meeting| Comparison::of(&suite.suite.name, &meeting)));
            }
        }
        Some(Comparisons::decide(rows, run.plan.criteria(), are_independent(run.suites.iter())))
    }
}

impl Results {
    /// Ranks these policies, each of which plays all these suites.
    fn rank(&self, suites: &[&SuiteResults], policies: &[PolicyId]) -> Option<Ranking> {
        let entrants =
            |&policy: &PolicyId| suites.iter().map(|suite| Some(self.entrant(suite, suite.slot(policy)?))).collect();
        let is_whole = suites.len() == self.plan.suites.len() && policies.len() == self.plan.policies.len();
        let contest = Contest {
            policies: policies.iter().map(entrants).collect::<Option<_>>()?,
            criteria: self.plan.criteria(),
            has_independent_suites: are_independent(suites.iter().copied()),
            is_knockout: self.plan.is_knockout(),
            has_knocked_out: self.plan.is_knockout() && is_whole,
        };
        contest.ranking()
    }

    fn rank_over_all(&self, suites: &[&SuiteResults]) -> Option<Overall> {
        let [first, _, ..] = suites else { return None };
        let plays_all = |&policy: &PolicyId| suites.iter().all(|suite| suite.slot(policy).is_some());
        let policies = Vec::from_iter(first.policies.iter().copied().filter(plays_all));
        Some(Overall { ranking: self.rank(suites, &policies)?, suites: suites.len(), policies })
    }
}

/// Whether no two of the suites have the same random draws.
fn are_independent<'a>(suites: impl Iterator<Item = &'a SuiteResults>) -> bool {
    let mut seen = HashSet::new();
    suites.map(|suite| suite.suite.draws()).all(|draws| seen.insert(draws))
}

impl<'a> Standings<'a> {
    pub fn name(&self) -> &'a str {
        &self.results.suite.name
    }

    pub fn name_of(&self, summary: &Summary) -> &'a str {
        self.run.name_of(summary.policy)
    }

    pub fn terms(&self) -> Terms {
        self.run.terms()
    }

    /// All the games of a policy.
    pub fn side(&self, summary: &Summary) -> Side<'a> {
        self.run.entrant(self.results, summary.slot).side(&self.samples[summary.slot], 0)
    }

    /// What is kept of the games of a policy that is known to play the maze.
    pub fn maze_tally(&self, summary: &Summary) -> &'a PolicyTally {
        let side = self.side(summary);
        side.maze_tally().policy(side.slot)
    }

    pub fn place(&self, summary: &Summary) -> Option<&'a Place> {
        self.ranking?.places.iter().find(|place| place.policy == summary.slot)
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

    pub fn has_a_win(&self) -> bool {
        self.ranked.iter().any(|summary| summary.mean_won.is_some())
    }

    /// Whether the means that are ranked have the luck taken out.
    pub fn is_adjusted(&self) -> bool {
        self.ranked.iter().any(|summary| summary.adjusted.is_some())
    }
}
