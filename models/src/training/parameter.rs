//! An array in training, and AdamW.

use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer};
use burn::tensor::Device;

use super::step::StepSettings;
use super::tensors::{columns, tensor, tensor_of, values};
use crate::Array;

pub(crate) const BETA_1: f32 = 0.9;
pub(crate) const BETA_2: f32 = 0.999;
pub(crate) const EPSILON: f32 = 1e-6;
/// The prefixes under which a [`Parameter`]'s arrays are stored.
pub(crate) const PARTS: [&str; 4] = ["weights", "mean", "square", "average"];

/// One array of weights, with Adam's moments and a running average.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) weights: Array,
    pub(crate) mean: Array,
    pub(crate) square: Array,
    pub(crate) average: Array,
}

impl Parameter {
    /// The arrays are in the order of [`PARTS`].
    pub(crate) fn new(name: String, [weights, mean, square, average]: [Array; 4]) -> Self {
        Self { name, weights, mean, square, average }
    }

    /// In the order of [`PARTS`].
    pub(crate) fn arrays(&self) -> [&Array; 4] {
        [&self.weights, &self.mean, &self.square, &self.average]
    }

    /// Step number `step` of burn's AdamW.
    pub(crate) fn adamw(&mut self, gradient: Vec<f32>, step: u64, settings: &StepSettings) {
        let device = Device::flex();
        let config = AdamWConfig::new().with_beta_1(BETA_1).with_beta_2(BETA_2).with_epsilon(EPSILON);
        let optimiser = config.with_weight_decay(settings.weight_decay).build();
        let gradient = tensor(gradient, columns(&self.weights), &device);
        let [weights, mean, square] = [&self.weights, &self.mean, &self.square].map(|array| tensor_of(array, &device));
        let state = AdamWState::new(AdaptiveMomentumState::new((step.min(1 << 30) - 1) as usize, mean, square));
        let (weights, state) = optimiser.step(settings.learning_rate.into(), weights, gradient, Some(state));
        self.weights.values = values(weights);
        if let Some(AdamWState { momentum }) = state {
            self.mean.values = values(momentum.moment_1).into_iter().map(flush).collect();
            self.square.values = values(momentum.moment_2).into_iter().map(flush).collect();
        }
    }

    pub(crate) fn pull_average(&mut self, share: f32) {
        pull(&mut self.average.values, &self.weights.values, share);
    }
}

/// Moves each average this share of the way to its weight.
#[inline(always)]
pub(crate) fn pull(averages: &mut [f32], weights: &[f32], share: f32) {
    for (average, weight) in averages.iter_mut().zip(weights) {
        *average += share * (weight - *average);
    }
}

/// A dead unit's moments decay into subnormal numbers, on which many CPUs are a hundred times slower.
#[inline(always)]
pub(crate) fn flush(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}
