//! Finds the flat body of a bubble or card, and its tail.

use crate::channel::wechat::look::colours::is_mostly_green;
use crate::channel::wechat::look::measures::Unit;
use crate::channel::window::screen::Position;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};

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
        // A card's own colour shows around its edge even when a picture fills the rest.
        let apart = |tone| differs(tone, ground, planes.noise());
        let rim = block.with_columns(block.left, block.left + unit.of(40).min(block.width()));
        let fills = [planes.commonest(block, apart)?, planes.commonest(rim, apart)?];
        let mut found = fills.into_iter().filter_map(|fill| Self::with_fill(planes, block, fill, ground, unit, covers));
        let first = found.next()?;
        Some(if first.tail.is_some() {
            first
        } else {
            found.find(|other| other.tail.is_some() || other.body.area() > first.body.area() * 9 / 8).unwrap_or(first)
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
        let tolerance = if fill.is_neutral() { (fill.luma.abs_diff(ground.luma) / 2).clamp(2, 10) } else { 18 };
        let around = block.inset(-unit.of(20), 0);
        let mut filled = planes.mask(around, |tone| !differs(tone, fill, tolerance));
        covers.iter().for_each(|cover| filled.clear(*cover));
        let body = filled.core(block)?;
        // Sides that are straight and of one colour all the way.
        let inner = body.inset(unit.of(6), unit.of(12).min(body.height() / 3));
        let edges = [
            inner.with_columns(inner.left, inner.left + unit.of(10)),
            inner.with_columns(inner.right - unit.of(10), inner.right),
        ];
        let in_view = |edge: Rect| edge.area() - covers.iter().map(|cover| cover.intersect(edge).area()).sum::<i32>();
        if body.width() < unit.of(60) || edges.iter().any(|edge| filled.count(*edge) * 10 < in_view(*edge) * 7) {
            return None;
        }
        let beside = body.with_rows(body.top, body.bottom.min(body.top + unit.of(110)));
        let has_tail = |left: i32| {
            let strip = beside.with_columns(left, left + unit.of(7));
            let rows = filled.row_counts(strip).bands(unit.of(4).max(2), 1);
            rows.iter().any(|rows| (unit.of(10)..=unit.of(55)).contains(&(rows.len() as i32)))
        };
        let tail = match (has_tail(body.left - unit.of(7)), has_tail(body.right)) {
            (true, false) => Some(Position::In),
            (false, true) => Some(Position::Out),
            _ => None,
        };
        Some(Self { body, fill, green: is_mostly_green(planes, edges[0]), tail })
    }

    /// The side that `block` points to, if it is a whole bubble and no picture.
    pub fn tail_of(planes: &Planes, block: Rect, ground: Tone, unit: Unit) -> Option<Position> {
        let is_bubble =
            |found: &Self| (found.green || found.is_plain(ground)) && found.body.area() * 10 > block.area() * 8;
        Self::find(planes, block, ground, unit, &[]).filter(is_bubble)?.tail
    }

    /// White or a step away from the pane's own grey, as incoming bubbles and all cards are.
    pub fn is_plain(&self, ground: Tone) -> bool {
        self.fill.chroma < 8 + ground.chroma
            && self.fill.luma.abs_diff(ground.luma) <= 40
            && (self.fill.luma > ground.luma || !ground.is_dark())
    }
}
