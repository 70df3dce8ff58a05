//! The charts of an explanation.

use super::prose::places_key;
use super::{Loss, SuiteExplanation};
use crate::base::text::counted;
use crate::policy::situation::{Choice, Place};
use crate::report::chart::{Axis, Chart, Figure, Ink, IntervalRow, Intervals, Plot, Scale, ShareRow, Shares};
use crate::report::replay::source;
use crate::report::words::percent;
use crate::stats::FEWEST_UNTIED;

impl SuiteExplanation {
    /// The regret by kind of mistake, and by place. A policy without mistakes has no charts.
    pub(super) fn figures(&self, policy: &str) -> Vec<Figure> {
        let ranked = self.means.ranked_choices();
        if ranked.is_empty() {
            return Vec::new();
        }
        let interval = |&(choice, Loss { regret, has_interval, .. }): &(Choice, Loss)| IntervalRow {
            name: choice.as_mistake(),
            ink: Ink(0),
            value: Some(regret.value),
            interval: if has_interval { regret.interval(self.confidence) } else { None },
            note: self.queries_in_words(regret.value),
        };
        let title = format!("{} of {policy} on {}", self.regret_title(), self.name);
        let games = counted(self.games, "game");
        let exception = if ranked.iter().all(|(_, loss)| loss.has_interval) {
            String::new()
        } else {
            format!(", but none for a mistake made in under {FEWEST_UNTIED} games")
        };
        let by_mistake = Chart {
            title: title.clone(),
            subtitle: format!(
                "{games}, by {}. {} intervals{exception}.",
                source(self.reference),
                percent(self.confidence)
            ),
            plot: Plot::Intervals(Intervals {
                axis: Axis::new("Queries lost a game", Scale::Linear).including(&[0.0]),
                reference: None,
                rows: ranked.iter().map(interval).collect(),
            }),
        };
        let share = |&(choice, _): &(Choice, Loss)| ShareRow {
            name: choice.as_mistake(),
            amounts: self.means.by_place(choice),
        };
        let by_place = Chart {
            title: format!("{title}, by place"),
            subtitle: places_key(),
            plot: Plot::Shares(Shares {
                label: "Share of the mistake's regret".to_owned(),
                parts: Place::ALL.map(Place::short_name),
                rows: ranked.iter().map(share).collect(),
            }),
        };
        vec![Figure::new("regret", &self.name, by_mistake), Figure::new("places", &self.name, by_place)]
    }
}
