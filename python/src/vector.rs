use damzero_env::{BatchEnv, Encoding, StepError, Transitions};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::array;
use crate::board::{Board, open_games};
use crate::error::{bad_value, failure};
use crate::rules::Variant;

#[pyclass(module = "damzero._native")]
pub(crate) struct VectorEnv(BatchEnv);

#[pymethods]
impl VectorEnv {
    #[new]
    fn new(py: Python<'_>, variant: Variant, starts: Vec<Board>, count: usize, seed: u64) -> PyResult<Self> {
        let starts = open_games("starts", starts, &variant.0)?;
        py.detach(|| BatchEnv::from_starts(&variant.0, starts, count, seed)).map(Self).map_err(bad_value)
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<'_, i64>) -> PyResult<[Bound<'py, PyAny>; 2]> {
        // A copy, since another thread may write to the array once the GIL is free.
        let actions = actions.to_vec()?;
        let Transitions { rewards, dones } = py.detach(|| self.0.step(&actions)).map_err(|error| match error {
            StepError::Broken => failure(error),
            _ => bad_value(error),
        })?;
        Ok([PyArray1::from_vec(py, rewards).into_any(), PyArray1::from_vec(py, dones).into_any()])
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        array(py, py.detach(|| self.0.observe()), [self.0.games().len(), Encoding::PLANES, self.0.encoding().squares()])
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (masks, width) = (py.detach(|| self.0.action_masks()), self.0.encoding().action_count());
        let shape = [masks.len() / width, width];
        array(py, masks, shape)
    }

    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.0.positions().iter().map(|position| position.turn() as i8).collect())
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_vec(py, self.0.sample_actions())
    }

    fn board(&self, index: usize) -> Option<Board> {
        self.0.games().get(index).cloned().map(Board)
    }
}
