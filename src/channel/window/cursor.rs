//! What is stored of the window as a whole.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::first_look::FirstLook;
use super::own_chat::Place;
use super::rows;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The notification records already seen; `None` until the store has first been read.
    pub notifications: Option<BTreeSet<String>>,
    /// The top of the list as last seen.
    pub rows: Vec<rows::Mark>,
    /// How far below the list's edge its first row begins, when it is not scrolled.
    pub top_offset: Option<i32>,
    /// Changed rows may be out of view.
    #[serde(rename = "scan")]
    pub must_scroll: bool,
    pub located_at: Option<Timestamp>,
    /// From when chats are listed until the whole list has been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_look: Option<FirstLook>,
    /// `None` unless the owner's own chat is followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_chat: Option<Place>,
}
