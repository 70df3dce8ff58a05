//! Which charts a report has, and what goes into each.

mod common;
mod distributions;
mod groups;
mod means;
mod scores;
mod stopping;
mod sweeps;

pub(super) use scores::steps;

use super::chart::Figure;
use crate::report::{Findings, Standings};

impl Findings {
    /// The charts about all suites, and then those of each suite.
    pub fn figures(&self) -> Vec<Figure> {
        let suites: Vec<Standings> = self.standings().filter(|suite| !suite.ranked.is_empty()).collect();
        let mut figures = Vec::from_iter(stopping::knockout(self));
        figures.extend(self.comparisons.leagues().iter().map(|league| means::overview(self, league)));
        figures.extend(sweeps::of_suites(&suites));
        for suite in &suites {
            figures.push(means::means(suite));
            figures.extend(means::ratios(suite));
            figures.extend(stopping::stopping(suite));
            if suite.terms().is_maze {
                figures.extend([
                    distributions::cdf(suite),
                    distributions::tail(suite),
                    distributions::histogram(suite),
                ]);
                figures.extend(means::time(suite));
                figures.push(means::actions(suite));
            } else if suite.has_a_win() {
                figures.push(scores::cdf(suite));
                figures.extend(scores::histogram(suite));
                figures.extend(means::time(suite));
            }
            figures.extend(sweeps::of_policies(suite));
        }
        if self.results.is_partial() {
            for figure in &mut figures {
                figure.chart.subtitle.insert_str(0, "Partial results. ");
            }
        }
        figures
    }
}
