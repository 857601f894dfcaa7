//! Tells a dithered or garbled picture from a clean one.

use crate::system::frame::{Colour, Frame, channels};

/// A clean window is mostly flat; a dithered one speckles everywhere, by about this much.
pub fn speckle(luma: &[u8]) -> Option<u8> {
    let steps = luma.windows(2).step_by((luma.len() / 6000) | 1).map(|pair| pair[0].abs_diff(pair[1]));
    let total = steps.len();
    let mut small: Vec<u8> = steps.filter(|step| (2..=56).contains(step)).collect();
    small.sort_unstable();
    (small.len() * 4 > total).then(|| small[small.len() * 9 / 10])
}

pub fn smoothed(frame: &Frame, speckle: u8) -> Frame {
    let sigma = if speckle > 20 { 1.3 } else { 0.9 };
    Frame::from_image(&image::imageops::blur(&frame.to_image(), sigma)).unwrap_or_else(|_| frame.clone())
}

/// Neighbouring pixels that differ by more than any dithering makes them, as in a garbled capture.
pub fn is_garbled(frame: &Frame) -> bool {
    let pairs = frame.pixels().windows(2).step_by((frame.pixels().len() / 1000) | 1);
    let jumps =
        |pair: &&[Colour]| channels(pair[0]).into_iter().zip(channels(pair[1])).any(|(a, b)| a.abs_diff(b) > 96);
    pairs.clone().filter(jumps).count() * 2 > pairs.len()
}
