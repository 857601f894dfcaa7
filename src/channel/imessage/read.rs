//! Following `chat.db`. A plain row-id cursor would both lose and repeat messages, so rows
//! without a chat are kept waiting, and a message's key is its content and not its guid.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use rusqlite::Result;
use serde::{Deserialize, Serialize};

use super::database::{Chat, Messages, Row};
use super::handle::{Region, normalise};
use crate::channel::{PhoneMessage, Update, View, parse_cursor, to_cursor};
use crate::domain::codes;
use crate::domain::message::{Kind, Message, Side};
use crate::domain::notice::ChatProblem;

const BATCH: usize = 500;
const HISTORY: usize = 30;
const MOST_WAITING: usize = 1000;
/// A row with no chat is reported after the first, and given up after the second.
const LATE: SignedDuration = SignedDuration::from_mins(10);
const LOST: SignedDuration = SignedDuration::from_hours(7 * 24);
const TWIN_WINDOW: SignedDuration = SignedDuration::from_secs(90);

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    rowid: i64,
    /// That row's, to notice a replaced database.
    guid: String,
    baseline: Timestamp,
    /// When the cursor last moved.
    moved_at: Timestamp,
    waiting: Vec<Waiting>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Waiting {
    rowid: i64,
    since: Timestamp,
    reported: bool,
}

impl Cursor {
    /// Whether time alone has given it something to do.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.waiting.iter().any(|waiting| now > waiting.since + if waiting.reported { LOST } else { LATE })
    }
}

/// Where a message came from, kept with it.
#[derive(Serialize, Deserialize)]
pub struct Route {
    pub chat: String,
    pub message: String,
}

/// The listed chats, by what `chat.db` calls them.
pub struct Directory<'a> {
    view: &'a View,
    by_handle: HashMap<(bool, &'a str), usize>,
    region: Option<Region>,
}

impl<'a> Directory<'a> {
    pub fn new(view: &'a View, region: Option<Region>) -> Self {
        let keys =
            view.chats.iter().map(|chat| (chat.address.group, name_of(&chat.address.handle, chat.address.group)));
        Self { view, by_handle: keys.zip(0..).collect(), region }
    }

    fn person(&self, handle: &str) -> Option<usize> {
        self.by_handle.get(&(false, normalise(handle, self.region).as_str())).copied()
    }

    fn find(&self, chat: &Chat) -> Option<usize> {
        if chat.group {
            self.by_handle.get(&(true, name_of(&chat.guid, true))).copied()
        } else {
            self.person(&chat.identifier)
        }
    }
}

/// A group's guid without the service, which macOS 26 rewrites to `any`.
pub fn name_of(handle: &str, group: bool) -> &str {
    if group { handle.rsplit(";+;").next().unwrap_or(handle) } else { handle }
}

pub struct Batch {
    pub cursor: Cursor,
    pub updates: Vec<Update>,
    pub phone_messages: Vec<PhoneMessage>,
    pub more: bool,
}

struct Reader<'a> {
    messages: &'a Messages<'a>,
    directory: &'a Directory<'a>,
    now: Timestamp,
    updates: BTreeMap<usize, Update>,
    phone_messages: Vec<PhoneMessage>,
}

