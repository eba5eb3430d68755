//! The user's function from observations to values and logits.

use std::sync::Arc;

use damzero_env::{Encoding, Move, Position, Rules};
use damzero_search::Evaluation;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::array;
use crate::error::bad_value;

/// Keeps an infinite logit from making the softmax NaN.
const LOGIT_LIMIT: f32 = 1e9;

#[derive(Clone)]
pub(crate) struct Function {
    /// Takes observations, and returns float32 values, chances of a draw and logits, with their shapes checked.
    callable: Arc<Py<PyAny>>,
    pub(crate) rules: Rules,
    encoding: Encoding,
}

/// A batch of positions, which is made without the GIL.
#[derive(Default)]
pub(crate) struct Question {
    observations: Vec<f32>,
    /// Those whose logits are wanted, for one position after another.
    actions: Vec<u16>,
    counts: Vec<usize>,
}

/// A forecast for each position, and a logit for each of the question's actions.
pub(crate) type Answer = (Vec<Evaluation>, Vec<f32>);

impl Function {
    pub(crate) fn new(callable: Py<PyAny>, rules: Rules) -> Self {
        Self { callable: Arc::new(callable), encoding: Encoding::new(&rules), rules }
    }

    /// Adds a position with all its legal `moves`, in the generator's order.
    pub(crate) fn add_whole(&self, question: &mut Question, position: &Position, moves: &[Move]) -> PyResult<()> {
        self.encoding.append_observation(position, &mut question.observations);
        question.counts.push(moves.len());
        self.encoding.append_actions(position.turn(), moves, &mut question.actions).map_err(bad_value)
    }

    /// Adds a position with any of its legal moves.
    pub(crate) fn add(&self, question: &mut Question, position: &Position, wanted: &[Move]) -> PyResult<()> {
        self.encoding.append_observation(position, &mut question.observations);
        question.counts.push(wanted.len());
        let (moves, actions) = self.encoding.legal(&self.rules, position).map_err(bad_value)?;
        question.actions.extend(wanted.iter().map(|played| actions[moves.partition_point(|other| other < played)]));
        Ok(())
    }

    pub(crate) fn ask(&self, py: Python<'_>, Question { observations, actions, counts }: Question) -> PyResult<Answer> {
        let observations = array(py, observations, [counts.len(), Encoding::PLANES, self.encoding.squares()])?;
        let outputs = self.callable.bind(py).call1((observations,))?;
        let (values, draws, all): (PyReadonlyArray1<'_, f32>, PyReadonlyArray1<'_, f32>, PyReadonlyArray2<'_, f32>) =
            outputs.extract()?;
        let forecasts: Vec<_> =
            values.as_array().iter().zip(draws.as_array()).map(|(&value, &draw)| Evaluation { value, draw }).collect();
        let mut actions = actions.into_iter();
        let mut logits = Vec::with_capacity(actions.len());
        for (row, count) in all.as_array().rows().into_iter().zip(counts) {
            let logit =
                |action| row.get(usize::from(action)).map_or(f32::NAN, |it| it.clamp(-LOGIT_LIMIT, LOGIT_LIMIT));
            logits.extend(actions.by_ref().take(count).map(logit));
        }
        if forecasts.iter().any(|it| !(it.value + it.draw).is_finite()) || logits.iter().any(|logit| logit.is_nan()) {
            return Err(bad_value("the model gave a value that is not finite, or NaN for a legal move's logit"));
        }
        Ok((forecasts, logits))
    }
}
