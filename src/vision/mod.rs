//! General pixel work and text recognition. It knows no app.

pub mod download;
pub mod emoji;
pub mod lines;
pub mod mask;
pub mod planes;
pub mod recognise;
pub mod texts;
