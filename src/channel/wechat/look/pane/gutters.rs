//! Finds the avatars beside messages. Their size is the unit for everything else in the pane.

use std::ops::Range;

use crate::channel::wechat::look::measures::{AvatarPercent, FURTHEST_MESSAGE, MESSAGE_GAP, Unit};
use crate::channel::window::screen::Position;
use crate::system::geometry::Rect;
use crate::vision::mask::{Blob, Mask};
use crate::vision::median::median;
use crate::vision::units::{Pixels, Ratio, Share};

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
        const THICKEST_STROKE: Pixels = 13;
        const SMALLEST_AVATAR: Pixels = 20;
        const LARGEST_AVATAR: Pixels = 160;
        const LARGEST_PER_GUESS: AvatarPercent = AvatarPercent(220);
        const WIDEST_MARGIN_PER_SIZE: Ratio = Ratio(11, 10);
        const FURTHEST_PER_OUTERMOST: Ratio = Ratio(2, 1);
        const MARGIN_SLACK: Pixels = 20;
        const USUAL_AVATAR: Pixels = 40;
        const WIDEST_MARGIN: AvatarPercent = AvatarPercent(120);
        const USUAL_MARGIN: AvatarPercent = AvatarPercent(58);

        let margins = |rect: Rect| (rect.left - area.left, area.right - rect.right);
        let mut squares: Vec<Rect> = ink
            .clone()
            .opened(THICKEST_STROKE)
            .blobs()
            .into_iter()
            .filter(|blob| blob.is_square())
            .map(|blob| blob.rect)
            .collect();
        squares.retain(|rect| {
            let (left, right) = margins(*rect);
            let sizes =
                SMALLEST_AVATAR..=guess.map_or(LARGEST_AVATAR, |guess| guess.of(LARGEST_PER_GUESS).min(LARGEST_AVATAR));
            // Where a chat has no avatars, a bubble of one character stands in their place.
            sizes.contains(&rect.width())
                && Ratio(left.min(right), rect.width()) < WIDEST_MARGIN_PER_SIZE
                && !is_bubble(*rect)
        });
        // A square picture or bubble can pass for a large avatar, but it stands further in.
        let outermost =
            squares.iter().map(|rect| margins(*rect)).map(|(left, right)| left.min(right)).min().unwrap_or(0);
        squares.retain(|rect| {
            margins(*rect).0.min(margins(*rect).1) < FURTHEST_PER_OUTERMOST.of(outermost) + MARGIN_SLACK
        });
        let unit = median(squares.iter().map(|rect| rect.width().min(rect.height())))
            .map(Unit)
            .or(guess)
            .unwrap_or(Unit(USUAL_AVATAR));
        let near = |margin: &i32| *margin < unit.of(WIDEST_MARGIN);
        let left = median(squares.iter().map(|rect| margins(*rect).0).filter(near));
        let right = median(squares.iter().map(|rect| margins(*rect).1).filter(near));
        let measured = [left.is_some(), right.is_some()];
        let (left, right) =
            (left.or(right).unwrap_or(unit.of(USUAL_MARGIN)), right.or(left).unwrap_or(unit.of(USUAL_MARGIN)));
        Self {
            unit,
            measured,
            left: Rect::sized(area.left + left, area.top, unit.0, area.height()),
            right: Rect::sized(area.right - right - unit.0, area.top, unit.0, area.height()),
        }
    }

    /// Gives up a guessed gutter that messages run through: the chat has no avatars, or the pane is cut short.
    pub fn checked(mut self, shapes: &[Blob], area: Rect, tail: impl Fn(Rect) -> Option<Position>) -> Self {
        const MOST_OUT_OF_PLACE: AvatarPercent = AvatarPercent(35);
        const LARGER_THAN_AN_AVATAR: AvatarPercent = AvatarPercent(150);
        const LEAST_INTRUSION: AvatarPercent = AvatarPercent(10);
        const SOLID_MESSAGE: Share = 0.85;

        let (unit, guessed) = (self.unit, self);
        for (side, other, measured) in
            [(Position::In, Position::Out, self.measured[0]), (Position::Out, Position::In, self.measured[1])]
        {
            let is_a_message = |shape: &&Blob| {
                let (rect, depth) = (shape.rect, -guessed.distance(side, shape.rect));
                let in_an_avatars_place = guessed.measured == [false; 2]
                    && (depth - unit.0).abs() <= unit.of(MOST_OUT_OF_PLACE)
                    && rect.width().min(rect.height()) > unit.of(LARGER_THAN_AN_AVATAR);
                let from_the_other_side = (0..=unit.of(FURTHEST_MESSAGE)).contains(&guessed.distance(other, rect));
                depth > unit.of(LEAST_INTRUSION)
                    && shape.density() > SOLID_MESSAGE
                    && (in_an_avatars_place || from_the_other_side || tail(rect) == Some(side))
            };
            let Some(message) = shapes.iter().filter(|_| !measured).find(is_a_message) else { continue };
            let (gutter, edge) = match side {
                Position::Out => (&mut self.right, (message.rect.right + unit.of(MESSAGE_GAP)).min(area.right)),
                _ => (&mut self.left, (message.rect.left - unit.of(MESSAGE_GAP)).max(area.left)),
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
        const CLEARANCE: AvatarPercent = AvatarPercent(10);
        let clearance = self.unit.of(CLEARANCE);
        self.left.with_columns(self.left.right + clearance, self.right.left - clearance)
    }

    /// How far `rect` lies from the avatars of `side`.
    pub fn distance(self, side: Position, rect: Rect) -> i32 {
        if side == Position::Out { self.right.left - rect.right } else { rect.left - self.left.right }
    }

    /// Each avatar from the top down. One cut by the pane's edge keeps its whole size.
    pub fn avatars(self, solid: &Mask) -> Vec<(Position, Rect)> {
        const LEAST_FILLED_WIDTH: AvatarPercent = AvatarPercent(25);
        const TALLEST_AVATAR: AvatarPercent = AvatarPercent(112);
        const LOWEST_AVATAR: AvatarPercent = AvatarPercent(50);

        let size = self.unit.0;
        let mut avatars = Vec::new();
        for (side, gutter) in [(Position::In, self.left), (Position::Out, self.right)] {
            let mut bands: Vec<Range<i32>> = Vec::new();
            for band in solid.row_counts(gutter).bands(self.unit.of(LEAST_FILLED_WIDTH), 0) {
                match bands.last_mut() {
                    // Parts of an avatar can have the pane's own tone.
                    Some(last) if band.end - last.start <= self.unit.of(TALLEST_AVATAR) => last.end = band.end,
                    _ => bands.push(band),
                }
            }
            for band in bands {
                let (cut_above, cut_below) = (band.start <= gutter.top + 1, band.end >= gutter.bottom - 1);
                if band.len() as i32 >= self.unit.of(LOWEST_AVATAR) || cut_above || cut_below {
                    let top = if cut_above { band.start.min(band.end - size) } else { band.start };
                    avatars.push((side, gutter.with_rows(top, top + size)));
                }
            }
        }
        avatars.sort_by_key(|(_, rect)| rect.top);
        avatars
    }
}
