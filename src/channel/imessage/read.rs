//! Following `chat.db`. A plain row-id cursor would both lose and repeat messages, so rows
//! without a chat are kept waiting, and a message's key is its content and not its guid.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rusqlite::Result;
use serde::{Deserialize, Serialize};

use super::content::{Content, Part};
use super::database::{Chat, Messages, Row};
use super::directory::Directory;
use super::downloads::Download;
use super::handle::normalise;
use super::unsettled::{self, Fate, Unsettled};
use crate::channel::files::Files;
use crate::channel::listing::{CLOCK_ERROR, Dated, Listing};
use crate::channel::{PhoneMessage, Revision, Update, to_cursor};
use crate::domain::message::{Kind, Message};
use crate::domain::notice::ChatProblem;
use crate::domain::remote::Via;

const BATCH: usize = 500;
const HISTORY: usize = 30;
const MOST_WAITING: usize = 1000;
/// A row with no chat is reported after the first, and given up after the second.
const LATE: SignedDuration = SignedDuration::from_mins(10);
const LOST: SignedDuration = SignedDuration::from_hours(7 * 24);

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
    unsettled: Vec<Unsettled>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    downloads: Vec<Download>,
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
            || self.unsettled.iter().any(|row| row.due.is_some_and(|due| due <= now))
            || !self.downloads.is_empty()
    }
}

/// The id and guid of the database's last row when a chat was listed.
type LastRow = Option<(i64, String)>;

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
    unsettled: Vec<Unsettled>,
    downloads: Vec<Download>,
    files: Files,
    folder: &'a Path,
}

pub fn read(
    messages: &Messages,
    directory: &Directory,
    cursor: Option<&Cursor>,
    folder: &Path,
    now: Timestamp,
) -> Result<Batch> {
    let mut reader = Reader {
        messages,
        directory,
        now,
        updates: BTreeMap::new(),
        phone_messages: Vec::new(),
        unsettled: Vec::new(),
        downloads: Vec::new(),
        files: Files::default(),
        folder,
    };
    let downloads = cursor.map(|cursor| cursor.downloads.clone()).unwrap_or_default();
    let earlier = cursor.map(|cursor| cursor.unsettled.clone()).unwrap_or_default();
    let mut cursor = match cursor {
        Some(cursor) if cursor.rowid == 0 || messages.row(cursor.rowid)?.is_some_and(|row| row.guid == cursor.guid) => {
            cursor.clone()
        }
        Some(lost) => reanchored(messages, lost, now)?,
        None => at(messages.last()?, now, now),
    };
    if now.as_second() < cursor.baseline.as_second() {
        cursor.baseline = now - CLOCK_ERROR;
    }
    reader.take_history(cursor.rowid)?;
    earlier.into_iter().try_for_each(|entry| reader.follow(entry))?;
    downloads.into_iter().try_for_each(|download| reader.follow_download(download))?;
    let mut waiting = Vec::new();
    for mut entry in std::mem::take(&mut cursor.waiting) {
        let Some(row) = messages.row(entry.rowid)? else { continue };
        if !row.chats.is_empty() {
            reader.take(&row, entry.reported)?;
        } else if !entry.reported || now <= entry.since + LOST {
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
        } else if row.at.is_none_or(|at| at >= cursor.baseline - CLOCK_ERROR) {
            waiting.push(Waiting { rowid: row.rowid, since: now, reported: false });
        }
    }
    let more = rows.len() == BATCH || reader.files.has_more;
    if let Some(last) = rows.into_iter().next_back() {
        cursor = at(Some(last), cursor.baseline, now);
    }
    unsettled::bound(&mut reader.unsettled);
    Ok(Batch {
        cursor: Cursor { waiting, unsettled: reader.unsettled, downloads: reader.downloads, ..cursor },
        updates: reader.updates.into_values().collect(),
        phone_messages: reader.phone_messages,
        more,
    })
}

fn at(row: Option<Row>, baseline: Timestamp, now: Timestamp) -> Cursor {
    let (rowid, guid) = row.map(|row| (row.rowid, row.guid)).unwrap_or_default();
    Cursor { rowid, guid, baseline, moved_at: now, ..Cursor::default() }
}

