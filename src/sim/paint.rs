//! Shapes to pixels.

use std::sync::Arc;

use image::imageops::{FilterType, resize};

use super::font::Font;
use crate::domain::text::is_emoji;
use crate::system::frame::{Colour, Frame, channels, colour};
use crate::system::geometry::{Point, Rect};

#[derive(Debug, Clone)]
pub enum Shape {
    Box {
        radius: i32,
        colour: Colour,
    },
    Outline {
        radius: i32,
        thickness: i32,
        colour: Colour,
    },
    /// A triangle that points left or right.
    Tail {
        left: bool,
        colour: Colour,
    },
    /// One line, centred vertically in its rectangle.
    Text {
        text: String,
        size: i32,
        colour: Colour,
    },
    /// Something like a photograph.
    Picture {
        seed: u64,
        radius: i32,
    },
    /// A real picture, scaled to its rectangle.
    Photo {
        picture: Arc<Frame>,
        radius: i32,
    },
}

#[derive(Debug, Clone)]
pub struct Placed {
    pub shape: Shape,
    pub rect: Rect,
    pub clip: Rect,
}

pub fn paint(bounds: Rect, shapes: &[Placed], font: &Font) -> Frame {
    let mut frame = Frame::filled(bounds.width(), bounds.height(), 0);
    for Placed { shape, rect, clip } in shapes {
        let mut brush = Brush { frame: &mut frame, clip: *clip };
        match shape {
            Shape::Box { radius, colour } => {
                brush.frame.fill(rect.inset(0, *radius).intersect(*clip), *colour);
                for band in
                    [rect.with_rows(rect.top, rect.top + radius), rect.with_rows(rect.bottom - radius, rect.bottom)]
                {
                    brush.each(band, |x, y| (*colour, rounded(*rect, *radius, x, y)));
                }
            }
            Shape::Outline { radius, thickness, colour } => {
                let inner = rect.inset(*thickness, *thickness);
                brush.each(*rect, |x, y| {
                    (*colour, rounded(*rect, *radius, x, y) - rounded(inner, (radius - thickness).max(0), x, y))
                });
            }
            Shape::Tail { left, colour } => brush.each(*rect, |x, y| {
                let from_base = if *left { rect.right - 1 - x } else { x - rect.left };
                (
                    *colour,
                    (rect.width() - from_base) as f32
                        - ((y - rect.top) as f32 + 0.5 - rect.height() as f32 / 2.0).abs(),
                )
            }),
            Shape::Picture { seed, radius } => {
                let mut random = fastrand::Rng::with_seed(*seed);
                let waves: [[f32; 3]; 3] =
                    std::array::from_fn(|_| [random.f32() * 7.0, random.f32() * 7.0, random.f32() * 6.3]);
                brush.each(*rect, |x, y| {
                    let (u, v) =
                        ((x - rect.left) as f32 / rect.width() as f32, (y - rect.top) as f32 / rect.height() as f32);
                    (
                        colour(waves.map(|[a, b, phase]| (140.0 + 90.0 * (a * u + b * v + phase).sin()) as u8)),
                        rounded(*rect, *radius, x, y),
                    )
                });
            }
            Shape::Photo { picture, radius } => {
                let size = (rect.width() as u32, rect.height() as u32);
                let mut scaled = picture.to_image();
                if scaled.dimensions() != size {
                    scaled = resize(&scaled, size.0, size.1, FilterType::Triangle);
                }
                brush.each(*rect, |x, y| {
                    let pixel = scaled.get_pixel((x - rect.left) as u32, (y - rect.top) as u32);
                    (colour(pixel.0), rounded(*rect, *radius, x, y))
                });
            }
            Shape::Text { text, size, colour } => brush.write(*rect, text, *size, *colour, font),
        }
    }
    frame
}

struct Brush<'a> {
    frame: &'a mut Frame,
    clip: Rect,
}

impl Brush<'_> {
    fn plot(&mut self, x: i32, y: i32, ink: Colour, cover: f32) {
        if cover > 0.0 && self.clip.contains(Point { x, y }) {
            let (below, ink) = (channels(self.frame.at(x, y)), channels(ink));
            let mix = |index: usize| {
                (f32::from(below[index]) + (f32::from(ink[index]) - f32::from(below[index])) * cover.min(1.0)).round()
                    as u8
            };
            self.frame.set(x, y, colour(std::array::from_fn(mix)));
        }
    }

    fn each(&mut self, rect: Rect, ink_at: impl Fn(i32, i32) -> (Colour, f32)) {
        let rect = rect.intersect(self.clip);
        for y in rect.top..rect.bottom {
            for x in rect.left..rect.right {
                let (ink, cover) = ink_at(x, y);
                self.plot(x, y, ink, cover);
            }
        }
    }

    fn write(&mut self, rect: Rect, text: &str, size: i32, ink: Colour, font: &Font) {
        let (mut x, middle) = (rect.left as f32, rect.centre().y);
        for c in text.chars() {
            if is_emoji(c) {
                let face = Rect::sized(x as i32 + size / 8, middle - size / 2, size, size);
                self.each(face, |x, y| (0xFFC83D, rounded(face, size / 2, x, y)));
            } else {
                // Desktops darken thin strokes a little, as this curve does.
                font.draw(c, size, x, middle + size * 38 / 100, |x, y, cover| self.plot(x, y, ink, cover.powf(0.8)));
            }
            x += font.advance(c, size);
        }
    }
}

/// How much of a pixel a rounded rectangle covers.
fn rounded(rect: Rect, radius: i32, x: i32, y: i32) -> f32 {
    let beyond = |position: i32, low: i32, high: i32| {
        ((low + radius - position) as f32 - 0.5).max((position - high + radius) as f32 + 0.5).max(0.0)
    };
    match (beyond(x, rect.left, rect.right), beyond(y, rect.top, rect.bottom)) {
        _ if !rect.contains(Point { x, y }) => 0.0,
        (0.0, _) | (_, 0.0) => 1.0,
        (dx, dy) => (radius as f32 + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0),
    }
}
