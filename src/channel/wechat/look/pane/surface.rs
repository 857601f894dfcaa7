//! Finds the flat body of a bubble or card, and its tail.

use std::ops::RangeInclusive;

use crate::channel::wechat::look::colours::{COLOURED_FILL_TOLERANCE, is_mostly_green};
use crate::channel::wechat::look::measures::{AvatarPercent, NARROWEST_MESSAGE, TAIL_ZONE, Unit};
use crate::channel::window::screen::Position;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, Pixels, Ratio};

/// A flat, filled rectangle in the message area.
pub struct Surface {
    pub body: Rect,
    pub fill: Tone,
    pub green: bool,
    /// The side that a tail points to.
    pub tail: Option<Position>,
}

impl Surface {
    /// `covers` are where overlays lie.
    pub fn find(planes: &Planes, block: Rect, ground: Tone, unit: Unit, covers: &[Rect]) -> Option<Self> {
        const RIM_WIDTH: AvatarPercent = AvatarPercent(40);
        const CLEARLY_LARGER: Ratio = Ratio(9, 8);
        // A card's own colour shows around its edge even when a picture fills the rest.
        let apart = |tone| differs(tone, ground, planes.noise());
        let rim = block.with_columns(block.left, block.left + unit.of(RIM_WIDTH).min(block.width()));
        let fills = [planes.commonest(block, apart)?, planes.commonest(rim, apart)?];
        let mut found = fills.into_iter().filter_map(|fill| Self::with_fill(planes, block, fill, ground, unit, covers));
        let first = found.next()?;
        Some(if first.tail.is_some() {
            first
        } else {
            found
                .find(|other| other.tail.is_some() || other.body.area() > CLEARLY_LARGER.of(first.body.area()))
                .unwrap_or(first)
        })
    }

    pub fn with_fill(
        planes: &Planes,
        block: Rect,
        fill: Tone,
        ground: Tone,
        unit: Unit,
        covers: &[Rect],
    ) -> Option<Self> {
        const LEAST_GREY_TOLERANCE: Levels = 2;
        const MOST_GREY_TOLERANCE: Levels = 10;
        const ROOM_FOR_A_TAIL: AvatarPercent = AvatarPercent(20);
        const EDGE_INDENT: AvatarPercent = AvatarPercent(6);
        const CORNER_RADIUS: AvatarPercent = AvatarPercent(12);
        const MOST_CORNER_PER_HEIGHT: Ratio = Ratio(1, 3);
        const EDGE_WIDTH: AvatarPercent = AvatarPercent(10);
        const LEAST_FILLED_EDGE: Ratio = Ratio(7, 10);
        const TAIL_WIDTH: AvatarPercent = AvatarPercent(7);
        const THINNEST_TAIL: AvatarPercent = AvatarPercent(4);
        const TAIL_AT_LEAST: Pixels = 2;
        const TAIL_HEIGHTS: RangeInclusive<AvatarPercent> = AvatarPercent(10)..=AvatarPercent(55);

        let tolerance = if fill.is_neutral() {
            (fill.luma.abs_diff(ground.luma) / 2).clamp(LEAST_GREY_TOLERANCE, MOST_GREY_TOLERANCE)
        } else {
            COLOURED_FILL_TOLERANCE
        };
        let around = block.inset(-unit.of(ROOM_FOR_A_TAIL), 0);
        let mut filled = planes.mask(around, |tone| !differs(tone, fill, tolerance));
        covers.iter().for_each(|cover| filled.clear(*cover));
        let body = filled.core(block)?;
        // Sides that are straight and of one colour all the way.
        let inner =
            body.inset(unit.of(EDGE_INDENT), unit.of(CORNER_RADIUS).min(MOST_CORNER_PER_HEIGHT.of(body.height())));
        let edges = [
            inner.with_columns(inner.left, inner.left + unit.of(EDGE_WIDTH)),
            inner.with_columns(inner.right - unit.of(EDGE_WIDTH), inner.right),
        ];
        let in_view = |edge: Rect| edge.area() - covers.iter().map(|cover| cover.intersect(edge).area()).sum::<i32>();
        if body.width() < unit.of(NARROWEST_MESSAGE)
            || edges.iter().any(|edge| Ratio(filled.count(*edge), in_view(*edge)) < LEAST_FILLED_EDGE)
        {
            return None;
        }
        let beside = body.with_rows(body.top, body.bottom.min(body.top + unit.of(TAIL_ZONE)));
        let has_tail = |left: i32| {
            let strip = beside.with_columns(left, left + unit.of(TAIL_WIDTH));
            let rows = filled.row_counts(strip).bands(unit.of(THINNEST_TAIL).max(TAIL_AT_LEAST), 1);
            rows.iter().any(|rows| unit.range(TAIL_HEIGHTS).contains(&(rows.len() as i32)))
        };
        let tail = match (has_tail(body.left - unit.of(TAIL_WIDTH)), has_tail(body.right)) {
            (true, false) => Some(Position::In),
            (false, true) => Some(Position::Out),
            _ => None,
        };
        Some(Self { body, fill, green: is_mostly_green(planes, edges[0]), tail })
    }

    /// The side that `block` points to, if it is a whole bubble and no picture.
    pub fn tail_of(planes: &Planes, block: Rect, ground: Tone, unit: Unit) -> Option<Position> {
        const LEAST_OF_THE_BLOCK: Ratio = Ratio(8, 10);
        let is_bubble = |found: &Self| {
            (found.green || found.is_plain(ground)) && Ratio(found.body.area(), block.area()) > LEAST_OF_THE_BLOCK
        };
        Self::find(planes, block, ground, unit, &[]).filter(is_bubble)?.tail
    }

    /// White or a step away from the pane's own grey, as incoming bubbles and all cards are.
    pub fn is_plain(&self, ground: Tone) -> bool {
        const MOST_TINT: Levels = 8;
        const MOST_CONTRAST: Levels = 40;
        self.fill.chroma < MOST_TINT + ground.chroma
            && self.fill.luma.abs_diff(ground.luma) <= MOST_CONTRAST
            && (self.fill.luma > ground.luma || !ground.is_dark())
    }
}
