//! Opens what people send: pictures, the text in them, and voice messages. It knows no channel and no engine.

mod convert;
mod decode;
mod jpeg;
mod picture;
mod rationed;
mod sound;
mod source;
mod text;
mod text_lines;
mod transcription;

pub use picture::Picture;
pub use text::CUT_SHORT;
pub use transcription::Transcriber;

/// For the fuzz targets.
#[cfg(feature = "internal")]
pub mod parsers {
    pub use super::decode::begin as begin_decoding;
    pub use super::sound::{is_silent, stated_length};
    pub use super::source::{Format, Source};
    pub use super::text_lines::find as find_lines;
}
