//! What the engine and a channel tell each other.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::anchor::Anchor;
use super::gates::Cleared;
use super::health::Health;
use super::message::{Address, Message};
use super::notice::ChatProblem;
use super::own_chat::Trouble;
use super::send::{Evidence, SendStatus};

/// What is stored for one channel.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub cursor: Option<String>,
    pub chats: Vec<Listed>,
    /// The owner's own handle, whose chat carries their commands.
    pub owner: Option<String>,
    pub erasures: Vec<Erasure>,
    /// What waits for a reply, on a channel that must look for edits and recalls itself.
    pub unanswered: Vec<(Address, Message)>,
}

/// What `forget` asks of a bridge, which may keep words in files of its own.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Erasure {
    /// Of a chat's or a member's handle, which may itself have been erased.
    pub sha256: String,
    /// Someone else was forgotten, of whom our replies in this chat may speak.
    pub only_replies: bool,
    pub at: jiff::Timestamp,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "internal", derive(Default))]
pub struct Listed {
    pub address: Address,
    /// The chat's mode allows taking away its unread mark.
    pub may_mark_read: bool,
    /// Its mode allows asking the client for the transcript of a voice message.
    pub may_transcribe: bool,
    /// Its messages can fill a task, so a number in one must be exact.
    pub has_tasks: bool,
    /// For one of [`Reading::badges_taken`], once nothing more is under way in it: whether the owner has it to answer.
    pub left_for_owner: Option<bool>,
    pub cursor: Option<String>,
    pub anchor: Option<Anchor>,
}

/// Each `None` leaves what is stored as it is.
#[derive(Debug, Default)]
pub struct Reading {
    pub cursor: Option<String>,
    pub updates: Vec<Update>,
    pub health: Option<Health>,
    pub triggered: bool,
    pub scanned: bool,
    /// There is more to read, as soon as this is stored and the channel is not busy.
    pub more: bool,
    /// The owner is at the desktop, so nothing can be sent for now.
    pub busy: bool,
    /// Listed chats that may hold messages which have not been read. Every reading names them all.
    pub behind: Vec<Address>,
    /// Listed chats that would be unread if we had not opened them. Every reading names them all.
    pub badges_taken: Vec<Address>,
    /// Listed chats with a notification that could not be read.
    pub unread_triggers: Vec<Address>,
    pub phone_messages: Vec<PhoneMessage>,
    /// The same, but with an emoji, which a window does not let us read.
    pub partly_read: Vec<PhoneMessage>,
    pub own_chat_troubles: Vec<Trouble>,
    /// The owner's own chat in a window has changed, and is about to be read.
    pub own_chat_is_behind: bool,
}

/// Something in the owner's own chat that only the owner can have written.
#[derive(Debug)]
pub struct PhoneMessage {
    pub text: String,
    pub at: jiff::Timestamp,
    pub from_me: bool,
    pub via: super::remote::Via,
}

#[derive(Debug)]
pub struct Update {
    pub address: Address,
    pub cursor: Option<String>,
    pub anchor: Option<Anchor>,
    pub messages: Vec<Message>,
    pub revisions: Vec<Revision>,
    pub marked_read: bool,
    /// `Some(None)` ends a problem.
    pub problem: Option<Option<(ChatProblem, String)>>,
}

impl Update {
    pub fn new(address: &Address) -> Self {
        Self {
            address: address.clone(),
            cursor: None,
            anchor: None,
            messages: Vec::new(),
            revisions: Vec::new(),
            marked_read: false,
            problem: None,
        }
    }
}

/// A stored message was edited, or with no text, taken back with all its attachments.
#[derive(Debug)]
pub struct Revision {
    pub key: String,
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Send,
    /// Leave the text in the input box.
    Paste,
    /// Only make sure of the target.
    Check,
}

#[derive(Debug)]
pub struct Outgoing {
    pub reply: Cleared,
    pub purpose: Purpose,
    /// The messages that it answers.
    pub answering: Vec<Message>,
    /// Set when the owner pauses, to stop a send that is already under way.
    pub halted: Arc<AtomicBool>,
}

impl Outgoing {
    /// One that belongs to no turn, such as an alert or a test.
    pub fn unprompted(reply: Cleared) -> Self {
        Self { reply, purpose: Purpose::Send, answering: Vec::new(), halted: Arc::default() }
    }
}

#[derive(Debug)]
pub enum Prepared {
    /// `before` goes into the attempt, for `verify`.
    Ready {
        before: String,
    },
    /// The chat has changed since it was last read.
    Changed(Vec<Revision>),
    /// The owner is busy or the channel is down; no fault of this send.
    Later,
    Obstacle(String),
}

/// What of ours may be in the input box.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leftover {
    None,
    /// The box was empty already, which does not say where the paste went.
    NotFound,
    /// To be cleared when there is a chance.
    Possible,
    /// The same, but it may have landed in another chat, so the owner is told too.
    Unseen,
    /// It could not be cleared safely, so the owner must.
    Stuck,
}

/// A refusal that neither other words nor another try can get past.
pub const AFTER_A_DAY: &str =
    "Telegram lets a bot write for you only within 24 hours of their last message, so send this one yourself";

/// Certainly nothing went.
#[derive(Debug)]
pub struct NotSent {
    pub why: String,
    pub may_retry: bool,
    pub evidence: Evidence,
}

impl NotSent {
    pub fn for_now(why: impl ToString) -> Self {
        Self { why: why.to_string(), may_retry: true, evidence: Evidence::new() }
    }
}

#[derive(Debug)]
pub struct Finding {
    pub status: SendStatus,
    pub evidence: Evidence,
    /// A later look may learn more.
    pub look_again: bool,
    /// The chat's input box was seen to be empty, so nothing of ours is left in it.
    pub box_empty: bool,
}

impl Finding {
    pub fn erased() -> Self {
        Self { look_again: false, ..Self::cannot_tell("the record of the chat before the send has been erased") }
    }

    pub fn cannot_tell(why: impl ToString) -> Self {
        Self {
            status: SendStatus::Unknown,
            evidence: evidence([("why", why.to_string().into())]),
            look_again: true,
            box_empty: false,
        }
    }
}

pub fn evidence<const N: usize>(signals: [(&str, serde_json::Value); N]) -> Evidence {
    signals.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
