//! How far the message pane has moved between two readings of it.

use crate::domain::text::same_reading;
use crate::screen::Screen;
use crate::system::geometry::Rect;

/// How far a position may be off between two readings.
pub const SLACK: i32 = 3;

/// Something that can be recognised on the next page.
struct Landmark {
    what: String,
    x: i32,
    top: i32,
    bottom: i32,
}

impl Landmark {
    fn is_like(&self, other: &Self) -> bool {
        (self.x - other.x).abs() <= SLACK && same_reading(&self.what, &other.what)
    }
}

pub struct Page {
    pub pane: Rect,
    marks: Vec<Landmark>,
}

#[derive(Clone, Copy)]
pub struct Shift {
    pub distance: i32,
    /// The pane repeats itself, so this holds only if the scroll did not stop short at the top.
    pub assumed: bool,
}

impl Page {
    pub fn of(screen: &Screen) -> Self {
        let mark =
            |what: &str, x, rect: Rect| Landmark { what: what.to_owned(), x, top: rect.top, bottom: rect.bottom };
        let mut marks = Vec::new();
        for item in &screen.messages {
            marks.extend(item.lines.iter().map(|line| mark(&line.text, line.rect.left, line.rect)));
            if item.lines.is_empty() && !item.clipped.any() {
                marks.push(mark("", item.rect.centre().x, item.rect));
            }
        }
        Self { pane: screen.places.messages.unwrap_or_default(), marks }
    }

    /// `None` unless the two pages fit together in one best way. `expected` is how far the wheel was
    /// turned, if the length of a notch is known.
    pub fn shift_to(&self, older: &Self, expected: Option<i32>) -> Option<Shift> {
        let mut distances: Vec<i32> = self
            .marks
            .iter()
            .flat_map(|old| older.marks.iter().filter(|new| old.is_like(new)).map(|new| new.top - old.top))
            .collect();
        distances.sort_unstable();
        distances.dedup_by(|later, earlier| *later - *earlier <= SLACK);
        let with_misses = |distance| Some((distance, self.misses(older, distance)? + older.misses(self, -distance)?));
        let mut fits: Vec<(i32, usize)> =
            distances.into_iter().filter(|distance| *distance > 0).filter_map(with_misses).collect();
        if fits.len() > 1 {
            // One repeated line, such as a signature, makes the far edges fit. A scroll can fall short but
            // not overshoot, and with nothing expected yet it is a single notch, which is never half a pane.
            let furthest = expected.map_or(self.pane.height() / 2, |expected| expected + SLACK * 3);
            fits.retain(|(distance, _)| *distance <= furthest);
            let fewest = fits.iter().map(|(_, misses)| *misses).min()?;
            fits.retain(|(_, misses)| *misses == fewest);
        }
        let (distance, assumed) = (fits.last()?.0, fits.len() > 1);
        let in_full = expected.is_some_and(|expected| (distance - expected).abs() <= SLACK * 3);
        (in_full || !assumed).then_some(Shift { distance, assumed })
    }

    /// How many of this page's marks `other` lacks in the part that they share, or `None` if too many.
    fn misses(&self, other: &Self, distance: i32) -> Option<usize> {
        let inside = self.pane.inset(0, SLACK * 2);
        let is_shared = |mark: &&Landmark| mark.top + distance >= inside.top && mark.bottom + distance <= inside.bottom;
        let is_missed = |mark: &&Landmark| {
            !other.marks.iter().any(|seen| (seen.top - mark.top - distance).abs() <= SLACK && mark.is_like(seen))
        };
        let shared = self.marks.iter().filter(is_shared);
        Some(shared.clone().filter(is_missed).count()).filter(|missed| missed * 4 <= shared.count())
    }
}
