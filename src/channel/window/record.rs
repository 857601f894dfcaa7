//! Turns what follows the anchor into messages, with times as good as the labels allow.

use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::app::App;
use super::collect::Collected;
use super::rewrites::Rewritten;
use super::rows::{self, Mark};
use super::screen::{Item, Position, Row, SURE};
use crate::channel::{Revision, Update};
use crate::domain::anchor::Anchor;
use crate::domain::iso_time::instant_of;
use crate::domain::media::{Attachment, Unopened};
use crate::domain::message::{Kind, Message, Side};
use crate::domain::notice::ChatProblem;
use crate::domain::signature::looks_signed;
use crate::domain::time_label;

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const REST_OF_MINUTE: SignedDuration = SignedDuration::from_secs(59);
/// How many readings of a chat's row count as unchanged.
const MOST_MARKS: usize = 4;

/// What has become of a chat's unread mark at our hands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Badge {
    /// Or the owner has no need of it any more.
    #[default]
    Untouched,
    Taken,
    /// The mark that it has is ours, and no news.
    GivenBack,
}

/// One chat's cursor.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatState {
    /// When it was listed. Earlier messages are history.
    pub since: Timestamp,
    pub recorded: u64,
    pub last_at: Option<Timestamp>,
    pub read_at: Option<Timestamp>,
    /// The last message then was theirs or the owner's, not the agent's.
    #[serde(rename = "they_spoke_last")]
    pub person_spoke_last: bool,
    /// Its row has been looked for at least once.
    pub located: bool,
    /// The whole list was read without finding it.
    pub absent: bool,
    /// How its row looks with nothing new. Selected and unselected can read differently.
    pub marks: Vec<Mark>,
    /// Its badge when it was listed or given up on, which is no news.
    pub old_unread: Option<u32>,
    /// Its row and badge, while it has no anchor. Nothing else tells what is new once a click has taken the badge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_unread: Option<(Mark, u32)>,
    /// How many unread messages read-only mode has left alone.
    pub withheld: u32,
    /// It is to be opened. This is stored first, because opening wipes the unread mark.
    pub due: bool,
    /// Something has come since it was last read, or since it was listed.
    #[serde(rename = "stirred")]
    pub has_new_activity: bool,
    /// We took its unread mark, and have not recorded its messages yet.
    pub marked_read: bool,
    pub badge: Badge,
    /// Tries at marking it unread since a message last came.
    pub markings: u32,
    /// How often in a row the reading of its voice messages and pictures was disturbed.
    pub media_tries: u32,
    #[serde(rename = "concern")]
    pub problem: Option<ChatProblem>,
}

impl ChatState {
    /// Whether it may hold messages that have not been recorded.
    pub fn is_behind(&self) -> bool {
        self.due || !self.located || self.has_new_activity || self.problem.is_some()
    }

    pub fn has_changed(&self, row: &Row, now: &ZonedDateTime) -> bool {
        let mark = Mark::of(row);
        let newly_unread = row.unread && self.old_unread != Some(row.unread_count.unwrap_or(0));
        newly_unread || !self.marks.iter().any(|known| known.still_is(&mark, now.date()))
    }

    /// A message gets no badge if the chat is open or the owner writes after it. The preview stays as it
    /// was if a draft stands there, or if someone repeats the beginning of their last message. Once the
    /// minute or day in the row's label is over, the label would show it, so one more look then leaves no gap.
    pub fn may_hide_news(&self, app: &App, row: &Row, now: &ZonedDateTime) -> bool {
        let over = label_end(&row.time, now);
        let unchecked = over.zip(self.read_at).is_some_and(|(over, read)| read < over && over <= now.timestamp());
        unchecked && self.problem.is_none() && (self.person_spoke_last || rows::shows_a_draft(app, row))
    }

    /// Whether the row is unread only because we marked it so.
    pub fn shows_our_badge(&self, row: &Row, now: &ZonedDateTime) -> bool {
        self.badge == Badge::GivenBack && row.unread && !self.has_changed(row, now)
    }

    pub fn also_accept(&mut self, row: Option<&Row>) {
        self.marks.extend(row.map(Mark::of).filter(|mark| !self.marks.contains(mark)));
        self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }

    pub fn accept(&mut self, row: &Row) {
        self.marks = vec![Mark::of(row)];
        self.old_unread = row.unread.then(|| row.unread_count.unwrap_or(0));
    }
}

pub fn label_time(label: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    instant_of(time_label::parse(label, now.date())?, now)
}

