//! What floats over the messages: bars, menus and tooltips. Each is a flat surface that does not
//! hang on an avatar.

use std::ops::RangeInclusive;

use super::gutters::Gutters;
use super::surface::Surface;
use crate::channel::wechat::look::colours::{CLEAR_CONTRAST, COLOURED_FILL_TOLERANCE, STRONG_INK};
use crate::channel::wechat::look::measures::{
    AvatarPercent, FURTHEST_BODY, FURTHEST_MESSAGE, NARROWEST_OVERLAY, TAIL_ZONE,
};
use crate::channel::window::screen::{Overlay, OverlayKind, Position};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::{Blob, Mask};
use crate::vision::planes::Planes;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, MAJORITY, Pixels, Ratio, SOFT_EDGE, Share};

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
        const WIDEST_TAIL: AvatarPercent = AvatarPercent(22);
        const SIDE_OF_MISSING_CORNERS: AvatarPercent = AvatarPercent(30);
        const SOLID_SHAPE: Share = 0.9;
        const ROWS_OF_A_SURE_MENU: usize = 3;

        let (unit, mut found) = (self.gutters.unit, Untangled::default());
        // But for a tail and round corners.
        let is_rectangle = |shape: &Blob| {
            solid.core(shape.rect).is_some_and(|core| {
                shape.rect.height() - core.height() <= SOFT_EDGE
                    && shape.rect.width() - core.width() <= unit.of(WIDEST_TAIL)
                    && core.area() - solid.count(core) <= unit.of(SIDE_OF_MISSING_CORNERS).pow(2)
            })
        };
        let is_plain = |shape: &Blob| {
            is_rectangle(shape) && self.hangs_on_a_gutter(shape.rect) && !self.reaches_the_right_edge(shape.rect)
        };
        for shape in shapes.iter().filter(|shape| shape.rect.width() > unit.of(NARROWEST_OVERLAY) && !is_plain(shape)) {
            let flats = self.flats(shape.rect);
            let (bubbles, others): (Vec<_>, Vec<_>) =
                flats.iter().map(|flat| (flat, self.bubble(flat))).partition(|(_, body)| body.is_some());
            for flat in others.iter().map(|(flat, _)| *flat).filter(|flat| flat.fill.is_neutral()) {
                let rect = flat.blob.rect;
                // A sticker can hold a sign with a word or two on it.
                let in_a_picture = bubbles.is_empty() && Ratio(rect.area(), shape.rect.area()) < MAJORITY;
                let kind = match self.text_rows(flat) {
                    _ if found.overlays.iter().any(|known| known.rect.overlaps(rect)) => continue,
                    _ if bubbles.iter().any(|(bubble, _)| rect.intersect(bubble.blob.rect) == bubble.blob.rect) => {
                        continue;
                    }
                    _ if self.is_bar(rect) => OverlayKind::Bar,
                    1.. if !is_rectangle(shape) && self.is_outlined(flat) => OverlayKind::Menu,
                    _ if shape.density() > SOLID_SHAPE && (in_a_picture || self.hangs_on_a_gutter(rect)) => continue,
                    ROWS_OF_A_SURE_MENU.. => OverlayKind::Menu,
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
        const NEAREST_MESSAGE: AvatarPercent = AvatarPercent(5);
        let unit = self.gutters.unit;
        let near =
            |side| (unit.of(NEAREST_MESSAGE)..=unit.of(FURTHEST_MESSAGE)).contains(&self.gutters.distance(side, rect));
        let inside = |side| self.gutters.distance(side, rect) > 0;
        near(Position::In) && inside(Position::Out) || near(Position::Out) && inside(Position::In)
    }

    /// Further than any message goes that has an avatar beside it.
    pub fn reaches_the_right_edge(&self, rect: Rect) -> bool {
        const RIGHT_EDGE_ZONE: AvatarPercent = AvatarPercent(150);
        self.area.right - rect.right < self.gutters.unit.of(RIGHT_EDGE_ZONE)
    }

    /// A tooltip has a faint line around it, as no message has.
    fn is_outlined(&self, flat: &Flat) -> bool {
        const CORNER_RADIUS: AvatarPercent = AvatarPercent(25);
        const OUTLINE_CONTRAST: RangeInclusive<Levels> = 8..=70;
        const OUTLINE_WIDTH: Pixels = 2;
        const LEAST_OUTLINED: Share = 0.4;

        let (rect, corner) = (flat.blob.rect, self.gutters.unit.of(CORNER_RADIUS));
        let is_line = |tone: Tone| {
            tone.is_neutral()
                && [flat.fill, self.ground]
                    .iter()
                    .all(|other| OUTLINE_CONTRAST.contains(&tone.luma.abs_diff(other.luma)))
        };
        let line = self.planes.mask(rect.inset(-OUTLINE_WIDTH, -OUTLINE_WIDTH), is_line);
        let (across, down) = (rect.inset(corner, 0), rect.inset(0, corner));
        let sides = [
            across.with_rows(rect.top - OUTLINE_WIDTH, rect.top),
            across.with_rows(rect.bottom, rect.bottom + OUTLINE_WIDTH),
            down.with_columns(rect.left - OUTLINE_WIDTH, rect.left),
            down.with_columns(rect.right, rect.right + OUTLINE_WIDTH),
        ];
        sides.iter().all(|side| line.share(*side) > LEAST_OUTLINED)
    }

    fn is_bar(&self, rect: Rect) -> bool {
        const TALLEST_BAR: AvatarPercent = AvatarPercent(250);
        let unit = self.gutters.unit;
        rect.left - self.area.left < unit.0 && self.reaches_the_right_edge(rect) && rect.height() < unit.of(TALLEST_BAR)
    }

    pub fn flats(&self, shape: Rect) -> Vec<Flat> {
        const ROOM_FOR_A_TAIL: AvatarPercent = AvatarPercent(25);
        const ROOM_ABOVE_AND_BELOW: Pixels = 3;
        const THINNEST_SURFACE: Pixels = 2;
        const NARROWEST_SURFACE: AvatarPercent = AvatarPercent(70);
        const LOWEST_SURFACE: AvatarPercent = AvatarPercent(45);
        const LEAST_DENSITY: Share = 0.3;

        let (unit, mut fills, mut flats) = (self.gutters.unit, Vec::<Tone>::new(), Vec::new());
        let tolerance = |fill: Tone| if fill.is_neutral() { self.planes.noise() } else { COLOURED_FILL_TOLERANCE };
        // Wide enough for a tail. What reaches its edge belongs to a neighbour.
        let around = shape.inset(-unit.of(ROOM_FOR_A_TAIL), -ROOM_ABOVE_AND_BELOW);
        for _ in 0..MOST_TONES {
            let is_new = |tone| fills.iter().all(|fill| differs(tone, *fill, tolerance(*fill)));
            let Some(fill) = self.planes.commonest(shape, is_new) else { break };
            fills.push(fill);
            let blobs = self
                .planes
                .mask(around.intersect(self.area), |tone| !differs(tone, fill, tolerance(fill)))
                .opened(THINNEST_SURFACE)
                .blobs();
            // A menu can have the pane's own tone, and then only its outline encloses it.
            let is_pane = |rect: Rect| {
                !differs(fill, self.ground, self.planes.noise()) && shape.inset(1, 1).intersect(rect) != rect
            };
            let is_surface = |blob: &Blob| {
                let large =
                    blob.rect.width() >= unit.of(NARROWEST_SURFACE) && blob.rect.height() >= unit.of(LOWEST_SURFACE);
                large
                    && blob.density() > LEAST_DENSITY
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
        let head = rect.with_rows(rect.top, rect.bottom.min(rect.top + unit.of(TAIL_ZONE)));
        let find = |block| Surface::with_fill(self.planes, block, flat.fill, self.ground, unit, &[]);
        let surface = find(rect).filter(|whole| whole.tail.is_some()).or_else(|| find(head))?;
        // Where the pane's edge cuts through a dense line, little of the surface shows.
        let top = if surface.body.top - self.area.top <= unit.font() { self.area.top } else { surface.body.top };
        let bottom = if self.area.bottom - rect.bottom <= unit.font() { self.area.bottom } else { rect.bottom };
        let body = surface.body.with_rows(top, bottom);
        (0..=unit.of(FURTHEST_BODY)).contains(&self.gutters.distance(surface.tail?, body)).then_some(body)
    }

    /// How many lines of text in the client's own size and strength a whole, rectangular surface holds.
    fn text_rows(&self, flat: &Flat) -> usize {
        const RIM_INDENT: AvatarPercent = AvatarPercent(3);
        const RIM_CORNER: AvatarPercent = AvatarPercent(12);
        const RIM_WIDTH: Pixels = 2;
        const MOST_MARKED_RIM: Share = 0.1;
        const SIDE_PADDING: AvatarPercent = AvatarPercent(8);
        const TOP_PADDING: AvatarPercent = AvatarPercent(5);
        const TEXT_CONTRAST: Levels = 60;
        const TEXT_HEIGHTS: RangeInclusive<AvatarPercent> = AvatarPercent(20)..=AvatarPercent(55);

        let (unit, rect) = (self.gutters.unit, flat.blob.rect);
        let (other, rim) = (
            self.planes.apart_from(rect, flat.fill, CLEAR_CONTRAST),
            rect.inset(unit.of(RIM_INDENT), unit.of(RIM_CORNER)),
        );
        let sides =
            [rim.with_columns(rim.left, rim.left + RIM_WIDTH), rim.with_columns(rim.right - RIM_WIDTH, rim.right)];
        if sides.iter().any(|side| other.share(*side) > MOST_MARKED_RIM) || rect.top <= self.area.top + 1 {
            return 0;
        }
        let inner = rect.inset(unit.of(SIDE_PADDING), unit.of(TOP_PADDING));
        let ink = Ink::with_contrast(self.planes, inner, flat.fill, TEXT_CONTRAST);
        let is_text = |line: &Rect| {
            unit.range(TEXT_HEIGHTS).contains(&line.height())
                && line.width() > line.height()
                && ink.strength(*line) >= STRONG_INK
        };
        ink.lines(unit.font()).into_iter().filter(is_text).count()
    }
}
