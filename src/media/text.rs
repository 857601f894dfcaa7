//! Reads the text in a picture. Leaves and brickwork look like lines too, so only what the recogniser is sure of counts.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use image::{DynamicImage, GrayImage};

use super::text_lines::{self, Line};
use crate::domain::intent::classify;
use crate::domain::text::is_chinese;
use crate::vision::recognise::{Glyph, Recogniser};

/// The length of all the lines that are tried in one picture, in their heights. It bounds the time.
const MOST_LENGTH: f32 = 4000.0;
/// Ends a text of which more was left than could be tried.
pub const CUT_SHORT: &str = "\n…";
/// What stripes, rings and grids are read as.
const SHAPES: &str = "01IilOo8HEXxVv一二三十口回日目田丨工王川山中米";

struct Read {
    line: Line,
    text: String,
    confidence: f32,
}

impl Read {
    fn new(line: Line, glyphs: &[Glyph]) -> Self {
        let letters = || glyphs.iter().filter(|glyph| glyph.character.is_alphanumeric());
        let confidence = letters().map(|glyph| glyph.confidence).sum::<f32>() / letters().count().max(1) as f32;
        let text: String = glyphs.iter().map(|glyph| glyph.character).collect();
        Self { line, text: text.trim().to_owned(), confidence }
    }

    fn letters(&self) -> impl Iterator<Item = char> {
        self.text.chars().filter(|character| character.is_alphanumeric())
    }

    /// The fewer its characters, the surer each must be. A strip that is mostly passed over is no line.
    fn is_text(&self) -> bool {
        let least = match self.letters().count() {
            1 if self.letters().all(|letter| letter.is_ascii_digit() || is_chinese(letter)) => 0.99,
            0 | 1 => return false,
            2 | 3 => 0.93,
            _ => 0.87,
        };
        self.confidence >= least && self.text.chars().count() as f32 * 2.0 >= self.line.length()
    }

    /// Whether chance could not have given it.
    fn is_proof(&self) -> bool {
        let telling: BTreeSet<char> = self.letters().filter(|letter| !SHAPES.contains(*letter)).collect();
        let weight: usize = telling.iter().map(|letter| if is_chinese(*letter) { 2 } else { 1 }).sum();
        let is_long_number = self.letters().filter(char::is_ascii_digit).count() >= 5 && weight >= 1;
        let is_a_cry =
            || weight >= 1 && self.letters().all(char::is_alphabetic) && classify(&self.text, None).intent.is_urgent();
        self.confidence >= 0.95 && (weight >= 3 || is_long_number || is_a_cry())
    }

    /// Whether a lone character at `line` would belong with it, as a quantity does on a receipt.
    fn shares_row_with(&self, line: &Line, page: Line) -> bool {
        let (size, other) = (self.line.rect.height(), line.rect.height());
        (level(&self.line, page) - level(line, page)).abs() * 3 <= size && other * 2 >= size && other * 4 <= size * 5
    }
}

/// How far down it lies on a page that slants as `page` does.
fn level(line: &Line, page: Line) -> i32 {
    line.rect.centre().y - page.drop_at(line.rect.centre().x)
}

/// Row by row.
pub fn read(picture: GrayImage, load: impl FnOnce() -> Result<Recogniser>) -> Result<String> {
    const SHORTEST_WORD: f32 = 1.25;
    let (sharp, lone): (Vec<Line>, Vec<Line>) =
        lines_in(&picture).into_iter().partition(|line| line.length() >= SHORTEST_WORD);
    let large: Vec<Line> = large_lines_in(&picture).filter(|line| line.length() >= SHORTEST_WORD).collect();
    if !sharp.iter().chain(&large).any(|line| line.cut_from(&picture).is_some()) {
        return Ok(String::new());
    }
    let mut reader = Reader { recogniser: load()?, picture, found: Vec::new() };
    let is_whole = reader.try_all(sharp, MOST_LENGTH)?;
    reader.try_all(large, MOST_LENGTH / 8.0)?;
    let proofs = reader.found.iter().filter(|read| read.is_proof());
    let Some(page) = proofs.map(|read| read.line).max_by_key(|line| line.rect.width()) else {
        return Ok(String::new());
    };
    let lone = lone.into_iter().filter(|line| reader.found.iter().any(|read| read.shares_row_with(line, page)));
    reader.try_all(lone.collect(), MOST_LENGTH / 8.0)?;
    Ok(in_rows(reader.found, page) + if is_whole { "" } else { CUT_SHORT })
}

