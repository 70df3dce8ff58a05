//! The mean against each swept key. Every value of the other swept keys has a line or a chart: nothing is averaged.

use std::collections::BTreeMap;

use super::common::{MOST_CHARTED, subtitle};
use super::means::{dot, mean_axis, mean_point, mean_row, remarks};
use crate::plan::Suite;
use crate::policy::Value;
use crate::report::Standings;
use crate::report::chart::{Axis, Chart, Figure, Ink, Intervals, Lines, Plot, Scale, Series, Trace};
use crate::report::words::capitalised;
use crate::stats::Summary;

/// The most rows in the chart of a key whose values are words.
const MOST_ROWS: usize = 2 * MOST_CHARTED;
const MOST_LINES: usize = 8;

/// The part of a sweep that one chart shows: one `key` varies, and the others are fixed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Slice<'a> {
    family: &'a str,
    key: &'a str,
    /// The other swept keys, each as `key = value`.
    others: Vec<String>,
}

/// One mean, and the value that the slice's key had for it.
#[derive(Clone)]
struct Sample<'a> {
    value: Value,
    suite: &'a Standings<'a>,
    summary: &'a Summary,
}

/// Each slice with its place in the experiment, and its samples.
#[derive(Default)]
struct Slices<'a>(BTreeMap<Slice<'a>, (usize, Vec<Sample<'a>>)>);

impl<'a> Slices<'a> {
    /// Adds a mean to one slice for each of its `swept` keys.
    fn add(&mut self, family: &'a str, swept: &[(&'a str, Value)], suite: &'a Standings<'a>, summary: &'a Summary) {
        for (key, value) in swept {
            let others = swept.iter().filter(|other| other.0 != *key).map(|(key, value)| format!("{key} = {value}"));
            let slice = Slice { family, key, others: others.collect() };
            let place = self.0.len();
            self.0.entry(slice).or_insert((place, Vec::new())).1.push(Sample { value: value.clone(), suite, summary });
        }
    }

    /// The slices whose key takes several values, each with its samples sorted by that value.
    fn varied(self) -> impl Iterator<Item = (Slice<'a>, Vec<Sample<'a>>)> {
        let mut varied = Vec::from_iter(self.0);
        varied.retain(|(_, (_, samples))| samples.iter().any(|sample| sample.value != samples[0].value));
        // The other keys' values go in the experiment's order, and not as text.
        varied.sort_by_key(|(slice, (place, _))| (slice.family, slice.key, *place));
        varied.into_iter().map(|(slice, (_, mut samples))| {
            samples.sort_by(|a, b| a.x().total_cmp(&b.x()));
            (slice, samples)
        })
    }
}

impl Sample<'_> {
    fn x(&self) -> f64 {
        self.value.as_number().unwrap_or(0.0)
    }
}

/// The charts of one suite, one for each swept key of a policy.
pub(super) fn of_policies(suite: &Standings) -> Vec<Figure> {
    let mut slices = Slices::default();
    for summary in suite.by_slot {
        let policy = &suite.run.plan.policies[summary.policy];
        let swept: Vec<_> =
            policy.swept.iter().filter_map(|key| Some((key.as_str(), policy.swept_value(key)?))).collect();
        slices.add(&policy.family, &swept, suite, summary);
    }
    let figure = |slices: &[(Slice, Vec<Sample>)]| {
        let whole = Slice { others: Vec::new(), ..slices[0].0 };
        let shown = &slices[..slices.len().min(MOST_LINES)];
        let samples = Vec::from_iter(shown.iter().flat_map(|(_, samples)| samples.iter().cloned()));
        let points = |samples: &[Sample]| samples.iter().map(|it| mean_point(suite, it.summary, it.x())).collect();
        let series = if slices[0].0.others.is_empty() {
            let guide = Series { name: String::new(), ink: Ink(0), trace: Trace::Guide, points: points(&samples) };
            let dots = samples.iter().map(|it| Series { name: String::new(), ..dot(suite, it.summary, it.x()) });
            std::iter::once(guide).chain(dots).collect()
        } else {
            let line = |(place, (slice, samples)): (usize, &(Slice, Vec<Sample>))| Series {
                name: slice.others.join(", "),
                ink: Ink(place),
                trace: Trace::Joined,
                points: points(samples),
            };
            shown.iter().enumerate().map(line).collect()
        };
        let mut about = capitalised(&suite.results.describe());
        if shown.len() < slices.len() {
            about += &format!(". The first {MOST_LINES} of {} settings of the other keys", slices.len());
        }
        let title = format!("Mean of {} against {} on {}", whole.family, whole.key, suite.name());
        let plot = whole.plot(&samples, series, |sample| suite.name_of(sample.summary).to_owned());
        whole.figure(suite.name(), title, about, &samples, plot)
    };
    let slices = Vec::from_iter(slices.varied());
    slices.chunk_by(|(a, _), (b, _)| (a.family, a.key) == (b.family, b.key)).map(figure).collect()
}

