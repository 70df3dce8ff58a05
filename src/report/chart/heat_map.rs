//! A square board whose cells are shaded by a value, with a colour bar and a legend below it.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, FittedAxis, Scale};
use super::font::{Font, NAME, NOTE};
use super::frame::{self, Area, Drawn, FOOTER, MARGIN};
use super::palette::{BACKGROUND, TEXT};

/// The room for the numbers of the rows, and for those of the columns.
const LEFT: i32 = 200;
const TOP: i32 = 150;
/// The room at the right for the pointer to the finish.
const RIGHT: i32 = 80;
const GAP: i32 = 110;
const SMALL_CELL: i32 = 250;
const BAR: i32 = 110;
const LEGEND_LINE: i32 = 180;
const LEGEND_COLUMNS: i32 = 2;

/// Both ramps only ever get darker, so that they keep their order in grey. They end well short of a block's colour.
const RAMP: [[u8; 3]; 5] = [[255, 255, 217], [211, 238, 179], [138, 210, 186], [70, 177, 197], [45, 130, 190]];
const SIGNED_RAMP: [[u8; 3]; 3] = [[255, 246, 150], [196, 196, 196], [52, 126, 205]];
const BLOCK: RGBColor = RGBColor(0x3d, 0x3a, 0x40);
const FINISH: RGBColor = RGBColor(0xc4, 0x16, 0x1c);
/// How many shades a ramp is cut into.
const SHADES: i32 = 100;

#[derive(Clone, Debug)]
pub(crate) struct HeatMap {
    pub size: usize,
    /// Row by row.
    pub tiles: Vec<Tile>,
    /// What the values are.
    pub label: String,
    /// Whether the values have either sign. The middle of the ramp is then 0.
    pub is_signed: bool,
    /// The ramp spans at least this much, however close the values are.
    pub least_span: f64,
    /// Names with a sample stand in columns. Those without one are notes, which go below.
    pub legend: Vec<(Option<Tile>, String)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Tile {
    Block,
    Finish,
    Shaded {
        value: f64,
        text: String,
        mark: Option<Mark>,
    },
    /// A mark on its own, for the legend.
    Sample(Mark),
}

/// Two small black or white shapes side by side. Two of the same are drawn as one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub is_filled: bool,
    pub symbols: [Symbol; 2],
}

/// None of them points anywhere, since on a board it would be taken for a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Diamond,
    Square,
    Disc,
}

impl Tile {
    pub fn mark(&self) -> Option<Mark> {
        if let Self::Shaded { mark, .. } = self { *mark } else { None }
    }
}

impl HeatMap {
    /// Its height without the colour bar's footer, on a canvas of this width.
    pub(super) fn height(&self, width: i32) -> i32 {
        let room = width - 2 * MARGIN;
        let samples = self.legend.iter().filter(|(sample, _)| sample.is_some()).count() as i32;
        let lines = (samples + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS + self.notes(room).len() as i32;
        TOP + self.cell(room) * self.size as i32 + 2 * GAP + BAR + lines * LEGEND_LINE
    }

    fn cell(&self, room: i32) -> i32 {
        (room - LEFT - RIGHT) / self.size as i32
    }

    fn notes(&self, room: i32) -> Vec<String> {
        let notes = self.legend.iter().filter(|(sample, _)| sample.is_none());
        notes.flat_map(|(_, note)| NOTE.wrap(note, room - LEFT)).collect()
    }

    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let room = frame::width(area);
        let cell = self.cell(room);
        let side = cell * self.size as i32;
        let axis = self.axis();
        let corner = |index: usize| (LEFT + (index % self.size) as i32 * cell, TOP + (index / self.size) as i32 * cell);
        for (index, tile) in self.tiles.iter().enumerate() {
            let (x, y) = corner(index);
            self.draw_tile(area, tile, (x, y), cell, &axis)?;
            // A small finish is hard to find, so its row and its column are pointed out at the edges.
            if matches!(tile, Tile::Finish) && cell < SMALL_CELL {
                let (across, down) = (x + cell / 2, y + cell / 2);
                let (right, bottom) = (LEFT + side + 10, TOP + side + 10);
                area.draw(&Polygon::new([(right, down), (right + 70, down - 50), (right + 70, down + 50)], FINISH))?;
                area.draw(&Polygon::new(
                    [(across, bottom), (across - 50, bottom + 70), (across + 50, bottom + 70)],
                    FINISH,
                ))?;
            }
        }
        self.draw_numbers(area, cell)?;

        let bar_top = TOP + side + GAP;
        let bar_area = area.clone().shrink((0, bar_top), (room, BAR + FOOTER));
        let axes = frame::draw_axes(&bar_area, axis.clone(), &FittedAxis::rows(1), [LEFT, room - LEFT - side])?;
        let bar = axes.plotting_area().strip_coord_spec();
        let edge = |shade: i32| frame::width(&bar) * shade / (SHADES + 1);
        for shade in 0..=SHADES {
            let right = edge((shade + 2).min(SHADES + 1));
            bar.draw(&Rectangle::new([(edge(shade), 0), (right, BAR)], self.colour(shade).filled()))?;
        }
        self.draw_legend(area, bar_top + BAR + FOOTER + GAP, &axis)
    }

