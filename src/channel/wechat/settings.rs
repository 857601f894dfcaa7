//! The `[wechat]` table.

use std::path::PathBuf;

use serde::Deserialize;

use crate::channel::window::{Labels, SendKey};
use crate::domain::words::Period;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    /// How long the owner must have been away before we touch the desktop.
    pub idle: Period,
    /// Lets read-only mode open unread chats, which marks them read.
    pub open_unread: bool,
    pub send_key: SendKey,
    /// The longest time between two looks at the list.
    pub sweep: Period,
    /// The same where no notification comes: with no readable notification store, or WeChat in front.
    pub poll: Period,
    /// How often every listed chat is looked for.
    pub locate: Period,
    /// Keeps the display from sleeping, and so from locking, while the daemon runs.
    pub keep_awake: bool,
    pub notifications: Option<PathBuf>,
    pub data_folder: Option<PathBuf>,
    /// Labels of menu entries, beside those that are known.
    pub menu: Labels,
    /// From `alerts.wechat`.
    #[serde(skip)]
    pub has_own_chat: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            idle: Period::seconds(30),
            open_unread: false,
            send_key: SendKey::Return,
            sweep: Period::seconds(60),
            poll: Period::seconds(2),
            locate: Period::seconds(12 * 3600),
            keep_awake: false,
            notifications: None,
            data_folder: None,
            menu: Labels::default(),
            has_own_chat: false,
        }
    }
}
