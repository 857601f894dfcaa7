//! A picture that somebody sent, as an agent may be given it.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;

use super::source::Source;
use super::{decode, text};
use crate::domain::media::Unopened;
use crate::vision::download;
use crate::vision::recognise::Recogniser;

/// Within these two, every provider takes a picture as it is.
const LONGEST_SIDE: u32 = 1568;
const MOST_BYTES: usize = 3_000_000;

/// Work that needs much memory is done for one picture at a time.
fn in_turn<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Upright, on white, and with nothing but its pixels. All its methods block.
pub struct Picture(DynamicImage);

impl Picture {
    /// A converter's files are made inside `scratch`, and removed again. A refusal waits for no other picture.
    pub fn open(source: &Path, scratch: &Path) -> Result<Self, Unopened> {
        let open = || in_turn(decode::begin(Source::open(source)?, scratch)?);
        // A file that crashes a decoder would do so at every try.
        let pixels = catch_unwind(AssertUnwindSafe(open)).unwrap_or(Err(Unopened::Damaged))?;
        Ok(Self(pixels.into()))
    }

    /// Writes a JPEG that only the owner can read.
    pub fn save(&self, target: &Path) -> Result<(), Unopened> {
        let write = || {
            let jpeg = in_turn(|| self.jpeg())?;
            let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(target)?;
            anyhow::Ok(file.write_all(&jpeg)?)
        };
        write().map_err(|_| Unopened::NotStored)
    }

    fn jpeg(&self) -> image::ImageResult<Vec<u8>> {
        let side = self.0.width().max(self.0.height()).min(LONGEST_SIDE);
        let small = self.0.resize(side, side, FilterType::CatmullRom);
        let mut bytes = Vec::new();
        // Only noise needs more than the first.
        for quality in [85, 60, 30] {
            bytes.clear();
            small.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality))?;
            if bytes.len() < MOST_BYTES {
                break;
            }
        }
        Ok(bytes)
    }

    /// The text in it, row by row, or nothing. The recogniser is loaded only if something looks like a line.
    pub fn text(&self, model_dir: Option<&Path>) -> anyhow::Result<String> {
        let load = || Recogniser::load(&download::find(model_dir)?);
        in_turn(|| text::read(self.0.to_luma8(), load))
    }
}
