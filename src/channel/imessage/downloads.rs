//! Rows whose attachments or transcript have yet to come. Messages adds those later, which a cursor does not see.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::content::Part;
use super::database::Row;
use crate::channel::files::Files;
use crate::domain::intent::is_a_transcript;
use crate::domain::media::{Attachment, DOWNLOAD_WAIT};
use crate::domain::message::{Kind, Message};
use crate::system::paths;

/// Messages' own transcript is preferred to a server's for this long.
const TRANSCRIPT_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Download {
    pub guid: String,
    since: Timestamp,
    /// The places of the row's messages that wait.
    awaited: BTreeSet<usize>,
    /// How many messages the row has made so far.
    known: usize,
}

impl Download {
    pub fn new(row: &Row, now: Timestamp) -> Self {
        Self { guid: row.guid.clone(), since: now, awaited: BTreeSet::new(), known: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.awaited.is_empty()
    }

    /// Gives those of the row's messages that are new or wait no longer. A relative path starts at `folder`.
    pub fn advance(
        &mut self,
        row: &Row,
        parts: Vec<Part>,
        (files, folder): (&mut Files, &Path),
        now: Timestamp,
    ) -> Vec<Message> {
        // A clock that was set back must not make the wait longer.
        let waited = now.duration_since(self.since).unsigned_abs();
        let (was_awaited, known) = (std::mem::take(&mut self.awaited), self.known);
        self.known = parts.len();
        let mut messages = Vec::new();
        for (place, (mut message, file)) in parts.into_iter().enumerate() {
            if place < known && !was_awaited.contains(&place) {
                continue;
            }
            let has_bytes = message.kind.is_a_medium()
                || message.kind == Kind::File && file.is_some_and(|file| file.is_only_expected);
            message.attachment = match () {
                () if !has_bytes || is_a_transcript(&message) => None,
                () if row.is_recording && place == 0 && waited < TRANSCRIPT_WAIT => Some(Attachment::Awaited),
                () => {
                    let path = file.and_then(|file| file.path.as_ref()).map(|path| paths::resolve(path, folder));
                    Some(files.take(path.as_deref(), file.map_or("", |file| &file.mime), waited >= DOWNLOAD_WAIT))
                }
            };
            let waits = message.attachment == Some(Attachment::Awaited);
            self.awaited.extend(waits.then_some(place));
            messages.extend((place >= known || !waits).then_some(message));
        }
        messages
    }
}
