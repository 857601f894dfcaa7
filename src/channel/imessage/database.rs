//! Reading `chat.db`, whichever macOS wrote it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, Result};

use super::body;
use super::handle::group_name;
use crate::domain::message::Kind;
use crate::domain::text::EMOJI;
use crate::system::foreign_db::{APPLE_EPOCH, apple_time, parse_plist};
use crate::system::named_row::NamedRow;

const LINK_PREVIEW: &str = "com.apple.messages.URLBalloonProvider";
const GROUP_STYLE: i64 = 43;
/// `is_filtered` up to this is a known or an unknown sender. Above it are junk, promotions and transactions.
const UNKNOWN_SENDER: i64 = 1;
const MOST_ATTACHMENTS: usize = 40;
/// `transfer_state` from accepted to finalising, when its file may be there only in part.
const TRANSFERRING: std::ops::RangeInclusive<i64> = 1..=4;

/// The columns that we use. Any that this macOS lacks reads as NULL.
const COLUMNS: [&str; 23] = [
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
    "subject",
    "thread_originator_guid",
    "is_auto_reply",
    "is_spam",
    "schedule_type",
    "schedule_state",
];
const CHAT_COLUMNS: [&str; 7] =
    ["guid", "chat_identifier", "style", "is_filtered", "is_blackholed", "group_id", "original_group_id"];
const ATTACHMENT_COLUMNS: [&str; 6] =
    ["mime_type", "transfer_name", "is_sticker", "hide_attachment", "filename", "transfer_state"];

#[derive(Debug, Clone)]
pub struct Chat {
    pub guid: String,
    pub identifier: String,
    pub group: bool,
    pub junk: bool,
    /// A group can split into several chats, which keep its id. These are their names.
    kin: Vec<String>,
}

impl Chat {
    /// The names under which a group may be listed, its own first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(group_name(&self.guid)).chain(self.kin.iter().map(String::as_str))
    }
}

#[derive(Debug, Clone)]
pub struct Attachment {
    pub kind: Kind,
    name: String,
    pub mime: String,
    /// As stored, so it starts with `~`. `None` while the file is known not to be whole.
    pub path: Option<PathBuf>,
    /// Its own row has not come, so nothing is known of it.
    pub is_only_expected: bool,
}

impl Attachment {
    /// A Live Photo is one picture, even where its film has a row.
    fn is_the_film_of(&self, other: &Self) -> bool {
        let [stem, others] = [self, other].map(|one| Path::new(&one.name).file_stem());
        (self.kind, other.kind) == (Kind::Video, Kind::Image) && stem.is_some() && stem == others
    }

    /// Only a file's name says anything.
    pub fn description(&self) -> String {
        if self.kind == Kind::File { self.name.clone() } else { String::new() }
    }
}

#[derive(Debug, Clone)]
pub struct Row {
    pub rowid: i64,
    pub guid: String,
    /// Empty while the join is late, and two for some self-chats.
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
    /// Some of it was unsent, whatever remains.
    pub has_lost_a_part: bool,
    pub link_preview: bool,
    pub subject: String,
    /// Recorded in Messages, which may transcribe it.
    pub is_recording: bool,
    pub transcript: Option<String>,
    pub attachments: Vec<Attachment>,
    /// The guid of the row that began its thread. `reply_to_guid` is only the row before.
    pub replies_to: Option<String>,
    pub spam: bool,
    /// By Send Later, and not marked as done.
    pub scheduled: bool,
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

    /// The words, under the subject if there is one.
    pub fn full_text(&self) -> String {
        match self.words() {
            words if self.subject.is_empty() || words == self.subject => words,
            words if words.is_empty() => self.subject.clone(),
            words => format!("{}\n{words}", self.subject),
        }
    }

    /// A scheduled row bears the date at which it is to go.
    pub fn waits_to_go(&self, now: Timestamp) -> bool {
        self.scheduled && (!self.sent || self.at.is_some_and(|at| at > now))
    }

    /// When it is to go, if that is still to come.
    pub fn due(&self, now: Timestamp) -> Option<Timestamp> {
        self.at.filter(|at| self.scheduled && *at > now)
    }

    /// Whether this is a row of the owner's that the other side cannot have.
    pub fn has_not_gone(&self, now: Timestamp) -> bool {
        self.from_me && (self.error != 0 || self.waits_to_go(now))
    }
}

/// One snapshot of the database.
pub struct Messages<'a> {
    connection: &'a Connection,
    select: String,
    chat_columns: String,
    attachment_columns: String,
    /// The names of the chats under each group id.
    groups: OnceCell<HashMap<String, Vec<String>>>,
}

