//! A stand-in for Telegram's Bot API on this machine: one bot, the owner's connection and a stranger's.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::home::Home;

pub const SECRET: &str = "AAnot-a-real_token";
pub const BOT: i64 = 7000;
pub const OWNER: i64 = 5_000_000_001;
pub const LIN: i64 = 5_000_000_002;
pub const SAM: i64 = 5_000_000_003;
pub const STRANGER: i64 = 5_000_000_009;

/// What befalls one call.
#[derive(Debug, Clone)]
pub enum Mishap {
    DroppedUnread,
    DroppedAfterEffect,
    DroppedMidReply,
    /// It takes effect, and no answer comes.
    Silence,
    /// It has no effect. With a status, a description and `retry_after`.
    Error(u16, String, Option<u64>),
}

#[derive(Clone)]
pub struct Call {
    pub method: String,
    pub arguments: Value,
    pub at: Instant,
}

#[derive(Default)]
pub struct State {
    /// Those that are not confirmed.
    pub updates: VecDeque<Value>,
    pub last_update: i64,
    pub calls: Vec<Call>,
    /// What reached people in the owner's name.
    pub replies: Vec<(i64, String)>,
    /// What the bot wrote to the owner, with the buttons that are still there.
    pub to_owner: Vec<Value>,
    pub files: HashMap<String, Vec<u8>>,
    pub mishaps: VecDeque<(&'static str, Mishap)>,
    /// Whether a reply also comes back as an update. The API's reference does not say.
    pub echoes: bool,
    pub has_webhook: bool,
    /// A poll that is held open hears of nothing, as on a dead connection.
    pub long_polls_are_deaf: bool,
    pub last_incoming: HashMap<i64, i64>,
    /// By id, which is that of the user.
    pub connections: HashMap<String, Value>,
    last_message: i64,
    polls: u64,
    is_over: bool,
}

type Shared = Arc<(Mutex<State>, Condvar)>;
type Refusal = (u16, &'static str);

pub struct BotApi {
    address: std::net::SocketAddr,
    shared: Shared,
}

pub fn user(id: i64) -> Value {
    json!({"id": id, "is_bot": id == BOT, "first_name": "Someone"})
}

fn chat(id: i64) -> Value {
    json!({"id": id, "type": "private", "first_name": "User", "last_name": format!("\"{}\"", id % 10)})
}

fn connection(of: i64, is_enabled: bool, can_reply: bool) -> Value {
    let rights = if can_reply { json!({"can_reply": true}) } else { json!({}) };
    json!({"id": of.to_string(), "user": user(of), "user_chat_id": of, "date": 1, "is_enabled": is_enabled, "rights": rights})
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// For `scripts/check-bot-api`.
fn transcribe(entry: Value) {
    let Some(path) = std::env::var_os("UNDERSTUDY_BOT_API_LOG") else { return };
    let mut file = std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap();
    file.write_all(format!("{entry}\n").as_bytes()).unwrap();
}

impl State {
    fn message(&mut self, in_chat: i64, from: i64, content: Value) -> Value {
        self.last_message += 1;
        let date = Timestamp::now().as_second();
        merged(
            json!({"message_id": self.last_message, "date": date, "chat": chat(in_chat), "from": user(from)}),
            content,
        )
    }

    fn add(&mut self, kind: &str, content: Value) {
        self.last_update += 1;
        self.updates.push_back(json!({"update_id": self.last_update, kind: content}));
    }

    fn send_message(&mut self, arguments: &Value) -> Result<Value, Refusal> {
        let (to, text) = (arguments["chat_id"].as_i64().unwrap(), arguments["text"].as_str().unwrap());
        let buttons = arguments["reply_markup"]["inline_keyboard"].as_array();
        let mut keys = buttons.into_iter().flatten().flat_map(|row| row.as_array().unwrap());
        if keys.any(|key| key["callback_data"].as_str().unwrap().len() > 64) {
            return Err((400, "Bad Request: BUTTON_DATA_INVALID"));
        }
        if text.encode_utf16().count() > 4096 {
            return Err((400, "Bad Request: message is too long"));
        }
        let Some(id) = arguments["business_connection_id"].as_str() else {
            if to != OWNER {
                return Err((403, "Forbidden: bot can't initiate conversation with a user"));
            }
            let markup = if buttons.is_some() { json!({"reply_markup": arguments["reply_markup"]}) } else { json!({}) };
            let message = self.message(OWNER, BOT, merged(json!({"text": text}), markup));
            self.to_owner.push(message.clone());
            return Ok(message);
        };
        let connection = self.connections.get(id).filter(|connection| connection["is_enabled"] == true);
        if connection.ok_or((400, "Bad Request: BUSINESS_CONNECTION_INVALID"))?["rights"]["can_reply"] != true {
            return Err((403, "Forbidden: BOT_ACCESS_FORBIDDEN"));
        }
        if self.last_incoming.get(&to).is_none_or(|date| Timestamp::now().as_second() - date > 24 * 3600) {
            return Err((400, "Bad Request: BUSINESS_PEER_USAGE_MISSING"));
        }
        assert_eq!(id, OWNER.to_string(), "a reply went in a stranger's name");
        let content = json!({"text": text, "business_connection_id": id, "sender_business_bot": user(BOT)});
        let message = self.message(to, OWNER, content);
        self.replies.push((to, text.to_owned()));
        if self.echoes {
            self.add("business_message", message.clone());
        }
        Ok(message)
    }

    fn answer(&mut self, method: &str, arguments: &Value) -> Result<Value, Refusal> {
        let text = |name: &str| arguments[name].as_str().unwrap();
        match method {
            "sendMessage" => self.send_message(arguments),
            "getMe" => Ok(merged(
                user(BOT),
                json!({
                    "username": "stand_in_bot", "can_connect_to_business": true, "can_join_groups": false,
                    "can_read_all_group_messages": false, "supports_inline_queries": false, "has_main_web_app": false,
                    "has_topics_enabled": false, "allows_users_to_create_topics": false, "can_manage_bots": false,
                    "supports_join_request_queries": false,
                }),
            )),
            "getWebhookInfo" => Ok(json!({
                "url": if self.has_webhook { "https://example.com/hook" } else { "" },
                "has_custom_certificate": false, "pending_update_count": self.updates.len(),
            })),
            "getBusinessConnection" => {
                let found = self.connections.get(text("business_connection_id"));
                found.cloned().ok_or((400, "Bad Request: business connection not found"))
            }
            "getFile" => match (text("file_id"), self.files.get(text("file_id")).map(Vec::len)) {
                (_, None) => Err((400, "Bad Request: invalid file_id")),
                (_, Some(size)) if size > 20 << 20 => Err((400, "Bad Request: file is too big")),
                (id, size) => Ok(
                    json!({"file_id": id, "file_unique_id": id, "file_size": size, "file_path": format!("files/{id}")}),
                ),
            },
            "answerCallbackQuery" => Ok(true.into()),
            "editMessageReplyMarkup" => {
                let found = self.to_owner.iter_mut().find(|message| message["message_id"] == arguments["message_id"]);
                let message = found.ok_or((400, "Bad Request: message to edit not found"))?;
                message["reply_markup"] = arguments["reply_markup"].clone();
                Ok(merged(message.clone(), json!({"edit_date": Timestamp::now().as_second()})))
            }
            _ => Err((404, "Not Found")),
        }
    }
}

fn get_updates((state, changed): &(Mutex<State>, Condvar), arguments: &Value) -> Result<Value, Refusal> {
    let mut state = state.lock().unwrap();
    if state.has_webhook {
        return Err((409, "Conflict: can't use getUpdates method while webhook is active"));
    }
    state.polls += 1;
    changed.notify_all();
    let (this, offset) = (state.polls, arguments["offset"].as_i64().unwrap_or(0));
    state.updates.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
    let wait = Duration::from_secs(arguments["timeout"].as_u64().unwrap_or(0));
    let waits = |state: &mut State| {
        (state.updates.is_empty() || state.long_polls_are_deaf) && state.polls == this && !state.is_over
    };
    let state = changed.wait_timeout_while(state, wait, waits).unwrap().0;
    if state.polls != this {
        return Err((409, "Conflict: terminated by other getUpdates request"));
    }
    Ok(state.updates.iter().take(arguments["limit"].as_u64().unwrap_or(100) as usize).cloned().collect())
}

fn serve(shared: &Shared, mut stream: TcpStream) -> Option<()> {
    let mut start = [0; 200];
    let length = stream.peek(&mut start).ok()?;
    let path = String::from_utf8_lossy(&start[..length]).split(' ').nth(1)?.to_owned();
    let file = path.strip_prefix(&format!("/file/bot{BOT}:{SECRET}/files/"));
    let method = path.strip_prefix(&format!("/bot{BOT}:{SECRET}/")).or(file.map(|_| "file")).unwrap_or_default();
    let next_mishap = |is_due: &dyn Fn(&Mishap) -> bool| {
        let mishaps = &mut shared.0.lock().unwrap().mishaps;
        let place = mishaps.iter().position(|(of, mishap)| *of == method && is_due(mishap))?;
        mishaps.remove(place).map(|(_, mishap)| mishap)
    };
    // A poll's answer is lost only once it has updates in it.
    let mishap =
        next_mishap(&|mishap| method != "getUpdates" || matches!(mishap, Mishap::DroppedUnread | Mishap::Error(..)));
    if matches!(mishap, Some(Mishap::DroppedUnread)) {
        return None;
    }
    let mut request = BufReader::new(&stream);
    let head: Vec<String> =
        request.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    request.read_exact(&mut body).ok()?;
    let arguments: Value = if file.is_some() { json!(file) } else { serde_json::from_slice(&body).ok()? };
    shared.0.lock().unwrap().calls.push(Call {
        method: method.into(),
        arguments: arguments.clone(),
        at: Instant::now(),
    });

    let error = |code: u16, why: &str, wait: Option<u64>| {
        let parameters = wait.map_or(json!({}), |wait| json!({"parameters": {"retry_after": wait}}));
        let answer = merged(json!({"ok": false, "error_code": code, "description": why}), parameters);
        transcribe(json!({"error": answer}));
        (code, answer.to_string().into_bytes())
    };
    let of_result = |result: Result<Value, Refusal>| match result {
        Ok(result) => {
            transcribe(json!({"method": method, "arguments": arguments, "result": result}));
            (200, json!({"ok": true, "result": result}).to_string().into_bytes())
        }
        Err((code, why)) => error(code, why, None),
    };
    let (status, body) = match (&mishap, method, file) {
        (Some(Mishap::Error(code, why, wait)), ..) => error(*code, why, *wait),
        (_, "", _) => error(401, "Unauthorized", None),
        (.., Some(file)) => (200, shared.0.lock().unwrap().files[file].clone()),
        (_, "getUpdates", _) => of_result(get_updates(shared, &arguments)),
        _ => of_result(shared.0.lock().unwrap().answer(method, &arguments)),
    };
    shared.1.notify_all();
    let head = format!("HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
    let has_updates = method == "getUpdates" && String::from_utf8_lossy(&body).contains("update_id");
    let is_about_the_answer = |mishap: &Mishap| !matches!(mishap, Mishap::DroppedUnread | Mishap::Error(..));
    match mishap.or_else(|| next_mishap(&|mishap| has_updates && is_about_the_answer(mishap))) {
        Some(Mishap::DroppedAfterEffect) => None,
        Some(Mishap::Silence) => stream.read(&mut [0]).ok().map(drop),
        Some(Mishap::DroppedMidReply) => stream.write_all(&[head.as_bytes(), &body[..body.len() / 2]].concat()).ok(),
        _ => stream.write_all(&[head.as_bytes(), &body].concat()).ok(),
    }
}

impl BotApi {
    /// Both connections were made long ago, so no update tells of them.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let connections = [OWNER, STRANGER].map(|of| (of.to_string(), connection(of, true, true))).into();
        let state = State { connections, last_update: 500_000, ..State::default() };
        let api = Self { address: listener.local_addr().unwrap(), shared: Arc::new((state.into(), Condvar::new())) };
        let shared = api.shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.0.lock().unwrap().is_over) {
                let shared = shared.clone();
                std::thread::spawn(move || serve(&shared, stream));
            }
        });
        api
    }

