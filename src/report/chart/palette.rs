//! Colours and markers.

use plotters::style::RGBColor;

// report.css matches these five by their values, to replace them in dark mode.
pub(super) const BACKGROUND: RGBColor = RGBColor(0xff, 0xff, 0xff);
pub(super) const TEXT: RGBColor = RGBColor(0x1f, 0x23, 0x28);
pub(super) const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6e);
pub(super) const RULE: RGBColor = RGBColor(0x8c, 0x95, 0x9f);
pub(super) const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);

/// Six colours of Okabe and Ito and three of Paul Tol, all chosen for colour-blind readers, and a grey.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x77, 0x77, 0x77),
];

/// The colours of a stacked bar's parts. They differ in lightness, and from every policy's colour.
pub(super) const PARTS: [RGBColor; 4] =
    [RGBColor(0x36, 0x4b, 0x6b), RGBColor(0xa9, 0xbf, 0xdb), RGBColor(0x8a, 0x5a, 0x2b), RGBColor(0xe6, 0xcb, 0xa3)];

/// The colours of text on a dark part and on a light one.
pub(super) const ON_PARTS: [RGBColor; 2] = [RGBColor(0xfa, 0xfa, 0xfa), RGBColor(0x11, 0x11, 0x11)];

/// The corners of each marker but the disc, for a radius of 1.
const CORNERS: [&[[f64; 2]]; 4] = [
    &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    &[[0.0, -1.3], [1.2, 0.85], [-1.2, 0.85]],
    &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
    &[[0.0, 1.3], [1.2, -0.85], [-1.2, -0.85]],
];

/// The colour and marker of the series with this number. The first fifty are all different.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ink(pub usize);

impl Ink {
    pub fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    /// The marker's corners; a disc has none.
    pub fn corners(self) -> Option<&'static [[f64; 2]]> {
        let shape = (self.0 + self.0 / COLOURS.len()) % (CORNERS.len() + 1);
        shape.checked_sub(1).map(|shape| CORNERS[shape])
    }
}
