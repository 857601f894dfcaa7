//! iMessage and SMS: read from `chat.db`, sent through AppleScript.

pub mod body;
mod chats;
mod content;
pub mod database;
mod directory;
mod downloads;
pub mod handle;
mod read;
pub mod script;
pub mod self_chat;
mod settings;
mod spelling;
mod tapback;
mod unsettled;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Channel, Finding, HALTED, Leftover, NotSent, Outgoing, Prepared, Purpose, Reading, Revision, Update, View,
    evidence, parse_cursor, to_cursor,
};
use crate::domain::codes;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::message::{Address, Kind, MAX_CHARACTERS, Message};
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::domain::signature::Identity;
use crate::domain::text::shorten;
use crate::system::clock::Clock;
use crate::system::foreign_db::{ForeignDb, Unreadable};
use chats::{chats_of, is_chat_of};
use content::Route;
use database::{Messages, Row};
use directory::Directory;
use read::Cursor;
use script::{Ran, Sender, Way};
pub use settings::{NAME, Settings};
#[cfg(feature = "internal")]
pub use tapback::targets as tapback_targets;

/// How things stood before a send.
#[derive(Serialize, Deserialize)]
struct Before {
    rowid: i64,
    /// Exactly as stored: a rewritten guid can swallow a message without an error.
    chat: Option<String>,
}

/// What is known of the permission to script Messages.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Automation {
    Untried,
    Blocked(&'static str),
    Allowed,
}

pub struct IMessage {
    settings: Settings,
    database: ForeignDb,
    clock: Arc<dyn Clock>,
    sender: Arc<dyn Sender>,
    automation: Automation,
    /// The unanswered messages that the last read was given.
    examined: Vec<(Address, Message)>,
}

impl IMessage {
    pub fn new(settings: Settings, sender: Arc<dyn Sender>, clock: Arc<dyn Clock>) -> Self {
        let database = ForeignDb::new(&settings.db);
        Self { database, settings, clock, sender, automation: Automation::Untried, examined: Vec::new() }
    }

    fn set_automation(&mut self, automation: Automation) {
        let before = self.health();
        self.automation = automation;
        if self.health() != before {
            // So that the next reading reports it.
            self.database.touch();
        }
    }

    /// Why a send must wait. Once Messages has answered, it is not asked again until a send goes wrong.
    fn obstacle(&mut self) -> Option<&'static str> {
        if self.automation == Automation::Allowed {
            return None;
        }
        let obstacle = self.sender.obstacle();
        self.set_automation(obstacle.map_or(Automation::Allowed, Automation::Blocked));
        obstacle
    }

    /// A blocked channel is not down, or no send would be tried that could find it free again.
    fn health(&self) -> Health {
        match self.automation {
            Automation::Blocked(why) => Health::new(Condition::Degraded, why),
            _ => Health::ok(),
        }
    }

    /// Our row for this attempt, and whether a ghost (an empty row of ours in no chat) appeared.
    fn find_sent(&mut self, attempt: &Attempt, before: &Before) -> Result<(Option<Row>, bool), Unreadable> {
        let rows = self.database.read(|connection| Messages::new(connection)?.own_after(before.rowid))?;
        let ghost = rows.iter().any(|row| row.chats.is_empty() && row.words().is_empty());
        let text = spelling::plain(&attempt.text);
        let is_ours = |row: &Row| {
            !row.scheduled
                && spelling::plain(&row.words()) == text
                && row.chats.iter().any(|chat| is_chat_of(chat, &attempt.address, self.settings.region))
        };
        // Messages may try a failed row again as a new one, by SMS.
        Ok((rows.into_iter().filter(is_ours).min_by_key(|row| row.error != 0), ghost))
    }
}

/// What has become of a message since it was stored. A cursor sees neither edits nor unsends.
fn revision(messages: &Messages, message: &Message) -> rusqlite::Result<Option<Revision>> {
    let route: Option<Route> = parse_cursor(message.route.as_deref());
    let Some(row) = route.map(|route| messages.by_guid(&route.message)).transpose()?.flatten() else { return Ok(None) };
    let words = shorten(&row.full_text(), MAX_CHARACTERS);
    let key = message.key.clone();
    Ok(match message.kind {
        // Messages can correct a row's direction just after inserting it.
        _ if row.unsent || row.from_me => Some(Revision { key, text: None }),
        // Which part it was is not known here, so no attachment stays.
        kind if kind != Kind::Text && row.has_lost_a_part => Some(Revision { key, text: None }),
        Kind::Text
            if words != message.text
                && (!message.text.contains(codes::MASK)
                    || codes::mask_digits(&words) != codes::mask_digits(&message.text)) =>
        {
            Some(Revision { key, text: Some(words) })
        }
        _ => None,
    })
}