    /// A line for the top of a config.
    pub fn config(&self) -> String {
        format!("telegram = {{ owner = {OWNER}, api_key_file = \"token\", url = \"http://{}\" }}\n", self.address)
    }

    /// Writes the token's file.
    pub fn install(&self, home: &Home) {
        home.write_private("token", format!("{BOT}:{SECRET}\n"));
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.0.lock().unwrap()
    }

    pub fn update(&self, kind: &str, content: Value) {
        self.state().add(kind, content);
        self.shared.1.notify_all();
    }

    /// A message in the owner's chat with `chat`, unless `content` names another connection.
    pub fn writes(&self, chat: i64, from: i64, content: Value) -> Value {
        let content = merged(json!({"business_connection_id": OWNER.to_string()}), content);
        let message = self.state().message(chat, from, content);
        if from == chat {
            self.state().last_incoming.insert(chat, message["date"].as_i64().unwrap());
        }
        self.update("business_message", message.clone());
        message
    }

    pub fn says(&self, person: i64, text: &str) -> Value {
        self.writes(person, person, json!({"text": text}))
    }

    pub fn edits(&self, message: &Value, content: Value) {
        let edited = merged(message.clone(), merged(content, json!({"edit_date": Timestamp::now().as_second()})));
        self.update("edited_business_message", edited);
    }

