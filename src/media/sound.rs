//! A voice message's file, checked and in a format that a transcription server takes.

use std::fs::File;
use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use lofty::config::ParseOptions;
use lofty::file::AudioFile;
use lofty::probe::Probe;

use super::convert::Workshop;
use super::rationed::Rationed;
use super::source::{Container, Format, Source};
use crate::domain::media::{MAX_BYTES, Unopened};

const LONGEST: Duration = Duration::from_secs(30 * 60);
/// What converters are asked for: 16 kHz, 16 bits and one channel, as speech models take it.
const BYTES_PER_SECOND: u64 = 32_000;

pub struct Clip {
    pub bytes: Vec<u8>,
    /// Servers go by a file's name.
    pub extension: &'static str,
    pub mime: &'static str,
}

impl Clip {
    /// A converter's files are made inside `scratch`, and removed again. It blocks.
    pub fn open(source: &Path, scratch: &Path) -> Result<Self, Unopened> {
        let Source { mut file, format: Format::Sound(container) } = Source::open(source)? else {
            return Err(Unopened::UnknownFormat);
        };
        let stated = stated_length(&file);
        if stated.is_some_and(|length| length > LONGEST) {
            return Err(Unopened::TooManySeconds);
        }
        let Container { extension, mime } = container;
        // Whatever the format, only decoding shows the true length, and silence, for which a model invents words.
        match (decoded(&file, extension, scratch), mime) {
            (Ok(wav), _) if is_silent(&wav) => Err(Unopened::NoSpeech),
            (Ok(wav), None) => Ok(Self::wav(wav)),
            (Err(cause), None) | (Err(cause @ Unopened::TooManySeconds), _) => Err(cause),
            // The header of every other format can be read here, unless it is damaged.
            (Err(cause), _) if stated.is_none() && extension != "webm" => Err(cause),
            // The server may well know a format that the converters here do not.
            (_, Some(mime)) => {
                let mut bytes = Vec::new();
                file.rewind()
                    .and_then(|()| file.take(MAX_BYTES).read_to_end(&mut bytes))
                    .map_err(|_| Unopened::Damaged)?;
                Ok(Self { bytes, extension, mime })
            }
        }
    }

    fn wav(bytes: Vec<u8>) -> Self {
        Self { bytes, extension: "wav", mime: "audio/wav" }
    }

    /// A second of nothing, to try a server with.
    pub fn silence() -> Self {
        let (length, rate) = (BYTES_PER_SECOND as u32, BYTES_PER_SECOND as u32 / 2);
        // Its size; PCM with one channel; samples and bytes a second; two bytes a sample, of 16 bits.
        let format = [16, 0x1_0001, rate, length, 0x10_0002].map(u32::to_le_bytes).concat();
        let (whole, data) = ((length + 36).to_le_bytes(), length.to_le_bytes());
        let samples = vec![0; length as usize];
        Self::wav([&b"RIFF"[..], &whole, b"WAVEfmt\x20", &format, b"data", &data, &samples].concat())
    }
}

pub fn stated_length(file: &File) -> Option<Duration> {
    let mut reader = Rationed::new(file);
    let probe = Probe::new(&mut reader).options(ParseOptions::new().read_tags(false).read_cover_art(false));
    let read = || Some(probe.guess_file_type().ok()?.read().ok()?.properties().duration());
    // A file that crashes the parser would do so at every try.
    let length = catch_unwind(AssertUnwindSafe(read)).ok()?;
    // The parser takes a refused read for the end of the file.
    length.filter(|_| !reader.is_spent())
}

fn decoded(file: &File, extension: &str, scratch: &Path) -> Result<Vec<u8>, Unopened> {
    let name = format!("in.{extension}");
    let workshop = Workshop::with_copy(file, &name, scratch)?;
    let afconvert = vec!["afconvert", "-f", "WAVE", "-d", "LEI16@16000", "-c", "1", &name, "out.wav"];
    // With the format named, no file can pass for a playlist that names others.
    let mut ffmpeg = vec!["ffmpeg", "-nostdin", "-y", "-v", "error", "-f", extension, "-i", &name];
    ffmpeg.extend(["-vn", "-map_metadata", "-1", "-ar", "16000", "-ac", "1", "-c:a", "pcm_s16le", "out.wav"]);
    let made = workshop.path("out.wav");
    let is_too_long = || made.metadata().is_ok_and(|made| made.len() / BYTES_PER_SECOND > LONGEST.as_secs());
    workshop.run(&[afconvert, ffmpeg], || is_too_long().then_some(Unopened::TooManySeconds))?;
    std::fs::read(&made).map_err(|_| Unopened::Damaged)
}

/// Whether no twentieth of a second is louder than a quiet room, at about 56 dB below full scale.
pub fn is_silent(wav: &[u8]) -> bool {
    const QUIET: i64 = 50;
    let Some(start) = wav.windows(4).position(|name| name == b"data") else { return false };
    let samples = wav.get(start + 8..).unwrap_or_default().as_chunks::<2>().0;
    samples.chunks(BYTES_PER_SECOND as usize / 2 / 20).all(|moment| {
        let energy: i64 = moment.iter().map(|sample| i64::from(i16::from_le_bytes(*sample)).pow(2)).sum();
        energy < QUIET.pow(2) * moment.len() as i64
    })
}
