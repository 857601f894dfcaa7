//! The loops that most of the time outside matrix products goes to, in the processor's widest vectors.
//!
//! `rten_vecmath` has some of them, but built on calls that the compiler may not inline, and then they take many times as long.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps, ToFloat};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::Silu;

#[derive(Debug, Clone, Copy)]
pub enum Activation {
    None,
    Relu,
    Gelu,
    Silu,
}

impl Activation {
    pub fn apply(self, values: &mut [f32]) {
        match self {
            Self::None => {}
            Self::Relu => Relu.map_mut(values),
            Self::Gelu => Gelu.map_mut(values),
            Self::Silu => Silu {}.map_mut(values),
        }
    }
}

struct Relu;

impl SimdUnaryOp<f32> for Relu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, values: I::F32) -> I::F32 {
        isa.f32().max(values, isa.f32().zero())
    }
}

/// Within 0.0006 of the true one, at a third of the cost.
struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, values: I::F32) -> I::F32 {
        /// The odd terms of a minimax fit to the normal distribution, highest first. It gives 0 and 1 at `REACH`.
        const TERMS: [f32; 6] = [-4.668_165e-7, 2.600_877e-5, -6.052_165e-4, 7.772_067e-3, -6.238_34e-2, 0.396_303_1];
        const REACH: f32 = 3.75;
        let ops = isa.f32();
        let near = ops.clamp(values, ops.splat(-REACH), ops.splat(REACH));
        let (square, mut sum) = (ops.mul(near, near), ops.splat(TERMS[0]));
        for term in &TERMS[1..] {
            sum = ops.mul_add(sum, square, ops.splat(*term));
        }
        ops.mul(values, ops.mul_add(sum, near, ops.splat(0.5)))
    }
}

/// The least and the greatest.
pub struct Extremes<'a>(pub &'a [f32]);

impl SimdOp for Extremes<'_> {
    type Output = (f32, f32);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> (f32, f32) {
        let ops = isa.f32();
        let last = ops.load(&self.0[self.0.len() - ops.len()..]);
        let (mut lows, mut highs) = (last, last);
        for values in self.0.chunks_exact(ops.len()) {
            (lows, highs) = (ops.min(lows, ops.load(values)), ops.max(highs, ops.load(values)));
        }
        let least = lows.to_array().into_iter().fold(f32::MAX, |a, b| if a < b { a } else { b });
        (least, highs.to_array().into_iter().fold(f32::MIN, |a, b| if a > b { a } else { b }))
    }
}

/// Rows of numbers as bytes. Each row has a range of its own, so that a faint pixel loses nothing to a strong one.
pub struct Bytes {
    pub values: Vec<u8>,
    /// For each row, the byte that stands for zero.
    pub zeros: Vec<u8>,
    /// For each row, what a difference of one is worth.
    pub steps: Vec<f32>,
}

pub struct ToBytes<'a> {
    pub rows: &'a [f32],
    pub length: usize,
}

impl SimdOp for ToBytes<'_> {
    type Output = Bytes;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Bytes {
        let (ops, count) = (isa.f32(), self.rows.len() / self.length);
        let (mut zeros, mut steps) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut values, lanes) = (vec![0; self.rows.len()], isa.u8().len());
        for (row, bytes) in self.rows.chunks_exact(self.length).zip(values.chunks_exact_mut(self.length)) {
            let (least, most) = Extremes(row).eval(isa);
            let (least, most) = (least.min(0.0), most.max(f32::EPSILON));
            let step = (most - least) / f32::from(u8::MAX);
            let zero = (0.5 - least / step) as u8;
            // The half makes cutting off the fraction round.
            let (gain, offset) = (step.recip(), f32::from(zero) + 0.5);
            for (numbers, bytes) in row.chunks_exact(lanes).zip(bytes.chunks_exact_mut(lanes)) {
                let mut whole = [isa.i32().zero(); 4];
                for (whole, numbers) in whole.iter_mut().zip(numbers.chunks_exact(ops.len())) {
                    *whole = ops.to_int_trunc(ops.mul_add(ops.load(numbers), ops.splat(gain), ops.splat(offset)));
                }
                let low = isa.i32().narrow_saturate(whole[0], whole[1]);
                let high = isa.i32().narrow_saturate(whole[2], whole[3]);
                isa.u8().store(isa.i16().narrow_saturate(low, high), bytes);
            }
            for index in self.length - self.length % lanes..self.length {
                bytes[index] = (row[index] * gain + offset) as u8;
            }
            zeros.push(zero);
            steps.push(step);
        }
        Bytes { values, zeros, steps }
    }
}

/// Turns the sums of a product of bytes, which lie in `rows` as integers, into the numbers that they stand for.
pub struct FromSums<'a> {
    pub rows: &'a mut [f32],
    pub row_steps: &'a [f32],
    pub column_steps: &'a [f32],
    pub bias: &'a [f32],
}

impl SimdOp for FromSums<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, columns) = (isa.f32(), self.bias.len());
        let (lanes, whole) = (ops.len(), columns - columns % ops.len());
        for (row, row_step) in self.rows.chunks_exact_mut(columns).zip(self.row_steps) {
            let factors = self.column_steps.chunks_exact(lanes).zip(self.bias.chunks_exact(lanes));
            for (sums, (steps, bias)) in row.chunks_exact_mut(lanes).zip(factors) {
                let values = isa.i32().to_float(ops.load(sums).reinterpret_cast());
                let steps = ops.mul(ops.load(steps), ops.splat(*row_step));
                ops.store(ops.mul_add(values, steps, ops.load(bias)), sums);
            }
            for (column, sum) in row.iter_mut().enumerate().skip(whole) {
                *sum = sum.to_bits().cast_signed() as f32 * self.column_steps[column] * row_step + self.bias[column];
            }
        }
    }
}

/// Adds to each pixel of `sums` the same pixel of `pixels`, weighted channel by channel.
pub struct AddWeighted<'a> {
    pub sums: &'a mut [f32],
    pub pixels: &'a [f32],
    pub weights: &'a [f32],
}

impl SimdOp for AddWeighted<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, channels) = (isa.f32(), self.weights.len());
        let (lanes, whole) = (ops.len(), channels - channels % ops.len());
        for (sums, pixel) in self.sums.chunks_exact_mut(channels).zip(self.pixels.chunks_exact(channels)) {
            let factors = pixel.chunks_exact(lanes).zip(self.weights.chunks_exact(lanes));
            for (sums, (values, weights)) in sums.chunks_exact_mut(lanes).zip(factors) {
                ops.store(ops.mul_add(ops.load(values), ops.load(weights), ops.load(sums)), sums);
            }
            for channel in whole..channels {
                sums[channel] += pixel[channel] * self.weights[channel];
            }
        }
    }
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
