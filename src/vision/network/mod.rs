//! PP-OCRv6's small recogniser, laid out for speed on a processor.
//!
//! The file is pinned by its checksum, so its layers are written out here and only its weights are read. Unlike the
//! graph in the file, this keeps a pixel's channels side by side, multiplies in bytes and takes lines of any height.

mod arithmetic;
mod backbone;
mod dense;
mod head;
mod map;
mod weights;

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use image::GrayImage;

use self::backbone::Backbone;
use self::head::Head;
pub use self::head::Step;
use self::map::Map;
use self::weights::Weights;

pub struct Network {
    backbone: Backbone,
    head: Head,
}

impl Network {
    pub fn load(path: &Path) -> Result<Self> {
        let mut weights = Weights::open(path)?;
        Ok(Self { backbone: Backbone::take(&mut weights, Map::of(&strokes()))?, head: Head::take(weights)? })
    }

    /// One step for each eight columns of dark text on white.
    pub fn run(&self, line: &GrayImage) -> Result<Vec<Step>> {
        self.head.run(&self.backbone.run(Map::of(line))?)
    }
}

/// A line of made-up characters, each a few level and upright strokes.
fn strokes() -> GrayImage {
    const HEIGHT: u32 = 32;
    const CHARACTERS: u32 = 4;
    const STROKES: u32 = 3;
    const INSIDE: Range<u32> = 4..28;
    const THICKNESS: u32 = 2;
    let mut line = GrayImage::from_pixel(CHARACTERS * HEIGHT, HEIGHT, [u8::MAX].into());
    let mut random = fastrand::Rng::with_seed(0);
    for left in (0..CHARACTERS * STROKES).map(|stroke| stroke / STROKES * HEIGHT) {
        let (x, y) = (random.u32(INSIDE), random.u32(INSIDE));
        for (along, across) in INSIDE.flat_map(|along| (0..THICKNESS).map(move |across| (along, across))) {
            line.put_pixel(left + along, y + across, [0].into());
            line.put_pixel(left + x + across, along, [0].into());
        }
    }
    line
}