/// So that no agent is shown what was taken back while its turn waited.
fn add_revisions(
    messages: &Messages,
    unanswered: &[(Address, Message)],
    updates: &mut Vec<Update>,
) -> rusqlite::Result<()> {
    for (address, message) in unanswered {
        let Some(revision) = revision(messages, message)? else { continue };
        match updates.iter_mut().find(|update| update.address == *address) {
            Some(update) => update.revisions.push(revision),
            None => updates.push(Update { revisions: vec![revision], ..Update::new(address) }),
        }
    }
    Ok(())
}

fn health_of(unreadable: &Unreadable) -> Health {
    let condition =
        if matches!(unreadable, Unreadable::Denied(_)) { Condition::NoPermission } else { Condition::Unreadable };
    Health::new(condition, unreadable.to_string())
}

impl Channel for IMessage {
    fn name(&self) -> &str {
        NAME
    }

    fn trigger_database(&self) -> Option<&std::path::Path> {
        Some(&self.settings.db)
    }

    fn read(&mut self, view: &View) -> Reading {
        let (now, region) = (self.clock.now(), self.settings.region);
        let cursor: Option<Cursor> = parse_cursor(view.cursor.as_deref());
        if cursor.as_ref().is_none_or(|cursor| cursor.is_due(now))
            || view.chats.iter().any(|chat| chat.cursor.is_none())
        {
            self.database.touch();
        }
        if self.examined != view.unanswered {
            // One may have been unsent during a read that did not know of it yet.
            if !view.unanswered.is_empty() {
                self.database.touch();
            }
            self.examined.clone_from(&view.unanswered);
        }
        let folder = self.settings.folder();
        match self.database.read_if_changed(|connection| {
            let messages = Messages::new(connection)?;
            let mut batch = read::read(&messages, &Directory::new(view, region), cursor.as_ref(), folder, now)?;
            add_revisions(&messages, &view.unanswered, &mut batch.updates)?;
            Ok(batch)
        }) {
            Ok(None) => Reading::default(),
            Ok(Some(batch)) => {
                if batch.more {
                    self.database.touch();
                }
                Reading {
                    cursor: (Some(&batch.cursor) != cursor.as_ref()).then(|| to_cursor(&batch.cursor)),
                    triggered: batch.updates.iter().flat_map(|update| &update.messages).any(|message| !message.history),
                    updates: batch.updates,
                    phone_messages: batch.phone_messages,
                    health: Some(self.health()),
                    scanned: true,
                    more: batch.more,
                    ..Reading::default()
                }
            }
            Err(unreadable) => Reading { health: Some(health_of(&unreadable)), ..Reading::default() },
        }
    }

    fn peek(&mut self, view: &View) -> Vec<(Address, Message)> {
        self.database.touch();
        let updates = self.read(view).updates.into_iter();
        // The next read must find the same again.
        self.database.touch();
        updates.flat_map(|update| std::iter::repeat(update.address).zip(update.messages)).collect()
    }

