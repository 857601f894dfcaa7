//! Finds lines of text on a flat surface.

use std::ops::Range;

use super::mask::Mask;
use super::planes::Planes;
use super::tone::Tone;
use super::units::{INK_CONTRAST, LEVELS, Levels, OfFont, Ratio, Share, WHITE};
use crate::system::geometry::Rect;

/// Marks on a flat surface.
pub struct Ink<'a> {
    planes: &'a Planes<'a>,
    pub ground: Tone,
    pub mask: Mask,
    area: Rect,
}

impl<'a> Ink<'a> {
    pub fn new(planes: &'a Planes<'a>, area: Rect, ground: Tone) -> Self {
        Self::with_contrast(planes, area, ground, INK_CONTRAST)
    }

    pub fn with_contrast(planes: &'a Planes<'a>, area: Rect, ground: Tone, least: Levels) -> Self {
        let mask = planes.sharp_mask(area, |tone| tone.luma.abs_diff(ground.luma) >= least);
        Self { planes, ground, mask, area }
    }

    /// The lines, for text whose Chinese characters are about `font` pixels high.
    pub fn lines(&self, font: i32) -> Vec<Rect> {
        const TALLEST_LINE: OfFont = Ratio(13, 10);
        const TWO_LINES: OfFont = Ratio(2, 1);
        const LOWEST_CUT: OfFont = Ratio(17, 10);
        const DUST_PIXELS: i32 = 2;

        let rows = self.mask.row_counts(self.area);
        let mut bands: Vec<Range<i32>> = Vec::new();
        for band in rows.bands(1, 0) {
            match bands.last_mut() {
                // The strokes of 二, or a dot and its i.
                Some(last) if Ratio(band.end - last.start, font) <= TALLEST_LINE => last.end = band.end,
                _ => bands.push(band),
            }
        }
        let mut lines = Vec::new();
        for mut band in bands {
            // An emoji can touch the next line: cut where there is least ink.
            while band.len() as i32 > TWO_LINES.of(font) {
                let Some(cut) = (band.start + font..band.start + LOWEST_CUT.of(font)).min_by_key(|y| rows.at(*y))
                else {
                    break;
                };
                lines.push(band.start..cut);
                band.start = cut;
            }
            lines.push(band);
        }
        let lines = lines.into_iter().filter_map(|band| self.mask.bounds(self.area.with_rows(band.start, band.end)));
        lines.filter(|line| self.mask.count(*line) > DUST_PIXELS).collect()
    }

    pub fn clusters(&self, line: Rect, gap: i32) -> Vec<Rect> {
        self.mask.clusters(line, gap)
    }

    /// How far the ink in `rect` gets from the ground towards black or white, from 0 to 1.
    pub fn strength(&self, rect: Rect) -> Share {
        let peak = peak(self.planes, rect, self.ground);
        let range = if peak > self.ground.luma { WHITE - self.ground.luma } else { self.ground.luma };
        f32::from(peak.abs_diff(self.ground.luma)) / f32::from(range.max(1))
    }
}

/// The brightness of the ink in `rect`, leaving out its few most extreme pixels.
pub fn peak(planes: &Planes, rect: Rect, ground: Tone) -> u8 {
    const FAINTEST_INK: Levels = 12;
    const INK_PIXELS_PER_OUTLIER: usize = 25;
    let mut counts = [0_usize; LEVELS];
    for y in rect.top..rect.bottom {
        for x in rect.left..rect.right {
            counts[usize::from(planes.sharp_at(x, y))] += 1;
        }
    }
    let middle = usize::from(ground.luma);
    let weight = |luma: usize| counts[luma] * luma.abs_diff(middle).pow(2);
    let lighter = (middle..LEVELS).map(weight).sum::<usize>() > (0..middle).map(weight).sum();
    let from_extreme = (0..=WHITE).map(|step| if lighter { WHITE - step } else { step });
    let ink =
        from_extreme.take_while(|luma| luma.abs_diff(ground.luma) >= FAINTEST_INK && (*luma > ground.luma) == lighter);
    let mut spare = ink.clone().map(|luma| counts[usize::from(luma)]).sum::<usize>() / INK_PIXELS_PER_OUTLIER;
    for luma in ink {
        match spare.checked_sub(counts[usize::from(luma)]) {
            Some(left) => spare = left,
            None => return luma,
        }
    }
    ground.luma
}

/// Sorts marks into lines, from the top down. Those within `tallest` share a line even with a gap between them.
pub fn into_lines(mut marks: Vec<Rect>, tallest: i32) -> Vec<Vec<Rect>> {
    marks.sort_by_key(|mark| mark.top);
    let mut lines: Vec<(Rect, Vec<Rect>)> = Vec::new();
    for mark in marks {
        match lines.last_mut() {
            Some((line, marks)) if mark.top < line.bottom || mark.bottom - line.top <= tallest => {
                *line = line.union(mark);
                marks.push(mark);
            }
            _ => lines.push((mark, vec![mark])),
        }
    }
    lines.into_iter().map(|(_, marks)| marks).collect()
}
