//! Series of points between two axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, FittedAxis};
use super::font::{Font, NOTE};
use super::frame::{self, Area, Axes, Drawn, FOOTER, Key, STROKE, distance};
use super::palette::{Ink, RULE};
use crate::stats::Interval;

/// A line of more points than this has only a few markers.
const MOST_MARKED: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// A text across the plot that says why there is nothing to see. It is usually empty.
    pub notice: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// A series with an empty name stays out of the legend.
    pub name: String,
    pub ink: Ink,
    pub trace: Trace,
    /// The points from left to right. Those that the axes cannot show are left out.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trace {
    /// Points joined by straight lines.
    Joined,
    Dots,
    /// A thin grey line, to lead the eye between the dots of other series.
    Guide,
    /// A level that starts at `before` and jumps at each point.
    Steps {
        before: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// The interval of `y`.
    pub interval: Option<Interval>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }
}

impl Lines {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, notice: String::new() }
    }

    pub(super) fn legend(&self) -> Vec<(&str, Key)> {
        let key = |series: &Series| if series.trace == Trace::Dots { Key::Dot } else { Key::Line }(series.ink);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        named.map(|series| (series.name.as_str(), key(series))).collect()
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let ends = points().filter_map(|point| point.interval).flat_map(|interval| [interval.low, interval.high]);
        let height = area.dim_in_pixel().1 as i32 - FOOTER;
        let x = FittedAxis::new(&self.x, points().map(|point| point.x), &[]);
        let y = FittedAxis::new(&self.y, points().map(|point| point.y), &Vec::from_iter(ends));
        let y = y.with_ticks(height, |_| 320);
        let mut axes = frame::draw_axes(area, x, &y, [frame::y_axis_width(&y), 0])?;

        let plot = axes.plotting_area().strip_coord_spec();
        let width = frame::width(&plot);
        let font = Font { size: 140, anchor: HPos::Center, ..NOTE };
        frame::write(&plot, &self.notice, font, (width / 2, height * 45 / 100), width)?;
        for (index, series) in self.series.iter().enumerate() {
            series.draw(&mut axes, (index as f64 + 0.5) / self.series.len() as f64)?;
        }
        Ok(())
    }
}

impl Series {
    /// `stagger`, from 0 to 1, shifts the markers of a long line away from those of other series.
    fn draw<B: DrawingBackend>(&self, axes: &mut Axes<B>, stagger: f64) -> Drawn<B> {
        let colour = self.ink.colour();
        let shown: Vec<&Point> = self.points.iter().filter(|point| frame::shows(axes, (point.x, point.y))).collect();
        let mut path: Vec<(f64, f64)> = shown.iter().map(|point| (point.x, point.y)).collect();
        let marks_each_point = match self.trace {
            Trace::Guide => return axes.draw_series(LineSeries::new(path, RULE.stroke_width(12))).map(drop),
            Trace::Dots => true,
            Trace::Joined => shown.len() <= MOST_MARKED,
            Trace::Steps { before } => {
                path = self.staircase(axes, before);
                false
            }
        };
        let (stroke, cap) = if marks_each_point { (12, 35) } else { (6, 0) };
        for &Point { x, interval, .. } in shown {
            if let Some(Interval { low, high }) = interval {
                frame::draw_error_bar(axes, [(x, low), (x, high)], colour.stroke_width(stroke), (cap, 0))?;
            }
        }
        let line = thin(axes, &path);
        if self.trace != Trace::Dots {
            axes.draw_series(LineSeries::new(line.clone(), colour.stroke_width(STROKE)))?;
        }
        if marks_each_point {
            path.into_iter().try_for_each(|point| frame::draw_marker(axes.plotting_area(), point, self.ink))
        } else {
            mark_along(axes, &line, self.ink, stagger)
        }
    }

    /// The corners of a line that starts at the level `before`, and jumps at each point.
    fn staircase<B: DrawingBackend>(&self, axes: &Axes<B>, before: f64) -> Vec<(f64, f64)> {
        let mut corners = vec![(axes.x_range().start, before)];
        let mut level = before;
        for point in &self.points {
            corners.extend([(point.x, level), (point.x, point.y)]);
            level = point.y;
        }
        // A level of 0 has left a log axis, and must not run along its edge.
        if frame::shows(axes, (axes.x_range().end, level)) {
            corners.push((axes.x_range().end, level));
        }
        corners
    }
}

/// Leaves out the points that are too close to their neighbours to see, which keeps an SVG small.
fn thin<B: DrawingBackend>(axes: &Axes<B>, path: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut kept = Vec::new();
    for (index, point) in path.iter().enumerate() {
        let distance_to = |other| distance(axes.backend_coord(point), axes.backend_coord(other));
        let starts_a_long_stretch = path.get(index + 1).is_none_or(|next| distance_to(next) > 40.0);
        if starts_a_long_stretch || kept.last().is_none_or(|last| distance_to(last) > 12.0) {
            kept.push(*point);
        }
    }
    kept
}

/// Spreads four markers along a line, so that lines can be told apart without colour.
fn mark_along<B: DrawingBackend>(axes: &Axes<B>, line: &[(f64, f64)], ink: Ink, stagger: f64) -> Drawn<B> {
    let line: Vec<(i32, i32)> = line.iter().map(|point| axes.backend_coord(point)).collect();
    let spacing = line.array_windows().map(|&[from, to]| distance(from, to)).sum::<f64>() / 4.0;
    let mut ahead = spacing * stagger;
    for &[from, to] in line.array_windows() {
        let length = distance(from, to);
        while ahead < length {
            let between = |from: i32, to: i32| from + (f64::from(to - from) * ahead / length) as i32;
            let at = (between(from.0, to.0), between(from.1, to.1));
            frame::draw_marker(&axes.plotting_area().use_screen_coord(), at, ink)?;
            ahead += spacing;
        }
        ahead -= length;
    }
    Ok(())
}
