//! The chart of a run with `until`: its intervals closing, look by look.

use super::common::LUCK_ADJUSTED;
use super::means::mean_axis;
use crate::report::Standings;
use crate::report::chart::{Axis, Figure, Ink, Lines, Plot, Point, Scale, Series, Trace};
use crate::report::words::percent;
use crate::stats::Until;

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
        Until::Precise => ("Means at each look", mean_axis()),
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
            ("Ratios at each look", Axis::new(format!("Queries as a multiple of {}'s", plan.baseline), Scale::Auto))
        }
    };
    let games = Axis { whole: true, ..Axis::new("Games", Scale::Log) };
    Some(suite.figure("stopping", subject, &remarks, Plot::Lines(Lines::new(games, y, series))))
}
