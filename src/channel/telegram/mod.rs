//! Telegram, through a bot that the owner has connected to their account. The same bot can be their remote control.

mod api;
mod batch;
mod content;
mod downloads;
mod intake;
mod listener;
mod recent;
mod remote;
mod settings;
mod standing;
mod stored;
mod task;
mod types;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinSet;

use super::{
    Bell, Channel, Finding, HALTED, Leftover, NotSent, Outgoing, Prepared, Reading, View, evidence, to_cursor,
};
use crate::domain::health::{Check, Condition, Health};
use crate::domain::message::{Address, Message};
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::domain::signature::Identity;
use crate::domain::text::digest;
use crate::system::clock::Clock;
use crate::system::runtime;
use api::{Bot, LONGEST_TEXT, Line};
pub use api::{Fault, StandIn};
use downloads::Downloads;
use intake::Intake;
use listener::{Listener, Start};
use recent::Recent;
pub use remote::push;
pub use settings::{NOT_AN_ID, Settings, UserIds};
pub use standing::recall_wrong_owner;
use stored::{Chats, Cursor};
use types::{CallbackQuery, Event, Update};

/// For the fuzz targets.
#[cfg(feature = "internal")]
pub mod parsers {
    pub use super::batch::Batch;
    pub use super::intake::{Intake, advance};
    pub use super::listener::Heard;
    pub use super::remote::commands;
    pub use super::stored::{Cursor, chats_of};
    pub use super::types::RawUpdate;
}

pub const NAME: &str = "telegram";
/// No user has this id.
const NOBODY: i64 = 0;

/// How long a send that got no answer is waited for among the updates, before it counts as unknown.
const ECHO_WAIT: Duration = Duration::from_secs(1);
/// The owner hears of a longer wait than this.
const BRIEF_WAIT: SignedDuration = SignedDuration::from_mins(1);
const BETWEEN_PEEKS: Duration = Duration::from_secs(3);
/// What buttons are given to be taken away when the channel closes.
const LAST_CALLS: Duration = Duration::from_secs(3);

pub struct Telegram {
    settings: Settings,
    clock: Arc<dyn Clock>,
    pub stand_in: Option<Arc<dyn StandIn>>,
    bot: Option<Bot>,
    listener: Listener,
    downloads: Downloads,
    /// Both as the last reading left them. With no cursor, nothing has been read yet.
    cursor: Option<Cursor>,
    chats: Chats,
    /// The last send, with the message that it became or else `None`.
    submitted: Option<(String, Option<i64>)>,
    /// For the next reading: a reply and its chat, and a wait that Telegram has asked for.
    reply: Option<(i64, (i64, String, Timestamp))>,
    quiet_until: Option<Timestamp>,
    /// Those of the last reading, which is stored by the time of the next.
    presses: Vec<CallbackQuery>,
    acknowledgements: JoinSet<()>,
    recent: Recent,
    next_peek: Duration,
}

impl Telegram {
    pub fn new(settings: Settings, clock: Arc<dyn Clock>) -> Self {
        Self {
            listener: Listener::new(settings.owner.map_or(NOBODY, |owner| owner.0), clock.clone()),
            settings,
            clock,
            stand_in: None,
            bot: None,
            downloads: Downloads::default(),
            cursor: None,
            chats: Chats::new(),
            submitted: None,
            reply: None,
            quiet_until: None,
            presses: Vec::new(),
            acknowledgements: JoinSet::new(),
            recent: Recent::default(),
            next_peek: Duration::ZERO,
        }
    }

    fn owner(&self) -> i64 {
        self.settings.owner.map_or(NOBODY, |owner| owner.0)
    }

    /// After a fault the token is read again, since the owner may have replaced it.
    fn bot(&mut self) -> Result<Bot, Health> {
        if let Some(bot) = self.bot.as_ref().filter(|_| !self.listener.is_about_to_start()) {
            return Ok(bot.clone());
        }
        let line = self.bot.as_ref().map(|bot| bot.line.clone()).or_else(|| self.stand_in.clone().map(Line::Simulated));
        let bot = runtime::wait(Bot::open(&self.settings, line))?;
        Ok(self.bot.insert(bot).clone())
    }

    fn acknowledge_presses(&mut self, bot: &Bot) {
        while self.acknowledgements.try_join_next().is_some() {}
        for press in std::mem::take(&mut self.presses) {
            let acknowledgement = remote::acknowledge(bot.clone(), press, self.owner());
            self.acknowledgements.spawn_on(acknowledgement, runtime::handle());
        }
    }

