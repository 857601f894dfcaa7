//! Which routes the owner has set.

use serde::Deserialize;

use crate::domain::push::RouteKind;

/// The `[alerts]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The owner's own handle.
    pub imessage: Option<String>,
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
        };
        target.as_deref().map(str::trim).filter(|target| !target.is_empty())
    }

    pub fn routes(&self) -> Vec<RouteKind> {
        RouteKind::ALL.iter().copied().filter(|kind| self.target(*kind).is_some()).collect()
    }
}
