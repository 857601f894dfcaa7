//! The `[telegram]` table, and people's ids.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::domain::words::Period;
use crate::system::access::Key;
use crate::system::{http, paths};

const TELEGRAM: &str = "https://api.telegram.org";
/// Users' ids have about ten digits, so a number past this is a phone number.
const LARGEST_ID: i64 = 1 << 40;
pub const NOT_AN_ID: &str = "a Telegram user is given by numeric id, and not by a name, a phone number or a group's id";

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default = "yes")]
    pub enabled: bool,
    /// Without it nothing is read, and `doctor` looks for it.
    pub owner: Option<UserId>,
    api_key_file: Option<PathBuf>,
    pub api_key_env: Option<String>,
    #[serde(default = "default_url")]
    pub(super) url: String,
    #[serde(default)]
    allow_remote: bool,
    /// For the answer to a call.
    #[serde(default = "default_timeout")]
    pub(super) timeout: Period,
    /// The owner's chat with the bot carries their commands.
    #[serde(skip)]
    pub has_own_chat: bool,
}

fn yes() -> bool {
    true
}

fn default_url() -> String {
    TELEGRAM.to_owned()
}

fn default_timeout() -> Period {
    Period::seconds(15)
}

impl Settings {
    /// `folder` is the config's.
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        // Errors name the file and the variable, so neither may be the token itself.
        let file_name = self.api_key_file.as_deref().and_then(Path::to_str);
        ensure!(
            [file_name, self.api_key_env.as_deref()].into_iter().flatten().all(|name| bot_of(name.trim()).is_none()),
            "the token itself does not belong in the config: put it in a file, and name that in `api_key_file`"
        );
        ensure!(
            self.api_key_file.is_some() != self.api_key_env.is_some(),
            "it needs the bot's token, from either `api_key_file` or `api_key_env`"
        );
        self.api_key_file = self.api_key_file.as_deref().map(|file| paths::resolve(file, folder));
        self.url = self.url.trim().trim_end_matches('/').to_owned();
        ensure!(http::is_web_address(&self.url), "`url` must start with http:// or https://");
        ensure!(!self.url.contains(['?', '#']), "`url` must be only the server's address");
        if self.url != TELEGRAM && !http::is_loopback(&self.url) {
            ensure!(self.url.starts_with("https://"), "`url` must start with https:// unless it is on this machine");
            ensure!(
                self.allow_remote,
                "`url` is neither Telegram nor this machine; set `allow_remote = true` to use it"
            );
        }
        ensure!(!self.timeout.0.is_zero(), "`timeout` must be more than nothing");
        Ok(())
    }

    /// With the id of its bot. It is read anew each time, so that it can be changed.
    pub fn token(&self) -> Result<(String, i64)> {
        let token = Key::named(self.api_key_file.clone(), self.api_key_env.clone()).read()?.unwrap_or_default();
        let bot =
            bot_of(&token).context("the key is not a bot's token: BotFather gives digits, a colon and letters")?;
        ensure!(
            self.owner != Some(UserId(bot)),
            "telegram.owner is the bot's id and not yours: take it out, and `understudy doctor` finds yours"
        );
        Ok((token, bot))
    }
}

/// `None` unless `token` has a token's shape, which is also safe in a URL.
fn bot_of(token: &str) -> Option<i64> {
    let (bot, secret) = token.split_once(':')?;
    let is_plain = !secret.is_empty() && secret.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    number(bot).filter(|_| is_plain)
}

fn number(digits: &str) -> Option<i64> {
    digits.parse().ok().filter(|number| *number > 0 && digits.chars().all(|c| c.is_ascii_digit()))
}

/// A user's number. Unlike a username, it cannot pass to someone else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct UserId(pub i64);

impl TryFrom<toml::Value> for UserId {
    type Error = anyhow::Error;

    fn try_from(typed: toml::Value) -> Result<Self> {
        match typed.as_integer().filter(|id| *id > 0).or_else(|| number(typed.as_str()?.trim())) {
            Some(id) if id < LARGEST_ID => Ok(Self(id)),
            _ => bail!(NOT_AN_ID),
        }
    }
}

/// One id, or a list of them.
#[derive(Default, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct UserIds(pub Vec<UserId>);

impl TryFrom<toml::Value> for UserIds {
    type Error = anyhow::Error;

    fn try_from(typed: toml::Value) -> Result<Self> {
        let all = if let toml::Value::Array(all) = typed { all } else { vec![typed] };
        all.into_iter().map(UserId::try_from).collect::<Result<_>>().map(Self)
    }
}
