//! When to scan the window, and what the engine is told of it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::badges;
use super::cursor::Cursor;
use super::driver::Driver;
use super::own_chat::{self, Follower, Known, Place};
use super::retries::Retries;
use super::round::Round;
use super::rows;
use super::scan::{self, Departure, Scan};
use super::screen::Screen;
use super::settings::Intervals;
use super::stop::{Result, Stop};
use super::triggers::{Signs, Triggers};
use super::watch::{Owner, Schedule, Watch};
use crate::channel::{Listed, Reading, View, parse_cursor, to_cursor};
use crate::domain::health::{Condition, Health};
use crate::domain::message::Address;

/// How often the lock, the idle time and the focus are asked for.
const PRESENCE_CHECK: Duration = Duration::from_secs(1);
/// After this long with no scan, freed memory is handed back.
const REST: Duration = Duration::from_secs(1);
/// A wait for the owner that lasts longer is reported.
const LONG_WAIT: Duration = Duration::from_secs(600);
/// How long after a visit the window is looked at once more.
const SECOND_LOOK: Duration = Duration::from_millis(600);
/// How long baselines wait after a new message, so that a quick reply goes before them.
const ROOM_FOR_A_REPLY: Duration = Duration::from_secs(2);
/// For a window that is out of sight, and was logged out or unreadable when it was last raised.
const SCANS_BETWEEN_FUTILE_RAISES: u32 = 5;

pub struct Watcher {
    intervals: Intervals,
    watch: Watch,
    schedule: Schedule,
    owner: Owner,
    /// The stored cursor, parsed once.
    cursor: Option<Cursor>,
    retries: Retries,
    /// The chats that the last scan left unread. Kept, so that no chat's cursor is parsed between scans.
    behind: BTreeSet<Address>,
    /// Likewise, those that are read only because we opened them.
    badges_taken: Vec<Address>,
    /// A chat that a send found changed.
    recheck: Option<Address>,
    /// The end of the last visit or fruitless trigger, until the window has been looked at once more.
    departure: Option<Departure>,
    list_read_at: Option<Duration>,
    baselines_from: Duration,
    holds_memory: bool,
    /// `None` unless the owner's own chat is to be followed.
    follower: Option<Follower>,
    /// We have been in that chat since it was last read.
    own_chat_was_visited: bool,
}

/// What speaks for a scan at one moment.
struct Occasion {
    now: Duration,
    signs: Signs,
    /// The owner has just left the app's window.
    owner_left: bool,
    interval_is_over: bool,
    changed_as_we_left: bool,
}

impl Occasion {
    fn is_prompted(&self) -> bool {
        self.signs.any() || self.owner_left
    }
}

impl Watcher {
    pub fn new(intervals: Intervals) -> Self {
        Self {
            intervals,
            watch: Watch::Idle,
            schedule: Schedule::AtOnce,
            owner: Owner::default(),
            cursor: None,
            retries: Retries::default(),
            behind: BTreeSet::new(),
            badges_taken: Vec::new(),
            recheck: None,
            departure: None,
            list_read_at: None,
            baselines_from: Duration::ZERO,
            holds_memory: false,
            follower: None,
            own_chat_was_visited: false,
        }
    }

    pub fn follow_own_chat(&mut self) {
        self.follower = Some(Follower::default());
    }

    pub fn follows_own_chat(&self) -> bool {
        self.follower.is_some()
    }

    /// As of the last read.
    pub fn own_chat(&self) -> Option<&Known> {
        self.cursor.as_ref()?.own_chat.as_ref()?.known.as_ref()
    }

    pub fn read_own_chat_next(&mut self) {
        (self.own_chat_was_visited, self.schedule) = (true, Schedule::AtOnce);
    }

    /// Whether the owner has written in their own chat, and the next read will have it. It touches nothing.
    pub fn has_unread_command(&mut self, driver: &mut Driver) -> bool {
        let place = self.cursor.as_ref().and_then(|cursor| cursor.own_chat.clone());
        let Some((follower, mut place)) = self.follower.as_mut().zip(place) else { return false };
        let mut rows = driver.look().map(|screen| rows::whole(&screen)).unwrap_or_default();
        rows.retain(|row| own_chat::is_named_so(driver.app, row));
        follower.compare(&mut place, &rows, &driver.clock.local());
        follower.is_behind(&place)
    }

    pub fn scan_at_next_read(&mut self) {
        self.schedule = Schedule::AtOnce;
    }

    pub fn open_at_next_read(&mut self, chat: &Address) {
        self.recheck = Some(chat.clone());
    }

    pub fn note_owner_is_busy(&mut self) {
        self.owner.is_busy = true;
    }

    /// For an owner who has asked for it, and so is not in the way.
    pub fn see_the_list(&mut self, driver: &mut Driver) -> Result<Screen> {
        self.owner.is_busy = false;
        scan::first_look(driver, self.watch, &self.owner, &[])
    }

