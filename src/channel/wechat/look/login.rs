//! Recognises the login window.

use std::ops::RangeInclusive;

use super::colours::CLEAR_CONTRAST;
use crate::vision::mask::Blob;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;
use crate::vision::units::{PERCENT, Ratio, Share};

/// A small, plain window around one centred square: the owner's avatar or a QR code.
pub fn is_shown(planes: &Planes, ground: Tone) -> bool {
    const MOST_OFF_CENTRE: Ratio = Ratio(1, 25);
    const PORTRAIT_PERCENT_OF_WIDTH: RangeInclusive<i32> = 15..=80;
    const MOST_MARKED: Share = 0.35;
    const WIDEST_GAP_IN_A_CODE: Ratio = Ratio(1, 14);

    let window = planes.frame.bounds();
    let marks = planes.apart_from(window, ground, CLEAR_CONTRAST);
    let is_portrait = |blob: &Blob| {
        let centred = Ratio((blob.rect.centre().x - window.centre().x).abs(), window.width()) < MOST_OFF_CENTRE;
        blob.is_square()
            && centred
            && PORTRAIT_PERCENT_OF_WIDTH.contains(&(blob.rect.width() * PERCENT / window.width()))
    };
    window.height() >= window.width()
        && marks.share(window) < MOST_MARKED
        && marks.closed(WIDEST_GAP_IN_A_CODE.of(window.width())).blobs().iter().any(is_portrait)
}
