//! The chart of `lab compare --by`: where a policy gains on the baseline, and where it loses.

use super::common::{LUCK_ADJUSTED, MOST_CHARTED, subtitle};
use crate::base::text::counted;
use crate::report::Terms;
use crate::report::chart::{Axis, Chart, Figure, Ink, IntervalRow, Intervals, Plot, Scale};
use crate::report::words::{decimals_for, distinct, percent, signed};
use crate::stats::{Comparison, Comparisons};

impl Comparisons {
    /// A chart for each suite. `property` names what the games are grouped by, such as `finish`.
    pub fn figures_by_group(&self, property: &str, terms: Terms) -> Vec<Figure> {
        self.rows.chunk_by(|a, b| a.suite == b.suite).map(|rows| self.figure_by_group(rows, property, terms)).collect()
    }

    fn figure_by_group(&self, rows: &[Comparison], property: &str, terms: Terms) -> Figure {
        let decimals = decimals_for(rows.iter().map(|row| row.main().difference.estimate));
        let mut shown = Vec::new();
        for (ink, policy) in distinct(rows.iter().map(|row| &row.policy)).into_iter().enumerate() {
            shown.extend(rows.iter().filter(|row| row.policy == *policy).map(|row| IntervalRow {
                name: format!("{}: {}", row.policy, row.group.as_deref().unwrap_or_default()),
                ink: Ink(ink),
                value: Some(row.main().difference.value),
                interval: row.main().difference.interval(self.confidence()),
                note: format!("{} in {}", signed(row.main().difference.value, decimals), counted(row.games, "game")),
            }));
        }
        shown.truncate(MOST_CHARTED);
        let mut sentences = vec![format!("Bars are {} intervals", percent(self.confidence()))];
        if self.is_adjusted() {
            sentences.push(LUCK_ADJUSTED.to_owned());
        }
        if rows.iter().any(|row| row.won.is_some()) {
            sentences.push(terms.unwon_remark());
        }
        if rows.len() > shown.len() {
            sentences.push(format!("The first {} of {} rows", shown.len(), rows.len()));
        }
        let Comparison { suite, baseline, .. } = &rows[0];
        let axis = Axis::new(
            format!("{} {baseline}", terms.pick("Queries a game more than", "Score less that of")),
            Scale::Linear,
        );
        let chart = Chart {
            title: format!("Difference from {baseline} on {suite}, by {property}"),
            subtitle: subtitle(&sentences),
            plot: Plot::Intervals(Intervals { axis, reference: Some(0.0), rows: shown }),
        };
        Figure::new("groups", suite, chart)
    }
}
