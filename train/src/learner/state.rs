//! A learner's numbers as plain arrays, which a run stores.

use burn::optim::{DynOptimizer, DynState, StateSink, StateSource};
use burn::tensor::TensorData;
use damzero_env::Board;
use damzero_models::{Architecture, Array, Device, Model, ModelError, Weights};
use serde_json::{Map, Value as Json};

use super::{Learner, Parameter};

/// In so many steps, a moment that was not tiny stays far above the subnormal numbers.
const STEPS_BETWEEN_FLUSHES: u64 = 64;
const TINY: f32 = 1e-30;

/// All that a learner needs to go on exactly where it was.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LearnerState {
    pub(crate) weights: Weights,
    pub(crate) average: Weights,
    /// The optimiser's arrays, under the names that burn gives them after each parameter's own.
    pub(crate) optimiser: Weights,
    /// Its single numbers, likewise.
    pub(crate) scalars: Map<String, Json>,
    pub(crate) steps: u64,
}

impl LearnerState {
    /// With a fresh optimiser.
    pub(crate) fn of(weights: Weights) -> Self {
        Self { average: weights.clone(), weights, ..Self::default() }
    }

    /// Checks that it fits the network, and that training has not diverged.
    pub(crate) fn check(&self, architecture: &Architecture, board: Board) -> Result<(), ModelError> {
        architecture.check_weights(board, &self.weights)?;
        architecture.check_weights(board, &self.average)?;
        self.optimiser.iter().try_for_each(|(name, array)| array.check(name))
    }

    pub(super) fn parameters(
        &self,
        model: &Model,
        optimiser: &dyn DynOptimizer,
        device: &Device,
    ) -> Result<Vec<Parameter>, ModelError> {
        let foreign = || {
            let remedy = "go on with the build that began the run, or start a new one --from its bot file";
            ModelError::Weights(format!("the stored state is of another optimiser: {remedy}"))
        };
        let mut source = StateSource::new(serde_json::from_value(self.scalars.clone().into()).map_err(|_| foreign())?);
        for (name, Array { shape, values }) in &self.optimiser {
            source.insert_tensor(name.clone(), TensorData::new(values.clone(), shape.clone()));
        }
        let matrices = model.matrices(&self.weights, device).into_iter().zip(model.matrices(&self.average, device));
        let mut parameters = Vec::new();
        for ((name, _), (weights, average)) in model.shapes().iter().zip(matrices) {
            let mut state = None;
            if source.has_under(name) {
                state = Some(optimiser.state_unflatten(2, name, &mut source, device.burn()).ok_or_else(foreign)?);
            }
            parameters.push(Parameter { weights, average, state, rate_factor: model.rate_factor(name) });
        }
        Ok(parameters)
    }
}

impl Learner {
    pub(super) fn download(&self) -> LearnerState {
        let mut stored = LearnerState { steps: self.steps, ..LearnerState::default() };
        let mut sink = StateSink::default();
        for ((name, shape), Parameter { weights, average, state, .. }) in
            self.model.shapes().iter().zip(&self.parameters)
        {
            for (arrays, matrix) in [(&mut stored.weights, weights), (&mut stored.average, average)] {
                arrays.insert(name.clone(), Array { shape: shape.clone(), values: Device::download(matrix.clone()) });
            }
            if let Some(state) = state {
                self.optimiser.state_flatten(name, state, &mut sink);
            }
        }
        let array = |data: TensorData| Array { shape: data.shape().to_vec(), values: data.iter().collect() };
        stored.optimiser = sink.tensors.into_iter().map(|(name, data)| (name, array(data))).collect();
        stored.scalars = sink.scalars.into_iter().map(|(name, scalar)| (name, serde_json::json!(scalar))).collect();
        stored
    }

    /// The moments of a row that no batch uses decay into subnormal numbers, on which many CPUs are a hundred times
    /// slower. So every few steps, the tiny ones become zero.
    pub(super) fn without_subnormals(&self, state: DynState) -> DynState {
        if !self.device.is_cpu() || !self.steps.is_multiple_of(STEPS_BETWEEN_FLUSHES) {
            return state;
        }
        let mut sink = StateSink::default();
        self.optimiser.state_flatten("", &state, &mut sink);
        let mut source = StateSource::new(sink.scalars.into_iter().collect());
        for (name, mut data) in sink.tensors {
            for value in data.as_mut_slice::<f32>().unwrap_or_default() {
                *value = if value.abs() < TINY { 0.0 } else { *value };
            }
            source.insert_tensor(name, data);
        }
        self.optimiser.state_unflatten(2, "", &mut source, self.device.burn()).unwrap_or(state)
    }
}
