//! What every channel can do.

use crate::domain::exchange::{Finding, Leftover, NotSent, Outgoing, Prepared, Reading, View};
use crate::domain::health::{Check, Health};
use crate::domain::message::Address;
use crate::domain::push::{Push, Unpushed};
use crate::domain::rehearsal::{Plan, Rehearsal};
use crate::domain::send::{Attempt, Evidence};
use crate::domain::signature::Identity;

/// Why a send that was halted did not go.
pub const HALTED: &str = "a pause or a new config stopped it";

/// Has the channel read soon. It never blocks, and any thread may ring it.
pub type Bell = std::sync::Arc<dyn Fn() + Send + Sync>;

/// Every other call is followed by a `read`, unless it is a `peek`, or a `prepare` that came out ready.
pub trait Channel: Send {
    fn name(&self) -> &str;

    /// The database whose changes trigger it. While its files lie still, the channel is read less often.
    fn trigger_database(&self) -> Option<&std::path::Path> {
        None
    }

    /// Once it has rung `bell`, the channel is read less often, and must ring whenever it has news.
    fn wake_by(&mut self, _bell: Bell) {}

    /// Whether looking into a chat takes away its unread mark.
    fn marks_read(&self) -> bool {
        false
    }

    /// What is new since `view`. It ends by giving back whatever of the desktop was taken.
    fn read(&mut self, view: &View) -> Reading;

    /// The messages that no stored reading has given yet, if they can be seen without taking them.
    fn peek(&mut self, _view: &View) -> Vec<(Address, crate::domain::message::Message)> {
        Vec::new()
    }

    /// Does all of a send that can be undone.
    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover);

    /// Checks once more and acts once. `Ok` means only that the message may have gone.
    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent>;

    /// Looks for the message on the other side of the send. It also works after a restart.
    fn verify(&mut self, attempt: &Attempt) -> Finding;

    /// Clears the chat's input box, if it holds exactly `text`.
    fn clear_box(&mut self, _address: &Address, _text: &str) -> Leftover {
        Leftover::None
    }

    /// Sends an alert to the owner's own chat, if only this channel's worker can.
    fn push(&mut self, _push: &Push) -> (Result<(), Unpushed>, Leftover) {
        (Err(Unpushed::TryAgain("this channel carries no alerts".into())), Leftover::None)
    }

    /// Sends a test that way, if the owner has set it.
    fn test_alerts(&mut self, _identity: &Identity) -> Option<Check> {
        None
    }

    /// Tries each thing that the channel depends on. With `send_test`, it also sends a message that
    /// reaches nobody else, if it has such a chat.
    fn examine(&mut self, send_test: Option<&Identity>) -> Vec<Check>;

    /// Tries each thing that it does in a window, if it drives one.
    fn rehearse(&mut self, _plan: &Plan) -> Option<Rehearsal> {
        None
    }

    /// The chats that the owner has lately had, listed or not, the latest first.
    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        Ok(Vec::new())
    }

    /// What one of those is called, where its handle does not say.
    fn name_of(&self, _chat: &Address) -> Option<String> {
        None
    }
}

/// A cursor is this channel's own JSON, so one that does not parse can only be absent.
pub fn parse_cursor<T: serde::de::DeserializeOwned>(cursor: Option<&str>) -> Option<T> {
    serde_json::from_str(cursor?).ok()
}

pub fn to_cursor(state: &impl serde::Serialize) -> String {
    serde_json::json!(state).to_string()
}
