//! Training a network with burn's autodiff and AdamW.

mod batch;
mod dense;
#[cfg(feature = "gpu")]
mod gpu;
mod head;
#[cfg(test)]
mod reference;
mod shard;
mod table;

use std::borrow::Cow;

use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use damzero_env::Rules;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub use self::batch::Sample;
use self::shard::Shard;
use self::table::SparseGradient;
use crate::architecture::{INPUTS, MOVES, PATTERNS};
use crate::sparse::features::Features;
use crate::{Architecture, Array, Weights};

pub(crate) const BETA_1: f32 = 0.9;
pub(crate) const BETA_2: f32 = 0.999;
pub(crate) const EPSILON: f32 = 1e-6;
/// Samples in a shard. It is fixed, so that the number of threads cannot change the order of any sum.
const SHARD_SIZE: usize = 256;
/// The prefixes under which a [`Parameter`]'s arrays are stored.
const PARTS: [&str; 4] = ["weights", "mean", "square", "average"];

/// The settings of one optimiser step.
#[derive(Clone, Copy, Debug)]
pub struct StepSettings {
    /// AdamW's learning rate.
    pub learning_rate: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// The value loss's weight, where the policy loss has 1.
    pub value_weight: f32,
}

/// Mean cross-entropies, in nats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Losses {
    /// Of the move probabilities.
    pub policy: f32,
    /// Of win, draw and loss.
    pub value: f32,
}

/// One array of weights, with Adam's moments and a running average.
#[derive(Clone)]
struct Parameter {
    name: String,
    weights: Array,
    mean: Array,
    square: Array,
    average: Array,
}

#[derive(Clone, Copy)]
enum Table {
    Inputs,
    Moves,
    Patterns,
}

impl Table {
    const ALL: [Self; 3] = [Self::Inputs, Self::Moves, Self::Patterns];
}

/// A network in training. It works on rayon's current pool, with the same result on any number of threads.
pub struct Learner {
    rules: Rules,
    architecture: Architecture,
    features: Features,
    /// In the order of [`Table::ALL`]; the last may be absent. Only the sparse network has any.
    tables: Vec<(Parameter, SparseGradient)>,
    /// All that is not a table: the sparse network's value head, or the whole of another network.
    head: Vec<Parameter>,
    /// While there is one it holds the numbers, and `head` only their names and shapes.
    #[cfg(feature = "gpu")]
    gpu: Option<crate::gpu::GpuLearner>,
    steps: u64,
    level: Level,
}

impl Learner {
    /// Starts from `weights`, with a fresh optimiser.
    ///
    /// # Errors
    /// If the weights do not fit the architecture, or are not finite.
    pub fn new(rules: &Rules, architecture: &Architecture, weights: Weights) -> Result<Self, String> {
        let zero = |(name, array): (&String, &Array)| {
            (name.clone(), Array { shape: array.shape.clone(), values: vec![0.0; array.values.len()] })
        };
        let zeros: Weights = weights.iter().map(zero).collect();
        Self::assemble(rules, architecture, [weights.clone(), zeros.clone(), zeros, weights], 0)
    }

    /// Goes on exactly where the learner that gave this [`state`](Self::state) after `steps` steps left off.
    ///
    /// # Errors
    /// If the state does not fit the architecture, or is not finite.
    pub fn resume(rules: &Rules, architecture: &Architecture, state: &Weights, steps: u64) -> Result<Self, String> {
        let part = |prefix: &str| {
            let own_name = |name: &str| Some(name.strip_prefix(prefix)?.strip_prefix('/')?.to_owned());
            state.iter().filter_map(|(name, array)| Some((own_name(name)?, array.clone()))).collect()
        };
        Self::assemble(rules, architecture, PARTS.map(part), steps)
    }

    fn assemble(
        rules: &Rules,
        architecture: &Architecture,
        mut parts: [Weights; 4],
        steps: u64,
    ) -> Result<Self, String> {
        parts.iter().try_for_each(|part| architecture.check_weights(rules.board(), part))?;
        let mut take = |name: String| Parameter::take(name, &mut parts);
        let table_names = if architecture.kind.design().is_none() { &[INPUTS, MOVES, PATTERNS][..] } else { &[] };
        let tables = table_names.iter().filter_map(|&name| take(name.into())).map(|table| {
            let gradient = SparseGradient::new(&table);
            (table, gradient)
        });
        Ok(Self {
            rules: rules.clone(),
            architecture: architecture.clone(),
            features: Features::new(rules.board(), architecture.patterns),
            tables: tables.collect(),
            head: architecture.arrays(rules.board()).into_iter().filter_map(|array| take(array.name)).collect(),
            #[cfg(feature = "gpu")]
            gpu: None,
            steps,
            level: Level::new(),
        })
    }

    /// Moves the weights, the optimiser and the running average to `device`.
    ///
    /// # Errors
    /// If the network cannot run there, or either device has failed.
    #[cfg_attr(not(feature = "gpu"), expect(unused_mut, reason = "only a GPU changes anything"))]
    pub fn on(mut self, device: &crate::Device) -> Result<Self, String> {
        device.check(&self.architecture)?;
        #[cfg(feature = "gpu")]
        self.move_to(device)?;
        device.failure().map_or(Ok(self), Err)
    }

