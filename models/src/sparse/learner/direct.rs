//! The head's gradients from their formulas.
//!
//! The head is so small that building burn's graph takes longer than its arithmetic.

use std::borrow::Cow;

use damzero_search::softmax;
use fearless_simd::Simd;

use super::head::{Activations, Backward};
use super::vectors::{Panels, TILE_COLUMNS, TILE_ROWS, gate, product, rectify, transposed_product};
use crate::Losses;
use crate::training::Parameter;

/// A layer of the value head, with zeros added to its outputs up to whole tiles.
pub(super) struct Layer {
    inputs: usize,
    outputs: usize,
    weights: Panels,
    transposed: Panels,
    bias: Vec<f32>,
}

impl Layer {
    /// `head` alternates weights and biases.
    pub(super) fn all_of(head: &[Parameter]) -> Vec<Self> {
        let layer = |[weights, bias]: &[Parameter; 2]| {
            let [inputs, outputs] = [0, 1].map(|dimension| weights.weights.shape[dimension]);
            let columns = outputs.next_multiple_of(TILE_COLUMNS);
            let weights = with_columns(&weights.weights.values, outputs, columns);
            let mut transposed = Vec::with_capacity(weights.len());
            for column in 0..columns {
                transposed.extend(weights.chunks_exact(columns).map(|row| row[column]));
            }
            Self {
                inputs,
                outputs,
                weights: Panels::new(&weights, columns),
                transposed: Panels::new(&transposed, inputs),
                bias: with_columns(&bias.weights.values, outputs, columns),
            }
        };
        head.as_chunks().0.iter().map(layer).collect()
    }

    fn columns(&self) -> usize {
        self.bias.len()
    }
}

/// A matrix with each row cut, or padded with zeros, to a new length.
fn with_columns(matrix: &[f32], old: usize, new: usize) -> Vec<f32> {
    let mut result = vec![0.0; matrix.len() / old * new];
    for (to, from) in result.chunks_exact_mut(new).zip(matrix.chunks_exact(old)) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }
    result
}

#[inline(always)]
pub(super) fn backward<S: Simd>(simd: S, layers: &[Layer], activations: Activations<'_>) -> Backward {
    let Activations { batch, first_layer, mut logits, share, value_weight } = activations;
    let mut losses = Losses::default();
    let policies = logits.chunks_exact_mut(batch.most_moves).zip(batch.policy_targets.chunks_exact(batch.most_moves));
    for ((logits, targets), &moves) in policies.zip(&batch.move_counts) {
        losses.policy += share * to_gradient(&mut logits[..moves], targets, share);
    }

    // The input of each layer. Rows that are added to fill a tile get no error, so they change no gradient.
    let mut inputs = vec![Cow::Borrowed(first_layer)];
    if !batch.len.is_multiple_of(TILE_ROWS) {
        inputs[0].to_mut().resize(batch.len.next_multiple_of(TILE_ROWS) * layers[0].inputs, 0.0);
    }
    for (index, layer) in layers.iter().enumerate() {
        let mut outputs = product(simd, &inputs[index], &layer.weights);
        for row in outputs.chunks_exact_mut(layer.columns()) {
            row.iter_mut().zip(&layer.bias).for_each(|(output, bias)| *output += bias);
        }
        if index + 1 < layers.len() {
            rectify(simd, &mut outputs);
        }
        inputs.push(Cow::Owned(outputs));
    }

    let mut errors = inputs.pop().unwrap_or_default().into_owned();
    for (logits, targets) in errors.chunks_exact_mut(TILE_COLUMNS).zip(batch.value_targets.chunks_exact(3)) {
        losses.value += share * to_gradient(&mut logits[..3], targets, share * value_weight);
    }
    errors[batch.len * TILE_COLUMNS..].fill(0.0);

    let mut parameters = vec![Vec::new(); 2 * layers.len()];
    for (index, (layer, input)) in layers.iter().zip(&inputs).enumerate().rev() {
        let weights = transposed_product(simd, input, &Panels::new(&errors, layer.columns()));
        let is_padded = layer.outputs < layer.columns();
        parameters[2 * index] =
            if is_padded { with_columns(&weights, layer.columns(), layer.outputs) } else { weights };
        let mut bias = vec![0.0; layer.outputs];
        for row in errors.chunks_exact(layer.columns()) {
            bias.iter_mut().zip(row).for_each(|(sum, error)| *sum += error);
        }
        parameters[2 * index + 1] = bias;
        errors = product(simd, &errors, &layer.transposed);
        if index > 0 {
            gate(simd, &mut errors, input);
        }
    }
    errors.truncate(first_layer.len());
    Backward { losses, first_layer: errors, logits, parameters }
}

/// Returns the cross-entropy of `logits`, and replaces them by its gradient times `weight`.
#[inline(always)]
fn to_gradient(logits: &mut [f32], targets: &[f32], weight: f32) -> f32 {
    let highest = |values: &[f32]| values.iter().fold(f32::MIN, |best, &value| if value > best { value } else { best });
    let best_logit = highest(logits);
    let shortfall: f32 = logits.iter().zip(targets).map(|(logit, target)| target * (best_logit - logit)).sum();
    softmax(logits, 1.0);
    // Rounding can leave a sample's targets a little short of 1, or a very flat policy without any.
    let mass: f32 = targets.iter().sum();
    let loss = shortfall - mass * highest(logits).ln();
    logits.iter_mut().zip(targets).for_each(|(chance, target)| *chance = weight * (mass * *chance - target));
    loss
}
