//! A bridge's attachments. A message is acknowledged only once all its files are handed over, so that the bridge
//! may then delete them, and offers it again after a crash.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::protocol::Attached;
use crate::channel::files::Files;
use crate::domain::intent::is_a_transcript;
use crate::domain::media::{Attachment, DOWNLOAD_WAIT, MOST_AT_ONCE, Unopened};
use crate::domain::message::{Kind, Message, Side};
use crate::system::paths;

/// A message, or a part of one, whose file has not been handed over.
pub struct Download {
    /// The bridge's id of the whole message, and its chat.
    pub of: (String, String),
    message: Message,
    path: Option<PathBuf>,
    mime: String,
    since: Duration,
}

impl Download {
    /// The message as it now stands.
    pub fn look(&self, files: &mut Files, now: Duration) -> Message {
        let is_overdue = self.path.is_none() || now >= self.since + DOWNLOAD_WAIT;
        Message { attachment: Some(files.take(self.path.as_deref(), &self.mime, is_overdue)), ..self.message.clone() }
    }
}

/// What a line's message is read with.
pub struct Unpacking<'a> {
    /// A relative path starts here.
    pub folder: &'a Path,
    pub now: Duration,
    pub files: &'a mut Files,
    pub downloads: &'a mut Vec<Download>,
}

impl Unpacking<'_> {
    /// `whole`, and then one message for each further attachment. A `kind` other than text is the first one's, and
    /// so is the text; otherwise the text is a message of its own.
    pub fn messages(&mut self, whole: Message, chat: &str, attached: &[Attached]) -> Vec<Message> {
        let is_captioned = whole.kind == Kind::Text && !whole.text.trim().is_empty();
        let mut messages = Vec::from_iter((is_captioned || attached.is_empty()).then(|| whole.clone()));
        for (number, Attached { path, mime, name }) in attached.iter().enumerate() {
            let mime = mime.clone().unwrap_or_default();
            let is_the_message = messages.is_empty();
            let kind = match Kind::of_mime(&mime) {
                _ if is_the_message && whole.kind != Kind::Text => whole.kind,
                Kind::File if mime.is_empty() && whole.kind.is_a_medium() => whole.kind,
                kind => kind,
            };
            let name = name.clone().or_else(|| Some(path.as_ref()?.file_name()?.to_str()?.to_owned()));
            let name = name.filter(|_| kind == Kind::File).unwrap_or_default();
            let mut message = match is_the_message {
                true if whole.text.trim().is_empty() => Message { kind, text: name, ..whole.clone() },
                true => whole.clone(),
                false => whole.part(number, kind, name),
            };
            if number >= MOST_AT_ONCE {
                message.attachment = Some(Attachment::Unavailable(Unopened::TooMany));
            } else if kind.is_a_medium() && whole.side == Side::In && !whole.history && !is_a_transcript(&message) {
                let path = path.as_ref().map(|path| paths::resolve(path, self.folder));
                let download =
                    Download { of: (whole.key.clone(), chat.to_owned()), message, path, mime, since: self.now };
                message = download.look(self.files, self.now);
                self.downloads.extend((message.attachment == Some(Attachment::Awaited)).then_some(download));
            }
            messages.push(message);
        }
        messages
    }
}
