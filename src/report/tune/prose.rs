//! The search and its verdict in words.

use super::Tuning;
use crate::base::text::{counted, grouped, listed};
use crate::plan::{Range, Tunable, Values};
use crate::report::words::{percent, rough, span, to_fit};
use crate::stats::Verdict;
use crate::tune::State;

/// The centre so far, for the progress line.
pub(crate) fn progress_in_words(tunable: &Tunable, state: &State) -> String {
    let values = tunable.ranges.iter().zip(tunable.values(&state.tuned()));
    let values = Vec::from_iter(values.map(|(range, value)| format!("{}={value}", range.key)));
    let estimate = state.generations.last().map_or(f64::NAN, |last| last.estimate);
    format!("about {} queries at {}", rough(estimate), values.join(" ").replace(char::is_control, " "))
}

impl Tuning {
    /// The verdict, and then whatever qualifies it.
    pub fn conclusion(&self) -> Vec<String> {
        [self.headline()].into_iter().chain(self.remarks()).collect()
    }

    fn is_unchanged(&self) -> bool {
        self.tunable.ranges.iter().zip(&self.tuned).all(|(range, tuned)| range.start == *tuned)
    }

    pub(super) fn headline(&self) -> String {
        let (verdict, ratio, interval) = self.trial.verdict();
        let (write, level) = (to_fit(interval), percent(self.trial.plan.confidence));
        let interval = interval.map_or(String::new(), |it| format!(" ({level} interval {})", span(it, write)));
        // Unwon games put the cap into a ratio.
        let ratio = ratio.filter(|_| self.trial.unwon() == [0, 0]);
        let figures = ratio.map_or(String::new(), |it| format!(", at {} times the queries{interval}", write(it)));
        match verdict {
            _ if self.is_unchanged() => "No gain: the search found nothing better than the starting values.".to_owned(),
            Verdict::Better => format!("On fresh seeds the tuned values are better than the start{figures}."),
            Verdict::Worse => format!("No gain: on fresh seeds the tuned values are worse than the start{figures}."),
            Verdict::Equivalent => {
                format!("No gain: on fresh seeds the tuned values are equivalent to the start{figures}.")
            }
            Verdict::Undecided => format!("No gain is shown: on fresh seeds the verdict is undecided{figures}."),
        }
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        match self.trial.verdict().0 {
            Verdict::Undecided if self.is_unchanged() => {}
            Verdict::Undecided if self.trial.unwon()[1] > 0 => remarks.push(
                "A mean with unwon games is only a bound, so it cannot be shown to be better. Raise `max_queries` if they \
                 were capped, or else narrow the ranges to values that win, and search again with another `--out`."
                    .to_owned(),
            ),
            Verdict::Undecided => remarks.push(
                "Keep the starting values, or search on with more `--games`. To tell a smaller gain, raise `games` in the \
                 experiment."
                    .to_owned(),
            ),
            Verdict::Worse => remarks.push("Keep the starting values, or search on with more `--games`.".to_owned()),
            _ => {}
        }
        let games: u64 = self.findings.results.suites.iter().map(|suite| suite.tally.games()).sum();
        for (side, unwon) in ["starting", "tuned"].into_iter().zip(self.trial.unwon()).filter(|it| it.1 > 0) {
            let (unwon, games, cap) = (grouped(unwon), counted(games, "game"), grouped(self.trial.plan.max_queries));
            remarks.push(format!("The {side} values failed {unwon} of {games}, or took over {cap} queries."));
        }
        let widenable = |(index, range): (usize, &Range)| {
            let end = self.edge(index).filter(|&end| self.tunable.can_widen[index][end])?;
            Some(format!("`{}` (`{}`)", range.key, ["from", "to"][end]))
        };
        let keys = Vec::from_iter(self.tunable.ranges.iter().enumerate().filter_map(widenable));
        if !keys.is_empty() {
            remarks.push(format!("At or near the edge of its range, which may be worth widening: {}.", listed(&keys)));
        }
        remarks
    }

    /// The end that a tuned value lies at: 0 for `from`, and 1 for `to`.
    pub(super) fn edge(&self, index: usize) -> Option<usize> {
        let values = &self.tunable.ranges[index].values;
        let ends = match values {
            Values::Choices(_) => [false; 2],
            Values::Between { whole: true, .. } if [0.0, 1.0].contains(&values.position(&self.tuned[index])) => {
                [0.0, 1.0].map(|end| values.position(&self.tuned[index]) == end)
            }
            Values::Between { .. } => self.state.region().is_at_ends(index),
        };
        ends.iter().position(|&is_there| is_there)
    }
}
