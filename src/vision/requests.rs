//! Cuts lines of text out of a frame, as pictures for the recogniser.

use std::ops::Range;

use image::GrayImage;

use super::emoji;
use super::lines::peak;
use super::planes::Planes;
use super::tone::Tone;
use super::units::{Levels, OfFont, Pixels, Ratio, SMALLEST_FONT, WHITE};
use crate::system::geometry::{Point, Rect};

/// Longer lines are cut at a gap, which bounds the network's memory.
const LONGEST_PIECE: OfFont = Ratio(36, 1);
pub(super) const HEIGHT_PER_FONT: Ratio = Ratio(5, 4);
pub(super) const MARGIN_PER_HEIGHT: Ratio = Ratio(1, 5);
pub(super) const MID_GREY: Levels = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Care {
    Close,
    Glance,
}

#[derive(Debug, Clone, Copy)]
pub struct LineId(pub(super) usize);

pub(super) struct Piece {
    /// Dark on white, whatever the theme, so that a line reads the same on any ground.
    pub picture: GrayImage,
    digest: u128,
    pub care: Care,
    pub columns: Range<i32>,
}

/// Pieces with the same key read the same.
pub(super) type Key = (u128, Care);

impl Piece {
    pub fn key(&self) -> Key {
        (self.digest, self.care)
    }
}

pub(super) struct Request {
    pub pieces: Vec<Piece>,
    /// Emoji, by the columns that they cover.
    pub emoji: Vec<Range<i32>>,
    /// The middles of the gaps that are as wide as a space.
    pub spaces: Vec<i32>,
    /// All its ink is smaller than any letter or digit.
    pub is_speck: bool,
}

/// The lines of one frame that wait to be recognised together.
#[derive(Default)]
pub struct Requests(pub(super) Vec<Request>);

impl Requests {
    /// `line` is the ink's own rectangle; `font` the height of a Chinese character there.
    pub fn add(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32) -> LineId {
        self.add_around(planes, line, ground, font, emoji::find(planes, line, ground, font))
    }

    /// For a line that can hold no emoji, such as a number on a vivid ground.
    pub fn add_plain(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32) -> LineId {
        self.add_around(planes, line, ground, font, Vec::new())
    }

    /// For a line that is only ever compared loosely, such as a preview. In a short one each letter still counts.
    pub fn add_for_a_glance(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32) -> LineId {
        const SHORTEST: OfFont = Ratio(6, 1);
        let id = self.add(planes, line, ground, font);
        if Ratio(line.width(), font) >= SHORTEST {
            self.0[id.0].pieces.iter_mut().for_each(|piece| piece.care = Care::Glance);
        }
        id
    }

    fn add_around(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32, emoji: Vec<Range<i32>>) -> LineId {
        const NARROWEST_SPACE: OfFont = Ratio(3, 10);
        const FULL_DARKNESS: i32 = WHITE as i32;
        const BLANK_DARKNESS: i32 = 110;
        const LARGEST_SPECK: OfFont = Ratio(45, 100);

        let ink = i32::from(peak(planes, line, ground));
        let contrast = ink - i32::from(ground.luma);
        let darkness = |x: i32, y: i32| {
            // One pixel around the ink holds its soft edge; beyond lie other lines.
            let inside = line.inset(-1, -1).contains(Point { x, y });
            if !inside || contrast == 0 || emoji.iter().any(|columns| columns.contains(&x)) {
                return 0;
            }
            ((i32::from(planes.sharp_at(x, y)) - i32::from(ground.luma)) * FULL_DARKNESS / contrast)
                .clamp(0, FULL_DARKNESS)
        };
        let height = HEIGHT_PER_FONT.of(line.height().max(font));
        let top = line.top - (height - line.height()) / 2;
        let column_ink = |x: i32| (line.top..line.bottom).map(|y| darkness(x, y)).sum::<i32>();
        let pieces = cut(line, font, column_ink).into_iter().map(|columns| {
            let margin = MARGIN_PER_HEIGHT.of(height);
            let padded = columns.start - margin..columns.end + margin;
            let picture = GrayImage::from_fn(padded.len() as u32, height as u32, |x, y| {
                let x = padded.start + x as i32;
                let dark = if (columns.start..columns.end).contains(&x) { darkness(x, top + y as i32) } else { 0 };
                image::Luma([WHITE - dark as u8])
            });
            let digest = xxhash_rust::xxh3::xxh3_128_with_seed(&picture, height as u64);
            Piece { picture, digest, care: Care::Close, columns: padded }
        });
        let pieces = pieces.filter(|piece| piece.picture.iter().any(|value| *value < MID_GREY)).collect();
        let spaces = gaps(line, NARROWEST_SPACE.of_rounded_up(font), |x| {
            (line.top..line.bottom).all(|y| darkness(x, y) < BLANK_DARKNESS)
        });
        self.0.push(Request {
            pieces,
            emoji,
            spaces,
            is_speck: Ratio(line.height().max(line.width()), font) < LARGEST_SPECK,
        });
        LineId(self.0.len() - 1)
    }
}

fn gaps(line: Rect, least: i32, is_blank: impl Fn(i32) -> bool) -> Vec<i32> {
    const SPACE_AT_LEAST: Pixels = 4;
    let inked: Vec<i32> = (line.left..line.right).filter(|x| !is_blank(*x)).collect();
    inked
        .windows(2)
        .filter(|pair| pair[1] - pair[0] > least.max(SPACE_AT_LEAST))
        .map(|pair| (pair[0] + pair[1]) / 2)
        .collect()
}

fn cut(line: Rect, font: i32, column_ink: impl Fn(i32) -> i32) -> Vec<Range<i32>> {
    const GAP_REACH: Pixels = 2;
    const OWN_COLUMN_WEIGHT: i32 = 8;
    const EARLIEST_CUT: Ratio = Ratio(1, 2);
    const LATEST_CUT: Ratio = Ratio(3, 4);

    let longest = LONGEST_PIECE.of(font.max(SMALLEST_FONT));
    let (mut pieces, mut start) = (Vec::new(), line.left - 1);
    while line.right - start > longest {
        let around = |x: &i32| {
            (x - GAP_REACH..=x + GAP_REACH).map(&column_ink).sum::<i32>() + OWN_COLUMN_WEIGHT * column_ink(*x)
        };
        let Some(gap) = (start + EARLIEST_CUT.of(longest)..start + LATEST_CUT.of(longest)).min_by_key(around) else {
            break;
        };
        pieces.push(start..gap);
        start = gap;
    }
    pieces.push(start..line.right + 1);
    pieces
}
