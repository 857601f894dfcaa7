//! Any other messenger, through an outside program that speaks JSON lines.

mod attachments;
mod backlog;
mod link;
mod protocol;
mod reason;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::mpsc::error::TryRecvError;

use super::files::Files;
use super::{
    Channel, Finding, HALTED, Leftover, Listed, NotSent, Outgoing, Prepared, Reading, Revision, Update, View, evidence,
    to_cursor,
};
use crate::domain::backoff::Backoff;
use crate::domain::exchange::Erasure;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::media::Attachment;
use crate::domain::message::{Address, MAX_CHARACTERS, Message, Side};
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::domain::signature::Identity;
use crate::domain::text::shorten;
use crate::domain::words::{Period, one_or_many};
use crate::system::clock::Clock;
use crate::system::process::Program;
use attachments::{Download, Unpacking};
use backlog::{Age, Backlog, Stage};
use link::Link;
pub use link::{Pipes, StandIn};
use protocol::{Chat, Delivery, Incoming};
pub use protocol::{FromBridge, ToBridge};

const RESTART: Backoff = Backoff { first: Duration::from_millis(500), factor: 2, cap: Duration::from_secs(60) };
/// Messages taken in one read, and results kept for a late look.
const HELD: usize = 256;
/// What may wait to be read. A send's result comes down the same pipe, so a storm must fit in here to let it through.
const MOST_WAITING_BYTES: usize = 64 << 20;
const LINES_AT_ONCE: usize = 4096;
/// For `doctor`, `people suggest` and an erasure, whatever the `timeout`.
const LONGEST_INQUIRY: Duration = Duration::from_secs(30);

/// A `[bridges.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "one_or_many")]
    pub command: Vec<String>,
    /// For connecting, and for the result of a send.
    #[serde(default = "default_timeout")]
    pub timeout: Period,
    /// Its people's handles are phone numbers, however they are typed.
    #[serde(default)]
    pub phone_numbers: bool,
    #[serde(skip)]
    pub folder: PathBuf,
}

fn default_timeout() -> Period {
    Period::seconds(15)
}

pub struct Bridge {
    name: String,
    settings: Settings,
    clock: Arc<dyn Clock>,
    pub stand_in: Option<StandIn>,
    link: Option<Box<dyn Pipes>>,
    started_at: Duration,
    /// `None` while a bridge that has just started has not said, or is reconnecting.
    health: Option<Health>,
    connecting_since: Duration,
    understands: Vec<String>,
    /// `None` until the first read.
    listed: Option<Vec<Chat>>,
    /// The running bridge has an older list.
    list_has_changed: bool,
    recent: Option<Vec<Chat>>,
    /// What the running bridge has been told to erase, and whether it has said since that it has.
    erasures: Vec<Erasure>,
    has_erased: bool,
    garbled: bool,
    stage: Stage,
    restart_at: Duration,
    /// Since it last ran for longer than the longest delay.
    failures: u32,
    inbox: Vec<Incoming>,
    downloads: Vec<Download>,
    /// Message and chat ids of the last read, which is stored by the time of the next.
    to_acknowledge: Vec<(String, String)>,
    results: VecDeque<Outcome>,
    /// The requests that this process has sent, whose results will come unasked.
    own: VecDeque<String>,
}

struct Outcome {
    request_id: String,
    delivery: Delivery,
    id: Option<String>,
    ask_again: bool,
}

impl Bridge {
    pub fn new(name: &str, settings: Settings, clock: Arc<dyn Clock>) -> Self {
        Self {
            name: name.to_owned(),
            settings,
            clock,
            stand_in: None,
            link: None,
            started_at: Duration::ZERO,
            health: None,
            connecting_since: Duration::ZERO,
            understands: Vec::new(),
            listed: None,
            list_has_changed: false,
            recent: None,
            erasures: Vec::new(),
            has_erased: false,
            garbled: false,
            stage: Stage::Connecting,
            restart_at: Duration::ZERO,
            failures: 0,
            inbox: Vec::new(),
            downloads: Vec::new(),
            to_acknowledge: Vec::new(),
            results: VecDeque::new(),
            own: VecDeque::new(),
        }
    }

    fn is_connected(&self) -> bool {
        self.link.is_some() && self.health.as_ref().is_some_and(|health| !health.is_down())
    }

    fn disconnect(&mut self, why: String) {
        let now = self.clock.elapsed();
        // One that connects and dies at once must not be restarted at full speed.
        if self.link.take().is_some() && now > self.started_at + RESTART.cap {
            self.failures = 0;
        }
        self.health = Some(Health::new(Condition::Disconnected, why));
        self.restart_at = now + RESTART.after(self.failures);
        self.failures = self.failures.saturating_add(1);
    }

