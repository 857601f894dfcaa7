//! A voice message's transcript, which lies inside its bubble or in a box of its own just below.

use super::finder::Finder;
use super::found::Found;
use super::surface::Surface;
use crate::channel::wechat::look::colours::STRONG_INK;
use crate::channel::wechat::look::measures::{AvatarPercent, FURTHEST_BODY};
use crate::channel::window::screen::{Clipping, Item, Position};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::requests::Requests;

impl Finder<'_> {
    /// Gives `block` to the voice message above it, if it is a box of words with no tail. A quote's words are grey.
    pub fn add_transcript(&self, found: &mut Vec<Found>, block: Rect, requests: &mut Requests) -> bool {
        const WIDEST_GAP: AvatarPercent = AvatarPercent(33);
        const PADDING: AvatarPercent = AvatarPercent(12);

        let (unit, clipped) = (self.gutters.unit, self.clipping(block));
        let follows = |bottom: i32| (0..=unit.of(WIDEST_GAP)).contains(&(block.top - bottom));
        let hangs_on = |side| self.gutters.distance(side, block) <= unit.of(FURTHEST_BODY);
        let above = found.iter().position(|above| {
            let may_be_voice = above.content.as_ref().is_some_and(|content| content.may_be_voice());
            (may_be_voice || above.item.clipped.top) && follows(above.item.rect.bottom) && hangs_on(above.item.side)
        });
        let side = [Position::In, Position::Out].into_iter().find(|side| hangs_on(*side));
        let Some(side) = side.filter(|_| above.is_some() || !clipped.top && follows(self.area.top)) else {
            return false;
        };
        let surface = Surface::find(self.planes, block, self.ground, unit, &self.covers);
        let Some(surface) = surface.filter(|box_| box_.tail.is_none() && (box_.green || box_.is_plain(self.ground)))
        else {
            return false;
        };
        let ink = Ink::new(self.planes, block.inset(unit.of(PADDING), 0), surface.fill);
        let mut lines = ink.lines(unit.font());
        lines.retain(|line| line.top > block.top + 1 && line.bottom < block.bottom - 1);
        if !lines.iter().any(|line| ink.strength(*line) >= STRONG_INK) && !clipped.bottom {
            return false;
        }
        let index = above.unwrap_or_else(|| {
            // Its bubble has just left the pane.
            let clipped = Clipping { top: true, bottom: false };
            found.push(Found::new(Item { clipped, ..Item::new(side, Kind::Other, block) }));
            found.len() - 1
        });
        let message = &mut found[index];
        let read = |line: Rect| (line, requests.add(self.planes, line, surface.fill, unit.font()));
        message.transcript = Some((block, lines.into_iter().map(read).collect()));
        message.extent = message.extent.union(block);
        true
    }
}
