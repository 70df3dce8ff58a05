//! The compiled-in font: how wide a text is, how to make it fit, and the outlines of its letters.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, OutlineCurve, Point};
use console::measure_text_width;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontDesc, FontStyle, RGBColor, TextStyle};
use unicode_normalization::UnicodeNormalization;

use super::palette::{MUTED, TEXT};
use super::system_fonts::{self, Face};

pub(super) const NAME: Font = Font { size: 130, bold: false, colour: TEXT, anchor: HPos::Left };
pub(super) const NOTE: Font = Font { size: 120, colour: MUTED, ..NAME };
/// Plotters gives a font's size as the height of a line, which is this many ems.
pub(super) const LINE_HEIGHT: f64 = 1.24;
/// Verdana is about as wide, so that an SVG keeps its layout where DejaVu is not installed.
const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|bytes| FontRef::try_from_slice(bytes).expect("a valid font"))
});

/// A cubic Bézier curve: its start, two control points and its end, each right and down from the origin.
pub(super) type Curve = [[f32; 2]; 4];

#[derive(Clone, Copy)]
pub(super) struct Font {
    /// The length of an em.
    pub size: i32,
    pub bold: bool,
    pub colour: RGBColor,
    pub anchor: HPos,
}

impl Font {
    pub fn style(self) -> TextStyle<'static> {
        let weight = if self.bold { FontStyle::Bold } else { FontStyle::Normal };
        let font = FontDesc::new(FAMILY.into(), f64::from(self.size) * LINE_HEIGHT, weight);
        font.color(&self.colour).pos(Pos::new(self.anchor, VPos::Center))
    }

    /// How far to lower a text to centre its capitals, since plotters centres the small letters.
    pub fn capitals_offset(self) -> i32 {
        self.size * 9 / 100
    }

    pub fn width(self, text: &str) -> i32 {
        (Line::new(text, self.bold).width * self.size as f32).ceil() as i32
    }

    pub fn widest<'a>(self, texts: impl Iterator<Item = &'a String>) -> i32 {
        texts.map(|text| self.width(text)).max().unwrap_or(0)
    }

    /// Makes a text no wider than `room`: first with a smaller font, and then by leaving out its middle.
    pub fn fit(self, text: &str, room: i32) -> (String, Self) {
        let size = (self.size * room / self.width(text).max(1)).clamp(self.size * 65 / 100, self.size);
        let font = Self { size, ..self };
        let letters: Vec<char> = text.nfc().collect();
        let shortened = |kept: usize| {
            letters[..kept / 2].iter().chain(&['…']).chain(&letters[letters.len() - kept.div_ceil(2)..]).collect()
        };
        let mut attempts = [text.to_owned()].into_iter().chain((0..letters.len().min(200)).rev().map(shortened));
        (attempts.find(|attempt| font.width(attempt) <= room + 5).unwrap_or_default(), font)
    }

    /// Breaks a text at spaces into lines that take no more than `room`, unless one word does.
    pub fn wrap(self, text: &str, room: i32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_terminator(' ') {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= room => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }
}

/// A text with each letter in its place. Lengths are in ems, from the left end of the baseline.
pub(super) struct Line {
    face: Face,
    letters: Vec<Letter>,
    pub width: f32,
}

struct Letter {
    character: char,
    left: f32,
    width: f32,
}

impl Line {
    /// A letter that the compiled-in font lacks takes a standard width, so that the layout is the same on any machine.
    pub fn new(text: &str, bold: bool) -> Self {
        let face = &FACES[usize::from(bold)];
        let mut line = Self { face, letters: Vec::new(), width: 0.0 };
        for character in text.nfc() {
            let id = face.glyph_id(character);
            if let Some(before) = line.letters.last() {
                line.width += face.kern_unscaled(face.glyph_id(before.character), id) / em(face);
            }
            let width = match id.0 {
                0 => [0.0, 0.7, 1.0][measure_text_width(&character.to_string()).min(2)],
                _ => face.h_advance_unscaled(id) / em(face),
            };
            line.letters.push(Letter { character, left: line.width, width });
            line.width += width;
        }
        line
    }

    /// The letters' outlines. A character that no font has is added to `lacking`, and drawn as its code in two rows.
    pub fn outlines(&self, lacking: &mut Vec<char>) -> Vec<Curve> {
        let mut curves = Vec::new();
        for &Letter { character, left, width } in &self.letters {
            let is_compiled_in = self.face.glyph_id(character).0 != 0;
            if let Some(face) = if is_compiled_in { Some(self.face) } else { system_fonts::face_with(character) } {
                let slack = width - face.h_advance_unscaled(face.glyph_id(character)) / em(face);
                curves.extend(outline(face, character, [left + slack / 2.0, 0.0], 1.0));
            } else if width > 0.0 {
                lacking.push(character);
                let code = format!("{:04X}", u32::from(character));
                let columns = code.len().div_ceil(2);
                let step = 0.85 * width / columns as f32;
                for (index, digit) in code.char_indices() {
                    let at = [left + step * (index % columns) as f32, [-0.4, 0.1][index / columns]];
                    curves.extend(outline(self.face, digit, at, 1.4 * step));
                }
            }
        }
        curves
    }
}

/// The outline of a character whose baseline starts at `[x, y]`, in a font of this `size`.
fn outline(face: Face, character: char, [x, y]: [f32; 2], size: f32) -> impl Iterator<Item = Curve> {
    let scale = size / em(face);
    let control =
        |end: Point, middle: Point| Point::from([end.x + 2.0 * middle.x, end.y + 2.0 * middle.y].map(|sum| sum / 3.0));
    face.outline(face.glyph_id(character)).into_iter().flat_map(|outline| outline.curves).map(move |curve| {
        let cubic = match curve {
            OutlineCurve::Line(from, to) => [from, from, to, to],
            OutlineCurve::Quad(from, middle, to) => [from, control(from, middle), control(to, middle), to],
            OutlineCurve::Cubic(from, first, second, to) => [from, first, second, to],
        };
        cubic.map(|point| [x + scale * point.x, y - scale * point.y])
    })
}

/// The length of an em in the font's own units.
fn em(face: Face) -> f32 {
    face.units_per_em().unwrap_or(face.height_unscaled())
}
