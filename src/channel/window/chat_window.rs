//! A chat window as a channel: all of [`Channel`](crate::channel::Channel) that is the same in every app.

use std::sync::Arc;
use std::time::Duration;

use super::app::App;
use super::driver::Driver;
use super::earlier_drafts::EarlierDrafts;
use super::record::ChatState;
use super::screen::{Look, Screen};
use super::send::{self, Readiness};
use super::settings::{Intervals, SendKey};
use super::stop::{Result, Stop};
use super::triggers::Triggers;
use super::watcher::Watcher;
use super::{navigate, own_chat, search};
use crate::channel::{Finding, Leftover, NotSent, Outgoing, Prepared, Purpose, Reading, View, parse_cursor, to_cursor};
use crate::desktop::Desktop;
use crate::domain::health::Health;
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;
use crate::domain::push::Unpushed;
use crate::domain::send::{Attempt, Evidence};
use crate::system::clock::Clock;

/// An owner who has asked for something need only take their hands off the keyboard for this long.
const HANDS_OFF: Duration = Duration::from_secs(2);
/// How long that is waited for, and how often it is checked.
const HANDS_OFF_PATIENCE: Duration = Duration::from_secs(20);
const HANDS_OFF_CHECK: Duration = Duration::from_millis(100);

pub struct ChatWindow {
    pub driver: Driver,
    pub send_key: SendKey,
    idle: Duration,
    watcher: Watcher,
    sending: Sending,
    earlier_drafts: EarlierDrafts,
}

/// `prepare` leads to `Ready`, and `submit` or `clear_box` back, so the key is pressed at most once for each paste.
enum Sending {
    Idle,
    /// With the window as it was when the box was found to hold exactly the draft.
    Ready(Box<Screen>),
}

impl ChatWindow {
    pub fn new(
        app: &'static App,
        intervals: Intervals,
        send_key: SendKey,
        desktop: Box<dyn Desktop>,
        reader: Box<dyn Look>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self {
            driver: Driver::new(app, desktop, reader, clock, intervals.idle),
            send_key,
            idle: intervals.idle,
            watcher: Watcher::new(intervals),
            sending: Sending::Idle,
            earlier_drafts: EarlierDrafts::default(),
        }
    }

    /// From now on it gives the owner's commands.
    pub fn follow_own_chat(&mut self) {
        self.watcher.follow_own_chat();
    }

    pub fn follows_own_chat(&self) -> bool {
        self.watcher.follows_own_chat()
    }

    /// Sends a signed alert to the owner's own chat. If an earlier try was `interrupted`, it is looked for first.
    pub fn push(&mut self, text: &str, interrupted: bool) -> (std::result::Result<(), Unpushed>, Leftover) {
        self.watcher.read_own_chat_next();
        match own_chat::recognise(&mut self.driver, self.watcher.own_chat()) {
            Ok(found) => own_chat::push(&mut self.driver, found, text, interrupted, self.send_key),
            Err(stop) => (Err(Unpushed::TryAgain(stop.to_string())), Leftover::None),
        }
    }

    pub fn read(&mut self, view: &View, triggers: &mut dyn Triggers) -> Reading {
        self.watcher.read(&mut self.driver, triggers, view)
    }

    /// In place of a read, while the window cannot be believed.
    pub fn leave_unread(&mut self, view: &View, health: Health) -> Reading {
        self.driver.end_visit();
        self.watcher.scan_at_next_read();
        let behind = view.chats.iter().map(|chat| chat.address.clone()).collect();
        Reading { health: Some(health), behind, ..Reading::default() }
    }