/// `None` unless the item is a time label.
fn time_of(item: &Item, now: &ZonedDateTime) -> Option<Timestamp> {
    label_time(item.text.as_deref().filter(|_| item.kind == Kind::Time)?, now)
}

/// When the minute that a label names is over, or the day if it names no minute. For `3 mins ago`, that moment.
pub fn label_end(label: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    if let Some(minutes) = time_label::minutes_ago(label) {
        return Some(now.timestamp() - SignedDuration::from_mins(minutes.into()));
    }
    let span = if time_label::tells_the_minute(label) { 1.minute() } else { 1.day() };
    Some(label_time(label, now)?.to_zoned_datetime(now.time_zone().clone()).checked_add(span).ok()?.timestamp())
}

/// Adds the new messages to `update`, and moves the anchor past exactly those.
/// `clicked` is the chat's row as it was before we opened it.
pub fn record(
    app: &App,
    update: &mut Update,
    state: &mut ChatState,
    anchor: Option<&Anchor>,
    collected: &Collected,
    clicked: Option<&Row>,
    now: &ZonedDateTime,
) {
    let items = &collected.transcript.items;
    let (indices, entries) = collected.transcript.entries();
    let row = rows::on_screen(&collected.screen, &update.address.handle);
    let start = collected.start();
    let times = estimate_times(app, &items[start..], state.last_at, row.as_ref(), now);
    let first_new = first_new(app, state, anchor, collected, clicked, now);
    let rewritten = collected.transcript.rewritten.as_ref();
    update.revisions.extend(rewritten.into_iter().flat_map(Rewritten::revisions));
    let mut next = rewritten
        .map(|found| &found.kept)
        .or(anchor)
        .cloned()
        .unwrap_or_else(|| Anchor::new(collected.transcript.at_top));
    next.mark_recalled(&collected.recalled);
    update.revisions.extend(collected.recalled.iter().map(|key| Revision { key: key.clone(), text: None }));
    for (index, mut entry) in indices.into_iter().zip(entries).skip(collected.next) {
        if let Some(recorded) = rewritten.and_then(|found| found.recorded.get(&index)) {
            entry = recorded.clone();
        } else if entry.kind != Kind::Notice {
            state.recorded += 1;
            entry.key = format!("{}-{}", state.since.as_millisecond(), state.recorded);
            let (item, at) = (&items[index], times[index - start]);
            let text = item.exact.as_ref().or(item.text.as_ref()).or(item.detail.as_ref()).cloned().unwrap_or_default();
            let withheld = state.withheld > 0 && entry.side == Side::In && index >= first_new;
            state.withheld -= u32::from(withheld);
            update.messages.push(Message {
                withheld,
                sender: item.sender.clone().filter(|_| update.address.group),
                quote: item.quote.clone(),
                approximate: true,
                doubtful: item.confidence < SURE,
                history: index < first_new,
                ..Message::new(entry.key.clone(), entry.side, item.kind, text, at)
            });
            if let Some(message) = update.messages.last_mut() {
                attach(message, item, collected.pictures.get(&index));
            }
            state.last_at = Some(at);
        }
        next.push(entry);
    }
    let ends_incoming = update.messages.last().is_some_and(|last| last.side == Side::In);
    // What comes just after the click gets no badge, but the row's preview moves on to it.
    let came_meanwhile = clicked
        .zip(row.as_ref())
        .zip(items.last())
        .is_some_and(|((before, after), last)| !rows::previews(before, last) && rows::previews(after, last));
    if anchor.is_none() && (state.has_new_activity || came_meanwhile) && ends_incoming && first_new == items.len() {
        let why = "something came before this chat was first read, and it cannot be told from older messages; none was answered";
        (update.problem, state.problem) =
            (Some(Some((ChatProblem::Unconfirmed, why.into()))), Some(ChatProblem::Unconfirmed));
    } else if state.problem.is_some()
        && (collected.has_news() || clicked.is_some() || state.problem != Some(ChatProblem::Unconfirmed))
    {
        (update.problem, state.problem) = (Some(None), None);
    }
    let has_incoming = update.messages.iter().any(|message| message.side == Side::In && !message.history);
    if has_incoming {
        state.markings = 0;
    }
    // Our own mark, taken once more with nothing behind it, is nothing to tell the owner of.
    let took_only_ours = state.markings > 0;
    update.marked_read |= std::mem::take(&mut state.marked_read) && !took_only_ours;
    if anchor != Some(&next) {
        update.anchor = Some(next);
    }
    if let Some(row) = &row
        && (collected.has_news() || state.has_changed(row, now))
    {
        state.accept(row);
    }
    state.also_accept(clicked);
    (state.read_at, state.first_unread) = (Some(now.timestamp()), None);
    let last_spoken = items.iter().rfind(|item| item.kind.is_spoken());
    state.person_spoke_last =
        last_spoken.is_some_and(|item| item.side == Position::In || !item.text.as_deref().is_some_and(looks_signed));
    // Not after a reading with nothing new, or a pane that never comes back the same would be read for ever.
    state.due = collected.may_be_behind && collected.has_news();
    (state.has_new_activity, state.located, state.withheld) = (false, true, 0);
}

