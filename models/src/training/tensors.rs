//! Plain numbers as burn's tensors, and the loss of both heads.

use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Tensor, TensorData};

use crate::Array;

pub(crate) fn tensor(values: Vec<f32>, columns: usize, device: &Device) -> Tensor<2> {
    let rows = values.len() / columns;
    Tensor::from_data(TensorData::new(values, [rows, columns]), device)
}

pub(crate) fn tensor_of(array: &Array, device: &Device) -> Tensor<2> {
    tensor(array.values.clone(), columns(array), device)
}

pub(crate) fn columns(array: &Array) -> usize {
    array.shape[array.shape.len() - 1]
}

/// The numbers in row-major order.
pub(crate) fn values<const RANK: usize>(tensor: Tensor<RANK>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("every tensor here holds f32")
}

/// Cross-entropy, summed over the rows.
pub(crate) fn cross_entropy(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<1> {
    -(log_softmax(logits, 1) * targets).sum()
}
