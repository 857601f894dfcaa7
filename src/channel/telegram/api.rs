//! Calls to the Bot API. The token is in every address, so no address leaves this file.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::CONNECTION;
use reqwest::{Client, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::settings::Settings;
use super::types::{BusinessConnection, File, KINDS, Media, RawUpdate, Update};
use crate::domain::backoff::Backoff;
use crate::domain::health::{Condition, Health};
use crate::domain::media::{Attachment, Unopened};
use crate::domain::text::shorten;
use crate::system::http::{self, Redirects};
use crate::system::runtime;

/// Of a message, in UTF-16 units, which is the stricter way to count.
pub const LONGEST_TEXT: usize = 4096;
/// The updates in one answer.
pub const MOST_UPDATES: usize = 100;
const LARGEST_FILE: usize = 20 << 20;
const LARGEST_ANSWER: usize = 16 << 20;
const DOWNLOAD_DEADLINE: Duration = Duration::from_secs(60);
/// For a 429 that names no time.
const USUAL_WAIT: u32 = 5;
const MOST_TRIES: u32 = 4;
const BETWEEN_TRIES: Backoff = Backoff { first: Duration::from_millis(200), factor: 3, cap: Duration::from_secs(5) };
const LONGEST_WAIT_IN_A_CALL: Duration = Duration::from_secs(30);

pub const WEBHOOK: &str = "the bot has a webhook, which gets its messages: delete that, or use a bot of its own here";
const CONFLICT: &str = "another program polls this bot, and takes its messages: stop it, or use a bot of its own here";

#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    /// The request never left.
    #[error("{0}")]
    Unreached(String),
    /// It may have been carried out.
    #[error("{0}")]
    Unanswered(String),
    #[error("Telegram asks the bot to wait for {} seconds", .0.as_secs())]
    Wait(Duration),
    #[error("Telegram refused it: {why}")]
    Refused { code: u16, why: String },
}

impl Fault {
    pub fn health(&self) -> Health {
        match self {
            Self::Refused { code: 401 | 404, .. } => {
                Health::failing("Telegram does not accept the bot's token: get it from BotFather again")
            }
            Self::Refused { code: 409, why } if why.contains("ebhook") => Health::failing(WEBHOOK),
            Self::Refused { code: 409, .. } => Health::failing(CONFLICT),
            Self::Refused { .. } => Health::failing(self),
            _ => Health::new(Condition::Disconnected, self.to_string()),
        }
    }
}

#[derive(Default, Deserialize)]
struct Answer {
    result: Option<Value>,
    description: Option<String>,
    parameters: Option<ResponseParameters>,
}

#[derive(Deserialize)]
struct ResponseParameters {
    retry_after: Option<u32>,
}

/// Takes the place of HTTP.
#[async_trait::async_trait]
pub trait StandIn: Send + Sync {
    /// Gives the status and the body. A download has no `arguments`. Only a long poll may stay pending, and it needs no
    /// waking.
    async fn request(&self, path: &str, arguments: Option<&Value>, deadline: Duration)
    -> Result<(u16, Vec<u8>), Fault>;

    fn sleep(&self, time: Duration);
}

/// How requests reach Telegram.
#[derive(Clone)]
pub enum Line {
    Http(Client),
    Simulated(Arc<dyn StandIn>),
}

#[derive(Clone)]
pub struct Bot {
    pub id: i64,
    token: Arc<str>,
    pub line: Line,
    url: Url,
    timeout: Duration,
}

impl Bot {
    /// A `line` that is already there is used again.
    pub async fn open(settings: &Settings, line: Option<Line>) -> Result<Self, Health> {
        let reading = settings.clone();
        let (token, id) = runtime::blocking(move || reading.token()).await.map_err(Health::failing)?;
        let line = match line {
            Some(line) => line,
            None => Line::Http(http::client(&settings.url, Redirects::Refuse).await.map_err(Health::failing)?),
        };
        let url = Url::parse(&settings.url).map_err(Health::failing)?;
        Ok(Self { id, token: token.into(), line, url, timeout: settings.timeout.duration() })
    }

