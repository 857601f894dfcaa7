//! A colour as brightness and colourfulness.

use super::units::Levels;
use crate::system::frame::Colour;

/// Colourfulness below this is a grey.
const NEUTRAL: Levels = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tone {
    pub luma: u8,
    pub chroma: u8,
}

impl Tone {
    pub fn is_neutral(self) -> bool {
        self.chroma < NEUTRAL
    }

    pub fn is_dark(self) -> bool {
        /// Brightness below this is dark.
        const DARK: Levels = 100;
        self.luma < DARK
    }
}

/// Red, twice the green, and blue, averaged.
#[inline]
pub fn luma(pixel: Colour) -> u8 {
    (((pixel >> 16 & 255) + (pixel >> 7 & 510) + (pixel & 255)) / 4) as u8
}

#[inline]
pub fn chroma(pixel: Colour) -> u8 {
    let (red, green, blue) = ((pixel >> 16) as u8, (pixel >> 8) as u8, pixel as u8);
    red.max(green).max(blue) - red.min(green).min(blue)
}

#[inline]
pub fn differs(tone: Tone, ground: Tone, tolerance: Levels) -> bool {
    /// Compression smears colour this much further than brightness.
    const COLOUR_SMEAR: Levels = 14;
    (tone.luma.abs_diff(ground.luma) > tolerance)
        | (tone.chroma.abs_diff(ground.chroma) > tolerance.saturating_add(COLOUR_SMEAR))
}
