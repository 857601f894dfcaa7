//! The daemon's answers to commands. One about a turn or a task is answered with its status instead.

use serde::{Deserialize, Serialize};

use crate::domain::away::Away;
use crate::domain::ids::ProposalId;
use crate::store::ProposalStatus;

/// Answers both `pause` and `resume`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Paused {
    /// `None` for everyone.
    pub person: Option<String>,
    /// Someone who is resumed stays paused while everyone is.
    pub paused: bool,
    /// When it ends by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<jiff::Timestamp>,
}

/// Answers both `away` and `back`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Absent {
    pub away: Option<Away>,
    /// The text named no end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_default: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reanchored {
    pub person: String,
    /// How many of their chats.
    pub reanchored: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Corrected {
    pub person: String,
    pub corrected: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Forgotten {
    pub person: String,
    pub forgotten: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decided {
    pub proposal: ProposalId,
    pub status: ProposalStatus,
}
