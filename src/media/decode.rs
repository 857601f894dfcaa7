//! From a picture's file to upright pixels of a workable number, in bounded memory.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};

use super::convert::Workshop;
use super::jpeg::Jpeg;
use super::rationed::Rationed;
use super::source::{Format, Source};
use crate::domain::media::Unopened;

/// More than a 200-megapixel phone takes.
const MAX_PIXELS: u64 = 250_000_000;
/// What a decoder may hold, for a format that cannot be scaled down as it is read.
const MAX_DECODED_BYTES: u64 = 310_000_000;

/// A picture's width and height, which are within the limit.
#[derive(Debug, Clone, Copy)]
struct Size(u32, u32);

impl Size {
    fn checked(width: u64, height: u64) -> Result<Self, Unopened> {
        match width.saturating_mul(height) {
            0 => Err(Unopened::Damaged),
            pixels if pixels > MAX_PIXELS => Err(Unopened::TooManyPixels),
            _ => Ok(Self(width as u32, height as u32)),
        }
    }

    fn pixels(self) -> u64 {
        u64::from(self.0) * u64::from(self.1)
    }

    /// Halved for as long as its text stays legible, so a long screenshot keeps its width.
    fn workable(self) -> Self {
        const LEAST_LONG_SIDE: u32 = 2000;
        const LEAST_SHORT_SIDE: u32 = 1000;
        const MOST_PIXELS: u64 = 24_000_000;
        let half = Self(self.0.div_ceil(2), self.1.div_ceil(2));
        let is_legible = half.0.max(half.1) >= LEAST_LONG_SIDE && half.0.min(half.1) >= LEAST_SHORT_SIDE;
        if is_legible || self.pixels() > MOST_PIXELS { half.workable() } else { self }
    }
}

/// The part of the work that waits its turn. By now the header has shown that the picture is within the limits.
pub type Decoding<'a> = Box<dyn FnOnce() -> Result<RgbImage, Unopened> + 'a>;

/// Reads only the header.
pub fn begin(source: Source, scratch: &Path) -> Result<Decoding<'_>, Unopened> {
    match source.format {
        Format::Jpeg => jpeg(source.file, true),
        Format::Raster(format) => raster(source.file, format),
        Format::Heif => heif(source.file, scratch),
        Format::Sound(_) => Err(Unopened::UnknownFormat),
    }
}

fn within_memory(bytes: u64) -> Result<(), Unopened> {
    if bytes > MAX_DECODED_BYTES { Err(Unopened::TooManyPixels) } else { Ok(()) }
}

fn jpeg(file: File, obeys_exif: bool) -> Result<Decoding<'static>, Unopened> {
    let jpeg = Jpeg::open(file)?;
    let size = Size::checked(jpeg.width().into(), jpeg.height().into())?;
    within_memory(size.pixels() * jpeg.bytes_held_per_pixel())?;
    Ok(Box::new(move || {
        let Size(width, height) = size.workable();
        let (image, orientation) = jpeg.decode(width, height)?;
        Ok(finished(image, size, orientation.filter(|_| obeys_exif)))
    }))
}

/// Of an animation, the first frame.
fn raster(file: File, format: ImageFormat) -> Result<Decoding<'static>, Unopened> {
    /// These decoders keep a frame of their own beside the one that they fill.
    const WITH_OWN_FRAME: u64 = 8;
    let unread = |error| match error {
        image::ImageError::Limits(_) => Unopened::TooManyPixels,
        _ => Unopened::Damaged,
    };
    let mut decoder = ImageReader::with_format(BufReader::new(file), format).into_decoder().map_err(unread)?;
    let (width, height) = decoder.dimensions();
    let size = Size::checked(width.into(), height.into())?;
    within_memory(if format == ImageFormat::Png { decoder.total_bytes() } else { size.pixels() * WITH_OWN_FRAME })?;
    Ok(Box::new(move || {
        let orientation = decoder.orientation().ok();
        Ok(finished(DynamicImage::from_decoder(decoder).map_err(unread)?, size, orientation))
    }))
}

fn heif(file: File, scratch: &Path) -> Result<Decoding<'_>, Unopened> {
    let stated = imagesize::reader_size(BufReader::new(Rationed::new(&file))).map_err(|_| Unopened::Damaged)?;
    let Size(width, height) = Size::checked(stated.width as u64, stated.height as u64)?.workable();
    Ok(Box::new(move || {
        let workshop = Workshop::with_copy(&file, "in.heic", scratch)?;
        let side = width.max(height).to_string();
        let sips = vec!["sips", "-s", "format", "jpeg", "-Z", &side, "in.heic", "-o", "out.jpg"];
        let used = workshop.run(&[sips, vec!["heif-convert", "-q", "92", "in.heic", "out.jpg"]], || None)?;
        // A file with several pictures gives numbered ones.
        let made = ["out.jpg", "out-1.jpg"].into_iter().find_map(|name| File::open(workshop.path(name)).ok());
        // libheif turns the pixels itself, and its older releases still pass on the tag that says to turn them.
        let is_by_sips = used == 0;
        jpeg(made.ok_or(Unopened::Damaged)?, is_by_sips)?()
    }))
}

fn finished(mut image: DynamicImage, whole: Size, orientation: Option<Orientation>) -> RgbImage {
    let Size(width, height) = whole.workable();
    if image.width() > width || image.height() > height {
        image = image.thumbnail_exact(width, height);
    }
    if image.has_alpha() {
        image = on_white(image);
    }
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    image.into_rgb8()
}

fn on_white(image: DynamicImage) -> DynamicImage {
    let mut image = image.into_rgba8();
    for [red, green, blue, alpha] in image.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < u8::MAX) {
        for channel in [red, green, blue] {
            *channel = u8::MAX - (u16::from(u8::MAX - *channel) * u16::from(*alpha) / 255) as u8;
        }
    }
    DynamicImage::from(image).into_rgb8().into()
}
