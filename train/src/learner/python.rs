//! Training a user's model in Python.
//!
//! We measure its losses from its answers, so they mean what they do for any network, whatever it minimises.

use std::collections::BTreeMap;
use std::sync::Arc;

use damzero_env::Rules;
use damzero_models::python::{self, PythonModel};
use damzero_models::{ModelError, Network, Sample};

use super::{Learn, LearnerState};
use crate::loss::Losses;

pub(super) struct PythonLearner {
    pub(super) model: Arc<dyn PythonModel>,
    pub(super) rules: Rules,
    pub(super) steps: u64,
    /// The losses of a round's first batch, which stand for the whole round.
    pub(super) measured: Option<Losses>,
    pub(super) metrics: BTreeMap<String, Vec<f64>>,
}

impl Learn for PythonLearner {
    fn steps(&self) -> u64 {
        self.steps
    }

    fn step(&mut self, samples: &[Sample<'_>], learning_rate: f32) -> Result<Losses, ModelError> {
        let losses = self.measured.map_or_else(|| self.losses(samples), Ok)?;
        (self.measured, self.steps) = (Some(losses), self.steps + 1);
        for (name, value) in self.model.learn(samples.iter().copied().collect(), learning_rate)? {
            if !value.is_finite() {
                return Err(ModelError::Weights(format!("the model's {name} became {value} at step {}", self.steps)));
            }
            self.metrics.entry(name).or_default().push(value.into());
        }
        Ok(losses)
    }

    fn losses(&self, samples: &[Sample<'_>]) -> Result<Losses, ModelError> {
        Ok(Losses::of(Network::batched(self.model.clone()), &self.rules, samples))
    }

    fn pull_average(&mut self, _: f32) -> Result<(), ModelError> {
        self.measured = None;
        Ok(())
    }

    fn state(&self) -> Result<LearnerState, ModelError> {
        Ok(LearnerState { average: python::weights(self.model.save()?), steps: self.steps, ..LearnerState::default() })
    }

    fn take_metrics(&mut self) -> BTreeMap<String, f32> {
        let mean = |values: Vec<f64>| (values.iter().sum::<f64>() / values.len() as f64) as f32;
        std::mem::take(&mut self.metrics).into_iter().map(|(name, values)| (name, mean(values))).collect()
    }
}
