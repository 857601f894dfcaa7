//! The channel's name and settings.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::handle::Region;
use crate::domain::words::Period;

pub const NAME: &str = "imessage";

/// The `[imessage]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    pub db: PathBuf,
    pub osascript: PathBuf,
    pub region: Option<Region>,
    pub send_timeout: Period,
    /// How long our new row gets to appear.
    pub read_back: Period,
}

impl Settings {
    /// Where Messages keeps its files.
    pub fn folder(&self) -> &Path {
        self.db.parent().unwrap_or(&self.db)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            db: "~/Library/Messages/chat.db".into(),
            osascript: "/usr/bin/osascript".into(),
            region: None,
            send_timeout: Period::seconds(20),
            read_back: Period::seconds(8),
        }
    }
}
