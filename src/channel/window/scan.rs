//! When to look at the window, and what to do about what it shows.

use std::time::Duration;

use super::chat_window::ChatWindow;
use super::cursor::Cursor;
use super::round::Round;
use super::rows::{self, Mark};
use super::screen::{Row, Screen, State};
use super::scrolling::{self, Part};
use super::stop::{Result, Stop};
use super::triggers::Triggers;
use super::{navigate, search};
use crate::channel::{Listed, Reading, View, parse_cursor, to_cursor};
use crate::domain::health::{Condition, Health};

/// How often the lock, the idle time and the focus are asked for.
const PRESENCE_CHECK: Duration = Duration::from_secs(1);
/// After this long with no scan, freed memory is handed back.
const REST: Duration = Duration::from_secs(1);
const LONG_WAIT: Duration = Duration::from_secs(600);
/// After this many chats, the desktop is given back and replies get their turn.
const CHATS_A_VISIT: usize = 6;
/// How long after a visit the window is looked at once more.
const SECOND_LOOK: Duration = Duration::from_millis(600);
/// For a window that is out of sight, and was logged out or unreadable when it was last raised.
const SCANS_BETWEEN_FUTILE_RAISES: u32 = 5;
/// Rows remembered from the top of the list.
const REMEMBERED_ROWS: usize = 40;

impl ChatWindow {
    pub fn read(&mut self, view: &View, triggers: &mut dyn Triggers) -> Reading {
        let now = self.driver.clock.elapsed();
        let stored =
            self.cursor.get_or_insert_with(|| parse_cursor(view.cursor.as_deref()).unwrap_or_default()).clone();
        let mut cursor = stored.clone();
        let signs = triggers.poll(&mut cursor.notifications, now);
        let owner_left = self.check_presence(now);
        let is_untriggered = !triggers.has_notifications() || self.was_in_front;
        let interval = if is_untriggered { self.intervals.poll } else { self.intervals.scan };
        let stale = self.last_scan.is_none_or(|last| now >= last + interval && (self.down || now >= self.retry_at))
            && !self.puts_off_raising(now);
        let slipped_in = self.second_look(now);
        self.pending |= self.next_retry.take_if(|at| now >= *at).is_some();
        let work = self.pending || view.chats.iter().any(|chat| chat.cursor.is_none());
        let triggered = signs.any();
        let mut reading = Reading { triggered, ..Reading::default() };
        if triggered
            || owner_left
            || stale
            || slipped_in
            || work
                && !self.busy
                && now >= self.retry_at
                && !(self.failures >= 2 && self.down && self.puts_off_raising(now))
            || self.driver.is_visiting()
            || self.look_at.is_some()
        {
            self.last_scan = Some(now);
            let mut round =
                Round::new(self.driver.app, view, self.driver.clock.local(), std::mem::take(&mut self.retries));
            let outcome = self.scan(&mut round, &mut cursor, &signs.titles, triggered || owner_left);
            let outcome = outcome.and(self.leave(&mut round, &mut cursor, triggers));
            if signs.files_changed {
                triggers.file_change_found(round.found_messages() || round.states.iter().any(|state| state.due));
            }
            let ended = self.driver.clock.elapsed();
            let is_open = |index: usize| round.is_due(index, ended) || !round.states[index].located;
            self.pending = cursor.must_scroll || round.wants_whole_list || (0..round.states.len()).any(is_open);
            self.next_retry = round.retries.next(ended);
            // Our own visit must not lead to another, and that to a third.
            if slipped_in && !round.found_messages() {
                self.left_as = None;
            }
            cursor.located_at = cursor.located_at.filter(|_| !round.wants_whole_list);
            reading.scanned = !matches!(outcome, Err(Stop::Down(_)));
            if !reading.scanned {
                let named = signs.titles.iter().flatten().flat_map(|title| round.named(title));
                reading.unread_triggers = named.map(|index| round.chats[index].address.clone()).collect();
            }
            reading.health = Some(self.health_after(outcome, triggers.fault(), now));
            (reading.updates, self.retries) = round.finish();
            self.holds_memory = true;
        } else if self.last_scan.is_some_and(|last| now >= last + REST) && std::mem::take(&mut self.holds_memory) {
            self.driver.rest();
        }
        reading.busy = self.busy;
        let retrying = self.retries.has_untold(self.driver.clock.elapsed());
        reading.more = (self.pending || retrying) && self.failures < 3 && !self.down;
        reading.cursor = (cursor != stored).then(|| to_cursor(&cursor));
        self.cursor = Some(cursor);
        reading
    }

    /// With nothing to prompt it, a window that is out of sight is raised once a scan, and only while the owner is away.
    fn puts_off_raising(&mut self, now: Duration) -> bool {
        let scans = if self.down { SCANS_BETWEEN_FUTILE_RAISES } else { 1 };
        let is_early = self.last_scan.is_some_and(|last| now < last + self.intervals.scan * scans);
        self.last_scan.is_some() && (self.busy || is_early) && self.driver.is_out_of_sight()
    }