    pub async fn call<T: DeserializeOwned>(&self, method: &str, arguments: &Value) -> Result<T, Fault> {
        self.call_within(self.timeout, method, arguments).await
    }

    /// For a call that does no harm by being made twice.
    pub async fn insist<T: DeserializeOwned>(&self, method: &str, arguments: &Value) -> Result<T, Fault> {
        self.persistently(|| self.call(method, arguments)).await
    }

    /// Waits up to `wait` for the updates from `offset` on. Telegram then forgets all before `offset`.
    pub async fn updates(&self, offset: Option<i64>, wait: Duration) -> Result<Vec<Update>, Fault> {
        let mut arguments = json!({"timeout": wait.as_secs(), "limit": MOST_UPDATES, "allowed_updates": KINDS});
        if let Some(offset) = offset {
            arguments["offset"] = offset.into();
        }
        let updates: Vec<RawUpdate> = self.call_within(wait + self.timeout, "getUpdates", &arguments).await?;
        Ok(updates.into_iter().map(Update::from).collect())
    }

    /// The first updates that wait. It confirms none, and leaves the bot's choice of kinds as it is.
    pub async fn glance(&self) -> Result<Vec<Update>, Fault> {
        let updates: Vec<RawUpdate> = self.call("getUpdates", &json!({"timeout": 0})).await?;
        Ok(updates.into_iter().map(Update::from).collect())
    }

