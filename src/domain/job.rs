//! The jobs that the engine gives a channel, one at a time, and the report that ends each.

use std::sync::Arc;

use super::diagnosis::{Findings, Inquiry};
use super::exchange::{Finding, Leftover, NotSent, Outgoing, Prepared, Reading};
use super::ids::TurnId;
use super::message::{Address, Message};
use super::push::{Push, Unpushed};
use super::send::{Attempt, Evidence};
use super::signature::Identity;

pub struct Sending {
    pub turn: TurnId,
    /// The turn's, when its draft was cleared.
    pub revision: u32,
    pub outgoing: Outgoing,
}

pub enum Job {
    Read,
    Peek,
    Prepare(Arc<Sending>),
    Submit(Arc<Sending>, Attempt),
    Verify(Attempt),
    ClearBox(Address, String),
    /// To the owner's own chat.
    Push(Box<Push>),
    Diagnose(Inquiry, Identity),
}

pub enum Done {
    Read,
    Peeked(Vec<(Address, Message)>),
    Prepared(Arc<Sending>, Prepared, Leftover),
    Refused(Attempt, NotSent, Leftover),
    /// With what the channel said of the send itself, if the look followed it directly.
    Looked(Attempt, Option<Evidence>, Finding),
    Cleared(Address, Leftover),
    Pushed(Result<(), Unpushed>, Leftover),
    Diagnosed(Findings),
}

impl Done {
    pub fn turn(&self) -> Option<TurnId> {
        match self {
            Self::Prepared(sending, ..) => Some(sending.turn),
            Self::Refused(attempt, ..) | Self::Looked(attempt, ..) => Some(attempt.turn),
            Self::Read | Self::Peeked(_) | Self::Cleared(..) | Self::Pushed(..) | Self::Diagnosed(_) => None,
        }
    }
}

pub struct Report {
    pub done: Done,
    /// `None` while the channel holds a prepared send, and after a peek.
    pub reading: Option<Reading>,
}

/// What the engine must know of a kind of channel, in place of its name.
#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    /// A draft can be left in an input box for the owner to send.
    pub input_box: bool,
    /// Replies to all its chats together count against a cap.
    pub shared_cap: bool,
    /// It fetches attachments itself, a few at a time, so one may be long in coming.
    pub queues_downloads: bool,
    /// An edit or a recall changes the message where it lies, and nothing announces it.
    pub revises_in_place: bool,
}
