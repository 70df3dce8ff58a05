//! The charts of a search.

use super::Tuning;
use crate::plan::Values;
use crate::report::chart::{
    Axis, Chart, Figure, Ink, IntervalRow, Intervals, Lines, Plot, Point, Scale, Series, Trace,
};
use crate::report::words::figure;
use crate::stats::Interval;
use crate::tune::{Generation, Share};

/// A chart shows about this many of the settings that were tried.
const MOST_DOTS: usize = 240;

impl Tuning {
    /// The chart of the search, that of the shares if there are any, and then one for each parameter.
    pub(super) fn figures(&self) -> Vec<Figure> {
        let mut figures = vec![Figure::new("search", "", self.search_chart())];
        if self.share(0).is_some() {
            figures.push(Figure::new("shares", "", self.shares_chart()));
        }
        figures.extend(self.by_share().into_iter().map(|index| Figure {
            variant: self.tunable.ranges[index].key.clone(),
            ..Figure::new("parameter", "", self.parameter_chart(index))
        }));
        figures
    }

    fn by_share(&self) -> Vec<usize> {
        let share = |index: usize| self.share(index).unwrap_or_default().value;
        let mut order = Vec::from_iter(0..self.tuned.len());
        order.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
        order
    }

    /// Plots each generation against the games spent: the values that `tried` gives as dots, and its `centre` as a line.
    fn over_games(
        &self,
        y: Axis,
        tried: impl Fn(&Generation) -> Vec<f64>,
        centre: impl Fn(&Generation) -> f64,
    ) -> Plot {
        let each = (MOST_DOTS / self.state.generations.len().max(1)).max(2);
        let dots = self.generations().flat_map(|(spent, generation)| {
            tried(generation).into_iter().take(each).map(move |y| Point::new(spent as f64, y))
        });
        let line = self.generations().map(|(spent, generation)| Point::new(spent as f64, centre(generation)));
        let series = vec![
            Series { name: "some settings tried".to_owned(), ink: Ink(4), trace: Trace::Dots, points: dots.collect() },
            Series { name: "centre".to_owned(), ink: Ink(5), trace: Trace::Joined, points: line.collect() },
        ];
        Plot::Lines(Lines::new(Axis::new("Games spent", Scale::Log), y, series))
    }

    fn search_chart(&self) -> Chart {
        let terms = self.findings.results.terms();
        let of_maze = if self.tunable.plan.suites.len() > 1 { "Queries, geometric mean" } else { "Mean queries" };
        let label = terms.pick(of_maze, terms.mean_label());
        let means = |generation: &Generation| {
            generation
                .settings
                .iter()
                .filter(|setting| setting.unwon == 0 || !setting.is_dropped)
                .map(|setting| setting.mean.unwrap_or(setting.score.exp()))
                .collect()
        };
        Chart {
            title: format!("The search for {}", self.tunable.name()),
            subtitle: format!(
                "Each generation has its own games, and early ones few. The centre's mean is {}.",
                terms.pick("the model's", "that of the settings around it")
            ),
            plot: self.over_games(Axis::new(label, Scale::Auto), means, |generation| generation.estimate),
        }
    }

    fn shares_chart(&self) -> Chart {
        let row = |index: usize| {
            let Share { value, standard_error } = self.share(index).unwrap_or_default();
            IntervalRow {
                name: self.tunable.ranges[index].key.trim_start_matches(crate::policy::CONSTANT_PREFIX).to_owned(),
                ink: Ink(0),
                value: Some(value),
                interval: Some(Interval { low: value - standard_error, high: value + standard_error }),
                note: self.share_in_words(index).unwrap_or_default(),
            }
        };
        Chart {
            title: "Where the gain comes from".to_owned(),
            subtitle: "Measured on fresh games, with one standard error either way.".to_owned(),
            plot: Plot::Intervals(Intervals {
                axis: Axis { percent: true, ..Axis::new("Share of the gain", Scale::Linear).including(&[0.0, 1.0]) },
                reference: Some(0.0),
                rows: self.by_share().into_iter().map(row).collect(),
            }),
        }
    }

    pub(super) fn share_in_words(&self, index: usize) -> Option<String> {
        let share = self.share(index)?;
        let [value, error] = [share.value, share.standard_error].map(|number| figure(100.0 * number, 0));
        Some(if self.tuned[index] == self.tunable.ranges[index].start {
            "unchanged".to_owned()
        } else if error == "0" {
            format!("{value}%")
        } else {
            format!("{value}% ± {error}%")
        })
    }

    fn parameter_chart(&self, index: usize) -> Chart {
        let range = &self.tunable.ranges[index];
        let axis = match range.values {
            Values::Between { from, to, log, whole } => Axis {
                whole,
                ..Axis::new("Value", if log { Scale::Log } else { Scale::Linear }).including(&[from, to])
            },
            Values::Choices(ref choices) => Axis {
                ticks: (0..).map(f64::from).zip(choices.iter().map(ToString::to_string)).collect(),
                whole: true,
                ..Axis::new("Choice", Scale::Linear).including(&[-0.4, choices.len() as f64 - 0.6])
            },
        };
        let height = |position: f64| match range.values {
            Values::Choices(_) => position,
            Values::Between { .. } => range.value(position).as_number().unwrap_or(position),
        };
        let tried = |generation: &Generation| {
            generation.settings.iter().map(|setting| height(setting.positions[index])).collect()
        };
        let edge = if self.edge(index).is_some() { ", at the edge of its range" } else { "" };
        Chart {
            title: range.key.clone(),
            subtitle: format!("Start {}, tuned {}{edge}.", range.start, self.tuned[index]),
            plot: self.over_games(axis, tried, |generation| height(generation.next.centre[index])),
        }
    }
}
