//! JPEG, through a decoder that scales down as it reads, so that a camera's photo is never whole in memory.

use std::fs::File;
use std::io::BufReader;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, RgbImage};
use jpeg_decoder::{CodingProcess, Decoder, Error, ImageInfo, PixelFormat};

use crate::domain::media::Unopened;

pub struct Jpeg {
    decoder: Decoder<BufReader<File>>,
    info: ImageInfo,
}

impl Jpeg {
    /// Reads only the header.
    pub fn open(file: File) -> Result<Self, Unopened> {
        let mut decoder = Decoder::new(BufReader::new(file));
        decoder.read_info().map_err(cause)?;
        match decoder.info() {
            Some(info) if info.coding_process != CodingProcess::Lossless => Ok(Self { decoder, info }),
            _ => Err(Unopened::UnknownFormat),
        }
    }

    pub fn width(&self) -> u16 {
        self.info.width
    }

    pub fn height(&self) -> u16 {
        self.info.height
    }

    /// A progressive file's coefficients are all held until its last pass, and then copied for the decoder's threads.
    pub fn bytes_held_per_pixel(&self) -> u64 {
        let is_progressive = self.info.coding_process == CodingProcess::DctProgressive;
        if is_progressive { (2 * size_of::<i16>() * self.info.pixel_format.pixel_bytes()) as u64 } else { 0 }
    }

    /// At this size, or at the next larger one that the decoder can give.
    pub fn decode(mut self, width: u32, height: u32) -> Result<(DynamicImage, Option<Orientation>), Unopened> {
        let [width, height] = [width, height].map(|side| u16::try_from(side).unwrap_or(u16::MAX));
        let (width, height) = self.decoder.scale(width, height).map_err(cause)?;
        let (width, height) = (width.into(), height.into());
        let bytes = self.decoder.decode().map_err(cause)?;
        let image = match self.info.pixel_format {
            PixelFormat::L8 => GrayImage::from_raw(width, height, bytes).map(DynamicImage::from),
            PixelFormat::RGB24 => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
            PixelFormat::CMYK32 => RgbImage::from_raw(width, height, from_inks(&bytes)).map(DynamicImage::from),
            PixelFormat::L16 => None,
        };
        Ok((image.ok_or(Unopened::Damaged)?, self.decoder.exif_data().and_then(Orientation::from_exif_chunk)))
    }
}

fn from_inks(cmyk: &[u8]) -> Vec<u8> {
    let light = |ink: u8, black: u8| (u16::from(u8::MAX - ink) * u16::from(u8::MAX - black) / 255) as u8;
    cmyk.as_chunks::<4>().0.iter().flat_map(|&[c, m, y, black]| [c, m, y].map(|ink| light(ink, black))).collect()
}

fn cause(error: Error) -> Unopened {
    if matches!(error, Error::Unsupported(_)) { Unopened::UnknownFormat } else { Unopened::Damaged }
}
