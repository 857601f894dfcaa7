//! Lets each step of a line see the others, and names its likeliest character.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::Softmax;

use super::arithmetic::{Activation, Extremes, add};
use super::dense::{Dense, product};
use super::map::{Depthwise, Map};
use super::weights::Weights;

/// What the network sees at one step along a line.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    /// With its likelihood.
    Character(char, f32),
    /// Between characters, though this one came close.
    Nearly(char),
    Blank,
}

pub struct Head {
    bypass: Dense,
    reduce: Dense,
    neighbours: Depthwise,
    layers: [Attention; 2],
    norm: Norm,
    classify: Dense,
    /// The classes after the first, which is no character.
    alphabet: Vec<char>,
}

impl Head {
    pub fn take(mut weights: Weights) -> Result<Self> {
        const WINDOW_WIDTH: usize = 7;
        const LAST_EPSILON: f32 = 1e-6;
        let listed = weights.alphabet.lines().map(|line| line.chars().next().unwrap_or(' '));
        let alphabet = listed.chain([' ']).collect();
        let bypass = Dense::exact(weights.normalised()?, Activation::Silu);
        let channels = bypass.outputs();
        let head = Self {
            bypass,
            reduce: Dense::exact(weights.normalised()?, Activation::Silu),
            neighbours: Depthwise::new(weights.normalised()?, WINDOW_WIDTH, 1),
            layers: [Attention::take(&mut weights, channels)?, Attention::take(&mut weights, channels)?],
            norm: Norm::take(&mut weights, channels, LAST_EPSILON)?,
            classify: Dense::in_bytes(weights.affine()?, Activation::None, &[0.0]),
            alphabet,
        };
        ensure!(head.classify.outputs() == head.alphabet.len() + 1, "the recogniser does not match its alphabet");
        Ok(head)
    }

    pub fn run(&self, features: &Map) -> Result<Vec<Step>> {
        const COLUMNS_PER_STEP: usize = 2;
        /// Each has a score for every class, so a whole line's would leave the cache.
        const STEPS_AT_ONCE: usize = 6;
        let pooled = features.pooled(COLUMNS_PER_STEP);
        let mut steps = Map { channels: self.reduce.outputs(), values: self.reduce.run(&pooled.values)?, ..pooled };
        let mut near = self.neighbours.run(&steps).values;
        Activation::Silu.apply(&mut near);
        add(&mut steps.values, &near);
        self.layers.iter().try_for_each(|layer| layer.add_to(&mut steps.values))?;
        let mut values = self.norm.of(&steps.values);
        add(&mut values, &self.bypass.run(&pooled.values)?);
        let read = values.par_chunks(STEPS_AT_ONCE * steps.channels).map(|steps| {
            let mut scores = self.classify.run(steps)?;
            Ok(scores.chunks_mut(self.classify.outputs()).map(|scores| self.likeliest(scores)).collect())
        });
        Ok(read.collect::<Result<Vec<Vec<Step>>>>()?.concat())
    }

    fn likeliest(&self, scores: &mut [f32]) -> Step {
        /// The logarithm of the odds against a character that still came close: one in twenty.
        const CLOSE: f32 = 3.0;
        let (blank, (_, most)) = (scores[0], Extremes(&scores[1..]).dispatch());
        if blank - most > CLOSE {
            return Step::Blank;
        }
        let index = scores[1..].iter().position(|score| *score == most).unwrap_or_default();
        if blank >= most {
            return Step::Nearly(self.alphabet[index]);
        }
        Step::Character(self.alphabet[index], Softmax::new_mut(scores).dispatch()[index + 1])
    }
}

struct Attention {
    first_norm: Norm,
    /// A query, a key and a value for each step.
    ask: Dense,
    gather: Dense,
    second_norm: Norm,
    expand: Dense,
    project: Dense,
}

impl Attention {
    fn take(weights: &mut Weights, channels: usize) -> Result<Self> {
        const EPSILON: f32 = 1e-5;
        Ok(Self {
            first_norm: Norm::take(weights, channels, EPSILON)?,
            ask: Dense::exact(weights.affine()?, Activation::None),
            gather: Dense::exact(weights.affine()?, Activation::None),
            second_norm: Norm::take(weights, channels, EPSILON)?,
            expand: Dense::exact(weights.affine()?, Activation::Silu),
            project: Dense::exact(weights.affine()?, Activation::None),
        })
    }

    fn add_to(&self, steps: &mut [f32]) -> Result<()> {
        const HEADS: usize = 8;
        let channels = self.ask.inputs;
        let (count, size) = (steps.len() / channels, channels / HEADS);
        let asked = self.ask.run(&self.first_norm.of(steps))?;
        let asked = NdTensorView::from_data([count, 3, HEADS, size], asked.as_slice());
        let mut heard = vec![0.0; steps.len()];
        for head in 0..HEADS {
            let [queries, keys, values] = [0, 1, 2].map(|part: usize| asked.slice((.., part, head)));
            let mut shares = product(queries, keys.transposed(), (size as f32).sqrt().recip())?;
            shares.chunks_mut(count).for_each(|row| _ = Softmax::new_mut(row).dispatch());
            let mixed = product(NdTensorView::from_data([count, count], shares.as_slice()), values, 1.0)?;
            for (step, mixed) in heard.chunks_mut(channels).zip(mixed.chunks(size)) {
                step[head * size..][..size].copy_from_slice(mixed);
            }
        }
        add(steps, &self.gather.run(&heard)?);
        add(steps, &self.project.run(&self.expand.run(&self.second_norm.of(steps))?)?);
        Ok(())
    }
}

/// Layer normalisation.
struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn take(weights: &mut Weights, channels: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { gain: weights.vector(channels)?, bias: weights.vector(channels)?, epsilon })
    }

    fn of(&self, steps: &[f32]) -> Vec<f32> {
        let (channels, mut out) = (self.gain.len(), Vec::with_capacity(steps.len()));
        for step in steps.chunks(channels) {
            let mean = step.iter().sum::<f32>() / channels as f32;
            let variance = step.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / channels as f32;
            let spread = (variance + self.epsilon).sqrt();
            let parts = step.iter().zip(&self.gain).zip(&self.bias);
            out.extend(parts.map(|((value, gain), bias)| (value - mean) / spread * gain + bias));
        }
        out
    }
}
