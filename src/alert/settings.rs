//! Which routes the owner has set.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::bark;
use crate::domain::push::RouteKind;

/// The `[alerts]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The owner's own handle.
    pub imessage: Option<String>,
    /// File Transfer.
    #[serde(default)]
    pub wechat: bool,
    /// The owner's chat with their bot.
    #[serde(default)]
    pub telegram: bool,
    /// Whether names and words go there too.
    #[serde(default)]
    pub telegram_text: bool,
    ntfy: Option<String>,
    bark: Option<String>,
    webhook: Option<String>,
}

impl Settings {
    /// The handle or address of a route that is set.
    pub fn target(&self, kind: RouteKind) -> Option<&str> {
        let target = match kind {
            RouteKind::SelfChat => &self.imessage,
            RouteKind::Ntfy => &self.ntfy,
            RouteKind::Bark => &self.bark,
            RouteKind::Webhook => &self.webhook,
            RouteKind::WeChat | RouteKind::Telegram | RouteKind::Desktop => &None,
        };
        target.as_deref().map(str::trim).filter(|target| !target.is_empty())
    }

    /// There is always one that notifies. WeChat does not, of one's own messages, nor can it say that it is down.
    pub fn routes(&self) -> Vec<RouteKind> {
        let mut set: Vec<RouteKind> =
            RouteKind::ALL.iter().copied().filter(|kind| self.target(*kind).is_some()).collect();
        set.extend(self.telegram.then_some(RouteKind::Telegram));
        if set.is_empty() {
            set.push(RouteKind::Desktop);
        }
        set.extend(self.wechat.then_some(RouteKind::WeChat));
        set
    }

    /// Cuts Bark's address down to what may be posted to.
    pub fn complete(&mut self) -> Result<()> {
        self.bark = self.target(RouteKind::Bark).map(bark::device_address).transpose().context("alerts.bark")?;
        Ok(())
    }
}
