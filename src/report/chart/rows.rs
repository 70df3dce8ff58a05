//! Charts with a named row for each item: intervals, histograms and shares.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, FittedAxis, Scale};
use super::font::{Font, NAME, NOTE};
use super::frame::{self, Area, Axes, Drawn, FOOTER, Key};
use super::palette::{BACKGROUND, Ink, MUTED, ON_PARTS, PARTS, RULE};
use crate::stats::Interval;

const RIGHT_NOTE: Font = Font { anchor: HPos::Right, ..NOTE };

#[derive(Clone, Debug)]
pub(crate) struct Intervals {
    pub axis: Axis,
    /// Where to draw a line to read the rows against.
    pub reference: Option<f64>,
    pub rows: Vec<IntervalRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct IntervalRow {
    pub name: String,
    pub ink: Ink,
    pub value: Option<f64>,
    pub interval: Option<Interval>,
    /// A few characters to the right of the row, such as the value.
    pub note: String,
}

impl Intervals {
    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let values = self.rows.iter().filter_map(|row| row.value).chain(self.reference);
        let ends = self.rows.iter().filter_map(|row| row.interval).flat_map(|interval| [interval.low, interval.high]);
        let x = FittedAxis::new(&self.axis, values, &Vec::from_iter(ends));
        let width = frame::width(area);
        let notes = NOTE.widest(self.rows.iter().map(|row| &row.note)).min(width * 27 / 100);
        let mut axes = draw_rows(area, x, self.rows.iter().map(|row| &row.name).collect(), notes + 100)?;
        if let Some(x) = self.reference {
            axes.draw_series(LineSeries::new([(x, f64::MIN), (x, f64::MAX)], MUTED.stroke_width(13)))?;
        }
        for (index, row) in self.rows.iter().enumerate() {
            let y = -(index as f64);
            if let Some(Interval { low, high }) = row.interval {
                frame::draw_error_bar(&mut axes, [(low, y), (high, y)], row.ink.colour().stroke_width(20), (0, 65))?;
            }
            if let Some(value) = row.value.filter(|&value| frame::shows(&axes, (value, y))) {
                frame::draw_marker(axes.plotting_area(), (value, y), row.ink)?;
            }
            frame::write(area, &row.note, RIGHT_NOTE, (width, row_middle(area, index, self.rows.len())), notes)?;
        }
        Ok(())
    }
}