    /// Starts the bridge if it is due, and takes in what it has said.
    fn poll(&mut self) {
        if self.link.is_none() && self.clock.elapsed() >= self.restart_at {
            let program = Program::configured(&self.settings.command, &self.settings.folder);
            let start = || Link::start(program, self.listed.as_deref());
            match self.stand_in.as_ref().map_or_else(|| start().map(|link| Box::new(link) as _), |start| Ok(start())) {
                Ok(link) => {
                    (self.link, self.started_at, self.garbled) = (Some(link), self.clock.elapsed(), false);
                    (self.connecting_since, self.understands, self.list_has_changed) =
                        (self.started_at, Vec::new(), false);
                    self.erasures.clear();
                }
                Err(failure) => self.disconnect(failure.to_string()),
            }
        }
        let mut waiting: usize = self.inbox.iter().map(Incoming::bytes).sum();
        for _ in 0..LINES_AT_ONCE {
            match self.link.as_mut().filter(|_| waiting < MOST_WAITING_BYTES).map(|link| link.receive()) {
                None | Some(Err(TryRecvError::Empty)) => break,
                Some(Err(TryRecvError::Disconnected)) => self.disconnect("the bridge program ended".into()),
                Some(Ok(None)) => self.garbled = true,
                Some(Ok(Some(line))) => {
                    waiting += if let FromBridge::Message(message) = &line { message.bytes() } else { 0 };
                    self.take_line(line);
                }
            }
        }
        if self.health.is_none() && self.clock.elapsed() > self.connecting_since + self.settings.timeout.duration() {
            self.health = Some(Health::new(Condition::Disconnected, "the bridge has not said that it is connected"));
        }
    }

    fn take_line(&mut self, line: FromBridge) {
        match line {
            FromBridge::Hello { understands } => self.understands = understands,
            FromBridge::Health { connected: true, reason, .. } => {
                (self.health, self.stage) =
                    (Some(reason::while_connected(reason.as_str())), self.stage.max(Stage::Connected))
            }
            FromBridge::Health { connected: false, reason, remedy } => {
                let health = reason::health(reason.as_str(), remedy.as_str());
                if self.is_connected() {
                    (self.health, self.connecting_since) = (None, self.clock.elapsed());
                }
                self.health = health.or(self.health.take());
            }
            FromBridge::Recent { chats } => self.recent = Some(chats),
            FromBridge::Forgotten => self.has_erased = true,
            FromBridge::Message(message) => {
                self.inbox.push(Incoming { early: self.stage == Stage::Connecting, ..message })
            }
            FromBridge::Result { request_id, status, id, ask_again } => {
                remember(&mut self.results, Outcome { request_id, delivery: status, id, ask_again })
            }
            FromBridge::Unknown => {}
        }
    }

    /// Hands over again each message whose file has come, or has been waited for long enough.
    fn take_downloads(&mut self, view: &View, files: &mut Files, updates: &mut BTreeMap<usize, Update>) {
        for download in std::mem::take(&mut self.downloads) {
            let listed = view.chats.iter().enumerate().find(|(_, chat)| chat.address.handle == download.of.1);
            if let Some((index, chat)) = listed {
                let message = download.look(files, self.clock.elapsed());
                if message.attachment == Some(Attachment::Awaited) {
                    self.downloads.push(download);
                    continue;
                }
                updates.entry(index).or_insert_with(|| Update::new(&chat.address)).messages.push(message);
            }
            if !self.to_acknowledge.contains(&download.of) {
                self.to_acknowledge.push(download.of);
            }
        }
    }

    fn understands(&self, line: &str) -> bool {
        self.understands.iter().any(|word| word == line)
    }

    /// With the list, a bridge need keep nothing that unlisted people write.
    fn share_list(&mut self, view: &View) {
        let addresses = || view.chats.iter().map(|chat| (&chat.address.handle, chat.address.group));
        if !self.listed.as_ref().is_some_and(|old| old.iter().map(|old| (&old.chat, old.group)).eq(addresses())) {
            let chats = addresses().map(|(chat, group)| Chat { chat: chat.clone(), group, name: None });
            (self.listed, self.list_has_changed) = (Some(chats.collect()), true);
        }
        if let Some(listed) = self.listed.as_ref().filter(|_| self.list_has_changed && self.understands("listed")) {
            self.list_has_changed = !self.send_line(&ToBridge::Listed { listed });
        }
    }

    fn share_erasures(&mut self, handles: &[Erasure]) {
        if self.erasures != handles && self.understands("forget") && self.send_line(&ToBridge::Forget { handles }) {
            (self.erasures, self.has_erased) = (handles.to_vec(), false);
        }
    }

