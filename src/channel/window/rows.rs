//! Rows of the chat list: whether one has changed, and what it says of its chat.

use std::cell::RefCell;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::app::App;
use super::screen::{Item, Position, Row, Screen};
use crate::domain::message::Kind;
use crate::domain::names::{self, Ambiguity};
use crate::domain::text::{self, fold, letters};
use crate::domain::{codes, time_label};
use crate::system::geometry::Rect;

/// A preview may differ from its message by one letter in this many.
const LETTERS_PER_MISREADING: usize = 5;
/// How far the first row may be from its place in a list that counts as not scrolled.
const TOP_SLACK_PIXELS: i32 = 2;

/// A row as it looked, without its words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    name: u16,
    preview: u16,
    time: String,
}

impl Mark {
    pub fn of(row: &Row) -> Self {
        Self { name: digest(name(row)), preview: digest(&row.preview), time: row.time.clone() }
    }

    /// Whether `now` shows the same last message. The day in its time label changes by itself at midnight.
    pub fn still_is(&self, now: &Self, today: Date) -> bool {
        let only_aged = || {
            let [before, after] = [self, now].map(|mark| time_label::parse(&mark.time, today));
            let minute_moved = time_label::tells_the_minute(&now.time)
                && before.zip(after).is_some_and(|(before, after)| before.time() != after.time());
            after.is_none_or(|time| time.date() != today) && !minute_moved
        };
        self.name == now.name && self.preview == now.preview && (self.time == now.time || only_aged())
    }
}

/// Looking for a code is slow and every scan meets the same rows, so the latest answers are kept, by a hash of the text.
fn digest(text: &str) -> u16 {
    thread_local! {
        static LATEST: RefCell<[Option<(u64, u16)>; 256]> = const { RefCell::new([None; 256]) };
    }
    let hash = xxh3_64(text.as_bytes());
    LATEST.with_borrow_mut(|latest| {
        let slot = &mut latest[usize::from(hash as u8)];
        slot.take_if(|(known, _)| *known != hash);
        slot.get_or_insert_with(|| (hash, text::digest(&codes::mask(text)))).1
    })
}

pub fn name(row: &Row) -> &str {
    row.name.as_deref().unwrap_or_default()
}

pub fn shows_a_draft(app: &App, row: &Row) -> bool {
    app.draft_tags.iter().any(|tag| fold(&row.preview).starts_with(tag))
}

pub fn whole(screen: &Screen) -> Vec<Row> {
    screen.chats.iter().filter(|row| !row.clipped).cloned().collect()
}

pub fn find<'a>(rows: &'a [Row], listed: &str) -> Result<Option<&'a Row>, Ambiguity> {
    Ok(names::pick(rows.iter().map(name), listed)?.map(|index| &rows[index]))
}

/// The listed chat's row, if it is wholly in view and beyond doubt.
pub fn on_screen(screen: &Screen, listed: &str) -> Option<Row> {
    find(&screen.chats, listed).ok()?.filter(|row| !row.clipped).cloned()
}

/// How far below the list's edge the first of `rows` begins, if it is whole.
pub fn top_offset(screen: &Screen, rows: &[Row]) -> Option<i32> {
    Some(rows.first().filter(|row| !row.clipped)?.rect.top - screen.places.list?.top)
}

pub fn begin_alike(offset: Option<i32>, other: Option<i32>) -> bool {
    offset.zip(other).is_some_and(|(offset, other)| (offset - other).abs() <= TOP_SLACK_PIXELS)
}

/// Whether `rows`, read from the top, reach a row that is neither pinned nor changed. The list
/// is in order of the last message, so nothing below such a row has changed either.
pub fn reach_old_ground(rows: &[Row], before: &[Mark], today: Date) -> bool {
    let marks: Vec<Mark> = rows.iter().map(Mark::of).collect();
    rows.iter().zip(&marks).any(|(row, mark)| {
        let unchanged = before.iter().position(|old| old.still_is(mark, today)).filter(|_| !row.shaded);
        // If rows that stood above it are out of view, the owner has scrolled the list.
        unchanged.is_some_and(|place| before[..place].iter().all(|old| marks.iter().any(|mark| mark.name == old.name)))
    })
}

