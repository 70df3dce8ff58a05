//! What all kinds of plot share: titles, a legend, axes, markers and error bars.

use plotters::coord::{CoordTranslate, Shift};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::FittedAxis;
use super::font::{Font, NAME, NOTE};
use super::palette::{GRID, Ink, RULE};

pub(super) const MARGIN: i32 = 120;
/// The height of the ticks and the label below a plot.
pub(super) const FOOTER: i32 = 440;

/// The width of a series' line.
pub(super) const STROKE: u32 = 18;
const MARKER_RADIUS: f64 = 38.0;

pub(super) type Area<B> = DrawingArea<B, Shift>;
pub(super) type Axes<'a, B> = ChartContext<'a, B, Cartesian2d<FittedAxis, FittedAxis>>;
pub(super) type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// The sample that stands before a name in a legend.
pub(super) enum Key {
    Line(Ink),
    Dot(Ink),
    Swatch(RGBColor),
}

pub(super) fn width<B: DrawingBackend>(area: &Area<B>) -> i32 {
    area.dim_in_pixel().0 as i32
}

/// Writes a text no wider than `room`, with its capitals centred on `y`.
pub(super) fn write<B: DrawingBackend>(area: &Area<B>, text: &str, font: Font, at: (i32, i32), room: i32) -> Drawn<B> {
    if text.is_empty() {
        return Ok(());
    }
    let (text, font) = font.fit(text, room);
    area.draw_text(&text, &font.style(), (at.0, at.1 + font.capitals_offset()))
}

/// Draws the titles at the top, and returns how far down they reach.
pub(super) fn draw_titles<B: DrawingBackend>(area: &Area<B>, title: &str, subtitle: &str) -> Drawn<B, i32> {
    let mut top = MARGIN;
    for (text, font) in [(title, Font { size: 150, bold: true, ..NAME }), (subtitle, NOTE)] {
        for line in font.wrap(text, width(area)) {
            let height = font.size * 14 / 10;
            write(area, &line, font, (0, top + height / 2 - 20), width(area))?;
            top += height;
        }
    }
    Ok(top + 80)
}

/// Draws a legend from `top` down, and returns how far it reaches. Plotters' own legend would cover the data.
pub(super) fn draw_legend<B: DrawingBackend>(area: &Area<B>, top: i32, entries: &[(&str, Key)]) -> Drawn<B, i32> {
    const KEY: i32 = 260;
    const GAP: i32 = 160;
    const LINE: i32 = 190;
    let widths: Vec<i32> = entries.iter().map(|(name, _)| KEY + NAME.width(name) + GAP).collect();
    let Some(&widest) = widths.iter().max() else { return Ok(top) };
    let room = width(area) + GAP;
    // Names that need several lines stand in columns, for which they may shrink by a tenth.
    let column = (widths.iter().sum::<i32>() > room).then(|| room / (room * 10 / 9 / widest).max(1));
    let mut x = 0;
    let mut y = top + LINE / 2 - 20;
    for ((name, key), width) in entries.iter().zip(widths) {
        let width = column.unwrap_or(width);
        if x + width > room {
            x = 0;
            y += LINE;
        }
        if let Key::Line(ink) = key {
            area.draw(&PathElement::new([(x, y), (x + 200, y)], ink.colour().stroke_width(STROKE)))?;
        }
        match key {
            Key::Line(ink) | Key::Dot(ink) => draw_marker(area, (x + 100, y), *ink)?,
            Key::Swatch(colour) => area.draw(&Rectangle::new([(x, y - 60), (x + 200, y + 60)], colour.filled()))?,
        }
        write(area, name, NAME, (x + KEY, y), width - KEY - GAP / 2)?;
        x += width;
    }
    Ok(y + LINE / 2 + 80)
}

