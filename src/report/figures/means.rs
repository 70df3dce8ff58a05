//! Charts with one number for each policy: its mean, ratio, time and actions.

use super::common::{LUCK_ADJUSTED, MOST_CHARTED, subtitle};
use crate::report::chart::{
    Axis, Chart, Figure, Ink, IntervalRow, Intervals, Lines, Plot, Point, Scale, Series, ShareRow, Shares, Trace,
};
use crate::report::sheet::ratio_in_words;
use crate::report::words::{figure, percent, to_fit};
use crate::report::{Findings, Results, Standings};
use crate::stats::{Estimate, League, Summary};

pub(super) fn mean_axis(run: &Results) -> Axis {
    Axis::new(run.terms().mean_label(), Scale::Auto)
}

/// The sentences of a subtitle that say what the bars and markers of these means stand for.
pub(super) fn remarks<'a>(run: &Results, summaries: impl Iterator<Item = &'a Summary>) -> Vec<String> {
    let summaries = Vec::from_iter(summaries);
    let mut remarks = Vec::new();
    if summaries.iter().any(|summary| summary.adjusted.is_some()) {
        remarks.push(LUCK_ADJUSTED.to_owned());
    }
    let sort = if summaries.iter().any(|summary| summary.mean.sequence.is_some()) { "sequential " } else { "" };
    remarks.push(format!("Bars are {sort}{} intervals", percent(run.plan.confidence)));
    if summaries.iter().any(|summary| summary.caveat().is_some()) {
        remarks.push(run.terms().unwon_remark());
    }
    remarks
}

pub(super) fn mean_row(suite: &Standings, summary: &Summary, name: String) -> IntervalRow {
    estimate_row(suite, summary, name, summary.main())
}

fn estimate_row(suite: &Standings, summary: &Summary, name: String, estimate: Estimate) -> IntervalRow {
    let penalised = if summary.failed > 0 { " penalised" } else { "" };
    let bound = if summary.capped > 0 { "≥ " } else { "" };
    IntervalRow {
        name,
        ink: Ink(summary.policy.0),
        value: Some(estimate.value),
        interval: estimate.interval(suite.confidence()),
        note: format!("{bound}{}{penalised}", figure(estimate.value, suite.decimals())),
    }
}

pub(super) fn means(suite: &Standings) -> Figure {
    let mut rows = Vec::new();
    for summary in suite.charted() {
        rows.push(mean_row(suite, summary, suite.name_of(summary).to_owned()));
        if summary.adjusted.is_some() {
            rows.push(estimate_row(suite, summary, "↳ plain mean".to_owned(), summary.mean));
        }
    }
    let plot = Plot::Intervals(Intervals { axis: mean_axis(suite.run), reference: None, rows });
    suite.figure(
        "means",
        suite.terms().pick("Mean queries", suite.terms().mean_label()),
        &remarks(suite.run, suite.charted()),
        plot,
    )
}

fn ratio_plot(run: &Results, baseline: &str, rows: Vec<IntervalRow>) -> Plot {
    let ratios = || rows.iter().filter_map(|row| row.value);
    // A wide axis has no tick between a half and 1, so it has to reach that far for a ratio below 1 to be read.
    let needs_half = ratios().any(|ratio| ratio < 1.0) && ratios().any(|ratio| ratio > 2.0);
    let axis =
        Axis::new(run.terms().ratio_label(baseline), Scale::Log).including(if needs_half { &[0.5] } else { &[] });
    Plot::Intervals(Intervals { axis, reference: Some(1.0), rows })
}

pub(super) fn ratios(suite: &Standings) -> Option<Figure> {
    let baseline = &suite.comparisons.iter().find(|row| row.main().ratio.is_some())?.baseline;
    let row = |summary: &Summary| {
        let ratio = suite.comparison(summary)?.main().ratio;
        Some(IntervalRow {
            name: suite.name_of(summary).to_owned(),
            ink: Ink(summary.policy.0),
            value: ratio.map(|ratio| ratio.value),
            interval: ratio.and_then(|ratio| ratio.interval(suite.confidence())),
            note: ratio.map_or("no ratio".to_owned(), |ratio| ratio_in_words(ratio, suite.confidence()).0 + "×"),
        })
    };
    let plot = ratio_plot(suite.run, baseline, suite.charted().filter_map(row).collect());
    let remarks = remarks(suite.run, suite.ranked.iter().copied());
    Some(suite.figure("ratios", &format!("Ratio to {baseline}"), &remarks, plot))
}