/// The charts for the swept keys of suites, with a line for each policy.
pub(super) fn of_suites(suites: &[Standings]) -> Vec<Figure> {
    let mut slices = Slices::default();
    for standings in suites {
        let suite = &standings.results.suite;
        let swept: Vec<_> = suite.swept.iter().filter_map(|key| Some((key.as_str(), setting(suite, key)?))).collect();
        for summary in standings.by_slot.iter().take(MOST_CHARTED) {
            slices.add(&suite.family, &swept, standings, summary);
        }
    }
    let figure = |(slice, samples): (Slice, Vec<Sample>)| {
        let mut series: BTreeMap<usize, Series> = BTreeMap::new();
        for sample @ &Sample { suite, summary, .. } in &samples {
            let empty = || Series { trace: Trace::Joined, points: Vec::new(), ..dot(suite, summary, 0.0) };
            series.entry(summary.policy.0).or_insert_with(empty).points.push(mean_point(suite, summary, sample.x()));
        }
        let about = if samples.iter().any(|sample| sample.suite.by_slot.len() > MOST_CHARTED) {
            format!("The first {MOST_CHARTED} policies, on each suite of the sweep")
        } else {
            "A point for each suite of the sweep".to_owned()
        };
        let name = |sample: &Sample| format!("{}: {}", sample.value, sample.suite.name_of(sample.summary));
        let plot = slice.plot(&samples, series.into_values().collect(), name);
        slice.figure("", format!("Mean against {} on {}", slice.key, slice.family), about, &samples, plot)
    };
    slices.varied().map(figure).collect()
}

fn setting(suite: &Suite, key: &str) -> Option<Value> {
    match key {
        "games" => Some(Value::Integer(suite.games as i64)),
        "repeats" => Some(Value::Integer(suite.repeats as i64)),
        _ => suite.material_keys().remove(key)?.try_into().ok(),
    }
}

impl Slice<'_> {
    /// Plots the `series` if the key is numeric. Words have no order, so then each sample gets a named row.
    fn plot(&self, samples: &[Sample], series: Vec<Series>, name: impl Fn(&Sample) -> String) -> Plot {
        if samples.iter().any(|sample| sample.value.as_number().is_none()) {
            let rows = samples
                .iter()
                .take(MOST_ROWS)
                .map(|sample| mean_row(sample.suite, sample.summary, name(sample)))
                .collect();
            return Plot::Intervals(Intervals { axis: mean_axis(samples[0].suite.run), reference: None, rows });
        }
        let mut ticks: Vec<(f64, String)> =
            samples.iter().map(|sample| (sample.x(), sample.value.to_string())).collect();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks.dedup();
        let whole = samples.iter().all(|sample| matches!(sample.value, Value::Integer(_)));
        Plot::Lines(Lines::new(
            Axis { ticks, whole, ..Axis::new(self.key, Scale::Auto) },
            mean_axis(samples[0].suite.run),
            series,
        ))
    }

    fn figure(&self, suite: &str, title: String, about: String, samples: &[Sample], plot: Plot) -> Figure {
        let title = [title].iter().chain(&self.others).cloned().collect::<Vec<_>>().join(", ");
        let mut sentences = vec![about];
        sentences.extend(remarks(samples[0].suite.run, samples.iter().map(|sample| sample.summary)));
        if matches!(plot, Plot::Intervals(_)) && samples.len() > MOST_ROWS {
            sentences.push(format!("The first {MOST_ROWS} of {} means", samples.len()));
        }

        let parts = [self.family, self.key].into_iter().chain(self.others.iter().map(String::as_str));
        let variant = Vec::from_iter(parts).join("\n");
        Figure { variant, ..Figure::new("sweep", suite, Chart { title, subtitle: subtitle(&sentences), plot }) }
    }
}
