//! One round of reading: which listed chats have changed, and what was found in them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::ZonedDateTime;

use super::app::App;
use super::collect::{Collected, collect};
use super::driver::Driver;
use super::navigate::{self, Approach, Opened, shows};
use super::record::{Badge, ChatState, first_new, label_end, label_time, record};
use super::retries::{Retries, Verdict};
use super::rows::{self, Mark};
use super::screen::{Row, Screen};
use super::stitch::Transcript;
use super::stop::{Result, Stop};
use super::{exact, media, own_chat};
use crate::channel::{Listed, Update, View, parse_cursor, to_cursor};
use crate::domain::anchor::{Alignment, Anchor};
use crate::domain::message::{Address, Side};
use crate::domain::names::{self, Ambiguity, Likeness};
use crate::domain::notice::ChatProblem;
use crate::domain::text::{fold, letters};

pub struct Round<'a> {
    app: &'static App,
    pub chats: &'a [Listed],
    pub states: Vec<ChatState>,
    stored: Vec<Option<ChatState>>,
    updates: BTreeMap<usize, Update>,
    now: ZonedDateTime,
    /// Something was seen that only the whole list can settle.
    pub wants_whole_list: bool,
    retries: &'a mut Retries,
    /// A chat whose reading was cut short. The open one can hold news without being due.
    interrupted: Option<usize>,
    has_compared: bool,
    /// The rows last seen with the name of the owner's own chat. `None` until the list has been seen.
    pub own_rows: Option<Vec<Row>>,
}

impl<'a> Round<'a> {
    pub fn new(app: &'static App, view: &'a View, now: ZonedDateTime, retries: &'a mut Retries) -> Self {
        let stored: Vec<Option<ChatState>> =
            view.chats.iter().map(|chat| parse_cursor(chat.cursor.as_deref())).collect();
        let states = stored
            .iter()
            .map(|state| state.clone().unwrap_or(ChatState { since: now.timestamp(), ..ChatState::default() }))
            // A clock that is set back repeats its minutes, and an earlier look says nothing of those.
            .map(|state| ChatState { read_at: state.read_at.map(|read| read.min(now.timestamp())), ..state })
            .collect();
        Self {
            app,
            chats: &view.chats,
            states,
            stored,
            updates: BTreeMap::new(),
            now,
            wants_whole_list: false,
            retries,
            interrupted: None,
            has_compared: false,
            own_rows: None,
        }
    }

    fn update(&mut self, index: usize) -> &mut Update {
        self.updates.entry(index).or_insert_with(|| Update::new(&self.chats[index].address))
    }

    fn anchor(&self, index: usize) -> Option<Anchor> {
        self.updates.get(&index).and_then(|update| update.anchor.clone()).or_else(|| self.chats[index].anchor.clone())
    }

    pub fn index_of(&self, address: &Address) -> Option<usize> {
        self.chats.iter().position(|chat| chat.address == *address)
    }

    /// The chats that a notification's title can mean.
    pub fn named(&self, title: &str) -> Vec<usize> {
        (0..self.chats.len())
            .filter(|index| names::compare(title, &self.chats[*index].address.handle) == Likeness::Exact)
            .collect()
    }

    pub fn mark_due(&mut self, index: usize) {
        let state = &mut self.states[index];
        if state.problem != Some(ChatProblem::Ambiguous) {
            (state.due, state.has_new_activity) = (true, true);
            self.retries.hurry(&self.chats[index].address);
        }
    }

    pub fn has_work_left(&self, now: Duration) -> bool {
        self.wants_whole_list
            || (0..self.states.len()).any(|index| self.is_due(index, now) || !self.states[index].located)
    }

    pub fn behind(&self) -> BTreeSet<Address> {
        let is_behind = |index: &usize| self.states[*index].is_behind() || self.interrupted == Some(*index);
        (0..self.chats.len()).filter(is_behind).map(|index| self.chats[index].address.clone()).collect()
    }

    fn is_due(&self, index: usize, now: Duration) -> bool {
        self.states[index].due && !self.retries.is_waiting(&self.chats[index].address, now)
    }