pub fn read(messages: &Messages, directory: &Directory, cursor: Option<&Cursor>, now: Timestamp) -> Result<Batch> {
    let mut reader = Reader { messages, directory, now, updates: BTreeMap::new(), phone_messages: Vec::new() };
    let mut cursor = match cursor {
        Some(cursor) if cursor.rowid == 0 || messages.row(cursor.rowid)?.is_some_and(|row| row.guid == cursor.guid) => {
            cursor.clone()
        }
        Some(lost) => reanchored(messages, lost, now)?,
        None => at(messages.last()?, now, now),
    };
    reader.take_history(cursor.rowid)?;
    let mut waiting = Vec::new();
    for mut entry in std::mem::take(&mut cursor.waiting) {
        let Some(row) = messages.row(entry.rowid)? else { continue };
        if !row.chats.is_empty() {
            reader.take(&row, entry.reported)?;
        } else if now <= entry.since + LOST {
            if !entry.reported && now > entry.since + LATE {
                reader.report_orphan(&row);
                entry.reported = true;
            }
            waiting.push(entry);
        }
    }
    let rows = messages.after(cursor.rowid, BATCH)?;
    for row in &rows {
        if !row.chats.is_empty() {
            reader.take(row, false)?;
        } else if waiting.len() >= MOST_WAITING {
            reader.report_orphan(row);
        } else if row.at.is_none_or(|at| at + SignedDuration::from_secs(1) >= cursor.baseline) {
            waiting.push(Waiting { rowid: row.rowid, since: now, reported: false });
        }
    }
    let more = rows.len() == BATCH;
    if let Some(last) = rows.into_iter().next_back() {
        cursor = at(Some(last), cursor.baseline, now);
    }
    Ok(Batch {
        cursor: Cursor { waiting, ..cursor },
        updates: reader.updates.into_values().collect(),
        phone_messages: reader.phone_messages,
        more,
    })
}

fn at(row: Option<Row>, baseline: Timestamp, now: Timestamp) -> Cursor {
    let (rowid, guid) = row.map(|row| (row.rowid, row.guid)).unwrap_or_default();
    Cursor { rowid, guid, baseline, moved_at: now, waiting: Vec::new() }
}

/// Row ids mean nothing in a replaced database, so go back by date. What is read twice has the
/// same key, and is dropped when stored.
fn reanchored(messages: &Messages, lost: &Cursor, now: Timestamp) -> Result<Cursor> {
    let since = (lost.moved_at - LOST).max(lost.baseline - SignedDuration::from_secs(1));
    let before_first = messages.just_before(messages.first_since(since)?.unwrap_or(i64::MAX), 1)?.pop();
    Ok(at(before_first, lost.baseline, now))
}

