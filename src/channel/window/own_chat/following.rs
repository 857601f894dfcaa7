//! Finding what the owner has written in their own chat. The app announces none of it, so its row is watched.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::prints::may_be_ours;
use super::recognising::{Known, Recognised, is_named_so, recognise};
use crate::channel::window::driver::Driver;
use crate::channel::window::record::{estimate_times, label_end};
use crate::channel::window::rows::{self, Mark};
use crate::channel::window::screen::{Row, SURE};
use crate::channel::window::stop::{Result, Stop};
use crate::channel::{PhoneMessage, Reading};
use crate::domain::anchor::Anchor;
use crate::domain::backoff::Backoff;
use crate::domain::message::Kind;
use crate::domain::notice::ChatProblem;
use crate::domain::own_chat::Trouble;
use crate::domain::remote::Via;
use crate::domain::text::is_emoji;

/// The longest time between two looks at its row.
const QUIET_LOOK: Duration = Duration::from_secs(10);
/// For this long after a message there, an answer is likely.
const LIVELY: SignedDuration = SignedDuration::from_mins(10);
const RETRY: Backoff = Backoff::seconds(1, 3, 3600);
/// After this many the owner is told, and replies no longer wait for the chat.
const FAILURES_IN_SILENCE: u32 = 3;
/// Keeps messages in order, and two alike apart, where the labels give them one time.
const MOMENT: SignedDuration = SignedDuration::from_millis(1);

/// What is stored.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub known: Option<Known>,
    /// How its row, and any namesake's, looks with nothing new.
    marks: Vec<Mark>,
    /// It has been read to its end since its row last changed.
    is_read: bool,
    /// Until then, a message that begins like the last would leave the row as it is.
    row_is_blind_until: Option<Timestamp>,
    last_at: Option<Timestamp>,
    /// The owner has been told of it.
    problem: Option<ChatProblem>,
}

impl Place {
    pub fn mark_due(&mut self) {
        self.is_read = false;
    }

    fn knows(&self, row: &Row, now: &ZonedDateTime) -> bool {
        self.marks.iter().any(|known| known.still_is(&Mark::of(row), now.date()))
    }

    /// How soon its row is to be looked at again.
    pub fn interval(&self, quickest: Duration, now: Timestamp) -> Duration {
        let is_lively = self.last_at.is_some_and(|last| now.duration_since(last).abs() < LIVELY);
        if is_lively { quickest } else { quickest.max(QUIET_LOOK) }
    }
}

#[derive(Default)]
pub struct Follower {
    /// Readings that failed in a row.
    failures: u32,
    retry_at: Duration,
}

impl Follower {
    /// `rows` are those in sight that bear its name.
    pub fn compare(&mut self, place: &mut Place, rows: &[Row], now: &ZonedDateTime) {
        let was_blind = place.row_is_blind_until.take_if(|until| *until <= now.timestamp()).is_some();
        if was_blind || rows.iter().any(|row| !place.knows(row, now)) {
            place.mark_due();
            self.retry_at = Duration::ZERO;
        }
    }

    pub fn is_due(&self, place: &Place, now: Duration) -> bool {
        !place.is_read && now >= self.retry_at
    }

    /// Whether a command may wait there, and can be expected to be read soon.
    pub fn is_behind(&self, place: &Place) -> bool {
        !place.is_read && place.known.is_some() && place.problem.is_none() && self.failures < FAILURES_IN_SILENCE
    }

