//! The text recogniser: one line of pixels in, characters out.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use image::GrayImage;
use rten::{Model, ModelOptions, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

/// The height that the network takes, in pixels.
pub const HEIGHT: u32 = 48;
/// The network reads a line in steps of so many pixels.
pub const WIDTH_STEP: u32 = 8;
pub const LEAST_WIDTH: u32 = 2 * WIDTH_STEP;
/// Each line in flight holds its own activations, so more lanes would cost memory for little.
const MAX_LANES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Glyph {
    pub character: char,
    pub confidence: f32,
    /// From 0 at the line's left edge to 1 at its right.
    pub position: f32,
}

pub struct Recogniser {
    pub(super) path: PathBuf,
    model: Model,
    alphabet: Vec<char>,
    /// One single-threaded pool for each line in flight: the network is too small to share well.
    lanes: Vec<Arc<ThreadPool>>,
}

impl Recogniser {
    pub fn load(path: &Path) -> Result<Self> {
        let model = ModelOptions::with_all_ops()
            .prepack_weights(true)
            .load_file(path)
            .with_context(|| format!("cannot load the recogniser {}", path.display()))?;
        let characters = model.metadata().get("character").context("the recogniser has no alphabet")?;
        // Class 0 is "no character", and the last is the space.
        let listed = characters.lines().map(|line| line.chars().next().unwrap_or(' '));
        let alphabet = std::iter::once('\0').chain(listed).chain([' ']).collect();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let lanes = (0..cores.min(MAX_LANES)).map(|_| Arc::new(ThreadPool::with_num_threads(1))).collect();
        Ok(Self { path: path.to_owned(), model, alphabet, lanes })
    }

    /// Reads lines of dark text on white, each `HEIGHT` high.
    pub fn read_all(&self, lines: &[GrayImage]) -> Result<Vec<Vec<Glyph>>> {
        if let [only] = lines {
            return Ok(vec![self.read(only, None)?]);
        }
        // Widest first, so that the lanes finish together.
        let mut order: Vec<usize> = (0..lines.len()).collect();
        order.sort_by_key(|index| std::cmp::Reverse(lines[*index].width()));
        let next = AtomicUsize::new(0);
        let work = |lane: &Arc<ThreadPool>| -> Result<Vec<_>> {
            std::iter::from_fn(|| order.get(next.fetch_add(1, Ordering::Relaxed)))
                .map(|index| Ok((*index, self.read(&lines[*index], Some(lane.clone()))?)))
                .collect()
        };
        let mut read = vec![Vec::new(); lines.len()];
        std::thread::scope(|scope| {
            let lanes = self.lanes.iter().take(lines.len());
            for worker in lanes.map(|lane| scope.spawn(|| work(lane))).collect::<Vec<_>>() {
                for (index, glyphs) in worker.join().map_err(|_| anyhow!("the recogniser crashed"))?? {
                    read[index] = glyphs;
                }
            }
            Ok(read)
        })
    }

    fn read(&self, line: &GrayImage, lane: Option<Arc<ThreadPool>>) -> Result<Vec<Glyph>> {
        /// The network takes brightness from -1 to 1.
        const MID_GREY: f32 = 127.5;
        const COLOUR_CHANNELS: usize = 3;
        let plane: Vec<f32> = line.iter().map(|value| f32::from(*value) / MID_GREY - 1.0).collect();
        let input = NdTensor::from_data(
            [1, COLOUR_CHANNELS, HEIGHT as usize, line.width() as usize],
            plane.repeat(COLOUR_CHANNELS),
        );
        let output = self.model.run_one(input.into(), Some(RunOptions::default().with_thread_pool(lane)))?;
        let scores: NdTensor<f32, 3> = output.try_into()?;
        let [_, steps, classes] = scores.shape();
        ensure!(classes == self.alphabet.len(), "the recogniser does not match its alphabet");
        let scores = scores.into_data();

        let mut glyphs: Vec<Glyph> = Vec::new();
        let mut previous = 0;
        for (step, scores) in scores.chunks(classes).enumerate() {
            let (class, confidence) = best(scores);
            match glyphs.last_mut() {
                _ if class == 0 => {}
                // A character that lasts several steps is still one.
                Some(last) if class == previous => last.confidence = last.confidence.max(confidence),
                _ => glyphs.push(Glyph {
                    character: self.alphabet[class],
                    confidence,
                    position: (step as f32 + 0.5) / steps as f32,
                }),
            }
            previous = class;
        }
        Ok(glyphs)
    }
}

fn best(scores: &[f32]) -> (usize, f32) {
    /// Scores sum to one.
    const UNBEATABLE_SCORE: f32 = 0.5;
    // Most steps end at class 0.
    if let Some(class) = scores.iter().position(|score| *score > UNBEATABLE_SCORE) {
        return (class, scores[class]);
    }
    scores.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
