//! How far the message pane has moved between two readings of it.

use super::screen::{Item, Position, Screen};
use crate::domain::text::same_reading;
use crate::system::geometry::Rect;

/// How far a position may be off between two readings.
pub const SLACK_PIXELS: i32 = 3;
/// How far a scroll may be off from the distance expected.
const SCROLL_SLACK_PIXELS: i32 = 9;
/// A mark this near the pane's edge may be cut, so it is not missed.
const EDGE_PIXELS: i32 = 6;
/// Two pages fit if they lack at most one in this many of the marks that they share.
const MARKS_PER_MISS: usize = 4;
/// A misread line is a miss on each of the two pages.
const MISSES_PER_MISREADING: usize = 2;
/// Fewer shared marks than this can be a message that was said twice.
const TELLING_MARKS: usize = 3;

/// Something that can be recognised on the next page.
struct Landmark {
    what: String,
    x: i32,
    top: i32,
    bottom: i32,
}

impl Landmark {
    fn is_like(&self, other: &Self) -> bool {
        (self.x - other.x).abs() <= SLACK_PIXELS && same_reading(&self.what, &other.what)
    }
}

#[derive(Clone, Copy)]
struct Fit {
    distance: i32,
    misses: usize,
    matches: usize,
}

impl Fit {
    /// A further fit shares less, so it may merely leave out a misread line.
    fn beats(&self, other: &Self) -> bool {
        self.misses + if self.distance < other.distance { 0 } else { MISSES_PER_MISREADING } < other.misses
    }
}

#[derive(Default)]
pub struct Page {
    /// The rows that no pill or bar reaches into.
    pub pane: Rect,
    marks: Vec<Landmark>,
    /// Where each message ends, for pages that share no line.
    feet: Vec<Landmark>,
    /// The messages that run on past the top, and past the bottom.
    cut_above: Option<Rect>,
    cut_below: Option<Rect>,
}