    pub fn read(&mut self, driver: &mut Driver, triggers: &mut dyn Triggers, view: &View) -> Reading {
        let now = driver.clock.elapsed();
        let stored = self.cursor.take().unwrap_or_else(|| parse_cursor(view.cursor.as_deref()).unwrap_or_default());
        let mut cursor = stored.clone();
        cursor.own_chat = self.follower.as_ref().map(|_| cursor.own_chat.take().unwrap_or_default());
        if std::mem::take(&mut self.own_chat_was_visited) {
            cursor.own_chat.iter_mut().for_each(Place::mark_due);
        }
        let own_interval =
            cursor.own_chat.as_ref().map(|place| place.interval(self.intervals.poll, driver.clock.now()));
        let occasion = Occasion {
            now,
            signs: triggers.poll(&mut cursor.notifications, now),
            owner_left: self.check_presence(driver, now),
            interval_is_over: self.interval_is_over(triggers, own_interval, now) && !self.puts_off_raising(driver, now),
            changed_as_we_left: self.second_look(driver, now),
        };
        if self.retries.take_ended_wait(now) && self.watch == Watch::Idle {
            self.watch = Watch::Due;
        }
        let mut reading = if self.wants_scan(driver, view, &occasion) {
            self.scan(driver, triggers, view, &mut cursor, &occasion)
        } else {
            self.rest(driver, now);
            Reading::default()
        };
        let a_chat_is_retried = self.retries.has_untold(driver.clock.elapsed());
        reading.more = match self.watch {
            Watch::Idle => a_chat_is_retried,
            Watch::Due | Watch::Retrying(_) => true,
            Watch::GaveUp(_) | Watch::Down(_) => false,
        };
        (reading.triggered, reading.busy) = (occasion.signs.any(), self.owner.is_busy);
        let own_chat = self.follower.as_ref().zip(cursor.own_chat.as_ref());
        reading.own_chat_is_behind =
            !self.watch.is_down() && own_chat.is_some_and(|(follower, place)| follower.is_behind(place));
        reading.behind = self.chats_behind(view, &cursor);
        reading.badges_taken.clone_from(&self.badges_taken);
        reading.cursor = (cursor != stored).then(|| to_cursor(&cursor));
        self.cursor = Some(cursor);
        reading
    }

    fn chats_behind(&self, view: &View, cursor: &Cursor) -> Vec<Address> {
        // After a failed scan, or with changed rows out of view, any chat may have news.
        let list_is_unread = self.watch.failure_count() > 0 || cursor.must_scroll;
        let chats = view.chats.iter();
        let behind =
            chats.filter(|chat| list_is_unread || chat.cursor.is_none() || self.behind.contains(&chat.address));
        behind.map(|chat| chat.address.clone()).collect()
    }

    /// Notes whether the owner is at the desktop. True if they have just left the app's window.
    fn check_presence(&mut self, driver: &mut Driver, now: Duration) -> bool {
        let owner = &mut self.owner;
        if driver.is_visiting() || owner.checked_at.is_some_and(|last| now < last + PRESENCE_CHECK) {
            return false;
        }
        owner.checked_at = Some(now);
        owner.is_busy = matches!(driver.check_free(), Err(Stop::OwnerBusy));
        let was_in_window = std::mem::replace(&mut owner.is_in_window, driver.is_in_front());
        was_in_window && !owner.is_in_window
    }

    fn interval_is_over(&self, triggers: &dyn Triggers, own_chats: Option<Duration>, now: Duration) -> bool {
        let Schedule::After(last) = self.schedule else { return true };
        let is_notified = triggers.has_notifications() && !self.owner.is_in_window;
        let interval = if is_notified { self.intervals.scan } else { self.intervals.poll };
        let interval = own_chats.map_or(interval, |own_chats| own_chats.min(interval));
        now >= last + interval && (self.watch.is_down() || !self.watch.is_backing_off(now))
    }

    /// With nothing to prompt it, a window that is out of sight is raised once a scan, and only while the owner is away.
    fn puts_off_raising(&self, driver: &mut Driver, now: Duration) -> bool {
        let Schedule::After(last) = self.schedule else { return false };
        let scans = if self.watch.is_down() { SCANS_BETWEEN_FUTILE_RAISES } else { 1 };
        (self.owner.is_busy || now < last + self.intervals.scan * scans) && driver.is_out_of_sight()
    }

    /// A message that comes just as the focus goes back posts no notification. True if the window has changed since.
    fn second_look(&mut self, driver: &mut Driver, now: Duration) -> bool {
        let Some(left) = self.departure.take_if(|left| now >= left.at + SECOND_LOOK) else { return false };
        driver.look().is_ok_and(|screen| screen.chats != left.screen.chats || screen.messages != left.screen.messages)
    }

    fn wants_scan(&self, driver: &mut Driver, view: &View, occasion: &Occasion) -> bool {
        occasion.is_prompted()
            || occasion.interval_is_over
            || occasion.changed_as_we_left
            || self.has_work_to_resume(driver, view, occasion.now)
            || driver.is_visiting()
            || self.recheck.is_some()
    }

