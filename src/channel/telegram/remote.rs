//! The owner's own chat with the bot: alerts with buttons go there, and commands and presses come from it.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::api::{Bot, Fault, LONGEST_TEXT, plain_message};
use super::listener::Heard;
use super::settings::Settings;
use super::standing::NO_OWNER;
use super::types::{CallbackQuery, Event, Message};
use crate::channel::PhoneMessage;
use crate::domain::push::{Push, Unpushed};
use crate::domain::remote::{Button, Prompt, Via};

/// Begins each further part of a long alert, so that nobody's words stand where a prompt is known by.
const GOES_ON: &str = "… ";
const BUTTONS_IN_A_ROW: usize = 2;

/// Each push is a call of its own, and a wait that Telegram asks of one holds for the next.
static QUIET_UNTIL: Mutex<Option<Instant>> = Mutex::new(None);

/// An alert whose outcome is unknown is tried again. A repeat harms nobody, since its buttons work once, and a loss might.
pub async fn push(settings: &Settings, push: &Push, with_text: bool) -> Result<(), Unpushed> {
    let quiet_until = || QUIET_UNTIL.lock().unwrap_or_else(PoisonError::into_inner);
    let wait = quiet_until().and_then(|until| until.checked_duration_since(Instant::now()));
    if let Some(wait) = wait {
        return Err(Unpushed::TryAgain(Fault::Wait(wait).to_string()));
    }
    let owner = settings.owner.ok_or_else(|| Unpushed::TryAgain(NO_OWNER.into()))?;
    let bot = Bot::open(settings, None).await.map_err(|health| Unpushed::TryAgain(health.detail))?;
    let card = &push.card;
    let text = match &card.prompt {
        Some(prompt) => format!("{prompt}\n{}", card.discreet),
        None if with_text => push.private_text.clone(),
        None => format!("{}\n{}", push.outline.line, card.discreet),
    };
    let parts = in_parts(text.trim_end());
    for (place, part) in (1..).zip(&parts) {
        let mut arguments = plain_message(owner.0, part);
        // Under the last part, so that nothing is approved of which only a part has come.
        if card.prompt.is_some() {
            arguments["reply_markup"] = json!({"force_reply": true});
        } else if place == parts.len() && !card.buttons.is_empty() {
            arguments["reply_markup"] = keyboard(&card.buttons);
        }
        let Err(fault) = bot.call::<IgnoredAny>("sendMessage", &arguments).await else { continue };
        if let Fault::Wait(wait) = fault {
            *quiet_until() = Some(Instant::now() + wait);
        }
        return Err(Unpushed::TryAgain(match &fault {
            Fault::Refused { code, why } if *code == 403 || why.contains("chat not found") => {
                "the bot may not write to you: open its chat in Telegram, and press Start".into()
            }
            fault => fault.health().detail,
        }));
    }
    Ok(())
}

fn keyboard(buttons: &[Button]) -> Value {
    let key = |button: &Button| json!({"text": button.label, "callback_data": button.press.to_string()});
    let rows: Vec<Vec<Value>> = buttons.chunks(BUTTONS_IN_A_ROW).map(|row| row.iter().map(key).collect()).collect();
    json!({"inline_keyboard": rows})
}

/// Cut between lines, and inside one only if it is too long by itself.
fn in_parts(text: &str) -> Vec<String> {
    let units = |text: &str| text.encode_utf16().count();
    let most = LONGEST_TEXT - units(GOES_ON);
    let pieces = text.split_inclusive('\n').flat_map(|line| match units(line) <= most {
        true => vec![line],
        false => line.split_inclusive(|_| true).collect(),
    });
    let (mut parts, mut part, mut length) = (Vec::new(), String::new(), 0);
    for piece in pieces {
        if length + units(piece) > most {
            parts.push(std::mem::replace(&mut part, GOES_ON.to_owned()));
            length = 0;
        }
        part += piece;
        length += units(piece);
    }
    parts.push(part);
    parts
}

/// What the owner typed or pressed, in its order. `last_heard` is when nothing was last left to read.
pub fn commands(heard: &Heard, last_heard: Option<Timestamp>, owner: i64, bot: i64) -> Vec<PhoneMessage> {
    let mut commands: Vec<PhoneMessage> = Vec::new();
    for update in &heard.batch.updates {
        match &update.event {
            Event::Message(message) => {
                let Some(typed) = typed(message, owner, bot) else { continue };
                commands.iter_mut().for_each(|earlier| earlier.at = earlier.at.min(typed.at));
                commands.push(typed);
            }
            Event::CallbackQuery(query) => {
                let Some((alert, press)) = pressed(query, owner).zip(query.data.as_deref()) else { continue };
                // A press has no date. One that has waited counts from the earliest that it can have been.
                let earliest = [last_heard, commands.last().map(|last| last.at)].into_iter().flatten();
                let at = if heard.is_backlog { earliest.fold(alert.date, Timestamp::max) } else { heard.at };
                let via = Via::Button { shown_at: alert.date };
                commands.push(PhoneMessage { text: press.to_owned(), at, from_me: true, via });
            }
            _ => {}
        }
    }
    commands
}

fn is_in_own_chat(message: &Message, owner: i64) -> bool {
    message.chat.id == owner && message.business_connection_id.is_none()
}

/// What was forwarded, or written by some bot, is not the owner's word.
fn typed(message: &Message, owner: i64, bot: i64) -> Option<PhoneMessage> {
    let is_own_word = |message: &Message, user: i64| {
        message.from.is_some_and(|from| from.id == user)
            && message.forward_origin.is_none()
            && message.via_bot.or(message.sender_business_bot).is_none()
    };
    let text = message.text.as_deref().filter(|_| is_in_own_chat(message, owner) && is_own_word(message, owner))?;
    let answered = message.reply_to_message.as_deref().filter(|answered| is_own_word(answered, bot));
    let prompt = answered.and_then(|answered| Prompt::parse(answered.text.as_deref()?.lines().next()?));
    // The Start button sends this.
    let text = if text.split(' ').next() == Some("/start") { "/help" } else { text };
    Some(PhoneMessage { text: text.to_owned(), at: message.date, from_me: true, via: Via::Bot(prompt) })
}

/// The alert whose button the owner has pressed.
fn pressed(query: &CallbackQuery, owner: i64) -> Option<&Message> {
    query.message.as_ref().filter(|alert| query.from.id == owner && is_in_own_chat(alert, owner))
}

/// Ends the button's spinner, and takes the buttons away. If that fails they stay, and do nothing a second time.
pub async fn acknowledge(bot: Bot, query: CallbackQuery, owner: i64) {
    let answer = Some(("answerCallbackQuery", json!({"callback_query_id": query.id})));
    let removal = pressed(&query, owner).map(|alert| {
        let arguments = json!({"chat_id": owner, "message_id": alert.message_id, "reply_markup": keyboard(&[])});
        ("editMessageReplyMarkup", arguments)
    });
    for (method, arguments) in answer.into_iter().chain(removal) {
        if let Err(fault) = bot.insist::<IgnoredAny>(method, &arguments).await {
            tracing::info!(method, %fault, "button");
        }
    }
}
