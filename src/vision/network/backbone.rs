//! The convolutions, which turn a line's pixels into features.

use anyhow::Result;
use rayon::prelude::*;

use super::arithmetic::{Activation, add};
use super::dense::{Dense, Precision};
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
    pub fn take(weights: &mut Weights, precision: Precision) -> Result<Self> {
        let stem = Stem::take(weights, precision)?;
        Ok(Self {
            stem,
            blocks: BLOCKS.iter().map(|kind| Block::take(weights, *kind, precision)).collect::<Result<_>>()?,
        })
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

impl Stem {
    fn take(weights: &mut Weights, precision: Precision) -> Result<Self> {
        const COLOURS: usize = 3;
        let Affine { weights: coloured, bias } = weights.affine()?;
        let grey = Affine { weights: coloured.chunks(COLOURS).map(|colours| colours.iter().sum()).collect(), bias };
        let mut next = || anyhow::Ok(Dense::new(weights.affine()?, Activation::Relu, precision));
        let edges = Dense::exact(grey, Activation::Relu);
        Ok(Self { edges, narrow: next()?, widen: next()?, join: next()?, mix: next()? })
    }

    fn run(&self, picture: &Map) -> Result<Map> {
        const HALVING: Window = Window { size: 3, stride: 2 };
        const PAIRS: Window = Window { size: 2, stride: 1 };
        const PIXELS: Window = Window { size: 1, stride: 1 };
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
    fn take(weights: &mut Weights, kind: Kind, precision: Precision) -> Result<Self> {
        const WINDOW_WIDTH: usize = 3;
        let neighbours = Depthwise::new(weights.affine()?, WINDOW_WIDTH, if kind == Kind::Halving { 2 } else { 1 });
        let mut exact = |activation| anyhow::Ok(Dense::exact(weights.affine()?, activation));
        let gate = if kind == Kind::Gated { Some([exact(Activation::Relu)?, exact(Activation::None)?]) } else { None };
        let expand = Dense::new(weights.affine()?, Activation::Gelu, precision);
        Ok(Self { neighbours, gate, expand, project: Dense::new(weights.affine()?, Activation::None, precision) })
    }

    fn run(&self, map: &Map) -> Result<Map> {
        let mut map = self.neighbours.run(map);
        if let Some([squeeze, excite]) = &self.gate {
            let gates = excite.run(&squeeze.run(&map.pooled(map.width).values)?)?;
            let gates: Vec<f32> = gates.into_iter().map(hard_sigmoid).collect();
            for pixel in map.values.chunks_exact_mut(map.channels) {
                pixel.iter_mut().zip(&gates).for_each(|(value, gate)| *value *= gate);
            }
        }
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

fn hard_sigmoid(value: f32) -> f32 {
    (value / 6.0 + 0.5).clamp(0.0, 1.0)
}
