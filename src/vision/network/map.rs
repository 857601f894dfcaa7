//! What passes between layers, and the convolutions that look at a pixel's neighbours.

use anyhow::Result;
use image::GrayImage;
use rayon::prelude::*;
use rten_simd::SimdOp;

use super::arithmetic::AddWeighted;
use super::dense::Dense;
use super::weights::Affine;

/// So many pixels go through a layer at once. They stay in the cache, and every matrix kernel divides them evenly.
pub const TILE: usize = 48;

/// Row by row, with each pixel's channels side by side.
pub struct Map {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub values: Vec<f32>,
}

/// A square of pixels, moved over a map whose surroundings are zero.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: usize,
    pub stride: usize,
}

impl Map {
    pub fn of(line: &GrayImage) -> Self {
        /// The network takes brightness from -1 to 1.
        const MID_GREY: f32 = 127.5;
        let values = line.iter().map(|value| f32::from(*value) / MID_GREY - 1.0).collect();
        Self { height: line.height() as usize, width: line.width() as usize, channels: 1, values }
    }

    fn zeros(height: usize, width: usize, channels: usize) -> Self {
        Self { height, width, channels, values: vec![0.0; height * width * channels] }
    }

    /// The row `reach` above `y`, if there is one.
    fn row(&self, y: usize, reach: usize) -> Option<&[f32]> {
        self.values.chunks_exact(self.width * self.channels).nth(y.checked_sub(reach)?)
    }

    pub fn convolved(&self, Window { size, stride }: Window, layer: &Dense) -> Result<Self> {
        let mut out = Self::zeros(self.height.div_ceil(stride), self.width.div_ceil(stride), layer.outputs());
        let (reach, channels, out_width) = ((size - 1) / 2, self.channels, out.width);
        out.values.par_chunks_mut(TILE * layer.outputs()).enumerate().try_for_each(|(tile, out)| {
            let mut patches = vec![0.0; out.len() / layer.outputs() * layer.inputs];
            for (pixel, patch) in (tile * TILE..).zip(patches.chunks_exact_mut(layer.inputs)) {
                let (y, x) = (pixel / out_width * stride, pixel % out_width * stride);
                let (left, right) = (x.saturating_sub(reach), (x + size - reach).min(self.width));
                for (down, strip) in patch.chunks_exact_mut(size * channels).enumerate() {
                    let Some(row) = self.row(y + down, reach) else { continue };
                    let seen = &row[left * channels..right * channels];
                    strip[(left + reach - x) * channels..][..seen.len()].copy_from_slice(seen);
                }
            }
            layer.run_into(&patches, out)
        })?;
        Ok(out)
    }

    /// Each pixel becomes the greatest of itself and those below and to its right, followed by `other`'s channels.
    pub fn greatest_beside(&self, other: &Self) -> Self {
        let mut out = Self::zeros(self.height, self.width, self.channels + other.channels);
        let pixels = out.values.chunks_exact_mut(out.channels).zip(other.values.chunks_exact(other.channels));
        for (index, (pixel, others)) in pixels.enumerate() {
            let (y, x) = (index / self.width, index % self.width);
            let (below, right) = ((y + 1).min(self.height - 1), (x + 1).min(self.width - 1));
            let (greatest, rest) = pixel.split_at_mut(self.channels);
            for (y, x) in [(y, x), (y, right), (below, x), (below, right)] {
                let values = &self.values[(y * self.width + x) * self.channels..];
                greatest.iter_mut().zip(values).for_each(|(most, value)| *most = value.max(*most));
            }
            rest.copy_from_slice(others);
        }
        out
    }

    /// Of each channel.
    pub fn means(&self) -> Vec<f32> {
        self.pooled(self.width).values
    }

    /// One row, with the mean of each run of so many columns.
    pub fn pooled(&self, columns: usize) -> Self {
        let mut out = Self::zeros(1, self.width / columns, self.channels);
        let weights = vec![1.0 / (columns * self.height) as f32; self.channels];
        for row in self.values.chunks_exact(self.width * self.channels) {
            let runs = row.chunks_exact(columns * self.channels);
            for (sums, run) in out.values.chunks_exact_mut(self.channels).zip(runs) {
                for pixels in run.chunks_exact(self.channels) {
                    AddWeighted { sums, pixels, weights: &weights }.dispatch();
                }
            }
        }
        out
    }
}

/// A convolution in which each channel sees only itself.
pub struct Depthwise {
    /// For each place in the window, a weight for each channel.
    weights: Vec<Vec<f32>>,
    bias: Vec<f32>,
    window_width: usize,
    /// It steps down by so many rows, and always across by one column.
    stride: usize,
}

impl Depthwise {
    pub fn new(affine: Affine, window_width: usize, stride: usize) -> Self {
        let at = |place: usize| affine.weights.iter().skip(place).step_by(affine.inputs()).copied().collect();
        Self { weights: (0..affine.inputs()).map(at).collect(), bias: affine.bias, window_width, stride }
    }

    pub fn run(&self, map: &Map) -> Map {
        let (height, channels) = (map.height.div_ceil(self.stride), map.channels);
        let mut out = Map { height, values: self.bias.repeat(height * map.width), ..*map };
        let (reach_up, reach_left) = (self.weights.len() / self.window_width / 2, self.window_width / 2);
        out.values.par_chunks_mut(map.width * channels).enumerate().for_each(|(y, sums)| {
            for (place, weights) in self.weights.iter().enumerate() {
                let (down, across) = (place / self.window_width, place % self.window_width);
                let Some(row) = map.row(y * self.stride + down, reach_up) else { continue };
                let sums = sums.get_mut(reach_left.saturating_sub(across) * channels..).unwrap_or_default();
                let pixels = row.get(across.saturating_sub(reach_left) * channels..).unwrap_or_default();
                AddWeighted { sums, pixels, weights }.dispatch();
            }
        });
        out
    }
}
