//! Telegram's Bot API, without HTTP. It delivers each `sendMessage` that reaches it, and offers an update until a
//! later poll confirms it.

use std::collections::{HashMap, VecDeque};
use std::future::poll_fn;
use std::io::Write;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};
use understudy::internal::channel::telegram::{Fault as Trouble, StandIn};
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::stage::Stage;
use understudy::internal::sim::world::Shared;
use understudy::internal::system::clock::Clock;
use understudy::internal::system::paths;

use super::cast::{Place, TELEGRAM_USERS};
use super::mischief::Fault;
use super::remote::Remote;
use super::storage::Fuse;
use crate::bot_api::{BOT, OWNER, SECRET, user};

const CONNECTION: &str = "owners";
/// After this long with nothing said, no reply or follow-up is likely to be on its way.
const LULL: Duration = Duration::from_secs(150);

/// The engine gives up on a file after ten minutes.
const LATE: Duration = Duration::from_secs(595);

type Answer = Result<(u16, Vec<u8>), Trouble>;

/// What befalls one call.
#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    Unreached,
    DroppedUnread,
    Throttled(u32),
    Refused,
    /// The call takes effect before each of these.
    Dropped,
    BadGateway,
    CutShort,
    Silence,
}

pub struct File {
    pub kind: Kind,
    /// `None` if Telegram has lost it.
    pub bytes: Option<Vec<u8>>,
    /// How many downloads break off first.
    pub failures: u8,
}

pub struct BotApi {
    random: Rng,
    pub faults: Vec<Fault>,
    pub is_offline: bool,
    /// Whether a reply also comes back as an update.
    echoes: bool,
    /// Those that are not confirmed, each with its id.
    updates: VecDeque<(i64, Value)>,
    /// Of messages and of updates alike, though only some messages are updates.
    last_ids: (i64, i64),
    last_message: Option<Duration>,
    /// By the id of its message, with when that came.
    files: HashMap<String, (File, Duration)>,
    /// The ids of those that were still being fetched when the engine may have given up.
    pub late_files: Vec<String>,
    pub received: Vec<(Place, String)>,
}

fn ok(result: Value) -> Answer {
    Ok((200, json!({"ok": true, "result": result}).to_string().into_bytes()))
}

fn refusal(code: u16, why: &str, wait: Option<u32>) -> Answer {
    let body = json!({"ok": false, "error_code": code, "description": why, "parameters": {"retry_after": wait}});
    Ok((code, body.to_string().into_bytes()))
}

fn unanswered() -> Answer {
    Err(Trouble::Unanswered("the connection broke off".into()))
}

impl BotApi {
    /// Lists its people in the stage's config. Nothing is sent to the address: `Wire` takes the calls.
    pub fn join(stage: &mut Stage, mut random: Rng) -> Self {
        let [tom, li, _] = TELEGRAM_USERS;
        stage.config = stage.config.replace("id = \"li\"", &format!("id = \"li\"\ntelegram = {li}"));
        stage.config += &format!(
            "[[people]]\nid = \"tom\"\ntelegram = {tom}\nprofile = \"朋友\"\nrelationship = \"friend\"\n\
             [telegram]\nowner = {OWNER}\napi_key_file = \"token\"\nurl = \"http://127.0.0.1:9\"\n"
        );
        write!(paths::open_private(&stage.folder().join("token")).unwrap(), "{BOT}:{SECRET}").unwrap();
        Self {
            echoes: random.bool(),
            random,
            faults: Vec::new(),
            is_offline: false,
            updates: VecDeque::new(),
            last_ids: (0, 500_000),
            last_message: None,
            files: HashMap::new(),
            late_files: Vec::new(),
            received: Vec::new(),
        }
    }

    pub fn arrive(&mut self, from: i64, text: &str, now: (Duration, Timestamp)) {
        let message = self.message(from, from, json!({"text": text}), now);
        self.offer(message);
    }

    /// Gives the message's id.
    pub fn arrive_with(&mut self, from: i64, file: File, now: (Duration, Timestamp)) -> String {
        let id = (self.last_ids.0 + 1).to_string();
        let content = match file.kind {
            Kind::Voice => json!({"voice": {"file_id": id, "mime_type": "audio/ogg"}}),
            _ => json!({"photo": [{"file_id": id, "width": 96}]}),
        };
        self.files.insert(id.clone(), (file, now.0));
        let message = self.message(from, from, content, now);
        self.offer(message);
        id
    }

    pub fn is_done(&self) -> bool {
        self.updates.is_empty()
    }

    pub fn is_lively(&self, now: Duration) -> bool {
        !self.is_done() || self.last_message.is_some_and(|last| now < last + LULL)
    }

    fn message(&mut self, chat: i64, from: i64, mut message: Value, now: (Duration, Timestamp)) -> Value {
        (self.last_ids.0, self.last_message) = (self.last_ids.0 + 1, Some(now.0));
        (message["message_id"], message["date"]) = (self.last_ids.0.into(), now.1.as_second().into());
        (message["chat"], message["from"]) = (json!({"id": chat, "type": "private"}), user(from));
        message["business_connection_id"] = CONNECTION.into();
        message
    }

    fn offer(&mut self, message: Value) {
        self.last_ids.1 += 1;
        self.updates.push_back((self.last_ids.1, message));
    }

    fn strikes(&mut self, fault: Fault, one_in: u32) -> bool {
        self.faults.contains(&fault) && self.random.u32(..one_in) == 0
    }

