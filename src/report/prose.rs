//! The findings in plain words. A sentence calls a policy better only where a verdict does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::remarks::laggards_remark;
use super::words::{decimals_for, figure, percent, rough, span, times_with_interval, to_fit};
use crate::base::text::{counted, grouped, listed};
use crate::plan::PolicyId;
use crate::report::{Findings, Standings};
use crate::stats::{Comparison, MeanTest, Overall, Summary, Verdict};

const COUNTING_THE_CAP: &str = ", counting unwon games as the cap";

impl Findings {
    /// The finding of the whole run.
    pub(super) fn headline(&self) -> String {
        let played: Vec<Standings> = self.standings().filter(|suite| !suite.ranked.is_empty()).collect();
        match &played[..] {
            [] => "No game has been played yet.".to_owned(),
            [only] => format!("On {}, {}", only.name(), only.finding()),
            _ => self.headline_of_several(&played),
        }
    }

    fn headline_of_several(&self, suites: &[Standings]) -> String {
        if suites.iter().all(|suite| !suite.has_a_win()) {
            return "No game was won on any suite.".to_owned();
        }
        // For each policy, this counts the suites with rivals that it leads, and those that it does not.
        let mut records: BTreeMap<PolicyId, (usize, Reverse<usize>)> = BTreeMap::new();
        for suite in suites.iter().filter(|suite| suite.ranked.len() > 1) {
            for (rank, summary) in suite.ranked.iter().enumerate() {
                let (led, Reverse(others)) = records.entry(summary.policy).or_default();
                if suite.has_a_win() && rank < suite.leaders().len() {
                    *led += 1;
                } else {
                    *others += 1;
                }
            }
        }
        let Some(&best @ (led @ 1.., Reverse(others))) = records.values().max() else { return range_of_means(suites) };
        let place = match (led, others) {
            (1, _) => return leader_of_each(suites),
            (_, 0) if led < suites.len() => format!("the {led} suites where it has rivals"),
            (2, 0) => "both suites".to_owned(),
            (_, 0) => format!("all {led} suites"),
            _ => format!("{led} of {} suites", led + others),
        };
        records.retain(|_, record| *record == best);
        let leaders = Vec::from_iter(records.into_keys());
        let names: Vec<&str> = leaders.iter().map(|&policy| self.results.name_of(policy)).collect();
        match leaders[..] {
            [leader] => format!("{} has the lowest mean on {place}{}.", names[0], self.overall_verdict(leader)),
            _ => format!("No policy leads alone: each of {} has the lowest mean on {place}.", listed(&names)),
        }
    }

    /// The clause that says how a policy's comparisons came out, suite by suite and over them all.
    fn overall_verdict(&self, policy: PolicyId) -> String {
        let rows = &self.comparisons.rows;
        let overall = self.comparisons.overall(Comparison::main);
        if policy == self.results.baseline && !rows.is_empty() {
            let wins = rows.iter().filter(|row| row.main().verdict == Verdict::Worse).count();
            let only_together =
                |all: &&Overall| all.verdict == Verdict::Worse && all.verdicts[Verdict::Worse as usize] == 0;
            let beaten = Vec::from_iter(overall.iter().filter(only_together).map(|all| all.policy));
            let together = if beaten.is_empty() {
                String::new()
            } else {
                format!("; over the suites together it also beats {}", listed(&beaten))
            };
            let comparisons = counted(rows.len() as u64, "comparison");
            return format!(", and as the baseline is measurably better in {wins} of {comparisons}{together}");
        }
        let Some(all) = overall.iter().find(|all| all.policy == self.results.name_of(policy)) else {
            return String::new();
        };
        let baseline = self.results.name_of(self.results.baseline);
        let caveat = cap_clause(rows.iter().filter(|row| row.policy == all.policy));
        let size = all.ratio.map(to_fit(all.interval)).map_or(String::new(), |ratio| {
            format!("; by geometric mean it scores {ratio} times as many queries{caveat}")
        });
        let suites = all.suites.len();
        match (all.verdicts[Verdict::Better as usize], all.verdict) {
            (_, Verdict::Equivalent) => format!(", but over them all is equivalent to {baseline}{size}"),
            (0, Verdict::Better) => {
                format!(", and is measurably better than {baseline} over them all together, though on none alone{size}")
            }
            (0, _) => format!(", but is not measurably better than {baseline} on any"),
            (better, _) => format!(", and is measurably better than {baseline} on {better} of {suites}{size}"),
        }
    }