    /// Whether something that has not been stored may stop a reply to `chat`: news there, or the owner's word.
    fn may_be_overtaken(&self, chat: Option<i64>) -> bool {
        self.listener.seen().iter().any(|Update { event, .. }| {
            event.speaker() == Some(self.owner()) || event.place().is_some_and(|(_, place)| Some(place.id) == chat)
        })
    }

    /// `None` until it is known whether anything waits.
    fn health(&self, cursor: &mut Cursor) -> Option<Health> {
        let wait = cursor.quiet_until.filter(|until| *until > self.clock.now() + BRIEF_WAIT);
        let has_missed = self.listener.is_caught_up() && std::mem::take(&mut cursor.has_missed);
        match (self.listener.trouble(), wait) {
            (Some(trouble), _) => Some(trouble.clone()),
            _ if !self.listener.is_caught_up() => None,
            _ if self.chats.is_empty() => Some(Health::ok()),
            _ if has_missed => Some(standing::missed()),
            (_, Some(until)) => {
                Some(Health::new(Condition::Degraded, format!("Telegram lets the bot send no reply until {until:.0}")))
            }
            _ => Some(
                cursor.likely_owner.map_or_else(|| standing::of(cursor.connection.as_ref()), standing::wrong_owner),
            ),
        }
    }

    /// What waits at Telegram, for a process that does not poll. Nothing is confirmed or downloaded.
    fn glance(&mut self) -> Result<batch::Batch, Health> {
        let (bot, owner) = (self.bot()?, self.owner());
        let glance = async { batch::complete(&bot, &bot.glance().await?, owner, None, &Chats::new()).await };
        let batch = runtime::wait(glance).map_err(|fault| fault.health())?;
        self.recent.take(&batch.updates, owner, bot.id);
        Ok(batch)
    }

    fn examine_account(&mut self) -> Result<String, Health> {
        if let Some(trouble) = self.listener.trouble() {
            return Err(trouble.clone());
        }
        let (connection, connected) = match self.cursor.clone() {
            Some(Cursor { connection: Some(known), .. }) => {
                (Some(runtime::wait(batch::recheck(&self.bot()?, known))), None)
            }
            Some(Cursor { likely_owner: Some(user), .. }) => return Err(standing::wrong_owner(user)),
            Some(_) => (None, None),
            None => self.glance().map(|batch| (batch.connection, batch.stranger))?,
        };
        match self.recent.stranger.or(connected) {
            None if self.settings.owner.is_none() => Err(Health::failing(standing::NO_OWNER)),
            stranger => standing::examine_account(connection.as_ref(), stranger),
        }
    }

    /// The bot's own message with the attempt's text, if Telegram has handed it back since.
    fn find_echo(&self, attempt: &Attempt, updates: &[Update]) -> Option<i64> {
        let (chat, before): (i64, i64) = (attempt.address.handle.parse().ok()?, attempt.before.parse().ok()?);
        let bot = self.bot.as_ref()?.id;
        let waiting = updates.iter().filter_map(|update| match &update.event {
            Event::BusinessMessage(message) if message.chat.id == chat => {
                stored::echo_of(message, bot).filter(|_| message.from.is_some_and(|from| from.id == self.owner()))
            }
            _ => None,
        });
        let read = self.chats.get(&chat).into_iter().flat_map(|chat| chat.cursor.echoes.iter().copied());
        read.chain(waiting).find(|(id, print)| *id > before && *print == digest(&attempt.text)).map(|(id, _)| id)
    }
}

fn for_good(why: impl ToString) -> NotSent {
    NotSent { may_retry: false, ..NotSent::for_now(why) }
}

fn confirmed(signal: &str, message: i64) -> Finding {
    let evidence = evidence([(signal, message.into())]);
    Finding { status: SendStatus::Confirmed, evidence, look_again: false, box_empty: false }
}

impl Channel for Telegram {
    fn name(&self) -> &str {
        NAME
    }

    fn wake_by(&mut self, bell: Bell) {
        bell();
        self.listener.bell = Some(bell);
    }

