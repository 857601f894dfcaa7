//! The convolutions, which turn a line's pixels into features.

use anyhow::Result;
use rayon::prelude::*;

use super::arithmetic::{Activation, add};
use super::dense::Dense;
use super::map::{Depthwise, Map, TILE, Window};
use super::weights::{Affine, Weights};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// It weighs its channels by their means over the whole line.
    Gated,
    /// It halves the height.
    Halving,
}

const BLOCKS: [Kind; 13] = {
    use Kind::{Gated, Halving, Plain};
    [Gated, Plain, Plain, Halving, Gated, Plain, Gated, Plain, Gated, Plain, Halving, Gated, Plain]
};

pub struct Backbone {
    stem: Stem,
    blocks: Vec<Block>,
}

impl Backbone {
    /// `sample` goes through the layers as they are made, and shows each what its inputs are usually like.
    pub fn take(weights: &mut Weights, mut sample: Map) -> Result<Self> {
        let stem = Stem::take(weights, &mut sample)?;
        let blocks = BLOCKS.iter().map(|kind| Block::take(weights, *kind, &mut sample)).collect::<Result<_>>()?;
        Ok(Self { stem, blocks })
    }

    pub fn run(&self, picture: Map) -> Result<Map> {
        self.blocks.iter().try_fold(self.stem.run(&picture)?, |map, block| block.run(&map))
    }
}

/// It leaves a quarter of the height and of the width.
struct Stem {
    edges: Dense,
    narrow: Dense,
    widen: Dense,
    join: Dense,
    mix: Dense,
}

const HALVING: Window = Window { size: 3, stride: 2 };
const PAIRS: Window = Window { size: 2, stride: 1 };
const PIXELS: Window = Window { size: 1, stride: 1 };

impl Stem {
    fn take(weights: &mut Weights, sample: &mut Map) -> Result<Self> {
        const COLOURS: usize = 3;
        let Affine { weights: coloured, bias } = weights.affine()?;
        let grey = Affine { weights: coloured.chunks(COLOURS).map(|colours| colours.iter().sum()).collect(), bias };
        let mut next = |window, input: &Map| {
            let layer = Dense::in_bytes(weights.affine()?, Activation::Relu, &input.means());
            anyhow::Ok((input.convolved(window, &layer)?, layer))
        };
        let edges = Dense::exact(grey, Activation::Relu);
        let edged = sample.convolved(HALVING, &edges)?;
        let (narrowed, narrow) = next(PAIRS, &edged)?;
        let (shapes, widen) = next(PAIRS, &narrowed)?;
        let (joined, join) = next(HALVING, &edged.greatest_beside(&shapes))?;
        let (mixed, mix) = next(PIXELS, &joined)?;
        *sample = mixed;
        Ok(Self { edges, narrow, widen, join, mix })
    }

    fn run(&self, picture: &Map) -> Result<Map> {
        let edges = picture.convolved(HALVING, &self.edges)?;
        let shapes = edges.convolved(PAIRS, &self.narrow)?.convolved(PAIRS, &self.widen)?;
        edges.greatest_beside(&shapes).convolved(HALVING, &self.join)?.convolved(PIXELS, &self.mix)
    }
}

struct Block {
    neighbours: Depthwise,
    gate: Option<[Dense; 2]>,
    expand: Dense,
    project: Dense,
}

impl Block {
    fn take(weights: &mut Weights, kind: Kind, sample: &mut Map) -> Result<Self> {
        const WINDOW_WIDTH: usize = 3;
        let neighbours = Depthwise::new(weights.affine()?, WINDOW_WIDTH, if kind == Kind::Halving { 2 } else { 1 });
        let mut exact = |activation| anyhow::Ok(Dense::exact(weights.affine()?, activation));
        let gate = if kind == Kind::Gated { Some([exact(Activation::Relu)?, exact(Activation::None)?]) } else { None };
        let input = gated(neighbours.run(sample), gate.as_ref())?;
        let expand = Dense::in_bytes(weights.affine()?, Activation::Gelu, &input.means());
        let project = Dense::in_bytes(weights.affine()?, Activation::None, &input.convolved(PIXELS, &expand)?.means());
        let block = Self { neighbours, gate, expand, project };
        *sample = block.run(sample)?;
        Ok(block)
    }

    fn run(&self, map: &Map) -> Result<Map> {
        let map = gated(self.neighbours.run(map), self.gate.as_ref())?;
        let channels = self.project.outputs();
        let mut values = vec![0.0; map.height * map.width * channels];
        let tiles = values.par_chunks_mut(TILE * channels).zip(map.values.par_chunks(TILE * map.channels));
        tiles.try_for_each(|(out, pixels)| {
            self.project.run_into(&self.expand.run(pixels)?, out)?;
            if channels == map.channels {
                add(out, pixels);
            }
            anyhow::Ok(())
        })?;
        Ok(Map { channels, values, ..map })
    }
}

fn gated(mut map: Map, gate: Option<&[Dense; 2]>) -> Result<Map> {
    if let Some([squeeze, excite]) = gate {
        let gates: Vec<f32> = excite.run(&squeeze.run(&map.means())?)?.into_iter().map(hard_sigmoid).collect();
        for pixel in map.values.chunks_exact_mut(map.channels) {
            pixel.iter_mut().zip(&gates).for_each(|(value, gate)| *value *= gate);
        }
    }
    Ok(map)
}

fn hard_sigmoid(value: f32) -> f32 {
    (value / 6.0 + 0.5).clamp(0.0, 1.0)
}
