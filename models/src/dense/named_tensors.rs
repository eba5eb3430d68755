//! Named arrays as tensors.

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor, TensorData};

use crate::Array;

/// Each is kept flat beside its shape, as burn's tensors have their rank in their type.
#[derive(Debug)]
pub(crate) struct Tensors(BTreeMap<String, (Tensor<1>, Vec<usize>)>);

impl Tensors {
    /// On a device with autodiff, they are the leaves of a new graph.
    pub(crate) fn new<'a>(arrays: impl IntoIterator<Item = (&'a String, &'a Array)>, device: &Device) -> Self {
        let upload = |(name, array): (&String, &Array)| {
            let tensor = Tensor::from_data(TensorData::new(array.values.clone(), [array.values.len()]), device);
            (name.clone(), (if device.is_autodiff() { tensor.require_grad() } else { tensor }, array.shape.clone()))
        };
        Self(arrays.into_iter().map(upload).collect())
    }

    /// An array of the design, in its shape.
    pub(crate) fn get<const RANK: usize>(&self, name: &str) -> Tensor<RANK> {
        let (flat, shape) = &self.0[name];
        let shape: [usize; RANK] = shape[..].try_into().expect("a design knows the ranks of its arrays");
        flat.clone().reshape(shape)
    }

    pub(crate) fn flat(&self, name: &str) -> &Tensor<1> {
        &self.0[name].0
    }
}
