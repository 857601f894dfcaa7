//! What the bot may do for the owner, and why Telegram refused a reply, in words that say what to change.

use serde_json::json;

use super::api::{Bot, Fault, WEBHOOK};
use super::settings::Settings;
use super::stored::Cursor;
use super::types::{BusinessConnection, Me, WebhookInfo};
use crate::channel::parse_cursor;
use crate::domain::exchange::AFTER_A_DAY;
use crate::domain::health::{Check, Condition, Health};

pub const NOT_CONNECTED: &str =
    "the bot is not connected to your account: choose it in Telegram's settings, under Chat Automation";
const MAY_NOT_REPLY: &str = "the bot may not reply for you: allow that in Telegram's settings, under Chat Automation";
pub const NO_OWNER: &str =
    "telegram.owner is not set, so nothing is read: write to the bot, and `understudy doctor` names your id";
const NOTHING_SHOWS: &str = "nothing that waits shows whether the bot is connected; the next message will";
const CHAT_LEFT_OUT: &str = "the bot may not write in this chat: include it under Chat Automation, and see that they \
    have written within 24 hours";

pub fn missed() -> Health {
    Health::new(
        Condition::Degraded,
        "messages may have been missed, so look at your chats: Telegram keeps them for 24 hours, and gives each to one \
         program only",
    )
}

pub fn wrong_owner(user: i64) -> Health {
    Health::new(
        Condition::Degraded,
        format!(
            "listed people write to user {user} and are not read: if that is you, put the number in telegram.owner, \
             and look at your chats"
        ),
    )
}

/// With no connection known, nothing is amiss yet: Telegram names it only with the next message.
pub fn of(connection: Option<&BusinessConnection>) -> Health {
    match connection {
        Some(connection) if !connection.is_enabled => Health::new(Condition::Disconnected, NOT_CONNECTED),
        Some(connection) if !connection.rights.can_reply => Health::new(Condition::Degraded, MAY_NOT_REPLY),
        _ => Health::ok(),
    }
}

pub fn why_refused(fault: &Fault) -> String {
    let causes = [
        ("BUSINESS_PEER_USAGE_MISSING", AFTER_A_DAY),
        ("BUSINESS_PEER_INVALID", CHAT_LEFT_OUT),
        ("BOT_ACCESS_FORBIDDEN", MAY_NOT_REPLY),
        ("BUSINESS_CONNECTION_INVALID", NOT_CONNECTED),
        ("business connection not found", NOT_CONNECTED),
    ];
    let said = fault.health().detail;
    causes.iter().find(|(sign, _)| said.contains(sign)).map_or(said.clone(), |(_, cause)| (*cause).to_owned())
}

/// Whether the token is good and the bot can be polled. It reads no update.
pub async fn examine_bot(bot: &Bot, has_chats: bool) -> Result<String, Health> {
    let me: Me = bot.call("getMe", &json!({})).await.map_err(|fault| fault.health())?;
    let webhook: WebhookInfo = bot.call("getWebhookInfo", &json!({})).await.map_err(|fault| fault.health())?;
    match () {
        () if !webhook.url.is_empty() => Err(Health::failing(WEBHOOK)),
        () if has_chats && !me.can_connect_to_business => {
            Err(Health::failing("the bot cannot be connected to an account: turn on its Secretary Mode in BotFather"))
        }
        () => Ok(format!("the token is that of @{}", me.username)),
    }
}

/// `stranger` is the latest other user who has connected the bot or written to it.
pub fn examine_account(connection: Option<&BusinessConnection>, stranger: Option<i64>) -> Result<String, Health> {
    match (connection, stranger) {
        (Some(_), _) if of(connection).condition != Condition::Ok => Err(of(connection)),
        (Some(_), _) => Ok("the bot is connected to your account, and may reply".into()),
        (None, Some(user)) => Err(Health::new(
            Condition::Degraded,
            format!(
                "the bot has heard from user {user} and not from you: if that is you, put the number in telegram.owner"
            ),
        )),
        (None, None) => Ok(NOTHING_SHOWS.into()),
    }
}

/// With no daemon running, the updates that showed `owner` to be wrong are gone, and only the stored `cursor` knows.
pub fn recall_wrong_owner(checks: &mut [Check], settings: &Settings, cursor: Option<&str>) {
    let likely = parse_cursor::<Cursor>(cursor).and_then(|cursor| cursor.likely_owner);
    let Some(user) = likely.filter(|user| settings.owner.is_none_or(|owner| owner.0 != *user)) else { return };
    for check in checks.iter_mut().filter(|check| check.health.detail == NOTHING_SHOWS) {
        check.health = wrong_owner(user);
    }
}
