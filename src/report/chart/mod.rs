//! Charts. A [`Chart`] says what to show, and plotters draws it as an SVG, or as the shapes of a PNG and a PDF.
//!
//! Plotters takes whole coordinates, so every length here is in units of a tenth of a pixel, before scaling.

mod axis;
mod canvas;
mod files;
mod font;
mod frame;
mod heat_map;
mod lines;
mod palette;
mod pdf;
mod png;
mod rows;
mod shapes;
mod system_fonts;

pub(crate) use axis::{Axis, Scale};
pub(crate) use canvas::{Chart, ChartStyle, Plot};
pub(crate) use files::{Drawing, Figure, add_to_same_kind, remove_all, update, write_all};
pub(crate) use heat_map::{HeatMap, Mark, Symbol, Tile};
pub(crate) use lines::{Lines, Point, Series, Trace};
pub(crate) use palette::Ink;
pub(crate) use rows::{Bin, HistogramRow, Histograms, IntervalRow, Intervals, ShareRow, Shares};