    /// The warning that opens a report, if games are missing.
    pub(super) fn partial_notice(&self) -> Option<String> {
        let suites = self.results.suites.iter();
        let played: u64 = suites.clone().map(|suite| suite.tally.games()).sum();
        let planned: u64 = suites.map(|suite| suite.suite.goal()).sum();
        let cause = if self.results.shard.is_some() { "this shard holds" } else { "the run holds" };
        let mut reasons = Vec::new();
        if played < planned {
            reasons.push(format!("{cause} {} of the experiment's {} games", grouped(played), grouped(planned)));
        }
        let laggards = BTreeSet::from_iter(self.results.suites.iter().flat_map(|suite| &suite.laggards));
        let laggards: Vec<&str> = laggards.into_iter().map(|&policy| self.results.name_of(policy)).collect();
        if !laggards.is_empty() {
            reasons.push(laggards_remark(&laggards));
        }
        (!reasons.is_empty()).then(|| format!("Partial results: {}.", reasons.join("; ")))
    }
}

/// The caveat to put after a ratio of these comparisons, if any of them has unwon games.
fn cap_clause<'a>(rows: impl IntoIterator<Item = &'a Comparison>) -> &'static str {
    if rows.into_iter().flat_map(Comparison::with_unwon_games).next().is_some() { COUNTING_THE_CAP } else { "" }
}

fn wins_more_clause(rivals: &[&String]) -> String {
    format!(", and wins measurably more games than {}, though the unwon ones leave the mean open", listed(rivals))
}

/// The headline for a run in which no policy leads on more than one suite.
fn leader_of_each(suites: &[Standings]) -> String {
    let lead = |suite: &Standings| {
        let names: Vec<&str> = suite.leaders().iter().map(|leader| suite.name_of(leader)).collect();
        format!("{} on {}", names.join(" with "), suite.name())
    };
    let leads: Vec<String> = suites.iter().filter(|suite| suite.has_a_win()).map(lead).collect();
    format!("The lowest mean is that of {}.", listed(&leads))
}

/// The headline for a run in which no suite has two policies to compare.
fn range_of_means(suites: &[Standings]) -> String {
    let means = suites.iter().map(|suite| suite.ranked[0].main().value);
    let [least, most] = [f64::min, f64::max].map(|pick| rough(means.clone().reduce(pick).unwrap_or(0.0)));
    let has_unwon = suites.iter().any(|suite| suite.ranked[0].caveat().is_some());
    let caveat = if has_unwon { COUNTING_THE_CAP } else { "" };
    format!("Means run from {least} to {most} queries over {} suites{caveat}.", suites.len())
}