    fn mishap(&mut self) -> Option<Mishap> {
        use Mishap::*;
        if self.is_offline {
            return Some(Unreached);
        }
        let throttled = Throttled(if self.random.u8(..8) == 0 { 90 } else { self.random.u32(1..10) });
        let mishaps = [Unreached, DroppedUnread, throttled, Refused, Dropped, BadGateway, CutShort, Silence];
        self.strikes(Fault::TelegramAnswer, 5).then(|| mishaps[self.random.usize(..mishaps.len())])
    }

    /// Telegram may give less than it has.
    fn waiting(&mut self, limit: usize) -> Value {
        let most = if self.strikes(Fault::TelegramAnswer, 6) { self.random.usize(1..4) } else { limit };
        self.updates.iter().take(most).map(|(id, sent)| json!({"update_id": id, "business_message": sent})).collect()
    }

    fn deliver(&mut self, arguments: &Value, now: (Duration, Timestamp)) -> Value {
        assert_eq!(arguments["business_connection_id"], CONNECTION);
        let (to, text) = (arguments["chat_id"].as_i64().unwrap(), arguments["text"].as_str().unwrap());
        self.received.push((Place::Telegram(to), text.to_owned()));
        let message = self.message(to, OWNER, json!({"text": text, "sender_business_bot": user(BOT)}), now);
        if self.echoes {
            self.offer(message.clone());
        }
        message
    }

    fn locate(&self, id: &str) -> Answer {
        match self.files[id].0.bytes {
            Some(_) => ok(json!({"file_id": id, "file_path": format!("files/{id}")})),
            None => refusal(400, "Bad Request: invalid file_id", None),
        }
    }

    fn download(&mut self, id: &str, now: Duration) -> Answer {
        let (file, came) = self.files.get_mut(id).unwrap();
        self.late_files.extend((now > *came + LATE).then(|| id.to_owned()));
        if file.failures == 0 {
            return Ok((200, file.bytes.clone().unwrap()));
        }
        file.failures -= 1;
        unanswered()
    }
}

/// The daemon's side.
pub struct Wire {
    pub remote: Remote,
    pub clock: Shared,
    pub fuse: Arc<Fuse>,
}

impl Wire {
    async fn poll(&self, arguments: &Value, deadline: Duration) -> Answer {
        let number = |name: &str| arguments[name].as_i64();
        let wait = Duration::from_secs(number("timeout").unwrap().unsigned_abs());
        let is_deaf = {
            let api = &mut self.remote.lock().telegram;
            api.updates.retain(|(id, _)| Some(*id) >= number("offset"));
            !wait.is_zero() && api.strikes(Fault::TelegramDeaf, 4)
        };
        let end = self.clock.elapsed() + if is_deaf { deadline } else { wait };
        poll_fn(|_| {
            let (is_over, api) = (self.clock.elapsed() >= end, &mut self.remote.lock().telegram);
            match () {
                () if !is_over && (is_deaf || api.updates.is_empty() && !api.is_offline) => Poll::Pending,
                () if is_deaf || api.is_offline => Poll::Ready(unanswered()),
                () => Poll::Ready(ok(api.waiting(number("limit").unwrap_or(100) as usize))),
            }
        })
        .await
    }

    async fn carry_out(&self, method: &str, arguments: &Value, deadline: Duration) -> Answer {
        let now = (self.clock.elapsed(), self.clock.now());
        match method {
            "getUpdates" => self.poll(arguments, deadline).await,
            "sendMessage" => ok(self.remote.lock().telegram.deliver(arguments, now)),
            "getBusinessConnection" => {
                ok(json!({"id": CONNECTION, "user": user(OWNER), "is_enabled": true, "rights": {"can_reply": true}}))
            }
            other => panic!("the daemon called {other}"),
        }
    }
}

#[async_trait::async_trait]
impl StandIn for Wire {
    async fn request(&self, path: &str, arguments: Option<&Value>, deadline: Duration) -> Answer {
        self.fuse.before_effect();
        let (name, now) = (path.rsplit('/').next().unwrap(), self.clock.elapsed());
        // A file has only the faults that it came with, so that the checker knows whether it could be had.
        let Some(arguments) = arguments else { return self.remote.lock().telegram.download(name, now) };
        if name == "getFile" {
            return self.remote.lock().telegram.locate(arguments["file_id"].as_str().unwrap());
        }
        let mishap = self.remote.lock().telegram.mishap();
        let answer = match mishap {
            Some(Mishap::Unreached) => return Err(Trouble::Unreached("no connection".into())),
            Some(Mishap::DroppedUnread) => return unanswered(),
            Some(Mishap::Throttled(wait)) => return refusal(429, "Too Many Requests", Some(wait)),
            Some(Mishap::Refused) if name == "sendMessage" => return refusal(400, "BUSINESS_PEER_INVALID", None),
            Some(Mishap::Refused) => return refusal(409, "Conflict: terminated by other getUpdates request", None),
            _ => self.carry_out(name, arguments, deadline).await,
        };
        match mishap {
            None => answer,
            Some(Mishap::BadGateway) => Ok((502, Vec::new())),
            Some(Mishap::CutShort) => answer.map(|(status, body)| (status, body[..body.len() / 2].to_vec())),
            Some(Mishap::Silence) if name == "sendMessage" => {
                self.clock.sleep(deadline);
                unanswered()
            }
            Some(_) => unanswered(),
        }
    }

    fn sleep(&self, time: Duration) {
        self.clock.sleep(time);
    }
}