    fn axis(&self) -> FittedAxis {
        let value = |tile: &Tile| if let Tile::Shaded { value, .. } = tile { Some(*value) } else { None };
        let values = self.tiles.iter().filter_map(value);
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        if self.is_signed {
            // Differences that would be written as 0.0 are not to fill the ramp.
            let reach = (-low).max(high).max(self.least_span / 2.0).max(0.1);
            return FittedAxis::new(&Axis::new(&self.label, Scale::Linear), [-reach, reach], &[]);
        }
        let padding = (self.least_span - (high - low)).max(0.0) / 2.0;
        FittedAxis::new(&Axis::new(&self.label, Scale::Auto), [(low - padding).max(low / 2.0), high + padding], &[])
    }

    fn colour(&self, shade: i32) -> RGBColor {
        let ramp: &[[u8; 3]] = if self.is_signed { &SIGNED_RAMP } else { &RAMP };
        let along = f64::from(shade.clamp(0, SHADES)) / f64::from(SHADES) * (ramp.len() - 1) as f64;
        let step = (along as usize).min(ramp.len() - 2);
        let level = |channel: usize| {
            let [from, to] = [ramp[step][channel], ramp[step + 1][channel]].map(f64::from);
            (from + (to - from) * (along - step as f64)).round() as u8
        };
        RGBColor(level(0), level(1), level(2))
    }

    fn draw_tile<B: DrawingBackend>(
        &self,
        area: &Area<B>,
        tile: &Tile,
        (x, y): (i32, i32),
        cell: i32,
        axis: &FittedAxis,
    ) -> Drawn<B> {
        // Small cells overlap, since smoothed edges would leave uneven seams. Large ones get a line between them.
        let reach = if cell < SMALL_CELL { cell + 3 } else { cell - 10 };
        let fill = |colour: RGBColor| area.draw(&Rectangle::new([(x, y), (x + reach, y + reach)], colour.filled()));
        let centre = (x + reach / 2, y + reach / 2);
        match tile {
            Tile::Block => fill(BLOCK),
            Tile::Finish => {
                let radius = if cell < SMALL_CELL { cell / 2 } else { cell * 3 / 10 };
                let rings = [(100, FINISH), (68, BACKGROUND), (36, FINISH)];
                let ring =
                    |(percent, colour): (i32, RGBColor)| Circle::new(centre, radius * percent / 100, colour.filled());
                fill(BACKGROUND)?;
                rings.into_iter().try_for_each(|each| area.draw(&ring(each)))
            }
            Tile::Sample(mark) => mark.draw(area, centre, 55),
            Tile::Shaded { value, text, mark } => {
                fill(self.colour(axis.map(value, (0, SHADES))))?;
                let (mark_at, radius) = if text.is_empty() {
                    // Black marks are the heavier, and a crowd of them would hide the shades.
                    (centre, cell * if mark.is_some_and(|mark| mark.is_filled) { 18 } else { 28 } / 100)
                } else {
                    ((centre.0, y + cell * 70 / 100), (cell * 18 / 100).min(90))
                };
                let font = Font { size: (cell * 35 / 100).min(170), anchor: HPos::Center, ..NAME };
                let text_y = if mark.is_some() { y + cell * 30 / 100 } else { centre.1 };
                frame::write(area, text, font, (centre.0, text_y), cell * 88 / 100)?;
                mark.map_or(Ok(()), |mark| mark.draw(area, mark_at, radius))
            }
        }
    }

