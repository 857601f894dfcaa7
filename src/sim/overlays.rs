//! Lays out what floats over the list and the messages.

use super::look::{GREEN, WHITE};
use super::paint::Shape;
use super::scene::Sheet;
use crate::channel::window::screen::{Overlay, OverlayKind, Position};
use crate::system::geometry::Rect;

impl Sheet<'_> {
    /// `unread_above` says that new messages lie out of view.
    pub fn overlays(&mut self, pane: Rect, unread_above: bool) {
        let (look, client) = (self.look, self.client);
        let mut top = pane.top;
        if let Some(text) = &client.announcement {
            let bar = Rect::sized(pane.left + look.px(12), top + look.px(8), pane.width() - look.px(24), look.px(34));
            self.panel(bar, look.px(6), OverlayKind::Bar);
            self.write(bar.left + look.px(14), bar.centre().y, text, 13, self.palette.text);
            top = bar.bottom;
        }
        if look.pills && unread_above {
            self.pill(pane, top + look.px(12), look.word("12条新消息", "12 new messages"));
        }
        if look.pills && self.scene.pane_scroll > look.px(100) {
            self.pill(pane, pane.bottom - look.px(40), look.word("跳转到最新消息", "Jump to latest"));
        }
        if let Some(at) = client.menu {
            let entries = [("复制", "Copy"), ("转发", "Forward"), ("引用", "Quote"), ("删除", "Delete")];
            let menu = Rect::sized(at.x, at.y, look.px(115), look.px(28 * 4 + 12));
            self.panel(menu, look.px(5), OverlayKind::Menu);
            for (row, (chinese, english)) in (0..).zip(entries) {
                let middle = menu.top + look.px(20 + 28 * row);
                self.write(menu.left + look.px(18), middle, look.word(chinese, english), 14, self.palette.text);
            }
            self.scene.truth.doubtful = true;
        }
    }

    /// `hidden` is how much of the content lies out of view, and `above` how much of that is above.
    pub fn scroll_bar(&mut self, area: Rect, hidden: i32, above: i32) {
        if self.look.scroll_bars && hidden > 0 {
            let share = |length: i32| length * area.height() / (area.height() + hidden);
            let (left, width) = (area.right - self.look.fixed(9), self.look.fixed(7));
            let thumb = Rect::sized(left, area.top + share(above), width, share(area.height()).max(width * 3));
            self.fill(thumb, width / 2, if self.look.dark { 0x555556 } else { 0xC2C2C2 });
        }
    }

    fn pill(&mut self, pane: Rect, top: i32, words: &str) {
        let (look, width) = (self.look, self.width(words, 13) + self.look.px(34));
        let pill = Rect::sized(pane.right - look.px(24) - width, top, width, look.px(30));
        self.panel(pill, look.px(15), OverlayKind::Pill);
        self.write_centred(pill.centre(), words, 13, GREEN);
    }

    fn panel(&mut self, rect: Rect, radius: i32, kind: OverlayKind) {
        self.fill(rect, radius, if self.look.dark { self.palette.incoming } else { WHITE });
        let colour = if self.look.dark { 0x414141 } else { 0xDADADA };
        self.add(rect, Shape::Outline { radius, thickness: self.look.fixed(1), colour });
        let (pane, truth) = (self.clip, &mut self.scene.truth);
        let touched = truth.messages.iter_mut().filter(|item| item.rect.overlaps(rect.inset(-5, -5)));
        touched.filter(|item| item.side != Position::System).for_each(|item| item.cover(rect, pane));
        truth.messages.retain(|item| item.side != Position::System || !item.rect.overlaps(rect));
        truth.overlays.push(Overlay { kind, rect });
    }
}