/// Draws both axes with their grid, leaving these margins beside the plot. It picks the ticks of `x` to fit.
pub(super) fn draw_axes<'a, B: DrawingBackend>(
    area: &Area<B>,
    x: FittedAxis,
    y: &FittedAxis,
    [left, right]: [i32; 2],
) -> Drawn<B, Axes<'a, B>> {
    let x = x.with_ticks(width(area) - left - right, |label| NOTE.width(label).max(200) + 160);
    // The label of the last tick may reach beyond the plot, but not beyond the chart.
    let right = right.max(NOTE.widest(x.tick_labels()) / 2 - MARGIN / 2);
    let mut axes = ChartBuilder::on(area)
        .y_label_area_size(left)
        .x_label_area_size(FOOTER)
        .margin_right(right)
        .build_cartesian_2d(x.clone(), y.clone())?;
    draw_y_axis(&mut axes, y)?;
    axes.configure_mesh()
        .disable_y_axis()
        .disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID.stroke_width(10))
        .axis_style(RULE.stroke_width(10))
        .set_all_tick_mark_size(45)
        .label_style(NOTE.style())
        .draw()?;
    // A label that is too long to centre below the plot moves sideways, which plotters' own would not.
    let half = NAME.width(&x.label()).min(width(area)) / 2;
    let centre = left.midpoint(width(area) - right).clamp(half, width(area) - half);
    let font = Font { anchor: HPos::Center, ..NAME };
    write(area, &x.label(), font, (centre, area.dim_in_pixel().1 as i32 - 80), width(area))?;
    Ok(axes)
}

/// Draws the grid, the ticks' labels and the label of the vertical axis, which has no line of its own.
pub(super) fn draw_y_axis<B: DrawingBackend>(axes: &mut Axes<B>, y: &FittedAxis) -> Drawn<B> {
    let (label, font) = NAME.fit(&y.label(), axes.plotting_area().dim_in_pixel().1 as i32 + 160);
    let mut mesh = axes.configure_mesh();
    if !label.is_empty() {
        mesh.y_desc(label).axis_desc_style(font.style());
    }
    mesh.disable_x_axis()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID.stroke_width(10))
        .axis_style(TRANSPARENT)
        .set_all_tick_mark_size(30)
        .label_style(NOTE.style())
        .y_label_offset(NOTE.capitals_offset())
        .draw()
}

/// The width that the label and the ticks of a vertical axis take.
pub(super) fn y_axis_width(y: &FittedAxis) -> i32 {
    NOTE.widest(y.tick_labels()) + 300
}

pub(super) fn draw_marker<B: DrawingBackend, C: CoordTranslate>(
    area: &DrawingArea<B, C>,
    at: C::From,
    ink: Ink,
) -> Drawn<B> {
    let Some(corners) = ink.corners() else {
        return area.draw(&Circle::new(at, MARKER_RADIUS, ink.colour().filled()));
    };
    let corners = corners.iter().map(|corner| corner.map(|side| (side * MARKER_RADIUS).round() as i32).into());
    area.draw(&(EmptyElement::at(at) + Polygon::new(Vec::from_iter(corners), ink.colour())))
}

/// Draws a bar between two points, with caps that reach `cap` to either side. An end beyond the axes has no cap.
///
/// Plotters' `ErrorBar` would cap both ends, and draw a disc over the marker's shape.
pub(super) fn draw_error_bar<B: DrawingBackend>(
    axes: &mut Axes<B>,
    ends: [(f64, f64); 2],
    style: ShapeStyle,
    cap: (i32, i32),
) -> Drawn<B> {
    axes.draw_series(LineSeries::new(ends, style))?;
    // Caps within the marker would only spoil its shape.
    if cap != (0, 0) && distance(axes.backend_coord(&ends[0]), axes.backend_coord(&ends[1])) > 2.0 * MARKER_RADIUS {
        for end in ends.into_iter().filter(|&end| shows(axes, end)) {
            let cap = PathElement::new([(-cap.0, -cap.1), cap], style.stroke_width(12));
            axes.plotting_area().draw(&(EmptyElement::at(end) + cap))?;
        }
    }
    Ok(())
}

/// Whether a point lies within both axes.
pub(super) fn shows<B: DrawingBackend>(axes: &Axes<B>, (x, y): (f64, f64)) -> bool {
    axes.as_coord_spec().x_spec().contains(x) && axes.as_coord_spec().y_spec().contains(y)
}

pub(super) fn distance(a: (i32, i32), b: (i32, i32)) -> f64 {
    f64::from(a.0 - b.0).hypot(f64::from(a.1 - b.1))
}
