//! Reads the message area. Each message hangs on its avatar; what is left over and centred is a
//! time or a notice.

mod calls;
mod content;
mod finder;
mod found;
mod gutters;
mod overlays;
mod pills;
mod small_print;
mod surface;
mod voice;
mod voice_notices;

use self::finder::Finder;
use self::found::Found;
use self::gutters::Gutters;
use self::overlays::Untangler;
use self::surface::Surface;
use crate::channel::wechat::look::measures::{AvatarPercent, NARROWEST_MESSAGE, PINHOLE, Unit};
use crate::channel::window::screen::{Item, Overlay, OverlayKind, Position};
use crate::system::geometry::Rect;
use crate::vision::mask::Mask;
use crate::vision::planes::Planes;
use crate::vision::requests::Requests;
use crate::vision::texts::Texts;
use crate::vision::tone::Tone;
use crate::vision::units::{Pixels, Ratio, SOFT_EDGE};

pub struct Pane {
    found: Vec<Found>,
    area: Rect,
    pub unit: Unit,
    pub avatars: Vec<Rect>,
    /// Those that hide something, or may.
    pub overlays: Vec<Overlay>,
}

impl Pane {
    pub fn find(planes: &Planes, area: Rect, ground: Tone, guess: Option<Unit>, requests: &mut Requests) -> Self {
        const THICKEST_STROKE: AvatarPercent = AvatarPercent(14);
        const STROKE_AT_LEAST: Pixels = 4;
        const OVERLAY_OUTLINE: Pixels = 3;
        const CUT_TOP_ABOVE_AVATAR: AvatarPercent = AvatarPercent(22);
        const CUT_BOTTOM_ABOVE_AVATAR: AvatarPercent = AvatarPercent(14);
        const LOWEST_MESSAGE: AvatarPercent = AvatarPercent(62);
        const WIDEST_SHADOW: AvatarPercent = AvatarPercent(50);
        const MOST_TRIM_PER_HEIGHT: Ratio = Ratio(1, 3);

        let mut ink = planes.apart_from(area, ground, planes.noise()).closed(PINHOLE);
        let tail = |block: Rect, unit: Unit| Surface::tail_of(planes, block, ground, unit);
        let is_bubble = |square: Rect| tail(square, guess.unwrap_or(Unit(square.height()))).is_some();
        let gutters = Gutters::find(&ink, area, guess, is_bubble);
        let unit = gutters.unit;
        let mut solid = ink.clone().opened(unit.of(THICKEST_STROKE).max(STROKE_AT_LEAST));
        let mut erase = |solid: &mut Mask, overlays: &[Overlay]| {
            for overlay in overlays {
                solid.clear(overlay.rect.inset(-SOFT_EDGE, -SOFT_EDGE));
                ink.clear(overlay.rect.inset(-OVERLAY_OUTLINE, -OVERLAY_OUTLINE));
            }
        };
        let mut shapes = solid.blobs();
        let mut overlays = Untangler { planes, area, ground, gutters }.pills(&shapes);
        if !overlays.is_empty() {
            erase(&mut solid, &overlays);
            shapes = solid.blobs();
        }
        let gutters = gutters.checked(&shapes, area, |block| tail(block, unit));
        let untangled = Untangler { planes, area, ground, gutters }.untangle(&solid, &shapes);
        erase(&mut solid, &untangled.overlays);
        overlays.extend(untangled.overlays);
        untangled.bubbles.iter().for_each(|body| solid.clear_around(*body, SOFT_EDGE));
        let covers = overlays.iter().map(|overlay| shadow(overlay.rect)).collect();
        let finder = Finder { planes, area, ground, gutters, ink, covers, loose_bubbles: &untangled.bubbles };
        let avatars = gutters.avatars(&solid);
        // No message reaches past the next one's avatar, whatever is drawn over the two.
        for (_, avatar) in &avatars {
            let gap = area
                .with_rows(avatar.top - unit.of(CUT_TOP_ABOVE_AVATAR), avatar.top - unit.of(CUT_BOTTOM_ABOVE_AVATAR));
            if !untangled.bubbles.iter().any(|body| body.overlaps(gap)) {
                solid.clear(gap);
            }
        }
        let between = gutters.between();
        solid.clear(area.with_columns(area.left, between.left));
        solid.clear(area.with_columns(between.right, area.right));
        let mut blocks = solid.blobs();
        blocks.retain(|block| {
            block.rect.width() >= unit.of(NARROWEST_MESSAGE)
                && (block.rect.height() >= unit.of(LOWEST_MESSAGE) || finder.clipping(block.rect).any())
        });

        let mut found: Vec<Found> = Vec::new();
        for (index, (side, avatar)) in avatars.iter().enumerate() {
            let limit = avatars.get(index + 1).map_or(area.bottom, |(_, next)| next.top);
            let beside = finder.beside_avatar(*side, *avatar, limit, &blocks, requests);
            found.extend(beside.filter(|new| !found.iter().any(|known| known.item.rect.overlaps(new.item.rect))));
        }
        for block in &blocks {
            let core = block.rect.inset(0, SOFT_EDGE.min(MOST_TRIM_PER_HEIGHT.of(block.rect.height())));
            if !found.iter().any(|other| other.item.rect.overlaps(core) || other.extent.contains(core.centre()))
                && !finder.add_transcript(&mut found, block.rect, requests)
            {
                let reaches = |overlay: &Overlay| overlay.rect.inset(-unit.of(WIDEST_SHADOW), -unit.of(WIDEST_SHADOW));
                let is_shadow = overlays.iter().any(|overlay| reaches(overlay).intersect(block.rect) == block.rect);
                found.extend(finder.without_avatar(*block, requests).filter(|new| !is_shadow || new.content.is_some()));
            }
        }
        found.sort_by_key(|found| found.extent.top);
        finder.add_small_print(&mut found, requests);
        // A tooltip over the bare pane hides nothing.
        overlays.retain(|overlay| {
            let hides = |rect: Rect| touches(overlay.rect, rect, unit);
            overlay.kind != OverlayKind::Menu
                || [gutters.left, gutters.right].into_iter().any(hides)
                || found.iter().any(|found| found.item.side != Position::System && hides(found.item.rect))
        });
        Self { found, area, unit, avatars: avatars.into_iter().map(|(_, rect)| rect).collect(), overlays }
    }

    /// Whether it holds something that only a chat would: a bubble that points at an avatar.
    pub fn has_bubbles(&self) -> bool {
        self.found
            .iter()
            .any(|found| found.content.is_some() && found.is_attached && found.extent.height() >= self.unit.0)
    }

    pub fn finish(self, texts: &Texts) -> Vec<Item> {
        let mut items: Vec<Item> = self.found.into_iter().filter_map(|found| found.finish(texts, self.area)).collect();
        for item in items.iter_mut().filter(|item| item.side != Position::System) {
            for overlay in &self.overlays {
                if touches(overlay.rect, item.rect, self.unit) {
                    item.cover(overlay.rect, self.area);
                }
            }
        }
        items
    }
}

/// An overlay with the margin in which what it touches cannot be made out.
fn shadow(overlay: Rect) -> Rect {
    const SHADOW: Pixels = 5;
    overlay.inset(-SHADOW, -SHADOW)
}

/// A bubble that an overlay cuts through a character seems to end up to that much short of it.
fn touches(overlay: Rect, message: Rect, unit: Unit) -> bool {
    shadow(overlay).inset(-unit.font(), -SOFT_EDGE).overlaps(message)
}