    /// Due, and stored as such, so that a crash after opening them loses nothing.
    pub fn ready_to_open(&self, now: Duration) -> Vec<usize> {
        let is_stored = |index: &usize| {
            let state = &self.states[*index];
            self.stored[*index].as_ref().is_some_and(|stored| stored.due && stored.first_unread == state.first_unread)
        };
        (0..self.chats.len()).filter(|index| self.is_due(*index, now)).filter(is_stored).collect()
    }

    pub fn has_newly_listed(&self) -> bool {
        self.stored.iter().any(Option::is_none)
    }

    /// It is to be opened only for its history and its first anchor.
    pub fn awaits_baseline(&self, index: usize) -> bool {
        let state = &self.states[index];
        state.due && !state.has_new_activity && self.chats[index].anchor.is_none()
    }

    /// Whether a chat is due for more than its baseline.
    pub fn has_news_due(&self, now: Duration) -> bool {
        (0..self.chats.len()).any(|index| self.is_due(index, now) && !self.awaits_baseline(index))
    }

    /// Whether it has recorded a message that may get a reply.
    pub fn found_news(&self) -> bool {
        let mut messages = self.updates.values().flat_map(|update| &update.messages);
        messages.any(|message| message.side == Side::In && !message.history)
    }

    /// The row has risen in the list since chats were listed, so its last message is no history.
    pub fn note_risen(&mut self, row: &Row) {
        let over = label_end(&row.time, &self.now);
        for (chat, state) in self.chats.iter().zip(&mut self.states).filter(|(_, state)| !state.located) {
            let is_its_row = rows::find(std::slice::from_ref(row), &chat.address.handle) == Ok(Some(row));
            state.has_new_activity |= is_its_row && over.is_some_and(|over| over > state.since);
        }
    }

    pub fn found_messages(&self) -> bool {
        self.updates.values().any(|update| !update.messages.is_empty())
    }

    pub fn raise(&mut self, index: usize, problem: ChatProblem, why: String) {
        (self.states[index].due, self.states[index].located) = (false, true);
        if self.states[index].problem.replace(problem) != Some(problem) {
            self.update(index).problem = Some(Some((problem, why)));
        }
    }

    /// Notes which listed chats have changed among `rows`. `whole` says that these are all the rows.
    pub fn compare(&mut self, rows: &[Row], whole: bool) {
        let is_first_look = !std::mem::replace(&mut self.has_compared, true);
        let own: Vec<Row> = rows.iter().filter(|row| own_chat::is_named_so(self.app, row)).cloned().collect();
        if !own.is_empty() || self.own_rows.is_none() {
            self.own_rows = Some(own);
        }
        // Matching every name against every row would be slow with hundreds listed.
        let initial = |name: &str| names::skeleton(name).chars().next();
        let initials: Vec<Option<char>> = rows.iter().map(|row| initial(rows::name(row))).collect();
        let is_smudged = |row: &&Row| row.unread && letters(rows::name(row)) != fold(rows::name(row));
        let smudged: Vec<&Row> = rows.iter().filter(is_smudged).collect();
        for index in 0..self.chats.len() {
            let handle = &self.chats[index].address.handle;
            let found = if initials.contains(&initial(handle)) { rows::find(rows, handle) } else { Ok(None) };
            match found {
                Ok(Some(row)) if self.shares_its_cut_name(index, row) => {
                    self.raise(index, ChatProblem::Ambiguous, Ambiguity::SamePrefix.to_string())
                }
                Ok(Some(row)) => self.compare_row(index, row, whole, is_first_look),
                Ok(None) if whole => {
                    // Search will find it, or show that it is gone.
                    let state = &mut self.states[index];
                    (state.located, state.absent, state.due) = (true, true, true);
                    state.problem = state.problem.map(|problem| {
                        if problem == ChatProblem::Ambiguous { ChatProblem::Unconfirmed } else { problem }
                    });
                }
                Ok(None) => smudged.iter().for_each(|row| self.compare_smudged_row(index, row)),
                Err(ambiguity) => self.raise(index, ChatProblem::Ambiguous, ambiguity.to_string()),
            }
        }
    }

    /// A stray mark in a name as read must not hide the chat. Its row is not clicked, but search will find it.
    fn compare_smudged_row(&mut self, index: usize, row: &Row) {
        let (chat, state) = (&self.chats[index], &mut self.states[index]);
        let is_new = !state.marks.contains(&Mark::of(row));
        if is_new
            && chat.may_mark_read
            && state.problem.is_none()
            && letters(rows::name(row)) == letters(&chat.address.handle)
        {
            state.also_accept(Some(row));
            (state.due, state.absent, state.has_new_activity) = (true, true, true);
        }
    }

