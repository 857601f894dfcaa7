//! PP-OCRv6's small recogniser, laid out for speed on a processor.
//!
//! The file is pinned by its checksum, so its layers are written out here and only its weights are read. Unlike the
//! graph in the file, this keeps a pixel's channels side by side, can multiply in bytes and takes lines of any height.

mod arithmetic;
mod backbone;
mod dense;
mod head;
mod map;
mod weights;

use std::path::Path;

use anyhow::Result;
use image::GrayImage;

use self::backbone::Backbone;
pub use self::dense::Precision;
use self::head::Head;
pub use self::head::Step;
use self::map::Map;
use self::weights::Weights;

pub struct Network {
    backbone: Backbone,
    head: Head,
}

impl Network {
    pub fn load(path: &Path, precision: Precision) -> Result<Self> {
        let mut weights = Weights::open(path)?;
        Ok(Self { backbone: Backbone::take(&mut weights, precision)?, head: Head::take(weights, precision)? })
    }

    /// One step for each eight columns of dark text on white.
    pub fn run(&self, line: &GrayImage) -> Result<Vec<Step>> {
        /// The network takes brightness from -1 to 1.
        const MID_GREY: f32 = 127.5;
        let values = line.iter().map(|value| f32::from(*value) / MID_GREY - 1.0).collect();
        let picture = Map { height: line.height() as usize, width: line.width() as usize, channels: 1, values };
        self.head.run(&self.backbone.run(picture)?)
    }
}