    fn read(&mut self, view: &View) -> Reading {
        let owner = self.owner();
        self.chats = stored::chats_of(view, self.clock.now());
        if self.chats.values().any(|chat| chat.stored.is_none()) {
            self.listener.start_over();
        }
        let bot = match self.settings.owner.ok_or_else(|| Health::failing(standing::NO_OWNER)).and_then(|_| self.bot())
        {
            Ok(bot) => bot,
            Err(health) => {
                let updates = Intake::new(&mut self.chats).finish(false);
                return Reading { updates, health: Some(health), ..Reading::default() };
            }
        };
        self.acknowledge_presses(&bot);
        let stored = Cursor::of(view, bot.id, owner);
        let mut cursor = Cursor { quiet_until: self.quiet_until.take().or(stored.quiet_until), ..stored.clone() };
        let mut reading = Reading::default();
        let (heard, is_caught_up) = (self.listener.take(&self.chats), self.listener.is_caught_up());
        let mut intake = Intake::new(&mut self.chats);
        self.reply.take().into_iter().for_each(|(chat, reply)| intake.take_reply(chat, reply));
        self.downloads.ended().for_each(|(of, attachment)| intake.take_file(of, attachment));
        if let Some(heard) = heard {
            intake::advance(&mut cursor, &heard, is_caught_up);
            if self.settings.has_own_chat {
                reading.phone_messages = remote::commands(&heard, stored.heard, owner, bot.id);
            }
            self.recent.take(&heard.batch.updates, owner, bot.id);
            (reading.scanned, reading.more) = (true, !heard.batch.updates.is_empty());
            for Update { event, .. } in heard.batch.updates {
                let attachment = intake.await_file(&event);
                intake.take(&event, bot.id, attachment);
                if let Event::CallbackQuery(press) = event {
                    self.presses.push(*press);
                }
            }
        }
        reading.updates = intake.finish(is_caught_up);
        reading.triggered = reading.more && reading.updates.iter().any(|update| !update.messages.is_empty());
        // With updates in this reading, the next poll has to wait until they are stored.
        if !reading.more {
            self.listener.keep_polling(Start { bot: &bot, cursor: &cursor, chats: &self.chats });
        }
        self.downloads.keep_to(&self.chats);
        // A file is given up for good, so none is tried while Telegram is known to be out of reach.
        if self.listener.is_in_touch() {
            self.downloads.begin_next(&self.chats, &bot, self.listener.bell.as_ref());
        }
        reading.health = self.health(&mut cursor);
        reading.more |= reading.health.is_none() || self.may_be_overtaken(None);
        reading.cursor = (cursor != stored).then(|| to_cursor(&cursor));
        self.cursor = Some(cursor);
        reading
    }

    fn peek(&mut self, view: &View) -> Vec<(Address, Message)> {
        let Some(bot) =
            self.bot.clone().filter(|_| self.settings.owner.is_some() && self.clock.elapsed() >= self.next_peek)
        else {
            return Vec::new();
        };
        self.listener.start_over();
        let (cursor, now) = (Cursor::of(view, bot.id, self.owner()), self.clock.now());
        let peek = async {
            let updates = bot.updates(cursor.offset(now), Duration::ZERO).await?;
            batch::complete(&bot, &updates, self.owner(), cursor.connection.clone(), &Chats::new()).await
        };
        let peeked = runtime::wait(peek);
        let rest = if let Err(Fault::Wait(wait)) = &peeked { BETWEEN_PEEKS.max(*wait) } else { BETWEEN_PEEKS };
        self.next_peek = self.clock.elapsed() + rest;
        let mut chats = stored::chats_of(view, now);
        let mut intake = Intake::new(&mut chats);
        peeked.unwrap_or_default().updates.iter().for_each(|update| intake.take(&update.event, bot.id, None));
        let updates = intake.finish(false).into_iter();
        updates.flat_map(|update| std::iter::repeat(update.address).zip(update.messages)).collect()
    }

    fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        let Some(bot) = self.bot.clone() else { return (Prepared::Later, Leftover::None) };
        let (cursor, now) = (Cursor::of(view, bot.id, self.owner()), self.clock.now());
        let (chats, chat) = (stored::chats_of(view, now), outgoing.reply.to().handle.parse::<i64>().ok());
        let is_sure = cursor.quiet_until.is_none_or(|until| until <= now)
            && self.listener.make_sure(Start { bot: &bot, cursor: &cursor, chats: &chats });
        let prepared = match (is_sure, self.may_be_overtaken(chat)) {
            (true, false) => {
                let latest = chat.and_then(|chat| chats.get(&chat)).map_or(0, |chat| chat.cursor.latest);
                Prepared::Ready { before: latest.to_string() }
            }
            (true, true) if self.listener.has_an_answer() => Prepared::Changed(Vec::new()),
            _ => Prepared::Later,
        };
        (prepared, Leftover::None)
    }

    fn submit(&mut self, outgoing: &Outgoing, attempt: &Attempt) -> Result<Evidence, NotSent> {
        let connection = self.cursor.as_ref().and_then(|cursor| cursor.connection.as_ref());
        let (Some(bot), Some(connection), Ok(chat)) = (&self.bot, connection, attempt.address.handle.parse::<i64>())
        else {
            return Err(for_good(standing::NOT_CONNECTED));
        };
        match standing::of(Some(connection)) {
            health if health.condition != Condition::Ok => return Err(for_good(health)),
            _ if attempt.text.encode_utf16().count() > LONGEST_TEXT => {
                return Err(for_good("the reply is longer than the 4,096 characters that Telegram takes"));
            }
            _ if outgoing.halted.load(Ordering::SeqCst) => {
                return Err(NotSent::for_now(HALTED));
            }
            _ if self.may_be_overtaken(Some(chat)) => {
                return Err(NotSent::for_now("something new came just before the send"));
            }
            _ => {}
        }
        let mut arguments = api::plain_message(chat, &attempt.text);
        arguments["business_connection_id"] = connection.id.as_str().into();
        let answer = runtime::wait(bot.call::<types::Message>("sendMessage", &arguments));
        self.submitted = Some((attempt.request_id.clone(), answer.as_ref().ok().map(|sent| sent.message_id)));
        match answer {
            Ok(sent) => {
                self.reply = Some((chat, (sent.message_id, attempt.text.clone(), sent.date)));
                Ok(Evidence::new())
            }
            Err(Fault::Unanswered(why)) => Ok(evidence([("answer", why.into())])),
            Err(Fault::Unreached(why)) => Err(NotSent::for_now(why)),
            Err(fault @ Fault::Wait(wait)) => {
                self.quiet_until = Some(self.clock.now() + wait);
                Err(NotSent::for_now(fault))
            }
            Err(refusal) => Err(for_good(standing::why_refused(&refusal))),
        }
    }

    fn verify(&mut self, attempt: &Attempt) -> Finding {
        let wait = match self.submitted.take_if(|(request, _)| *request == attempt.request_id) {
            Some((_, Some(message))) => return confirmed("message", message),
            Some((_, None)) => ECHO_WAIT,
            None if attempt.before.is_empty() => return Finding::erased(),
            None => Duration::ZERO,
        };
        let waiting = if self.cursor.is_none() { self.glance().unwrap_or_default().updates } else { Vec::new() };
        let deadline = self.clock.elapsed() + wait;
        loop {
            if let Some(message) = self.find_echo(attempt, &waiting).or(self.find_echo(attempt, &self.listener.seen()))
            {
                return confirmed("echo", message);
            }
            if self.clock.elapsed() >= deadline {
                return Finding::cannot_tell(
                    "Telegram has not handed the reply back, and a bot cannot look into a chat",
                );
            }
            self.clock.sleep(Duration::from_millis(20));
        }
    }

    fn examine(&mut self, _send_test: Option<&Identity>) -> Vec<Check> {
        let answers_chats = !self.chats.is_empty() || !self.settings.has_own_chat;
        let bot = self.bot().and_then(|bot| runtime::wait(standing::examine_bot(&bot, answers_chats)));
        let account = bot.is_ok().then(|| Check::new("telegram account", self.examine_account()));
        [Check::new("telegram bot", bot)].into_iter().chain(account).collect()
    }

    fn recent_chats(&mut self) -> Result<Vec<Address>, Health> {
        if self.cursor.is_none() {
            self.glance()?;
        }
        let address = |(id, _): &(i64, String)| Address { channel: NAME.into(), handle: id.to_string(), group: false };
        Ok(self.recent.chats.iter().map(address).collect())
    }

    fn name_of(&self, chat: &Address) -> Option<String> {
        let found = self.recent.chats.iter().find(|(id, name)| id.to_string() == chat.handle && !name.is_empty());
        found.map(|(_, name)| name.clone())
    }
}

impl Drop for Telegram {
    fn drop(&mut self) {
        self.listener.start_over();
        let calls = &mut self.acknowledgements;
        let all = async { while calls.join_next().await.is_some() {} };
        let _ = runtime::wait(async { tokio::time::timeout(LAST_CALLS, all).await });
    }
}
