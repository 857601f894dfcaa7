//! Opens what people send: pictures, the text in them, and voice messages. It knows no channel and no engine.

mod convert;
mod decode;
mod jpeg;
mod picture;
mod sound;
mod source;
mod text;
mod text_lines;
mod transcription;

pub use picture::Picture;
pub use transcription::Transcriber;
