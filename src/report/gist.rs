//! The main comparison for a reader who knows no statistics.

use super::words::{percent, span, to_fit};
use crate::report::Findings;
use crate::stats::{Comparison, Interval, Verdict};

/// A share within this factor of one of the `FRACTIONS` is called by that fraction's name.
const NEAR: f64 = 1.06;
const FRACTIONS: [(f64, &str); 10] = [
    (3.0 / 4.0, "three quarters of"),
    (2.0 / 3.0, "two thirds of"),
    (1.0 / 2.0, "half"),
    (2.0 / 5.0, "two fifths of"),
    (1.0 / 3.0, "a third of"),
    (1.0 / 4.0, "a quarter of"),
    (1.0 / 5.0, "a fifth of"),
    (1.0 / 6.0, "a sixth of"),
    (1.0 / 8.0, "an eighth of"),
    (1.0 / 10.0, "a tenth of"),
];

/// A policy against the baseline, on one suite or over several.
struct Contest<'a> {
    /// The words that open the sentence.
    scope: String,
    rows: Vec<&'a Comparison>,
    ratio: f64,
    interval: Option<Interval>,
    verdict: Verdict,
}

impl Findings {
    pub(super) fn gist(&self) -> Option<String> {
        // A single suite may have a verdict where the suites together have none. A decided contest goes first.
        let contests = self.contest_over_suites().into_iter().chain(self.contest_on_one_suite());
        let contest = contests.min_by_key(|contest| contest.verdict == Verdict::Undecided)?;
        let Contest { scope, rows, ratio, interval, verdict } = contest;
        let Comparison { policy: rival, baseline, .. } = rows[0];
        let inverted = interval.map(|interval| Interval { low: 1.0 / interval.high, high: 1.0 / interval.low });
        let (leader, other, share, interval) =
            if ratio <= 1.0 { (rival, baseline, ratio, interval) } else { (baseline, rival, 1.0 / ratio, inverted) };
        let ahead = if ratio <= 1.0 { Verdict::Better } else { Verdict::Worse };
        let wins_more = rows.iter().all(|row| row.won.as_ref().is_some_and(|won| won.verdict == ahead));
        let has_unwon = rows.iter().any(|row| row.with_unwon_games().next().is_some());
        let finding = match verdict {
            Verdict::Equivalent => format!("{leader} and {other} are as good as each other, within the margin."),
            Verdict::Undecided if wins_more => {
                format!(
                    "{leader} wins more games than {other}, but the unwon ones leave open which needs fewer queries."
                )
            }
            Verdict::Undecided => format!("these games do not settle whether {leader} or {other} is better."),
            // With unwon games, a ratio depends more on the cap than on the policies.
            _ if has_unwon => format!("{leader} is better than {other}, which does not win all of its games."),
            _ => {
                format!("{leader} needs {} the queries of {other}.{}", share_in_words(share), self.certainty(interval))
            }
        };
        Some(format!("{scope}: {finding}"))
    }

    /// The baseline against its best rival, over the largest set of suites that policies share.
    fn contest_over_suites(&self) -> Option<Contest<'_>> {
        let league = self.comparisons.leagues().into_iter().next()?;
        let best = &league.ranked[0];
        let rows = &self.comparisons.rows;
        let has_others = rows.iter().any(|row| league.ranked.iter().all(|ranked| ranked.policy != row.policy));
        let among = if has_others { ", among the policies that play just those" } else { "" };
        Some(Contest {
            scope: format!("Over {} suites{among}", best.suites.len()),
            rows: rows.iter().filter(|row| row.policy == best.policy).collect(),
            ratio: best.ratio?,
            interval: best.interval,
            verdict: best.verdict,
        })
    }

    /// The comparison with the lowest ratio on any one suite.
    fn contest_on_one_suite(&self) -> Option<Contest<'_>> {
        let rows = self.comparisons.rows.iter().filter_map(|row| Some((row, row.main().ratio?)));
        let (row, ratio) = rows.min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        Some(Contest {
            scope: if self.results.suites.len() == 1 {
                "In plain words".to_owned()
            } else {
                format!("On {}", row.suite)
            },
            rows: vec![row],
            ratio: ratio.value,
            interval: ratio.interval(self.comparisons.confidence()),
            verdict: row.main().verdict,
        })
    }

    fn certainty(&self, share: Option<Interval>) -> String {
        let Some(Interval { low, high }) = share else { return String::new() };
        let interval = Interval { low: 100.0 * low, high: 100.0 * high };
        let level = percent(self.comparisons.confidence());
        let range = span(interval, |end| to_fit(Some(interval))(end) + "%");
        format!(" We can be {level} sure that in the long run it needs {range} of them.")
    }
}

/// A share as the words before "the queries", such as "about half" or "58% of".
fn share_in_words(share: f64) -> String {
    match FRACTIONS.iter().find(|(fraction, _)| (fraction / NEAR..fraction * NEAR).contains(&share)) {
        Some((_, name)) => format!("about {name}"),
        None => format!("{} of", super::words::rough_percent(share)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_named_only_where_it_is_near_a_simple_fraction() {
        let words = [0.26, 0.49, 0.58, 0.997, 0.02].map(share_in_words);
        assert_eq!(words, ["about a quarter of", "about half", "58% of", "99.70% of", "2.0% of"]);
    }
}
