//! The findings in sentences, worded once for the terminal and the page.

use super::{Mistake, SuiteExplanation};
use crate::base::text::{counted, grouped};
use crate::policy::situation::{Choice, NEAR, Place};
use crate::report::replay::reason_view::name;
use crate::report::words::figure;

pub(super) const ESTIMATES_ARE_ROUGH: &str = "Estimates do not add up to the mean as exact values do. Champion cannot see \
    its own mistakes, so on small boards, where the true regret is known, its estimate is usually too low.";

impl SuiteExplanation {
    /// Writes a number of queries with about the precision of the regret, and at least one decimal.
    pub(super) fn queries_in_words(&self, queries: f64) -> String {
        figure(queries, self.decimals().max(1))
    }

    /// Enough decimals for about three digits of the regret.
    fn decimals(&self) -> usize {
        match self.means.all.regret.value {
            ..10.0 => 2,
            ..100.0 => 1,
            _ => 0,
        }
    }

    pub(super) fn headline(&self, policy: &str) -> String {
        let suite = &self.name;
        let games = counted(self.games, "game");
        let is_estimate = self.reference.is_estimate();
        let unwon = self.capped + self.failed;
        let Some(&(choice, loss)) = self.means.ranked_choices().first() else {
            let by = if is_estimate { ", by champion's estimates" } else { "" };
            return match (self.means.all.decisions, self.failed) {
                (0, 0) => format!("On {suite}, {policy} has no choice to make in {games}."),
                (0, _) => format!("On {suite}, {policy} fails before its first query, so there is no choice to judge."),
                (_, 0) => format!("On {suite}, {policy} makes no mistake in {games}{by}."),
                (_, failed) => format!(
                    "On {suite}, {policy} fails {} of {games}, and makes no other mistake{by}.",
                    grouped(failed)
                ),
            };
        };
        // A tiny regret gets more decimals, so that it is not written as 0.
        let write =
            |queries: f64| figure(queries, self.decimals().max((-queries.log10().floor()).clamp(0.0, 9.0) as usize));
        let at_least = if unwon > 0 { "at least " } else { "" };
        let total = format!("{at_least}{} queries a game", write(self.means.all.regret.value));
        let against = if is_estimate { ", by champion's estimate" } else { " to perfect play" };
        let part = if self.means.share(loss) > Some(0.9995) { "all".to_owned() } else { write(loss.regret.value) };
        let deed = match choice {
            Choice::Coin(_) => choice.as_mistake(),
            Choice::Die(..) => format!("{} when {} is better", choice.as_mistake(), choice.other().name()),
        };
        let mostly = mostly(self.means.by_place(choice)).map(|place| format!(", mostly {place}")).unwrap_or_default();
        format!("On {suite}, {policy} loses {total}{against}; {part} of them by {deed}{mostly}.")
    }

    /// The warning for a suite with unwon games, whose figures are incomplete.
    pub(super) fn caution(&self) -> Option<String> {
        let ends = [(self.capped, "capped"), (self.failed, "failed")].into_iter().filter(|&(games, _)| games > 0);
        let ends = Vec::from_iter(ends.map(|(games, end)| format!("{} {end}", grouped(games))));
        (!ends.is_empty()).then(|| {
            format!(
                "On {}, not every game was won ({} of {}). Those count in the mean as the cap, and in the regret \
                 only as far as they were played.",
                self.name,
                ends.join(" and "),
                grouped(self.games)
            )
        })
    }

    /// `Regret`, or what an estimate of it is called.
    pub(super) fn regret_title(&self) -> &'static str {
        if self.reference.is_estimate() { "Estimated regret" } else { "Regret" }
    }
}

/// Says where most of the regret arises: in one place that has over half of it, or else at one distance or one kind
/// of finish that has over two thirds.
fn mostly(by_place: [f64; 4]) -> Option<String> {
    let share = |is_in: &dyn Fn(Place) -> bool| {
        let part: f64 = Place::ALL.into_iter().filter(|&place| is_in(place)).map(|place| by_place[place.index()]).sum();
        part / by_place.iter().sum::<f64>()
    };
    if let Some(place) = Place::ALL.into_iter().find(|&place| share(&|other| other == place) > 0.5) {
        return Some(place.to_string());
    }
    let halves = Place::ALL.into_iter().flat_map(|place| {
        [
            (share(&|other| other.is_near == place.is_near), format!("{} the finish", place.distance_words())),
            (share(&|other| other.is_open == place.is_open), format!("where the finish has {}", place.finish_words())),
        ]
    });
    halves.filter(|half| half.0 > 2.0 / 3.0).max_by(|a, b| a.0.total_cmp(&b.0)).map(|half| half.1)
}

/// The sentences that explain the short names of the places.
pub(super) fn places_key() -> String {
    format!("Near is within {NEAR} king's steps of the finish. A stop is an edge or a block next to the finish.")
}

impl Mistake {
    pub(super) fn title(&self) -> String {
        format!("Game {}, query {}", self.game, grouped(self.query))
    }

    /// Says which of the query's two choices it is, and what it loses.
    pub(super) fn loss(&self, is_estimate: bool) -> String {
        let choice = if matches!(self.choice, Choice::Coin(_)) { "coin" } else { "die" };
        let estimated = if is_estimate { "an estimated " } else { "" };
        format!("the choice of {choice} loses {estimated}{} queries", figure(self.cost.into(), 2))
    }

    /// The chosen option and then the better one, each with its cost.
    pub(super) fn options(&self) -> [String; 2] {
        [("Chosen", self.choice, self.costs[0]), ("Better", self.choice.other(), self.costs[1])].map(
            |(label, option, cost)| format!("{label}: {}; {} queries to come", name(option), figure(cost.into(), 2)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mostly_is_said_only_of_a_place_that_has_most() {
        assert_eq!(mostly([6.0, 2.0, 1.0, 1.0]).unwrap(), "near a finish with nothing to stop against");
        assert_eq!(mostly([1.0, 4.0, 1.0, 4.0]).unwrap(), "far from the finish");
        assert_eq!(mostly([0.5, 0.5, 4.5, 4.5]).unwrap(), "where the finish has something to stop against");
        assert_eq!(mostly([3.0, 2.0, 2.0, 3.0]), None);
    }
}
