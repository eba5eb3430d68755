//! The head's gradients from burn.
//!
//! burn has no embedding bag and no sampled product, and its dense equivalents take several times as long. So the
//! results of the look-ups enter its graph as leaves.

use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};

use super::head::{Activations, Backward};
use crate::Losses;
use crate::training::Parameter;
use crate::training::tensors::{cross_entropy, tensor, tensor_of, values};

/// Win, draw and loss logits from the first layer's activations. `parameters` alternates weights and biases.
pub(super) fn value_logits(first_layer: Tensor<2>, parameters: &[Tensor<2>]) -> Tensor<2> {
    parameters.as_chunks().0.iter().enumerate().fold(first_layer, |inputs, (layer, [weight, bias])| {
        (if layer == 0 { inputs } else { relu(inputs) }).matmul(weight.clone()) + bias.clone()
    })
}

pub(super) fn backward(head: &[Parameter], activations: Activations<'_>) -> Backward {
    let Activations { batch, first_layer, logits, share, value_weight } = activations;
    // Fresh leaves give each call its own graph, so that threads share no lock.
    let device = Device::flex().autodiff();
    let head: Vec<_> = head.iter().map(|part| tensor_of(&part.weights, &device).require_grad()).collect();
    let first_layer = tensor(first_layer.to_vec(), first_layer.len() / batch.len, &device).require_grad();
    let logits = tensor(logits, batch.most_moves, &device).require_grad();
    let value_targets = tensor(batch.value_targets.clone(), 3, &device);
    let policy_targets = tensor(batch.policy_targets.clone(), batch.most_moves, &device);
    let value_loss = cross_entropy(value_logits(first_layer.clone(), &head), value_targets);
    let policy_loss = cross_entropy(logits.clone(), policy_targets);
    let mean = |loss: &Tensor<1>| loss.clone().into_scalar::<f32>() * share;
    let losses = Losses { policy: mean(&policy_loss), value: mean(&value_loss) };
    let mut gradients = ((value_loss * value_weight + policy_loss) * share).backward();
    let mut gradient = |leaf: &Tensor<2>| values(leaf.grad_remove(&mut gradients).expect("every leaf has a part"));
    Backward {
        losses,
        first_layer: gradient(&first_layer),
        logits: gradient(&logits),
        parameters: head.iter().map(gradient).collect(),
    }
}