#[derive(Clone, Copy)]
pub struct Shift {
    pub distance: i32,
    pub basis: Basis,
    pub is_as_expected: bool,
    /// The pages alone prove it, even if a new message has moved the pane meanwhile.
    pub is_certain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Measured,
    /// The pane repeats itself, so this holds only if the scroll did not stop short at the top.
    Repeating,
    /// The pages share only a blank part of one tall message, where no line needs placing.
    Blank,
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
        let messages = || screen.messages.iter().filter(|item| item.side != Position::System);
        let foot = |item: &Item| mark("", item.rect.left, item.rect.with_rows(item.rect.bottom, item.rect.bottom));
        Self {
            pane: clear_rows(screen),
            marks,
            feet: messages().filter(|item| !item.clipped.bottom).map(foot).collect(),
            cut_above: messages().rfind(|item| item.clipped.top).map(|item| item.rect),
            cut_below: messages().find(|item| item.clipped.bottom).map(|item| item.rect),
        }
    }

    pub fn is_cut_above(&self) -> bool {
        self.cut_above.is_some()
    }

    /// One bubble or picture fills it, and shows no line.
    pub fn is_blank(&self) -> bool {
        self.marks.is_empty() && self.cut_above.is_some() && self.cut_above == self.cut_below
    }

    /// Whether both show the same place.
    pub fn lies_as(&self, other: &Self) -> bool {
        self.misses(other, 0).is_some() && other.misses(self, 0).is_some()
    }

    /// `None` unless the two pages fit together in one best way. `expected` is how far the wheel was
    /// turned, if the length of a notch is known.
    pub fn shift_to(&self, older: &Self, expected: Option<i32>) -> Option<Shift> {
        let by_marks = self.fits(older);
        let mut fits = by_marks.clone();
        if fits.is_empty() {
            let cut = self.cut_above?;
            let foot = self.feet.iter().filter(|foot| foot.bottom == cut.bottom);
            fits = self.fits_by(foot, &older.feet, older);
            // One foot is like another, so the far edges would always fit.
            fits.retain(|fit| fit.distance <= self.furthest(expected));
        }
        if fits.is_empty() {
            let distance = expected.unwrap_or(self.furthest(None));
            let shift = Shift { distance, basis: Basis::Blank, is_as_expected: true, is_certain: true };
            return self.shares_only_a_blank_with(older, distance).then_some(shift);
        }
        if fits.len() > 1 {
            // One repeated line, such as a signature, makes the far edges fit.
            fits.retain(|fit| fit.distance <= self.furthest(expected));
            fits = fits.iter().filter(|fit| !fits.iter().any(|other| other.beats(fit))).copied().collect();
        }
        let (&Fit { distance, matches, .. }, assumed) = (fits.last()?, fits.len() > 1);
        let in_full = expected.is_some_and(|expected| (distance - expected).abs() <= SCROLL_SLACK_PIXELS);
        if !in_full && expected.is_some_and(|expected| self.may_have_passed_a_picture(older, distance, expected)) {
            return None;
        }
        let basis = if assumed { Basis::Repeating } else { Basis::Measured };
        // A new message pushes the pane the other way, so it may have gone less far, nowhere, or backwards.
        let nearer = by_marks.into_iter().filter(|fit| fit.distance < distance);
        let mut rivals = nearer.chain(self.fit_at(older, 0)).chain(older.fits(self));
        let is_certain = (in_full || matches >= TELLING_MARKS) && rivals.all(|rival| rival.matches * 2 < matches);
        (in_full || !assumed).then_some(Shift { distance, basis, is_as_expected: in_full, is_certain })
    }

    /// After a long scroll no picture need be whole on both pages, and then each fits its neighbour at less.
    fn may_have_passed_a_picture(&self, older: &Self, distance: i32, expected: i32) -> bool {
        let shares_words = |mark: &Landmark| !mark.what.is_empty() && mark.bottom + distance <= older.pane.bottom;
        expected > distance.max(self.pane.height() / 4)
            && !self.marks.iter().any(shares_words)
            && self.misses(older, expected) == Some(0)
            && older.misses(self, -expected) == Some(0)
    }

    fn shares_only_a_blank_with(&self, older: &Self, distance: i32) -> bool {
        let Some((lower, upper)) = self.cut_above.zip(older.cut_below) else { return false };
        let is_one =
            (lower.left - upper.left).abs() <= SLACK_PIXELS && (lower.right - upper.right).abs() <= SLACK_PIXELS;
        is_one && self.misses(older, distance) == Some(0) && older.misses(self, -distance) == Some(0)
    }

    /// Whether the pane would look just the same after such a scroll, as inside a run of identical messages.
    pub fn could_hide(&self, expected: Option<i32>) -> bool {
        let is_that_far = |distance: i32| {
            expected.map_or(distance <= self.furthest(None), |far| (distance - far).abs() <= SLACK_PIXELS)
        };
        self.fits(self).iter().any(|fit| fit.misses == 0 && is_that_far(fit.distance))
    }

    /// A scroll can fall short but not overshoot. With nothing expected yet it is a single notch, which is
    /// never half a pane.
    fn furthest(&self, expected: Option<i32>) -> i32 {
        expected.map_or(self.pane.height() / 2, |expected| expected + SCROLL_SLACK_PIXELS)
    }

    /// Every way in which `older` could lie above this page, the nearest first.
    fn fits(&self, older: &Self) -> Vec<Fit> {
        self.fits_by(self.marks.iter(), &older.marks, older)
    }

    fn fits_by<'a>(&self, own: impl Iterator<Item = &'a Landmark>, theirs: &[Landmark], older: &Self) -> Vec<Fit> {
        let mut distances: Vec<i32> =
            own.flat_map(|old| theirs.iter().filter(|new| old.is_like(new)).map(|new| new.top - old.top)).collect();
        distances.sort_unstable();
        distances.dedup_by(|later, earlier| *later - *earlier <= SLACK_PIXELS);
        distances.into_iter().filter(|distance| *distance > 0).filter_map(|far| self.fit_at(older, far)).collect()
    }

    fn fit_at(&self, older: &Self, distance: i32) -> Option<Fit> {
        let missed = self.misses(older, distance)?;
        let matches = self.shared(older, distance).count() - missed;
        Some(Fit { distance, misses: missed + older.misses(self, -distance)?, matches })
    }

    /// This page's marks that `other` should show too.
    fn shared(&self, other: &Self, distance: i32) -> impl Iterator<Item = &Landmark> + Clone {
        let inside = other.pane.inset(0, EDGE_PIXELS);
        self.marks
            .iter()
            .filter(move |mark| mark.top + distance >= inside.top && mark.bottom + distance <= inside.bottom)
    }

    /// How many of this page's marks `other` lacks in the part that they share, or `None` if too many.
    fn misses(&self, other: &Self, distance: i32) -> Option<usize> {
        let is_missed = |mark: &&Landmark| {
            !other.marks.iter().any(|seen| (seen.top - mark.top - distance).abs() <= SLACK_PIXELS && mark.is_like(seen))
        };
        let shared = self.shared(other, distance);
        Some(shared.clone().filter(is_missed).count()).filter(|missed| missed * MARKS_PER_MISS <= shared.count())
    }
}

