//! Asks a server with OpenAI's `/audio/transcriptions` what was said.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::StatusCode;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;

use super::sound::Clip;
use crate::domain::media::Unopened;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::flat;
use crate::domain::words::Period;
use crate::system::access::{Access, Key, Provider};
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;
use crate::system::runtime;

/// The `[transcription]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(alias = "base_url")]
    url: Option<String>,
    model: String,
    language: Option<String>,
    prompt: Option<String>,
    timeout: Option<Period>,
    api_key_env: Option<String>,
    api_key_file: Option<PathBuf>,
    api_key_header: Option<String>,
    #[serde(default)]
    allow_remote: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Table")]
pub struct Transcriber {
    access: Access,
    model: String,
    language: Option<String>,
    prompt: Option<String>,
    timeout: Duration,
}

impl From<Table> for Transcriber {
    fn from(table: Table) -> Self {
        let key = Key::named(table.api_key_file, table.api_key_env);
        Self {
            access: Access::new(Provider::OPENAI, table.url, key, table.api_key_header, table.allow_remote),
            model: table.model,
            language: table.language,
            prompt: table.prompt,
            timeout: table.timeout.map_or(Duration::from_secs(120), Period::duration),
        }
    }
}

/// A server's own words may quote the clip or the key, so only its status is kept.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {0}")]
struct Refusal(StatusCode);

impl Transcriber {
    /// `folder` is the config's.
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        self.access.complete(folder)?;
        if let Some(host) = self.access.forbidden_host() {
            anyhow::bail!("{host} is not this machine; set `allow_remote = true` to let voices go there, unredacted");
        }
        ensure!(!self.model.trim().is_empty(), "it needs a `model`");
        let is_code = |code: &String| (2..=3).contains(&code.len()) && code.bytes().all(|c| c.is_ascii_lowercase());
        ensure!(
            self.language.iter().all(is_code),
            "`language` must be a code such as \"zh\" or \"en\", or be left out"
        );
        Ok(())
    }

    /// Whether its server is on this machine.
    pub fn is_local(&self) -> bool {
        http::is_loopback(&self.access.url)
    }

    pub fn key_source(&self) -> &Key {
        &self.access.key
    }

    /// The words in a sound file, which are never none. A converter's files are made inside `scratch`, and removed.
    pub async fn transcribe(&self, source: &Path, scratch: &Path) -> Result<String, Unopened> {
        let (source, scratch) = (source.to_owned(), scratch.to_owned());
        let clip = runtime::blocking(move || Clip::open(&source, &scratch)).await?;
        let heard = self.ask(clip).await.map_err(|error| {
            tracing::warn!("a voice message was not transcribed: {error:#}");
            match error.downcast_ref() {
                Some(Refusal(StatusCode::PAYLOAD_TOO_LARGE)) => Unopened::TooManyBytes,
                _ => Unopened::ServerFailed,
            }
        })?;
        speech_in(&heard).ok_or(Unopened::NoSpeech)
    }

    /// Whether the server takes a clip. It is nobody's voice.
    pub async fn try_server(&self) -> Result<()> {
        self.ask(Clip::silence()).await.map(drop)
    }

    async fn ask(&self, clip: Clip) -> Result<String> {
        let late = |_| anyhow!("the server did not answer within {:?}", self.timeout);
        tokio::time::timeout(self.timeout, self.post(clip)).await.map_err(late)?
    }

    async fn post(&self, clip: Clip) -> Result<String> {
        #[derive(Deserialize)]
        struct Heard {
            text: String,
        }

        let (url, key) = (self.access.url_ending_in("/audio/transcriptions"), self.access.key.clone());
        let key = runtime::blocking(move || key.read()).await?;
        let fields =
            [("model", Some(&self.model)), ("language", self.language.as_ref()), ("prompt", self.prompt.as_ref())];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, value?.clone())));
        let form = given.fold(Form::new(), |form, (name, value)| form.text(name, value));
        let file = Part::bytes(clip.bytes).file_name(format!("voice.{}", clip.extension)).mime_str(clip.mime)?;
        let request = http::client(&url, Redirects::Refuse).await?.post(&url).multipart(form.part("file", file));
        let request = self.access.signed(request, key.as_deref(), |request, key| self.access.as_bearer(request, key));
        let response = request.send().await.map_err(|error| anyhow!(http::explain(error)))?;
        ensure!(response.status().is_success(), Refusal(response.status()));
        let body = http::body(response, MAX_OUTPUT).await.ok().context("the server's answer broke off")?;
        let heard: Heard = serde_json::from_slice(&body).ok().context("the server's answer holds no transcript")?;
        Ok(heard.text)
    }
}

/// On one line. For a clip with no speech, models write only a description, such as `[BLANK_AUDIO]` or `(wind)`.
fn speech_in(heard: &str) -> Option<String> {
    static DESCRIPTIONS: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"\[[^\]]*\]|\([^)]*\)|（[^）]*）|【[^】]*】|\*[^*]*\*|<\|[^|]*\|>"));
    static BREAK_IN_CHINESE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(\p{Han})\n(\p{Han})"));
    let has_words = DESCRIPTIONS.replace_all(heard, "").contains(char::is_alphanumeric);
    has_words.then(|| flat(&BREAK_IN_CHINESE.replace_all(heard, "$1$2")))
}
