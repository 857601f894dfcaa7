//! Finds the message that hangs on an avatar, or that a block without one is.

use std::ops::RangeInclusive;

use super::content::{Content, Setting};
use super::found::Found;
use super::gutters::Gutters;
use super::surface::Surface;
use crate::channel::wechat::look::colours::is_red;
use crate::channel::wechat::look::measures::{AvatarPercent, FURTHEST_MESSAGE, LEAST_INK_IN_A_ROW, MESSAGE_GAP};
use crate::channel::window::screen::{Clipping, Item, Position};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::{Blob, Mask};
use crate::vision::planes::Planes;
use crate::vision::requests::Requests;
use crate::vision::tone::Tone;
use crate::vision::units::{Levels, MAJORITY, Ratio, Share};

const NAME_ROW: AvatarPercent = AvatarPercent(50);
const ROOM_FOR_A_NAME: AvatarPercent = AvatarPercent(30);
/// A photograph fills more of its rectangle than this, and a sticker less.
const SOLID_PICTURE: Share = 0.88;

pub struct Finder<'a> {
    pub planes: &'a Planes<'a>,
    pub area: Rect,
    pub ground: Tone,
    pub gutters: Gutters,
    pub ink: Mask,
    /// Where overlays lie, with their shadows.
    pub covers: Vec<Rect>,
    /// Those that were cut loose from something that touches them.
    pub loose_bubbles: &'a [Rect],
}