    /// `None` if Telegram no longer knows it.
    pub async fn connection(&self, id: &str) -> Result<Option<BusinessConnection>, Fault> {
        match self.call("getBusinessConnection", &json!({"business_connection_id": id})).await {
            Err(Fault::Refused { code: 400 | 403, .. }) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub async fn download(&self, media: &Media, mime: &str) -> Attachment {
        match self.bytes_of(media).await {
            Ok(Some(bytes)) => Attachment::Bytes { bytes: bytes.into(), mime: mime.to_owned() },
            Ok(None) => Attachment::Unavailable(Unopened::TooManyBytes),
            Err(Fault::Refused { why, .. }) if why.contains("too big") => {
                Attachment::Unavailable(Unopened::TooManyBytes)
            }
            Err(fault) => {
                tracing::warn!(%fault, "a Telegram file was not downloaded");
                Attachment::Unavailable(Unopened::Missing)
            }
        }
    }

    /// `None` if it is too large.
    async fn bytes_of(&self, media: &Media) -> Result<Option<Vec<u8>>, Fault> {
        let is_too_large = |size: Option<u64>| size.is_some_and(|size| size > LARGEST_FILE as u64);
        if is_too_large(media.file_size) {
            return Ok(None);
        }
        let file: File = self.insist("getFile", &json!({"file_id": media.file_id})).await?;
        if is_too_large(file.file_size) {
            return Ok(None);
        }
        let (path, bot) = (file.file_path.ok_or_else(unreadable)?, format!("bot{}", self.token));
        let url = self.address(["file", bot.as_str()].into_iter().chain(path.split('/')));
        let fetch = self.persistently(|| self.send(&url, None, DOWNLOAD_DEADLINE, LARGEST_FILE + 1));
        let bytes = tokio::time::timeout(DOWNLOAD_DEADLINE, fetch).await.map_err(|_| too_slow())??;
        Ok(Some(bytes).filter(|bytes| bytes.len() <= LARGEST_FILE))
    }

    async fn call_within<T: DeserializeOwned>(
        &self,
        deadline: Duration,
        method: &str,
        arguments: &Value,
    ) -> Result<T, Fault> {
        let url = self.address([format!("bot{}", self.token).as_str(), method]);
        let body = self.send(&url, Some(arguments), deadline, LARGEST_ANSWER).await?;
        // The parser's complaint may quote a message.
        let result = serde_json::from_slice::<Answer>(&body).ok().and_then(|answer| answer.result);
        result.and_then(|result| serde_json::from_value(result).ok()).ok_or_else(unreadable)
    }

    fn address<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// Gives the body of an answer that is no refusal.
    async fn send(
        &self,
        url: &Url,
        arguments: Option<&Value>,
        deadline: Duration,
        most_bytes: usize,
    ) -> Result<Vec<u8>, Fault> {
        let (status, body) = self.request(url, arguments, deadline, most_bytes).await?;
        if status.is_success() {
            return Ok(body);
        }
        if !status.is_client_error() {
            return Err(Fault::Unanswered(format!("the server answered {status}")));
        }
        let Answer { description, parameters, .. } = serde_json::from_slice(&body).unwrap_or_default();
        Err(match (status.as_u16(), parameters.and_then(|parameters| parameters.retry_after)) {
            (429, seconds) | (_, seconds @ Some(_)) => {
                Fault::Wait(Duration::from_secs(seconds.unwrap_or(USUAL_WAIT).max(1).into()))
            }
            (code, None) => {
                Fault::Refused { code, why: self.scrub(&description.unwrap_or_else(|| status.to_string())) }
            }
        })
    }

    /// Each request has a connection of its own. One that was kept might be dead, which would leave a send in doubt.
    async fn request(
        &self,
        url: &Url,
        arguments: Option<&Value>,
        deadline: Duration,
        most_bytes: usize,
    ) -> Result<(StatusCode, Vec<u8>), Fault> {
        let request = match (&self.line, arguments) {
            (Line::Http(client), Some(arguments)) => client.post(url.clone()).json(arguments),
            (Line::Http(client), None) => client.get(url.clone()),
            (Line::Simulated(telegram), _) => {
                let (status, body) = telegram.request(url.path(), arguments, deadline).await?;
                return Ok((StatusCode::from_u16(status).map_err(|_| unreadable())?, body));
            }
        };
        let sent = request.header(CONNECTION, "close").timeout(deadline).send().await;
        let response = sent.map_err(|error| self.fault_of(error))?;
        let status = response.status();
        let body = match () {
            () if status.is_success() => {
                http::body(response, most_bytes).await.map_err(|error| self.fault_of(error))?
            }
            () if status.is_client_error() => http::body(response, 1 << 16).await.unwrap_or_default(),
            () => Vec::new(),
        };
        Ok((status, body))
    }

    async fn persistently<T, F: Future<Output = Result<T, Fault>>>(
        &self,
        try_once: impl Fn() -> F,
    ) -> Result<T, Fault> {
        for earlier in 0..MOST_TRIES - 1 {
            let wait = match try_once().await {
                Err(Fault::Wait(wait)) if wait <= LONGEST_WAIT_IN_A_CALL => wait,
                Err(Fault::Unreached(_) | Fault::Unanswered(_)) => BETWEEN_TRIES.after(earlier),
                ended => return ended,
            };
            match &self.line {
                Line::Http(_) => tokio::time::sleep(wait).await,
                Line::Simulated(telegram) => telegram.sleep(wait),
            }
        }
        try_once().await
    }

    fn fault_of(&self, error: reqwest::Error) -> Fault {
        match () {
            () if error.is_connect() => Fault::Unreached(self.scrub(&http::explain(error))),
            () if error.is_timeout() => too_slow(),
            () => Fault::Unanswered("the connection to Telegram broke off".into()),
        }
    }

    /// A proxy may quote the address that it was asked for.
    fn scrub(&self, words: &str) -> String {
        let secret = self.token.split_once(':').map_or(&*self.token, |(_, secret)| secret);
        shorten(&words.replace(secret, "…").replace(char::is_control, " "), 200)
    }
}

fn unreadable() -> Fault {
    Fault::Unanswered("Telegram's answer could not be read".into())
}

fn too_slow() -> Fault {
    Fault::Unanswered("Telegram did not answer in time".into())
}

/// The arguments of `sendMessage`. The text has no markup, and Telegram fetches none of its links.
pub fn plain_message(chat: i64, text: &str) -> Value {
    json!({"chat_id": chat, "text": text, "link_preview_options": {"is_disabled": true}})
}
