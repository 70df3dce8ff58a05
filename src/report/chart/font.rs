//! The compiled-in font: how wide a text is, and its pixels.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, Glyph, PxScale, ScaleFont, point};

/// Verdana is about as wide, so that an SVG keeps its layout where DejaVu is not installed.
pub(super) const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|bytes| FontRef::try_from_slice(bytes).expect("a valid font"))
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Font {
    /// The em.
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const fn regular(size: f64) -> Self {
        Self { size, bold: false }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { size: self.size * factor, ..self }
    }

    pub fn width(self, text: &str) -> f64 {
        self.set(text).1
    }

    /// The text and font that take no more than `room`: smaller first, then without the middle.
    pub fn fit(self, text: &str, room: f64) -> (String, Self) {
        let font = self.scaled((room / self.width(text)).clamp(0.65, 1.0));
        let letters: Vec<char> = text.chars().collect();
        let shortened = |kept: usize| match kept < letters.len() {
            true => {
                letters[..kept / 2].iter().chain(&['…']).chain(&letters[letters.len() - kept.div_ceil(2)..]).collect()
            }
            false => text.to_owned(),
        };
        let mut attempts = (0..=letters.len().min(200)).rev().map(shortened);
        (attempts.find(|attempt: &String| font.width(attempt) <= room + 0.5).unwrap_or_default(), font)
    }

    /// Breaks a text at spaces into lines that take no more than `room`, unless one word does.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ').filter(|_| !text.is_empty()) {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= room => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }

    /// Calls `cover` with each pixel, counted from the left end of the baseline, and how much of it is inked.
    pub fn rasterise(self, text: &str, mut cover: impl FnMut(i32, i32, f32)) {
        for outline in self.set(text).0.into_iter().filter_map(|glyph| self.face().outline_glyph(glyph)) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, share| cover(corner.x as i32 + x as i32, corner.y as i32 + y as i32, share));
        }
    }

    fn face(self) -> &'static FontRef<'static> {
        &FACES[usize::from(self.bold)]
    }

    /// The glyphs in their places, and their width. A character that the font lacks is set as its code.
    fn set(self, text: &str) -> (Vec<Glyph>, f64) {
        let face = self.face();
        let em = face.units_per_em().expect("the font states its em");
        let face = face.as_scaled(PxScale::from(self.size as f32 * face.height_unscaled() / em));
        let spelled = |c: char| if self.lacks(c) { format!("[U+{:04X}]", u32::from(c)) } else { c.to_string() };
        let (mut glyphs, mut caret) = (Vec::<Glyph>::new(), 0.0);
        for c in text.chars().map(spelled).collect::<String>().chars() {
            let glyph = face.scaled_glyph(c);
            caret += glyphs.last().map_or(0.0, |before| face.kern(before.id, glyph.id));
            let position = point(caret, 0.0);
            caret += face.h_advance(glyph.id);
            glyphs.push(Glyph { position, ..glyph });
        }
        (glyphs, caret.into())
    }

    pub fn lacks(self, c: char) -> bool {
        self.face().glyph_id(c).0 == 0
    }
}
