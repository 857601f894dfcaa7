//! What the owner lets the agent know, and who may hear of it: notes, and the times at which the owner is busy.

pub mod audience;
pub mod busy;
pub mod front_matter;
pub mod index;
mod labels;
pub mod passages;
mod private;

use serde::{Deserialize, Serialize};

/// The part of a request that comes from notes and calendars.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    pub notes: Vec<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy: Option<Vec<busy::Span>>,
    /// `busy` is complete up to this local time, and says nothing of what follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy_known_until: Option<String>,
    /// This person would get `busy`, but a calendar cannot be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub busy_unknown: bool,
}

/// A note, or a passage of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: String,
    /// The file's path inside the folder of notes.
    pub source: String,
    /// When the file was last saved, in local time.
    #[serde(default)]
    pub saved: String,
}

/// A note or a calendar that is not in use. It holds no text of either, and no URL.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    Folder {
        why: String,
    },
    Note {
        source: String,
        why: String,
    },
    /// Beyond those that have an alert of their own.
    More {
        count: usize,
    },
    /// `number` is its place in the config's list, from 1.
    Calendar {
        number: usize,
        why: String,
    },
}
