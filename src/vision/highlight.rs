//! Selected or highlighted text, put back on the ground around it so that it reads like any other.

use super::lines::peak;
use super::mask::Mask;
use super::planes::Planes;
use super::tone::{Tone, differs};
use crate::system::frame::colour;
use crate::system::geometry::Rect;

/// `None` if nothing in `area` is highlighted.
pub fn removed(planes: &Planes, area: Rect, ground: Tone, font: i32) -> Option<Planes<'static>> {
    let is_not_ink = |tone: Tone| tone.chroma.abs_diff(ground.chroma) > 22 || tone.luma.abs_diff(ground.luma) < 70;
    let fill = planes.commonest(area, |tone| differs(tone, ground, 8) && is_not_ink(tone))?;
    let is_fill = |tone: Tone| tone.luma.abs_diff(fill.luma) <= 3 && tone.chroma.abs_diff(fill.chroma) <= 8;
    // With a clear margin, or closing would join a highlight to the edge.
    let mut filled = planes.mask(area.inset(-font, -font), is_fill);
    filled.clear_around(area, font);
    if filled.count(area) * 2 < font * font {
        return None;
    }
    let whole = filled.clone().closed(font);
    let mut blobs = whole.blobs();
    blobs.retain(|blob| {
        // A flat emoji is square, and one selected character is as tall as its line.
        let (width, height) = (blob.rect.width(), blob.rect.height());
        let is_no_emoji = height * 10 >= font * 11 && (width * 10 >= font * 16 || height * 100 >= width * 115);
        is_no_emoji && filled.count(blob.rect) * 2 > blob.pixels && holds_text(&whole, &filled, blob.rect, font)
    });
    if blobs.is_empty() {
        return None;
    }
    let (paper, ink) = (planes.colour_of(ground, area), if ground.is_dark() { 255 } else { 0 });
    let mut plain = planes.to_owned();
    for rect in blobs.into_iter().map(|blob| blob.rect) {
        let inside = |x: i32, y: i32| whole.count(Rect::sized(x, y, 1, 1)) > 0;
        let first_line = whole.bounds(rect.with_rows(rect.top, rect.top + font))?;
        let contrast = i32::from(peak(planes, first_line, fill).abs_diff(fill.luma)).max(60);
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
    let (all, flat) = (whole.row_counts(rect), filled.row_counts(rect));
    let written: Vec<bool> = (rect.top..rect.bottom).map(|y| all.at(y) - flat.at(y) > 2).collect();
    let tallest = written.split(|written| !written).map(<[bool]>::len).max().unwrap_or(0) as i32;
    let is_wide = rect.height() <= font * 2 || rect.width() >= font * 5;
    is_wide && (font / 2..=font * 3 / 2).contains(&tallest)
}