    /// Adds what is new to `reading`, if the chat is due. It fails only where the whole window does.
    pub fn read(&mut self, driver: &mut Driver, place: &mut Place, rows: &[Row], reading: &mut Reading) -> Result<()> {
        if !self.is_due(place, driver.clock.elapsed()) {
            return Ok(());
        }
        let problem = match recognise(driver, place.known.as_ref()) {
            Ok(found) => {
                *self = Self::default();
                take(driver, place, found, rows, reading);
                return Ok(());
            }
            Err(stop @ (Stop::OwnerBusy | Stop::Down(_))) => return Err(stop),
            Err(Stop::Doubt(problem, _)) => Some(problem),
            Err(Stop::Unread(..) | Stop::Disturbed(_)) => {
                (self.failures >= FAILURES_IN_SILENCE).then_some(place.problem.unwrap_or(ChatProblem::Gap))
            }
        };
        self.retry_at = driver.clock.elapsed() + RETRY.after(self.failures);
        self.failures += 1;
        // Only another change of its row is to hurry the next try, and it may read differently now that it is selected.
        let selected = driver.look().map(|screen| rows::whole(&screen)).unwrap_or_default();
        let selected = selected.iter().filter(|row| is_named_so(driver.app, row));
        place.marks = rows.iter().chain(selected).map(Mark::of).collect();
        if let Some(problem) = problem.filter(|problem| place.problem != Some(*problem)) {
            place.problem = Some(problem);
            reading.own_chat_troubles.push(Trouble::Unusable(problem));
        }
        Ok(())
    }
}

/// Moves the anchor past all that was read. `before` are the rows as they were before it was opened.
fn take(driver: &Driver, place: &mut Place, found: Recognised, before: &[Row], reading: &mut Reading) {
    let (Recognised { address, collected, is_aligned }, now) = (found, driver.clock.local());
    let (items, (indices, entries)) = (&collected.transcript.items, collected.transcript.entries());
    let row = rows::on_screen(&collected.screen, &address.handle);
    let earlier = place.known.take();
    if earlier.is_some() && !is_aligned {
        reading.own_chat_troubles.push(Trouble::PlaceLost);
    }
    let earlier = earlier.filter(|_| is_aligned);
    let mut anchor = earlier.map_or_else(|| Anchor::new(collected.transcript.at_top), |known| known.anchor);
    // A time far in the future is a wrong clock's.
    let mut last_at = place.last_at.filter(|last| *last <= now.timestamp() + SignedDuration::from_secs(1));
    let start = collected.start();
    let times = estimate_times(driver.app, &items[start..], last_at.filter(|_| is_aligned), row.as_ref(), &now);
    for (index, entry) in indices.into_iter().zip(entries).skip(collected.next) {
        anchor.push(entry);
        let (item, estimate) = (&items[index], times[index - start]);
        let at = last_at.map_or(estimate, |last| estimate.max(last + MOMENT));
        last_at = Some(at);
        let text = item.text.as_deref().filter(|text| is_aligned && item.kind == Kind::Text && !may_be_ours(text));
        let Some(text) = text else { continue };
        let message = PhoneMessage { text: text.to_owned(), at, from_me: true, via: Via::OwnChat };
        match () {
            () if item.confidence < SURE => reading.own_chat_troubles.push(Trouble::Misread),
            () if text.contains(is_emoji) => reading.partly_read.push(message),
            () => reading.phone_messages.push(message),
        }
    }
    let is_ours = items.last().and_then(|item| item.text.as_deref()).is_some_and(may_be_ours);
    let may_be_blind = |row: &&Row| !is_ours || rows::shows_a_draft(driver.app, row);
    let blind_until = row.as_ref().or(before.first()).filter(may_be_blind).and_then(|row| label_end(&row.time, &now));
    // An earlier look of the row could come again with a repeated command, so it is not kept past any news.
    let is_stale = |seen: &&Row| row.is_some() && collected.has_news() && rows::name(seen) == address.handle;
    let marks = row.iter().chain(before.iter().filter(|seen| !is_stale(seen))).map(Mark::of).collect();
    *place = Place {
        marks,
        is_read: true,
        row_is_blind_until: blind_until.filter(|until| *until > now.timestamp()),
        last_at,
        problem: None,
        known: Some(Known { name: address.handle, anchor }),
    };
}