impl<'a> Messages<'a> {
    pub fn new(connection: &'a Connection) -> Result<Self> {
        let columns = |table: &str, alias: &str, wanted: &[&str]| -> Result<String> {
            let present: HashSet<String> = connection
                .prepare_cached("SELECT name FROM pragma_table_info(?)")?
                .query_map([table], |row| row.get(0))?
                .collect::<Result<_>>()?;
            let column = |name: &&str| match present.contains(*name) {
                true => format!("{alias}.{name} AS {name}"),
                false => format!("NULL AS {name}"),
            };
            Ok(wanted.iter().map(column).collect::<Vec<_>>().join(", "))
        };
        let select = format!(
            "SELECT m.ROWID AS rowid, h.id AS handle, {} FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id",
            columns("message", "m", &COLUMNS)?
        );
        Ok(Self {
            connection,
            select,
            chat_columns: columns("chat", "c", &CHAT_COLUMNS)?,
            attachment_columns: columns("attachment", "a", &ATTACHMENT_COLUMNS)?,
            groups: OnceCell::new(),
        })
    }

    fn rows(&self, condition: &str, values: impl Params) -> Result<Vec<Row>> {
        self.connection
            .prepare_cached(&format!("{} WHERE {condition}", self.select))?
            .query_map(values, |row| self.decode(&NamedRow::new(row)))?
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

    /// The latest date of any row, up to `limit`.
    pub fn newest_until(&self, limit: Timestamp) -> Result<Option<Timestamp>> {
        let nanoseconds = limit.as_nanosecond() - i128::from(APPLE_EPOCH) * 1_000_000_000;
        let sql = "SELECT CAST(max(date) AS INTEGER) FROM message WHERE date <= ?";
        let date: Option<i64> =
            self.connection.query_row(sql, [i64::try_from(nanoseconds).unwrap_or(i64::MAX)], |row| row.get(0))?;
        Ok(date.and_then(apple_time).filter(|date| *date <= limit))
    }

    pub fn chats(&self) -> Result<Vec<Chat>> {
        let sql = format!("SELECT {} FROM chat c", self.chat_columns);
        self.connection.prepare_cached(&sql)?.query_map([], |row| self.chat(row))?.collect()
    }

    fn chat(&self, row: &rusqlite::Row) -> Result<Chat> {
        let guid: String = row.get("guid").unwrap_or_default();
        let in_guid = |_| guid.rsplit(';').next().unwrap_or_default().to_owned();
        let group = is_group(row);
        let mut kin = Vec::new();
        for id in group_ids(row).filter(|_| group) {
            kin.extend(self.groups()?.get(&id).into_iter().flatten().cloned());
        }
        let junk =
            row.get("is_filtered").unwrap_or(0_i64) > UNKNOWN_SENDER || row.get("is_blackholed").unwrap_or(false);
        Ok(Chat { identifier: row.get("chat_identifier").unwrap_or_else(in_guid), guid, group, junk, kin })
    }

    fn groups(&self) -> Result<&HashMap<String, Vec<String>>> {
        if let Some(groups) = self.groups.get() {
            return Ok(groups);
        }
        let mut groups: HashMap<String, Vec<String>> = HashMap::new();
        let mut statement = self.connection.prepare(&format!("SELECT {} FROM chat c", self.chat_columns))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let guid: String = row.get("guid").unwrap_or_default();
            for id in group_ids(row).filter(|_| is_group(row)) {
                groups.entry(id).or_default().push(group_name(&guid).to_owned());
            }
        }
        Ok(self.groups.get_or_init(|| groups))
    }

