//! A file that somebody sent, and what its first bytes say that it is.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use image::ImageFormat;
use lofty::file::FileType;
use rustix::fs::{Mode, OFlags};

use crate::domain::media::{MAX_BYTES, Unopened};

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Jpeg,
    Heif,
    /// PNG, GIF or WebP.
    Raster(ImageFormat),
    Sound(Container),
}

#[derive(Debug, Clone, Copy)]
pub struct Container {
    /// It is also ffmpeg's name for the format.
    pub extension: &'static str,
    /// Only of those that a transcription server takes.
    pub mime: Option<&'static str>,
}

pub struct Source {
    /// At its start.
    pub file: File,
    pub format: Format,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Unopened> {
        const HEAD_BYTES: u64 = 64;
        // Opening a pipe would otherwise wait for its writer.
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(path, flags, Mode::empty()).map_err(|_| Unopened::Missing)?);
        let about = file.metadata().map_err(|_| Unopened::Missing)?;
        match about.len() {
            _ if !about.is_file() => return Err(Unopened::UnknownFormat),
            // A download begins as an empty file.
            0 => return Err(Unopened::Missing),
            length if length > MAX_BYTES => return Err(Unopened::TooManyBytes),
            _ => {}
        }
        let mut head = Vec::new();
        (&file).take(HEAD_BYTES).read_to_end(&mut head).and_then(|_| file.rewind()).map_err(|_| Unopened::Damaged)?;
        Ok(Self { file, format: format_of(&head).ok_or(Unopened::UnknownFormat)? })
    }
}

fn format_of(head: &[u8]) -> Option<Format> {
    let sound = |extension, mime| Some(Format::Sound(Container { extension, mime }));
    let brand = head.get(4..12).and_then(|field| field.strip_prefix(b"ftyp")).unwrap_or_default();
    match image::guess_format(head) {
        Ok(ImageFormat::Jpeg) => Some(Format::Jpeg),
        Ok(format @ (ImageFormat::Png | ImageFormat::Gif | ImageFormat::WebP)) => Some(Format::Raster(format)),
        _ if [b"hei", b"hev", b"mif", b"msf", b"avi"].iter().any(|start| brand.starts_with(*start)) => {
            Some(Format::Heif)
        }
        _ if brand.starts_with(b"3g") => sound("3gp", None),
        _ if head.starts_with(b"caff") => sound("caf", None),
        _ if head.starts_with(b"#!AMR") => sound("amr", None),
        _ if head.starts_with(b"\x1A\x45\xDF\xA3") => sound("webm", Some("audio/webm")),
        _ if head.starts_with(b"OggS") => sound("ogg", Some("audio/ogg")),
        _ if head.starts_with(b"ID3") => sound("mp3", Some("audio/mpeg")),
        _ => match FileType::from_buffer(head)? {
            FileType::Mpeg => sound("mp3", Some("audio/mpeg")),
            FileType::Mp4 => sound("m4a", Some("audio/mp4")),
            FileType::Wav => sound("wav", Some("audio/wav")),
            FileType::Flac => sound("flac", Some("audio/flac")),
            FileType::Aac => sound("aac", None),
            FileType::Aiff => sound("aiff", None),
            _ => None,
        },
    }
}
