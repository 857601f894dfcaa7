//! A message, time or notice between being found and being read.

use super::content::Content;
use super::voice_notices::drop_notices;
use crate::channel::window::screen::{Item, Line, Position};
use crate::domain::message::Kind;
use crate::domain::time_label;
use crate::system::geometry::Rect;
use crate::vision::requests::LineId;
use crate::vision::texts::Texts;

/// An item whose texts are still to be recognised.
pub struct Found {
    pub item: Item,
    pub content: Option<Content>,
    pub sender: Option<LineId>,
    /// A quote's lines, or a notice's.
    pub small_print: Vec<(Rect, LineId)>,
    /// A box of words just below it, with their lines.
    pub transcript: Option<(Rect, Vec<(Rect, LineId)>)>,
    /// The rows that it takes up, with its avatar and name.
    pub extent: Rect,
    /// It has an avatar, or a tail.
    pub is_attached: bool,
}

impl Found {
    pub fn new(item: Item) -> Self {
        let (extent, small_print) = (item.rect, Vec::new());
        Self { extent, is_attached: false, item, content: None, sender: None, small_print, transcript: None }
    }

    pub fn finish(self, texts: &Texts, pane: Rect) -> Option<Item> {
        let mut item = self.item;
        if let Some(content) = &self.content {
            content.fill_in(&mut item, texts);
        }
        item.sender = self.sender.map(|id| texts[id].text.clone()).filter(|name| !name.is_empty());
        let line = |(rect, id): &(Rect, LineId)| Line::of(&texts[*id], *rect, true);
        let mut small_print = Item::new(Position::System, Kind::Notice, item.rect);
        small_print.set_lines(self.small_print.iter().map(line).collect());
        let text = small_print.text.clone().filter(|text| !text.is_empty());
        if item.side == Position::System {
            let kind = if time_label::is_label(&text?) { Kind::Time } else { Kind::Notice };
            return Some(Item { kind, mentions: Vec::new(), ..small_print });
        }
        item.quote = text;
        // Under a text, such a box holds a translation.
        if let Some((rect, lines)) = self.transcript.filter(|_| item.kind == Kind::Voice || item.clipped.top) {
            let lines = item.lines.iter().cloned().chain(lines.iter().map(line)).collect();
            item.set_lines(lines);
            item.rect = item.rect.union(rect);
            item.clipped.bottom |= rect.bottom >= pane.bottom - 1;
        }
        if item.kind == Kind::Voice {
            drop_notices(&mut item, self.content.is_some_and(|content| content.card));
        }
        Some(item)
    }
}
