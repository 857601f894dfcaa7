//! Joins pages of the message pane, read while scrolling back, into one transcript.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::BuildHasher;

use super::app::App;
use super::overlap::{Page, SLACK_PIXELS, Shift};
use super::rewrites::Rewritten;
use super::screen::{Item, Line, Position, Screen};
use crate::domain::anchor::Entry;
use crate::domain::codes;
use crate::domain::message::{Kind, Side};

/// A chat that leaves room for this many more bubbles below it is too short to scroll.
const FREE_BUBBLES: i32 = 3;
/// However tall the bubbles in view are, a pane is taken to hold this many.
const FEWEST_BUBBLES_A_PANE: i32 = 8;
/// Enough to tell two codes apart most of the time, and too few to give one away.
const CODE_DIGESTS: u64 = 97;
/// How many texts are remembered as holding no code.
const MOST_CODELESS: usize = 800;

/// A chat too short to fill the pane starts at its top and leaves room below.
pub fn is_too_short_to_scroll(screen: &Screen) -> bool {
    let (items, pane) = (&screen.messages, Page::of(screen).pane);
    let heights = items.iter().filter(|item| item.side != Position::System).map(|item| item.rect.height());
    let row = heights.min().unwrap_or(0).min(pane.height() / FEWEST_BUBBLES_A_PANE);
    items.first().zip(items.last()).is_none_or(|(first, last)| {
        !first.clipped.top && screen.overlays.is_empty() && last.rect.bottom + row * FREE_BUBBLES < pane.bottom
    })
}

pub struct Transcript {
    app: &'static App,
    /// In the first page's coordinates, so that older ones lie above zero.
    pub items: Vec<Item>,
    /// Nothing precedes the first item.
    pub at_top: bool,
    /// The page read last, and how far it is scrolled back.
    pub page: Page,
    scrolled: i32,
    /// What an anchor keeps of a bubble's text.
    pub anchored: fn(&str) -> String,
    /// How the anchor fits, if only a part of it stands as it was.
    pub rewritten: Option<Rewritten>,
}

impl Transcript {
    pub fn new(app: &'static App, screen: &Screen) -> Self {
        let (items, at_top, page) = (screen.messages.clone(), is_too_short_to_scroll(screen), Page::of(screen));
        Self { app, items, at_top, page, scrolled: 0, anchored, rewritten: None }
    }

    /// Adds a page from further back, unless [`Page::shift_to`] finds no place for it.
    pub fn add_older(&mut self, screen: &Screen, expected: Option<i32>) -> Option<Shift> {
        let page = Page::of(screen);
        let shift = self.page.shift_to(&page, expected)?;
        let newer_top = self.page.pane.top - self.scrolled;
        (self.page, self.scrolled) = (page, self.scrolled + shift.distance);
        // In the middle of what the two pages share, neither has an edge or a pill.
        let seam = (newer_top + self.page.pane.bottom - self.scrolled) / 2;
        // What was cut off gives way to the new page's reading of it, or was no message at all.
        let mut cut: Vec<Item> = self.items.extract_if(.., |item| item.clipped.top).collect();
        let level = |a: &Item, b: &Item| a.rect.top < b.rect.bottom && b.rect.top < a.rect.bottom;
        let mut older: Vec<Item> = Vec::new();
        for upper in screen.messages.iter().map(|item| moved(item, -self.scrolled)) {
            if let Some(known) = self.items.iter().find(|known| level(known, &upper)) {
                // A transcript that has come or gone meanwhile has moved everything above it.
                let has_grown = (known.rect.height() - upper.rect.height()).abs() > SLACK_PIXELS
                    && known.transcript() != upper.transcript();
                // At the very bottom, a box of its own may just be out of view.
                let room_below = self.page.pane.bottom - self.scrolled - upper.rect.bottom;
                let is_all_in_view = !upper.clipped.any() && room_below > upper.rect.height().min(known.rect.height());
                if has_grown && is_all_in_view && !known.clipped.any() {
                    return None;
                }
                continue;
            }
            // A pill can cut one bubble in two, on either page.
            match cut.extract_if(.., |lower| level(lower, &upper)).last() {
                Some(lower) => older.push(joined(upper, &lower, seam)),
                // The newer page has shown all that lies here, such as the bubble of this avatar.
                None if upper.clipped.bottom && upper.rect.top >= newer_top => {}
                None if upper.clipped.bottom => return None,
                None => older.push(upper),
            }
        }
        self.items.append(&mut older);
        self.items.sort_by_key(|item| item.rect.top);
        Some(shift)
    }

