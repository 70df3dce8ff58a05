//! Which charts a report has, and what goes into each.

mod distributions;
mod groups;
mod means;
mod stopping;
mod sweeps;

use super::chart::{Chart, Figure, Plot};
use crate::report::{Findings, Standings};
use crate::stats::Summary;

/// A chart of more policies than this could not be read.
const MOST_CHARTED: usize = 30;

impl Findings {
    /// Those about all suites, then each suite's.
    pub fn figures(&self) -> Vec<Figure> {
        let suites: Vec<Standings> = self.standings().filter(|suite| !suite.ranked.is_empty()).collect();
        let mut figures = Vec::from_iter(self.comparisons.leagues().iter().map(|league| means::overview(self, league)));
        figures.extend(sweeps::of_suites(&suites));
        for suite in &suites {
            figures.push(means::means(suite));
            figures.extend(means::ratios(suite));
            figures.extend(stopping::stopping(suite));
            figures
                .extend([distributions::cdf, distributions::tail, distributions::histogram].map(|chart| chart(suite)));
            figures.extend(means::time(suite).into_iter().chain([means::actions(suite)]));
            figures.extend(sweeps::of_policies(suite));
        }
        for figure in figures.iter_mut().filter(|_| self.results.is_partial()) {
            figure.chart.subtitle.insert_str(0, "Partial results. ");
        }
        figures
    }
}

impl Standings<'_> {
    /// The policies that the charts show, the lowest mean first.
    fn charted(&self) -> impl Iterator<Item = &Summary> {
        self.ranked.iter().copied().take(MOST_CHARTED)
    }

    /// A figure of the charted policies, with any `remarks` after the suite's description.
    fn figure(&self, kind: &'static str, subject: &str, remarks: &[String], plot: Plot) -> Figure {
        let mut sentences = vec![self.results.describe()];
        if self.ranked.len() > MOST_CHARTED {
            sentences.push(format!("The {MOST_CHARTED} of {} policies with the lowest means", self.ranked.len()));
        }
        sentences.extend_from_slice(remarks);
        let (title, subtitle) = (format!("{subject} on {}", self.name()), sentences.join(". ") + ".");
        Figure::new(kind, self.name(), Chart { title, subtitle, plot })
    }
}

/// What a reader must know of means that hold unwon games.
fn unwon_remark<'a>(mut summaries: impl Iterator<Item = &'a Summary>) -> Option<String> {
    summaries.any(|summary| summary.caveat().is_some()).then(|| "Unwon games count as the cap".to_owned())
}