    /// A message that comes just as the focus goes back posts no notification. True if the window has changed since.
    fn second_look(&mut self, now: Duration) -> bool {
        let Some((_, left)) = self.left_as.take_if(|(at, _)| now >= *at + SECOND_LOOK) else { return false };
        self.driver.look().is_ok_and(|screen| screen.chats != left.chats || screen.messages != left.messages)
    }

    /// Notes whether the owner is at the desktop. True if they have just left the app's window.
    fn check_presence(&mut self, now: Duration) -> bool {
        if self.driver.is_visiting() || self.last_presence_check.is_some_and(|last| now < last + PRESENCE_CHECK) {
            return false;
        }
        self.last_presence_check = Some(now);
        self.busy = matches!(self.driver.check_free(), Err(Stop::OwnerBusy));
        let in_front = self.driver.is_in_front();
        std::mem::replace(&mut self.was_in_front, in_front) && !in_front
    }

    fn health_after(&mut self, outcome: Result<()>, fault: Option<String>, now: Duration) -> Health {
        self.busy |= matches!(outcome, Err(Stop::OwnerBusy));
        self.down = matches!(outcome, Err(Stop::Down(_)));
        self.failures = match outcome {
            Ok(()) | Err(Stop::OwnerBusy) => 0,
            Err(_) => self.failures + 1,
        };
        self.retry_at = now + Duration::from_millis(250) * (2_u32.pow(self.failures.min(8)) - 1);
        self.pending |= self.failures > 0;
        self.waiting_since = (self.pending && self.busy).then(|| self.waiting_since.unwrap_or(now));
        match outcome {
            Err(Stop::Down(health)) => health,
            Err(stop) if self.failures >= 3 => {
                Health::new(Condition::Degraded, format!("chats cannot be read: {stop}"))
            }
            _ if self.waiting_since.is_some_and(|since| now > since + LONG_WAIT) => Health::new(
                Condition::Degraded,
                "chats have waited over ten minutes for the owner to leave the keyboard",
            ),
            _ => fault.map_or_else(Health::ok, |fault| Health::new(Condition::Degraded, fault)),
        }
    }

    fn scan(
        &mut self,
        round: &mut Round,
        cursor: &mut Cursor,
        titles: &[Option<String>],
        prompted: bool,
    ) -> Result<()> {
        let mut unexplained = false;
        for title in titles {
            let named = title.as_deref().map(|title| round.named(title)).unwrap_or_default();
            unexplained |= named.is_empty();
            named.into_iter().for_each(|index| round.mark_due(index));
        }
        if let Some(index) = self.look_at.take().and_then(|address| round.index_of(&address)) {
            round.mark_due(index);
        }
        // Until the list has been seen, a trigger must not be forgotten.
        let had_to_scroll = std::mem::replace(&mut cursor.must_scroll, true);
        let screen = self.first_look(round.chats)?;
        let rows = rows::whole(&screen);
        let listed_a_sender = |row: &Row| {
            titles.iter().any(|title| {
                title.as_deref().is_some_and(|title| rows::find(std::slice::from_ref(row), title) != Ok(None))
            })
        };
        let shows_a_change = rows.iter().any(|row| listed_a_sender(row) || !cursor.rows.contains(&Mark::of(row)));
        cursor.must_scroll = had_to_scroll && !self.down || unexplained && !shows_a_change;
        // Pinned rows can fill the view for good, and a quick poll must not scroll every time.
        let overdue = self.list_read_at.is_none_or(|last| self.driver.clock.elapsed() >= last + self.intervals.scan);
        cursor.must_scroll |= !self.covers_all_changes(&screen, cursor) && (prompted || shows_a_change || overdue);
        // Trouble with the open chat must not keep the others from being read.
        let open_chat = match self.take_in(round, cursor, &screen) {
            disturbed @ Err(Stop::Disturbed(_)) => disturbed,
            taken => Ok(taken?),
        };

        let now = self.driver.clock.now();
        let locate = round.states.iter().any(|state| !state.located)
            || cursor.located_at.is_none_or(|last| now.duration_since(last).abs() > self.intervals.locate);
        if (cursor.must_scroll || locate) && !round.chats.is_empty() {
            let today = self.driver.clock.local().date();
            let (rows, whole) = match fits_in_view(&screen) {
                true => (rows, true),
                false => {
                    let (rows, enough) = scrolling::scroll_list_until(&mut self.driver, |all, _| {
                        Ok(!locate && rows::reach_old_ground(all, &cursor.rows, today))
                    })?;
                    (rows, !enough)
                }
            };
            self.list_read_at = Some(self.driver.clock.elapsed());
            round.compare(&rows, whole && locate);
            cursor.top_offset = top_offset(&screen, &rows);
            cursor.rows = rows.iter().take(REMEMBERED_ROWS).map(Mark::of).collect();
            cursor.located_at = if locate { Some(now) } else { cursor.located_at };
        }
        cursor.must_scroll = false;

        let mut due = round.ready_to_open(self.driver.clock.elapsed());
        // After a failure, start with another, so that one bad chat does not starve the rest.
        let turn = self.failures as usize % due.len().max(1);
        due.rotate_left(turn);
        for _ in 0..due.len().min(CHATS_A_VISIT) {
            let screen = self.driver.look()?;
            let in_view =
                due.iter().position(|index| rows::on_screen(&screen, &round.chats[*index].address.handle).is_some());
            round.read_chat(&mut self.driver, due.remove(in_view.filter(|_| self.failures == 0).unwrap_or(0)))?;
        }
        open_chat
    }

