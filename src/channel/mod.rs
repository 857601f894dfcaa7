//! Channels carry messages in and out. They store nothing: what they must remember comes back to
//! them in a [`View`].

pub mod bridge;
pub mod imessage;
pub mod rehearsal;
pub mod wechat;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::domain::anchor::Anchor;
use crate::domain::gates::Cleared;
use crate::domain::health::{Check, Health};
use crate::domain::message::{Address, Message};
use crate::domain::notice::Concern;
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::domain::signature::Identity;

/// Every other call is followed by a `read`, unless it is a `prepare` that came out ready.
pub trait Channel: Send {
    fn name(&self) -> &str;

    /// Whether a draft can be left in an input box for the owner to send.
    fn has_input_box(&self) -> bool {
        false
    }

    /// The database that knocks. While its files lie still, the channel is read less often.
    fn knocking_database(&self) -> Option<&std::path::Path> {
        None
    }

    /// What is new since `view`. It ends by giving back whatever of the desktop was taken.
    fn read(&mut self, view: &View) -> Reading;

    /// Does all of a send that can be undone.
    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Residue);

    /// Checks once more and acts once. `Ok` means only that the message may have gone.
    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent>;

    /// Looks for the message on the other side of the send. It also works after a restart.
    fn verify(&mut self, attempt: &Attempt) -> Finding;

    /// Clears the chat's input box, if it holds exactly `text`.
    fn withdraw(&mut self, _address: &Address, _text: &str) -> Residue {
        Residue::None
    }

    /// Tries each thing that the channel depends on. With `send_test`, it also sends a message that
    /// reaches nobody else, if it has such a chat.
    fn examine(&mut self, send_test: Option<&Identity>) -> Vec<Check>;

    /// Tries each thing that it does in a window, if it drives one.
    fn rehearse(&mut self, _plan: &rehearsal::Plan) -> Option<rehearsal::Rehearsal> {
        None
    }

    /// The chats that the owner has lately had, listed or not, the latest first.
    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        Ok(Vec::new())
    }
}

/// What is stored for one channel.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub cursor: Option<String>,
    pub chats: Vec<Listed>,
    /// The owner's own handle, whose chat carries their commands.
    pub owner: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub address: Address,
    /// The chat's mode allows taking away its unread mark.
    pub may_mark_read: bool,
    pub cursor: Option<String>,
    pub anchor: Option<Anchor>,
}

/// Each `None` leaves what is stored as it is.
#[derive(Debug, Default)]
pub struct Reading {
    pub cursor: Option<String>,
    pub updates: Vec<Update>,
    pub health: Option<Health>,
    pub knocked: bool,
    pub swept: bool,
    /// There is more to read, as soon as this is stored and the channel is not busy.
    pub more: bool,
    /// The owner is at the desktop, so nothing can be sent for now.
    pub busy: bool,
    /// Listed chats that knocked and could not be read.
    pub unread_knocks: Vec<Address>,
    pub notes: Vec<Note>,
}

/// Something in the owner's self-chat that only the owner can have written.
#[derive(Debug)]
pub struct Note {
    pub text: String,
    pub at: jiff::Timestamp,
    pub from_me: bool,
}

#[derive(Debug)]
pub struct Update {
    pub address: Address,
    pub cursor: Option<String>,
    pub anchor: Option<Anchor>,
    pub messages: Vec<Message>,
    pub revisions: Vec<Revision>,
    pub marked_read: bool,
    /// `Some(None)` ends a concern.
    pub concern: Option<Option<(Concern, String)>>,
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
            concern: None,
        }
    }
}

/// A stored message was edited, or with no text, taken back.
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
pub enum Residue {
    None,
    /// To be withdrawn when there is a chance.
    Possible,
    /// The same, but it may have landed in another chat, so the owner is told too.
    Unseen,
    /// It could not be cleared safely, so the owner must.
    Stuck,
}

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
}

impl Finding {
    pub fn erased() -> Self {
        Self { look_again: false, ..Self::cannot_tell("the record of the chat before the send has been erased") }
    }

    pub fn cannot_tell(why: impl ToString) -> Self {
        Self { status: SendStatus::Unknown, evidence: evidence([("why", why.to_string().into())]), look_again: true }
    }
}

pub fn evidence<const N: usize>(signals: [(&str, serde_json::Value); N]) -> Evidence {
    signals.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// A cursor is this channel's own JSON, so one that does not parse can only be absent.
fn parse_cursor<T: serde::de::DeserializeOwned>(cursor: Option<&str>) -> Option<T> {
    serde_json::from_str(cursor?).ok()
}

fn to_cursor(state: &impl serde::Serialize) -> String {
    serde_json::json!(state).to_string()
}
