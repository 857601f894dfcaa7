//! Cuts lines out of a frame, and recognises only those not seen before.

use std::collections::HashMap;
use std::ops::{Index, Range};

use anyhow::Result;
use image::GrayImage;
use image::imageops::{FilterType, resize};

use super::lines::peak;
use super::planes::{Planes, Tone};
use super::recognise::{Glyph, HEIGHT, Recogniser};
use crate::domain::text::EMOJI;
use crate::system::geometry::Rect;

/// Lines remembered in each of the cache's two generations.
const GENERATION: usize = 2000;
/// Longer lines are cut at a gap, which bounds the network's memory.
const LONGEST_PIECE: i32 = 36;
/// In percent. The network's time grows with the width, and it reads slightly narrowed text as well.
const NARROWED: u32 = 80;

#[derive(Debug, Clone, Default)]
pub struct Text {
    pub text: String,
    /// That of the least certain character.
    pub confidence: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct LineId(usize);

struct Piece {
    /// Dark on white, whatever the theme, so that a row reads the same once it is selected.
    picture: GrayImage,
    key: u128,
    columns: Range<i32>,
}

struct Request {
    pieces: Vec<Piece>,
    /// Emoji, by the columns that they cover.
    emoji: Vec<Range<i32>>,
    /// The middles of the gaps that are as wide as a space.
    spaces: Vec<i32>,
    /// All its ink is smaller than any letter or digit.
    is_speck: bool,
}

/// The lines of one frame that wait to be recognised together.
#[derive(Default)]
pub struct Requests(Vec<Request>);

impl Requests {
    /// `line` is the ink's own rectangle; `font` the height of a Chinese character there.
    pub fn add(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32) -> LineId {
        self.add_around(planes, line, ground, font, super::emoji::find(planes, line, ground, font))
    }

    /// For a line that can hold no emoji, such as the number on a red badge.
    pub fn add_plain(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32) -> LineId {
        self.add_around(planes, line, ground, font, Vec::new())
    }

    fn add_around(&mut self, planes: &Planes, line: Rect, ground: Tone, font: i32, emoji: Vec<Range<i32>>) -> LineId {
        let ink = i32::from(peak(planes, line, ground));
        let contrast = ink - i32::from(ground.luma);
        let darkness = |x: i32, y: i32| {
            // One pixel around the ink holds its soft edge; beyond lie other lines.
            let inside = line.inset(-1, -1).contains(crate::system::geometry::Point { x, y });
            if !inside || contrast == 0 || emoji.iter().any(|columns| columns.contains(&x)) {
                return 0;
            }
            ((i32::from(planes.sharp_at(x, y)) - i32::from(ground.luma)) * 255 / contrast).clamp(0, 255)
        };
        let height = line.height().max(font) * 5 / 4;
        let top = line.top - (height - line.height()) / 2;
        let column_ink = |x: i32| (line.top..line.bottom).map(|y| darkness(x, y)).sum::<i32>();
        let pieces = cut(line, font, column_ink).into_iter().map(|columns| {
            let margin = height / 5;
            let padded = columns.start - margin..columns.end + margin;
            let picture = GrayImage::from_fn(padded.len() as u32, height as u32, |x, y| {
                let x = padded.start + x as i32;
                let dark = if (columns.start..columns.end).contains(&x) { darkness(x, top + y as i32) } else { 0 };
                image::Luma([255 - dark as u8])
            });
            let key = xxhash_rust::xxh3::xxh3_128_with_seed(&picture, height as u64);
            Piece { picture, key, columns: padded }
        });
        let pieces = pieces.filter(|piece| piece.picture.iter().any(|value| *value < 128)).collect();
        let spaces = gaps(line, (font * 3 + 9) / 10, |x| (line.top..line.bottom).all(|y| darkness(x, y) < 110));
        self.0.push(Request { pieces, emoji, spaces, is_speck: line.height().max(line.width()) * 100 < font * 45 });
        LineId(self.0.len() - 1)
    }
}

fn gaps(line: Rect, least: i32, is_blank: impl Fn(i32) -> bool) -> Vec<i32> {
    let inked: Vec<i32> = (line.left..line.right).filter(|x| !is_blank(*x)).collect();
    inked.windows(2).filter(|pair| pair[1] - pair[0] > least.max(4)).map(|pair| (pair[0] + pair[1]) / 2).collect()
}

/// The recogniser drops a space beside a Chinese character, but the one after a mention says where the name ends.
fn end_mentions(placed: &[(i32, char)], spaces: &[i32]) -> String {
    let (mut text, mut name_length) = (String::new(), None);
    for (index, (x, character)) in placed.iter().enumerate() {
        let after_a_gap = || spaces.iter().any(|space| (placed[index - 1].0..*x).contains(space));
        if name_length.is_some_and(|length| length > 0) && character.is_alphanumeric() && after_a_gap() {
            text.push(' ');
            name_length = None;
        }
        name_length = match character {
            '@' => Some(0),
            _ => name_length.filter(|_| character.is_alphanumeric()).map(|length| length + 1),
        };
        text.push(*character);
    }
    text
}

fn cut(line: Rect, font: i32, column_ink: impl Fn(i32) -> i32) -> Vec<Range<i32>> {
    let longest = LONGEST_PIECE * font.max(4);
    let (mut pieces, mut start) = (Vec::new(), line.left - 1);
    while line.right - start > longest {
        let around = |x: &i32| (x - 2..=x + 2).map(&column_ink).sum::<i32>() + 8 * column_ink(*x);
        let Some(gap) = (start + longest / 2..start + longest * 3 / 4).min_by_key(around) else { break };
        pieces.push(start..gap);
        start = gap;
    }
    pieces.push(start..line.right + 1);
    pieces
}

pub struct Texts(Vec<Text>);

impl Index<LineId> for Texts {
    type Output = Text;

