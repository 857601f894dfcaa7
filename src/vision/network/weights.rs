//! The weights of an ONNX file, handed out in the order in which its graph uses them.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rten_onnx::onnx::{DataType, ModelProto, TensorProto};
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

const OTHER_NETWORK: &str = "the recogniser has other layers than were expected";

pub struct Weights {
    left: VecDeque<TensorProto>,
    /// One character to a line.
    pub alphabet: String,
}

/// A row of weights and a bias for each output.
pub struct Affine {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Affine {
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let model = ModelProto::parse_file(File::open(path)?)?;
        let alphabet = model.metadata_props.into_iter().find(|entry| entry.key.as_deref() == Some("character"));
        let alphabet = alphabet.and_then(|entry| entry.value).context("the recogniser has no alphabet")?;
        let graph = model.graph.context(OTHER_NETWORK)?;
        // The rest are shapes, and the constants of formulas.
        let is_learned =
            |tensor: &TensorProto| tensor.data_type == Some(DataType::FLOAT) && tensor.dims.iter().product::<i64>() > 1;
        let learned = graph.initializer.into_iter().filter(is_learned);
        let mut named: HashMap<_, _> = learned.filter_map(|tensor| Some((tensor.name.clone()?, tensor))).collect();
        let left = graph.node.iter().flat_map(|node| &node.input).filter_map(|name| named.remove(name)).collect();
        Ok(Self { left, alphabet })
    }

    fn tensor(&mut self) -> Result<Tensor> {
        let tensor = self.left.pop_front().context(OTHER_NETWORK)?;
        let shape: Vec<usize> = tensor.dims.iter().map(|size| *size as usize).collect();
        let bytes = tensor.raw_data.context(OTHER_NETWORK)?.into_inner();
        let values: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        Tensor::try_from_data(shape.as_slice(), values).context(OTHER_NETWORK)
    }

    pub fn vector(&mut self, length: usize) -> Result<Vec<f32>> {
        let tensor = self.tensor()?;
        ensure!(tensor.len() == length, OTHER_NETWORK);
        Ok(tensor.into_data())
    }

    /// Each row goes through the window pixel by pixel, and through each pixel's channels.
    fn rows(&mut self) -> Result<(Vec<f32>, usize)> {
        let mut tensor = self.tensor()?;
        match tensor.shape() {
            [_, _] => tensor.transpose(),
            [_, _, 1, 1] => {}
            [_, _, _, _] => tensor.permute(&[0, 2, 3, 1]),
            _ => anyhow::bail!(OTHER_NETWORK),
        }
        let outputs = tensor.size(0);
        Ok((tensor.into_data(), outputs))
    }

    /// A convolution or a matrix, with the bias that follows it.
    pub fn affine(&mut self) -> Result<Affine> {
        let (weights, outputs) = self.rows()?;
        Ok(Affine { weights, bias: self.vector(outputs)? })
    }

    /// A convolution, with the batch normalisation that follows it folded in.
    pub fn normalised(&mut self) -> Result<Affine> {
        const EPSILON: f32 = 1e-5;
        let (mut weights, outputs) = self.rows()?;
        let (gain, mut bias) = (self.vector(outputs)?, self.vector(outputs)?);
        let (mean, variance) = (self.vector(outputs)?, self.vector(outputs)?);
        let inputs = weights.len() / outputs;
        for (output, row) in weights.chunks_mut(inputs).enumerate() {
            let factor = gain[output] / (variance[output] + EPSILON).sqrt();
            row.iter_mut().for_each(|weight| *weight *= factor);
            bias[output] -= mean[output] * factor;
        }
        Ok(Affine { weights, bias })
    }
}