    fn examine(&mut self, _send_test: Option<&Identity>) -> Vec<Check> {
        let readable = self.database.read(|connection| Messages::new(connection)?.last());
        let readable = readable.map(|_| "it can be read").map_err(|unreadable| match unreadable {
            Unreadable::Denied(_) => health_of(&unreadable),
            _ => Health::new(
                Condition::Unreadable,
                format!("{unreadable}; open Messages and sign in, or check imessage.db"),
            ),
        });
        let scriptable = self.sender.check();
        if scriptable.is_ok() {
            self.set_automation(Automation::Allowed);
        }
        vec![
            Check::new("Messages database", readable),
            Check::new("Automation", scriptable.map(|()| "Messages answers scripts")),
        ]
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        let rows = self.database.read(|connection| Messages::new(connection)?.just_before(i64::MAX, 2000));
        let mut addresses = Vec::new();
        let rows = rows.map_err(|unreadable| health_of(&unreadable))?.into_iter().filter(|row| !row.spam);
        for chat in rows.flat_map(|row| row.chats).filter(|chat| !chat.junk) {
            let handle = if chat.group { chat.guid } else { handle::normalise(&chat.identifier, self.settings.region) };
            // A short code is a machine's.
            let personal = chat.group || handle.starts_with('+') || handle.contains('@');
            let address = Address { channel: NAME.to_owned(), handle, group: chat.group };
            if personal && !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        Ok(addresses)
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        if outgoing.purpose == Purpose::Send
            && let Some(why) = self.obstacle()
        {
            return (Prepared::Obstacle(why.to_owned()), Leftover::None);
        }
        let (address, region) = (outgoing.reply.to(), self.settings.region);
        let cursor: Option<Cursor> = parse_cursor(view.cursor.as_deref());
        let (now, folder) = (self.clock.now(), self.settings.folder());
        let prepared = self.database.read(|connection| {
            let messages = Messages::new(connection)?;
            let revisions: Vec<Revision> = outgoing
                .answering
                .iter()
                .filter_map(|message| revision(&messages, message).transpose())
                .collect::<Result<_, _>>()?;
            let unread = read::read(&messages, &Directory::new(view, region), cursor.as_ref(), folder, now)?;
            if !revisions.is_empty()
                || unread.more
                || unread.updates.iter().any(|update| update.address == *address && !update.messages.is_empty())
            {
                return Ok(Prepared::Changed(revisions));
            }
            let rowid = messages.last()?.map_or(0, |row| row.rowid);
            let mut chat = outgoing
                .answering
                .iter()
                .rev()
                .find_map(|message| parse_cursor::<Route>(message.route.as_deref()))
                .map(|route| route.chat);
            if chat.is_none() {
                chat = chats_of(&messages, address, region)?.pop();
            }
            if chat.is_none() && address.group {
                return Ok(Prepared::Obstacle("Messages has no such group".into()));
            }
            Ok(Prepared::Ready { before: to_cursor(&Before { rowid, chat }) })
        });
        (prepared.unwrap_or(Prepared::Later), Leftover::None)
    }

    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent> {
        let before: Before =
            parse_cursor(Some(&attempt.before)).ok_or_else(|| NotSent::for_now("nothing was prepared"))?;
        let by_participant = (!attempt.address.group).then_some((Way::Participant, &attempt.address.handle));
        let mut signals = Evidence::new();
        let refused = |why: String, signals| Err(NotSent { why, may_retry: false, evidence: signals });
        for (way, recipient) in before.chat.iter().map(|guid| (Way::Chat, guid)).chain(by_participant) {
            if outgoing.halted.load(Ordering::SeqCst) {
                return Err(NotSent::for_now(HALTED));
            }
            signals = evidence([("route", way.word().into())]);
            let ran = self.sender.send(way, recipient, &attempt.text);
            if matches!(ran, Ran::MayHaveSent(Some(_)) | Ran::Refused(_)) {
                self.set_automation(Automation::Untried);
            }
            match ran {
                Ran::MayHaveSent(error) => {
                    signals.extend(error.map(|error| ("script_error".to_owned(), error.into())));
                    return Ok(signals);
                }
                Ran::Refused(why) => return refused(why, signals),
                Ran::NotFound => {
                    // The error says that nothing went, and the database must agree.
                    self.clock.sleep(self.settings.read_back.duration() / 8);
                    if !matches!(self.find_sent(attempt, &before), Ok((None, false))) {
                        return Ok(signals);
                    }
                }
            }
        }
        refused("Messages does not know this chat".into(), signals)
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        let Some(before) = parse_cursor::<Before>(Some(&attempt.before)) else {
            return Finding::erased();
        };
        let deadline = self.clock.elapsed()
            + if attempt.checks == 0 { self.settings.read_back.duration() } else { Duration::ZERO };
        loop {
            let finding = self.find_sent(attempt, &before).map_or_else(Finding::cannot_tell, |(row, ghost)| {
                let (sent, delivered, error) =
                    row.as_ref().map_or((false, false, 0), |row| (row.sent, row.delivered, row.error));
                let status = match () {
                    () if error != 0 => SendStatus::NotSent,
                    () if sent => SendStatus::Confirmed,
                    () => SendStatus::Unknown,
                };
                let signals = [
                    ("row", row.is_some().into()),
                    ("sent", (status == SendStatus::Confirmed).into()),
                    ("delivered", delivered.into()),
                    ("failed", (error != 0).into()),
                    ("ghost_row", ghost.into()),
                ];
                Finding {
                    box_empty: false,
                    status,
                    evidence: evidence(signals),
                    look_again: error == 0 && !(sent && (delivered || attempt.address.group)),
                }
            });
            if finding.status != SendStatus::Unknown || self.clock.elapsed() >= deadline {
                return finding;
            }
            self.clock.sleep(Duration::from_millis(25));
        }
    }
}
