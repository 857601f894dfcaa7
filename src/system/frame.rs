//! A picture of a window.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::geometry::Rect;

/// Of a window, which is held whole: more than an 8K display has. Pictures that people send have their own limit.
const MAX_PIXELS: u64 = 40_000_000;

/// `0x00RRGGBB`, which is also the memory order of X11 and Core Graphics captures.
pub type Colour = u32;

pub fn channels(colour: Colour) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

pub fn colour([red, green, blue]: [u8; 3]) -> Colour {
    u32::from_be_bytes([0, red, green, blue])
}

#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    width: i32,
    height: i32,
    pixels: Vec<Colour>,
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Frame({}x{})", self.width, self.height)
    }
}

impl Frame {
    pub fn filled(width: i32, height: i32, colour: Colour) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        Self { width, height, pixels: vec![colour; (width * height) as usize] }
    }

    /// A size with no pixels, for a simulation whose reader looks at none.
    pub fn hollow(bounds: Rect) -> Self {
        Self { width: bounds.width(), height: bounds.height(), pixels: Vec::new() }
    }

    /// From rows of blue, green, red and one ignored byte, each row `stride` bytes long.
    pub fn from_bgra(width: usize, height: usize, stride: usize, bytes: &[u8]) -> Result<Self> {
        check_size(width as u64, height as u64)?;
        ensure!(
            stride >= width * 4 && bytes.len() >= stride * (height - 1) + width * 4,
            "the capture is shorter than its size of {width}x{height}"
        );
        let mut pixels = Vec::with_capacity(width * height);
        for row in bytes.chunks(stride).take(height) {
            let row = row[..width * 4].as_chunks::<4>().0;
            pixels.extend(row.iter().map(|bgra| u32::from_le_bytes(*bgra) & 0xFF_FFFF));
        }
        Ok(Self { width: width as i32, height: height as i32, pixels })
    }

    pub fn from_image(image: &image::RgbImage) -> Result<Self> {
        check_size(image.width().into(), image.height().into())?;
        let pixels = image.pixels().map(|pixel| colour(pixel.0)).collect();
        Ok(Self { width: image.width() as i32, height: image.height() as i32, pixels })
    }

    pub fn to_image(&self) -> image::RgbImage {
        image::RgbImage::from_fn(self.width as u32, self.height as u32, |x, y| {
            image::Rgb(channels(self.at(x as i32, y as i32)))
        })
    }

    /// Decodes a PNG, JPEG, GIF or WebP file, whatever its name says.
    pub fn open(path: &Path) -> Result<Self> {
        let reader = || {
            image::ImageReader::open(path)
                .and_then(image::ImageReader::with_guessed_format)
                .with_context(|| format!("cannot open {}", path.display()))
        };
        let no_picture = || format!("{} is not a readable picture (PNG, JPEG, GIF or WebP)", path.display());
        let (width, height) = reader()?.into_dimensions().with_context(no_picture)?;
        check_size(width.into(), height.into()).with_context(|| path.display().to_string())?;
        Self::from_image(&reader()?.decode().with_context(no_picture)?.into_rgb8())
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        self.to_image()
            .save_with_format(path, image::ImageFormat::Png)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        self.to_image().write_to(&mut bytes, image::ImageFormat::Png)?;
        Ok(bytes.into_inner())
    }

    pub fn part(&self, rect: Rect) -> Self {
        let rect = rect.intersect(self.bounds());
        let mut part = Self::filled(rect.width(), rect.height(), 0);
        for y in 0..rect.height() {
            (0..rect.width()).for_each(|x| part.set(x, y, self.at(rect.left + x, rect.top + y)));
        }
        part
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    pub fn pixels(&self) -> &[Colour] {
        &self.pixels
    }

    /// The nearest pixel, for a position outside the frame.
    pub fn at(&self, x: i32, y: i32) -> Colour {
        let (x, y) = (x.clamp(0, self.width - 1), y.clamp(0, self.height - 1));
        self.pixels[(y * self.width + x) as usize]
    }

    pub fn set(&mut self, x: i32, y: i32, colour: Colour) {
        if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            self.pixels[(y * self.width + x) as usize] = colour;
        }
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        let rect = rect.intersect(self.bounds());
        if rect.is_empty() {
            return;
        }
        for y in rect.top..rect.bottom {
            let start = (y * self.width + rect.left) as usize;
            self.pixels[start..start + rect.width() as usize].fill(colour);
        }
    }

    pub fn outline(&mut self, rect: Rect, thickness: i32, colour: Colour) {
        self.fill(rect.with_rows(rect.top, rect.top + thickness), colour);
        self.fill(rect.with_rows(rect.bottom - thickness, rect.bottom), colour);
        self.fill(rect.with_columns(rect.left, rect.left + thickness), colour);
        self.fill(rect.with_columns(rect.right - thickness, rect.right), colour);
    }

    /// Equal for equal pictures.
    pub fn digest(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128_with_seed(bytemuck::cast_slice(&self.pixels), self.width as u64)
    }
}

fn check_size(width: u64, height: u64) -> Result<()> {
    ensure!(width > 0 && height > 0, "the picture is empty");
    ensure!(
        width * height <= MAX_PIXELS,
        "the picture has {width}x{height} pixels, over the limit of {MAX_PIXELS} in all"
    );
    Ok(())
}