    pub fn deletes(&self, message: &Value) {
        let (connection, chat) = (&message["business_connection_id"], &message["chat"]);
        let deleted =
            json!({"business_connection_id": connection, "chat": chat, "message_ids": [message["message_id"]]});
        self.update("deleted_business_messages", deleted);
    }

    pub fn connects(&self, of: i64, is_enabled: bool, can_reply: bool) {
        self.state().connections.insert(of.to_string(), connection(of, is_enabled, can_reply));
        self.update("business_connection", connection(of, is_enabled, can_reply));
    }

    pub fn tells_the_bot(&self, from: i64, content: Value) {
        let message = self.state().message(from, from, content);
        self.update("message", message);
    }

    /// Presses a button as `alert` has it, which may be from before it was taken away.
    pub fn presses(&self, from: i64, alert: &Value, label: &str) {
        let data = buttons(alert).into_iter().find(|(text, _)| text == label).expect(label).1;
        let id = self.state().last_update.to_string();
        let query = json!({"id": id, "from": user(from), "message": alert, "chat_instance": "1", "data": data});
        self.update("callback_query", query);
    }

    pub fn befalls(&self, method: &'static str, mishap: Mishap) {
        self.state().mishaps.push_back((method, mishap));
    }

    /// The chat and the text, without its signature, which each must have.
    pub fn replies(&self) -> Vec<(i64, String)> {
        let replies = self.state().replies.clone();
        replies.iter().map(|(to, text)| (*to, text.rsplit_once("\n小凝 · Agent · ").unwrap().0.to_owned())).collect()
    }

    pub fn calls(&self, method: &str) -> Vec<Call> {
        self.state().calls.iter().filter(|call| call.method == method).cloned().collect()
    }
}

/// Their labels and their data.
pub fn buttons(alert: &Value) -> Vec<(String, String)> {
    let rows = alert["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    let text = |key: &Value, name: &str| key[name].as_str().unwrap().to_owned();
    rows.flat_map(|row| row.as_array().unwrap()).map(|key| (text(key, "text"), text(key, "callback_data"))).collect()
}

impl Drop for BotApi {
    fn drop(&mut self) {
        self.shared.0.lock().into_iter().for_each(|mut state| state.is_over = true);
        self.shared.1.notify_all();
        let _ = TcpStream::connect(self.address);
    }
}
