//! Ink on a surface whose rows differ in shade, as they do when one is selected or lies under the pointer.

use super::style::Paint;
use crate::system::frame::{Colour, channels, colour};
use crate::system::geometry::Rect;
use crate::vision::lines::{Ink, peak};
use crate::vision::mask::Mask;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::tone::{Tone, chroma, luma};
use crate::vision::units::{INK_CONTRAST, Levels, PERCENT, Share, WHITE};

/// The width of an avatar.
#[derive(Debug, Clone, Copy)]
pub struct Unit(pub i32);

#[derive(Clone, Copy)]
pub struct AvatarPercent(pub i32);

impl Unit {
    pub fn of(self, part: AvatarPercent) -> i32 {
        self.0 * part.0 / PERCENT
    }

    /// The height of a Chinese character.
    pub fn font(self) -> i32 {
        self.of(AvatarPercent(42))
    }
}

/// The cosine of five degrees. Black is thirteen from a dark blue.
const SAME_HUE: f32 = 0.9962;

pub struct Sheet<'a> {
    pub planes: &'a Planes<'a>,
    pub area: Rect,
    /// For each row of pixels, its own shade and that of its margin.
    grounds: Vec<[Colour; 2]>,
    pub mask: Mask,
}

impl<'a> Sheet<'a> {
    pub fn new(planes: &'a Planes<'a>, area: Rect, grounds_of_row: impl Fn(i32) -> [Colour; 2]) -> Self {
        let grounds = (area.top..area.bottom.max(area.top + 1)).map(grounds_of_row).collect();
        let blank = Self { planes, area, grounds, mask: Mask::from_rows(Rect::default(), |_, _| {}) };
        Self { mask: blank.apart(INK_CONTRAST), ..blank }
    }

    pub fn plain(planes: &'a Planes<'a>, area: Rect) -> Self {
        let ground = commonest(planes, area);
        Self::new(planes, area, |_| [ground; 2])
    }

    /// By colour, since an avatar can have the brightness of the row that it lies on.
    pub fn apart(&self, tolerance: Levels) -> Mask {
        let (frame, area) = (&self.planes.frame, self.area.intersect(self.planes.frame.bounds()));
        Mask::from_rows(area, |y, flags| {
            let [row, margin] = self.grounds_at(y);
            let is_apart = |pixel, ground| !Paint(channels(ground)).is_within(channels(pixel), tolerance);
            for (flag, pixel) in
                flags.iter_mut().zip(&frame.pixels()[(y * frame.bounds().right + area.left) as usize..])
            {
                *flag = u8::from(*pixel != row && is_apart(*pixel, row) && is_apart(*pixel, margin));
            }
        })
    }

    fn grounds_at(&self, y: i32) -> [Colour; 2] {
        self.grounds[((y - self.area.top).max(0) as usize).min(self.grounds.len() - 1)]
    }

    pub fn ground(&self, rect: Rect) -> Tone {
        let [row, _] = self.grounds_at(rect.centre().y);
        Tone { luma: luma(row), chroma: chroma(row) }
    }

    pub fn lines(&self, area: Rect, font: i32) -> Vec<Rect> {
        let mut ink = Ink::new(self.planes, area, self.ground(area));
        ink.mask = self.mask.clone();
        ink.lines(font)
    }

    pub fn clusters(&self, line: Rect, gap: i32) -> Vec<Rect> {
        self.mask.clusters(line, gap)
    }

    pub fn request(&self, requests: &mut Requests, line: Rect, font: i32) -> LineId {
        requests.add(self.planes, line, self.ground(line), font)
    }

    /// How far the ink gets towards black or white, from 0 to 1.
    pub fn strength(&self, rect: Rect) -> Share {
        Ink::new(self.planes, rect, self.ground(rect)).strength(rect)
    }

    /// Whether it is the grey of times and hints.
    pub fn is_grey(&self, rect: Rect) -> bool {
        const FULLEST_GREY: Share = 0.68;
        self.strength(rect) < FULLEST_GREY && self.is_colourless(rect)
    }

    pub fn is_colourless(&self, rect: Rect) -> bool {
        self.leans_to(rect, [if self.ground(rect).is_dark() { WHITE } else { 0 }; 3])
    }

    pub fn is_written_in(&self, rect: Rect, paints: &[Paint]) -> bool {
        const THIN_STROKE_LOSS: Levels = 32;
        let ink = peak(self.planes, rect, self.ground(rect));
        paints
            .iter()
            .any(|paint| luma(colour(paint.0)).abs_diff(ink) <= THIN_STROKE_LOSS && self.leans_to(rect, paint.0))
    }

    /// Whether all the ink together lies on the way from the ground to `paint`. Soft edges do too, and the coloured
    /// fringes of subpixel rendering cancel out.
    fn leans_to(&self, rect: Rect, paint: [u8; 3]) -> bool {
        let rect = rect.inset(-1, 0);
        let paper = channels(self.grounds_at(rect.centre().y)[0]);
        let from_paper = |pixel: [u8; 3]| [0, 1, 2].map(|index| f32::from(pixel[index]) - f32::from(paper[index]));
        let points = (rect.top..rect.bottom).flat_map(|y| (rect.left..rect.right).map(move |x| (x, y)));
        let ink = points
            .map(|(x, y)| from_paper(channels(self.planes.frame.at(x, y))))
            .fold([0.0; 3], |sum, pixel| [0, 1, 2].map(|index| sum[index] + pixel[index]));
        let dot = |a: [f32; 3], b: [f32; 3]| a.into_iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let wanted = from_paper(paint);
        dot(ink, wanted) > SAME_HUE * (dot(ink, ink) * dot(wanted, wanted)).sqrt()
    }
}

/// The colour of most of `area`.
pub fn commonest(planes: &Planes, area: Rect) -> Colour {
    const SAMPLES_A_SIDE: i32 = 40;
    let steps = |from: i32, to: i32| (from..to).step_by(((to - from) / SAMPLES_A_SIDE).max(1) as usize);
    let points = steps(area.top, area.bottom).flat_map(|y| steps(area.left, area.right).map(move |x| (x, y)));
    let mut pixels: Vec<Colour> = points.map(|(x, y)| planes.frame.at(x, y)).collect();
    pixels.sort_unstable();
    pixels.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

pub fn around(rects: &[Rect]) -> Option<Rect> {
    rects.iter().copied().reduce(Rect::union)
}
