//! A layer in which every output weighs every input. Nearly all of the network's arithmetic is here.

use anyhow::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_tensor::prelude::*;

use super::arithmetic::{Activation, Extremes, FromSums, ToBytes};
use super::weights::Affine;

/// Processors without VNNI add two products in 16 bits, which a larger weight would overflow.
const LARGEST_WEIGHT: f32 = 63.0;

thread_local! {
    // An executor cannot be shared between threads.
    static EXACT: GemmExecutor = GemmExecutor::new();
    static IN_BYTES: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

enum Packed {
    Exact(PackedBMatrix<f32>),
    /// With what a difference of one is worth, for each output.
    Bytes(PackedBMatrix<i8>, Vec<f32>),
}

pub struct Dense {
    packed: Packed,
    bias: Vec<f32>,
    activation: Activation,
    pub inputs: usize,
}

impl Dense {
    pub fn exact(affine: Affine, activation: Activation) -> Self {
        let (inputs, Affine { weights, bias }) = (affine.inputs(), affine);
        let matrix = Matrix::from_data([bias.len(), inputs], weights.as_slice());
        Self { packed: Packed::Exact(EXACT.with(|gemm| gemm.prepack_b(matrix.transposed()))), bias, activation, inputs }
    }

    /// About twice as fast. Most inputs stay near their `means`, so rounding a row's weights shifts its output by much
    /// the same on every pixel, and the bias takes that back. Left in, it blurs rare characters.
    pub fn in_bytes(affine: Affine, activation: Activation, means: &[f32]) -> Self {
        let (inputs, Affine { weights, mut bias }) = (affine.inputs(), affine);
        let (mut bytes, mut steps) = (Vec::with_capacity(weights.len()), Vec::with_capacity(bias.len()));
        // A window holds the channels of several pixels.
        let means = means.repeat(inputs / means.len());
        for (row, bias) in weights.chunks_exact(inputs).zip(&mut bias) {
            let (least, most) = Extremes(row).dispatch();
            let step = most.max(-least).max(f32::EPSILON) / LARGEST_WEIGHT;
            bytes.extend(row.iter().map(|weight| (weight / step + 0.5_f32.copysign(*weight)) as i8));
            let errors =
                row.iter().zip(&bytes[bytes.len() - inputs..]).map(|(weight, byte)| weight - f32::from(*byte) * step);
            *bias += errors.zip(&means).map(|(error, mean)| error * mean).sum::<f32>();
            steps.push(step);
        }
        let matrix = Matrix::from_data([bias.len(), inputs], bytes.as_slice());
        let packed = IN_BYTES.with(|gemm| gemm.prepack_b(matrix.transposed()));
        Self { packed: Packed::Bytes(packed, steps), bias, activation, inputs }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn run(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let mut out = vec![0.0; rows.len() / self.inputs * self.outputs()];
        self.run_into(rows, &mut out)?;
        Ok(out)
    }

    pub fn run_into(&self, rows: &[f32], out: &mut [f32]) -> Result<()> {
        let shape = [rows.len() / self.inputs, self.inputs];
        match &self.packed {
            Packed::Exact(packed) => {
                let rows = GemmInputA::Unpacked(Matrix::from_data(shape, rows));
                let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..GemmOptions::default() };
                EXACT.with(|gemm| gemm.gemm(out, rows, GemmInputB::Packed(packed), options))?;
            }
            Packed::Bytes(packed, column_steps) => {
                let bytes = ToBytes { rows, length: self.inputs }.dispatch();
                let (rows, sums) = (Matrix::from_data(shape, bytes.values.as_slice()), bytemuck::cast_slice_mut(out));
                IN_BYTES.with(|gemm| {
                    // Otherwise each thread that takes some columns would pack the rows again.
                    let rows = gemm.prepack_a_quantized(rows, QuantParams { zero_point: &bytes.zeros })?;
                    gemm.gemm(sums, GemmInputA::Packed(&rows), GemmInputB::Packed(packed), GemmOptions::default())
                })?;
                FromSums { rows: out, row_steps: &bytes.steps, column_steps, bias: &self.bias }.dispatch();
            }
        }
        self.activation.apply(out);
        Ok(())
    }
}

pub fn product(left: Matrix, right: Matrix, factor: f32) -> Result<Vec<f32>> {
    let mut out = vec![0.0; left.size(0) * right.size(1)];
    let options = GemmOptions { alpha: factor, ..GemmOptions::default() };
    EXACT.with(|gemm| gemm.gemm(&mut out, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options))?;
    Ok(out)
}
