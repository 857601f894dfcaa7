//! The pictures that go to a model with a request.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::domain::context::Context;
use crate::domain::ids::MessageId;
use crate::domain::media::Unopened;

/// The strictest of the usual servers takes 8 pictures and 20 MB, which these bytes stay under when encoded.
const MOST_PICTURES: usize = 8;
const MOST_BYTES: usize = 14_000_000;

pub struct Picture {
    message: MessageId,
    pub mime: String,
    pub base64: String,
}

/// Tells of each size in turn, the newest picture's first, whether a request still has room for it.
pub fn room() -> impl FnMut(usize) -> bool {
    let (mut pictures, mut bytes) = (0, 0);
    move |size| {
        let fits = pictures < MOST_PICTURES && size <= MOST_BYTES - bytes;
        if fits {
            (pictures, bytes) = (pictures + 1, bytes + size);
        }
        fits
    }
}

/// As many of the newest as fit, oldest first. It blocks.
pub fn of(context: &Context) -> Vec<Picture> {
    let entries = context.history.iter().chain(&context.new_messages);
    let files = entries.flat_map(|entry| entry.attachments.iter().map(|file| (entry.id, file)));
    let mut fits = room();
    let read = files.rev().filter_map(|(message, file)| {
        let unread = |error: &std::io::Error| tracing::warn!(%message, "its picture cannot be read: {}", error.kind());
        let bytes = std::fs::read(&file.path).inspect_err(unread).ok().filter(|bytes| fits(bytes.len()))?;
        Some(Picture { message, mime: file.mime.clone(), base64: BASE64_STANDARD.encode(bytes) })
    });
    let mut pictures: Vec<Picture> = read.take(MOST_PICTURES).collect();
    pictures.reverse();
    pictures
}

/// `context`, with a mark on each message whose picture is not among those that go.
pub fn marking_the_rest(context: &Context, pictures: &[Picture]) -> Context {
    let mut context = context.clone();
    for entry in context.history.iter_mut().chain(&mut context.new_messages) {
        if !entry.attachments.is_empty() && pictures.iter().all(|picture| picture.message != entry.id) {
            entry.unopened = Some(if pictures.is_empty() { Unopened::Missing } else { Unopened::TooMany });
        }
    }
    context
}

/// The user message's content: each picture after its message's id, and then `data`. Without pictures it is plain
/// text, which every server takes.
pub fn content(pictures: &[Picture], data: &str, image_part: impl Fn(&Picture) -> Value) -> Value {
    if pictures.is_empty() {
        return data.into();
    }
    let text_part = |text: &str| json!({"type": "text", "text": text});
    let labelled = |picture| [text_part(&label(picture)), image_part(picture)];
    pictures.iter().flat_map(labelled).chain([text_part(data)]).collect()
}

fn label(picture: &Picture) -> String {
    json!({"picture_of_message": picture.message}).to_string()
}