    fn draw_numbers<B: DrawingBackend>(&self, area: &Area<B>, cell: i32) -> Drawn<B> {
        let stride = [1, 2].into_iter().find(|stride| stride * cell >= 250).unwrap_or(5);
        for number in (stride..=self.size as i32).step_by(stride as usize) {
            let middle = number * cell - cell / 2;
            let text = number.to_string();
            frame::write(area, &text, Font { anchor: HPos::Center, ..NOTE }, (LEFT + middle, TOP - 90), LEFT)?;
            frame::write(area, &text, Font { anchor: HPos::Right, ..NOTE }, (LEFT - 40, TOP + middle), LEFT)?;
        }
        Ok(())
    }

    fn draw_legend<B: DrawingBackend>(&self, area: &Area<B>, top: i32, axis: &FittedAxis) -> Drawn<B> {
        const SAMPLE: i32 = 130;
        let room = frame::width(area);
        let column = (room - LEFT) / LEGEND_COLUMNS;
        let samples = self.legend.iter().filter_map(|(sample, name)| Some((sample.as_ref()?, name)));
        let mut y = top;
        for (place, (sample, name)) in (0..).zip(samples) {
            let x = LEFT + place % LEGEND_COLUMNS * column;
            y = top + place / LEGEND_COLUMNS * LEGEND_LINE;
            self.draw_tile(area, sample, (x, y), SAMPLE, axis)?;
            frame::write(area, name, NAME, (x + SAMPLE + 70, y + SAMPLE / 2), column - SAMPLE - 70)?;
        }
        for note in self.notes(room) {
            y += LEGEND_LINE;
            frame::write(area, &note, NOTE, (LEFT, y + SAMPLE / 2), room - LEFT)?;
        }
        Ok(())
    }
}

impl Mark {
    fn draw<B: DrawingBackend>(self, area: &Area<B>, (x, y): (i32, i32), radius: i32) -> Drawn<B> {
        let [first, second] = self.symbols;
        if first == second {
            return self.draw_symbol(area, first, (x, y), radius);
        }
        let radius = radius * 8 / 10;
        let apart = radius * 12 / 10;
        self.draw_symbol(area, first, (x - apart, y), radius)?;
        self.draw_symbol(area, second, (x + apart, y), radius)
    }

    /// A white symbol is drawn on a slightly larger black one, which outlines it.
    fn draw_symbol<B: DrawingBackend>(
        self,
        area: &Area<B>,
        symbol: Symbol,
        (x, y): (i32, i32),
        radius: i32,
    ) -> Drawn<B> {
        let draw = |radius: i32, colour: RGBColor| match symbol {
            Symbol::Diamond => {
                let tip = radius * 115 / 100;
                area.draw(&Polygon::new([(x, y - tip), (x + tip, y), (x, y + tip), (x - tip, y)], colour))
            }
            Symbol::Square => {
                let half = radius * 85 / 100;
                area.draw(&Rectangle::new([(x - half, y - half), (x + half, y + half)], colour.filled()))
            }
            Symbol::Disc => area.draw(&Circle::new((x, y), radius, colour.filled())),
        };
        draw(radius, TEXT)?;
        if self.is_filled { Ok(()) } else { draw(radius - (radius / 5).max(4), BACKGROUND) }
    }
}
