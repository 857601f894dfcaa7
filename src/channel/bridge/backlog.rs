//! Telling a bridge's backlog from what is new.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::protocol::Incoming;
use crate::channel::Listed;
use crate::channel::listing::{Dated, Listing};

/// How far a bridge has come since the channel was opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Connecting,
    Connected,
    /// All that it offered before it connected has been handed over.
    Live,
}

/// A chat's backlog is what the bridge offers until it first connects with that chat listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backlog {
    Awaited,
    #[default]
    Taken,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Age {
    History,
    /// Late backlog, or new while our clock is fast. It gets no reply, but is urgent if its words are.
    Unsure,
    New,
}

/// As it is stored, or as it would be for a chat that is listed `now`.
pub fn listing_of(chat: &Listed, stage: Stage, now: Timestamp) -> Listing<Backlog> {
    let place = if stage == Stage::Live { Backlog::Taken } else { Backlog::Awaited };
    Listing::parse(chat.cursor.as_deref()).unwrap_or(Listing { at: now, newest: None, place })
}

pub fn age(listing: &Listing<Backlog>, message: &Incoming) -> Age {
    let in_backlog = message.early && listing.place == Backlog::Awaited;
    match message.at.map(|at| listing.judge(at)) {
        Some(Dated::After) => Age::New,
        _ if in_backlog => Age::History,
        None => Age::New,
        Some(Dated::Unsure) if !message.from_me => Age::Unsure,
        Some(_) => Age::History,
    }
}

/// The bridge has offered all that was waiting. Gives whether the listing has changed.
pub fn end(listing: &mut Listing<Backlog>, now: Timestamp) -> bool {
    let was_awaited = std::mem::take(&mut listing.place) == Backlog::Awaited;
    listing.correct(now) || was_awaited
}
