//! The text recogniser: one line of pixels in, characters out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::GrayImage;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::network::{Network, Step};

/// The height at which the network reads best, in pixels.
pub const HEIGHT: u32 = 48;
/// The lowest that it was trained on. Its time grows with the height.
pub const LEAST_HEIGHT: u32 = 32;
/// The network reads a line in steps of so many pixels.
pub const WIDTH_STEP: u32 = 8;
pub const LEAST_WIDTH: u32 = 2 * WIDTH_STEP;
/// Each line in flight holds its own activations, so more threads would cost memory for little.
const MOST_THREADS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Glyph {
    pub character: char,
    pub confidence: f32,
    /// From 0 at the line's left edge to 1 at its right.
    pub position: f32,
}

pub struct Line {
    pub glyphs: Vec<Glyph>,
    /// The network came close to seeing another character.
    pub may_lack_one: bool,
}

pub struct Recogniser {
    pub(super) path: PathBuf,
    network: Network,
    /// Its own, so that no thread is left when it is dropped.
    threads: ThreadPool,
}

impl Recogniser {
    pub fn load(path: &Path) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = ThreadPoolBuilder::new().num_threads(cores.min(MOST_THREADS)).build()?;
        let network = threads.install(|| Network::load(path));
        let network = network.with_context(|| format!("cannot load the recogniser {}", path.display()))?;
        Ok(Self { path: path.to_owned(), network, threads })
    }

    /// Reads dark text on white, `HEIGHT` or `LEAST_HEIGHT` high.
    pub fn read(&self, line: &GrayImage) -> Result<Line> {
        self.threads.install(|| Ok(decode(&self.network.run(line)?)))
    }

    /// Shares out work that calls `read` among the recogniser's threads.
    pub fn side_by_side<J: Sync, T: Send>(&self, jobs: &[J], work: impl Fn(&J) -> Result<T> + Sync) -> Result<Vec<T>> {
        self.threads.install(|| jobs.par_iter().with_max_len(1).map(&work).collect())
    }
}

fn decode(steps: &[Step]) -> Line {
    let (mut glyphs, mut previous, mut near_misses) = (Vec::<Glyph>::new(), None, Vec::new());
    for (index, step) in steps.iter().enumerate() {
        match (*step, glyphs.last_mut()) {
            // A character that lasts several steps is still one.
            (Step::Character(character, confidence), Some(last)) if Some(character) == previous => {
                last.confidence = last.confidence.max(confidence);
            }
            (Step::Character(character, confidence), _) => {
                glyphs.push(Glyph { character, confidence, position: (index as f32 + 0.5) / steps.len() as f32 });
            }
            (Step::Nearly(character), _) => near_misses.push((glyphs.len(), character)),
            (Step::Blank, _) => {}
        }
        previous = if let Step::Character(character, _) = step { Some(*character) } else { None };
    }
    // A step at the edge of a character nearly shows it again.
    let is_lost = |(next, character): (usize, char)| {
        let beside = &glyphs[next.saturating_sub(1)..glyphs.len().min(next + 1)];
        !character.is_whitespace() && beside.iter().all(|glyph| glyph.character != character)
    };
    Line { may_lack_one: near_misses.into_iter().any(is_lost), glyphs }
}
