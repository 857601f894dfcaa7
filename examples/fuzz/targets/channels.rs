//! What messengers hand over.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jiff::ZonedDateTime;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::sync::mpsc::error::TryRecvError;
use understudy::internal::channel::bridge::{Bridge, FromBridge, Pipes, ToBridge};
use understudy::internal::channel::imessage::{body, database, handle, tapback_targets};
use understudy::internal::channel::telegram::parsers::{self as telegram, Batch, Cursor, Heard, Intake, RawUpdate};
use understudy::internal::channel::wechat::notifications;
use understudy::internal::channel::{Channel, Listed, Update, View};
use understudy::internal::domain::message::{Address, Kind};
use understudy::internal::domain::remote::{Press, Prompt};
use understudy::internal::domain::time_label;
use understudy::internal::sim::messages_app::{archived, transcribed};
use understudy::internal::system::clock::Clock;

use super::given::{file_with, now_for, sure, texts};

/// A person and a group.
fn view() -> View {
    let listed = |(handle, group): (&str, bool)| Listed {
        address: Address { handle: handle.into(), group, ..Address::default() },
        ..Listed::default()
    };
    View { chats: [("7", false), ("8", true)].map(listed).into(), ..View::default() }
}

/// Whether there is any.
fn check_news(updates: &[Update], view: &View) -> bool {
    for update in updates {
        assert!(view.chats.iter().any(|chat| chat.address == update.address), "it is of an unlisted chat");
        assert!(update.messages.iter().all(|message| message.kind != Kind::Note), "it passes for the owner's word");
    }
    updates.iter().any(|update| !update.messages.is_empty() || !update.revisions.is_empty())
}

struct Stopped(ZonedDateTime);

impl Clock for Stopped {
    fn local(&self) -> ZonedDateTime {
        self.0.clone()
    }

    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn sleep(&self, _: Duration) {}
}

struct Lines(VecDeque<Value>);

impl Pipes for Lines {
    fn send(&self, _: &ToBridge) -> bool {
        true
    }

    fn receive(&mut self) -> Result<Option<FromBridge>, TryRecvError> {
        static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| file_with(b"a picture"));
        let mut line = serde_json::from_str(&self.0.pop_front().ok_or(TryRecvError::Empty)?.to_string()).ok();
        // No input chooses which file is read.
        if let Some(FromBridge::Message(message)) = &mut line {
            for path in message.attachments.iter_mut().filter_map(|attached| attached.path.as_mut()) {
                *path = FILE.path().with_extension(if path.extension().is_some() { "" } else { "absent" });
            }
        }
        Ok(line)
    }
}

/// A list of lines.
pub fn bridge(data: &[u8]) -> bool {
    let Ok(lines) = serde_json::from_slice::<VecDeque<Value>>(data) else { return false };
    let settings = sure(serde_json::from_value(json!({"command": "unused"})));
    let (mut bridge, view) = (Bridge::new("fuzz", settings, Arc::new(Stopped(now_for(data)))), view());
    bridge.stand_in = Some(Arc::new(move || Box::new(Lines(lines.clone()))));
    let updates: Vec<Update> = (0..2).flat_map(|_| bridge.read(&view).updates).collect();
    check_news(&updates, &view)
}

/// The result of `getUpdates`.
pub fn telegram(data: &[u8]) -> bool {
    let (owner, bot, at, view) = (1, 2, now_for(data).timestamp(), view());
    let Ok(updates) = serde_json::from_slice::<Vec<RawUpdate>>(data) else { return false };
    let batch = Batch { updates: updates.into_iter().map(Into::into).collect(), ..Batch::default() };
    let (heard, mut chats) = (Heard { batch, at, is_backlog: data.len() % 4 < 2 }, telegram::chats_of(&view, at));
    telegram::advance(&mut Cursor::of(&view, bot, owner), &heard, true);
    let mut intake = Intake::new(&mut chats);
    heard.batch.updates.iter().for_each(|update| intake.take(&update.event, bot, None));
    check_news(&intake.finish(true), &view) | !telegram::commands(&heard, None, owner, bot).is_empty()
}

pub fn button(data: &[u8]) -> bool {
    let [text] = texts(data);
    let press = Press::parse(&text).inspect(|press| assert_eq!(Press::parse(&press.to_string()).as_ref(), Some(press)));
    let prompt = Prompt::parse(&text).inspect(|it| assert_eq!(Prompt::parse(&it.to_string()).as_ref(), Some(it)));
    press.is_some() || prompt.is_some()
}

pub fn body(data: &[u8]) -> bool {
    let text = body::decode(data).inspect(|text| assert_eq!(body::decode(&archived(text)).as_ref(), Ok(text)));
    let heard = body::transcript(data).inspect(|it| assert_eq!(body::transcript(&transcribed(it)).as_ref(), Some(it)));
    text.is_ok() || heard.is_some()
}

pub fn edits(data: &[u8]) -> bool {
    database::edits(data) != (false, None)
}

/// A message, the one before it, and the sender's handle.
pub fn tapback(data: &[u8]) -> bool {
    let [text, earlier, sender] = texts(data);
    handle::normalise(&sender, Some(sure("CN".to_owned().try_into())));
    let [over_sms, over_imessage] = [false, true].map(|over_imessage| {
        tapback_targets(&text, over_imessage).iter().any(|target| target.is_met_by(&earlier, true))
    });
    assert!(over_sms || !over_imessage, "less counts as a tapback over iMessage");
    over_sms
}

pub fn payload(data: &[u8]) -> bool {
    notifications::title(data).inspect_err(|why| assert!(why.contains("property list"))).is_ok()
}

pub fn label(data: &[u8]) -> bool {
    let [month, day, text @ ..] = data else { return false };
    let today = jiff::civil::date(2028, (month % 12 + 1) as i8, (day % 29 + 1) as i8);
    let text = String::from_utf8_lossy(text);
    // Only a label that names its year can lie in the future.
    let names_a_year = text.chars().filter(|c| c.is_numeric()).count() >= 4;
    time_label::parse(&text, today).inspect(|time| assert!(time.date() <= today || names_a_year)).is_some()
}
