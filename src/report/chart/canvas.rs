//! A whole chart: its size, and drawing it on a backend.

use plotters::prelude::{DrawingBackend, IntoDrawingArea, SVGBackend};

use super::frame::{self, Area, Drawn, FOOTER, MARGIN};
use super::heat_map::HeatMap;
use super::lines::Lines;
use super::palette::BACKGROUND;
use super::png;
use super::rows::{self, Histograms, Intervals, Shares};
use super::shapes::Picture;

/// The width and height that the sizes of text and lines are chosen for.
const NATURAL_SIZE: [f64; 2] = [7200.0, 4500.0];
const IN_MEMORY: &str = "drawing in memory succeeds";

#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub title: String,
    /// A smaller line below the title. It may be empty.
    pub subtitle: String,
    pub plot: Plot,
}

#[derive(Clone, Debug)]
pub(crate) enum Plot {
    Lines(Lines),
    Intervals(Intervals),
    Histograms(Histograms),
    Shares(Shares),
    HeatMap(HeatMap),
}

/// The user's choices for the files of charts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ChartStyle {
    /// The width and height in pixels. Without them a chart is 1440 wide, and as tall as its content needs.
    pub size: Option<[u32; 2]>,
    pub hide_titles: bool,
    /// Whether there is a PDF beside each SVG and PNG.
    pub pdf: bool,
}

impl Chart {
    /// An SVG element for a page, narrow enough to read on a phone.
    pub(in crate::report) fn inline_svg(&self) -> String {
        Canvas::natural(self, 4600, 0.1, false).svg()
    }

    /// An SVG and a PNG whose text is about 8 points high in a paper's column of 8.5 cm.
    pub fn for_a_column(&self) -> (String, Vec<u8>) {
        let canvas = Canvas::natural(self, 4000, 0.36, false);
        (canvas.svg(), png::encode(&canvas.picture()))
    }

    /// How many bytes its SVG and its PNG take together.
    pub fn size_of_files(&self) -> usize {
        let canvas = Canvas::new(self, ChartStyle::default());
        canvas.svg().len() + png::encode(&canvas.picture()).len()
    }
}

/// A chart with the size that it is drawn at.
pub(super) struct Canvas<'a> {
    chart: &'a Chart,
    size: (u32, u32),
    pixels_per_unit: f64,
    hide_titles: bool,
}

impl<'a> Canvas<'a> {
    pub fn new(chart: &'a Chart, style: ChartStyle) -> Self {
        let Some([width, height]) = style.size.map(|size| size.map(f64::from)) else {
            return Self::natural(chart, NATURAL_SIZE[0] as u32, 0.2, style.hide_titles);
        };
        let mut pixels_per_unit = (width / NATURAL_SIZE[0]).min(height / NATURAL_SIZE[1]).max(0.1).min(width / 3200.0);
        // A chart that does not fit is drawn smaller, never cut off.
        loop {
            let size = [width, height].map(|side| (side / pixels_per_unit).round() as u32).into();
            let canvas = Self { chart, size, pixels_per_unit, hide_titles: style.hide_titles };
            let [least, _] = canvas.heights();
            if least <= size.1 {
                return canvas;
            }
            pixels_per_unit *= 0.92;
        }
    }

    /// A canvas as tall as the chart would like to be.
    fn natural(chart: &'a Chart, width: u32, pixels_per_unit: f64, hide_titles: bool) -> Self {
        let canvas = Self { chart, size: (width, 0), pixels_per_unit, hide_titles };
        let [_, natural] = canvas.heights();
        Self { size: (width, natural.next_multiple_of(10)), ..canvas }
    }

    /// The least and the natural height of the chart at this width. The header is measured by drawing it.
    fn heights(&self) -> [u32; 2] {
        let width = self.size.0 as i32;
        let plot = match &self.chart.plot {
            Plot::Lines(_) => [1300, (width * 44 / 100).max(2500)],
            Plot::Intervals(intervals) => rows::heights(intervals.rows.len()),
            Plot::Histograms(histograms) => histograms.heights(width),
            Plot::Shares(shares) => rows::heights(shares.rows.len()),
            Plot::HeatMap(map) => [map.height(width); 2],
        };
        let mut discarded = String::new();
        let header = self.draw_header(&SVGBackend::with_string(&mut discarded, self.size).into_drawing_area());
        let header = header.expect(IN_MEMORY);
        plot.map(|plot| (header + plot + FOOTER + MARGIN) as u32)
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        let root = SVGBackend::with_string(&mut svg, self.size).into_drawing_area();
        root.fill(&BACKGROUND).and_then(|()| self.draw(root)).expect(IN_MEMORY);
        let attributes = |(width, height)| format!(r#"width="{width}" height="{height}""#);
        let scaled = attributes(Picture::new(self.size, self.pixels_per_unit).pixels) + r#" stroke-linejoin="round""#;
        let svg = svg.replacen(&attributes(self.size), &scaled, 1).replace(r#" opacity="1""#, "");
        // Some editors would show the line breaks that plotters puts around a text as spaces.
        svg.replace("\">\n", "\">").replace("\n</text>", "</text>")
    }

    pub fn picture(&self) -> Picture {
        let mut picture = Picture::new(self.size, self.pixels_per_unit);
        self.draw((&mut picture).into_drawing_area()).expect(IN_MEMORY);
        picture
    }

    fn draw<B: DrawingBackend>(&self, root: Area<B>) -> Drawn<B> {
        let area = root.margin(self.draw_header(&root)?, MARGIN, MARGIN, MARGIN);
        match &self.chart.plot {
            Plot::Lines(lines) => lines.draw(&area),
            Plot::Intervals(intervals) => intervals.draw(&area),
            Plot::Histograms(histograms) => histograms.draw(&area),
            Plot::Shares(shares) => shares.draw(&area),
            Plot::HeatMap(map) => map.draw(&area),
        }
    }

    /// Draws the titles and the legend, and returns how far down they reach.
    fn draw_header<B: DrawingBackend>(&self, root: &Area<B>) -> Drawn<B, i32> {
        let Chart { title, subtitle, plot } = self.chart;
        let area = root.margin(0, 0, MARGIN, MARGIN);
        let top = if self.hide_titles { MARGIN } else { frame::draw_titles(&area, title, subtitle)? };
        match plot {
            Plot::Lines(lines) => frame::draw_legend(&area, top, &lines.legend()),
            Plot::Shares(shares) => frame::draw_legend(&area, top, &shares.legend()),
            Plot::Intervals(_) | Plot::Histograms(_) | Plot::HeatMap(_) => Ok(top),
        }
    }
}
