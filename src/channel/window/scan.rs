//! One scan: read the list, scroll it as far as it has changed, open the chats that are due, and leave.

use std::time::Duration;

use super::cursor::Cursor;
use super::driver::Driver;
use super::first_look::FirstLook;
use super::round::Round;
use super::rows::{self, Mark};
use super::screen::{Row, Screen, State};
use super::scrolling::{self, Part};
use super::settings::Intervals;
use super::stop::{Result, Stop};
use super::triggers::Triggers;
use super::watch::{Owner, Watch};
use super::{badges, baselines, menu, navigate, search};
use crate::channel::Listed;
use crate::domain::health::{Condition, Health};

/// After this many chats, the desktop is given back and replies get their turn.
const CHATS_A_VISIT: usize = 6;
/// Rows remembered from the top of the list.
const REMEMBERED_ROWS: usize = 40;

pub struct Scan<'a, 'round> {
    pub driver: &'a mut Driver,
    pub round: &'a mut Round<'round>,
    pub cursor: &'a mut Cursor,
    /// When the list was last read from its top.
    pub list_read_at: &'a mut Option<Duration>,
    pub intervals: Intervals,
    /// As the scan before left it.
    pub watch: Watch,
    /// False while a reply may be on its way, which they would hold up.
    pub may_take_baselines: bool,
}

/// When a visit ended, and what the window showed then.
pub struct Departure {
    pub at: Duration,
    pub screen: Screen,
}

impl Scan<'_, '_> {
    /// `titles` are those of new notifications.
    pub fn run(&mut self, owner: &Owner, titles: &[Option<String>], prompted: bool) -> Result<()> {
        let mut unexplained = false;
        for title in titles {
            let named = title.as_deref().map(|title| self.round.named(title)).unwrap_or_default();
            unexplained |= named.is_empty();
            named.into_iter().for_each(|index| self.round.mark_due(index));
        }
        // Until the list has been seen, a trigger must not be forgotten.
        let had_to_scroll = std::mem::replace(&mut self.cursor.must_scroll, true);
        let screen = first_look(self.driver, self.watch, owner, self.round.chats)?;
        badges::take_stock(self.driver, self.round, &screen);
        let is_notified =
            |row: &Row| titles.iter().flatten().any(|title| rows::find(std::slice::from_ref(row), title) != Ok(None));
        let shows_a_change =
            rows::whole(&screen).iter().any(|row| is_notified(row) || !self.cursor.rows.contains(&Mark::of(row)));
        // Pinned rows can fill the view for good, and a quick poll must not scroll every time.
        let overdue = self.list_read_at.is_none_or(|last| self.driver.clock.elapsed() >= last + self.intervals.scan);
        let may_hide_changes = !self.covers_all_changes(&screen) && (prompted || shows_a_change || overdue);
        self.cursor.must_scroll =
            had_to_scroll && !self.watch.is_down() || unexplained && !shows_a_change || may_hide_changes;
        // Trouble with the open chat must not keep the others from being read.
        let open_chat = match self.take_in(&screen) {
            disturbed @ Err(Stop::Disturbed(_)) => disturbed,
            taken => Ok(taken?),
        };
        // A long list takes seconds. When the chats were listed is stored first, or a crash would make history of
        // what comes meanwhile.
        if self.round.has_newly_listed() && self.must_locate() && !fits_in_view(&screen) {
            self.cursor.first_look.get_or_insert_with(|| FirstLook::at(&screen));
            self.cursor.must_scroll = true;
            return open_chat;
        }
        self.read_list(&screen)?;
        self.read_due_chats()?;
        if !owner.is_busy {
            badges::give_back(self.driver, self.round)?;
        }
        open_chat
    }

    fn must_locate(&self) -> bool {
        let now = self.driver.clock.now();
        self.round.states.iter().any(|state| !state.located)
            || self.cursor.located_at.is_none_or(|last| now.duration_since(last).abs() > self.intervals.locate)
    }

    /// Reads as far as the list has changed, or all of it when it is time to locate every listed chat.
    fn read_list(&mut self, screen: &Screen) -> Result<()> {
        let locate = self.must_locate();
        let (cursor, now) = (&mut *self.cursor, self.driver.clock.now());
        if (cursor.must_scroll || locate) && (!self.round.chats.is_empty() || cursor.own_chat.is_some()) {
            let today = self.driver.clock.local().date();
            let (rows, stopped_early) = match fits_in_view(screen) {
                true => (rows::whole(screen), false),
                false => scrolling::scroll_list_until(self.driver, |all, _| {
                    Ok(!locate && rows::reach_old_ground(all, &cursor.rows, today))
                })?,
            };
            *self.list_read_at = Some(self.driver.clock.elapsed());
            cursor.top_offset = rows::top_offset(screen, &rows);
            if let Some(first_look) = cursor.first_look.take() {
                first_look
                    .risen(&rows, cursor.top_offset, today)
                    .into_iter()
                    .for_each(|row| self.round.note_risen(row));
            }
            self.round.compare(&rows, locate && !stopped_early);
            cursor.rows = rows.iter().take(REMEMBERED_ROWS).map(Mark::of).collect();
            cursor.located_at = if locate { Some(now) } else { cursor.located_at };
        }
        cursor.must_scroll = false;
        Ok(())
    }

