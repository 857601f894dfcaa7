//! Printing, as text for a person or as JSON lines for a program.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

/// The result of a command that makes one file.
#[derive(Serialize)]
pub struct Written<'a> {
    pub path: &'a Path,
}

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` as one line of JSON, or else the text.
    pub fn item(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let line = if self.json { serde_json::to_string(value)? } else { harmless(&text()) };
        Ok(writeln!(std::io::stdout(), "{line}")?)
    }

    /// A line that only a person needs.
    pub fn text(&self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { self.item(&(), || text.to_owned()) }
    }

    pub fn error(&self, error: &anyhow::Error) {
        eprintln!("understudy: {}", harmless(&format!("{error:#}")));
    }
}

/// Other people's text must not drive the terminal.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}")
}

pub fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string()
}