    /// Starts the bridge only for this. False if it may keep something, and has not said that it erased it.
    pub fn erase(&mut self, handles: &[Erasure]) -> bool {
        self.wait(|bridge| bridge.health.is_some() || !bridge.understands.is_empty());
        if !self.understands("forget") {
            return self.link.is_some();
        }
        self.share_erasures(handles);
        self.wait(|bridge| bridge.has_erased || bridge.link.is_none());
        self.has_erased
    }

    /// Takes in what the bridge says until `done`, or for the shorter of its `timeout` and `LONGEST_INQUIRY`.
    fn wait(&mut self, done: fn(&Self) -> bool) {
        let deadline = self.clock.elapsed() + self.settings.timeout.duration().min(LONGEST_INQUIRY);
        self.poll();
        while !done(self) && self.clock.elapsed() < deadline {
            self.clock.sleep(Duration::from_millis(20));
            self.poll();
        }
    }

    fn send_line(&self, line: &ToBridge) -> bool {
        self.link.as_ref().is_some_and(|link| link.send(line))
    }
}

fn remember<T>(latest: &mut VecDeque<T>, item: T) {
    latest.push_front(item);
    latest.truncate(HELD);
}

impl Channel for Bridge {
    fn name(&self) -> &str {
        &self.name
    }

    fn read(&mut self, view: &View) -> Reading {
        for (id, chat) in std::mem::take(&mut self.to_acknowledge) {
            self.send_line(&ToBridge::Ack { id: &id, chat: &chat });
        }
        self.share_list(view);
        self.poll();
        self.share_erasures(&view.erasures);
        let now = self.clock.now();
        let mut updates: BTreeMap<usize, Update> = BTreeMap::new();
        let taken: Vec<Incoming> = self.inbox.drain(..self.inbox.len().min(HELD)).collect();
        let ends_backlog = self.stage == Stage::Connected && !self.inbox.iter().any(|message| message.early);
        let stage = self.stage;
        let listing_of = |chat: &Listed| backlog::listing_of(chat, stage, now);
        for (index, chat) in view.chats.iter().enumerate().filter(|(_, chat)| ends_backlog || chat.cursor.is_none()) {
            let mut listing = listing_of(chat);
            let has_changed = ends_backlog && backlog::end(&mut listing, now);
            if has_changed || chat.cursor.is_none() {
                updates.insert(index, Update { cursor: Some(to_cursor(&listing)), ..Update::new(&chat.address) });
            }
        }
        if ends_backlog {
            self.stage = Stage::Live;
        }
        let mut files = Files::default();
        self.take_downloads(view, &mut files, &mut updates);
        for incoming in taken {
            if !self.own.contains(&incoming.id) {
                self.to_acknowledge.push((incoming.id.clone(), incoming.chat.clone()));
            }
            let Some((index, chat)) =
                view.chats.iter().enumerate().find(|(_, chat)| chat.address.handle == incoming.chat)
            else {
                continue;
            };
            let (update, mut listing) =
                (updates.entry(index).or_insert_with(|| Update::new(&chat.address)), listing_of(chat));
            if listing.place == Backlog::Taken && listing.correct(now) {
                update.cursor = Some(to_cursor(&listing));
            }
            if let Some(key) = incoming.revises {
                update.revisions.push(Revision { key, text: (!incoming.deleted).then_some(incoming.text) });
                continue;
            }
            let age = backlog::age(&listing, &incoming);
            let side = if incoming.from_me { Side::Out } else { Side::In };
            let kind = incoming.kind();
            let whole = Message {
                sender: incoming.sender.filter(|_| chat.address.group && side == Side::In),
                history: age == Age::History,
                withheld: age == Age::Unsure,
                quote: incoming.quote.as_str().map(|quote| shorten(quote, MAX_CHARACTERS)),
                ..Message::new(incoming.id, side, kind, incoming.text, incoming.at.unwrap_or(now))
            };
            let (folder, downloads) = (&self.settings.folder, &mut self.downloads);
            let mut unpacking = Unpacking { folder, now: self.clock.elapsed(), files: &mut files, downloads };
            update.messages.extend(unpacking.messages(whole, &incoming.chat, &incoming.attachments));
        }
        self.to_acknowledge.retain(|message| self.downloads.iter().all(|download| download.of != *message));
        let garbled = Health::new(
            Condition::Degraded,
            "the bridge printed a line that is not of the protocol, so a message may be missed",
        );
        Reading {
            scanned: self.is_connected(),
            triggered: updates.values().any(|update| !update.messages.is_empty()),
            updates: updates.into_values().collect(),
            health: if self.garbled && self.is_connected() { Some(garbled) } else { self.health.clone() },
            more: self.health.is_none() || !self.inbox.is_empty() || !self.to_acknowledge.is_empty() || files.has_more,
            ..Reading::default()
        }
    }

