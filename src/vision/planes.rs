//! A frame as brightness and colourfulness. Greys barely move between displays, so structure is
//! found in these rather than in hue.

use std::borrow::Cow;

use super::mask::Mask;
use super::noise;
use super::tone::{Tone, chroma, differs, luma};
use super::units::{LEVELS, Levels};
use crate::system::frame::{Colour, Frame, channels};
use crate::system::geometry::Rect;

pub struct Planes<'a> {
    /// Smoothed, like `luma` and `chroma`, when the picture is dithered.
    pub frame: Cow<'a, Frame>,
    luma: Vec<u8>,
    chroma: Vec<u8>,
    /// Brightness before smoothing, for text.
    sharp: Option<Vec<u8>>,
    speckle: u8,
}

impl<'a> Planes<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let raw = Self::split(Cow::Borrowed(frame));
        let Some(speckle) = noise::speckle(&raw.luma) else { return raw };
        let smooth = Self::split(Cow::Owned(noise::smoothed(frame, speckle)));
        // Only what stands out from the speckle is a stroke.
        let sharp = raw
            .luma
            .iter()
            .zip(&smooth.luma)
            .map(|(raw, smooth)| if raw.abs_diff(*smooth) > speckle { *raw } else { *smooth });
        Self { sharp: Some(sharp.collect()), speckle, ..smooth }
    }

    fn split(frame: Cow<'a, Frame>) -> Self {
        let luma = frame.pixels().iter().map(|pixel| luma(*pixel)).collect();
        let chroma = frame.pixels().iter().map(|pixel| chroma(*pixel)).collect();
        Self { luma, chroma, sharp: None, speckle: 0, frame }
    }

    /// A copy to `repaint`.
    pub fn to_owned(&self) -> Planes<'static> {
        let frame = Cow::Owned(self.frame.as_ref().clone());
        let (luma, chroma, sharp) = (self.luma.clone(), self.chroma.clone(), self.sharp.clone());
        Planes { frame, luma, chroma, sharp, speckle: self.speckle }
    }

    /// `None` leaves a pixel as it is.
    pub fn repaint(&mut self, area: Rect, paint: impl Fn(i32, i32) -> Option<Colour>) {
        let area = area.intersect(self.frame.bounds());
        for (x, y) in area.positions() {
            let (Some(pixel), index) = (paint(x, y), self.index(x, y)) else { continue };
            self.frame.to_mut().set(x, y, pixel);
            (self.luma[index], self.chroma[index]) = (luma(pixel), chroma(pixel));
            self.sharp.iter_mut().for_each(|sharp| sharp[index] = luma(pixel));
        }
    }

    /// The colour that `tone` has in `area`.
    pub fn colour_of(&self, tone: Tone, area: Rect) -> [u8; 3] {
        let found = area.positions().find(|(x, y)| !differs(self.at(*x, *y), tone, 1));
        found.map_or([tone.luma; 3], |(x, y)| channels(self.frame.at(x, y)))
    }

    /// How far a flat surface strays from its own brightness.
    pub fn noise(&self) -> Levels {
        const SMOOTHED_NOISE: Levels = 4;
        const SPECKLE_PER_LEVEL_OF_NOISE: Levels = 24;
        const CLEAN_NOISE: Levels = 3;

        if self.sharp.is_some() { SMOOTHED_NOISE + self.speckle / SPECKLE_PER_LEVEL_OF_NOISE } else { CLEAN_NOISE }
    }

    pub fn is_smoothed(&self) -> bool {
        self.sharp.is_some()
    }

    #[inline]
    fn index(&self, x: i32, y: i32) -> usize {
        let bounds = self.frame.bounds();
        (y.clamp(0, bounds.bottom - 1) * bounds.right + x.clamp(0, bounds.right - 1)) as usize
    }

    #[inline]
    pub fn at(&self, x: i32, y: i32) -> Tone {
        let index = self.index(x, y);
        Tone { luma: self.luma[index], chroma: self.chroma[index] }
    }

    #[inline]
    pub fn sharp_at(&self, x: i32, y: i32) -> u8 {
        self.sharp.as_ref().unwrap_or(&self.luma)[self.index(x, y)]
    }

    pub fn mask(&self, area: Rect, test: impl Fn(Tone) -> bool) -> Mask {
        self.mask_by_row(area, |_| &test)
    }

    pub fn mask_by_row<T: Fn(Tone) -> bool>(&self, area: Rect, test_for_row: impl Fn(i32) -> T) -> Mask {
        self.mask_of(&self.luma, area, test_for_row)
    }

    /// Like `mask`, but on unsmoothed brightness, in which thin strokes keep their contrast.
    pub fn sharp_mask(&self, area: Rect, test: impl Fn(Tone) -> bool) -> Mask {
        self.mask_of(self.sharp.as_ref().unwrap_or(&self.luma), area, |_| &test)
    }

    fn mask_of<T: Fn(Tone) -> bool>(&self, luma: &[u8], area: Rect, test_for_row: impl Fn(i32) -> T) -> Mask {
        let area = area.intersect(self.frame.bounds());
        Mask::from_rows(area, |y, flags| {
            let (start, test) = (self.index(area.left, y), test_for_row(y));
            for ((flag, luma), chroma) in flags.iter_mut().zip(&luma[start..]).zip(&self.chroma[start..]) {
                *flag = u8::from(test(Tone { luma: *luma, chroma: *chroma }));
            }
        })
    }

    /// What stands out from `ground` by more than `tolerance`.
    pub fn apart_from(&self, area: Rect, ground: Tone, tolerance: Levels) -> Mask {
        self.mask(area, |tone| differs(tone, ground, tolerance))
    }

    pub fn colour_mask(&self, area: Rect, test: impl Fn([u8; 3]) -> bool) -> Mask {
        let area = area.intersect(self.frame.bounds());
        Mask::from_rows(area, |y, flags| {
            for (flag, pixel) in flags.iter_mut().zip(&self.frame.pixels()[self.index(area.left, y)..]) {
                *flag = u8::from(test(channels(*pixel)));
            }
        })
    }

    /// The commonest tone among a sample of the pixels that pass `test`.
    pub fn commonest(&self, area: Rect, test: impl Fn(Tone) -> bool) -> Option<Tone> {
        const SAMPLES: i32 = 4000;
        /// On either side.
        const VOTING_LEVELS: usize = 2;
        let area = area.intersect(self.frame.bounds());
        let step = (area.area() / SAMPLES).isqrt() as usize | 1;
        let (mut counts, mut chromas) = ([0_u32; LEVELS], [0_u32; LEVELS]);
        for y in (area.top..area.bottom).step_by(step) {
            for tone in (area.left..area.right).step_by(step).map(|x| self.at(x, y)).filter(|tone| test(*tone)) {
                counts[usize::from(tone.luma)] += 1;
                chromas[usize::from(tone.luma)] += u32::from(tone.chroma);
            }
        }
        // Neighbours vote too, so that noise does not split a surface's majority.
        let votes = |luma: &usize| {
            counts[luma.saturating_sub(VOTING_LEVELS)..(luma + VOTING_LEVELS + 1).min(LEVELS)].iter().sum::<u32>()
                + counts[*luma]
        };
        let luma = (0..LEVELS).filter(|luma| counts[*luma] > 0).max_by_key(votes)?;
        Some(Tone { luma: luma as u8, chroma: (chromas[luma] / counts[luma]) as u8 })
    }

    pub fn ground(&self, area: Rect) -> Tone {
        self.commonest(area, |_| true).unwrap_or_else(|| self.at(area.left, area.top))
    }
}
