//! A backend of plotters that collects shapes for a PNG or a PDF.
//!
//! Plotters has no PDF backend, and its bitmap backend neither smooths edges nor falls back on other fonts.

use std::convert::Infallible;
use std::f32::consts::TAU;

use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind};
use plotters_backend::{FontStyle, FontTransform};

use super::font::{Curve, LINE_HEIGHT, Line};

type Done = Result<(), DrawingErrorKind<Infallible>>;

/// A drawn chart, as shapes that are measured in pixels.
pub(super) struct Picture {
    units: (u32, u32),
    pixels_per_unit: f32,
    pub pixels: (u32, u32),
    pub shapes: Vec<Shape>,
    /// The characters that no font has.
    pub lacking: Vec<char>,
}

pub(super) struct Shape {
    pub curves: Vec<Curve>,
    pub colour: [u8; 3],
    /// The width of a line along the curves. Without it they are filled.
    pub stroke: Option<f32>,
}

impl Picture {
    pub fn new(units: (u32, u32), pixels_per_unit: f64) -> Self {
        let pixels = [units.0, units.1].map(|side| (f64::from(side) * pixels_per_unit).round() as u32).into();
        Self { units, pixels_per_unit: pixels_per_unit as f32, pixels, shapes: Vec::new(), lacking: Vec::new() }
    }

    fn in_pixels(&self, (x, y): BackendCoord) -> [f32; 2] {
        [x, y].map(|units| units as f32 * self.pixels_per_unit)
    }

    fn add(&mut self, curves: Vec<Curve>, colour: BackendColor, stroke: Option<f32>) -> Done {
        if colour.alpha > 0.0 && !curves.is_empty() {
            self.shapes.push(Shape { curves, colour: colour.rgb.into(), stroke });
        }
        Ok(())
    }
}

/// The straight sides of a polygon.
pub(super) fn polygon(corners: &[[f32; 2]]) -> Vec<Curve> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, from, to, to]).collect()
}

/// It draws only what the charts use: opaque colours, and rectangles and circles that are filled.
impl DrawingBackend for &mut Picture {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.units
    }

    fn ensure_prepared(&mut self) -> Done {
        Ok(())
    }

    fn present(&mut self) -> Done {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Done {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Done {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S, _: bool) -> Done {
        self.fill_polygon([from, (to.0, from.1), to, (from.0, to.1)], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Done {
        let mut points: Vec<_> = path.into_iter().map(|point| self.in_pixels(point)).collect();
        points.dedup();
        let curves = points.array_windows().map(|&[from, to]| [from, from, to, to]).collect();
        self.add(curves, style.color(), Some(style.stroke_width() as f32 * self.pixels_per_unit))
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, radius: u32, style: &S, _: bool) -> Done {
        let [x, y] = self.in_pixels(centre);
        let radius = radius as f32 * self.pixels_per_unit;
        let directions = (0..48u8).map(|step| (f32::from(step) / 48.0 * TAU).sin_cos());
        let rim: Vec<_> = directions.map(|(sin, cos)| [x + radius * cos, y + radius * sin]).collect();
        self.add(polygon(&rim), style.color(), None)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, corners: I, style: &S) -> Done {
        let corners: Vec<_> = corners.into_iter().map(|corner| self.in_pixels(corner)).collect();
        self.add(polygon(&corners), style.color(), None)
    }

    /// Places a text as plotters' SVG does, but with its baseline on whole pixels, which keeps it sharp.
    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Done {
        let line = Line::new(text, matches!(style.style(), FontStyle::Bold));
        let em = (style.size() / LINE_HEIGHT) as f32 * self.pixels_per_unit;
        let start = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => -em * line.width / 2.0,
            HPos::Right => -em * line.width,
        };
        let baseline = match style.anchor().v_pos {
            VPos::Top => 0.76 * em,
            VPos::Center => 0.27 * em,
            VPos::Bottom => -0.27 * em,
        };
        let [x, y] = self.in_pixels(at);
        let place = |[along, down]: [f32; 2]| match style.transform() {
            FontTransform::Rotate270 => [(x + baseline).round() + em * down, (y - start).round() - em * along],
            _ => [(x + start).round() + em * along, (y + baseline).round() + em * down],
        };
        let curves = line.outlines(&mut self.lacking).into_iter().map(|curve| curve.map(place)).collect();
        self.add(curves, style.color(), None)
    }
}
