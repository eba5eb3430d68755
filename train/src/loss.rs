//! The loss of every network, in training and on held-out rows.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use damzero_models::{Device, Output, Sample};

use crate::LearnerConfig;

/// The parts of the loss that are reported: mean cross-entropies, in nats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Losses {
    /// Of the move probabilities.
    pub(crate) policy: f32,
    /// Of win, draw and loss.
    pub(crate) value: f32,
}

/// The loss of some samples, summed over them.
pub(crate) struct Loss {
    /// What training lowers.
    pub(crate) total: Tensor<1>,
    pub(crate) policy: Tensor<1>,
    pub(crate) value: Tensor<1>,
}

pub(crate) fn loss(output: Output, targets: Targets, config: &LearnerConfig) -> Loss {
    let policy = cross_entropy(output.policy, targets.policy);
    let value = cross_entropy(output.value, targets.value);
    Loss { total: policy.clone() + value.clone() * config.value_weight, policy, value }
}

fn cross_entropy(logits: Tensor<2>, targets: Tensor<2>) -> Tensor<1> {
    -(log_softmax(logits, 1) * targets).sum()
}

/// The probabilities that a network's [`Output`] should give, in the same shapes.
pub(crate) struct Targets {
    policy: Tensor<2>,
    value: Tensor<2>,
}

impl Targets {
    pub(crate) fn new(samples: &[Sample<'_>], columns: usize, device: &Device) -> Self {
        let mut policy = vec![0.0; samples.len() * columns];
        for (row, sample) in policy.chunks_exact_mut(columns).zip(samples) {
            row.iter_mut().zip(sample.probabilities()).for_each(|(place, probability)| *place = probability);
        }
        let value = samples.iter().flat_map(|sample| sample.chances).collect();
        Self {
            policy: device.upload(policy, [samples.len(), columns]),
            value: device.upload(value, [samples.len(), 3]),
        }
    }
}