    fn has_work_to_resume(&self, driver: &mut Driver, view: &View, now: Duration) -> bool {
        let awaits_badge =
            |chat: &Listed| chat.left_for_owner == Some(true) && self.badges_taken.contains(&chat.address);
        let has_work =
            self.watch != Watch::Idle || view.chats.iter().any(|chat| chat.cursor.is_none() || awaits_badge(chat));
        let stays_down = self.watch.is_down() && self.watch.keeps_failing();
        let must_wait = self.owner.is_busy || self.watch.is_backing_off(now);
        has_work && !must_wait && !(stays_down && self.puts_off_raising(driver, now))
    }

    fn rest(&mut self, driver: &mut Driver, now: Duration) {
        let is_quiet = matches!(self.schedule, Schedule::After(last) if now >= last + REST);
        if is_quiet && std::mem::take(&mut self.holds_memory) {
            driver.rest();
        }
    }

    fn scan(
        &mut self,
        driver: &mut Driver,
        triggers: &mut dyn Triggers,
        view: &View,
        cursor: &mut Cursor,
        occasion: &Occasion,
    ) -> Reading {
        let (now, signs) = (occasion.now, &occasion.signs);
        (self.schedule, self.holds_memory) = (Schedule::After(now), true);
        let mut round = Round::new(driver.app, view, driver.clock.local(), &mut self.retries);
        if let Some(index) = self.recheck.take().and_then(|address| round.index_of(&address)) {
            round.mark_due(index);
        }
        let mut scan = Scan {
            // The report of a send waits for the scan that ends its visit.
            may_take_baselines: now >= self.baselines_from && !driver.is_visiting(),
            driver,
            round: &mut round,
            cursor,
            list_read_at: &mut self.list_read_at,
            intervals: self.intervals,
            watch: self.watch,
        };
        let outcome = scan.run(&self.owner, &signs.titles, occasion.is_prompted());
        let mut reading = Reading::default();
        let outcome = match (&mut self.follower, &mut scan.cursor.own_chat, &scan.round.own_rows) {
            (Some(follower), Some(place), Some(rows)) => {
                follower.compare(place, rows, &scan.driver.clock.local());
                outcome.and(follower.read(scan.driver, place, rows, &mut reading))
            }
            _ => outcome,
        };
        scan.round.own_rows = None;
        let outcome = outcome.and(scan.leave(triggers, &mut self.departure));
        let own_chat_is_due = self.follower.as_mut().zip(cursor.own_chat.as_mut()).is_some_and(|(follower, place)| {
            follower.compare(place, round.own_rows.as_deref().unwrap_or_default(), &driver.clock.local());
            follower.is_due(place, driver.clock.elapsed())
        });
        if signs.files_changed {
            let has_commands = own_chat_is_due || !reading.phone_messages.is_empty();
            triggers.file_change_found(
                has_commands || round.found_messages() || round.states.iter().any(|state| state.due),
            );
        }
        // Our own visit must not lead to another, and that to a third.
        if occasion.changed_as_we_left && !round.found_messages() {
            self.departure = None;
        }
        if round.wants_whole_list {
            cursor.located_at = None;
        }

        let ended = driver.clock.elapsed();
        if round.found_news() {
            self.baselines_from = ended + ROOM_FOR_A_REPLY;
        } else if !signs.titles.is_empty() && self.departure.is_none() {
            // A notification can come before its message is drawn.
            self.departure = driver.last_seen().map(|screen| Departure { at: ended, screen: screen.clone() });
        }
        self.watch =
            self.watch.after(&outcome, cursor.must_scroll || own_chat_is_due || round.has_work_left(ended), now);
        reading.scanned = !self.watch.is_down();
        if !reading.scanned {
            let named = signs.titles.iter().flatten().flat_map(|title| round.named(title));
            reading.unread_triggers = named.map(|index| view.chats[index].address.clone()).collect();
        }
        self.behind = round.behind();
        self.badges_taken = badges::still_taken(driver, &mut round);
        reading.updates = round.finish();
        self.retries.await_next(ended);
        self.owner.is_busy |= matches!(outcome, Err(Stop::OwnerBusy));
        let awaits_owner = self.owner.is_busy && self.watch != Watch::Idle;
        self.owner.awaited_since = awaits_owner.then(|| self.owner.awaited_since.unwrap_or(now));
        let offline = (reading.scanned && driver.is_offline()).then(|| Stop::offline(driver.app.name));
        reading.health = Some(offline.unwrap_or_else(|| self.health(outcome, triggers, now)));
        reading
    }

    fn health(&self, outcome: Result<()>, triggers: &dyn Triggers, now: Duration) -> Health {
        let fault = match (outcome, self.watch) {
            (Err(Stop::Down(health)), _) => return health,
            (Err(stop), Watch::GaveUp(_)) => Some(format!("chats cannot be read: {stop}")),
            _ if self.owner.awaited_since.is_some_and(|since| now > since + LONG_WAIT) => {
                Some("chats have waited over ten minutes for the owner to leave the keyboard".to_owned())
            }
            _ => triggers.fault(),
        };
        fault.map_or_else(Health::ok, |fault| Health::new(Condition::Degraded, fault))
    }
}