fn clear_rows(screen: &Screen) -> Rect {
    let pane = screen.places.messages.unwrap_or_default();
    screen.overlays.iter().map(|overlay| overlay.rect).fold(pane, |clear, rect| {
        match rect.centre().y < pane.centre().y {
            true => clear.with_rows(clear.top.max(rect.bottom), clear.bottom),
            false => clear.with_rows(clear.top, clear.bottom.min(rect.top)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line every 50 pixels, one for each letter.
    fn page(lines: &str, offset: i32) -> Page {
        let mark = |(row, letter): (i32, char)| {
            let top = offset + row * 50;
            Landmark { what: letter.to_string(), x: 0, top, bottom: top + 14 }
        };
        Page {
            pane: Rect::sized(0, 0, 600, 510),
            marks: (0..).zip(lines.chars()).map(mark).collect(),
            ..Page::default()
        }
    }

    fn shift(old: &str, older: &str, expected: Option<i32>) -> Option<(i32, bool)> {
        page(old, 10)
            .shift_to(&page(older, 30), expected)
            .map(|shift| (shift.distance, shift.basis == Basis::Repeating))
    }

    #[test]
    fn a_scroll_that_the_top_cut_short_is_measured() {
        assert_eq!(shift("sabcdefghs", "xsabcdefgh", Some(240)), Some((70, false)));
        assert_eq!(shift("sbcdefghij", "xsbcdefghs", Some(240)), Some((70, false)));
    }

    #[test]
    fn in_an_identical_run_a_shift_is_only_assumed() {
        assert_eq!(shift("aaaaaaaaaa", "aaaaaaaaaa", Some(120)), Some((120, true)));
        assert_eq!(shift("aaaaaaaaaa", "aaaaaaaaaa", Some(140)), None);
        assert_eq!(shift("aaaaaaaaaa", "aaaaaaaaaa", None), None);
    }

    #[test]
    fn a_misread_line_does_not_pick_the_fit_that_leaves_it_out() {
        assert_eq!(shift("aaaaaaaaaa", "aaaxaaaaaa", None), None);
    }

    #[test]
    fn a_shift_is_certain_only_if_no_nearer_one_fits_about_as_well() {
        let is_certain = |old, older, expected| page(old, 10).shift_to(&page(older, 30), expected).unwrap().is_certain;
        assert!(is_certain("sabcdefghs", "xsabcdefgh", None));
        assert!(!is_certain("aaaaaaaaaa", "aaaaaaaaaa", Some(120)));
        // The pane went backwards, and one message stands at both ends of it.
        assert!(!is_certain("abcdefghij", "bcdefghija", None));
    }

    #[test]
    fn only_a_scroll_by_whole_repeats_can_hide() {
        let hides = |lines, expected| page(lines, 10).could_hide(expected);
        assert!(hides("ababababab", Some(200)) && hides("ababababab", None));
        assert!(!hides("ababababab", Some(150)) && !hides("xbabababab", None));
    }
}