impl Standings<'_> {
    /// The sentence that says who leads and how surely, to follow "On SUITE, ".
    pub fn finding(&self) -> String {
        let Some(&leader) = self.ranked.first() else { return "no game has been played yet.".to_owned() };
        if !self.has_a_win() {
            return "no game was won.".to_owned();
        }
        let name = self.name_of(leader);
        let mean = self.mean_in_words(leader);
        match self.leaders() {
            _ if self.ranked.len() == 1 => format!("{name} averages {mean}."),
            [_] => format!("{name} has the lowest mean, {mean}{}.", self.verdict_clause(leader)),
            leaders => {
                let names: Vec<&str> = leaders.iter().map(|leader| self.name_of(leader)).collect();
                format!("{} share the lowest mean, {mean}.", listed(&names))
            }
        }
    }

    fn mean_in_words(&self, summary: &Summary) -> String {
        let mean = figure(summary.main().value, self.decimals());
        let notes = Vec::from_iter(summary.adjusted.map(|_| "luck-adjusted").into_iter().chain(summary.caveat()));
        format!("{mean} queries{}", if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) })
    }

    fn verdict_clause(&self, leader: &Summary) -> String {
        let Some(comparison) = self.comparison(leader) else { return self.baseline_clause() };
        let baseline = &comparison.baseline;
        let test = comparison.main();
        let size = test.ratio.map_or(String::new(), |ratio| {
            let times =
                times_with_interval(ratio.value, "as many", ratio.interval(self.confidence()), self.confidence());
            format!(", scoring {times}{}", cap_clause([comparison]))
        });
        match test.verdict {
            Verdict::Better => format!(", and is measurably better than {baseline}{size}"),
            Verdict::Equivalent => format!(", but is equivalent to {baseline}{size}"),
            _ if comparison.won.as_ref().is_some_and(|won| won.verdict == Verdict::Better) => {
                wins_more_clause(&[baseline])
            }
            _ => format!(", but is not measurably better than {baseline}"),
        }
    }

    /// The clause on the verdicts for a leader that is itself the baseline.
    fn baseline_clause(&self) -> String {
        let rivals_where = |holds: &dyn Fn(&Comparison) -> bool| {
            Vec::from_iter(self.comparisons.iter().filter(|row| holds(row)).map(|row| &row.policy))
        };
        let beaten = rivals_where(&|row| row.main().verdict == Verdict::Worse);
        let winning_less = rivals_where(&|row| row.won.as_ref().is_some_and(|won| won.verdict == Verdict::Worse));
        let equivalent = rivals_where(&|row| row.main().verdict == Verdict::Equivalent);
        match beaten.len() {
            _ if self.comparisons.is_empty() => String::new(),
            0 if !winning_less.is_empty() => wins_more_clause(&winning_less),
            0 if !equivalent.is_empty() => format!(", but is equivalent to {}", listed(&equivalent)),
            0 => ", but is not measurably better than any other policy".to_owned(),
            count if count > 2 && count == self.comparisons.len() => {
                ", and is measurably better than all the others".to_owned()
            }
            _ => format!(", and is measurably better than {}", listed(&beaten)),
        }
    }

    /// The test of how far the second is behind the first, if both won all their games.
    pub(super) fn gap(&self) -> Option<MeanTest> {
        let [first, second, ..] = self.ranked[..] else { return None };
        if first.caveat().is_some() || second.caveat().is_some() {
            return None;
        }
        Some(Comparison::paired(self.name(), self.side(second), self.side(first))?.main().clone())
    }

    /// The sentence on the gap between the first two. It is left out if one is the baseline, since a verdict covers that.
    pub fn lead(&self) -> Option<String> {
        let [first, second, ..] = self.ranked[..] else { return None };
        let has_baseline = [first.policy, second.policy].contains(&self.run.baseline);
        let test = self.gap().filter(|test| !has_baseline && test.difference.value > 0.0)?;
        let gap = test.difference;
        let name = self.name_of(second);
        let Some(interval) = gap.interval(self.confidence()) else {
            return Some(format!("Its lead over {name} has no interval: {}.", test.reason()?));
        };
        let write = |queries: f64| figure(queries, decimals_for([gap.estimate].into_iter()).max(self.decimals()));
        let doubt = if interval.low > 0.0 { "" } else { ", which could be chance" };
        let gap = write(gap.value);
        let interval = span(interval, write);
        let queries = if gap == "1" { "query" } else { "queries" };
        Some(format!(
            "Its lead over {name} is {gap} {queries} ({} interval {interval}){doubt}.",
            percent(self.confidence())
        ))
    }
}
