//! Writes a picture as a PDF. Its letters are outlines, so the file needs no font.

use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Pdf, Rect, Ref};

use super::shapes::{Picture, Shape};

/// CSS has 96 pixels to the inch, and PDF 72 points.
const POINTS_PER_PIXEL: f32 = 0.75;

pub(super) fn encode(picture: &Picture) -> Vec<u8> {
    let [width, height] = [picture.pixels.0, picture.pixels.1].map(|side| side as f32 * POINTS_PER_PIXEL);
    let mut content = Content::new();
    content.transform([POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height]);
    content.set_line_join(LineJoinStyle::RoundJoin);
    for shape in &picture.shapes {
        draw(&mut content, shape);
    }
    let mut pdf = Pdf::new();
    let [catalog, pages, page, stream] = [1, 2, 3, 4].map(Ref::new);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    pdf.page(page).parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(stream).resources().finish();
    pdf.stream(stream, &miniz_oxide::deflate::compress_to_vec_zlib(&content.finish(), 6)).filter(Filter::FlateDecode);
    pdf.finish()
}

fn draw(content: &mut Content, shape: &Shape) {
    let [red, green, blue] = shape.colour.map(|level| f32::from(level) / 255.0);
    match shape.stroke {
        Some(width) => content.set_stroke_rgb(red, green, blue).set_line_width(width),
        None => content.set_fill_rgb(red, green, blue),
    };
    let mut pen = None;
    for &[from, first, second, to] in &shape.curves {
        if pen.replace(to) != Some(from) {
            content.move_to(from[0], from[1]);
        }
        if [first, second] == [from, to] {
            content.line_to(to[0], to[1]);
        } else {
            content.cubic_to(first[0], first[1], second[0], second[1], to[0], to[1]);
        }
    }
    if shape.stroke.is_some() {
        content.stroke()
    } else {
        content.fill_nonzero()
    };
}
