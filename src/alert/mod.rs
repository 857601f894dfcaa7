//! Reaching the owner when they are not at the terminal.

mod web;

use serde::{Deserialize, Serialize};

use crate::domain::notice::Notice;
use crate::domain::words::word_enum;
pub use web::Web;

word_enum! {
    pub enum RouteKind {
        SelfChat = "imessage",
        Ntfy = "ntfy",
        Bark = "bark",
        Webhook = "webhook",
    }
}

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

/// All of an alert that may leave the owner's own devices: ids and fixed words.
#[derive(Debug, Clone, Serialize)]
pub struct Outline {
    /// The same on every try, so that a receiver can drop a repeat.
    pub id: String,
    pub at: jiff::Timestamp,
    pub notice: Notice,
    pub person: Option<String>,
    pub turn: Option<i64>,
    pub task: Option<i64>,
    pub topic: Option<String>,
}

impl Outline {
    pub fn line(&self) -> String {
        let ids: Vec<String> = [
            self.person.clone(),
            self.turn.map(|turn| format!("turn {turn}")),
            self.task.map(|task| format!("task {task}")),
            self.topic.clone(),
        ]
        .into_iter()
        .flatten()
        .collect();
        let headline = self.notice.headline();
        if ids.is_empty() { headline.to_owned() } else { format!("{headline} ({})", ids.join(", ")) }
    }
}

pub struct Push {
    pub outline: Outline,
    /// The whole story, signed, for the self-chat alone. Its first line is no other alert's.
    pub private_text: String,
    /// An earlier try was cut off, and may have gone.
    pub interrupted: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Unpushed {
    #[error("{0}")]
    TryAgain(String),
    /// Another try could be a repeat.
    #[error("{0}")]
    Unknown(String),
}

pub trait Route: Send + Sync {
    /// `Ok` means that it was handed over, and not that anyone has read it.
    fn push(&self, push: &Push) -> Result<(), Unpushed>;
}
