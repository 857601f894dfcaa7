//! Turns requested lines into text, and recognises only those not seen before.

use std::collections::HashMap;
use std::ops::Index;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::recognise::{Glyph, Recogniser};
use super::requests::{Key, LineId, Request, Requests};
use super::{emoji, looks};

/// Lines remembered in each of the cache's two generations.
const LINES_PER_GENERATION: usize = 2000;
/// How long an unused network stays loaded: longer than the pauses of a lively chat, and shorter than those between sweeps.
const KEPT_FOR: Duration = Duration::from_secs(45);

#[derive(Debug, Clone, Default)]
pub struct Text {
    pub text: String,
    /// That of the least certain character.
    pub confidence: f32,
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

pub struct Texts(Vec<Text>);

impl Index<LineId> for Texts {
    type Output = Text;

    fn index(&self, id: LineId) -> &Text {
        &self.0[id.0]
    }
}

/// The recogniser behind a cache keyed by a line's pixels, so scrolled text costs nothing.
pub struct CachedRecogniser {
    /// `None` while it rests. Lines that were seen before are read without it.
    recogniser: Option<Recogniser>,
    path: PathBuf,
    used_at: Instant,
    recent: HashMap<Key, Vec<Glyph>>,
    older: HashMap<Key, Vec<Glyph>>,
}

impl CachedRecogniser {
    pub fn new(recogniser: Recogniser) -> Self {
        let (path, used_at) = (recogniser.path.clone(), Instant::now());
        Self { recogniser: Some(recogniser), path, used_at, recent: HashMap::new(), older: HashMap::new() }
    }

    /// Gives back the network's memory if it has had nothing to read for a while.
    pub fn rest(&mut self) {
        self.recogniser.take_if(|_| self.used_at.elapsed() >= KEPT_FOR);
    }

    #[cfg(feature = "internal")]
    pub fn forget(&mut self) {
        self.recent.clear();
        self.older.clear();
    }

    pub fn read(&mut self, requests: Requests) -> Result<Texts> {
        if self.recent.len() > LINES_PER_GENERATION {
            self.older = std::mem::take(&mut self.recent);
        }
        let (mut keys, mut unseen) = (Vec::new(), Vec::new());
        for piece in requests.0.iter().flat_map(|request| &request.pieces) {
            if let Some(glyphs) = self.older.remove(&piece.key()) {
                self.recent.insert(piece.key(), glyphs);
            } else if !self.recent.contains_key(&piece.key()) && !keys.contains(&piece.key()) {
                keys.push(piece.key());
                unseen.push(piece);
            }
        }
        if !unseen.is_empty() {
            let recogniser = self.recogniser.take().map_or_else(|| Recogniser::load(&self.path), Ok)?;
            self.recent.extend(keys.into_iter().zip(looks::read(self.recogniser.insert(recogniser), &unseen)?));
            self.used_at = Instant::now();
        }
        Ok(Texts(requests.0.iter().map(|request| self.assemble(request)).collect()))
    }

    fn assemble(&self, request: &Request) -> Text {
        const CONFIDENCE_STEPS: f32 = 1000.0;
        let mut placed: Vec<(i32, char)> =
            request.emoji.iter().map(|columns| ((columns.start + columns.end) / 2, emoji::MARK)).collect();
        let mut confidence = 1.0_f32;
        for piece in &request.pieces {
            let glyphs = self.recent.get(&piece.key()).map_or(&[][..], Vec::as_slice);
            confidence = confidence.min(certainty(glyphs));
            let column = |glyph: &Glyph| piece.columns.start + (glyph.position * piece.columns.len() as f32) as i32;
            placed.extend(glyphs.iter().map(|glyph| (column(glyph), glyph.character)));
        }
        placed.sort_by_key(|(x, _)| *x);
        let text = end_mentions(&placed, &request.spaces);
        // With nothing beside it to give a size, a full stop is a ring like any other.
        let text = if request.is_speck && matches!(text.trim(), "0" | "o" | "O" | "°") { "。" } else { text.trim() };
        Text { text: text.to_owned(), confidence: (confidence * CONFIDENCE_STEPS).round() / CONFIDENCE_STEPS }
    }
}

/// That of the least certain character. Half-width against full-width punctuation is often a toss-up, and harmless.
fn certainty(glyphs: &[Glyph]) -> f32 {
    let letters = glyphs.iter().filter(|glyph| glyph.character.is_alphanumeric());
    letters.map(|glyph| glyph.confidence).fold(if glyphs.is_empty() { 0.0 } else { 1.0 }, f32::min)
}
