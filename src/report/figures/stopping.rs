//! The charts of a run with `until`: its intervals closing look by look, or who left when.

use super::common::{LUCK_ADJUSTED, MOST_CHARTED, subtitle};
use super::means::mean_axis;
use crate::base::text::grouped;
use crate::report::chart::{
    Axis, Chart, Figure, Ink, IntervalRow, Intervals, Lines, Plot, Point, Scale, Series, Trace,
};
use crate::report::words::percent;
use crate::report::{Findings, Standings};
use crate::stats::{Interval, Place, Until};

pub(super) fn stopping(suite: &Standings) -> Option<Figure> {
    let plan = &suite.run.plan;
    let looks = &suite.results.looks;
    let until = plan.question.until?;
    // The looks compared with the experiment's baseline, so they say nothing of another.
    if suite.run.name_of(suite.run.baseline) != plan.baseline {
        return None;
    }
    let [first, last] = [looks.first()?, looks.last()?].map(|look| look.games as f64);
    let mut series = Vec::from_iter(suite.results.policies.iter().filter_map(|&policy| {
        let name = suite.run.name_of(policy).to_owned();
        let points = Vec::from_iter(looks.iter().filter_map(|look| {
            let seen = look.intervals.iter().find(|seen| seen.policy == name)?;
            Some(Point { x: look.games as f64, y: seen.value, interval: Some(seen.interval) })
        }));
        (!points.is_empty()).then_some(Series { name, ink: Ink(policy.0), trace: Trace::Joined, points })
    }));
    if series.is_empty() {
        return None;
    }
    let mut remarks = vec![format!("Bars are sequential {} intervals", percent(plan.confidence))];
    if suite.is_adjusted() {
        remarks.push(LUCK_ADJUSTED.to_owned());
    }
    let (subject, y) = match until {
        Until::Precise => ("Means at each look", mean_axis(suite.run)),
        Until::Best => return None,
        Until::Decided => {
            let levels = plan.question.margin.into_iter().flat_map(|margin| [1.0 - margin, 1.0 + margin]).chain([1.0]);
            let guide = |level| Series {
                name: String::new(),
                ink: Ink(0),
                trace: Trace::Guide,
                points: [first, last].map(|x| Point::new(x, level)).into(),
            };
            series.splice(0..0, levels.map(guide));
            if let Some(margin) = plan.question.margin {
                remarks.push(format!("Grey lines mark 1 and the margin of {}", percent(margin)));
            }
            ("Ratios at each look", Axis::new(suite.terms().ratio_label(&plan.baseline), Scale::Auto))
        }
    };
    let games = Axis { whole: true, ..Axis::new("Games", Scale::Log) };
    Some(suite.figure("stopping", subject, &remarks, Plot::Lines(Lines::new(games, y, series))))
}

/// A bar for each policy of a knockout, which ends where it stopped playing.
pub(super) fn knockout(findings: &Findings) -> Option<Figure> {
    let run = &findings.results;
    let places = &findings.main_ranking().filter(|_| run.plan.is_knockout())?.places;
    let start = places.iter().map(|place| place.games).min()? as f64 / 2.0;
    let row = |place: &Place| IntervalRow {
        name: place.name.clone(),
        ink: Ink(run.plan.find_policy(&place.name).expect("the ranking is of the plan's policies").0),
        value: Some(place.games as f64),
        interval: Some(Interval { low: start, high: place.games as f64 }),
        note: format!("{} after {}", place.status, grouped(place.games)),
    };
    let mut sentences = vec!["A policy stops playing once it is beaten".to_owned()];
    if places.len() > MOST_CHARTED {
        sentences.push(format!("The {MOST_CHARTED} of {} that played longest", places.len()));
    }
    let label = if run.suites.len() > 1 { "Games played on all suites" } else { "Games played" };
    let axis = Axis { whole: true, ..Axis::new(label, Scale::Log).including(&[start]) };
    let plot =
        Plot::Intervals(Intervals { axis, reference: None, rows: places.iter().take(MOST_CHARTED).map(row).collect() });
    Some(Figure::new("knockout", "", Chart { title: "Who left when".to_owned(), subtitle: subtitle(&sentences), plot }))
}
