//! The findings in plain words. Only a ranking says who won.

use std::collections::BTreeSet;

use super::remarks::laggards_remark;
use super::words::{figure, percent, rough, span};
use crate::base::text::grouped;
use crate::report::{Findings, Standings};
use crate::stats::{Ranking, Summary};

impl Findings {
    /// The finding of the whole run.
    pub fn headline(&self) -> String {
        let played: Vec<Standings> = self.standings().filter(|suite| !suite.ranked.is_empty()).collect();
        let contested = Vec::from_iter(played.iter().filter(|suite| suite.ranking.is_some()));
        match (&played[..], &self.overall) {
            ([], _) => "No game has been played yet.".to_owned(),
            _ if played.iter().all(|suite| !suite.has_a_win()) => {
                self.results.terms().pick("No game was won.", "Every game failed.").to_owned()
            }
            ([only], _) if self.results.suites.len() == 1 => only.finding(),
            (_, Some(overall)) => {
                let is_everyone = contested.iter().all(|suite| suite.ranked.len() == overall.policies.len());
                let among = if is_everyone { "" } else { " and among the policies that play them all" };
                format!("Over {} suites{among}, {}", overall.suites, self.results.winner(&overall.ranking))
            }
            ([only], _) => format!("On {}, {}", only.name(), only.finding()),
            _ => match contested[..] {
                [] => range_of_means(&played),
                [only] => format!("On {}, {}", only.name(), only.finding()),
                _ => "No two policies play all the suites, so each suite has only its own ranking.".to_owned(),
            },
        }
    }

    /// The ranking that the headline is about.
    pub fn main_ranking(&self) -> Option<&Ranking> {
        let mut rankings = self.standings().filter(Standings::has_a_win).filter_map(|suite| suite.ranking);
        let only = rankings.next()?;
        match &self.overall {
            Some(overall) => Some(&overall.ranking),
            None => rankings.next().is_none().then_some(only),
        }
    }

    /// The sentence after the headline: by how much the leader is ahead.
    pub(super) fn gist(&self) -> Option<String> {
        let has_unwon = |name: &str| self.standings().any(|suite| suite.has_unwon(name));
        self.results.lead(self.main_ranking()?, has_unwon)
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

/// The headline for a run in which no suite has two policies to compare.
fn range_of_means(suites: &[Standings]) -> String {
    let means = suites.iter().map(|suite| suite.ranked[0].main().value);
    let [least, most] = [f64::min, f64::max].map(|pick| rough(means.clone().reduce(pick).unwrap_or(0.0)));
    let terms = suites[0].terms();
    let [unwon, score] = terms.unwon();
    let has_unwon = suites.iter().any(|suite| suite.ranked[0].caveat().is_some());
    let caveat = if has_unwon { format!(", counting {unwon} as {score}") } else { String::new() };
    format!("Means run from {least} to {most}{} over {} suites{caveat}.", terms.unit(), suites.len())
}

impl Standings<'_> {
    /// The sentence that says who won, to follow "On SUITE, ".
    pub fn finding(&self) -> String {
        match (self.ranked.first(), self.ranking) {
            (None, _) => "no game has been played yet.".to_owned(),
            _ if !self.has_a_win() => self.terms().pick("no game was won.", "every game failed.").to_owned(),
            (_, Some(ranking)) => self.run.winner(ranking),
            (Some(only), None) => format!("{} averages {}.", self.name_of(only), self.mean_in_words(only)),
        }
    }

    /// The sentence on the gap between the leader and its closest rival.
    pub fn lead(&self) -> Option<String> {
        self.run.lead(self.ranking.filter(|_| self.has_a_win())?, |name| self.has_unwon(name))
    }

    fn has_unwon(&self, policy: &str) -> bool {
        self.by_slot.iter().any(|summary| summary.caveat().is_some() && self.name_of(summary) == policy)
    }

    fn mean_in_words(&self, summary: &Summary) -> String {
        let write = |score: f64| figure(score, self.decimals());
        let mean = summary.main();
        let interval = mean.interval(self.confidence());
        let notes = [
            mean.is_geometric.then(|| "geometric mean".to_owned()),
            summary.adjusted.map(|_| "luck-adjusted".to_owned()),
            summary.caveat().map(str::to_owned),
            interval.map(|ends| format!("{} interval {}", percent(self.confidence()), span(ends, write))),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(", ");
        let notes = if notes.is_empty() { notes } else { format!(" ({notes})") };
        format!("{}{}{notes}", write(mean.value), self.terms().unit())
    }
}