pub(super) fn overview(findings: &Findings, league: &League) -> Figure {
    let run = &findings.results;
    let plan = &run.plan;
    let overall = &league.ranked;
    let rows = overall.iter().take(MOST_CHARTED).map(|all| IntervalRow {
        name: all.policy.to_owned(),
        ink: Ink(plan.find_policy(all.policy).expect("the comparisons are of the plan's policies").0),
        value: all.ratio,
        interval: all.interval,
        note: all.ratio.map_or("no ratio".to_owned(), |ratio| to_fit(all.interval)(ratio) + "×"),
    });
    let baseline = findings.results.name_of(findings.results.baseline);
    let mut sentences = vec![format!("Geometric means over {} suites", league.suites().len())];
    if overall.len() > MOST_CHARTED {
        sentences.push(format!("The first {MOST_CHARTED} of {}", overall.len()));
    }
    let suites = findings.standings().filter(|suite| league.suites().contains(&suite.name()));
    let is_shown = |name: &str| name == baseline || overall.iter().take(MOST_CHARTED).any(|all| all.policy == name);
    let mut summaries =
        suites.flat_map(|suite| suite.by_slot).filter(|summary| is_shown(findings.results.name_of(summary.policy)));
    // Suites that share their dice have no joint interval.
    if overall.iter().any(|all| all.interval.is_some()) {
        sentences.extend(remarks(run, summaries));
    } else if summaries.any(|summary| summary.caveat().is_some()) {
        sentences.push(run.terms().unwon_remark());
    }
    let title = format!("Ratio to {baseline} over {}", league.scope());
    let chart = Chart { title, subtitle: subtitle(&sentences), plot: ratio_plot(run, baseline, rows.collect()) };
    let variant = if league.has_all_suites { String::new() } else { league.suites().join("\n") };
    Figure { variant, ..Figure::new("overview", "", chart) }
}

/// A policy's mean with its interval, at `x`.
pub(super) fn mean_point(suite: &Standings, summary: &Summary, x: f64) -> Point {
    Point { x, y: summary.main().value, interval: summary.main().interval(suite.confidence()) }
}

/// A series that holds only a policy's mean.
pub(super) fn dot(suite: &Standings, summary: &Summary, x: f64) -> Series {
    let points = vec![mean_point(suite, summary, x)];
    Series { name: suite.name_of(summary).to_owned(), ink: Ink(summary.policy.0), trace: Trace::Dots, points }
}

pub(super) fn time(suite: &Standings) -> Option<Figure> {
    let tally = &suite.results.tally;
    let seconds = |summary: &Summary| Some(tally.time(summary.slot)?.as_secs_f64() / summary.games as f64);
    let (unit, per_second) = match suite.charted().filter_map(seconds).reduce(f64::max)? {
        ..0.002 => ("microseconds", 1e6),
        0.002..2.0 => ("milliseconds", 1e3),
        _ => ("seconds", 1.0),
    };
    let series =
        suite.charted().filter_map(|summary| Some(dot(suite, summary, seconds(summary)? * per_second))).collect();
    let x = Axis::new(format!("{} per game, in {unit}", suite.terms().pick("Thread time", "Time")), Scale::Log);
    let plot = Plot::Lines(Lines::new(x, mean_axis(suite.run), series));
    let mut remarks = remarks(suite.run, suite.charted());
    if suite.run.plan.luck {
        remarks.push("Times include measuring luck, which can outweigh a policy".to_owned());
    }
    Some(suite.figure("time", suite.terms().pick("Queries against compute time", "Score against time"), &remarks, plot))
}

pub(super) fn actions(suite: &Standings) -> Figure {
    let row = |summary: &Summary| ShareRow {
        name: suite.name_of(summary).to_owned(),
        amounts: suite.maze_tally(summary).actions().map(|count| count as f64),
    };
    let parts = ["slide", "ram", "place", "remove"];
    let plot = Plot::Shares(Shares {
        label: "Share of all queries".to_owned(),
        parts,
        rows: suite.charted().map(row).collect(),
    });
    suite.figure("actions", "Mix of actions", &[], plot)
}
