//! Joins pages of the message pane, read while scrolling back, into one transcript.

use std::sync::LazyLock;

use regex::Regex;

use super::overlap::{Page, SLACK, Shift};
use crate::domain::anchor::Entry;
use crate::domain::codes;
use crate::domain::message::{Kind, Side};
use crate::domain::text::pattern;
use crate::screen::{Item, Position, Screen};

pub struct Transcript {
    /// In the first page's coordinates, so that older ones lie above zero.
    pub items: Vec<Item>,
    /// Nothing precedes the first item.
    pub at_top: bool,
    /// The page read last, and how far it is scrolled back.
    pub page: Page,
    scrolled: i32,
}

impl Transcript {
    pub fn new(screen: &Screen) -> Self {
        let (items, page) = (screen.messages.clone(), Page::of(screen));
        // A chat too short to fill the pane starts at its top and leaves room below.
        let row = items
            .iter()
            .filter(|item| item.side != Position::System)
            .map(|item| item.rect.height())
            .min()
            .unwrap_or(0)
            .min(page.pane.height() / 8);
        let at_top = items
            .first()
            .zip(items.last())
            .is_none_or(|(first, last)| !first.clipped.top && last.rect.bottom + row * 3 < page.pane.bottom);
        Self { items, at_top, page, scrolled: 0 }
    }

    /// Adds a page from further back, unless [`Page::shift_to`] finds no place for it.
    pub fn add_older(&mut self, screen: &Screen, expected: Option<i32>) -> Option<Shift> {
        let page = Page::of(screen);
        let shift = self.page.shift_to(&page, expected)?;
        (self.page, self.scrolled) = (page, self.scrolled + shift.distance);
        for item in &screen.messages {
            self.merge(moved(item, -self.scrolled));
        }
        self.items.sort_by_key(|item| item.rect.top);
        Some(shift)
    }

    fn merge(&mut self, mut upper: Item) {
        let same_rows = |known: &&mut Item| known.rect.top < upper.rect.bottom && upper.rect.top < known.rect.bottom;
        let Some(known) = self.items.iter_mut().find(same_rows) else {
            // An item cut by the bottom edge, of which the last page showed too little to find.
            return self.items.push(upper);
        };
        if !known.clipped.top {
            return;
        }
        if upper.clipped.bottom && known.rect.bottom > upper.rect.bottom {
            let first_known = known.lines.first().map_or(i32::MAX, |line| line.rect.top);
            let mut lines: Vec<_> =
                upper.lines.drain(..).filter(|line| line.rect.bottom <= first_known + SLACK).collect();
            lines.append(&mut known.lines);
            if upper.kind == Kind::Text {
                upper.set_lines(lines);
            }
            (upper.rect, upper.clipped.bottom) = (upper.rect.union(known.rect), known.clipped.bottom);
            upper.failed |= known.failed;
            upper.sending |= known.sending;
        }
        upper.quote = upper.quote.or(known.quote.take());
        *known = upper;
    }

    /// The bubbles and recalls, each with its index in `items`. One cut by the top edge is left out.
    pub fn entries(&self) -> (Vec<usize>, Vec<Entry>) {
        static RECALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)撤回|收回|recalled|unsent"));
        static OWN_RECALL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)^(?:你已?(?:撤回|收回)|you ?(?:recalled|unsent))"));
        let entry = |item: &Item| {
            let text = item.text.as_deref().unwrap_or_default();
            match item.side {
                Position::System => {
                    let side = if OWN_RECALL.is_match(text) { Side::Out } else { Side::In };
                    RECALL.is_match(text).then(|| Entry::seen(side, Kind::Notice, String::new()))
                }
                Position::In => Some(Entry::seen(Side::In, item.kind, anchored(text))),
                Position::Out => Some(Entry::seen(Side::Out, item.kind, anchored(text))),
            }
        };
        let first_whole = self.items.iter().rposition(|item| item.clipped.top).map_or(0, |cut| cut + 1);
        self.items.iter().enumerate().skip(first_whole).filter_map(|(index, item)| Some((index, entry(item)?))).unzip()
    }
}

/// The anchor is stored, so it holds no verification code either, not even a bare one.
fn anchored(text: &str) -> String {
    let digest =
        || format!("{}{}", codes::MASK, xxhash_rust::xxh3::xxh3_64(crate::domain::text::letters(text).as_bytes()) % 97);
    if codes::is_bare(text) { digest() } else { codes::mask(text).into_owned() }
}

fn moved(item: &Item, down: i32) -> Item {
    let mut item = item.clone();
    item.rect = item.rect.shifted(0, down);
    item.lines.iter_mut().for_each(|line| line.rect = line.rect.shifted(0, down));
    item
}