/// Adds the next page of the list, without the rows that it repeats.
pub fn append_page(rows: &mut Vec<Row>, page: Vec<Row>) -> bool {
    let same = |(a, b): (&Row, &Row)| Mark::of(a).name == Mark::of(b).name;
    let overlap =
        (1..=rows.len().min(page.len())).rev().find(|length| rows[rows.len() - length..].iter().zip(&page).all(same));
    rows.extend(page.into_iter().skip(overlap.unwrap_or(0)));
    overlap.is_some()
}

/// Whether the row's preview is the beginning of this message, or of its last line.
pub fn previews(row: &Row, item: &Item) -> bool {
    previews_but_for_one_in(LETTERS_PER_MISREADING, row, item)
}

fn previews_but_for_one_in(letters_per_misreading: usize, row: &Row, item: &Item) -> bool {
    let preview = fold(&row.preview);
    let Some(text) = item.text.as_deref().filter(|_| item.kind == Kind::Text) else {
        return item.side == Position::System
            || row.previews_last_line
            || preview.is_empty()
            || preview.contains(['[', ']', '【']);
    };
    // In a group it starts with the sender, and anywhere with tags such as `[3条]`.
    let starts = std::iter::once(0).chain(preview.match_indices([':', ']']).map(|(index, _)| index + 1));
    // A line that only wraps looks like one that was broken, so any may be the last.
    let from_line = |first: usize| item.lines.iter().skip(first).map(|line| letters(&line.text)).collect::<String>();
    let texts: Vec<String> =
        if row.previews_last_line { (0..item.lines.len()).map(from_line).collect() } else { vec![letters(text)] };
    starts.filter_map(|start| preview.get(start..)).map(letters).any(|shown| {
        let length = shown.chars().count();
        texts.iter().any(|text| {
            let beginning: String = text.chars().take(length.max(1)).collect();
            strsim::levenshtein(&shown, &beginning) <= length / letters_per_misreading
        })
    })
}

/// Where rows show a message's last line, they show no notice.
pub fn may_be_previewed(row: &Row, item: &Item) -> bool {
    if row.previews_last_line { item.kind.is_spoken() } else { item.kind != Kind::Time }
}

/// Whether the pane shows the chat's end, as far as the list can tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum End {
    NotShown,
    /// The last message in view is only nearly the row's. It may be misread, or an older one with another number.
    Resembled,
    Shown,
}

pub fn end(screen: &Screen, listed: &str) -> End {
    let is_cut = screen.messages.iter().rfind(|item| item.kind != Kind::Time).is_some_and(|last| last.clipped.bottom);
    let Some(row) = on_screen(screen, listed).filter(|_| !is_cut) else { return End::NotShown };
    match screen.messages.iter().rfind(|item| may_be_previewed(&row, item)) {
        None if row.preview.is_empty() => End::Shown,
        Some(last) if previews_but_for_one_in(usize::MAX, &row, last) => End::Shown,
        Some(last) if previews(&row, last) => End::Resembled,
        _ => End::NotShown,
    }
}

/// Puts the rows in view at the head of those remembered.
pub fn remember(known: &mut Vec<Mark>, rows: &[Row], most: usize) {
    let mut marks: Vec<Mark> = rows.iter().map(Mark::of).collect();
    known.retain(|old| !marks.iter().any(|mark| mark.name == old.name));
    marks.append(known);
    marks.truncate(most);
    *known = marks;
}

/// Its right half. A menu that opens there lies clear of the row's name, and of the search field's centre.
pub fn place_for_menu(row: &Row) -> Rect {
    row.rect.with_columns(row.rect.centre().x, row.rect.right)
}