/// A screenful at a time from the top, and there the longest first, so that a line comes before its own fragments.
fn lines_in(picture: &GrayImage) -> Vec<Line> {
    const SCREENFUL: i32 = 3000;
    let mut lines = text_lines::find(picture);
    lines.sort_by_key(|line| (line.rect.top / SCREENFUL, Reverse(line.rect.width())));
    lines
}

/// Large or blurred letters have whole outlines only in a smaller copy.
fn large_lines_in(picture: &GrayImage) -> impl Iterator<Item = Line> + use<> {
    const LOWEST: i32 = 14;
    let whole = DynamicImage::from(picture.clone());
    [4, 2].into_iter().flat_map(move |shrink: u32| {
        let small = whole.thumbnail_exact((whole.width() / shrink).max(1), (whole.height() / shrink).max(1));
        let lines = lines_in(&small.into_luma8()).into_iter().filter(|line| line.rect.height() >= LOWEST);
        lines.map(move |line| line.enlarged(shrink as i32))
    })
}

struct Reader {
    recogniser: Recogniser,
    picture: GrayImage,
    found: Vec<Read>,
}

impl Reader {
    /// Reads several at a time. False if some were left, because their length together passed `most`.
    fn try_all(&mut self, lines: Vec<Line>, most: f32) -> Result<bool> {
        const BATCH: usize = 8;
        let (mut batch, mut cuts, mut length) = (Vec::<Line>::new(), Vec::new(), 0.0);
        for line in lines {
            if batch.len() == BATCH || batch.iter().any(|earlier| earlier.overlaps(&line)) {
                self.recognise(&std::mem::take(&mut batch), &std::mem::take(&mut cuts))?;
            }
            if !self.may_add(&line) {
                continue;
            }
            if length > most {
                return self.recognise(&batch, &cuts).map(|()| false);
            }
            if let Some(cut) = line.cut_from(&self.picture) {
                length += line.length() + 1.0;
                batch.push(line);
                cuts.push(cut);
            }
        }
        self.recognise(&batch, &cuts).map(|()| true)
    }

    /// Not if it has been read, or if it is a paragraph that passes for a line.
    fn may_add(&self, line: &Line) -> bool {
        let (small, alike): (Vec<&Read>, Vec<&Read>) = (self.found.iter().filter(|read| read.line.overlaps(line)))
            .partition(|read| read.line.rect.height() * 2 < line.rect.height());
        let covered: i32 = alike.iter().map(|read| read.line.rect.width()).sum();
        !small.into_iter().any(Read::is_proof)
            && line.rect.width() - covered > line.rect.height() * i32::from(covered > 0)
    }

    /// A line takes the place of those that it overlaps, if it says more.
    fn recognise(&mut self, lines: &[Line], cuts: &[GrayImage]) -> Result<()> {
        let seen = self.recogniser.side_by_side(cuts, |cut| self.recogniser.read(cut))?;
        let all = lines.iter().zip(seen).map(|(line, seen)| Read::new(*line, &seen.glyphs));
        for read in all.filter(Read::is_text) {
            let is_rival = |other: &Read| other.line.overlaps(&read.line);
            let said: usize =
                self.found.iter().filter(|other| is_rival(other)).map(|other| other.letters().count()).sum();
            if read.letters().count() > said {
                self.found.retain(|other| !is_rival(other));
                self.found.push(read);
            }
        }
        Ok(())
    }
}

/// What stands side by side stays on one row, as a price does with its item.
fn in_rows(mut found: Vec<Read>, page: Line) -> String {
    let level = |read: &Read| level(&read.line, page);
    found.sort_by_key(level);
    let is_one_row = |upper: &Read, lower: &Read| {
        (level(lower) - level(upper)) * 2 < upper.line.rect.height().min(lower.line.rect.height())
    };
    let rows = found.chunk_by_mut(is_one_row).map(|row| {
        row.sort_by_key(|read| read.line.rect.left);
        row.iter().map(|read| read.text.as_str()).collect::<Vec<_>>().join(" ")
    });
    rows.collect::<Vec<_>>().join("\n")
}
