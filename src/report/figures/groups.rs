//! The chart of `lab compare --by`: where a policy gains on the baseline, and where it loses.

use super::MOST_CHARTED;
use crate::base::text::counted;
use crate::report::chart::{Axis, Chart, Figure, Ink, IntervalRow, Intervals, Plot, Scale};
use crate::report::words::{decimals_for, percent, signed};
use crate::stats::{Comparison, Comparisons};

impl Comparisons {
    /// One for each suite. `property` is what the groups of boards go by.
    pub fn figures_by_group(&self, property: &str) -> Vec<Figure> {
        self.rows.chunk_by(|a, b| a.suite == b.suite).map(|rows| self.figure_by_group(rows, property)).collect()
    }

    fn figure_by_group(&self, rows: &[Comparison], property: &str) -> Figure {
        let mut policies: Vec<&str> = Vec::new();
        rows.iter().for_each(|row| policies.extend((!policies.contains(&&*row.policy)).then_some(&*row.policy)));
        let decimals = decimals_for(rows.iter().map(|row| row.main().difference));
        let of_policy = |(ink, policy): (usize, &&str)| {
            let own = Vec::from_iter(rows.iter().filter(|row| row.policy == *policy));
            own.into_iter().map(move |row| IntervalRow {
                name: format!("{}: {}", row.policy, row.group.as_deref().unwrap_or_default()),
                ink: Ink(ink),
                value: Some(row.main().difference.value),
                interval: row.main().difference.interval(self.confidence()),
                note: format!("{} in {}", signed(row.main().difference.value, decimals), counted(row.games, "game")),
            })
        };
        let shown = Vec::from_iter(policies.iter().enumerate().flat_map(of_policy).take(MOST_CHARTED));
        let mut sentences = vec![format!("Bars are {} intervals", percent(self.confidence()))];
        sentences.extend(self.is_adjusted().then(|| "Luck-adjusted".to_owned()));
        sentences.extend(rows.iter().any(|row| row.won.is_some()).then(|| "Unwon games count as the cap".to_owned()));
        sentences
            .extend((rows.len() > shown.len()).then(|| format!("The first {} of {} rows", shown.len(), rows.len())));
        let Comparison { suite, baseline, .. } = &rows[0];
        let axis = Axis::new(format!("Queries a game more than {baseline}"), Scale::Linear);
        let chart = Chart {
            title: format!("Difference from {baseline} on {suite}, by {property}"),
            subtitle: sentences.join(". ") + ".",
            plot: Plot::Intervals(Intervals { axis, reference: Some(0.0), rows: shown }),
        };
        Figure::new("groups", suite, chart)
    }
}
