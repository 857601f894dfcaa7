//! The owner's chat with their bot: what goes there besides text, and how it comes back.

use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ids::AlertId;
use super::words::word_enum;

const PROMPT_MARK: &str = "✏️";

/// An alert as a bot shows it. The bot's chat lies on another's server, so names and words are the owner's choice.
#[derive(Debug, Clone, Default)]
pub struct Card {
    /// What may be said below the outline with no name and nobody's words.
    pub discreet: String,
    pub buttons: Vec<Button>,
    pub prompt: Option<Prompt>,
}

#[derive(Debug, Clone)]
pub struct Button {
    pub label: String,
    pub press: Press,
}

word_enum! {
    pub enum Action {
        Ok = "ok",
        No = "no",
        Edit = "edit",
        Answer = "answer",
        Done = "done",
        Pause = "pause",
    }
}

/// What a button carries. An alert is about one version of one draft or task, and `tag` tells it from the alert of that
/// number in another store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Press {
    pub action: Action,
    pub alert: AlertId,
    pub tag: u32,
}

impl Press {
    pub fn parse(text: &str) -> Option<Self> {
        let [action, alert, tag] = text.split(':').collect::<Vec<_>>()[..] else { return None };
        Some(Self { action: action.parse().ok()?, alert: alert.parse().ok()?, tag: u32::from_str_radix(tag, 16).ok()? })
    }
}

impl Display for Press {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{:08x}", self.action, self.alert, self.tag)
    }
}

/// The first line of a message that asks for the owner's words. Their reply quotes it, so nothing has to be remembered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub code: String,
    /// The words replace a draft. Otherwise they answer a question.
    pub edits: bool,
}

impl Prompt {
    pub fn parse(line: &str) -> Option<Self> {
        let [PROMPT_MARK, action, code] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        let action = action.parse().ok().filter(|action| matches!(action, Action::Edit | Action::Answer))?;
        Some(Self { code: code.to_owned(), edits: action == Action::Edit })
    }
}

impl Display for Prompt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{PROMPT_MARK} {} {}", if self.edits { Action::Edit } else { Action::Answer }, self.code)
    }
}

/// How the owner said something.
#[derive(Debug, Clone)]
pub enum Via {
    /// In a chat with themselves, which also holds their notes.
    OwnChat,
    /// To the bot, perhaps in reply to a prompt.
    Bot(Option<Prompt>),
    /// The text is a [`Press`].
    Button { shown_at: Timestamp },
}
