//! Reading `chat.db`, whichever macOS wrote it.

use std::collections::HashSet;

use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Params, Result};

use super::body;
use crate::domain::message::Kind;
use crate::domain::text::EMOJI;
use crate::system::foreign_db::{APPLE_EPOCH, apple_time, parse_plist};

const LINK_PREVIEW: &str = "com.apple.messages.URLBalloonProvider";
const GROUP_STYLE: i64 = 43;

/// The columns that we use. Any that this macOS lacks reads as NULL.
const COLUMNS: [&str; 17] = [
    "guid",
    "service",
    "text",
    "attributedBody",
    "date",
    "is_from_me",
    "is_sent",
    "is_delivered",
    "error",
    "item_type",
    "is_system_message",
    "cache_has_attachments",
    "is_audio_message",
    "associated_message_type",
    "balloon_bundle_id",
    "message_summary_info",
    "destination_caller_id",
];

#[derive(Debug, Clone)]
pub struct Chat {
    pub guid: String,
    pub identifier: String,
    pub group: bool,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub rowid: i64,
    pub guid: String,
    /// None while the join is late, and two for some self-chats.
    pub chats: Vec<Chat>,
    /// The other person, even on our own rows.
    pub handle: String,
    /// The owner's own address that the row went through.
    pub own_handle: String,
    pub from_me: bool,
    /// `iMessage`, `SMS` or `RCS`.
    pub service: String,
    pub kind: Kind,
    /// As stored; the error is that of a damaged body.
    pub text: std::result::Result<Option<String>, String>,
    /// The text before any edit.
    pub original: Option<String>,
    pub unsent: bool,
    pub link_preview: bool,
    pub attachment_name: Option<String>,
    pub at: Option<Timestamp>,
    pub sent: bool,
    pub delivered: bool,
    pub error: i64,
}

impl Row {
    /// Only iMessage vouches for a sender. A chat's guid says `any` on macOS 26, so the row decides too.
    pub fn is_forgeable_in(&self, chat: &Chat) -> bool {
        !self.service.eq_ignore_ascii_case("iMessage") || chat.guid.starts_with("SMS;") || chat.guid.starts_with("RCS;")
    }

    /// The words in it, without the marks that stand for attachments.
    pub fn words(&self) -> String {
        let text = self.text.clone().ok().flatten().unwrap_or_default();
        text.replace(EMOJI, "").replace("\r\n", "\n").replace('\r', "\n").trim().to_owned()
    }
}

/// One snapshot of the database.
pub struct Messages<'a> {
    connection: &'a Connection,
    select: String,
    has_stickers: bool,
}

impl<'a> Messages<'a> {
    pub fn new(connection: &'a Connection) -> Result<Self> {
        let columns_of = |table| {
            connection
                .prepare_cached("SELECT name FROM pragma_table_info(?)")?
                .query_map([table], |row| row.get(0))?
                .collect::<Result<HashSet<String>>>()
        };
        let present = columns_of("message")?;
        let columns = COLUMNS
            .map(|name| if present.contains(name) { format!("m.{name} AS {name}") } else { format!("NULL AS {name}") });
        let select = format!(
            "SELECT m.ROWID AS rowid, h.id AS handle, {} FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id",
            columns.join(", ")
        );
        Ok(Self { connection, select, has_stickers: columns_of("attachment")?.contains("is_sticker") })
    }

    fn rows(&self, condition: &str, values: impl Params) -> Result<Vec<Row>> {
        self.connection
            .prepare_cached(&format!("{} WHERE {condition}", self.select))?
            .query_map(values, |row| self.decode(row))?
            .collect()
    }

    pub fn after(&self, rowid: i64, most: usize) -> Result<Vec<Row>> {
        self.rows("m.ROWID > ? ORDER BY m.ROWID LIMIT ?", [rowid, most as i64])
    }

    pub fn own_after(&self, rowid: i64) -> Result<Vec<Row>> {
        self.rows("m.ROWID > ? AND +m.is_from_me ORDER BY m.ROWID LIMIT 1000", [rowid])
    }

    pub fn just_before(&self, rowid: i64, most: usize) -> Result<Vec<Row>> {
        self.rows("m.ROWID < ? ORDER BY m.ROWID DESC LIMIT ?", [rowid, most as i64])
    }

    pub fn row(&self, rowid: i64) -> Result<Option<Row>> {
        Ok(self.rows("m.ROWID = ?", [rowid])?.pop())
    }

    pub fn by_guid(&self, guid: &str) -> Result<Option<Row>> {
        Ok(self.rows("m.guid = ?", [guid])?.pop())
    }

    pub fn last(&self) -> Result<Option<Row>> {
        Ok(self.just_before(i64::MAX, 1)?.pop())
    }

    /// The latest rows of a chat up to `rowid`, oldest first.
    pub fn latest_in(&self, chat_guid: &str, rowid: i64, most: usize) -> Result<Vec<Row>> {
        let ids = "SELECT message_id FROM chat_message_join WHERE chat_id = (SELECT ROWID FROM chat WHERE guid = ?) AND message_id <= ? ORDER BY message_id DESC LIMIT ?";
        self.rows(&format!("m.ROWID IN ({ids}) ORDER BY m.ROWID"), rusqlite::params![chat_guid, rowid, most as i64])
    }

