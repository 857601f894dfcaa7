//! The owner's chat with themselves in a window, such as WeChat's File Transfer.

use serde::{Deserialize, Serialize};

use super::notice::{ChatProblem, Notice};

/// Written there by the owner, it says that this chat is theirs.
pub const PROOF: &str = "understudy";

/// What the owner must know of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    /// No alert goes there, and no command is taken.
    Unusable(ChatProblem),
    /// A new message could not be read beyond doubt.
    Misread,
    /// It is the same chat, but what is new in it could not be told.
    PlaceLost,
}

impl Trouble {
    pub fn notice(self) -> Notice {
        match self {
            Self::Unusable(_) => Notice::ChatProblem,
            Self::Misread | Self::PlaceLost => Notice::Answer,
        }
    }
}