    pub fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        let (address, app) = (outgoing.reply.to(), self.driver.app);
        if let Some(prefix) = app.command_prefix.filter(|prefix| outgoing.reply.text().starts_with(prefix)) {
            let why = format!("it begins with `{prefix}`, so {} would take it for a command", app.name);
            return (Prepared::Obstacle(why), Leftover::None);
        }
        let listed = view.chats.iter().find(|chat| chat.address == *address);
        let state: Option<ChatState> = listed.and_then(|chat| parse_cursor(chat.cursor.as_deref()));
        if let Some(problem @ (ChatProblem::Ambiguous | ChatProblem::Missing)) = state.and_then(|state| state.problem) {
            return (Prepared::Obstacle(format!("the chat is {problem}")), Leftover::None);
        }
        if outgoing.purpose == Purpose::Paste && self.earlier_drafts.is_still_in(&mut self.driver, address) {
            return (Prepared::Later, Leftover::None);
        }
        // It may be a `pause`.
        if self.watcher.has_unread_command(&mut self.driver) {
            self.watcher.read_own_chat_next();
            return (Prepared::Later, Leftover::None);
        }
        let mut leftover = Leftover::None;
        let anchor = listed.and_then(|chat| chat.anchor.as_ref());
        let readiness = anchor
            .map_or(Ok(Readiness::Changed), |anchor| send::prepare(&mut self.driver, outgoing, anchor, &mut leftover));
        if leftover == Leftover::Possible && !matches!(readiness, Ok(Readiness::Ready(_))) {
            leftover = self.clear_box(address, outgoing.reply.text());
        }
        let prepared = match readiness {
            Ok(Readiness::Ready(screen)) => {
                self.earlier_drafts.forget(address);
                self.sending = Sending::Ready(screen);
                Prepared::Ready { before: to_cursor(&anchor) }
            }
            Ok(Readiness::Changed) => {
                self.watcher.open_at_next_read(address);
                Prepared::Changed(Vec::new())
            }
            Ok(Readiness::EarlierDraft) => {
                self.earlier_drafts.found_in(address, self.driver.clock.elapsed());
                Prepared::Later
            }
            Err(stop) => self.not_prepared(address, stop),
        };
        (prepared, leftover)
    }

    fn not_prepared(&mut self, address: &Address, stop: Stop) -> Prepared {
        match stop {
            Stop::OwnerBusy => {
                self.watcher.note_owner_is_busy();
                Prepared::Later
            }
            Stop::Down(_) | Stop::Disturbed(_) if self.driver.is_offline() => {
                self.watcher.scan_at_next_read();
                Prepared::Later
            }
            // If the window can still be read, the fault is in acting, and waiting will not mend it.
            Stop::Down(_) if self.driver.check_free().is_err() || self.driver.look().is_err() => {
                self.watcher.scan_at_next_read();
                Prepared::Later
            }
            Stop::Doubt(..) | Stop::Unread(..) => {
                self.watcher.open_at_next_read(address);
                Prepared::Obstacle(stop.to_string())
            }
            Stop::Down(_) | Stop::Disturbed(_) => Prepared::Obstacle(stop.to_string()),
        }
    }

    pub fn submit(&mut self, outgoing: &Outgoing) -> std::result::Result<Evidence, NotSent> {
        match std::mem::replace(&mut self.sending, Sending::Idle) {
            Sending::Idle => Err(NotSent::for_now("nothing was prepared")),
            Sending::Ready(screen) => send::submit(&mut self.driver, outgoing, &screen, self.send_key),
        }
    }

    pub fn verify(&mut self, attempt: &Attempt) -> Finding {
        // The next read records our own bubble, and anything that landed beside it.
        self.watcher.scan_at_next_read();
        send::verify(&mut self.driver, &attempt.address, &attempt.text, &attempt.before)
    }

    pub fn clear_box(&mut self, address: &Address, text: &str) -> Leftover {
        self.sending = Sending::Idle;
        self.driver.forget_the_capture();
        match send::clear_box(&mut self.driver, address, text) {
            Ok(leftover) => leftover,
            Err(Stop::Doubt(..)) => Leftover::Stuck,
            Err(_) => Leftover::Possible,
        }
    }

    /// Does `work` as soon as the owner's hands are off, and gives the desktop back.
    pub fn at_owners_request<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.driver.set_idle(HANDS_OFF.min(self.idle));
        let deadline = self.driver.clock.elapsed() + HANDS_OFF_PATIENCE;
        while matches!(self.driver.check_free(), Err(Stop::OwnerBusy)) && self.driver.clock.elapsed() < deadline {
            self.driver.clock.sleep(HANDS_OFF_CHECK);
        }
        let outcome = work(self);
        if self.driver.is_visiting() {
            if self.driver.may_have_keys_queued()
                && let Err(stop) = search::await_answer(&mut self.driver)
            {
                tracing::warn!(%stop, "the client may still have a paste or a copy queued");
            }
            if let Err(stop) = navigate::go_home(&mut self.driver) {
                tracing::warn!(%stop, "could not go back to the chat that was open");
            }
            self.driver.end_visit();
        }
        // No notification came while the window was in front.
        self.watcher.scan_at_next_read();
        self.driver.set_idle(self.idle);
        outcome
    }

    pub fn see_the_list(&mut self) -> Result<Screen> {
        self.watcher.see_the_list(&mut self.driver)
    }
}