    /// The first row dated `since` or later, in either unit.
    pub fn first_since(&self, since: Timestamp) -> Result<Option<i64>> {
        let seconds = since.as_second() - APPLE_EPOCH;
        let sql = "SELECT min(ROWID) FROM message WHERE date >= ?1 * 1000000000 OR date BETWEEN ?1 AND 1000000000000";
        self.connection.query_row(sql, [seconds], |row| row.get(0))
    }

    pub fn chats(&self) -> Result<Vec<Chat>> {
        self.connection.prepare_cached("SELECT guid, chat_identifier, style FROM chat")?.query_map([], chat)?.collect()
    }

    fn decode(&self, row: &rusqlite::Row) -> Result<Row> {
        // No value is trusted to have its declared type: one odd row must not stall the rest.
        let bytes = |name| row.get_ref(name).map(|value| value.as_bytes().unwrap_or_default());
        let string = |name| bytes(name).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let number = |name| {
            row.get_ref(name).map(|value| match value {
                ValueRef::Integer(number) => number,
                ValueRef::Real(number) => number as i64,
                _ => 0,
            })
        };
        let (rowid, plain, balloon) = (number("rowid")?, string("text")?, string("balloon_bundle_id")?);
        let text = match bytes("attributedBody")? {
            _ if !plain.is_empty() => Ok(Some(plain)),
            [] => Ok(Some(plain).filter(|_| row.get_ref("text").is_ok_and(|value| value != ValueRef::Null))),
            body => body::decode(body).map(Some).map_err(|damage| damage.to_string()),
        };
        let worded = text
            .as_ref()
            .is_ok_and(|text| text.iter().flat_map(|text| text.chars()).any(|c| c != EMOJI && !c.is_whitespace()));
        let attachment = if worded { None } else { self.attachment(rowid)? };
        let (unsent_parts, original) = edits(bytes("message_summary_info")?);
        let kind = match number("associated_message_type")? {
            1000 => Kind::Sticker,
            2000..4000 => Kind::Reaction,
            _ if number("item_type")? != 0 || number("is_system_message")? != 0 => Kind::Notice,
            _ if text.is_err() => Kind::Unreadable,
            _ if number("is_audio_message")? != 0 => Kind::Voice,
            2 | 3 => Kind::Card,
            _ if !balloon.is_empty() && (balloon != LINK_PREVIEW || !worded) => Kind::Card,
            _ if worded => Kind::Text,
            _ if attachment.is_none() && number("cache_has_attachments")? != 0 => Kind::File,
            _ => attachment.as_ref().map_or(Kind::Other, |(kind, _)| *kind),
        };
        let chats = "SELECT guid, chat_identifier, style FROM chat_message_join CROSS JOIN chat ON chat.ROWID = chat_id WHERE message_id = ?";
        Ok(Row {
            rowid,
            guid: string("guid")?,
            chats: self.connection.prepare_cached(chats)?.query_map([rowid], chat)?.collect::<Result<_>>()?,
            handle: string("handle")?,
            own_handle: string("destination_caller_id")?,
            from_me: number("is_from_me")? != 0,
            service: string("service")?,
            kind,
            text,
            original,
            unsent: unsent_parts && !worded,
            link_preview: balloon == LINK_PREVIEW,
            attachment_name: attachment.and_then(|(_, name)| name),
            at: Some(number("date")?).filter(|date| *date != 0).and_then(apple_time),
            sent: number("is_sent")? != 0,
            delivered: number("is_delivered")? != 0,
            error: number("error")?,
        })
    }

    fn attachment(&self, rowid: i64) -> Result<Option<(Kind, Option<String>)>> {
        let sticker = if self.has_stickers { "is_sticker" } else { "0" };
        let sql = format!(
            "SELECT mime_type, transfer_name, {sticker} FROM message_attachment_join CROSS JOIN attachment ON attachment.ROWID = attachment_id WHERE message_id = ?"
        );
        let describe = |row: &rusqlite::Row| {
            let kind = match row.get::<_, String>(0).unwrap_or_default().split('/').next() {
                _ if row.get(2).unwrap_or(false) => Kind::Sticker,
                Some("image") => Kind::Image,
                Some("video") => Kind::Video,
                Some("audio") => Kind::Voice,
                _ => Kind::File,
            };
            Ok((kind, row.get(1).ok()))
        };
        self.connection.prepare_cached(&sql)?.query_row([rowid], describe).optional()
    }
}

fn chat(row: &rusqlite::Row) -> Result<Chat> {
    let guid: String = row.get(0).unwrap_or_default();
    let identifier = row.get(1).unwrap_or_else(|_| guid.rsplit(';').next().unwrap_or_default().to_owned());
    Ok(Chat { group: row.get(2) == Ok(GROUP_STYLE) || guid.contains(";+;"), identifier, guid })
}

/// From `message_summary_info`: whether any part was unsent, and the text before the first edit.
fn edits(summary: &[u8]) -> (bool, Option<String>) {
    let Some(summary) =
        Some(summary).filter(|bytes| !bytes.is_empty()).and_then(|bytes| parse_plist(bytes).ok()?.into_dictionary())
    else {
        return (false, None);
    };
    let original = || {
        body::decode(
            summary.get("ec")?.as_dictionary()?.get("0")?.as_array()?.first()?.as_dictionary()?.get("t")?.as_data()?,
        )
        .ok()
    };
    (summary.get("rp").and_then(plist::Value::as_array).is_some_and(|parts| !parts.is_empty()), original())
}
