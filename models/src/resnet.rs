//! AlphaZero's tower of residual blocks, each of two 3x3 convolutions.
//!
//! It has no batch normalisation, whose statistics would tie a position's answer to its batch. Instead each block's
//! second convolution starts at zero, so that a tower of any height starts as the identity.

use burn::module::{Initializer, Module};
use burn::nn::PaddingConfig2d;
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::tensor::Device;
use burn::tensor::activation::relu;
use damzero_env::Board;
use damzero_env::input::check_range;

use crate::features::MOVE_PLANES;
use crate::features::image::{self, INPUT_PLANES};
use crate::mlp::{HE, Mlp};
use crate::model::Net;
use crate::{Architecture, Batch, Output};

/// Channels that the value head reads.
const VALUE_PLANES: usize = 8;

#[derive(Module, Debug)]
pub(crate) struct Resnet {
    stem: Conv2d,
    block: Vec<Block>,
    policy: Conv2d,
    value: ValueHead,
}

#[derive(Module, Debug)]
struct Block {
    first: Conv2d,
    second: Conv2d,
}

#[derive(Module, Debug)]
struct ValueHead {
    planes: Conv2d,
    layers: Mlp,
}

impl Net for Resnet {
    fn check(architecture: &Architecture) -> Result<(), String> {
        check_range("width", architecture.width, 4..=256)?;
        check_range("blocks", architecture.blocks, 1..=20)?;
        architecture.check_no_switches()
    }

    fn new(Architecture { width, blocks, hidden, .. }: &Architecture, board: Board, device: &Device) -> Self {
        let convolution = |channels: [usize; 2], edge: usize, initializer: Initializer| {
            let config = Conv2dConfig::new(channels, [edge; 2]).with_padding(PaddingConfig2d::Same);
            let bias = Some(Initializer::Zeros.init([channels[1]], device));
            Conv2d { bias, ..config.with_initializer(initializer).with_bias(false).init(device) }
        };
        let block = |_| Block {
            first: convolution([*width; 2], 3, HE),
            second: convolution([*width; 2], 3, Initializer::Zeros),
        };
        Self {
            stem: convolution([INPUT_PLANES, *width], 3, HE),
            block: (0..*blocks).map(block).collect(),
            policy: convolution([*width, MOVE_PLANES], 1, Initializer::Zeros),
            value: ValueHead {
                planes: convolution([*width, VALUE_PLANES], 1, HE),
                layers: Mlp::new(VALUE_PLANES * board.size().pow(2), hidden, device),
            },
        }
    }

    fn forward(&self, batch: &Batch) -> Output {
        let mut trunk = relu(self.stem.forward(batch.images()));
        for Block { first, second } in &self.block {
            trunk = relu(second.forward(relu(first.forward(trunk.clone()))) + trunk);
        }
        let scores = self.policy.forward(trunk.clone()).flatten(1, 3);
        Output {
            policy: batch.policy(scores, |at| image::place(batch.board, at)),
            value: self.value.layers.forward(relu(self.value.planes.forward(trunk)).flatten(1, 3)),
        }
    }
}
