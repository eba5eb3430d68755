//! The loss of every network, in training and as measured from its answers.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use damzero_env::Rules;
use damzero_models::{Device, Network, Output, Sample};
use damzero_search::{Request, softmax};

use crate::LearnerConfig;

/// The parts of the loss that are reported: mean cross-entropies, in nats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Losses {
    /// Of the move probabilities.
    pub(crate) policy: f32,
    /// Of win, draw and loss.
    pub(crate) value: f32,
}

impl Losses {
    /// Those of the answers that a search gets from `network`.
    pub(crate) fn of(mut network: Network, rules: &Rules, samples: &[Sample<'_>]) -> Self {
        let mut lists = vec![(Vec::new(), Vec::new()); samples.len()];
        let mut requests = Vec::new();
        for (sample, (moves, logits)) in samples.iter().zip(&mut lists) {
            sample.list_moves(rules, moves);
            logits.resize(moves.len(), 0.0);
            requests.push(Request { position: &sample.position, moves, logits });
        }
        let forecasts = network.evaluate_batch(&mut requests);
        let cost = |(target, chance): (f32, f32)| -target * chance.max(1e-9).ln() / samples.len() as f32;
        let mut losses = Self::default();
        for ((sample, request), forecast) in samples.iter().zip(requests).zip(forecasts) {
            softmax(request.logits, 1.0);
            losses.policy += sample.probabilities().zip(request.logits.iter().copied()).map(cost).sum::<f32>();
            losses.value += sample.chances.into_iter().zip(forecast.chances()).map(cost).sum::<f32>();
        }
        losses
    }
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
