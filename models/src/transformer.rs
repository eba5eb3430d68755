//! A small transformer, with a token for each played square. It has no export, so it plays through burn.

use burn::module::{Initializer, Module, Param};
use burn::nn::transformer::{TransformerEncoder, TransformerEncoderConfig, TransformerEncoderInput};
use burn::nn::{Linear, LinearConfig};
use burn::tensor::{Device, Tensor};
use damzero_env::Board;
use damzero_env::input::check_range;

use crate::features::MOVE_PLANES;
use crate::mlp::Mlp;
use crate::model::Net;
use crate::{Architecture, Batch, Output};

/// The channels of each attention head.
const HEAD_WIDTH: usize = 16;

#[derive(Module, Debug)]
pub(crate) struct Transformer {
    pieces: Linear,
    squares: Param<Tensor<3>>,
    encoder: TransformerEncoder,
    policy: Linear,
    value: Mlp,
}

impl Net for Transformer {
    fn check(architecture: &Architecture) -> Result<(), String> {
        check_range("width", architecture.width, HEAD_WIDTH..=256)?;
        if !architecture.width.is_multiple_of(HEAD_WIDTH) {
            return Err(format!("width = {}: use a multiple of {HEAD_WIDTH}", architecture.width));
        }
        check_range("blocks", architecture.blocks, 1..=20)?;
        architecture.check_no_switches()
    }

    fn new(Architecture { width, blocks, hidden, .. }: &Architecture, board: Board, device: &Device) -> Self {
        let encoder = TransformerEncoderConfig::new(*width, 2 * width, width / HEAD_WIDTH, *blocks);
        Self {
            pieces: LinearConfig::new(4, *width).init(device),
            squares: Initializer::Uniform { min: -0.5, max: 0.5 }.init([1, board.square_count(), *width], device),
            // Dropout draws from a generator that all threads share, so a run with it would not repeat.
            encoder: encoder.with_dropout(0.0).with_norm_first(true).init(device),
            policy: LinearConfig::new(*width, MOVE_PLANES).with_initializer(Initializer::Zeros).init(device),
            value: Mlp::new(*width, hidden, device),
        }
    }

    fn forward(&self, batch: &Batch) -> Output {
        let tokens = self.pieces.forward(batch.squares()) + self.squares.val();
        let tokens = self.encoder.forward(TransformerEncoderInput::new(tokens));
        let scores = self.policy.forward(tokens.clone()).flatten(1, 2);
        Output {
            policy: batch.policy(scores, |(plane, square)| square * MOVE_PLANES + plane),
            value: self.value.forward(tokens.mean_dim(1).flatten(1, 2)),
        }
    }
}
