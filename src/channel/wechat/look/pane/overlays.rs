//! What floats over the messages: bars, menus and tooltips. Each is a flat surface that does not
//! hang on an avatar.

use super::gutters::Gutters;
use super::surface::Surface;
use crate::channel::wechat::look::colours::STRONG;
use crate::channel::window::screen::{Overlay, OverlayKind, Position};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::{Blob, Mask};
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};

/// The surfaces of a tangle are looked for among this many of its commonest tones.
const MOST_TONES: usize = 4;

/// One connected surface of one tone.
pub struct Flat {
    pub blob: Blob,
    pub fill: Tone,
}

/// The parts of shapes that are no plain message.
#[derive(Default)]
pub struct Untangled {
    pub overlays: Vec<Overlay>,
    /// Bubbles that touch something else.
    pub bubbles: Vec<Rect>,
}

pub struct Untangler<'a> {
    pub planes: &'a Planes<'a>,
    pub area: Rect,
    pub ground: Tone,
    pub gutters: Gutters,
}

impl Untangler<'_> {
    pub fn untangle(&self, solid: &Mask, shapes: &[Blob]) -> Untangled {
        let (unit, mut found) = (self.gutters.unit, Untangled::default());
        // But for a tail and round corners.
        let is_rectangle = |shape: &Blob| {
            solid.core(shape.rect).is_some_and(|core| {
                shape.rect.height() - core.height() <= 2
                    && shape.rect.width() - core.width() <= unit.of(22)
                    && core.area() - solid.count(core) <= unit.of(30).pow(2)
            })
        };
        let is_plain = |shape: &Blob| {
            is_rectangle(shape) && self.hangs_on_a_gutter(shape.rect) && !self.reaches_the_right_edge(shape.rect)
        };
        for shape in shapes.iter().filter(|shape| shape.rect.width() > unit.of(130) && !is_plain(shape)) {
            let flats = self.flats(shape.rect);
            let (bubbles, others): (Vec<_>, Vec<_>) =
                flats.iter().map(|flat| (flat, self.bubble(flat))).partition(|(_, body)| body.is_some());
            for flat in others.iter().map(|(flat, _)| *flat).filter(|flat| flat.fill.is_neutral()) {
                let rect = flat.blob.rect;
                // A sticker can hold a sign with a word or two on it.
                let in_a_picture = bubbles.is_empty() && rect.area() * 2 < shape.rect.area();
                let kind = match self.text_rows(flat) {
                    _ if found.overlays.iter().any(|known| known.rect.overlaps(rect)) => continue,
                    _ if bubbles.iter().any(|(bubble, _)| rect.intersect(bubble.blob.rect) == bubble.blob.rect) => {
                        continue;
                    }
                    _ if self.is_bar(rect) => OverlayKind::Bar,
                    1.. if !is_rectangle(shape) && self.is_outlined(flat) => OverlayKind::Menu,
                    _ if shape.density() > 0.9 && (in_a_picture || self.hangs_on_a_gutter(rect)) => continue,
                    3.. => OverlayKind::Menu,
                    1.. if !in_a_picture && !self.hangs_on_a_gutter(rect) => OverlayKind::Menu,
                    _ => continue,
                };
                found.overlays.push(Overlay { kind, rect });
            }
            for body in bubbles.into_iter().filter_map(|(_, body)| body) {
                // Two near tones can find one bubble twice, or a part of it.
                found.bubbles.retain(|known| !known.overlaps(body) || known.area() > body.area());
                found.bubbles.extend(Some(body).filter(|_| !found.bubbles.iter().any(|known| known.overlaps(body))));
            }
        }
        found
    }

    fn hangs_on_a_gutter(&self, rect: Rect) -> bool {
        let unit = self.gutters.unit;
        let near = |side| (unit.of(5)..=unit.of(70)).contains(&self.gutters.distance(side, rect));
        let inside = |side| self.gutters.distance(side, rect) > 0;
        near(Position::In) && inside(Position::Out) || near(Position::Out) && inside(Position::In)
    }

    /// Further than any message goes that has an avatar beside it.
    pub fn reaches_the_right_edge(&self, rect: Rect) -> bool {
        self.area.right - rect.right < self.gutters.unit.of(150)
    }

    /// A tooltip has a faint line around it, as no message has.
    fn is_outlined(&self, flat: &Flat) -> bool {
        let (rect, corner) = (flat.blob.rect, self.gutters.unit.of(25));
        let is_line = |tone: Tone| {
            tone.is_neutral()
                && [flat.fill, self.ground].iter().all(|other| (8..=70).contains(&tone.luma.abs_diff(other.luma)))
        };
        let line = self.planes.mask(rect.inset(-2, -2), is_line);
        let (across, down) = (rect.inset(corner, 0), rect.inset(0, corner));
        let sides = [
            across.with_rows(rect.top - 2, rect.top),
            across.with_rows(rect.bottom, rect.bottom + 2),
            down.with_columns(rect.left - 2, rect.left),
            down.with_columns(rect.right, rect.right + 2),
        ];
        sides.iter().all(|side| line.share(*side) > 0.4)
    }

    fn is_bar(&self, rect: Rect) -> bool {
        let unit = self.gutters.unit;
        rect.left - self.area.left < unit.0 && self.reaches_the_right_edge(rect) && rect.height() < unit.of(250)
    }

    pub fn flats(&self, shape: Rect) -> Vec<Flat> {
        let (unit, mut fills, mut flats) = (self.gutters.unit, Vec::<Tone>::new(), Vec::new());
        let tolerance = |fill: Tone| if fill.is_neutral() { self.planes.noise() } else { 18 };
        // Wide enough for a tail. What reaches its edge belongs to a neighbour.
        let around = shape.inset(-unit.of(25), -3);
        for _ in 0..MOST_TONES {
            let is_new = |tone| fills.iter().all(|fill| differs(tone, *fill, tolerance(*fill)));
            let Some(fill) = self.planes.commonest(shape, is_new) else { break };
            fills.push(fill);
            let blobs = self
                .planes
                .mask(around.intersect(self.area), |tone| !differs(tone, fill, tolerance(fill)))
                .opened(2)
                .blobs();
            // A menu can have the pane's own tone, and then only its outline encloses it.
            let is_pane = |rect: Rect| {
                !differs(fill, self.ground, self.planes.noise()) && shape.inset(1, 1).intersect(rect) != rect
            };
            let is_surface = |blob: &Blob| {
                let large = blob.rect.width() >= unit.of(70) && blob.rect.height() >= unit.of(45);
                large
                    && blob.density() > 0.3
                    && around.inset(1, 1).intersect(blob.rect) == blob.rect
                    && !is_pane(blob.rect)
            };
            flats.extend(blobs.into_iter().filter(is_surface).map(|blob| Flat { blob, fill }));
        }
        flats
    }

    /// The body of a surface whose tail points at the nearer avatars.
    fn bubble(&self, flat: &Flat) -> Option<Rect> {
        let unit = self.gutters.unit;
        // Only the top is looked at, since the rest may be covered.
        let rect = flat.blob.rect;
        let head = rect.with_rows(rect.top, rect.bottom.min(rect.top + unit.of(110)));
        let find = |block| Surface::with_fill(self.planes, block, flat.fill, self.ground, unit, &[]);
        let surface = find(rect).filter(|whole| whole.tail.is_some()).or_else(|| find(head))?;
        // Where the pane's edge cuts through a dense line, little of the surface shows.
        let top = if surface.body.top - self.area.top <= unit.font() { self.area.top } else { surface.body.top };
        let bottom = if self.area.bottom - rect.bottom <= unit.font() { self.area.bottom } else { rect.bottom };
        let body = surface.body.with_rows(top, bottom);
        (0..=unit.of(75)).contains(&self.gutters.distance(surface.tail?, body)).then_some(body)
    }

    /// How many lines of text in the client's own size and strength a whole, rectangular surface holds.
    fn text_rows(&self, flat: &Flat) -> usize {
        let (unit, rect) = (self.gutters.unit, flat.blob.rect);
        let (other, rim) = (self.planes.apart_from(rect, flat.fill, 12), rect.inset(unit.of(3), unit.of(12)));
        let sides = [rim.with_columns(rim.left, rim.left + 2), rim.with_columns(rim.right - 2, rim.right)];
        if sides.iter().any(|side| other.share(*side) > 0.1) || rect.top <= self.area.top + 1 {
            return 0;
        }
        let inner = rect.inset(unit.of(8), unit.of(5));
        let ink = Ink::with_contrast(self.planes, inner, flat.fill, 60);
        let is_text = |line: &Rect| {
            (unit.of(20)..=unit.of(55)).contains(&line.height())
                && line.width() > line.height()
                && ink.strength(*line) >= STRONG
        };
        ink.lines(unit.font()).into_iter().filter(is_text).count()
    }
}
