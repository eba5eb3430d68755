//! The function that one dense network computes, in each form that is needed.

#[cfg(feature = "burn")]
use burn::tensor::Tensor;

#[cfg(feature = "burn")]
use super::named_tensors::Tensors;
use crate::Architecture;
#[cfg(feature = "onnx")]
use crate::family::Model;
#[cfg(feature = "onnx")]
use crate::onnx::{Builder, Value};
use crate::weights::ArraySpec;

/// The four planes of pieces, and one that marks the played squares.
pub(crate) const INPUT_PLANES: usize = 5;
/// A man's step in two directions and a king's in four, the end of a king's step, and a capture's start, end and victim.
pub(crate) const MOVE_PLANES: usize = 10;
/// Small enough to stay in a core's cache, and to give every thread a batch of its own.
pub(crate) const CPU_BATCH: u32 = 16;

/// A convolution or a dense layer, as the shape of its weights says. Its output is rectified unless it is a head.
///
/// Activations are numbered: 0 is the images, and each layer's output is the next.
#[cfg(feature = "gpu")]
#[derive(Debug)]
pub(crate) struct Layer {
    /// The names of its weights and its biases.
    pub(crate) arrays: [String; 2],
    pub(crate) input: usize,
    /// An activation that is added to its output, and that no later layer reads.
    pub(crate) skip: Option<usize>,
}

/// What a network says about a batch.
#[cfg(any(feature = "burn", feature = "onnx"))]
#[derive(Debug)]
pub(crate) struct Heads<Moves, Value> {
    /// `[batch, MOVE_PLANES, size, size]`. A move's logit is the sum of its entries.
    pub(crate) moves: Moves,
    /// `[batch, 3]`: the logits of a win, a draw and a loss.
    pub(crate) value: Value,
}

/// A function from images of shape `[batch, INPUT_PLANES, size, size]` to [`Heads`].
pub(crate) trait Design: Sync + std::fmt::Debug {
    /// The settings that a config starts from when it chooses this network.
    fn defaults(&self) -> Architecture;

    /// Checks the settings apart from `hidden`, with messages that start with the key.
    fn check(&self, architecture: &Architecture) -> Result<(), String>;

    /// Its weights on a board with `size` squares along an edge. Each must take part in the result.
    fn arrays(&self, architecture: &Architecture, size: usize) -> Vec<ArraySpec>;

    /// The function in burn.
    #[cfg(feature = "burn")]
    fn forward(&self, architecture: &Architecture, weights: &Tensors, images: Tensor<4>)
    -> Heads<Tensor<4>, Tensor<2>>;

    /// The same function as layers for a GPU, and the activations that are its heads.
    #[cfg(feature = "gpu")]
    fn layers(&self, architecture: &Architecture) -> (Vec<Layer>, Heads<usize, usize>);

    /// The same function in ONNX.
    #[cfg(feature = "onnx")]
    fn export(&self, model: Model<'_>, graph: &mut Builder, images: &Value) -> Heads<Value, Value>;
}
