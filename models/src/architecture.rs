//! The shape of a network.

use serde::{Deserialize, Serialize};

/// A family of networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NetworkKind {
    /// One wide layer that sums a row for each piece and pattern. Each move's logit is a dot product with that
    /// layer, and a small dense head turns it into win, draw and loss.
    Sparse,
    /// A residual convolutional network. It needs the `burn` feature.
    Resnet,
}

/// The names of the weights and the bias of a layer of the value head.
pub(crate) fn layer_names(layer: usize) -> [String; 2] {
    [format!("value.{layer}.weight"), format!("value.{layer}.bias")]
}

/// The settings that fix a network's weights in number and meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Architecture {
    /// The family.
    pub kind: NetworkKind,
    /// Units in the sparse network's first layer, a multiple of 32; or a ResNet's channels.
    pub width: usize,
    /// A ResNet's residual blocks. The sparse network has none.
    #[serde(default)]
    pub blocks: usize,
    /// Units in each hidden layer of the value head: multiples of 16.
    pub hidden: Vec<usize>,
    /// Whether each arrangement of men in a 4x4 region adds a learned vector to that region's part of the first layer.
    pub patterns: bool,
    /// Whether half of the sparse network's first layer sees the position as the opponent does, with the same weights.
    /// Its patterns then count kings too, and each region weighs them in its own way.
    #[serde(default)]
    pub mirrored: bool,
    /// Whether the sparse network has a value head for each phase of the game.
    #[serde(default)]
    pub phases: bool,
}

impl Default for Architecture {
    fn default() -> Self {
        Self {
            kind: NetworkKind::Sparse,
            width: 256,
            blocks: 0,
            hidden: vec![32],
            patterns: true,
            mirrored: true,
            phases: true,
        }
    }
}

impl Architecture {
    /// The number of layers in the value head, its output included.
    pub(crate) fn layers(&self) -> usize {
        self.hidden.len() + 1
    }
}
