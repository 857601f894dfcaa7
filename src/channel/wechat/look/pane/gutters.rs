//! Finds the avatars beside messages. Their size is the unit for everything else in the pane.

use crate::channel::wechat::look::measures::Unit;
use crate::channel::window::screen::Position;
use crate::system::geometry::Rect;
use crate::vision::mask::{Blob, Mask};
use crate::vision::median::median;

/// The two columns in which avatars stand.
#[derive(Debug, Clone, Copy)]
pub struct Gutters {
    pub unit: Unit,
    pub left: Rect,
    pub right: Rect,
    /// Whether a whole avatar was seen on the left, and on the right. If not, that gutter is a guess.
    measured: [bool; 2],
}

impl Gutters {
    /// `guess` serves when no whole avatar is in view.
    pub fn find(ink: &Mask, area: Rect, guess: Option<Unit>, is_bubble: impl Fn(Rect) -> bool) -> Self {
        let margins = |rect: Rect| (rect.left - area.left, area.right - rect.right);
        let mut squares: Vec<Rect> =
            ink.clone().opened(13).blobs().into_iter().filter(|blob| blob.is_square()).map(|blob| blob.rect).collect();
        squares.retain(|rect| {
            let (left, right) = margins(*rect);
            let sizes = 20..=guess.map_or(160, |guess| guess.of(220).min(160));
            // Where a chat has no avatars, a bubble of one character stands in their place.
            sizes.contains(&rect.width()) && left.min(right) * 10 < rect.width() * 11 && !is_bubble(*rect)
        });
        // A square picture or bubble can pass for a large avatar, but it stands further in.
        let outermost =
            squares.iter().map(|rect| margins(*rect)).map(|(left, right)| left.min(right)).min().unwrap_or(0);
        squares.retain(|rect| margins(*rect).0.min(margins(*rect).1) < outermost * 2 + 20);
        let unit =
            median(squares.iter().map(|rect| rect.width().min(rect.height()))).map(Unit).or(guess).unwrap_or(Unit(40));
        let near = |margin: &i32| *margin < unit.of(120);
        let left = median(squares.iter().map(|rect| margins(*rect).0).filter(near));
        let right = median(squares.iter().map(|rect| margins(*rect).1).filter(near));
        let measured = [left.is_some(), right.is_some()];
        let (left, right) = (left.or(right).unwrap_or(unit.of(58)), right.or(left).unwrap_or(unit.of(58)));
        Self {
            unit,
            measured,
            left: Rect::sized(area.left + left, area.top, unit.0, area.height()),
            right: Rect::sized(area.right - right - unit.0, area.top, unit.0, area.height()),
        }
    }

    /// Gives up a guessed gutter that messages run through: the chat has no avatars, or the pane is cut short.
    pub fn checked(mut self, shapes: &[Blob], area: Rect, tail: impl Fn(Rect) -> Option<Position>) -> Self {
        let (unit, guessed) = (self.unit, self);
        for (side, other, measured) in
            [(Position::In, Position::Out, self.measured[0]), (Position::Out, Position::In, self.measured[1])]
        {
            let is_a_message = |shape: &&Blob| {
                let (rect, depth) = (shape.rect, -guessed.distance(side, shape.rect));
                let in_an_avatars_place = guessed.measured == [false; 2]
                    && (depth - unit.0).abs() <= unit.of(35)
                    && rect.width().min(rect.height()) > unit.of(150);
                let from_the_other_side = (0..=unit.of(70)).contains(&guessed.distance(other, rect));
                depth > unit.of(10)
                    && shape.density() > 0.85
                    && (in_an_avatars_place || from_the_other_side || tail(rect) == Some(side))
            };
            let Some(message) = shapes.iter().filter(|_| !measured).find(is_a_message) else { continue };
            let (gutter, edge) = match side {
                Position::Out => (&mut self.right, (message.rect.right + unit.of(32)).min(area.right)),
                _ => (&mut self.left, (message.rect.left - unit.of(32)).max(area.left)),
            };
            *gutter = area.with_columns(edge, edge);
        }
        self
    }

    pub fn has_avatars(self, side: Position) -> bool {
        !if side == Position::Out { self.right } else { self.left }.is_empty()
    }

    /// The space for messages.
    pub fn between(self) -> Rect {
        let clearance = self.unit.of(10);
        self.left.with_columns(self.left.right + clearance, self.right.left - clearance)
    }

    /// How far `rect` lies from the avatars of `side`.
    pub fn distance(self, side: Position, rect: Rect) -> i32 {
        if side == Position::Out { self.right.left - rect.right } else { rect.left - self.left.right }
    }

    /// Each avatar from the top down. One cut by the pane's edge keeps its whole size.
    pub fn avatars(self, solid: &Mask) -> Vec<(Position, Rect)> {
        let size = self.unit.0;
        let mut avatars = Vec::new();
        for (side, gutter) in [(Position::In, self.left), (Position::Out, self.right)] {
            let mut bands: Vec<std::ops::Range<i32>> = Vec::new();
            for band in solid.row_counts(gutter).bands(self.unit.of(25), 0) {
                match bands.last_mut() {
                    // Parts of an avatar can have the pane's own tone.
                    Some(last) if band.end - last.start <= self.unit.of(112) => last.end = band.end,
                    _ => bands.push(band),
                }
            }
            for band in bands {
                let (cut_above, cut_below) = (band.start <= gutter.top + 1, band.end >= gutter.bottom - 1);
                if band.len() as i32 >= self.unit.of(50) || cut_above || cut_below {
                    let top = if cut_above { band.start.min(band.end - size) } else { band.start };
                    avatars.push((side, gutter.with_rows(top, top + size)));
                }
            }
        }
        avatars.sort_by_key(|(_, rect)| rect.top);
        avatars
    }
}