    /// The bubbles and recalls, each with its index in `items`. What an edge cuts off is left out.
    pub fn entries(&self) -> (Vec<usize>, Vec<Entry>) {
        let entry = |item: &Item| {
            let text = item.text.as_deref().unwrap_or_default();
            match item.side {
                Position::System => {
                    (self.app.recalled_by)(text).map(|side| Entry::seen(side, Kind::Notice, String::new()))
                }
                Position::In => Some(Entry::seen(Side::In, item.kind, (self.anchored)(text))),
                Position::Out => Some(Entry::seen(Side::Out, item.kind, (self.anchored)(text))),
            }
        };
        let first_whole = self.items.iter().rposition(|item| item.clipped.top).map_or(0, |cut| cut + 1);
        let whole = self.items.iter().enumerate().skip(first_whole).take_while(|(_, item)| !item.clipped.bottom);
        whole.filter_map(|(index, item)| Some((index, entry(item)?))).unzip()
    }
}

/// The anchor is stored, so it holds no verification code either, not even a bare one.
pub fn anchored(text: &str) -> String {
    thread_local! {
        /// Each look at a pane finds the same bubbles again. Only their hashes are kept, under a random key.
        static CODELESS: RefCell<HashSet<u64>> = RefCell::default();
    }
    CODELESS.with_borrow_mut(|codeless| {
        let hash = codeless.hasher().hash_one(text);
        if codeless.contains(&hash) {
            return text.to_owned();
        }
        if codeless.len() >= MOST_CODELESS {
            codeless.clear();
        }
        let anchored = without_codes(text);
        codeless.extend((anchored == text).then_some(hash));
        anchored
    })
}

fn without_codes(text: &str) -> String {
    let digest = || {
        format!(
            "{}{}",
            codes::MASK,
            xxhash_rust::xxh3::xxh3_64(crate::domain::text::letters(text).as_bytes()) % CODE_DIGESTS
        )
    };
    if codes::is_bare(text) { digest() } else { codes::mask(text).into_owned() }
}

/// One message from its parts on two pages.
fn joined(mut upper: Item, lower: &Item, seam: i32) -> Item {
    if upper.clipped.bottom {
        let is_above = |line: &&Line| line.rect.centre().y < seam;
        let mut lines: Vec<Line> = upper.lines.iter().filter(is_above).cloned().collect();
        // A line on the seam can lie a pixel higher on one page than on the other.
        let last = lines.last().map_or(i32::MIN, |line| line.rect.bottom);
        let is_below = |line: &&Line| line.rect.centre().y >= last.max(seam - SLACK_PIXELS);
        lines.extend(lower.lines.iter().filter(is_below).cloned());
        if matches!(upper.kind, Kind::Text | Kind::Voice) {
            upper.set_lines(lines);
        }
        (upper.rect, upper.clipped.bottom) = (upper.rect.union(lower.rect), lower.clipped.bottom);
        upper.failed |= lower.failed;
        upper.sending |= lower.sending;
    }
    upper.quote = upper.quote.or_else(|| lower.quote.clone());
    upper
}

fn moved(item: &Item, down: i32) -> Item {
    let mut item = item.clone();
    item.rect = item.rect.shifted(0, down);
    item.lines.iter_mut().for_each(|line| line.rect = line.rect.shifted(0, down));
    item
}
