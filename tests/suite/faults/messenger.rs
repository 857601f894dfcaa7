//! A bridge program and the messenger behind it. It keeps the rules of docs/bridges.md but one: it sends whatever it
//! is told to, however often, so that only the daemon stands between a friend and a doubled reply.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::mpsc::error::TryRecvError;

use super::cast::{BRIDGE_CHATS, Place};
use super::mischief::Fault;

/// When a bridge reports a message that we sent.
#[derive(Clone, Copy, PartialEq)]
enum Echo {
    Never,
    BeforeTheResult,
    AfterTheResult,
}

/// How far a message has got, at the furthest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Messenger,
    Printed,
    Acknowledged,
}

struct Offer {
    line: Value,
    /// When it is to be printed next.
    due: Option<Duration>,
    reach: Reach,
}

pub struct Messenger {
    random: Rng,
    /// Where its files are, each until its message is acknowledged.
    pub folder: PathBuf,
    pub faults: Vec<Fault>,
    echo: Echo,
    gives_times: bool,
    is_running: bool,
    is_connected: bool,
    /// Printed, and not yet read.
    pipe: VecDeque<Value>,
    /// A message's id is its place here.
    offers: Vec<Offer>,
    results: HashMap<String, Value>,
    late_results: Vec<(Duration, Value)>,
    pub received: Vec<(Place, String)>,
}

impl Messenger {
    pub fn new(mut random: Rng, folder: PathBuf) -> Self {
        Self {
            echo: [Echo::Never, Echo::BeforeTheResult, Echo::AfterTheResult][random.usize(..3)],
            gives_times: random.u8(..4) > 0,
            random,
            folder,
            faults: Vec::new(),
            is_running: false,
            is_connected: true,
            pipe: VecDeque::new(),
            offers: Vec::new(),
            results: HashMap::new(),
            late_results: Vec::new(),
            received: Vec::new(),
        }
    }

    fn strikes(&mut self, fault: Fault, one_in: u32) -> bool {
        self.faults.contains(&fault) && self.random.u32(..one_in) == 0
    }

    pub fn start(&mut self, now: Duration) {
        self.is_running = true;
        self.pipe.clear();
        self.late_results.clear();
        self.offers.iter_mut().filter(|offer| offer.reach == Reach::Printed).for_each(|offer| offer.due = Some(now));
        self.connect(self.is_connected, now);
    }

    /// What it had not flushed is lost.
    pub fn die(&mut self) {
        self.is_running = false;
        self.pipe.truncate(self.random.usize(..=self.pipe.len()));
    }

    pub fn connect(&mut self, is_connected: bool, now: Duration) {
        self.is_connected = is_connected;
        self.catch_up(now);
        if self.is_running {
            self.pipe.push_back(json!({"type": "health", "connected": is_connected}));
        }
    }

    pub fn catch_up(&mut self, now: Duration) {
        if !(self.is_running && self.is_connected) {
            return;
        }
        for offer in &mut self.offers {
            if offer.due.take_if(|due| *due <= now).is_some() {
                self.pipe.push_back(offer.line.clone());
                if offer.reach == Reach::Messenger {
                    offer.reach = Reach::Printed;
                }
            }
        }
        self.pipe.extend(self.late_results.extract_if(.., |(due, _)| *due <= now).map(|(_, line)| line));
    }

    /// Offers the latest few messages again, acknowledged or not.
    pub fn replay(&mut self, now: Duration) {
        let known = self.offers.iter_mut().rev().filter(|offer| offer.reach > Reach::Messenger);
        known.take(self.random.usize(1..8)).for_each(|offer| offer.due = Some(now));
    }

    /// Messages that are written at one moment, and come at one. Gives the id of the last.
    pub fn arrive(&mut self, chat: &str, sender: Option<&str>, texts: &[String], now: (Duration, Timestamp)) -> usize {
        self.offer_all(sender, texts.iter().map(|text| json!({"chat": chat, "sender": sender, "text": text})), now)
    }

    /// `file` is an attachment's type and path.
    pub fn arrive_with(
        &mut self,
        chat: &str,
        sender: Option<&str>,
        file: (&str, &str),
        now: (Duration, Timestamp),
    ) -> usize {
        let attachments = json!([{"mime": file.0, "path": file.1}]);
        self.offer_all(sender, [json!({"chat": chat, "sender": sender, "attachments": attachments})], now)
    }

