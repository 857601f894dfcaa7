//! Lays out the message pane.

use super::client::{Bubble, Chat};
use super::look::{Generation, ON_GREEN, RED, WHITE};
use super::paint::Shape;
use super::scene::{Sheet, Target, as_read};
use crate::channel::window::screen::{Clipping, Item, Line, Position};
use crate::domain::message::Kind;
use crate::system::frame::Colour;
use crate::system::geometry::{Point, Rect};

/// In points.
const LONGEST_THUMBNAIL: i32 = 240;

/// A bubble's size, and its lines if it is text.
struct Measured<'a> {
    bubble: &'a Bubble,
    lines: Vec<(String, bool)>,
    width: i32,
    height: i32,
    /// With its label, name, quote and the gap below.
    total: i32,
}

impl Sheet<'_> {
    pub fn messages(&mut self, area: Rect, chat: &Chat) {
        (self.clip, self.scene.truth.places.messages) = (area, Some(area));
        // The first message starts below an announcement.
        let margin = self.look.px(if self.client.announcement.is_some() { 56 } else { 14 });
        let (mut measured, mut height) = (Vec::new(), margin);
        // From the newest back, only as far as can be seen.
        for bubble in chat.bubbles.iter().rev() {
            if height > area.height() + self.client.pane_scroll + margin {
                break;
            }
            measured.push(self.measure(bubble, area));
            height += measured.last().map_or(0, |last| last.total);
        }
        let overflow = (height - area.height()).max(0);
        self.scene.pane_scroll = self.client.pane_scroll.min(overflow);
        let mut top = area.top + margin - overflow + self.scene.pane_scroll;
        for one in measured.iter().rev() {
            self.place(one, top, area, chat);
            top += one.total;
        }
        self.scroll_bar(area, overflow, overflow - self.scene.pane_scroll);
        self.overlays(area, self.client.first_unread.is_some_and(|first| first + measured.len() < chat.bubbles.len()));
    }

    pub(super) fn pitch(&self) -> i32 {
        self.look.px(self.look.pick(21, 20, 19))
    }

    fn name_height(&self, bubble: &Bubble) -> i32 {
        if bubble.sender.is_some() && !bubble.own { self.look.px(self.look.pick(18, 21, 21)) } else { 0 }
    }

    fn measure<'b>(&self, bubble: &'b Bubble, area: Rect) -> Measured<'b> {
        let look = self.look;
        let widest = (area.width() * 62 / 100).min(area.width() - look.px(190));
        let mut lines = if bubble.kind == Kind::Text {
            self.client.font.wrap(&bubble.text, look.px(14), widest)
        } else {
            Vec::new()
        };
        let (width, height) = match bubble.kind {
            Kind::Text => (
                lines.iter().map(|(line, _)| self.width(line, 14)).max().unwrap_or(0).max(look.px(12)) + look.px(24),
                lines.len() as i32 * self.pitch() + look.px(17),
            ),
            Kind::Notice => (0, look.px(16)),
            Kind::Voice => {
                let (transcript, width, height) = self.measure_voice(&bubble.speech, widest);
                lines = transcript;
                (width, height)
            }
            Kind::Other => (self.width(&bubble.text, 14) + look.px(50), look.px(36)),
            Kind::File | Kind::Card => (look.px(240), look.px(100)),
            Kind::Sticker => (look.px(96), look.px(96)),
            _ => bubble.picture.as_ref().map_or((look.px(170), look.px(120)), |picture| {
                // A thumbnail keeps its shape, and is never enlarged.
                let (width, height) = (picture.bounds().width(), picture.bounds().height());
                let shrunk = |side: i32| look.px(side * LONGEST_THUMBNAIL / width.max(height).max(LONGEST_THUMBNAIL));
                (shrunk(width), shrunk(height))
            }),
        };
        let extras = look.px(36) * i32::from(bubble.labelled) + look.px(38) * i32::from(bubble.quote.is_some());
        Measured {
            bubble,
            lines,
            width,
            height,
            total: extras + self.name_height(bubble) + height + look.px(look.pick(14, 20, 20)),
        }
    }

    fn system_line(&mut self, kind: Kind, text: &str, top: i32, area: Rect) {
        let centre = Point { x: area.centre().x, y: top + self.look.px(8) };
        let pill = kind == Kind::Time && self.look.generation == Generation::Three && !self.look.dark;
        if pill {
            let half = self.width(text, 12) / 2 + self.look.px(5);
            self.fill(
                Rect::new(centre.x - half, centre.y - self.look.px(10), centre.x + half, centre.y + self.look.px(10)),
                self.look.px(2),
                0xDADADA,
            );
        }
        let rect = self.write_centred(centre, text, 12, if pill { WHITE } else { self.palette.secondary });
        if rect.inset(0, -4).intersect(area) == rect.inset(0, -4) {
            let mut item = Item::new(Position::System, kind, rect);
            item.set_lines(vec![Line { text: as_read(text), confidence: 1.0, rect, wraps: false }]);
            self.scene.truth.messages.push(item);
        }
    }

    fn place(&mut self, measured: &Measured, mut top: i32, area: Rect, chat: &Chat) {
        let (look, bubble) = (self.look, measured.bubble);
        if bubble.labelled {
            self.system_line(Kind::Time, &self.client.label(bubble.at, false), top, area);
            top += look.px(36);
        }
        if bubble.kind == Kind::Notice {
            return self.system_line(Kind::Notice, &bubble.text, top, area);
        }
        let (size, margin, gap) =
            (look.px(look.pick(34, 34, 36)), look.px(look.pick(29, 20, 21)), look.px(look.pick(10, 12, 14)));
        let has_avatar = look.avatars || chat.members.is_some();
        let inset = if has_avatar { margin + size + gap } else { look.px(24) };
        let (avatar_left, left) = if bubble.own {
            (area.right - margin - size, area.right - inset - measured.width)
        } else {
            (area.left + margin, area.left + inset)
        };
        let avatar = Rect::sized(avatar_left, top, size, size);
        if has_avatar {
            self.avatar(avatar, if bubble.own { "owner" } else { bubble.sender.as_ref().unwrap_or(&chat.name) });
        }
        let body = Rect::sized(left, top + self.name_height(bubble), measured.width, measured.height);
        let mut item =
            Item::new(if bubble.own { Position::Out } else { Position::In }, bubble.kind, body.intersect(area));
        item.clipped = Clipping { top: top <= area.top + 1, bottom: body.bottom >= area.bottom - 1 };
        if let Some(sender) = bubble.sender.as_ref().filter(|_| !bubble.own) {
            self.write(left, top + look.px(7), sender, 12, self.palette.secondary);
            item.sender = Some(as_read(sender)).filter(|_| !item.clipped.top);
        }
        self.content(measured, body, &mut item);
        let index = chat.bubbles.iter().rposition(|other| std::ptr::eq(other, bubble));
        index.into_iter().for_each(|index| self.target(body, Target::Bubble(index)));
        let mark = Rect::sized(body.left - look.px(26), body.centre().y - look.px(9), look.px(18), look.px(18));
        (item.failed, item.sending) = (bubble.failed, bubble.sending_until > self.client.now.timestamp());
        if item.failed {
            self.fill(mark, mark.width() / 2, RED);
            self.write_centred(mark.centre(), "!", 13, WHITE);
        } else if item.sending {
            self.add(
                mark,
                Shape::Outline { radius: mark.width() / 2, thickness: look.px(2), colour: self.palette.secondary },
            );
        }
        if let Some(quote) = &bubble.quote {
            let width = self.width(quote, 12) + look.px(22);
            let rect = Rect::sized(
                if bubble.own { body.right - width } else { body.left },
                body.bottom + look.px(if look.mac { 4 } else { 7 }),
                width,
                look.px(if look.mac { 34 } else { 29 }),
            );
            self.fill(rect, look.px(3), if look.dark { 0x282828 } else { 0xE8E8E8 });
            self.write_centred(rect.centre(), quote, 12, if look.dark { 0x909090 } else { 0x797979 });
            item.quote = Some(as_read(quote)).filter(|_| rect.bottom < area.bottom);
        }
        if item.rect.height() > 3 {
            self.scene.truth.messages.push(item);
        } else if has_avatar && (area.top..area.bottom - 3).contains(&top) {
            // The edge has cut an avatar and a name off from their bubble.
            let stub = Item::new(item.side, Kind::Other, avatar.intersect(area));
            self.scene.truth.messages.push(Item { clipped: Clipping { top: false, bottom: true }, ..stub });
        }
    }

    pub(super) fn pointed_body(&mut self, body: Rect, own: bool, fill: Colour) {
        let look = self.look;
        self.fill(body, look.px(look.pick(3, 4, 6)), fill);
        let tail = Rect::sized(
            if own { body.right } else { body.left - look.px(5) },
            body.top + look.px(12),
            look.px(5),
            look.px(10),
        );
        self.add(tail, Shape::Tail { left: !own, colour: fill });
    }

    fn content(&mut self, measured: &Measured, body: Rect, item: &mut Item) {
        let (look, bubble) = (self.look, measured.bubble);
        let seed = xxhash_rust::xxh3::xxh3_64(bubble.text.as_bytes());
        if let Some(picture) = &bubble.picture {
            return self.add(body, Shape::Photo { picture: picture.clone(), radius: look.px(4) });
        }
        match bubble.kind {
            Kind::Voice => return self.voice(bubble, &measured.lines, body, item),
            Kind::Sticker => return self.add(body, Shape::Picture { seed, radius: body.width() / 2 }),
            Kind::Text | Kind::File | Kind::Card | Kind::Other => {}
            _ => {
                self.add(body, Shape::Picture { seed, radius: look.px(4) });
                self.write_centred(
                    body.centre(),
                    &self.client.font.cut(&bubble.text, look.px(14), body.width() - look.px(24)),
                    14,
                    WHITE,
                );
                return;
            }
        }
        let green = bubble.own && matches!(bubble.kind, Kind::Text | Kind::Other);
        let (fill, ink) =
            if green { (self.palette.outgoing, ON_GREEN) } else { (self.palette.incoming, self.palette.text) };
        self.pointed_body(body, bubble.own, fill);
        let (left, first) = (body.left + look.px(12), body.top + (look.px(17) + self.pitch()) / 2);
        match bubble.kind {
            // The record of a call: a handset on the avatar's side, and a few words.
            Kind::Other => {
                let (icon, words) =
                    if bubble.own { (body.right - look.px(30), left) } else { (left, left + look.px(26)) };
                let handset = Rect::sized(icon, first - look.px(4), look.px(18), look.px(8));
                self.add(handset, Shape::Outline { radius: look.px(4), thickness: look.px(1), colour: ink });
                self.write(words, first, &bubble.text, 14, ink);
                item.detail = Some(bubble.text.clone());
            }
            Kind::File | Kind::Card => {
                let heading = self.client.font.cut(&bubble.text, look.px(14), look.px(160));
                self.write(left, first + look.px(4), &heading, 14, ink);
                self.write(
                    left,
                    first + look.px(28),
                    if bubble.kind == Kind::File {
                        "353.7K"
                    } else {
                        look.word("点击查看全文内容", "Read the whole story")
                    },
                    12,
                    self.palette.secondary,
                );
                self.add(
                    Rect::sized(body.right - look.px(50), body.top + look.px(14), look.px(38), look.px(42)),
                    Shape::Picture { seed, radius: look.px(2) },
                );
                self.fill(
                    Rect::sized(left, body.bottom - look.px(28), body.width() - look.px(24), 1),
                    0,
                    if look.dark { 0x3A3A3A } else { 0xE2E2E2 },
                );
                self.write(
                    left,
                    body.bottom - look.px(14),
                    look.word("微信电脑版", "WeChat"),
                    12,
                    self.palette.secondary,
                );
                item.detail = Some(as_read(&heading));
            }
            _ => {
                let mut lines = Vec::new();
                for (row, (text, wraps)) in (0..).zip(&measured.lines) {
                    let rect = self.write(left, first + row * self.pitch(), text, 14, ink);
                    if !text.is_empty() && rect.top > self.clip.top + 1 && rect.bottom < self.clip.bottom - 1 {
                        lines.push(Line { text: as_read(text), confidence: 1.0, rect, wraps: *wraps });
                    }
                }
                item.set_lines(lines);
            }
        }
    }
}
