//! The dense part of the network and both losses, in burn.

use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::{Device, Tensor, TensorData};

use crate::Array;
pub(super) use crate::dense::tensors::values;

/// Positions with fewer moves are padded with logits this far below their best. Any lower, and `exp` takes a slow path.
pub(super) const PADDING: f32 = -40.0;

pub(super) fn tensor(values: Vec<f32>, columns: usize, device: &Device) -> Tensor<2> {
    let rows = values.len() / columns;
    Tensor::from_data(TensorData::new(values, [rows, columns]), device)
}

pub(super) fn tensor_of(array: &Array, device: &Device) -> Tensor<2> {
    tensor(array.values.clone(), columns(array), device)
}

pub(super) fn columns(array: &Array) -> usize {
    array.shape[array.shape.len() - 1]
}

/// Win, draw and loss logits from the first layer's activations. `parameters` alternates weights and biases.
pub(super) fn value_logits(first_layer: Tensor<2>, parameters: &[Tensor<2>]) -> Tensor<2> {
    parameters.as_chunks().0.iter().enumerate().fold(first_layer, |inputs, (layer, [weight, bias])| {
        (if layer == 0 { inputs } else { relu(inputs) }).matmul(weight.clone()) + bias.clone()
    })
}

/// Cross-entropy, summed over the rows.
pub(super) fn cross_entropy(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<1> {
    -(log_softmax(logits, 1) * targets).sum()
}