    fn decode(&self, row: &NamedRow) -> Result<Row> {
        // No value is trusted to have its declared type: one odd row must not stall the rest.
        let bytes = |name: &str| row.get_ref(name).map(|value| value.as_bytes().unwrap_or_default());
        let string = |name| bytes(name).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let number = |name: &str| {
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
        let subject = string("subject")?.trim().to_owned();
        let marked = text.as_ref().is_ok_and(|text| text.as_ref().is_some_and(|text| text.contains(EMOJI)));
        // A card's or a preview's files are what it is drawn from.
        let attachments = match balloon.is_empty() {
            true => self.attachments(rowid, marked || number("cache_has_attachments")? != 0)?,
            false => Vec::new(),
        };
        let (unsent_parts, original) = edits(bytes("message_summary_info")?);
        let kind = match number("associated_message_type")? {
            1000 => Kind::Sticker,
            2000..4000 => Kind::Reaction,
            _ if number("item_type")? != 0 || number("is_system_message")? != 0 => Kind::Notice,
            _ if number("is_auto_reply")? != 0 => Kind::Notice,
            _ if text.is_err() => Kind::Unreadable,
            _ if number("is_audio_message")? != 0 => Kind::Voice,
            2 | 3 => Kind::Card,
            _ if !balloon.is_empty() && (balloon != LINK_PREVIEW || !worded) => Kind::Card,
            _ if worded || !subject.is_empty() => Kind::Text,
            _ => attachments.first().map_or(Kind::Other, |first| first.kind),
        };
        let chats = format!(
            "SELECT {} FROM chat_message_join CROSS JOIN chat c ON c.ROWID = chat_id WHERE message_id = ?",
            self.chat_columns
        );
        let sent = number("is_sent")? != 0;
        Ok(Row {
            rowid,
            guid: string("guid")?,
            chats: self
                .connection
                .prepare_cached(&chats)?
                .query_map([rowid], |row| self.chat(row))?
                .collect::<Result<_>>()?,
            handle: string("handle")?,
            own_handle: string("destination_caller_id")?,
            from_me: number("is_from_me")? != 0,
            service: string("service")?,
            kind,
            text,
            original,
            unsent: unsent_parts && !worded,
            has_lost_a_part: unsent_parts,
            link_preview: balloon == LINK_PREVIEW,
            subject,
            is_recording: number("is_audio_message")? != 0,
            transcript: if kind == Kind::Voice { body::transcript(bytes("attributedBody")?) } else { None },
            attachments,
            replies_to: Some(string("thread_originator_guid")?).filter(|guid| !guid.is_empty()),
            spam: number("is_spam")? != 0,
            scheduled: number("schedule_type")? != 0 && (!sent || number("schedule_state")? != 0),
            at: Some(number("date")?).filter(|date| *date != 0).and_then(apple_time),
            sent,
            delivered: number("is_delivered")? != 0,
            error: number("error")?,
        })
    }

    /// `expected` says that the row speaks of one, whose own row may come later.
    fn attachments(&self, rowid: i64, expected: bool) -> Result<Vec<Attachment>> {
        let sql = format!(
            "SELECT {} FROM message_attachment_join CROSS JOIN attachment a ON a.ROWID = attachment_id WHERE message_id = ? ORDER BY attachment_id LIMIT {MOST_ATTACHMENTS}",
            self.attachment_columns
        );
        let found: Vec<Option<Attachment>> = self
            .connection
            .prepare_cached(&sql)?
            .query_map([rowid], |row| Ok(attachment(row)))?
            .collect::<Result<_>>()?;
        if found.is_empty() && expected {
            let (name, mime) = Default::default();
            return Ok(vec![Attachment { kind: Kind::File, name, mime, path: None, is_only_expected: true }]);
        }
        let shown = || found.iter().flatten();
        Ok(shown().filter(|one| !shown().any(|other| one.is_the_film_of(other))).cloned().collect())
    }
}

/// `None` for what Messages does not show: the makings of a preview, or the layout of an MMS.
fn attachment(row: &rusqlite::Row) -> Option<Attachment> {
    let [mime, name, path] =
        ["mime_type", "transfer_name", "filename"].map(|column| row.get::<_, String>(column).unwrap_or_default());
    let extension = Path::new(&name).extension().unwrap_or_default().to_ascii_lowercase();
    let is_set = |column| row.get(column).unwrap_or(false);
    let kind = match extension.to_str() {
        _ if is_set("is_sticker") => Kind::Sticker,
        _ if is_set("hide_attachment") || mime == "application/smil" => return None,
        _ if name.ends_with(".pluginPayloadAttachment") => return None,
        // Messages leaves the type of some of Apple's own formats empty.
        Some("heic" | "heif") if mime.is_empty() => Kind::Image,
        Some("caf" | "amr") if mime.is_empty() => Kind::Voice,
        _ => Kind::of_mime(&mime),
    };
    let is_whole = !path.is_empty() && !TRANSFERRING.contains(&row.get("transfer_state").unwrap_or(0));
    Some(Attachment { kind, name, mime, path: is_whole.then(|| path.into()), is_only_expected: false })
}

fn is_group(chat: &rusqlite::Row) -> bool {
    chat.get("style") == Ok(GROUP_STYLE) || chat.get::<_, String>("guid").is_ok_and(|guid| guid.contains(";+;"))
}

fn group_ids(chat: &rusqlite::Row) -> impl Iterator<Item = String> {
    let ids = ["group_id", "original_group_id"].map(|column| chat.get::<_, String>(column).unwrap_or_default());
    ids.into_iter().filter(|id| !id.trim().is_empty())
}

/// From `message_summary_info`: whether any part was unsent, and the text before the first edit.
pub fn edits(summary: &[u8]) -> (bool, Option<String>) {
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
