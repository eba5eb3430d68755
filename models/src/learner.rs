//! Training any kind of network with AdamW.

use std::panic::{RefUnwindSafe, UnwindSafe};

use damzero_env::Rules;

use crate::training::{Method, PARTS, Parameter, Training};
use crate::weights::ArraySpec;
use crate::{Architecture, Array, Device, Fork, Gradients, Losses, ModelError, Sample, StepSettings, Weights};

/// A network in training. It works on rayon's current pool, with the same result on any number of threads.
pub struct Learner {
    rules: Rules,
    architecture: Architecture,
    device: Device,
    training: Box<dyn Training>,
    method: Method,
    steps: u64,
}

// The box would hide these from programs that rely on them.
impl UnwindSafe for Learner {}
impl RefUnwindSafe for Learner {}

impl Learner {
    /// Starts from `weights`, with a fresh optimiser.
    ///
    /// # Errors
    /// If the weights do not fit the architecture, or are not finite.
    pub fn new(rules: &Rules, architecture: &Architecture, weights: Weights) -> Result<Self, ModelError> {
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
    pub fn resume(rules: &Rules, architecture: &Architecture, state: &Weights, steps: u64) -> Result<Self, ModelError> {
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
    ) -> Result<Self, ModelError> {
        parts.iter().try_for_each(|part| architecture.check_weights(rules.board(), part))?;
        let take = |ArraySpec { name, .. }| {
            let arrays = parts.each_mut().map(|part| part.remove(&name).unwrap_or_default());
            Parameter::new(name, arrays)
        };
        let parameters = architecture.arrays(rules.board()).into_iter().map(take).collect();
        let device = Device::default();
        Ok(Self {
            rules: rules.clone(),
            architecture: architecture.clone(),
            training: architecture.kind.family().training(rules, architecture, parameters, &device),
            device,
            method: Method::default(),
            steps,
        })
    }

    /// Moves the weights, the optimiser and the running average to `device`.
    ///
    /// # Errors
    /// If the network cannot run there, or either device has failed.
    pub fn on(self, device: &Device) -> Result<Self, ModelError> {
        device.validate(&self.architecture)?;
        let parameters = self.device.unless_lost(self.training.parameters())?;
        drop(self.training);
        let training = self.architecture.kind.family().training(&self.rules, &self.architecture, parameters, device);
        device.unless_lost(Self { training, device: device.clone(), ..self })
    }

    /// Finds the sparse network's gradients in this way from now on. Until then it uses [`Gradients::Burn`].
    #[must_use]
    pub fn with_gradients(mut self, gradients: Gradients) -> Self {
        self.method.gradients = gradients;
        self
    }

    /// Hands the tasks of each step to `fork` instead of rayon. That changes no result.
    #[must_use]
    pub fn with_fork(mut self, fork: Fork) -> Self {
        self.method.fork = fork;
        self
    }

    /// Optimiser steps so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Checks that training has not diverged.
    ///
    /// # Errors
    /// If a weight or a moment is NaN or too large to store.
    pub fn validate(&self) -> Result<(), ModelError> {
        self.training.parameters().iter().try_for_each(|Parameter { name, weights, mean, square, .. }| {
            [weights, mean, square].iter().try_for_each(|array| array.check(name))
        })
    }

    /// Every array that training needs to go on.
    pub fn state(&self) -> Weights {
        let mut state = Weights::new();
        for Parameter { name, weights, mean, square, average } in self.training.parameters() {
            let names = PARTS.map(|prefix| format!("{prefix}/{name}"));
            state.extend(names.into_iter().zip([weights, mean, square, average]));
        }
        state
    }

    /// The running average of the weights, which plays better than the newest.
    pub fn averaged(&self) -> Weights {
        self.training.parameters().into_iter().map(|parameter| (parameter.name, parameter.average)).collect()
    }

    /// Moves the running average this share of the way to the newest weights.
    pub fn pull_average(&mut self, share: f32) {
        self.training.pull_average(share);
    }

    /// The losses on `samples`, without learning from them.
    pub fn losses(&self, samples: &[Sample<'_>]) -> Losses {
        self.training.losses(samples, self.method)
    }

    /// Takes one optimiser step, and returns the losses from before it.
    pub fn step(&mut self, samples: &[Sample<'_>], settings: &StepSettings) -> Losses {
        self.steps += 1;
        self.training.step(samples, self.method, self.steps, settings)
    }
}