    /// A search for one of `listed` that stays in the field is taken for our own, and ended.
    pub(super) fn first_look(&mut self, listed: &[Listed]) -> Result<Screen> {
        if let Err(Stop::Down(health)) = self.driver.check_free() {
            return Err(health.into());
        }
        // A window that stays blank even in front is raised less and less often.
        let may_raise =
            !self.busy && (self.failures < 2 || self.failures.is_multiple_of(16)) || self.driver.is_out_of_sight();
        let mut screen = if may_raise { self.driver.look_or_raise() } else { self.driver.look() }?;
        if screen.state == State::Search && self.failures >= 2 && !self.busy {
            let is_listed = |query: &str| listed.iter().any(|chat| chat.address.handle == query);
            search::end_abandoned(&mut self.driver, is_listed)?;
            screen = self.driver.look()?;
        }
        match screen.state {
            State::Search => Err(Stop::disturbed("the search field is in use")),
            _ if screen.chats.is_empty() => Err(Health::new(
                Condition::CannotSee,
                format!("{} does not show its chat list: switch to the Chats tab", self.driver.app.name),
            )
            .into()),
            _ => Ok(screen),
        }
    }

    fn covers_all_changes(&self, screen: &Screen, cursor: &Cursor) -> bool {
        // A chat with news jumps to the top, which a list scrolled by as little as a row hides.
        let offset = top_offset(screen, &screen.chats).zip(cursor.top_offset);
        let at_top = !self.driver.list_scrolled && offset.is_some_and(|(now, at_top)| (now - at_top).abs() <= 2);
        fits_in_view(screen)
            || at_top && rows::reach_old_ground(&rows::whole(screen), &cursor.rows, self.driver.clock.local().date())
    }

    /// Takes what one frame says without any click: changed rows, and the open chat's messages.
    fn take_in(&mut self, round: &mut Round, cursor: &mut Cursor, screen: &Screen) -> Result<()> {
        let rows = rows::whole(screen);
        round.compare(&rows, false);
        if !cursor.must_scroll && self.covers_all_changes(screen, cursor) {
            rows::remember(&mut cursor.rows, &rows, REMEMBERED_ROWS);
        }
        round
            .open_with_news(screen, self.driver.clock.elapsed())
            .map_or(Ok(()), |index| round.read_chat(&mut self.driver, index))
    }

    /// Gives back the open chat, reads the list once more, and gives back the desktop.
    fn leave(&mut self, round: &mut Round, cursor: &mut Cursor, triggers: &mut dyn Triggers) -> Result<()> {
        if !self.driver.is_visiting() {
            return Ok(());
        }
        let mut last_look = || {
            navigate::go_home(&mut self.driver)?;
            if self.driver.list_scrolled {
                scrolling::scroll_to_end(&mut self.driver, Part::List, -1)?;
            }
            triggers.ignore_file_changes_so_far();
            // No notification comes while the window is in front.
            let screen = self.driver.look()?;
            self.take_in(round, cursor, &screen).map(|()| screen)
        };
        let outcome = last_look();
        self.driver.end_visit();
        self.left_as = Some((self.driver.clock.elapsed(), outcome?));
        // A message can slip in between the last look and the focus going back.
        if let Ok(screen) = self.driver.look() {
            round.compare(&rows::whole(&screen), false);
        }
        Ok(())
    }
}

fn top_offset(screen: &Screen, rows: &[Row]) -> Option<i32> {
    Some(rows.first().filter(|row| !row.clipped)?.rect.top - screen.places.list?.top)
}

/// Whether the list ends within the window, so that there is nothing to scroll to.
fn fits_in_view(screen: &Screen) -> bool {
    let last = screen.chats.last().zip(screen.places.list);
    screen.chats.iter().all(|row| !row.clipped)
        && last.is_some_and(|(row, list)| row.rect.bottom + row.rect.height() < list.bottom)
}
