//! A chat window as a channel: all of [`Channel`](crate::channel::Channel) that is the same in every app.

use std::sync::Arc;
use std::time::Duration;

use super::app::App;
use super::cursor::Cursor;
use super::driver::Driver;
use super::retries::Retries;
use super::screen::{Look, Screen};
use super::send::{self, Readiness};
use super::settings::{Intervals, SendKey};
use super::stop::{Result, Stop};
use super::{navigate, record};
use crate::channel::{Finding, Leftover, NotSent, Outgoing, Prepared, View, parse_cursor, to_cursor};
use crate::desktop::Desktop;
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;
use crate::domain::send::{Attempt, Evidence};
use crate::system::clock::Clock;

/// The owner has asked for this, so they need only take their hands off the keyboard.
const HANDS_OFF: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);

pub struct ChatWindow {
    pub driver: Driver,
    pub send_key: SendKey,
    pub(super) intervals: Intervals,
    /// The stored cursor, parsed once.
    pub(super) cursor: Option<Cursor>,
    /// The window as `prepare` left it.
    pub(super) prepared: Option<Screen>,
    /// A chat that a send found changed, for the next read.
    pub(super) look_at: Option<Address>,
    pub(super) last_scan: Option<Duration>,
    pub(super) list_read_at: Option<Duration>,
    pub(super) last_presence_check: Option<Duration>,
    pub(super) was_in_front: bool,
    pub(super) holds_memory: bool,
    pub(super) busy: bool,
    pub(super) down: bool,
    /// Chats are due, or the list needs scrolling.
    pub(super) pending: bool,
    pub(super) waiting_since: Option<Duration>,
    /// Rounds that failed in a row.
    pub(super) failures: u32,
    pub(super) retry_at: Duration,
    pub(super) retries: Retries,
    pub(super) next_retry: Option<Duration>,
    /// When the last visit ended and what the window showed then, until it has been looked at once more.
    pub(super) left_as: Option<(Duration, Screen)>,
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
            intervals,
            cursor: None,
            prepared: None,
            look_at: None,
            last_scan: None,
            list_read_at: None,
            last_presence_check: None,
            was_in_front: false,
            holds_memory: false,
            busy: false,
            down: false,
            pending: false,
            waiting_since: None,
            failures: 0,
            retry_at: Duration::ZERO,
            retries: Retries::default(),
            next_retry: None,
            left_as: None,
        }
    }

    pub fn prepare(&mut self, view: &View, outgoing: &Outgoing) -> (Prepared, Leftover) {
        let address = outgoing.reply.to();
        let listed = view.chats.iter().find(|chat| chat.address == *address);
        let state: Option<record::ChatState> = listed.and_then(|chat| parse_cursor(chat.cursor.as_deref()));
        if let Some(problem @ (ChatProblem::Ambiguous | ChatProblem::Missing)) = state.and_then(|state| state.problem) {
            return (Prepared::Obstacle(format!("the chat is {problem}")), Leftover::None);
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
                self.prepared = Some(*screen);
                return (Prepared::Ready { before: to_cursor(&anchor) }, leftover);
            }
            Ok(Readiness::Changed) => {
                self.look_at = Some(address.clone());
                Prepared::Changed(Vec::new())
            }
            Err(Stop::OwnerBusy) => {
                self.busy = true;
                Prepared::Later
            }
            // If the window can still be read, the fault is in acting, and waiting will not mend it.
            Err(Stop::Down(_)) if self.driver.check_free().is_err() || self.driver.look().is_err() => {
                self.last_scan = None;
                Prepared::Later
            }
            Err(stop) => {
                self.look_at = matches!(stop, Stop::Doubt(..) | Stop::Unread(..)).then(|| address.clone());
                Prepared::Obstacle(stop.to_string())
            }
        };
        (prepared, leftover)
    }

    pub fn submit(&mut self, outgoing: &Outgoing) -> std::result::Result<Evidence, NotSent> {
        let prepared = self.prepared.take().ok_or_else(|| NotSent::for_now("nothing was prepared"))?;
        send::submit(&mut self.driver, outgoing, &prepared, self.send_key)
    }

    pub fn verify(&mut self, attempt: &Attempt) -> Finding {
        // The next read records our own bubble, and anything that landed beside it.
        self.last_scan = None;
        send::verify(&mut self.driver, &attempt.address, &attempt.text, &attempt.before)
    }

    pub fn clear_box(&mut self, address: &Address, text: &str) -> Leftover {
        self.prepared = None;
        match send::clear_box(&mut self.driver, address, text) {
            Ok(leftover) => leftover,
            Err(Stop::Doubt(..)) => Leftover::Stuck,
            Err(_) => Leftover::Possible,
        }
    }

    /// Does `work` as soon as the owner's hands are off, and gives the desktop back.
    pub fn at_owners_request<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.driver.set_idle(HANDS_OFF.min(self.intervals.idle));
        let deadline = self.driver.clock.elapsed() + PATIENCE;
        while matches!(self.driver.check_free(), Err(Stop::OwnerBusy)) && self.driver.clock.elapsed() < deadline {
            self.driver.clock.sleep(Duration::from_millis(100));
        }
        let outcome = work(self);
        if self.driver.is_visiting() {
            if let Err(stop) = navigate::go_home(&mut self.driver) {
                tracing::warn!(%stop, "could not go back to the chat that was open");
            }
            self.driver.end_visit();
        }
        // Nothing triggered while the window was in front.
        self.last_scan = None;
        self.driver.set_idle(usual);
        outcome
    }

    pub fn see_the_list(&mut self) -> Result<Screen> {
        self.busy = false;
        self.first_look(&[])
    }
}
