//! Networks that see the board as an image, and run in batches: through burn on the CPU, or on a GPU.
//!
//! Each is one [`Design`]. Training, self-play, devices, the bot file and the ONNX interface are shared.

#[cfg(feature = "burn")]
pub(crate) mod device;
#[cfg(any(feature = "burn", feature = "onnx"))]
pub(crate) mod image;
#[cfg(feature = "burn")]
pub(crate) mod inference;
mod resnet;
#[cfg(feature = "burn")]
pub(crate) mod tensors;

use serde::{Deserialize, Serialize};

use crate::Architecture;

/// The four planes of pieces, and one that marks the played squares.
pub(crate) const INPUT_PLANES: usize = 5;
/// A man's step in two directions and a king's in four, the end of a king's step, and a capture's start, end and victim.
pub(crate) const MOVE_PLANES: usize = 10;

macro_rules! networks {
    ($($(#[$doc:meta])* $kind:ident => $design:expr,)*) => {
        /// A family of networks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum NetworkKind {
            /// One wide layer that sums a row for each piece and pattern. Each move's logit is a dot product with that
            /// layer, and a small dense head turns it into win, draw and loss.
            Sparse,
            $($(#[$doc])* $kind,)*
        }

        impl NetworkKind {
            /// `None` for the sparse network, which has its own kernel.
            pub(crate) fn design(self) -> Option<&'static dyn Design> {
                match self {
                    Self::Sparse => None,
                    $(Self::$kind => Some(&$design),)*
                }
            }
        }
    };
}

networks! {
    /// A residual convolutional network. It needs the `burn` feature.
    Resnet => resnet::Resnet,
}

/// One array of weights.
pub(crate) struct ArraySpec {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    /// Its first values are uniform between this and its negative.
    pub(crate) bound: f32,
}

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
    fn forward(
        &self,
        architecture: &Architecture,
        weights: &tensors::Tensors,
        images: burn::tensor::Tensor<4>,
    ) -> Heads<burn::tensor::Tensor<4>, burn::tensor::Tensor<2>>;

    /// The same function as layers for a GPU, and the activations that are its heads.
    #[cfg(feature = "gpu")]
    fn layers(&self, architecture: &Architecture) -> (Vec<Layer>, Heads<usize, usize>);

    /// The same function in ONNX.
    #[cfg(feature = "onnx")]
    fn export(
        &self,
        bot: &crate::Bot,
        graph: &mut crate::onnx::Builder,
        images: &crate::onnx::Value,
    ) -> Heads<crate::onnx::Value, crate::onnx::Value>;
}
