//! How closely a line is looked at. The network's time grows with a line's pixels, so it first gets few of them.

use std::ops::Range;

use anyhow::Result;
use image::GrayImage;
use image::imageops::{FilterType, crop_imm, resize};

use super::recognise::{Glyph, HEIGHT, LEAST_HEIGHT, LEAST_WIDTH, Line, Recogniser, WIDTH_STEP};
use super::requests::{Care, HEIGHT_PER_FONT, MARGIN_PER_HEIGHT, MID_GREY, Piece};
use super::units::{Pixels, Share};

/// A height for the network, and the height that the width is in proportion to. Thin letters need the wider ones.
#[derive(Clone, Copy)]
struct Size(u32, u32);

const GLANCE: Size = Size(LEAST_HEIGHT, LEAST_HEIGHT);
const FIRST_LOOK: Size = Size(LEAST_HEIGHT, 38);
const SECOND_LOOK: Size = Size(HEIGHT, 38);
const WIDE_SECOND_LOOK: Size = Size(HEIGHT, HEIGHT);

pub(super) fn read(recogniser: &Recogniser, pieces: &[&Piece]) -> Result<Vec<Vec<Glyph>>> {
    recogniser.side_by_side(pieces, |piece| {
        let mut line =
            first_look(recogniser, &piece.picture, if piece.care == Care::Glance { GLANCE } else { FIRST_LOOK })?;
        if piece.care == Care::Close
            && let Some(size) = second_look(&line, &piece.picture)
        {
            line = recogniser.read(&scaled(&piece.picture, size))?;
        }
        Ok(with_whole_dashes(line.glyphs, &piece.picture))
    })
}

/// It leaves out half of each margin, which only a character in doubt has need of.
fn first_look(recogniser: &Recogniser, picture: &GrayImage, size: Size) -> Result<Line> {
    let cut = MARGIN_PER_HEIGHT.of(picture.height() as Pixels) as u32 / 2;
    let (whole, kept) = (picture.width(), picture.width() - 2 * cut);
    let mut line = recogniser.read(&scaled(&crop_imm(picture, cut, 0, kept, picture.height()).to_image(), size))?;
    for glyph in &mut line.glyphs {
        glyph.position = (cut as f32 + glyph.position * kept as f32) / whole as f32;
    }
    Ok(line)
}

fn scaled(picture: &GrayImage, Size(height, as_wide_as_at): Size) -> GrayImage {
    let width = picture.width() * as_wide_as_at / picture.height().max(1);
    resize(picture, width.next_multiple_of(WIDTH_STEP).max(LEAST_WIDTH), height, FilterType::CatmullRom)
}

/// `None` if the line is beyond doubt.
fn second_look(line: &Line, picture: &GrayImage) -> Option<Size> {
    const SURE_OF_A_LETTER: Share = 0.8;
    /// In few pixels "rn" and "vv" run together, and one upright stroke is like another.
    const LOOK_ALIKES: &str = "mwlI|";
    const SURE_OF_A_LOOK_ALIKE: Share = 0.99;
    let needs_width = |glyph: &Glyph| LOOK_ALIKES.contains(glyph.character) && glyph.confidence < SURE_OF_A_LOOK_ALIKE;
    let is_doubtful = |glyph: &Glyph| glyph.character.is_alphanumeric() && glyph.confidence < SURE_OF_A_LETTER;
    if line.glyphs.iter().any(needs_width) {
        return Some(WIDE_SECOND_LOOK);
    }
    let has_doubt = line.glyphs.iter().any(|glyph| is_doubtful(glyph) || stands_on_no_ink(glyph, picture));
    (line.may_lack_one || has_doubt).then_some(SECOND_LOOK)
}

/// The faint rim that an emoji leaves can pass for a mark.
fn stands_on_no_ink(glyph: &Glyph, picture: &GrayImage) -> bool {
    let (width, reach) = (picture.width() as usize, picture.height() as usize / 2);
    let x = (glyph.position * width as f32) as usize;
    let mut near = picture.chunks(width).flat_map(|row| &row[x.saturating_sub(reach)..width.min(x + reach)]);
    !glyph.character.is_whitespace() && near.all(|value| *value >= MID_GREY)
}

/// Dashes in a row are one stroke, which the network cannot count. Its length can.
fn with_whole_dashes(glyphs: Vec<Glyph>, picture: &GrayImage) -> Vec<Glyph> {
    const DASH: char = '—';
    let (mut whole, mut seen) = (Vec::<Glyph>::new(), 0);
    for run in glyphs.chunk_by(|left, right| left.character == DASH && right.character == DASH) {
        seen += run.len();
        let room =
            whole.last().map_or(0.0, |glyph| glyph.position)..glyphs.get(seen).map_or(1.0, |glyph| glyph.position);
        let length = if run[0].character == DASH { HEIGHT_PER_FONT.of(longest_stroke(picture, room)) } else { 0 };
        let count = (length as f32 / picture.height() as f32).round() as usize;
        whole.extend(std::iter::repeat_n(&run[0], count.saturating_sub(run.len())).chain(run));
    }
    whole
}

/// The length of the longest level stroke in this part of the line.
fn longest_stroke(picture: &GrayImage, part: Range<Share>) -> Pixels {
    let width = picture.width() as usize;
    let [left, right] = [part.start, part.end].map(|share| (share * width as f32) as usize);
    let strokes = picture.chunks(width).flat_map(|row| row[left..right].split(|value| *value >= MID_GREY));
    strokes.map(<[u8]>::len).max().unwrap_or_default() as Pixels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_that_stands_on_no_ink_gets_a_second_look() {
        let picture = GrayImage::from_fn(60, 20, |x, _| [if x < 20 { 0 } else { 215 }].into());
        let is_doubted = |character, position| {
            let glyphs = vec![Glyph { character, confidence: 0.5, position }];
            second_look(&Line { glyphs, may_lack_one: false }, &picture).is_some()
        };
        assert_eq!([is_doubted('！', 0.9), is_doubted('！', 0.2), is_doubted(' ', 0.9)], [true, false, false]);
    }
}
