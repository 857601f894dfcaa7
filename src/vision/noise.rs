//! Tells a dithered or garbled picture from a clean one.

use std::ops::RangeInclusive;

use super::units::{Levels, MAJORITY, Ratio};
use crate::system::frame::{Colour, Frame, channels};

/// A clean window is mostly flat; a dithered one speckles everywhere, by about this much.
pub fn speckle(luma: &[u8]) -> Option<u8> {
    const SAMPLES: usize = 6000;
    /// Steps between neighbours that are too large for rounding and too small for an edge.
    const SPECKLE: RangeInclusive<Levels> = 2..=56;
    const LEAST_SPECKLED: Ratio = Ratio(1, 4);
    const PERCENTILE: Ratio = Ratio(9, 10);

    let steps = luma.windows(2).step_by((luma.len() / SAMPLES) | 1).map(|pair| pair[0].abs_diff(pair[1]));
    let total = steps.len();
    let mut small: Vec<u8> = steps.filter(|step| SPECKLE.contains(step)).collect();
    small.sort_unstable();
    let count = small.len() as i32;
    (Ratio(count, total as i32) > LEAST_SPECKLED).then(|| small[PERCENTILE.of(count) as usize])
}

pub fn smoothed(frame: &Frame, speckle: u8) -> Frame {
    const HEAVY_SPECKLE: Levels = 20;
    const HEAVY_BLUR_SIGMA: f32 = 1.3;
    const LIGHT_BLUR_SIGMA: f32 = 0.9;

    let sigma = if speckle > HEAVY_SPECKLE { HEAVY_BLUR_SIGMA } else { LIGHT_BLUR_SIGMA };
    Frame::from_image(&image::imageops::blur(&frame.to_image(), sigma)).unwrap_or_else(|_| frame.clone())
}

/// Neighbouring pixels that differ by more than any dithering makes them, as in a garbled capture.
pub fn is_garbled(frame: &Frame) -> bool {
    const PAIRS_SAMPLED: usize = 1000;
    const JUMP: Levels = 96;
    let pairs = frame.pixels().windows(2).step_by((frame.pixels().len() / PAIRS_SAMPLED) | 1);
    let jumps =
        |pair: &&[Colour]| channels(pair[0]).into_iter().zip(channels(pair[1])).any(|(a, b)| a.abs_diff(b) > JUMP);
    Ratio(pairs.clone().filter(jumps).count() as i32, pairs.len() as i32) > MAJORITY
}