impl Finder<'_> {
    pub fn clipping(&self, rect: Rect) -> Clipping {
        Clipping { top: rect.top <= self.area.top + 1, bottom: rect.bottom >= self.area.bottom - 1 }
    }

    pub fn beside_avatar(
        &self,
        side: Position,
        avatar: Rect,
        limit: i32,
        blocks: &[Blob],
        requests: &mut Requests,
    ) -> Option<Found> {
        const HIGHEST_ABOVE_AVATAR: AvatarPercent = AvatarPercent(35);
        const LOWEST_BELOW_AVATAR: AvatarPercent = AvatarPercent(115);
        const NEXT_MESSAGE: AvatarPercent = AvatarPercent(90);

        let unit = self.gutters.unit;
        let tops = avatar.top - unit.of(HIGHEST_ABOVE_AVATAR)
            ..=(avatar.top + unit.of(LOWEST_BELOW_AVATAR)).min(limit - 1).max(self.area.top + 1);
        let mut beside = blocks.iter().filter(|block| {
            tops.contains(&block.rect.top) && self.gutters.distance(side, block.rect) <= unit.of(FURTHEST_MESSAGE)
        });
        // A name that the pane's edge cuts through can pass for a block.
        let block = beside.clone().find(|block| block.rect.height() > unit.of(NAME_ROW)).or_else(|| beside.next());
        let mut found = match block.and_then(|block| self.bubble(side, block.rect, requests)) {
            Some(found) => found,
            None => {
                let bubbles_below = self
                    .loose_bubbles
                    .iter()
                    .map(|body| body.top)
                    .filter(|top| *top > avatar.top + unit.of(NEXT_MESSAGE));
                self.picture(side, avatar, bubbles_below.fold(limit, i32::min), block)?
            }
        };
        let top = found.item.rect.top;
        if side == Position::In && top - avatar.top > unit.of(ROOM_FOR_A_NAME) {
            found.sender =
                self.name(avatar.top, top).map(|name| requests.add(self.planes, name, self.ground, unit.small_font()));
            // Without its name, a group message is not whole.
            found.item.clipped.top |= avatar.top <= self.area.top + 1;
        }
        // No content is shorter than its avatar.
        found.item.clipped.top |= avatar.top < self.area.top - 1;
        found.item.clipped.bottom |= avatar.bottom > self.area.bottom;
        Some(Found { extent: found.item.rect.union(avatar).intersect(self.area), is_attached: true, ..found })
    }

    /// A message whose avatar has scrolled out of view, or has the pane's own colour.
    pub fn without_avatar(&self, block: Blob, requests: &mut Requests) -> Option<Found> {
        const MOST_OFFSET: AvatarPercent = AvatarPercent(60);
        const TALLEST_QUOTE: AvatarPercent = AvatarPercent(150);
        let unit = self.gutters.unit;
        let surface = Surface::find(self.planes, block.rect, self.ground, unit, &self.covers);
        let offset = |side| (self.gutters.distance(side, block.rect) - unit.of(MESSAGE_GAP)).abs();
        let nearer = if offset(Position::In) <= offset(Position::Out) { Position::In } else { Position::Out };
        let own =
            surface.as_ref().is_some_and(|surface| surface.green) && offset(Position::Out) <= unit.of(MOST_OFFSET);
        let tail = surface.and_then(|surface| surface.tail).filter(|side| offset(*side) <= unit.of(MOST_OFFSET));
        let side = if own { Position::Out } else { tail.unwrap_or(nearer) };
        let pointed = tail == Some(side);
        let clipped = self.clipping(block.rect);
        let is_covered = self.covers.iter().any(|cover| cover.overlaps(block.rect));
        // With no avatars to go by, only a quote is not a message, and that is low.
        let stands_alone =
            !self.gutters.has_avatars(side) && (clipped.bottom || block.rect.height() > unit.of(TALLEST_QUOTE));
        if offset(side) > unit.of(MOST_OFFSET) || !(pointed || clipped.top || stands_alone || is_covered) {
            return None;
        }
        let kind = if clipped.any() || block.density() > SOLID_PICTURE { Kind::Image } else { Kind::Sticker };
        let picture = || Found::new(Item { clipped, ..Item::new(side, kind, block.rect) });
        Some(Found { is_attached: pointed, ..self.bubble(side, block.rect, requests).unwrap_or_else(picture) })
    }

    fn bubble(&self, side: Position, block: Rect, requests: &mut Requests) -> Option<Found> {
        const TALLEST_COVERED_PART: AvatarPercent = AvatarPercent(160);
        const MOST_ABOVE_THE_BODY: AvatarPercent = AvatarPercent(75);
        const MOST_BELOW_THE_BODY: AvatarPercent = AvatarPercent(40);
        const GAP_BESIDE_THE_MARK: AvatarPercent = AvatarPercent(12);
        const SIDE_OF_LEAST_FAILURE_MARK: AvatarPercent = AvatarPercent(25);
        const SPINNER_PER_FAILURE_MARK: Ratio = Ratio(1, 3);

        let unit = self.gutters.unit;
        let mut surface = Surface::find(self.planes, block, self.ground, unit, &self.covers)?;
        // Where the pane's edge or a pill cuts through a dense line of text, little of the surface shows.
        let cut = self.clipping(block);
        let is_hidden = |part: Rect, at_edge: bool| {
            at_edge && part.height() <= unit.font()
                || part.height() <= unit.of(TALLEST_COVERED_PART)
                    && self.covers.iter().any(|cover| cover.overlaps(part))
        };
        if is_hidden(block.with_rows(block.top, surface.body.top), cut.top) {
            surface.body.top = block.top;
        }
        if is_hidden(block.with_rows(surface.body.bottom, block.bottom), cut.bottom) {
            surface.body.bottom = block.bottom;
        }
        let (body, clipped) = (surface.body, self.clipping(surface.body));
        // A flat patch inside a larger picture is no bubble; only a name may hang on above.
        let patch = !surface.green && !surface.is_plain(self.ground) && Ratio(body.area(), block.area()) < MAJORITY;
        if patch
            || body.top - block.top > unit.of(MOST_ABOVE_THE_BODY)
            || surface.tail.is_none() && block.bottom - body.bottom > unit.of(MOST_BELOW_THE_BODY)
        {
            return None;
        }
        let setting =
            Setting { side, clipped, ground: self.ground, unit, pane_width: self.area.width(), covers: &self.covers };
        let content = Content::find(self.planes, &surface, &setting, requests)?;
        let mut item = Item { clipped, ..Item::new(side, Kind::Text, body) };
        if side == Position::Out {
            let beside = body.with_columns(
                (body.left - unit.0).max(self.gutters.between().left),
                body.left - unit.of(GAP_BESIDE_THE_MARK),
            );
            let mark = unit.of(SIDE_OF_LEAST_FAILURE_MARK).pow(2);
            item.failed = self.planes.colour_mask(beside, is_red).count(beside) > mark;
            let mut marks = Ink::new(self.planes, beside, self.ground).mask;
            self.covers.iter().for_each(|cover| marks.clear(*cover));
            item.sending = !item.failed && marks.count(beside) > SPINNER_PER_FAILURE_MARK.of(mark);
        }
        Some(Found { content: Some(content), ..Found::new(item) })
    }

    /// Everything beside the avatar down to the first clear gap, so that no text inside a
    /// picture is taken for a message.
    fn picture(&self, side: Position, avatar: Rect, limit: i32, block: Option<&Blob>) -> Option<Found> {
        const WIDEST_STICKER: AvatarPercent = AvatarPercent(350);
        const NAME_BOTTOM: AvatarPercent = AvatarPercent(52);
        const GAP_AFTER_A_PICTURE: AvatarPercent = AvatarPercent(35);
        const LARGER_THAN_A_STICKER: AvatarPercent = AvatarPercent(420);

        let unit = self.gutters.unit;
        let between = self.gutters.between();
        let near = match block {
            Some(block) => between.with_columns(block.rect.left, block.rect.right).union(self.next_to(side, 1)),
            None => self.next_to(side, unit.of(WIDEST_STICKER)),
        };
        let named = side == Position::In
            && block.is_none_or(|block| block.rect.top - avatar.top > unit.of(ROOM_FOR_A_NAME))
            && self.name(avatar.top, avatar.top + unit.of(NAME_BOTTOM)).is_some();
        let top = (avatar.top + if named { unit.of(NAME_ROW) } else { 0 }).max(self.area.top);
        let slot = near.with_rows(top, limit.max(top));
        let rows = self
            .ink
            .row_counts(slot)
            .bands(LEAST_INK_IN_A_ROW, unit.of(GAP_AFTER_A_PICTURE))
            .into_iter()
            .next()
            .filter(|rows| rows.start < top + unit.0);
        let Some(rect) = rows.and_then(|rows| self.ink.bounds(slot.with_rows(rows.start, rows.end))) else {
            let cut = avatar.bottom > self.area.bottom;
            let clipped = Clipping { top: false, bottom: true };
            return cut
                .then(|| Found::new(Item { clipped, ..Item::new(side, Kind::Other, avatar.intersect(self.area)) }));
        };
        let clipped = self.clipping(rect);
        let kind = match block {
            None if clipped.any() => Kind::Other,
            Some(block) if block.density() > SOLID_PICTURE => Kind::Image,
            _ if rect.width().max(rect.height()) > unit.of(LARGER_THAN_A_STICKER) => Kind::Image,
            _ => Kind::Sticker,
        };
        Some(Found::new(Item { clipped, ..Item::new(side, kind, rect) }))
    }

    fn next_to(&self, side: Position, width: i32) -> Rect {
        let between = self.gutters.between();
        let (left, right) = if side == Position::Out {
            (between.right - width, between.right)
        } else {
            (between.left, between.left + width)
        };
        between.with_columns(left, right).intersect(between)
    }

    /// The sender's name: one grey line level with the avatar's top, above the content.
    fn name(&self, avatar_top: i32, content_top: i32) -> Option<Rect> {
        const NAME_ABOVE_AVATAR: AvatarPercent = AvatarPercent(12);
        const GAP_BELOW_THE_NAME: AvatarPercent = AvatarPercent(6);
        const NAME_CONTRAST: Levels = 26;
        const GAP_AFTER_THE_NAME: AvatarPercent = AvatarPercent(60);
        const FURTHEST_NAME: AvatarPercent = AvatarPercent(65);
        const NAME_HEIGHTS: RangeInclusive<AvatarPercent> = AvatarPercent(12)..=AvatarPercent(55);

        let unit = self.gutters.unit;
        let strip = self
            .gutters
            .between()
            .with_rows(avatar_top - unit.of(NAME_ABOVE_AVATAR), content_top - unit.of(GAP_BELOW_THE_NAME))
            .intersect(self.area);
        let ink = Ink::with_contrast(self.planes, strip, self.ground, NAME_CONTRAST);
        let first = *ink.clusters(strip, unit.of(GAP_AFTER_THE_NAME)).first()?;
        let whole = first.top > self.area.top && first.bottom < self.area.bottom;
        (whole
            && self.gutters.distance(Position::In, first) <= unit.of(FURTHEST_NAME)
            && unit.range(NAME_HEIGHTS).contains(&first.height()))
        .then_some(first)
    }
}