    fn shares_its_cut_name(&self, index: usize, row: &Row) -> bool {
        let cut = |chat: &Listed| names::compare(rows::name(row), &chat.address.handle) == Likeness::Cut;
        cut(&self.chats[index]) && self.chats.iter().filter(|chat| cut(chat)).count() > 1
    }

    fn compare_row(&mut self, index: usize, row: &Row, whole: bool, is_first_look: bool) {
        let state = &mut self.states[index];
        state.absent = false;
        if state.badge == Badge::GivenBack && !row.unread {
            (state.badge, state.old_unread) = (Badge::Untouched, None);
        }
        if state.problem == Some(ChatProblem::Ambiguous) {
            if whole {
                (state.problem, state.due) = (None, true);
                // The owner hears that all is well, so an older failure to read it must show again soon, or be over.
                self.retries.hurry(&self.chats[index].address);
                self.update(index).problem = Some(None);
            } else if state.has_changed(row, &self.now) {
                // Its namesake may only be out of view.
                state.accept(row);
                self.wants_whole_list = true;
            }
        } else if !state.located
            && !state.has_new_activity
            && label_time(&row.time, &self.now).is_none_or(|time| time <= state.since)
        {
            // The baseline. What is unread now stays unread; a read chat is opened for its history. A row that comes
            // into view after the listing may have risen, which only the whole list shows.
            if whole || is_first_look && self.stored[index].is_none() {
                state.accept(row);
                (state.located, state.due) = (true, !row.unread);
            }
        } else if state.has_changed(row, &self.now) || state.may_hide_news(self.app, row, &self.now) {
            (state.located, state.has_new_activity) = (true, true);
            state.due = !row.unread || self.chats[index].may_mark_read;
            if let Some(count) = row.unread_count.filter(|_| state.due && self.chats[index].anchor.is_none()) {
                state.first_unread = Some((Mark::of(row), count));
            }
            if !state.due {
                // A dot does not say how many, so it stands for all. A client may not count on from our own mark.
                let old = state.old_unread.filter(|_| state.badge != Badge::GivenBack).unwrap_or(0);
                state.withheld = row.unread_count.map_or(u32::MAX, |count| count.saturating_sub(old));
            }
        }
    }

    /// The listed chat that `screen` has open, if it needs a closer look. Its messages may be new
    /// though its row is not, since an open chat gets no unread mark.
    pub fn open_with_news(&self, screen: &Screen, now: Duration) -> Option<usize> {
        let index =
            self.chats.iter().position(|chat| chat.address.group == screen.group && shows(screen, &chat.address))?;
        if self.retries.is_waiting(&self.chats[index].address, now) {
            return None;
        }
        let (state, transcript) = (&self.states[index], Transcript::new(self.app, screen));
        let entries = transcript.entries().1;
        let news = !screen.doubtful
            && self.anchor(index).is_some_and(|anchor| match anchor.align(&entries, transcript.at_top) {
                Alignment::Found { next, recalled } => next < entries.len() || !recalled.is_empty(),
                // A repeated message leaves the row as it was, and can make this page too short to align.
                _ => {
                    let at_the_end = rows::end(screen, &self.chats[index].address.handle) > rows::End::NotShown;
                    state.problem.is_none() && at_the_end && !anchor.could_end(&entries)
                }
            });
        (state.problem != Some(ChatProblem::Ambiguous) && (state.due || news)).then_some(index)
    }