    /// Optimiser steps so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Checks that training has not diverged.
    ///
    /// # Errors
    /// If a weight or a moment is NaN or too large to store.
    pub fn check(&self) -> Result<(), String> {
        let arrays = |part: Cow<'_, Parameter>| {
            [&part.weights, &part.mean, &part.square].iter().try_for_each(|array| array.check(&part.name))
        };
        self.parameters().try_for_each(arrays)
    }

    /// Every array that training needs to go on.
    pub fn state(&self) -> Weights {
        let mut state = Weights::new();
        for parameter in self.parameters() {
            let parts = PARTS.into_iter().zip(parameter.arrays());
            state.extend(parts.map(|(prefix, array)| (format!("{prefix}/{}", parameter.name), array.clone())));
        }
        state
    }

    /// The running average of the weights, which plays better than the newest.
    pub fn averaged(&self) -> Weights {
        self.parameters().map(|parameter| (parameter.name.clone(), parameter.average.clone())).collect()
    }

    /// Moves the running average this share of the way to the newest weights.
    pub fn pull_average(&mut self, share: f32) {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.pull_average(share);
        }
        for parameter in self.tables.iter_mut().map(|table| &mut table.0).chain(&mut self.head) {
            for (average, weight) in parameter.average.values.iter_mut().zip(&parameter.weights.values) {
                *average += share * (weight - *average);
            }
        }
    }

    /// The losses on `samples`, without learning from them.
    pub fn losses(&self, samples: &[Sample<'_>]) -> Losses {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.pass(samples, None);
        }
        match self.architecture.kind.design() {
            None => total_losses(&self.shards(samples, 1.0)),
            Some(design) => self.dense_losses(design, samples),
        }
    }

    /// Takes one optimiser step, and returns the losses from before it.
    pub fn step(&mut self, samples: &[Sample<'_>], settings: &StepSettings) -> Losses {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            self.steps += 1;
            return gpu.pass(samples, Some((self.steps, settings)));
        }
        if let Some(design) = self.architecture.kind.design() {
            return self.dense_step(design, samples, settings);
        }
        let (shards, level) = (self.shards(samples, settings.value_weight), self.level);
        self.steps += 1;
        let (steps, tables, head) = (self.steps, &mut self.tables, &mut self.head);
        let update_table = |((parameter, gradient), table): (&mut (Parameter, SparseGradient), Table)| {
            dispatch!(level, simd => {
                for shard in &shards {
                    shard.scatter(simd, table, gradient);
                }
                gradient.apply(parameter, steps, settings);
            });
        };
        let update_head = |(index, parameter): (usize, &mut Parameter)| {
            let gradient = shards.iter().map(|shard| shard.head_gradients[index].clone()).reduce(Tensor::add);
            gradient.into_iter().for_each(|gradient| parameter.adamw(gradient, steps, settings));
        };
        rayon::join(
            || tables.par_iter_mut().zip(Table::ALL).for_each(update_table),
            || head.iter_mut().enumerate().for_each(update_head),
        );
        total_losses(&shards)
    }

    fn shards(&self, samples: &[Sample<'_>], value_weight: f32) -> Vec<Shard> {
        let share = 1.0 / samples.len() as f32;
        samples.par_chunks(SHARD_SIZE).map(|part| Shard::compute(self, part, share, value_weight)).collect()
    }

    fn rows(&self, table: Table) -> &[f32] {
        self.tables.get(table as usize).map_or(&[], |(parameter, _)| &parameter.weights.values)
    }

    fn parameters(&self) -> std::vec::IntoIter<Cow<'_, Parameter>> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return self.read_from(gpu).into_iter().map(Cow::Owned).collect::<Vec<_>>().into_iter();
        }
        self.tables.iter().map(|table| &table.0).chain(&self.head).map(Cow::Borrowed).collect::<Vec<_>>().into_iter()
    }
}

impl Parameter {
    /// Removes its array from each of the [`PARTS`].
    fn take(name: String, parts: &mut [Weights; 4]) -> Option<Self> {
        let [weights, mean, square, average] = parts.each_mut().map(|part| part.remove(&name));
        Some(Self { name, weights: weights?, mean: mean?, square: square?, average: average? })
    }

    /// In the order of [`PARTS`].
    fn arrays(&self) -> [&Array; 4] {
        [&self.weights, &self.mean, &self.square, &self.average]
    }

    /// Step number `step` of burn's AdamW.
    fn adamw(&mut self, gradient: Tensor<2>, step: u64, settings: &StepSettings) {
        let config = AdamWConfig::new().with_beta_1(BETA_1).with_beta_2(BETA_2).with_epsilon(EPSILON);
        let optimiser = config.with_weight_decay(settings.weight_decay).build();
        let [weights, mean, square] =
            [&self.weights, &self.mean, &self.square].map(|array| head::tensor_of(array, &Device::flex()));
        let state = AdamWState::new(AdaptiveMomentumState::new((step.min(1 << 30) - 1) as usize, mean, square));
        let (weights, state) = optimiser.step(settings.learning_rate.into(), weights, gradient, Some(state));
        self.weights.values = head::values(weights);
        if let Some(AdamWState { momentum }) = state {
            self.mean.values = head::values(momentum.moment_1).into_iter().map(table::flush).collect();
            self.square.values = head::values(momentum.moment_2).into_iter().map(table::flush).collect();
        }
    }
}

fn total_losses(shards: &[Shard]) -> Losses {
    let sum = |part: fn(&Losses) -> f32| shards.iter().map(|shard| part(&shard.losses)).sum();
    Losses { policy: sum(|losses| losses.policy), value: sum(|losses| losses.value) }
}
