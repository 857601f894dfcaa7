//! Recognises the login window.

use crate::vision::mask::Blob;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;

/// A small, plain window around one centred square: the owner's avatar or a QR code.
pub fn is_shown(planes: &Planes, ground: Tone) -> bool {
    let window = planes.frame.bounds();
    let marks = planes.apart_from(window, ground, 12);
    let is_portrait = |blob: &Blob| {
        let centred = (blob.rect.centre().x - window.centre().x).abs() * 25 < window.width();
        blob.is_square() && centred && (15..=80).contains(&(blob.rect.width() * 100 / window.width()))
    };
    window.height() >= window.width()
        && marks.share(window) < 0.35
        && marks.closed(window.width() / 14).blobs().iter().any(is_portrait)
}
