//! Any other messenger, through an outside program that speaks JSON lines.

mod backlog;
mod link;
mod protocol;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::mpsc::error::TryRecvError;

use super::listing::Listing;
use super::{
    Channel, Finding, Leftover, Listed, NotSent, Outgoing, Prepared, Reading, Update, View, evidence, to_cursor,
};
use crate::domain::backoff::Backoff;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::message::{Address, Kind, MAX_CHARACTERS, Message, Side};
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::domain::signature::Identity;
use crate::domain::text::shorten;
use crate::domain::words::{Period, one_or_many};
use crate::system::clock::Clock;
use crate::system::process::Program;
use backlog::{Age, Backlog, Stage};
use link::Link;
pub use link::{Pipes, StandIn};
use protocol::{Delivery, Incoming};
pub use protocol::{FromBridge, ToBridge};

const RESTART: Backoff = Backoff { first: Duration::from_millis(500), factor: 2, cap: Duration::from_secs(60) };
/// Messages taken in one read, and results kept for a late look.
const HELD: usize = 256;
/// What may wait to be read. A send's result comes down the same pipe, so a storm must fit in here to let it through.
const MOST_WAITING_BYTES: usize = 64 << 20;
const LINES_AT_ONCE: usize = 4096;

/// A `[bridges.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "one_or_many")]
    pub command: Vec<String>,
    /// For connecting, and for the result of a send.
    #[serde(default = "default_timeout")]
    pub timeout: Period,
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
    /// `None` while a bridge that has just started has not said.
    health: Option<Health>,
    garbled: bool,
    stage: Stage,
    restart_at: Duration,
    /// Since it last ran for longer than the longest delay.
    failures: u32,
    inbox: Vec<Incoming>,
    /// Message and chat ids of the last read, which is stored by the time of the next.
    to_acknowledge: Vec<(String, String)>,
    results: VecDeque<(String, Delivery, Option<String>)>,
    /// The requests that this process has sent, whose results will come unasked.
    own: VecDeque<String>,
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
            garbled: false,
            stage: Stage::Connecting,
            restart_at: Duration::ZERO,
            failures: 0,
            inbox: Vec::new(),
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
            let start = || Link::start(Program::configured(&self.settings.command, &self.settings.folder));
            match self.stand_in.as_ref().map_or_else(|| start().map(|link| Box::new(link) as _), |start| Ok(start())) {
                Ok(link) => (self.link, self.started_at, self.garbled) = (Some(link), self.clock.elapsed(), false),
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
        if self.health.is_none() && self.clock.elapsed() > self.started_at + self.settings.timeout.duration() {
            self.health = Some(Health::new(Condition::Disconnected, "the bridge has not said that it is connected"));
        }
    }

    fn take_line(&mut self, line: FromBridge) {
        match line {
            FromBridge::Health { connected: true } => {
                (self.health, self.stage) = (Some(Health::ok()), self.stage.max(Stage::Connected))
            }
            FromBridge::Health { connected: false } => {
                self.health = Some(Health::new(Condition::Disconnected, "the bridge says that it is disconnected"))
            }
            FromBridge::Message(message) => {
                self.inbox.push(Incoming { early: self.stage == Stage::Connecting, ..message })
            }
            FromBridge::Result { request_id, status, id } => remember(&mut self.results, (request_id, status, id)),
            FromBridge::Unknown => {}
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
        self.poll();
        let now = self.clock.now();
        let mut updates: BTreeMap<usize, Update> = BTreeMap::new();
        let taken: Vec<Incoming> = self.inbox.drain(..self.inbox.len().min(HELD)).collect();
        let ends_backlog = self.stage == Stage::Connected && !self.inbox.iter().any(|message| message.early);
        let backlog = if self.stage == Stage::Live { Backlog::Taken } else { Backlog::Awaited };
        let listing_of = |chat: &Listed| {
            Listing::parse(chat.cursor.as_deref()).unwrap_or(Listing { at: now, newest: None, place: backlog })
        };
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
            let age = backlog::age(&listing, &incoming);
            let side = if incoming.from_me { Side::Out } else { Side::In };
            let kind = incoming.kind.as_deref().map_or(Kind::Text, Kind::named_by_a_channel);
            update.messages.push(Message {
                sender: incoming.sender.filter(|_| chat.address.group && side == Side::In),
                history: age == Age::History,
                withheld: age == Age::Unsure,
                quote: incoming.quote.as_str().map(|quote| shorten(quote, MAX_CHARACTERS)),
                ..Message::new(incoming.id, side, kind, incoming.text, incoming.at.unwrap_or(now))
            });
        }
        let garbled = Health::new(
            Condition::Degraded,
            "the bridge printed a line that is not of the protocol, so a message may be missed",
        );
        Reading {
            scanned: self.is_connected(),
            triggered: updates.values().any(|update| !update.messages.is_empty()),
            updates: updates.into_values().collect(),
            health: if self.garbled && self.is_connected() { Some(garbled) } else { self.health.clone() },
            more: self.health.is_none() || !self.inbox.is_empty() || !self.to_acknowledge.is_empty(),
            ..Reading::default()
        }
    }

    fn peek(&mut self, view: &View) -> Vec<(Address, Message)> {
        self.poll();
        let peek = |incoming: &Incoming| {
            let chat = view.chats.iter().find(|chat| chat.address.handle == incoming.chat)?;
            let kind = incoming.kind.as_deref().map_or(Kind::Text, Kind::named_by_a_channel);
            let message = Message::new(incoming.id.clone(), Side::In, kind, incoming.text.clone(), self.clock.now());
            Some((chat.address.clone(), message))
        };
        self.inbox.iter().filter(|incoming| !incoming.from_me).filter_map(peek).collect()
    }

    fn prepare(&mut self, _view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        self.poll();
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
        let deadline = self.clock.elapsed() + Duration::from_secs(10);
        self.poll();
        while self.health.is_none() && self.clock.elapsed() < deadline {
            self.clock.sleep(Duration::from_millis(20));
            self.poll();
        }
        let health = self.health.clone().unwrap_or_else(|| Health::failing("it has not said that it is connected"));
        vec![Check { check: format!("bridge {}", self.name), health }]
    }

    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent> {
        self.poll();
        if outgoing.halted.load(Ordering::SeqCst) {
            return Err(NotSent::for_now("a pause or a new config stopped it"));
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
            if let Some(place) = self.results.iter().position(|(request_id, ..)| *request_id == attempt.request_id)
                && let Some((_, delivery, id)) = self.results.remove(place)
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
                        early: false,
                    });
                }
                return Finding {
                    status,
                    evidence: evidence([("result", delivery.word().into())]),
                    look_again: false,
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
