//! What a Telegram message holds, as our messages: its words, and then what came with them.

use serde_json::Value;

use super::stored::AwaitedFile;
use super::types::{self, Media};
use crate::domain::exchange::Revision;
use crate::domain::media::Attachment;
use crate::domain::message::{Kind, Message, Side};

/// Fields that hold no file worth opening, with their kind and the fields of theirs that describe them. An animation is
/// also a document and a venue also a location, so the order counts.
const DESCRIBED: [(&str, Kind, &[&str]); 14] = [
    ("sticker", Kind::Sticker, &["emoji"]),
    ("animation", Kind::Sticker, &[]),
    ("dice", Kind::Sticker, &["emoji"]),
    ("video", Kind::Video, &[]),
    ("video_note", Kind::Video, &[]),
    ("audio", Kind::File, &["title", "file_name"]),
    ("venue", Kind::Card, &["title", "address"]),
    ("location", Kind::Card, &["latitude", "longitude"]),
    ("contact", Kind::Card, &["first_name", "last_name"]),
    ("poll", Kind::Card, &["question"]),
    ("checklist", Kind::Card, &["title"]),
    ("game", Kind::Card, &["title"]),
    ("story", Kind::Card, &[]),
    ("paid_media", Kind::Other, &[]),
];
/// What the client remarks on a private chat. Anything unknown is left to the owner instead.
const REMARKS: [&str; 8] = [
    "pinned_message",
    "message_auto_delete_timer_changed",
    "chat_background_set",
    "checklist_tasks_done",
    "checklist_tasks_added",
    "poll_option_added",
    "poll_option_deleted",
    "proximity_alert_triggered",
];

pub fn side(message: &types::Message) -> Side {
    let is_theirs = message.sender_business_bot.is_none() && message.from.is_none_or(|from| from.id == message.chat.id);
    if is_theirs { Side::In } else { Side::Out }
}

/// A voice message or a picture, with its kind and its usual type.
pub fn media(message: &types::Message) -> Option<(&Media, Kind, &'static str)> {
    let is_a_picture = |file: &&Media| {
        file.mime_type.as_deref().is_some_and(|mime| mime.starts_with("image/"))
            && !message.rest.contains_key("animation")
    };
    let picture = message.photo.iter().max_by_key(|size| size.width).or(message.document.as_ref().filter(is_a_picture));
    let voice = message.voice.as_ref().map(|voice| (voice, Kind::Voice, "audio/ogg"));
    voice.or(picture.map(|picture| (picture, Kind::Image, "image/jpeg")))
}

fn words(message: &types::Message) -> Option<String> {
    let rich = || message.rest.get("rich_message").map(|rich| rich_text(rich).trim().to_owned());
    message.text.clone().or_else(|| message.caption.clone()).or_else(rich).filter(|words| !words.is_empty())
}

/// A rich message is a tree of blocks, whose words are under `text`.
fn rich_text(tree: &Value) -> String {
    fn inline(text: &Value) -> String {
        match text {
            Value::String(words) => words.clone(),
            Value::Array(runs) => runs.iter().map(inline).collect(),
            _ => text.get("text").map(inline).unwrap_or_default(),
        }
    }
    match tree {
        Value::Array(blocks) => blocks.iter().map(rich_text).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| if name == "text" { inline(value) + "\n" } else { rich_text(value) })
            .collect(),
        _ => String::new(),
    }
}

/// What it holds besides words.
fn enclosure(message: &types::Message) -> Option<(Kind, String)> {
    if let Some((_, kind, _)) = media(message) {
        return Some((kind, String::new()));
    }
    let described = DESCRIBED.iter().find_map(|(field, kind, labels)| {
        let content = message.rest.get(*field)?;
        let labels = labels.iter().filter_map(|label| content.get(label));
        let labels: Vec<String> = labels.map(|label| label.as_str().map_or(label.to_string(), str::to_owned)).collect();
        Some((*kind, labels.join(" ")))
    });
    described.or_else(|| message.document.as_ref().map(|file| (Kind::File, file.file_name.clone().unwrap_or_default())))
}

fn quote(message: &types::Message) -> Option<String> {
    let whole = || {
        let answered = message.reply_to_message.as_deref()?;
        words(answered).or_else(|| enclosure(answered).map(|(kind, _)| format!("[{kind}]")))
    };
    message.quote.as_ref().map(|part| part.text.clone()).or_else(whole)
}

/// The words have the message's own key, so that an edit finds them.
pub fn messages(message: &types::Message, bot: i64, attachment: Option<Attachment>) -> Vec<Message> {
    let (words, enclosure) = (words(message), enclosure(message));
    // A greeting, an away message or another bot's: nobody to answer, and no takeover.
    let is_automatic = message.is_from_offline || message.sender_business_bot.is_some_and(|sender| sender.id != bot);
    let kind = match () {
        () if is_automatic || REMARKS.iter().any(|remark| message.rest.contains_key(*remark)) => Kind::Notice,
        () if words.is_some() => Kind::Text,
        () => Kind::Other,
    };
    let (key, has_words) = (message.message_id.to_string(), words.is_some());
    let mut first = Message::new(key, side(message), kind, words.unwrap_or_default(), message.date);
    first.quote = quote(message);
    let Some((kind, label)) = enclosure.filter(|_| kind != Kind::Notice) else { return vec![first] };
    let part = Message { attachment, ..first.part(1, kind, label) };
    if has_words { vec![first, part] } else { vec![Message { quote: first.quote, ..part }] }
}

/// The part that `messages` gave as awaited.
pub fn with_its_file(file: &AwaitedFile, attachment: Attachment) -> Message {
    let whole = Message::new(file.message.to_string(), Side::In, file.kind, String::new(), file.at);
    Message { attachment: Some(attachment), ..whole.part(1, file.kind, String::new()) }
}

/// With no words left, the caption is taken back.
pub fn edit(message: &types::Message) -> Option<Revision> {
    let text = words(message);
    (text.is_some() || enclosure(message).is_some())
        .then(|| Revision { key: message.message_id.to_string(), text: Some(text.unwrap_or_default()) })
}

pub fn deletion(id: i64) -> Revision {
    Revision { key: id.to_string(), text: None }
}
