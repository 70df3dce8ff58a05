//! Paints a picture as a PNG, with smooth edges.

use ab_glyph_rasterizer::{Rasterizer, point};

use super::font::Curve;
use super::shapes::{Picture, polygon};

pub(super) fn encode(picture: &Picture) -> Vec<u8> {
    let (width, height) = picture.pixels;
    let mut image = vec![[u8::MAX; 3]; (width * height) as usize];
    for shape in &picture.shapes {
        let curves = shape.stroke.map_or_else(|| shape.curves.clone(), |stroke| outline_of_line(&shape.curves, stroke));
        rasterise(&curves, |x, y, coverage| {
            if (0..width as i32).contains(&x) && (0..height as i32).contains(&y) {
                for (level, ink) in image[(y * width as i32 + x) as usize].iter_mut().zip(shape.colour) {
                    *level = (f32::from(*level) * (1.0 - coverage) + f32::from(ink) * coverage + 0.5) as u8;
                }
            }
        });
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Up);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image.as_flattened()));
    written.expect("writing to memory succeeds");
    bytes
}

/// The outline of a line of straight stretches: out along one side, and back along the other.
fn outline_of_line(stretches: &[Curve], width: f32) -> Vec<Curve> {
    let out = stretches.iter().map(|&[from, .., to]| [from, to]);
    let back = stretches.iter().rev().map(|&[from, .., to]| [to, from]);
    let corners = out.chain(back).flat_map(|[from, to]| {
        let across = [from[1] - to[1], to[0] - from[0]];
        let [dx, dy] = across.map(|side| side * width / 2.0 / across[0].hypot(across[1]));
        [from, to].map(|[x, y]| [x + dx, y + dy])
    });
    polygon(&Vec::from_iter(corners))
}

/// Calls `paint` with each pixel inside closed curves, and the share of it that they cover.
fn rasterise(curves: &[Curve], mut paint: impl FnMut(i32, i32, f32)) {
    let coordinates = |axis: usize| curves.as_flattened().iter().map(move |point| point[axis].floor() as i32);
    let [left, top] = [0, 1].map(|axis| coordinates(axis).min().unwrap_or(0) - 1);
    let [right, bottom] = [0, 1].map(|axis| coordinates(axis).max().unwrap_or(0) + 2);
    let mut rasterizer = Rasterizer::new((right - left) as usize, (bottom - top) as usize);
    for curve in curves {
        let [from, first, second, to] = curve.map(|[x, y]| point(x - left as f32, y - top as f32));
        rasterizer.draw_cubic(from, first, second, to);
    }
    rasterizer.for_each_pixel_2d(|x, y, coverage| {
        if coverage > 0.002 {
            paint(left + x as i32, top + y as i32, coverage.min(1.0));
        }
    });
}
