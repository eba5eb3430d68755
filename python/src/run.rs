use std::path::PathBuf;

use damzero::shared::save_dataset;
use pyo3::prelude::*;

use crate::caller::run_long;
use crate::error::{failure, raised};
use crate::replay::Replay;
use crate::rules::Rules;

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Run(damzero_train::Run);

#[pymethods]
impl Run {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        damzero_train::Run::open(path).map(Self).map_err(raised)
    }

    #[getter]
    fn rules(&self) -> Rules {
        Rules(self.0.rules().clone())
    }

    /// As JSON.
    fn config(&self) -> PyResult<String> {
        serde_json::to_string(self.0.config()).map_err(failure)
    }

    fn generations(&self) -> Vec<u32> {
        self.0.generations()
    }

    /// As JSON.
    fn metrics(&self, py: Python<'_>) -> PyResult<String> {
        run_long(py, |caller| {
            let (lines, faults) = self.0.metrics().map_err(raised)?;
            faults.iter().for_each(|fault| caller.warn(fault));
            serde_json::to_string(&lines).map_err(failure)
        })
    }

    fn replay(&self, py: Python<'_>) -> PyResult<Replay> {
        run_long(py, |_| self.0.replay().map(Replay).map_err(raised))
    }

    fn save_dataset(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<usize> {
        run_long(py, |caller| {
            let parts = self.0.rows_within(0..=u32::MAX).map_err(raised)?;
            save_dataset(("path", &path, force), self.0.rules(), parts, caller.stop()).map_err(raised)
        })
    }
}