impl Reader<'_> {
    fn update(&mut self, index: usize) -> &mut Update {
        self.updates.entry(index).or_insert_with(|| Update::new(&self.directory.view.chats[index].address))
    }

    /// For chats listed since the last read.
    fn take_history(&mut self, up_to: i64) -> Result<()> {
        let fresh: Vec<usize> = (0..)
            .zip(&self.directory.view.chats)
            .filter(|(_, chat)| chat.cursor.is_none())
            .map(|(index, _)| index)
            .collect();
        if fresh.is_empty() {
            return Ok(());
        }
        for index in &fresh {
            self.update(*index).cursor = Some(to_cursor(&self.now));
        }
        for chat in self.messages.chats()? {
            let Some(index) = self.directory.find(&chat).filter(|index| fresh.contains(index)) else { continue };
            for row in self.messages.latest_in(&chat.guid, up_to, HISTORY)? {
                let message = self.message(&row, &chat)?.map(|message| Message { history: true, ..message });
                self.update(index).messages.extend(message);
            }
        }
        Ok(())
    }

    fn take(&mut self, row: &Row, was_reported: bool) -> Result<()> {
        self.phone_messages.extend(self.phone_message(row));
        if let Some(index) = self.directory.person(&row.handle).filter(|_| was_reported) {
            self.update(index).problem = Some(None);
        }
        let Some((index, chat)) = row.chats.iter().find_map(|chat| Some((self.directory.find(chat)?, chat))) else {
            return Ok(());
        };
        let listed_at = parse_cursor(self.directory.view.chats[index].cursor.as_deref()).unwrap_or(self.now);
        // Older databases keep whole seconds.
        let message = self
            .message(row, chat)?
            .map(|message| Message { history: message.at.as_second() < listed_at.as_second(), ..message });
        if let Some(message) = message {
            self.update(index).messages.push(message);
        }
        Ok(())
    }

    /// A row of the self-chat that is the owner's beyond doubt.
    fn phone_message(&self, row: &Row) -> Option<PhoneMessage> {
        let owner = self.directory.view.owner.as_deref()?;
        let is_owner = |handle: &str| normalise(handle, self.directory.region) == owner;
        let chat = row.chats.iter().find(|chat| !chat.group && is_owner(&chat.identifier))?;
        let genuine = (row.from_me || is_owner(&row.handle)) && !row.is_forgeable_in(chat);
        // An edit or an unsend must not turn a row into a second command.
        let as_typed = row.kind == Kind::Text && !row.unsent && row.original.is_none();
        Some(PhoneMessage { text: row.words(), at: row.at?, from_me: row.from_me }).filter(|_| genuine && as_typed)
    }

    fn report_orphan(&mut self, row: &Row) {
        if let Some(index) = self.directory.person(&row.handle).filter(|_| !row.from_me && row.kind.is_spoken()) {
            let why = format!("message row {} belongs to no chat, so it cannot be answered", row.rowid);
            self.update(index).problem = Some(Some((ChatProblem::Unconfirmed, why)));
        }
    }

    fn message(&self, row: &Row, chat: &Chat) -> Result<Option<Message>> {
        let handle = normalise(&row.handle, self.directory.region);
        let own_echo =
            !row.from_me && !row.own_handle.is_empty() && handle == normalise(&row.own_handle, self.directory.region);
        if own_echo || row.unsent || self.is_preview_twin(row, chat)? {
            return Ok(None);
        }
        let side = if row.from_me { Side::Out } else { Side::In };
        let words = row.words();
        let original = Row { text: Ok(row.original.clone().or(Some(words.clone()))), ..row.clone() }.words();
        let sender = if row.from_me { "" } else { &handle };
        let content = format!("{side}\0{sender}\0{}", codes::mask_even_if_bare(&original));
        let when = row.at.map_or_else(|| row.guid.clone(), |at| at.as_nanosecond().to_string());
        let key = format!("{when}-{:08x}", xxhash_rust::xxh3::xxh3_64(content.as_bytes()) as u32);
        let text = row.attachment_name.clone().filter(|_| row.kind == Kind::File).unwrap_or(words);
        Ok(Some(Message {
            sender: Some(handle).filter(|_| chat.group && !row.from_me),
            forgeable: row.is_forgeable_in(chat),
            route: Some(to_cursor(&Route { chat: chat.guid.clone(), message: row.guid.clone() })),
            ..Message::new(key, side, row.kind, text, row.at.unwrap_or(self.now))
        }))
    }

    /// A link can come as two rows, its text and its preview.
    fn is_preview_twin(&self, row: &Row, chat: &Chat) -> Result<bool> {
        let words = row.words();
        if words.is_empty() || !row.link_preview && !words.contains("://") {
            return Ok(false);
        }
        let is_twin = |earlier: &Row| {
            let close = row.at.zip(earlier.at).is_some_and(|(a, b)| a.duration_since(b).abs() <= TWIN_WINDOW);
            let same_source = earlier.from_me == row.from_me
                && earlier.handle == row.handle
                && earlier.chats.iter().all(|other| other.guid == chat.guid);
            let repeats = if row.link_preview {
                !earlier.link_preview && holds_link(&earlier.words(), &words) || earlier.words() == words
            } else {
                earlier.link_preview && earlier.words() == words
            };
            close && same_source && repeats
        };
        Ok(self.messages.just_before(row.rowid, 30)?.iter().any(is_twin))
    }
}

/// Whether `text` holds this very link, and not a longer one that starts the same.
fn holds_link(text: &str, link: &str) -> bool {
    let rest = |(start, _): (usize, &str)| text.get(start + link.len()..).unwrap_or_default();
    text.match_indices(link)
        .map(rest)
        .any(|rest| !rest.trim_start_matches(['.', ',', '!', '?', ')']).starts_with(|c: char| c.is_ascii_graphic()))
}
