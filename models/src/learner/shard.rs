//! The forward and backward pass of part of a batch.
//!
//! burn has no embedding bag and no sampled product, and its dense equivalents take several times as long. So the
//! table look-ups are computed here and enter burn's graph as leaves, whose gradients are then carried back to the rows.

use burn::tensor::{Device, Tensor};
use fearless_simd::{Simd, dispatch};

use super::batch::Batch;
use super::head::{self, PADDING};
use super::table::{SparseGradient, add_rows, add_scaled, dot};
use super::{Learner, Losses, Sample, Table};
use crate::sparse::features::PATTERN_WIDTH;

pub(super) struct Shard {
    batch: Batch,
    width: usize,
    first_layer: Vec<f32>,
    /// With respect to the first layer before its ReLU.
    first_layer_gradient: Vec<f32>,
    logit_gradient: Vec<f32>,
    pub(super) head_gradients: Vec<Tensor<2>>,
    /// This shard's part of the batch's mean.
    pub(super) losses: Losses,
}

impl Shard {
    /// Each sample has a weight of `share` in the loss.
    pub(super) fn compute(learner: &Learner, samples: &[Sample<'_>], share: f32, value_weight: f32) -> Self {
        let batch = Batch::new(&learner.rules, &learner.features, samples);
        let width = learner.architecture.width;
        let (first_layer, logits) = dispatch!(learner.level, simd => look_up(simd, learner, &batch));

        // Fresh leaves give each shard its own graph, so that shards share no lock.
        let device = Device::flex().autodiff();
        let head: Vec<_> =
            learner.head.iter().map(|part| head::tensor_of(&part.weights, &device).require_grad()).collect();
        let first_layer_leaf = head::tensor(first_layer.clone(), width, &device).require_grad();
        let logit_leaf = head::tensor(logits, batch.most_moves, &device).require_grad();
        let value_targets = head::tensor(batch.value_targets.clone(), 3, &device);
        let policy_targets = head::tensor(batch.policy_targets.clone(), batch.most_moves, &device);
        let value_loss = head::cross_entropy(head::value_logits(first_layer_leaf.clone(), &head), value_targets);
        let policy_loss = head::cross_entropy(logit_leaf.clone(), policy_targets);
        let mean = |loss: &Tensor<1>| loss.clone().into_scalar::<f32>() * share;
        let losses = Losses { policy: mean(&policy_loss), value: mean(&value_loss) };
        let mut gradients = ((value_loss * value_weight + policy_loss) * share).backward();
        let mut gradient = |leaf: &Tensor<2>| leaf.grad_remove(&mut gradients).expect("every leaf is part of the loss");

        let mut shard = Self {
            first_layer_gradient: head::values(gradient(&first_layer_leaf)),
            logit_gradient: head::values(gradient(&logit_leaf)),
            head_gradients: head.iter().map(gradient).collect(),
            batch,
            width,
            first_layer,
            losses,
        };
        dispatch!(learner.level, simd => shard.finish_first_layer_gradient(simd, learner.rows(Table::Moves)));
        shard
    }

    #[inline(always)]
    fn finish_first_layer_gradient<S: Simd>(&mut self, simd: S, move_table: &[f32]) {
        let rows =
            self.first_layer_gradient.chunks_exact_mut(self.width).zip(self.first_layer.chunks_exact(self.width));
        for (sample, (gradient, first_layer)) in rows.enumerate() {
            let moves = self.batch.move_rows.get(sample).iter();
            add_rows(simd, gradient, move_table, moves.map(|&(row, place)| (row, self.logit_gradient[place as usize])));
            for (gradient, &activation) in gradient.iter_mut().zip(first_layer) {
                *gradient = if activation > 0.0 { *gradient } else { 0.0 };
            }
        }
    }

    /// Adds this shard's gradient of one table to `total`.
    #[inline(always)]
    pub(super) fn scatter<S: Simd>(&self, simd: S, table: Table, total: &mut SparseGradient) {
        let rows = self.first_layer_gradient.chunks_exact(self.width).zip(self.first_layer.chunks_exact(self.width));
        for (sample, (gradient, first_layer)) in rows.enumerate() {
            match table {
                Table::Inputs => {
                    for &row in self.batch.input_rows.get(sample) {
                        total.add(simd, row.into(), gradient, 1.0);
                    }
                }
                Table::Moves => {
                    for &(row, place) in self.batch.move_rows.get(sample) {
                        total.add(simd, row.into(), first_layer, self.logit_gradient[place as usize]);
                    }
                }
                Table::Patterns => {
                    let parts = gradient.chunks_exact(PATTERN_WIDTH).cycle();
                    for (&row, part) in self.batch.pattern_rows.get(sample).iter().zip(parts) {
                        total.add(simd, row.into(), part, 1.0);
                    }
                }
            }
        }
    }
}

/// The first layer's activations, and the padded logits.
#[inline(always)]
fn look_up<S: Simd>(simd: S, learner: &Learner, batch: &Batch) -> (Vec<f32>, Vec<f32>) {
    let width = learner.architecture.width;
    let [inputs, moves, patterns] = Table::ALL.map(|table| learner.rows(table));
    let (mut first_layers, mut logits) = (vec![0.0; batch.len * width], vec![0.0; batch.len * batch.most_moves]);
    for (sample, first_layer) in first_layers.chunks_exact_mut(width).enumerate() {
        add_rows(simd, first_layer, inputs, batch.input_rows.get(sample).iter().map(|&row| (row, 1.0)));
        for (&row, start) in batch.pattern_rows.get(sample).iter().zip((0..width).step_by(PATTERN_WIDTH).cycle()) {
            add_scaled(
                simd,
                &mut first_layer[start..][..PATTERN_WIDTH],
                &patterns[usize::from(row) * PATTERN_WIDTH..],
                1.0,
            );
        }
        for unit in first_layer.iter_mut() {
            *unit = if *unit < 0.0 { 0.0 } else { *unit };
        }
        for &(row, place) in batch.move_rows.get(sample) {
            logits[place as usize] += dot(simd, first_layer, &moves[usize::from(row) * width..]);
        }
        let (legal, padding) =
            logits[sample * batch.most_moves..][..batch.most_moves].split_at_mut(batch.move_counts[sample]);
        padding.fill(legal.iter().copied().fold(f32::MIN, f32::max) + PADDING);
    }
    (first_layers, logits)
}
