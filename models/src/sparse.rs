//! The sparse network: one wide layer that sums a learned vector for each piece and pattern.
//!
//! A search runs it through the integer kernel in `export/kernel`, which must follow any change here.

use burn::module::{Initializer, Module, Param};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use damzero_env::Board;

use crate::export::kernel;
use crate::features::regions::{PART_ROWS, PATTERN_ROWS, PATTERN_WIDTH, mirrored_regions};
use crate::features::{OPPOSITION_ROWS, PHASES, input_rows, move_rows, surroundings_rows};
use crate::mlp::Mlp;
use crate::model::Net;
use crate::ops::{embedding_bag, lookup, mirror, pattern_bag, sampled_product, sum_parts};
use crate::{Architecture, Batch, Output};

#[derive(Module, Debug)]
pub(crate) struct Sparse {
    inputs: Param<Tensor<2>>,
    /// More rows of `inputs`.
    opposition: Option<Param<Tensor<2>>>,
    moves: Param<Tensor<2>>,
    patterns: Option<Param<Tensor<2>>>,
    /// They add to the patterns that have them.
    parts: Option<Param<Tensor<2>>>,
    surroundings: Option<Param<Tensor<2>>>,
    /// A region's pattern is multiplied by one more than its row here.
    gains: Option<Param<Tensor<2>>>,
    /// The value head, unless there is one for each `phase`.
    value: Option<Mlp>,
    phase: Vec<Phase>,
    /// 2 if half of the first layer sees the position as the opponent does, and else 1.
    views: usize,
}

#[derive(Module, Debug)]
struct Phase {
    value: Mlp,
}

impl Net for Sparse {
    /// Each shard has a dense gradient and a graph of its own, so smaller ones cost more than they gain.
    const SHARD: usize = 256;

    fn check(architecture: &Architecture) -> Result<(), String> {
        kernel::check(architecture)
    }

    fn new(architecture: &Architecture, board: Board, device: &Device) -> Self {
        let &Architecture { width, patterns, mirrored, phases, parts, surroundings, opposition, .. } = architecture;
        let views = 1 + usize::from(mirrored);
        let zeros = |rows: usize, columns: usize| Initializer::Zeros.init([rows, columns], device);
        let head = || Mlp::new(width, &architecture.hidden, device);
        Self {
            inputs: Initializer::Uniform { min: -0.1, max: 0.1 }.init([input_rows(board), width / views], device),
            opposition: opposition.then(|| zeros(OPPOSITION_ROWS, width / views)),
            moves: zeros(move_rows(board), width),
            patterns: patterns.then(|| zeros(PATTERN_ROWS, PATTERN_WIDTH / views)),
            parts: (patterns && parts).then(|| zeros(PART_ROWS, PATTERN_WIDTH / views)),
            surroundings: surroundings.then(|| zeros(surroundings_rows(board), 1)),
            gains: (patterns && mirrored).then(|| zeros(mirrored_regions(board), PATTERN_WIDTH / views)),
            value: (!phases).then(head),
            phase: (0..if phases { PHASES } else { 0 }).map(|_| Phase { value: head() }).collect(),
            views,
        }
    }

    fn forward(&self, batch: &Batch) -> Output {
        let join = |views: Tensor<2>, run: usize| if self.views == 2 { mirror(views, run) } else { views };
        let pieces = batch.pieces(self.views);
        let patterns = batch.patterns(&pieces);
        let inputs = Tensor::cat([&self.inputs].into_iter().chain(&self.opposition).map(Param::val).collect(), 0);
        let mut sums = join(embedding_bag(inputs, pieces), PATTERN_WIDTH);
        if let Some(table) = &self.patterns {
            let gains = match &self.gains {
                Some(gains) => gains.val() + 1.0,
                None => Tensor::ones([batch.features.regions, PATTERN_WIDTH], &sums.device()),
            };
            let mut table = table.val();
            if let Some(parts) = &self.parts {
                table = table + sum_parts(parts.val());
            }
            let width = sums.dims()[1] / self.views;
            sums = sums + join(pattern_bag(table, gains, patterns, width), PATTERN_WIDTH / 2);
        }
        let layer = relu(sums);
        let mut policy = sampled_product(layer.clone(), self.moves.val(), batch.move_rows());
        if let Some(surroundings) = &self.surroundings {
            policy = policy + lookup(surroundings.val(), batch.surroundings_rows());
        }
        Output { policy, value: self.value_logits(layer, batch) }
    }

    /// A number of the surroundings has a whole logit to learn, and seven parts add up in a pattern. In a mirrored
    /// network a head and the rare patterns overfit first, and the gains start slowest.
    fn rate_factor(&self, name: &str) -> f32 {
        match name {
            "surroundings" => 4.0,
            "parts" => 0.25,
            _ if self.views == 1 => 1.0,
            "inputs" | "opposition" => 1.5,
            "patterns" => 0.6,
            "moves" => 1.0,
            "gains" => 2.0,
            _ => 0.5,
        }
    }
}

impl Sparse {
    /// Each run of positions in one phase goes through the head of that phase.
    fn value_logits(&self, layer: Tensor<2>, batch: &Batch) -> Tensor<2> {
        if let Some(head) = &self.value {
            return head.forward(layer);
        }
        let phases: Vec<usize> = batch.positions.iter().map(|position| batch.features.phase(position)).collect();
        if phases.iter().all(|&phase| phase == phases[0]) {
            return self.phase[phases[0]].value.forward(layer);
        }
        let (mut logits, mut first) = (Vec::new(), 0);
        for run in phases.chunk_by(|a, b| a == b) {
            logits.push(self.phase[run[0]].value.forward(layer.clone().narrow(0, first, run.len())));
            first += run.len();
        }
        Tensor::cat(logits, 0)
    }
}