    fn index(&self, id: LineId) -> &Text {
        &self.0[id.0]
    }
}

/// The recogniser behind a cache keyed by a line's pixels, so scrolled text costs nothing.
pub struct CachedRecogniser {
    recogniser: Recogniser,
    recent: HashMap<u128, Vec<Glyph>>,
    older: HashMap<u128, Vec<Glyph>>,
}

impl CachedRecogniser {
    pub fn new(recogniser: Recogniser) -> Self {
        Self { recogniser, recent: HashMap::new(), older: HashMap::new() }
    }

    pub fn forget(&mut self) {
        self.recent.clear();
        self.older.clear();
    }

    pub fn read(&mut self, requests: Requests) -> Result<Texts> {
        if self.recent.len() > GENERATION {
            self.older = std::mem::take(&mut self.recent);
        }
        let (mut keys, mut unseen) = (Vec::new(), Vec::new());
        for piece in requests.0.iter().flat_map(|request| &request.pieces) {
            if let Some(glyphs) = self.older.remove(&piece.key) {
                self.recent.insert(piece.key, glyphs);
            } else if !self.recent.contains_key(&piece.key) && !keys.contains(&piece.key) {
                keys.push(piece.key);
                unseen.push(&piece.picture);
            }
        }
        self.recent.extend(keys.into_iter().zip(self.recognise(&unseen)?));
        Ok(Texts(requests.0.iter().map(|request| self.assemble(request)).collect()))
    }

    /// Narrowing runs "rn" together, so a line with a doubtful "m" is read again at its full width.
    fn recognise(&self, lines: &[&GrayImage]) -> Result<Vec<Vec<Glyph>>> {
        let mut read =
            self.recogniser.read_all(&lines.iter().map(|line| scaled(line, NARROWED)).collect::<Vec<_>>())?;
        let is_doubtful = |glyph: &Glyph| glyph.character == 'm' && glyph.confidence < 0.98;
        let doubted: Vec<usize> = (0..read.len()).filter(|index| read[*index].iter().any(is_doubtful)).collect();
        let wide: Vec<GrayImage> = doubted.iter().map(|index| scaled(lines[*index], 100)).collect();
        for (index, again) in doubted.into_iter().zip(self.recogniser.read_all(&wide)?) {
            read[index] = again;
        }
        Ok(read)
    }

    fn assemble(&self, request: &Request) -> Text {
        let mut placed: Vec<(i32, char)> =
            request.emoji.iter().map(|columns| ((columns.start + columns.end) / 2, EMOJI)).collect();
        let mut confidence = 1.0_f32;
        for piece in &request.pieces {
            let glyphs = self.recent.get(&piece.key).map_or(&[][..], Vec::as_slice);
            confidence = confidence.min(certainty(glyphs));
            let column = |glyph: &Glyph| piece.columns.start + (glyph.position * piece.columns.len() as f32) as i32;
            placed.extend(glyphs.iter().map(|glyph| (column(glyph), glyph.character)));
        }
        placed.sort_by_key(|(x, _)| *x);
        let text = end_mentions(&placed, &request.spaces);
        // With nothing beside it to give a size, a full stop is a ring like any other.
        let text = if request.is_speck && matches!(text.trim(), "0" | "o" | "O" | "°") { "。" } else { text.trim() };
        Text { text: text.to_owned(), confidence: (confidence * 1000.0).round() / 1000.0 }
    }
}

/// That of the least certain character. Half-width against full-width punctuation is often a toss-up, and harmless.
fn certainty(glyphs: &[Glyph]) -> f32 {
    let letters = glyphs.iter().filter(|glyph| glyph.character.is_alphanumeric());
    letters.map(|glyph| glyph.confidence).fold(if glyphs.is_empty() { 0.0 } else { 1.0 }, f32::min)
}

fn scaled(picture: &GrayImage, percent_of_width: u32) -> GrayImage {
    let width = picture.width() * HEIGHT * percent_of_width / 100 / picture.height().max(1);
    // The network takes steps of eight pixels.
    resize(picture, width.next_multiple_of(8).max(16), HEIGHT, FilterType::CatmullRom)
}
