//! Charts of how the scores of seeded programs are spread. Failed games count as the failure score.

use crate::program_task::Columns;
use crate::report::Standings;
use crate::report::chart::{
    Axis, Bin, Figure, HistogramRow, Histograms, Ink, Lines, Plot, Point, Scale, Series, Trace,
};
use crate::stats::{self, Summary};

/// A line of more steps than this looks no different.
const MOST_STEPS: usize = 500;

/// Each different one of some `sorted` scores, with the games that it adds. If there are more than `most`, it gives
/// about that many, each with all the games since the last.
pub(in crate::report) fn steps(sorted: &[f64], most: usize) -> Vec<(f64, u64)> {
    let equals = || sorted.chunk_by(|a, b| a == b);
    let least_games = if equals().nth(most).is_some() { sorted.len().div_ceil(most) as u64 } else { 1 };
    let mut steps: Vec<(f64, u64)> = Vec::new();
    for scores in equals() {
        let earlier = steps.pop_if(|(_, games)| *games < least_games).map_or(0, |(_, games)| games);
        steps.push((scores[0], earlier + scores.len() as u64));
    }
    steps
}

fn score_axis(suite: &Standings) -> Axis {
    Axis::new("Score", if suite.terms().scale == stats::Scale::Log { Scale::Log } else { Scale::Linear })
}

fn remarks(suite: &Standings) -> Vec<String> {
    suite.charted().any(|summary| summary.failed > 0).then(|| suite.terms().unwon_remark()).into_iter().collect()
}

pub(super) fn cdf(suite: &Standings) -> Figure {
    let series = |summary: &Summary| {
        let mut so_far = 0;
        let point = |(score, games): (f64, u64)| {
            so_far += games;
            Point::new(score, so_far as f64 / summary.games as f64)
        };
        let points = steps(&Columns::sorted(suite.side(summary)), MOST_STEPS).into_iter().map(point).collect();
        Series {
            name: suite.name_of(summary).to_owned(),
            ink: Ink(summary.policy.0),
            trace: Trace::Steps { before: 0.0 },
            points,
        }
    };
    let y = Axis {
        percent: true,
        ..Axis::new("Share of games that score no higher", Scale::Linear).including(&[0.0, 1.0])
    };
    let plot = Plot::Lines(Lines::new(score_axis(suite), y, suite.charted().map(series).collect()));
    suite.figure("cdf", "Cumulative distribution", &remarks(suite), plot)
}

/// There is none if all games have the same score.
pub(super) fn histogram(suite: &Standings) -> Option<Figure> {
    let scale = suite.terms().scale;
    let scores = || suite.charted().flat_map(|summary| summary.quantiles).flatten().map(|score| scale.apply(score));
    let lowest = scores().reduce(f64::min)?;
    let range = scores().reduce(f64::max)? - lowest;
    // The number of bins follows Rice's rule.
    let wanted = (2.0 * (suite.results.tally.games() as f64).cbrt()).clamp(8.0, 48.0).round();
    let are_whole = scale == stats::Scale::Linear && scores().all(|score| score.fract() == 0.0) && range < 1e9;
    // Bins of whole scores each hold equally many, so that none is taller merely for catching one more.
    let (start, width) =
        if are_whole { (lowest - 0.5, ((range + 1.0) / wanted).ceil()) } else { (lowest, range / wanted) };
    let count = if are_whole { (range / width) as usize + 1 } else { wanted as usize };
    let row = |summary: &Summary| {
        let edge = |bin: usize| scale.undo(start + bin as f64 * width);
        let mut bins = Vec::from_iter((0..count).map(|bin| Bin { from: edge(bin), to: edge(bin + 1), share: 0.0 }));
        for score in Columns::sorted(suite.side(summary)) {
            bins[(((scale.apply(score) - start) / width) as usize).min(count - 1)].share += 1.0 / summary.games as f64;
        }
        HistogramRow { name: suite.name_of(summary).to_owned(), ink: Ink(summary.policy.0), bins, note: String::new() }
    };
    (range > 0.0).then(|| {
        let histograms = Histograms {
            x: score_axis(suite),
            y_label: "Share of games".to_owned(),
            rows: suite.charted().map(row).collect(),
        };
        suite.figure("histogram", "Histogram of scores", &remarks(suite), Plot::Histograms(histograms))
    })
}
