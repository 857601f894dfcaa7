//! Finds the pills, such as "jump to latest", that float at the right edge of the pane.

use std::ops::RangeInclusive;

use super::overlays::{Flat, Untangler};
use super::surface::Surface;
use crate::channel::wechat::look::colours::is_green;
use crate::channel::wechat::look::measures::{
    AvatarPercent, FURTHEST_MESSAGE, LEAST_INK_IN_A_ROW, NARROWEST_OVERLAY, Unit,
};
use crate::channel::window::screen::{Overlay, OverlayKind, Position};
use crate::system::geometry::Rect;
use crate::vision::mask::{Blob, Mask};
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, Share};

impl Untangler<'_> {
    /// They come first, since one that joins a bubble to the pane's edge hides where the avatars stand.
    pub fn pills(&self, shapes: &[Blob]) -> Vec<Overlay> {
        let unit = self.gutters.unit;
        let mut pills: Vec<Rect> = Vec::new();
        for shape in shapes
            .iter()
            .filter(|shape| shape.rect.width() > unit.of(NARROWEST_OVERLAY) && self.reaches_the_right_edge(shape.rect))
        {
            let flats = self.flats(shape.rect);
            pills.extend(flats.iter().filter(|flat| flat.fill.is_neutral()).filter_map(|flat| self.pill(flat)));
            if !pills.iter().any(|known| known.overlaps(shape.rect)) && self.lies_across_the_gutter(shape) {
                pills.push(shape.rect);
            }
        }
        pills.into_iter().map(|rect| Overlay { kind: OverlayKind::Pill, rect }).collect()
    }

    /// A pill of any colour, where it lies alone: one low surface that runs on where an avatar would stand apart.
    fn lies_across_the_gutter(&self, shape: &Blob) -> bool {
        const TALLEST_OF_ANY_COLOUR: AvatarPercent = AvatarPercent(150);
        const LEAST_DENSITY: Share = 0.8;
        const SAME_SURFACE: Levels = 4;

        let (unit, rect, gutter) = (self.gutters.unit, shape.rect, self.gutters.right);
        let hangs_on_the_left = self.gutters.distance(Position::In, rect) <= unit.of(FURTHEST_MESSAGE);
        let tail = || Surface::tail_of(self.planes, rect, self.ground, unit);
        let across = !hangs_on_the_left
            && rect.right > gutter.centre().x
            && rect.left < gutter.left - unit.0
            && rect.height() <= unit.of(TALLEST_OF_ANY_COLOUR);
        across && shape.density() > LEAST_DENSITY && tail().is_none() && {
            let [outer, inner] = [gutter, self.gutters.between()].map(|part| self.planes.ground(rect.intersect(part)));
            outer.is_neutral() && outer.luma.abs_diff(inner.luma) <= SAME_SURFACE
        }
    }

    /// A pill is known by its green words, which no bubble has: it can have a bubble's own fill, and lie on one.
    fn pill(&self, flat: &Flat) -> Option<Rect> {
        const GAP_BETWEEN_WORDS: AvatarPercent = AvatarPercent(45);
        const TALLEST_PILL: AvatarPercent = AvatarPercent(115);
        const MOST_PADDING: AvatarPercent = AvatarPercent(200);
        const SIDE_PADDING: AvatarPercent = AvatarPercent(50);
        const HALF_HEIGHT: AvatarPercent = AvatarPercent(45);

        let (unit, rect) = (self.gutters.unit, flat.blob.rect);
        if !self.reaches_the_right_edge(rect) {
            return None;
        }
        let green = self.planes.colour_mask(rect, is_green);
        let words = green.row_counts(rect).bands(LEAST_INK_IN_A_ROW, 1).into_iter().filter_map(|rows| {
            let band = rect.with_rows(rows.start, rows.end);
            let columns = green.column_counts(band).bands(1, unit.of(GAP_BETWEEN_WORDS)).pop()?;
            green.bounds(band.with_columns(columns.start, columns.end))
        });
        let mut words = words.filter(|words| self.is_green_text(*words, flat.fill, unit));
        let whole = words.next().or_else(|| self.green_text_across_the_middle(flat, &green))?;
        if rect.height() <= unit.of(TALLEST_PILL) && rect.width() < whole.width() + unit.of(MOST_PADDING) {
            return Some(rect.inset(-1, -1));
        }
        // It has run together with a bubble of its own fill.
        let middle = whole.centre().y;
        Some(Rect::new(
            whole.left - unit.of(SIDE_PADDING),
            middle - unit.of(HALF_HEIGHT),
            rect.right,
            middle + unit.of(HALF_HEIGHT),
        ))
    }

    /// On a green bubble, that shows in the corners of the pill's rectangle and joins the rows of its words.
    fn green_text_across_the_middle(&self, flat: &Flat, green: &Mask) -> Option<Rect> {
        const ROUND_END: AvatarPercent = AvatarPercent(30);
        const RIM: AvatarPercent = AvatarPercent(12);
        let unit = self.gutters.unit;
        let inner = flat.blob.rect.inset(unit.of(ROUND_END), unit.of(RIM));
        green.bounds(inner).filter(|words| self.is_green_text(*words, flat.fill, unit))
    }

    fn is_green_text(&self, words: Rect, fill: Tone, unit: Unit) -> bool {
        const NARROWEST_WORDS: AvatarPercent = AvatarPercent(130);
        const TEXT_HEIGHTS: RangeInclusive<AvatarPercent> = AvatarPercent(22)..=AvatarPercent(60);
        const GROUND_AROUND_WORDS: AvatarPercent = AvatarPercent(8);
        const FILL_TOLERANCE: Levels = 8;

        let is_a_line = words.width() >= unit.of(NARROWEST_WORDS) && unit.range(TEXT_HEIGHTS).contains(&words.height());
        is_a_line && !differs(self.planes.ground(words.inset(0, -unit.of(GROUND_AROUND_WORDS))), fill, FILL_TOLERANCE)
    }
}
