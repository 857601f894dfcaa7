//! Finds the avatars beside messages. Their size is the unit for everything else in the pane,
//! since it grows with both the display's scale and the text size.

use super::mask::Mask;
use super::model::Position;
use super::planes::Planes;
use crate::system::geometry::Rect;

/// An avatar's height, to measure other things by.
#[derive(Debug, Clone, Copy)]
pub struct Unit(pub i32);

impl Unit {
    /// So many hundredths of an avatar, in pixels.
    pub fn of(self, hundredths: i32) -> i32 {
        (self.0 * hundredths + 50) / 100
    }

    /// The height of a Chinese character in a message.
    pub fn font(self) -> i32 {
        self.of(38).max(4)
    }

    /// The same in times, notices and names.
    pub fn small_font(self) -> i32 {
        self.of(33).max(4)
    }
}

/// The two columns in which avatars stand.
#[derive(Debug, Clone, Copy)]
pub struct Gutters {
    pub unit: Unit,
    pub left: Rect,
    pub right: Rect,
    /// The side on which no whole avatar was seen, so that its gutter only mirrors the other.
    mirrored: Option<Position>,
}

impl Gutters {
    /// `guess` serves when no whole avatar is in view.
    pub fn find(ink: &Mask, area: Rect, guess: Unit) -> Self {
        let margins = |rect: Rect| (rect.left - area.left, area.right - rect.right);
        let mut squares: Vec<Rect> =
            ink.clone().opened(13).blobs().into_iter().filter(|blob| blob.is_square()).map(|blob| blob.rect).collect();
        squares.retain(|rect| {
            let (left, right) = margins(*rect);
            (20..=160).contains(&rect.width()) && left.min(right) * 10 < rect.width() * 11
        });
        // A square picture or bubble can pass for a large avatar, but it stands further in.
        let outermost =
            squares.iter().map(|rect| margins(*rect)).map(|(left, right)| left.min(right)).min().unwrap_or(0);
        squares.retain(|rect| margins(*rect).0.min(margins(*rect).1) < outermost * 2 + 20);
        let unit = median(squares.iter().map(|rect| rect.width().min(rect.height()))).map_or(guess, Unit);
        let near = |margin: &i32| *margin < unit.of(120);
        let left = median(squares.iter().map(|rect| margins(*rect).0).filter(near));
        let right = median(squares.iter().map(|rect| margins(*rect).1).filter(near));
        let mirrored = match (left, right) {
            (None, Some(_)) => Some(Position::In),
            (Some(_), None) => Some(Position::Out),
            _ => None,
        };
        let (left, right) = (left.or(right).unwrap_or(unit.of(58)), right.or(left).unwrap_or(unit.of(58)));
        Self {
            unit,
            mirrored,
            left: Rect::sized(area.left + left, area.top, unit.0, area.height()),
            right: Rect::sized(area.right - right - unit.0, area.top, unit.0, area.height()),
        }
    }

    /// Gives up a mirrored gutter that messages run through, as in a pane cut short on that side.
    pub fn checked(mut self, solid: &Mask, area: Rect) -> Self {
        let (inside, outside) = (self.unit.of(15), self.unit.of(45));
        let (gutter, seam, edge) = match self.mirrored {
            Some(Position::In) => (&mut self.left, (-inside, outside), area.left),
            Some(Position::Out) => (&mut self.right, (-self.unit.0 - outside, inside - self.unit.0), area.right),
            _ => return self,
        };
        let seam = gutter.with_columns(gutter.right + seam.0, gutter.right + seam.1);
        if solid.row_counts(seam).bands(seam.width(), 0).iter().any(|rows| rows.len() as i32 > self.unit.of(60)) {
            *gutter = gutter.with_columns(edge, edge);
        }
        self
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

    /// Floating pills such as "jump to latest": one flat surface that lies across the right gutter.
    pub fn pills(self, planes: &Planes, solid: &Mask) -> Vec<Rect> {
        let middle = self.right.centre().x;
        let mut pills: Vec<Rect> = solid.blobs().into_iter().map(|blob| blob.rect).collect();
        pills.retain(|rect| {
            let across =
                rect.right > middle && rect.left < self.right.left - self.unit.0 && rect.height() <= self.unit.of(150);
            across && {
                let (outer, inner) =
                    (planes.ground(rect.intersect(self.right)), planes.ground(rect.intersect(self.between())));
                let gap = rect.with_columns(self.right.left - self.unit.of(20), self.right.left);
                outer.is_neutral() && outer.luma.abs_diff(inner.luma) <= 4 && solid.share(gap) > 0.7
            }
        });
        pills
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

/// The lower one, when there are two.
pub fn median(values: impl Iterator<Item = i32>) -> Option<i32> {
    let mut values: Vec<i32> = values.collect();
    values.sort_unstable();
    values.get(values.len().checked_sub(1)? / 2).copied()
}