    fn peek(&mut self, view: &View) -> Vec<(Address, Message)> {
        self.poll();
        let peek = |incoming: &Incoming| {
            let chat = view.chats.iter().find(|chat| chat.address.handle == incoming.chat)?;
            let (kind, now) = (incoming.kind(), self.clock.now());
            let history = backlog::age(&backlog::listing_of(chat, self.stage, now), incoming) == Age::History;
            let message = Message::new(incoming.id.clone(), Side::In, kind, incoming.text.clone(), now);
            Some((chat.address.clone(), Message { history, ..message }))
        };
        self.inbox.iter().filter(|incoming| !incoming.from_me && !incoming.deleted).filter_map(peek).collect()
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        self.poll();
        self.share_list(view);
        let prepared = match () {
            () if !self.is_connected() => Prepared::Later,
            () if self.inbox.iter().any(|message| message.chat == outgoing.reply.to().handle) => {
                Prepared::Changed(Vec::new())
            }
            () => Prepared::Ready { before: String::new() },
        };
        (prepared, Leftover::None)
    }

    fn examine(&mut self, _send_test: Option<&Identity>) -> Vec<Check> {
        self.wait(|bridge| bridge.health.is_some());
        let health = self.health.clone().unwrap_or_else(|| Health::failing("it has not said that it is connected"));
        vec![Check { check: format!("bridge {}", self.name), health }]
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        self.wait(|bridge| bridge.health.is_some());
        self.recent = None;
        if !self.understands("recent") {
            return Ok(Vec::new());
        }
        self.send_line(&ToBridge::Recent);
        self.wait(|bridge| bridge.recent.is_some() || bridge.link.is_none());
        let chats = self.recent.as_ref().ok_or_else(|| Health::failing("the bridge gave no result"))?;
        let address =
            |chat: &Chat| Address { channel: self.name.clone(), handle: chat.chat.clone(), group: chat.group };
        match self.health.clone().filter(|health| health.is_down() && chats.is_empty()) {
            Some(fault) => Err(fault),
            None => Ok(chats.iter().map(address).collect()),
        }
    }

    fn name_of(&self, address: &Address) -> Option<String> {
        self.recent.iter().flatten().find(|chat| chat.chat == address.handle)?.name.clone()
    }

    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent> {
        self.poll();
        if outgoing.halted.load(Ordering::SeqCst) {
            return Err(NotSent::for_now(HALTED));
        }
        if !self.is_connected()
            || !self.send_line(&ToBridge::Send {
                request_id: &attempt.request_id,
                chat: &attempt.address.handle,
                text: &attempt.text,
            })
        {
            return Err(NotSent::for_now("the bridge is disconnected"));
        }
        remember(&mut self.own, attempt.request_id.clone());
        Ok(Evidence::new())
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        let deadline = self.clock.elapsed() + self.settings.timeout.duration();
        self.poll();
        let mut asked = attempt.checks == 0 && self.own.contains(&attempt.request_id);
        loop {
            if let Some(place) = self.results.iter().position(|result| result.request_id == attempt.request_id)
                && let Some(Outcome { delivery, id, ask_again, .. }) = self.results.remove(place)
            {
                let status = match delivery {
                    Delivery::Sent => SendStatus::Confirmed,
                    Delivery::Failed => SendStatus::NotSent,
                    Delivery::Unknown => SendStatus::Unknown,
                };
                if status == SendStatus::Confirmed {
                    // Not every bridge echoes our messages. One that does gives the same id.
                    let (id, chat) = (id.unwrap_or_else(|| attempt.request_id.clone()), attempt.address.handle.clone());
                    self.inbox.push(Incoming {
                        id,
                        chat,
                        text: attempt.text.clone(),
                        kind: None,
                        sender: None,
                        from_me: true,
                        at: None,
                        quote: serde_json::Value::Null,
                        attachments: Vec::new(),
                        revises: None,
                        deleted: false,
                        early: false,
                    });
                }
                return Finding {
                    status,
                    evidence: evidence([("result", delivery.word().into())]),
                    look_again: ask_again && delivery == Delivery::Unknown,
                    box_empty: false,
                };
            }
            if self.link.is_none() || self.clock.elapsed() >= deadline {
                return Finding::cannot_tell("the bridge gave no result");
            }
            asked = asked || self.send_line(&ToBridge::Query { request_id: &attempt.request_id });
            self.clock.sleep(Duration::from_millis(10));
            self.poll();
        }
    }
}
