//! Training any network on any device, with burn's autodiff and optimiser.
//!
//! On the CPU a step is two rounds of tasks. Each shard of the batch goes forward and back, and then each parameter adds
//! up its gradients and takes its step. Shards have a fixed size and are added in order, so threads change no sum.

mod python;
mod state;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use burn::optim::{AdamWConfig, DynOptimizer, DynState};
use burn::tensor::Tensor;
use damzero_env::Rules;
use damzero_models::{Architecture, Device, Model, ModelError, Sample};

use self::python::PythonLearner;
pub(crate) use self::state::LearnerState;
use crate::loss::{Loss, Losses, Targets, loss};
use crate::{Config, LearnerConfig, tasks};

/// Each finished shard holds a whole gradient, so only this many are kept apart.
const SHARDS_AT_ONCE: usize = 16;

/// Any of burn's optimisers can take this one's place.
fn optimiser(config: &LearnerConfig) -> Box<dyn DynOptimizer> {
    Box::new(AdamWConfig::new().with_epsilon(1e-6).with_weight_decay(config.weight_decay).build())
}

/// A model in training. It works on the current thread pool.
pub(crate) trait Learn: Send {
    /// Optimiser steps so far.
    fn steps(&self) -> u64;

    /// Takes one optimiser step, and returns the losses from before it.
    fn step(&mut self, samples: &[Sample<'_>], learning_rate: f32) -> Result<Losses, ModelError>;

    /// The losses of the newest weights, without learning from the samples.
    fn losses(&self, samples: &[Sample<'_>]) -> Result<Losses, ModelError>;

    /// Ends a round of steps, and moves any running average this share of the way to the newest weights.
    fn pull_average(&mut self, share: f32) -> Result<(), ModelError>;

    fn state(&self) -> Result<LearnerState, ModelError>;

    /// The means of its own metrics since the last call.
    fn take_metrics(&mut self) -> BTreeMap<String, f32> {
        BTreeMap::new()
    }
}

/// Goes on from a `state` that fits the config's network.
///
/// # Errors
/// If the state is another optimiser's, or the device or the model has failed.
pub(crate) fn open(
    rules: &Rules,
    config: &Config,
    state: &LearnerState,
    device: &Device,
) -> Result<Box<dyn Learn>, ModelError> {
    let (Config { network, learner, seed, .. }, steps) = (config, state.steps);
    Ok(match damzero_models::python::open(&network.kind, rules, (&config.recipe(), *seed), &state.average)? {
        Some(model) => {
            Box::new(PythonLearner { model, rules: rules.clone(), steps, measured: None, metrics: [].into() })
        }
        None => Box::new(Learner::new(rules, (network, learner), optimiser(learner), state, device)?),
    })
}

/// One of our networks in training.
pub(crate) struct Learner {
    rules: Rules,
    config: LearnerConfig,
    device: Device,
    model: Model,
    optimiser: Box<dyn DynOptimizer>,
    /// In the order of the model's shapes.
    parameters: Vec<Parameter>,
    steps: u64,
}

struct Parameter {
    weights: Tensor<2>,
    /// The running average of the weights, which plays better than the newest.
    average: Tensor<2>,
    /// The optimiser's, once the parameter has had a gradient.
    state: Option<DynState>,
    rate_factor: f32,
}

/// One shard's part of the mean losses, and of each parameter's gradient if it took part.
struct Pass {
    losses: Tensor<1>,
    gradients: Vec<Option<Tensor<2>>>,
}

impl Learner {
    fn new(
        rules: &Rules,
        (architecture, config): (&Architecture, &LearnerConfig),
        optimiser: Box<dyn DynOptimizer>,
        state: &LearnerState,
        device: &Device,
    ) -> Result<Self, ModelError> {
        let model = Model::new(architecture, rules.board(), device);
        let parameters = device.guard(|| state.parameters(&model, optimiser.as_ref(), device))??;
        let (rules, config, device) = (rules.clone(), config.clone(), device.clone());
        Ok(Self { rules, config, device, model, optimiser, parameters, steps: state.steps })
    }

    fn weights(&self) -> Vec<Tensor<2>> {
        self.parameters.iter().map(|parameter| parameter.weights.clone()).collect()
    }

    /// A GPU takes a whole batch at once. The samples are sorted so that most shards need only one value head.
    fn shards<'a>(&self, samples: &[Sample<'a>]) -> Vec<Vec<Sample<'a>>> {
        let mut sorted = samples.to_vec();
        sorted.sort_by_cached_key(|sample| self.model.phase(&sample.position));
        let size = if self.device.is_cpu() { self.model.shard } else { self.config.batch_size as usize };
        sorted.chunks(size).map(<[_]>::to_vec).collect()
    }

    fn forward(&self, model: &Model, samples: &[Sample<'_>]) -> Loss {
        let (mut batch, mut moves) = (model.batch(), Vec::new());
        for sample in samples {
            sample.list_moves(&self.rules, &mut moves);
            batch.push(&sample.position, &moves);
            batch.notes.push(sample.note);
        }
        let (output, further) = model.forward_with_loss(&batch);
        let loss = loss(output, Targets::new(samples, batch.columns(), &self.device), &self.config);
        Loss { total: further.into_iter().fold(loss.total, |total, further| total + further), ..loss }
    }

    fn backward(&self, weights: &[Tensor<2>], shard: &[Sample<'_>], batch_size: usize) -> Pass {
        // Fresh leaves give each shard a graph of its own, so that no thread waits for another's.
        let leaves: Vec<_> = weights.iter().map(|matrix| matrix.clone().autodiff().require_grad()).collect();
        let loss = self.forward(&self.model.with_parameters(&leaves), shard);
        let mut gradients = (loss.total.clone() / batch_size as f32).backward();
        let gradients = leaves.iter().map(|leaf| leaf.grad_remove(&mut gradients)).collect();
        Pass { losses: reported(loss, batch_size), gradients }
    }

    fn update(&mut self, gradients: Vec<Vec<Tensor<2>>>, learning_rate: f32) {
        let mut parameters = std::mem::take(&mut self.parameters);
        let mut updates: Vec<_> = parameters.iter_mut().zip(gradients).collect();
        // The longest tasks go first.
        updates.sort_by_cached_key(|(parameter, _)| Reverse(parameter.weights.shape().num_elements()));
        self.in_parallel(updates, |(parameter, terms)| {
            let Some(gradient) = sum(terms) else { return };
            let rate = f64::from(learning_rate * parameter.rate_factor);
            let weights = parameter.weights.clone().into_bridge();
            let (weights, state) =
                self.optimiser.step_dyn(2, rate, weights, gradient.into_bridge(), parameter.state.take());
            parameter.weights = Tensor::from_bridge(weights);
            parameter.state = state.map(|state| self.without_subnormals(state));
        });
        self.parameters = parameters;
    }

    /// Makes a task of each item, and returns their results in order. A GPU's work is queued from this thread alone.
    fn in_parallel<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if self.device.is_cpu() { tasks::map(items, task) } else { items.into_iter().map(task).collect() }
    }
}

impl Learn for Learner {
    fn steps(&self) -> u64 {
        self.steps
    }

    fn step(&mut self, samples: &[Sample<'_>], learning_rate: f32) -> Result<Losses, ModelError> {
        self.steps += 1;
        self.device.clone().guard(|| {
            let weights = self.weights();
            let mut losses = Vec::new();
            let mut gradients = vec![Vec::new(); weights.len()];
            for shards in self.shards(samples).chunks(SHARDS_AT_ONCE) {
                gradients = gradients.into_iter().map(|terms| sum(terms).into_iter().collect()).collect();
                for pass in self.in_parallel(shards, |shard| self.backward(&weights, shard, samples.len())) {
                    losses.push(pass.losses);
                    gradients.iter_mut().zip(pass.gradients).for_each(|(terms, term)| terms.extend(term));
                }
            }
            self.update(gradients, learning_rate);
            read(losses)
        })
    }

    fn losses(&self, samples: &[Sample<'_>]) -> Result<Losses, ModelError> {
        self.device.guard(|| {
            let model = self.model.with_parameters(&self.weights());
            read(self.in_parallel(&self.shards(samples), |shard| reported(self.forward(&model, shard), samples.len())))
        })
    }

    fn pull_average(&mut self, share: f32) -> Result<(), ModelError> {
        self.device.guard(|| {
            for Parameter { weights, average, .. } in &mut self.parameters {
                average.inplace(|average| (weights.clone() - average.clone()) * share + average);
            }
        })
    }

    fn state(&self) -> Result<LearnerState, ModelError> {
        self.device.guard(|| self.download())
    }
}

fn sum<const D: usize>(terms: Vec<Tensor<D>>) -> Option<Tensor<D>> {
    terms.into_iter().reduce(|sum, term| sum + term)
}

/// A shard's part of the mean policy loss and of the mean value loss, still on the device.
fn reported(loss: Loss, samples: usize) -> Tensor<1> {
    Tensor::cat(vec![loss.policy.without_autodiff(), loss.value.without_autodiff()], 0) / samples as f32
}

fn read(parts: Vec<Tensor<1>>) -> Losses {
    let total = sum(parts).map_or(vec![0.0; 2], Device::download);
    Losses { policy: total[0], value: total[1] }
}