    fn read_due_chats(&mut self) -> Result<()> {
        let (now, failures) = (self.driver.clock.elapsed(), self.watch.failure_count() as usize);
        let mut due = self.round.ready_to_open(now);
        if failures == 0 {
            let waiting: Vec<usize> = due.extract_if(.., |index| self.round.awaits_baseline(*index)).collect();
            // A list that has just been scrolled may have news at its top.
            let top_is_hidden = self.driver.list_scrolled && self.driver.is_visiting();
            let is_quiet = !self.round.has_news_due(now) && !self.round.found_news() && !top_is_hidden;
            if self.may_take_baselines && is_quiet && !waiting.is_empty() {
                return baselines::take(self.driver, self.round, waiting);
            }
        }
        // After a failure, start with another, so that one bad chat does not starve the rest.
        let first = failures % due.len().max(1);
        due.rotate_left(first);
        for _ in 0..due.len().min(CHATS_A_VISIT) {
            let screen = self.driver.look()?;
            let is_in_view =
                |index: &usize| rows::on_screen(&screen, &self.round.chats[*index].address.handle).is_some();
            let next = due.iter().position(is_in_view).filter(|_| failures == 0).unwrap_or(0);
            self.round.read_chat(self.driver, due.remove(next))?;
        }
        Ok(())
    }

    fn covers_all_changes(&self, screen: &Screen) -> bool {
        // A chat with news jumps to the top, which a list scrolled by as little as a row hides.
        let at_top = !self.driver.list_scrolled
            && rows::begin_alike(rows::top_offset(screen, &screen.chats), self.cursor.top_offset);
        fits_in_view(screen)
            || at_top
                && rows::reach_old_ground(&rows::whole(screen), &self.cursor.rows, self.driver.clock.local().date())
    }

    /// Takes what one frame says without any click: changed rows, and the open chat's messages.
    fn take_in(&mut self, screen: &Screen) -> Result<()> {
        let rows = rows::whole(screen);
        self.round.compare(&rows, false);
        if !self.cursor.must_scroll && self.covers_all_changes(screen) {
            rows::remember(&mut self.cursor.rows, &rows, REMEMBERED_ROWS);
        }
        let open = self.round.open_with_news(screen, self.driver.clock.elapsed());
        open.map_or(Ok(()), |index| self.round.read_chat(self.driver, index))
    }

    /// Ends the visit, if there is one, and notes that in `departure`.
    pub fn leave(&mut self, triggers: &mut dyn Triggers, departure: &mut Option<Departure>) -> Result<()> {
        // The owner's clipboard waits for this. If it fails, the next scan tries again.
        if self.driver.may_have_keys_queued()
            && let Err(stop) = search::await_answer(self.driver)
        {
            tracing::debug!(%stop, "the client may still have a paste or a copy queued");
        }
        if !self.driver.is_visiting() {
            return Ok(());
        }
        let last_seen = self.last_look(triggers);
        self.driver.end_visit();
        *departure = Some(Departure { at: self.driver.clock.elapsed(), screen: last_seen? });
        // A message can slip in between the last look and the focus going back.
        if let Ok(screen) = self.driver.look() {
            self.round.compare(&rows::whole(&screen), false);
        }
        Ok(())
    }

    /// Gives back the open chat and reads the list once more, since no notification came while it was in front.
    fn last_look(&mut self, triggers: &mut dyn Triggers) -> Result<Screen> {
        navigate::go_home(self.driver)?;
        if self.driver.list_scrolled {
            scrolling::scroll_to_end(self.driver, Part::List, -1)?;
        }
        triggers.ignore_file_changes_so_far();
        self.driver.forget_the_capture();
        let screen = self.driver.look()?;
        self.take_in(&screen).map(|()| screen)
    }
}

/// A search for one of `listed` that stays in the field is taken for our own, and ended.
pub fn first_look(driver: &mut Driver, watch: Watch, owner: &Owner, listed: &[Listed]) -> Result<Screen> {
    if let Err(Stop::Down(health)) = driver.check_free() {
        return Err(health.into());
    }
    if !owner.is_busy {
        if matches!(watch, Watch::GaveUp(_)) {
            driver.suspect_a_menu()?;
        }
        menu::put_away(driver)?;
    }
    let may_raise = !owner.is_busy && watch.is_worth_raising() || driver.is_out_of_sight();
    let mut screen = if may_raise { driver.look_or_raise() } else { driver.look() }?;
    if screen.state == State::Search && watch.keeps_failing() && !owner.is_busy {
        search::end_abandoned(driver, |query| listed.iter().any(|chat| chat.address.handle == query))?;
        screen = driver.look()?;
    }
    match screen.state {
        State::Search => Err(Stop::disturbed("the search field is in use")),
        _ if screen.chats.is_empty() => {
            let remedy = format!("{} does not show its chat list: switch to the Chats tab", driver.app.name);
            Err(Health::new(Condition::CannotSee, remedy).into())
        }
        _ => Ok(screen),
    }
}

/// Whether the list ends within the window, so that there is nothing to scroll to.
fn fits_in_view(screen: &Screen) -> bool {
    let last = screen.chats.last().zip(screen.places.list);
    screen.chats.iter().all(|row| !row.clipped)
        && last.is_some_and(|(row, list)| row.rect.bottom + row.rect.height() < list.bottom)
}