/// Row ids mean nothing in a replaced database, so go back by date. What is read twice has the
/// same key, and is dropped when stored.
fn reanchored(messages: &Messages, lost: &Cursor, now: Timestamp) -> Result<Cursor> {
    let baseline = if now < lost.baseline { now - CLOCK_ERROR } else { lost.baseline };
    let since = (lost.moved_at.min(now) - LOST).max(baseline - SignedDuration::from_secs(1));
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
        let place: LastRow = self.messages.last()?.map(|row| (row.rowid, row.guid));
        let listing = to_cursor(&Listing { at: self.now, newest: self.messages.newest_until(self.now)?, place });
        for index in &fresh {
            self.update(*index).cursor = Some(listing.clone());
        }
        for chat in self.messages.chats()? {
            let Some(index) = self.directory.find(&chat).filter(|index| fresh.contains(index)) else { continue };
            for row in self.messages.latest_in(&chat.guid, up_to, HISTORY)? {
                self.add(&row, index, &chat, true)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, row: &Row, was_reported: bool) -> Result<()> {
        self.phone_messages.extend(self.phone_message(row));
        if let Some(index) = self.directory.person(&row.handle).filter(|_| was_reported) {
            self.update(index).problem = Some(None);
        }
        let Some((index, chat)) = self.listed_chat(row) else { return Ok(()) };
        let history = self.is_history(row, index, chat)?;
        self.add(row, index, chat, history)
    }

    fn listed_chat<'r>(&self, row: &'r Row) -> Option<(usize, &'r Chat)> {
        row.chats.iter().find_map(|chat| Some((self.directory.find(chat)?, chat)))
    }

    fn content(&self, row: &Row, chat: &Chat) -> Result<Vec<Message>> {
        let content = Content { messages: self.messages, directory: self.directory, row, chat };
        Ok(content.to_parts(self.now)?.into_iter().map(|(message, _)| message).collect())
    }

    /// Hands over what there is of a new row of theirs, and follows it if more is to come.
    fn advance(&mut self, mut download: Download, row: &Row, index: usize, chat: &Chat) -> Result<()> {
        let content = Content { messages: self.messages, directory: self.directory, row, chat };
        let parts: Vec<Part> = content.to_parts(self.now)?;
        for message in download.advance(row, parts, (&mut self.files, self.folder), self.now) {
            self.update(index).messages.push(message);
        }
        self.downloads.extend(Some(download).filter(|download| !download.is_done()));
        Ok(())
    }

    fn follow_download(&mut self, download: Download) -> Result<()> {
        let Some(row) = self.messages.by_guid(&download.guid)? else { return Ok(()) };
        self.listed_chat(&row).map_or(Ok(()), |(index, chat)| self.advance(download, &row, index, chat))
    }

    fn add(&mut self, row: &Row, index: usize, chat: &Chat, history: bool) -> Result<()> {
        let is_followed = |entry: &Unsettled| self.unsettled.iter().any(|other| other.guid == entry.guid);
        let entry = Unsettled::of(row, self.now).filter(|entry| !history || entry.fate == Fate::Unsent);
        let entry = entry.filter(|entry| !is_followed(entry));
        self.unsettled.extend(entry);
        if !history && !row.from_me {
            return self.advance(Download::new(row, self.now), row, index, chat);
        }
        if !row.has_not_gone(self.now) {
            for message in self.content(row, chat)? {
                self.update(index).messages.push(Message { history, ..message });
            }
        }
        Ok(())
    }

    /// What was there at the listing is history. So is an old message that iCloud brings under a new row id.
    fn is_history(&mut self, row: &Row, index: usize, chat: &Chat) -> Result<bool> {
        // With no cursor, the chat is being listed in this very read.
        let Some(mut listing) = Listing::<LastRow>::parse(self.directory.view.chats[index].cursor.as_deref()) else {
            return Ok(true);
        };
        if listing.correct(self.now) {
            self.update(index).cursor = Some(to_cursor(&listing));
        }
        if let Some((last, guid)) = listing.place.as_ref().filter(|(last, _)| row.rowid <= *last)
            && self.messages.row(*last)?.is_some_and(|last| last.guid == *guid)
        {
            return Ok(true);
        }
        Ok(match row.at.map_or(Dated::After, |at| listing.judge(at)) {
            Dated::Before => true,
            Dated::After => false,
            // It is old if the chat has already gone on past the listing. Our own rows go by our clock.
            Dated::Unsure => {
                let earlier = self.messages.latest_in(&chat.guid, row.rowid - 1, HISTORY)?;
                let theirs = earlier.iter().filter(|row| !row.from_me);
                theirs.filter_map(|row| row.at).any(|at| listing.at <= at && at <= self.now)
            }
        })
    }

    /// Looks again at a row of the owner's whose fate was open.
    fn follow(&mut self, entry: Unsettled) -> Result<()> {
        let Some(row) = self.messages.by_guid(&entry.guid)? else { return Ok(()) };
        let (Some((index, chat)), now) = (self.listed_chat(&row), self.now) else { return Ok(()) };
        match (entry.fate, row.has_not_gone(now)) {
            (Fate::OnItsWay, false) if entry.has_settled(&row, now) => {}
            (Fate::OnItsWay, false) => self.unsettled.push(entry),
            (Fate::OnItsWay, true) => {
                for Message { key, .. } in self.content(&row, chat)? {
                    self.update(index).revisions.push(Revision { key, text: None });
                }
                self.unsettled.push(Unsettled { fate: Fate::Withdrawn, since: now, ..entry });
            }
            // Another try clears the error first, and may fail again.
            (_, not_gone) if not_gone || !row.sent => self.unsettled.push(Unsettled { due: row.due(now), ..entry }),
            (fate, _) => {
                let at = entry.went_at(&row, now);
                for message in self.content(&row, chat)? {
                    let key = if fate == Fate::Withdrawn { format!("again-{}", message.key) } else { message.key };
                    self.update(index).messages.push(Message { key, at, ..message });
                }
            }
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
        let as_typed = row.kind == Kind::Text && !row.unsent && row.original.is_none() && !row.waits_to_go(self.now);
        Some(PhoneMessage { text: row.words(), at: row.at?, from_me: row.from_me, via: Via::OwnChat })
            .filter(|_| genuine && as_typed)
    }

    fn report_orphan(&mut self, row: &Row) {
        if let Some(index) = self.directory.person(&row.handle).filter(|_| !row.from_me && row.kind.is_spoken()) {
            let why = format!("message row {} belongs to no chat, so it cannot be answered", row.rowid);
            self.update(index).problem = Some(Some((ChatProblem::Unconfirmed, why)));
        }
    }
}