    /// Opens a chat if it is not open, and records what is new in it.
    pub fn read_chat(&mut self, driver: &mut Driver, index: usize) -> Result<()> {
        let chat = &self.chats[index];
        let approach = Approach { may_mark_read: chat.may_mark_read, in_list: !self.states[index].absent };
        let anchor = self.anchor(index);
        let unselected = rows::on_screen(&driver.look()?, &chat.address.handle);
        let read = navigate::open(driver, &chat.address, approach).and_then(|opened| {
            let clicked = match opened {
                Opened::Left => return Ok(None),
                Opened::LeftUnseen => {
                    self.leave_unseen(index);
                    return Ok(None);
                }
                Opened::Already => None,
                Opened::ByUs(row) => row,
            };
            let counted = clicked.as_ref().filter(|row| !self.states[index].shows_our_badge(row, &self.now));
            let badge = counted.and_then(|row| row.unread_count).unwrap_or(0);
            self.states[index].marked_read |= clicked.as_ref().is_some_and(|row| row.unread);
            let unread = self.retries.count_unread(&chat.address, badge as usize);
            let unread = unread.max(self.states[index].first_unread.as_ref().map_or(0, |(_, count)| *count as usize));
            let mut collected = collect(driver, &chat.address, anchor.as_ref(), unread)?;
            let read_at = driver.clock.local();
            let first_new =
                first_new(self.app, &self.states[index], anchor.as_ref(), &collected, clicked.as_ref(), &read_at);
            self.copy_exact_texts(driver, index, &mut collected, first_new)?;
            media::open(driver, chat, &mut self.states[index], anchor.as_ref(), &mut collected, first_new)?;
            Ok(Some((collected, clicked, read_at)))
        });
        let read = match read {
            Err(Stop::Unread(problem, why)) => match self.retries.note_failure(&chat.address, driver.clock.elapsed()) {
                Verdict::GiveUp => Err(Stop::Doubt(problem, why.to_owned())),
                verdict => {
                    if matches!(verdict, Verdict::TellAndTryAgain) {
                        self.raise(index, problem, why.to_owned());
                    }
                    (self.states[index].due, self.states[index].located) = (true, true);
                    return Ok(());
                }
            },
            read => read,
        };
        match read {
            Ok(Some((collected, clicked, read_at))) => {
                let mut state = std::mem::take(&mut self.states[index]);
                record(
                    self.app,
                    self.update(index),
                    &mut state,
                    anchor.as_ref(),
                    &collected,
                    clicked.as_ref(),
                    &read_at,
                );
                self.states[index] = state;
            }
            Ok(None) => self.states[index].due = false,
            Err(Stop::Doubt(problem, why)) => {
                self.raise(index, problem, why);
                // Do not come back until its row changes again.
                if let Some(row) = rows::on_screen(&driver.look()?, &chat.address.handle) {
                    self.states[index].accept(&row);
                }
                self.states[index].also_accept(unselected.as_ref());
            }
            Err(stop) => {
                self.interrupted = Some(index);
                return Err(stop);
            }
        }
        self.retries.forget(&chat.address);
        Ok(())
    }

    /// What a task may need is waited for. Anything else is recorded as it was read, since it may be urgent.
    fn copy_exact_texts(
        &mut self,
        driver: &mut Driver,
        index: usize,
        collected: &mut Collected,
        first_new: usize,
    ) -> Result<()> {
        let chat = &self.chats[index];
        let Err(stop) = exact::copy_from(driver, chat, collected, first_new) else { return Ok(()) };
        // With no anchor, only the badge that has just gone could tell what is new.
        let can_wait = chat.has_tasks && self.anchor(index).is_some();
        if can_wait && (matches!(stop, Stop::OwnerBusy) || self.retries.may_copy_again(&chat.address)) {
            self.states[index].due = true;
            return Err(stop);
        }
        tracing::debug!(%stop, "could not copy a message");
        Ok(())
    }

    /// Whether this round has recorded messages of the chat.
    pub fn has_recorded(&self, index: usize) -> bool {
        self.updates.get(&index).is_some_and(|update| !update.messages.is_empty())
    }

    /// Search has found the chat, and it was not opened.
    fn leave_unseen(&mut self, index: usize) {
        let state = &mut self.states[index];
        if state.has_new_activity {
            // Nothing says how many have come, so this stands for all.
            state.withheld = u32::MAX;
        }
        if state.problem.take_if(|problem| *problem == ChatProblem::Missing).is_some() {
            self.update(index).problem = Some(None);
        }
    }

    pub fn finish(mut self) -> Vec<Update> {
        for index in 0..self.chats.len() {
            if self.stored[index].as_ref() != Some(&self.states[index]) {
                self.update(index).cursor = Some(to_cursor(&self.states[index]));
            }
        }
        self.updates.into_values().collect()
    }
}
