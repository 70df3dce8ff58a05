//! A ranking in words: who won, by how much, and what would decide it if nobody has.

use super::Results;
use super::words::{percent, rough, span, to_fit};
use crate::base::text::{first_few, grouped, listed};
use crate::plan::{MAX_GAMES, Plan, Question};
use crate::stats::{Hindrance, Interval, Lead, Ranking, Unit, Until};

/// A sentence names no more policies than this.
const MOST_NAMED: usize = 6;

impl Results {
    /// The sentence that says who won, without a capital of its own, so that it can follow "On SUITE, ".
    pub(super) fn winner(&self, ranking: &Ranking) -> String {
        let count = ranking.places.len();
        let unbeaten = Vec::from_iter(ranking.unbeaten().map(|place| place.name.clone()));
        if !ranking.has_winner() {
            return format!(
                "{} may each be the best of {count}: there is no winner yet.",
                listed(&first_few(unbeaten, MOST_NAMED))
            );
        }
        let margin = self.plan.question.margin().filter(|_| unbeaten.len() > 1);
        let nearly =
            margin.map(|margin| format!(", or within {} of it", self.terms().margin(margin))).unwrap_or_default();
        format!("{} is the best of {count}{nearly}, with {} confidence.", unbeaten[0], percent(self.plan.confidence))
    }

    /// The leader against its closest rival. `has_unwon` tells whether a policy has games without a score of their own.
    pub(super) fn lead(&self, ranking: &Ranking, has_unwon: impl Fn(&str) -> bool) -> Option<String> {
        let Lead { rival, value, interval } = ranking.lead.as_ref()?;
        let leader = &ranking.leader().name;
        let terms = self.terms();
        let closest = if ranking.places.len() > 2 { format!("{rival}, its closest rival") } else { rival.clone() };
        let (finding, ends) = match ranking.unit {
            Unit::LogRatio => {
                let interval = interval.map(|ends| Interval { low: 100.0 * ends.low, high: 100.0 * ends.high });
                let write = |share: f64| to_fit(interval)(share) + "%";
                let [verb, what] = [terms.pick("needs", "gets"), terms.pick("queries", "score")];
                (
                    format!("{verb} {} of the {what} of {closest}", write(100.0 * value)),
                    interval.map(|ends| span(ends, write)),
                )
            }
            Unit::Difference => {
                let (sign, direction) = if *value < 0.0 { (-1.0, "less") } else { (1.0, "more") };
                let sizes = interval.map(|ends| [sign * ends.low, sign * ends.high]);
                let interval = sizes.map(|[a, b]| Interval { low: a.min(b), high: a.max(b) });
                let write = to_fit(interval);
                let size = if *value == 0.0 { rough(0.0) } else { write(value.abs()) };
                (
                    format!("scores {size}{} {direction} than {closest}", terms.unit()),
                    interval.map(|ends| span(ends, write)),
                )
            }
        };
        let ends = ends.map(|ends| format!(" ({} interval {ends})", percent(self.plan.confidence))).unwrap_or_default();
        let [unwon, score] = terms.unwon();
        let caveat = if has_unwon(leader) || has_unwon(rival) {
            format!(", counting {unwon} as {score}")
        } else {
            String::new()
        };
        Some(format!("{leader} {finding}{ends}{caveat}."))
    }

    /// What would give the ranking a winner, if it has none.
    pub(super) fn way_on(&self, ranking: &Ranking) -> Option<String> {
        let leader = &ranking.leader().name;
        let plan = &self.plan;
        let margin = if ranking.unit == Unit::LogRatio {
            "`--margin 0.01` accepts any policy within 1% of the best"
        } else {
            "`--absolute-margin` accepts any policy within that much of the best"
        };
        Some(match ranking.hindrance? {
            Hindrance::CarriedState => "A policy that carries state from one game to the next cannot be ranked. \
                Have it start each game afresh, and play again with `--fresh`."
                .to_owned(),
            Hindrance::CappedGames => format!(
                "{leader} leads, but its capped games could reverse that. \
                 Set `cap_is_score = true` to judge by the capped scores."
            ),
            Hindrance::FailedGames if !plan.is_maze() => format!(
                "{leader} leads, but its failed games count as better than some real scores. Set a worse `failure_score`, or leave it out."
            ),
            Hindrance::FailedGames => {
                format!("{leader} leads, but its failed games could reverse that. Mend it, and add `--retry-failed`.")
            }
            Hindrance::SameGames => {
                format!(
                    "{leader} and a rival have tied in every game so far, so more games may not decide it: {margin}."
                )
            }
            Hindrance::Chance { games } => {
                let racing =
                    Plan { question: Question { until: Some(Until::Best), ..plan.question.clone() }, ..plan.clone() };
                let until =
                    if !plan.is_knockout() && racing.check_question(false).is_ok() { "--until best " } else { "" };
                let asked = plan.suites.iter().map(|suite| suite.games).max().unwrap_or(0);
                let most = plan.suites.iter().map(|suite| suite.most_games().unwrap_or(MAX_GAMES)).max().unwrap_or(0);
                let more = match games.map(|games| games.max(2 * asked).min(MAX_GAMES)) {
                    Some(games) if games > most => {
                        let units = if plan.is_imported() { "seeds" } else { "games, and input files for them," };
                        format!("About {} {units} should decide it, if the leads seen are real.", grouped(games))
                    }
                    Some(games) => format!("`{until}--games {games}` should decide it, if the leads seen are real."),
                    None => "These games cannot tell how many more would decide it.".to_owned(),
                };
                if plan.question.margin().is_some() || plan.is_imported() {
                    more
                } else {
                    format!("{more} To end sooner, {margin}.")
                }
            }
        })
    }
}