/// One histogram above another, on the same axes.
#[derive(Clone, Debug)]
pub(crate) struct Histograms {
    pub x: Axis,
    /// What the height of a bin is a share of.
    pub y_label: String,
    pub rows: Vec<HistogramRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct HistogramRow {
    pub name: String,
    pub ink: Ink,
    pub bins: Vec<Bin>,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bin {
    pub from: f64,
    pub to: f64,
    pub share: f64,
}

impl Histograms {
    /// The least and the natural height of all rows together, in a chart of this width.
    pub(super) fn heights(&self, width: i32) -> [i32; 2] {
        let count = self.rows.len() as i32;
        let row = if count > 6 { 580 } else { 760 };
        [(480 * count).max(1300), (row * count).max(width * 44 / 100).max(2800)]
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        const CAPTION: i32 = 270;
        let bins = || self.rows.iter().flat_map(|row| &row.bins);
        let x = FittedAxis::new(&self.x, bins().flat_map(|bin| [bin.from, bin.to]), &[]);
        let shares = Axis { percent: true, ..Axis::new("", Scale::Linear).including(&[0.0]) };
        let count = self.rows.len().max(1);
        let height = (area.dim_in_pixel().1 as i32 - FOOTER) / count as i32 - CAPTION;
        let mut y = FittedAxis::new(&shares, bins().map(|bin| bin.share), &[]);
        y = y.with_ticks(height, |_| if count > 2 { 160 } else { 300 });
        // A lone 0% gives no scale, so low rows have their ticks closer.
        if y.tick_labels().count() < 2 {
            y = y.with_ticks(height, |_| 100);
        }
        let left = frame::y_axis_width(&y);
        let only_label = FittedAxis::new(&Axis::new(&self.y_label, Scale::Linear), [], &[]);
        let all_rows = frame::draw_axes(area, x.clone(), &only_label, [left, 0])?.plotting_area().strip_coord_spec();

        // However few games a bin has, it is high enough to see.
        let least_share = y.range().end * 12.0 / f64::from(height);
        for (row, strip) in self.rows.iter().zip(all_rows.margin(0, 0, -left, 0).split_evenly((count, 1))) {
            let (caption, plot) = strip.split_vertically(CAPTION);
            row.draw_caption(&caption.margin(0, 0, left, 0))?;
            let mut axes = ChartBuilder::on(&plot).y_label_area_size(left).build_cartesian_2d(x.clone(), y.clone())?;
            frame::draw_y_axis(&mut axes, &y)?;
            axes.draw_series(row.bins.iter().filter(|bin| bin.share > 0.0).map(|bin| {
                let corners = [(bin.from, bin.share.max(least_share)), (bin.to, 0.0)];
                let mut bar = Rectangle::new(corners, row.ink.colour().filled());
                bar.set_margin(0, 0, 4, 4);
                bar
            }))?;
            axes.draw_series(LineSeries::new([(f64::MIN, 0.0), (f64::MAX, 0.0)], RULE.stroke_width(10)))?;
        }
        Ok(())
    }
}

impl HistogramRow {
    /// Draws the marker, the name and the note on a blank strip, which hides the grid.
    fn draw_caption<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        const MIDDLE: i32 = 190;
        let width = frame::width(area);
        let note = NOTE.width(&self.note).min(width / 2);
        area.margin(6, 0, -10, -10).fill(&BACKGROUND)?;
        frame::draw_marker(area, (50, MIDDLE), self.ink)?;
        frame::write(area, &self.name, NAME, (150, MIDDLE), width - note - 250)?;
        frame::write(area, &self.note, RIGHT_NOTE, (width, MIDDLE), note)
    }
}

/// Bars that are each split into the same four parts.
#[derive(Clone, Debug)]
pub(crate) struct Shares {
    pub label: String,
    pub parts: [&'static str; 4],
    pub rows: Vec<ShareRow>,
}

#[derive(Clone, Debug)]
pub(crate) struct ShareRow {
    pub name: String,
    pub amounts: [f64; 4],
}

impl Shares {
    pub(super) fn legend(&self) -> Vec<(&str, Key)> {
        self.parts.into_iter().zip(PARTS.map(Key::Swatch)).collect()
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let x = FittedAxis::new(&Axis { percent: true, ..Axis::new(&self.label, Scale::Linear) }, [0.0, 1.0], &[]);
        let mut axes = draw_rows(area, x, self.rows.iter().map(|row| &row.name).collect(), 0)?;
        let half = (160.0 / f64::from(row_height(area, self.rows.len()))).min(0.38);
        for (index, row) in self.rows.iter().enumerate() {
            let y = -(index as f64);
            let total: f64 = row.amounts.iter().sum();
            let mut left = 0.0;
            for (part, amount) in row.amounts.into_iter().enumerate().filter(|&(_, amount)| amount > 0.0) {
                let share = amount / total;
                let corners = [(left, y + half), (left + share, y - half)];
                left += share;
                axes.draw_series([Rectangle::new(corners, PARTS[part].filled())])?;

                let label = format!("{:.0}%", 100.0 * share);
                let font = Font { size: 110, colour: ON_PARTS[part % 2], anchor: HPos::Center, ..NOTE };
                let [from, to] = corners.map(|corner| axes.backend_coord(&corner));
                if font.width(&label) + 40 < to.0 - from.0 {
                    let middle =
                        (from.0.midpoint(to.0) - area.get_base_pixel().0, row_middle(area, index, self.rows.len()));
                    frame::write(area, &label, font, middle, to.0 - from.0)?;
                }
            }
        }
        Ok(())
    }
}

/// The least and the natural height of this many rows of intervals or shares.
pub(super) fn heights(count: usize) -> [i32; 2] {
    let count = count.max(1) as i32;
    let row = if count > 10 { 230 } else { 320 };
    [170 * count, (row * count).max(640)]
}

fn row_height<B: DrawingBackend>(area: &Area<B>, count: usize) -> i32 {
    (area.dim_in_pixel().1 as i32 - FOOTER) / count.max(1) as i32
}

/// How far below the top of the area a row's middle lies.
fn row_middle<B: DrawingBackend>(area: &Area<B>, index: usize, count: usize) -> i32 {
    FittedAxis::rows(count).map(&-(index as f64), (area.dim_in_pixel().1 as i32 - FOOTER, 0))
}

/// Draws the axis `x` and the names of the rows. A long name shrinks or takes two lines, which a tick's label cannot.
fn draw_rows<'a, B: DrawingBackend>(
    area: &Area<B>,
    x: FittedAxis,
    names: Vec<&String>,
    right_margin: i32,
) -> Drawn<B, Axes<'a, B>> {
    let font = Font { anchor: HPos::Right, ..NAME };
    let room = font.widest(names.iter().copied()).min(frame::width(area) * 4 / 10);
    for (index, name) in names.iter().enumerate() {
        let y = row_middle(area, index, names.len());
        if font.width(name) * 8 / 10 <= room || row_height(area, names.len()) < 220 {
            frame::write(area, name, font, (room, y), room)?;
        } else {
            for (half, y) in halves(name).into_iter().zip([y - 55, y + 55]) {
                frame::write(area, half, Font { size: 104, ..font }, (room, y), room)?;
            }
        }
    }
    frame::draw_axes(area, x, &FittedAxis::rows(names.len()), [room + 120, right_margin])
}

/// Breaks a long name near its middle, and between words if it can.
fn halves(name: &str) -> [&str; 2] {
    let cost = |&(place, c): &(usize, char)| place.abs_diff(name.len() / 2) + if " [,".contains(c) { 0 } else { 6 };
    let place = name.char_indices().min_by_key(cost).map_or(0, |(place, c)| place + usize::from(c == ','));
    [&name[..place], name[place..].trim_start()]
}
