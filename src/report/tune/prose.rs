//! The search and its verdict in words.

use super::Tuning;
use crate::base::text::{counted, grouped, listed};
use crate::plan::{Range, Tunable, Values};
use crate::report::Terms;
use crate::report::words::{percent, rough, span, times_with_interval, to_fit};
use crate::stats::{Goal, Interval, Verdict};
use crate::tune::{Credit, Judgement, Reading};

/// The centre so far, for the progress line.
pub(crate) fn progress_in_words(tunable: &Tunable, reading: &Reading) -> String {
    let values = tunable.ranges.iter().zip(tunable.values(&reading.centre));
    let values = Vec::from_iter(values.map(|(range, value)| format!("{}={value}", range.key)));
    let values = values.join(" ").replace(char::is_control, " ");
    match reading.mean {
        Some((mean, games)) => {
            format!("{}{} on {} fixed games at {values}", rough(mean), Terms::of(&tunable.plan).unit(), grouped(games))
        }
        None => format!("at {values}"),
    }
}

impl Tuning {
    /// The verdict, the next step, and then whatever qualifies it.
    pub fn conclusion(&self) -> Vec<String> {
        [self.headline(), self.next_step()].into_iter().chain(self.remarks()).collect()
    }

    fn is_unchanged(&self) -> bool {
        self.tunable.ranges.iter().zip(&self.tuned).all(|(range, tuned)| range.start == *tuned)
    }

    pub(super) fn headline(&self) -> String {
        let Judgement { verdict, ratio, interval, .. } = self.trial;
        let what = self.findings.results.terms().pick("the queries", "the score");
        let figures = match ratio {
            // With unwon games, a ratio depends on the cap, so it is left out.
            Some(ratio) if self.trial.unwon == [0, 0] => {
                format!(", at {}", times_with_interval(ratio, what, interval, self.trial.plan.confidence))
            }
            _ => String::new(),
        };
        match verdict {
            _ if self.is_unchanged() => "No gain: the search found nothing better than the starting values.".to_owned(),
            Verdict::Better => format!("On fresh seeds the tuned values are better than the start{}.", self.gain()),
            Verdict::Worse => format!("No gain: on fresh seeds the tuned values are worse than the start{figures}."),
            Verdict::Equivalent => {
                format!("No gain: on fresh seeds the tuned values are equivalent to the start{figures}.")
            }
            Verdict::Undecided => format!("No gain is shown: on fresh seeds the verdict is undecided{figures}."),
        }
    }

    /// The size of a gain, to end a sentence. Scores that have no ratio leave it to the table.
    fn gain(&self) -> String {
        let Judgement { ratio, interval, unwon, .. } = self.trial;
        let terms = self.findings.results.terms();
        if unwon != [0, 0] {
            // With unwon games, a ratio depends on the cap.
            let games = self.findings.results.suites.iter().map(|suite| suite.tally.games()).sum();
            let [start, tuned] = unwon.map(|unwon| grouped(games - unwon));
            let [win, wins] = [terms.pick("win", "complete"), terms.pick("wins", "completes")];
            return format!(": they {win} {tuned} of {}, and the start {wins} {start}", counted(games, "game"));
        }
        let Some(ratio) = ratio else { return String::new() };
        let gained = |ratio: f64| 100.0 * if terms.goal == Goal::Max { ratio - 1.0 } else { 1.0 - ratio };
        let gains = interval.map(|ratios| [ratios.low, ratios.high].map(gained));
        let gains = gains.map(|[one, other]| Interval { low: one.min(other), high: one.max(other) });
        let write = |percent: f64| format!("{}%", to_fit(gains)(percent));
        let confidence = percent(self.trial.plan.confidence);
        let ends = gains.map(|gains| format!(" ({confidence} interval {})", span(gains, write))).unwrap_or_default();
        let direction = if terms.goal == Goal::Max { "more" } else { terms.pick("fewer queries", "less") };
        format!(": they {} {} {direction}{ends}", terms.pick("need", "score"), write(gained(ratio)))
    }

    /// What to do about the verdict.
    pub(super) fn next_step(&self) -> String {
        let search_on = if self.is_settled { "" } else { ", or search on with more `--games`" };
        match self.trial.verdict { _ if self.trial.carries_state => {
                "The bot carries state from one game to the next, so it gets no verdict. Start each game afresh, take \
                 all randomness from its seed, and search again with another `--out`."
                    .to_owned()
            }
            Verdict::Better => {
                let more = if self.is_settled { "" } else { " A search with more `--games` may gain more." };
                format!("Use the tuned values: write them into your experiment in place of the ranges.{more}")
            }
            Verdict::Undecided if !self.is_unchanged() && self.trial.unwon[1] > 0 && self.trial.plan.is_maze() => {
                "A mean with unwon games is only a bound, so it cannot be shown to be better. Raise `max_queries` if they \
                 were capped, or else narrow the ranges to values that win, and search again with another `--out`."
                    .to_owned()
            }
            Verdict::Undecided if !self.is_unchanged() => {
                format!("Keep the starting values{search_on}. To tell a smaller gain, raise `games` in the experiment.")
            }
            _ => format!("Keep the starting values{search_on}. Other parameters or wider ranges need another `--out`."),
        }
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        match self.credit {
            Credit::TooNoisy => remarks.push(
                "The games were too few to share the gain out among the parameters. For that, raise `games` in the \
                 experiment, and leave out any `until`."
                    .to_owned(),
            ),
            Credit::Inseparable(index) => remarks.push(format!(
                "The gain cannot be shared out, since `{}` loses games unless it changes along with the other values.",
                self.tunable.ranges[index].key
            )),
            Credit::Shares(_) | Credit::NoGain => {}
        }
        let games = self.findings.results.suites.iter().map(|suite| suite.tally.games()).sum();
        let games = counted(games, "game");
        let cap = grouped(self.trial.plan.max_queries);
        for (side, unwon) in ["starting", "tuned"].into_iter().zip(self.trial.unwon).filter(|&(_, unwon)| unwon > 0) {
            let unwon = grouped(unwon);
            let or_capped =
                if self.trial.plan.is_maze() { format!(", or took over {cap} queries") } else { String::new() };
            remarks.push(format!("The {side} values failed {unwon} of {games}{or_capped}."));
        }
        let widenable = |(index, range): (usize, &Range)| {
            let end = self.edge(index).filter(|&end| self.tunable.can_widen[index][end])?;
            Some(format!("`{}` (`{}`)", range.key, ["from", "to"][end]))
        };
        let keys = Vec::from_iter(self.tunable.ranges.iter().enumerate().filter_map(widenable));
        if !keys.is_empty() {
            remarks.push(format!("At or near the edge of its range, which may be worth widening: {}. A wider range needs another `--out`.", listed(&keys)));
        }
        remarks
    }

    /// The end of its range that a tuned value lies at or near, if any: 0 for `from`, and 1 for `to`.
    pub(super) fn edge(&self, index: usize) -> Option<usize> {
        let values = &self.tunable.ranges[index].values;
        let position = || values.position(&self.tuned[index]);
        match values {
            Values::Choices(_) => None,
            Values::Between { whole: true, .. } if position() == 0.0 => Some(0),
            Values::Between { whole: true, .. } if position() == 1.0 => Some(1),
            Values::Between { .. } => self.state.region().is_at_ends(index).iter().position(|&is_there| is_there),
        }
    }
}