    fn offer_all(
        &mut self,
        sender: Option<&str>,
        lines: impl IntoIterator<Item = Value>,
        now: (Duration, Timestamp),
    ) -> usize {
        let mut due = self.due(now.0);
        if sender.is_some() {
            // What is said in a group keeps its order, on which its meaning rests.
            let earlier = self.offers.iter().filter(|offer| offer.line["sender"].is_string());
            due = earlier.filter_map(|offer| offer.due).fold(due, Duration::max);
        }
        lines.into_iter().for_each(|line| self.offer(line, due, now.1));
        self.catch_up(now.0);
        self.offers.len() - 1
    }

    fn due(&mut self, now: Duration) -> Duration {
        now + Duration::from_secs(if self.strikes(Fault::BridgeLate, 3) { self.random.u64(1..60) } else { 0 })
    }

    fn offer(&mut self, mut line: Value, due: Duration, at: Timestamp) {
        (line["type"], line["id"]) = ("message".into(), self.offers.len().to_string().into());
        line["at"] = json!(self.gives_times.then_some(at));
        self.offers.push(Offer { line, due: Some(due), reach: Reach::Messenger });
    }

    pub fn reach(&self, id: usize) -> Reach {
        self.offers[id].reach
    }

    pub fn is_done(&self) -> bool {
        self.offers.iter().all(|offer| offer.reach == Reach::Acknowledged)
    }

    pub fn read_line(&mut self, now: Duration) -> Result<Value, TryRecvError> {
        self.catch_up(now);
        self.pipe.pop_front().ok_or(if self.is_running { TryRecvError::Empty } else { TryRecvError::Disconnected })
    }

    pub fn take_line(&mut self, line: &Value, now: (Duration, Timestamp)) {
        let field = |name: &str| line[name].as_str().unwrap();
        match field("type") {
            _ if !self.is_running => {}
            "send" => self.send(field("request_id"), field("chat"), field("text"), now),
            "query" => {
                let unknown = result(field("request_id"), "unknown", None);
                self.pipe.push_back(self.results.get(field("request_id")).cloned().unwrap_or(unknown));
            }
            "ack" => {
                let is_it = |offer: &&mut Offer| offer.line["id"] == line["id"] && offer.line["chat"] == line["chat"];
                for offer in self.offers.iter_mut().filter(is_it) {
                    offer.reach = Reach::Acknowledged;
                    if let Some(path) = offer.line["attachments"][0]["path"].as_str() {
                        std::fs::remove_file(self.folder.join(path)).ok();
                    }
                }
            }
            other => panic!("the daemon said {other} to a bridge"),
        }
    }

    fn send(&mut self, request: &str, chat: &str, text: &str, now: (Duration, Timestamp)) {
        if self.strikes(Fault::BridgeRestart, 12) {
            return self.die();
        }
        let roll = if self.faults.contains(&Fault::BridgeResult) { self.random.u8(..12) } else { u8::MAX };
        let line = match roll {
            _ if !self.is_connected => result(request, "failed", None),
            0 => result(request, "failed", None),
            1 => result(request, "unknown", None),
            _ => {
                let id = self.deliver(chat, text, now);
                if roll == 2 { result(request, "unknown", None) } else { result(request, "sent", id) }
            }
        };
        // With 3 it is lost for good, and with 4 withheld until it is asked for.
        if roll != 3 {
            self.results.insert(request.to_owned(), line.clone());
        }
        match roll {
            _ if self.strikes(Fault::BridgeRestart, 12) => self.die(),
            3 | 4 => {}
            5 => self.late_results.push((now.0 + Duration::from_secs(self.random.u64(1..20)), line)),
            6 => self.pipe.extend([line.clone(), line]),
            _ => self.pipe.push_back(line),
        }
    }

    /// Gives the id of its echo.
    fn deliver(&mut self, chat: &str, text: &str, now: (Duration, Timestamp)) -> Option<String> {
        let chat = BRIDGE_CHATS.iter().find(|known| **known == chat).unwrap();
        self.received.push((Place::Bridge(chat), text.to_owned()));
        if self.echo == Echo::Never {
            return None;
        }
        let due = self.due(now.0);
        self.offer(json!({"chat": chat, "from_me": true, "text": text}), due, now.1);
        if self.echo == Echo::BeforeTheResult {
            self.catch_up(now.0);
        }
        Some((self.offers.len() - 1).to_string())
    }
}

fn result(request: &str, status: &str, id: Option<String>) -> Value {
    json!({"type": "result", "request_id": request, "status": status, "id": id})
}
