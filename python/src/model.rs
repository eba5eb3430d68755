//! A user's model, as the rest of damzero sees it. Its methods run on the thread that called damzero.

use std::collections::BTreeMap;
use std::sync::Arc;

use damzero_env::{Encoding, Move, Rules};
use damzero_models::python::PythonModel;
use damzero_models::{BatchEvaluator, ModelError, Rows};
use damzero_search::{Evaluation, Request};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::array;
use crate::caller::Caller;
use crate::error::bad_value;
use crate::replay::Replay;

/// Keeps an infinite logit from making the softmax NaN.
const LOGIT_LIMIT: f32 = 1e9;
/// The most positions that a `damzero.Model` evaluates at once.
const BATCH_SIZE: usize = 512;

#[derive(Debug)]
pub(crate) struct Model {
    /// A `CheckedFunction` or a `CheckedModel` of `_model.py`, which sees to the shapes of what it returns.
    object: Arc<Py<PyAny>>,
    rules: Rules,
    encoding: Encoding,
    batch_size: usize,
    caller: Caller,
}

/// The user gets Python's own exception instead.
fn interrupted() -> ModelError {
    ModelError::DeviceLost("interrupted".into())
}

/// What [`damzero_models::python::OPEN`] holds.
pub(crate) fn open(
    class: &str,
    rules: &Rules,
    config: serde_json::Value,
    state: Option<Vec<u8>>,
) -> Result<Arc<dyn PythonModel>, ModelError> {
    let arguments = (class.to_owned(), crate::rules::Rules(rules.clone()), config.to_string(), state);
    let caller = Caller::current();
    let object = caller.call(|py| Ok(py.import("damzero._model")?.call_method1("CheckedModel", arguments)?.unbind()));
    Ok(Arc::new(Model::new(Arc::new(object.ok_or_else(interrupted)?), rules, BATCH_SIZE)))
}

impl Model {
    /// It serves for as long as the current call of damzero lasts.
    pub(crate) fn new(object: Arc<Py<PyAny>>, rules: &Rules, batch_size: usize) -> Self {
        Self { object, rules: rules.clone(), encoding: Encoding::new(rules), batch_size, caller: Caller::current() }
    }

    fn append_actions(&self, Request { position, moves, .. }: &Request<'_>, actions: &mut Vec<u16>) -> PyResult<()> {
        // Only a capture's action depends on the other moves.
        if !moves.iter().copied().any(Move::is_capture) {
            return self.encoding.append_actions(position.turn(), moves, actions).map_err(bad_value);
        }
        let (legal, all) = self.encoding.legal(&self.rules, position).map_err(bad_value)?;
        actions.extend(moves.iter().map(|wanted| all[legal.partition_point(|other| other < wanted)]));
        Ok(())
    }

    fn call<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, ModelError> {
        let object = self.object.clone();
        self.caller.call(move |py| errand(object.bind(py))).ok_or_else(interrupted)
    }
}

/// The forecasts in a model's `outputs`, and the logits of the `actions`. `counts` has the number of those in each row.
fn read(outputs: Bound<'_, PyAny>, actions: Vec<u16>, counts: Vec<usize>) -> PyResult<(Vec<Evaluation>, Vec<f32>)> {
    let (values, draws, all): (PyReadonlyArray1<'_, f32>, PyReadonlyArray1<'_, f32>, PyReadonlyArray2<'_, f32>) =
        outputs.extract()?;
    let forecasts: Vec<_> =
        values.as_array().iter().zip(draws.as_array()).map(|(&value, &draw)| Evaluation { value, draw }).collect();
    let (mut logits, mut actions) = (Vec::with_capacity(actions.len()), actions.into_iter());
    for (row, count) in all.as_array().rows().into_iter().zip(counts) {
        let logit = |action| row[usize::from(action)].clamp(-LOGIT_LIMIT, LOGIT_LIMIT);
        logits.extend(actions.by_ref().take(count).map(logit));
    }
    if forecasts.iter().any(|it| !(it.value + it.draw).is_finite()) || logits.iter().any(|logit| logit.is_nan()) {
        return Err(bad_value("the model gave a value that is not finite, or NaN for a legal move's logit"));
    }
    // The search would clip a value without a word, and the model would learn from that.
    if let Some(Evaluation { value, .. }) = forecasts.iter().find(|forecast| forecast.value.abs() > 1.02) {
        return Err(bad_value(format!("the model gave the value {value}: keep values from -1 to 1, as tanh does")));
    }
    Ok((forecasts, logits))
}

impl BatchEvaluator for Model {
    fn evaluate(&self, requests: &mut [Request<'_>]) -> Vec<Evaluation> {
        let shape = [requests.len(), Encoding::PLANES, self.encoding.squares()];
        let (mut observations, mut actions) = (Vec::with_capacity(shape.iter().product()), Vec::new());
        requests.iter().for_each(|request| self.encoding.append_observation(request.position, &mut observations));
        let posed = requests.iter().try_for_each(|request| self.append_actions(request, &mut actions));
        let counts = requests.iter().map(|request| request.moves.len()).collect();
        let answer = self.call(move |model| {
            posed?;
            read(model.call_method1("evaluate", (array(model.py(), observations, shape)?,))?, actions, counts)
        });
        let (forecasts, logits) = answer.unwrap_or_else(|_| (vec![Evaluation::default(); requests.len()], Vec::new()));
        let places = requests.iter_mut().flat_map(|request| request.logits.iter_mut());
        places.zip(logits).for_each(|(place, logit)| *place = logit);
        forecasts
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn failure(&self) -> Option<String> {
        self.caller.is_stopped().then(|| interrupted().to_string())
    }
}

impl PythonModel for Model {
    fn learn(&self, rows: Rows, learning_rate: f32) -> Result<BTreeMap<String, f32>, ModelError> {
        let batch = Replay::of(&self.rules, rows);
        self.call(move |model| model.call_method1("learn", (batch, learning_rate))?.extract())
    }

    fn save(&self) -> Result<Vec<u8>, ModelError> {
        self.call(|model| Ok(model.call_method0("save")?.extract::<PyBackedBytes>()?.to_vec()))
    }
}
