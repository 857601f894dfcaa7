//! Tells an emoji from text, whatever colour either has: text is thin strokes of one ink.

use std::ops::Range;

use super::mask::Mask;
use super::planes::Planes;
use super::tone::{Tone, differs};
use super::units::{INK_CONTRAST, OfFont, OfFontArea, PERCENT, Pixels, Ratio, SOFT_EDGE};
use crate::system::frame::channels;
use crate::system::geometry::Rect;

/// Stands for a run of emoji in a recognised text: Unicode's object replacement character.
pub const MARK: char = '\u{FFFC}';

/// In levels of tint: that of the palest emoji, and more than compression adds to black text.
const TINTED: i32 = 28;
/// More than the fringes of subpixel rendering have over a whole patch.
const VIVID: i32 = 75;

/// A colour without its brightness: red and blue, each less green.
type Tint = [i32; 2];

fn tint([red, green, blue]: [u8; 3]) -> Tint {
    [i32::from(red) - i32::from(green), i32::from(blue) - i32::from(green)]
}

fn strength([red, blue]: Tint) -> i32 {
    red.abs().max(blue.abs()).max((red - blue).abs())
}

struct Backdrop<'a> {
    planes: &'a Planes<'a>,
    colour: [u8; 3],
}

impl Backdrop<'_> {
    /// The tint that no blend of the ground with black or white would give.
    fn foreign(&self, pixel: [u8; 3]) -> Tint {
        let ([red, blue], [own_red, own_blue]) = (tint(pixel), tint(self.colour));
        let whole = (own_red.pow(2) + own_blue.pow(2)).max(1);
        let share = (red * own_red + blue * own_blue).clamp(0, whole);
        [red - own_red * share / whole, blue - own_blue * share / whole]
    }

    fn distance(&self, pixel: [u8; 3]) -> u32 {
        pixel.into_iter().zip(self.colour).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
    }

    fn tinted(&self, area: Rect, least: i32) -> Mask {
        self.planes.colour_mask(area, |pixel| strength(self.foreign(pixel)) > least)
    }

    fn tinted_pixels(&self, area: Rect) -> Vec<[u8; 3]> {
        let pixels = area.positions().map(|(x, y)| channels(self.planes.frame.at(x, y)));
        pixels.filter(|pixel| strength(self.foreign(*pixel)) > TINTED).collect()
    }

    fn is_emoji(&self, patch: Rect, font: i32) -> bool {
        const LEAST_TINTED_AREA: OfFontArea = Ratio(1, 9);
        /// Of the ink's upper quartile.
        const FULL_INK: Ratio = Ratio(55, 100);
        const UPPER_QUARTILE: Ratio = Ratio(3, 4);
        const LEAST_SOLID_AREA: OfFontArea = Ratio(1, 8);
        const LEAST_VIVID_AREA: OfFontArea = Ratio(1, 9);
        const LEAST_SOLID_VIVID_AREA: OfFontArea = Ratio(1, 20);
        const ONE_INK_PERCENT: i32 = 85;
        const MOSTLY_ONE_INK_PERCENT: i32 = 50;

        let pixels = self.tinted_pixels(patch);
        if Ratio(pixels.len() as i32, font * font) < LEAST_TINTED_AREA {
            return false;
        }
        let tints = || pixels.iter().map(|pixel| self.foreign(*pixel));
        let [red, blue] = tints().fold([0, 0], |sum, tint| [sum[0] + tint[0], sum[1] + tint[1]]);
        let together = strength([red, blue]);
        // Text is hardly ever yellow, and sparks and stars are as thin as strokes.
        let is_yellow = red >= 0 && -blue > red && together > VIVID * pixels.len() as i32;
        // Near 100 for one ink; the fringes on either side of a black stroke cancel out.
        let agreement = together * PERCENT / tints().map(strength).sum::<i32>().max(1);
        let mut distances: Vec<u32> = pixels.iter().map(|pixel| self.distance(*pixel)).collect();
        distances.sort_unstable();
        // Soft edges join the strokes of a dense character, so only the fuller ink counts.
        let full = FULL_INK.of(distances[UPPER_QUARTILE.of(distances.len() as i32) as usize] as i32) as u32;
        let body = self
            .planes
            .colour_mask(patch, |pixel| self.distance(pixel) >= full && strength(self.foreign(pixel)) > TINTED);
        let is_solid = Ratio(body.opened(thickest_stroke(font)).count(patch), font * font) >= LEAST_SOLID_AREA;
        let vivid = self.tinted(patch, VIVID);
        let is_vivid = Ratio(vivid.count(patch), font * font) >= LEAST_VIVID_AREA
            && Ratio(vivid.opened(thickest_stroke(font)).count(patch), font * font) > LEAST_SOLID_VIVID_AREA;
        if agreement > ONE_INK_PERCENT {
            is_solid || is_yellow
        } else {
            is_vivid || is_solid && agreement > MOSTLY_ONE_INK_PERCENT
        }
    }
}