/// Gives `message` what its item holds besides text.
fn attach(message: &mut Message, item: &Item, picture: Option<&Attachment>) {
    let is_new = item.side == Position::In && !message.history && !message.withheld;
    match item.kind {
        Kind::Voice => {
            message.text = item.transcript().unwrap_or_default().to_owned();
            message.doubtful = !message.text.is_empty();
            message.attachment =
                (is_new && message.text.is_empty()).then_some(Attachment::Unavailable(Unopened::NoTranscript));
        }
        Kind::Image if is_new => {
            message.attachment = Some(picture.cloned().unwrap_or(Attachment::Unavailable(Unopened::Missing)));
        }
        _ => {}
    }
}

/// The index of the transcript's first item that is no history.
pub fn first_new(
    app: &App,
    state: &ChatState,
    anchor: Option<&Anchor>,
    collected: &Collected,
    clicked: Option<&Row>,
    now: &ZonedDateTime,
) -> usize {
    match anchor {
        Some(_) => collected.start(),
        None => {
            // What comes while the chat is being opened gets no badge. Where each message has its time, those of
            // the minute of the listing are new if the row has changed since.
            let open_row =
                collected.screen.title.as_deref().and_then(|title| rows::on_screen(&collected.screen, title));
            let is_stirred = state.has_new_activity || open_row.as_ref().is_some_and(|row| state.has_changed(row, now));
            let since = if app.label_gap.is_zero() && is_stirred { state.since - MINUTE } else { state.since };
            // A badge that an earlier try took counts only if nothing has come since.
            let taken = state.first_unread.as_ref().zip(open_row);
            let taken =
                taken.and_then(|((mark, count), row)| mark.still_is(&Mark::of(&row), now.date()).then_some(*count));
            let badge = clicked.and_then(|row| row.unread_count).or(taken).unwrap_or(0);
            first_clearly_new(&collected.transcript.items, state, since, badge, now)
        }
    }
}

/// In a chat with no anchor, the index from which items are new beyond doubt: all below a label later than `since`.
fn first_clearly_new(items: &[Item], state: &ChatState, since: Timestamp, badge: u32, now: &ZonedDateTime) -> usize {
    let by_label = items.iter().position(|item| time_of(item, now).is_some_and(|time| time > since));
    let count = badge.saturating_sub(state.old_unread.unwrap_or(0)) as usize;
    let incoming = items.iter().enumerate().filter(|(_, item)| item.side == Position::In);
    let by_count = incoming.rev().take(count).last().map(|(index, _)| index);
    // Whatever the badge says, the message right under an old label is old.
    let last_old =
        items.iter().rposition(|item| time_of(item, now).is_some_and(|time| time + REST_OF_MINUTE < state.since));
    by_label
        .into_iter()
        .chain(by_count)
        .min()
        .unwrap_or(items.len())
        .max(last_old.map_or(0, |label| label + 2))
        .min(items.len())
}

/// The latest that each item can have come: at its label, or within the gap after the one before.
pub fn estimate_times(
    app: &App,
    items: &[Item],
    before: Option<Timestamp>,
    row: Option<&Row>,
    now: &ZonedDateTime,
) -> Vec<Timestamp> {
    let in_list = row.filter(|row| time_label::tells_the_minute(&row.time)).and_then(|row| label_time(&row.time, now));
    let latest = in_list.map_or(now.timestamp(), |time| (time + REST_OF_MINUTE).min(now.timestamp()));
    let mut bound = before.map(|before| before + app.label_gap);
    let mut times = Vec::new();
    for item in items {
        if let Some(label) = time_of(item, now) {
            bound = Some(label + REST_OF_MINUTE);
            times.push(label.min(latest));
        } else {
            times.push(bound.map_or(latest, |bound| bound.min(latest)));
            bound = bound.map(|bound| bound + app.label_gap);
        }
    }
    // The list gives the last message's time outright.
    if let (Some(last), Some(_)) = (times.last_mut(), in_list) {
        *last = latest;
    }
    for index in (1..times.len()).rev() {
        times[index - 1] = times[index - 1].min(times[index]);
    }
    times
}
