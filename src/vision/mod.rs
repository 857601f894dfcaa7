//! General pixel work and text recognition. It knows no app.

pub mod download;
pub mod emoji;
pub mod grounds;
pub mod highlight;
pub mod lines;
mod looks;
pub mod mask;
pub mod median;
mod network;
pub mod noise;
pub mod planes;
pub mod profile;
pub mod recognise;
pub mod redact;
pub mod requests;
pub mod texts;
pub mod tone;
pub mod units;
