//! Selected or highlighted text, put back on the ground around it so that it reads like any other.

use super::lines::peak;
use super::mask::Mask;
use super::planes::Planes;
use super::tone::{Tone, differs};
use super::units::{Levels, MAJORITY, OfFont, OfFontArea, Ratio, WHITE};
use crate::system::frame::colour;
use crate::system::geometry::Rect;

/// `None` if nothing in `area` is highlighted.
pub fn removed(planes: &Planes, area: Rect, ground: Tone, font: i32) -> Option<Planes<'static>> {
    const OTHER_COLOUR: Levels = 22;
    const TEXT_CONTRAST: Levels = 70;
    const FAINTEST_FILL: Levels = 8;
    const FILL_LUMA_TOLERANCE: Levels = 3;
    const FILL_CHROMA_TOLERANCE: Levels = 8;
    const LEAST_FILLED_AREA: OfFontArea = Ratio(1, 2);
    const LEAST_HEIGHT: OfFont = Ratio(11, 10);
    const WIDER_THAN_AN_EMOJI: OfFont = Ratio(16, 10);
    const TALLER_THAN_SQUARE: Ratio = Ratio(115, 100);
    const LEAST_CONTRAST_LEVELS: i32 = 60;

    let is_not_ink = |tone: Tone| {
        tone.chroma.abs_diff(ground.chroma) > OTHER_COLOUR || tone.luma.abs_diff(ground.luma) < TEXT_CONTRAST
    };
    let fill = planes.commonest(area, |tone| differs(tone, ground, FAINTEST_FILL) && is_not_ink(tone))?;
    let is_fill = |tone: Tone| {
        tone.luma.abs_diff(fill.luma) <= FILL_LUMA_TOLERANCE
            && tone.chroma.abs_diff(fill.chroma) <= FILL_CHROMA_TOLERANCE
    };
    // With a clear margin, or closing would join a highlight to the edge.
    let mut filled = planes.mask(area.inset(-font, -font), is_fill);
    filled.clear_around(area, font);
    if Ratio(filled.count(area), font * font) < LEAST_FILLED_AREA {
        return None;
    }
    let whole = filled.clone().closed(font);
    let mut blobs = whole.blobs();
    blobs.retain(|blob| {
        // A flat emoji is square, and one selected character is as tall as its line.
        let (width, height) = (blob.rect.width(), blob.rect.height());
        let is_no_emoji = Ratio(height, font) >= LEAST_HEIGHT
            && (Ratio(width, font) >= WIDER_THAN_AN_EMOJI || Ratio(height, width) >= TALLER_THAN_SQUARE);
        is_no_emoji
            && Ratio(filled.count(blob.rect), blob.pixels) > MAJORITY
            && holds_text(&whole, &filled, blob.rect, font)
    });
    if blobs.is_empty() {
        return None;
    }
    let (paper, ink) = (planes.colour_of(ground, area), if ground.is_dark() { i32::from(WHITE) } else { 0 });
    let mut plain = planes.to_owned();
    for rect in blobs.into_iter().map(|blob| blob.rect) {
        let inside = |x: i32, y: i32| whole.count(Rect::sized(x, y, 1, 1)) > 0;
        let first_line = whole.bounds(rect.with_rows(rect.top, rect.top + font))?;
        let contrast = i32::from(peak(planes, first_line, fill).abs_diff(fill.luma)).max(LEAST_CONTRAST_LEVELS);
        plain.repaint(rect, |x, y| {
            let cover = i32::from(planes.at(x, y).luma.abs_diff(fill.luma)).min(contrast);
            let blend = |paper: u8| (i32::from(paper) + (ink - i32::from(paper)) * cover / contrast) as u8;
            inside(x, y).then(|| colour(paper.map(blend)))
        });
    }
    Some(plain)
}

/// What interrupts the fill lies in lines, as it does not in an icon or a picture.
fn holds_text(whole: &Mask, filled: &Mask, rect: Rect, font: i32) -> bool {
    const STRAY_PIXELS: i32 = 2;
    const TALLEST_SINGLE_LINE: OfFont = Ratio(2, 1);
    const NARROWEST_PARAGRAPH: OfFont = Ratio(5, 1);
    const SHORTEST_TEXT: OfFont = Ratio(1, 2);
    const TALLEST_TEXT: OfFont = Ratio(3, 2);

    let (all, flat) = (whole.row_counts(rect), filled.row_counts(rect));
    let written: Vec<bool> = (rect.top..rect.bottom).map(|y| all.at(y) - flat.at(y) > STRAY_PIXELS).collect();
    let tallest = written.split(|written| !written).map(<[bool]>::len).max().unwrap_or(0) as i32;
    let is_wide = rect.height() <= TALLEST_SINGLE_LINE.of(font) || rect.width() >= NARROWEST_PARAGRAPH.of(font);
    is_wide && (SHORTEST_TEXT.of(font)..=TALLEST_TEXT.of(font)).contains(&tallest)
}