fn thickest_stroke(font: i32) -> i32 {
    const STROKE: OfFont = Ratio(1, 5);
    const STROKE_AT_LEAST: Pixels = 3;
    STROKE.of(font).max(STROKE_AT_LEAST)
}

/// The columns of each run of emoji in `line`.
pub fn find(planes: &Planes, line: Rect, ground: Tone, font: i32) -> Vec<Range<i32>> {
    const LEAST_TINTED_IN_LINE: OfFontArea = Ratio(1, 8);
    const WIDEST_INNER_GAP: OfFont = Ratio(1, 5);
    const WIDEST_EMOJI: OfFont = Ratio(14, 10);
    const THIN_PART_REACH: Pixels = 2;
    const EMOJI_WIDTH: OfFont = Ratio(13, 10);

    let backdrop = Backdrop { planes, colour: planes.colour_of(ground, line.inset(-SOFT_EDGE, -SOFT_EDGE)) };
    let tinted = backdrop.tinted(line, TINTED);
    if Ratio(tinted.count(line), font * font) < LEAST_TINTED_IN_LINE {
        return Vec::new();
    }
    let coloured = tinted.column_counts(line);
    let patches = tinted.opened(thickest_stroke(font)).column_counts(line).bands(1, WIDEST_INNER_GAP.of(font));
    let inked = planes.sharp_mask(line, |tone| differs(tone, ground, INK_CONTRAST)).column_counts(line);
    // Each takes in its outline, which stops at the gap before the next character.
    let with_outline = |mut patch: Range<i32>| {
        // Its thin parts, such as the horns of a moon, have its colour too.
        let is_narrow = |patch: &Range<i32>| (patch.len() as i32) < WIDEST_EMOJI.of(font);
        while is_narrow(&patch) && (1..=THIN_PART_REACH).any(|step| coloured.at(patch.start - step) > 0) {
            patch.start -= 1;
        }
        while is_narrow(&patch) && (0..THIN_PART_REACH).any(|step| coloured.at(patch.end + step) > 0) {
            patch.end += 1;
        }
        let reach = ((EMOJI_WIDTH.of(font) - patch.len() as i32) / 2).max(1);
        let start = (patch.start - reach..patch.start).rfind(|x| inked.at(*x) == 0).unwrap_or(patch.start - 1);
        start..(patch.end..patch.end + reach).find(|x| inked.at(*x) == 0).unwrap_or(patch.end + 1)
    };
    // A long patch is judged a character at a time, or a run of coloured text would add up to one.
    let holds_emoji = |patch: &Range<i32>| {
        let cell = |left: i32| line.with_columns(left, (left + EMOJI_WIDTH.of(font)).min(patch.end));
        patch.clone().step_by(font.max(1) as usize).any(|left| backdrop.is_emoji(cell(left), font))
    };
    patches.into_iter().filter(holds_emoji).map(with_outline).collect()
}
