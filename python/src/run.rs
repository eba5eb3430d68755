use std::path::PathBuf;

use damzero::Error;
use damzero::shared::output::cannot_write;
use damzero::shared::save_dataset;
use damzero_env::Encoding;
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::arrays::array;
use crate::caller::run_long;
use crate::error::{bad_value, failure, raised};
use crate::rules::{Rules, Variant};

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
        run_long(py, |_| Ok(Replay { rows: self.0.replay().map_err(raised)?, rules: self.0.rules().clone() }))
    }

    fn save_dataset(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<u64> {
        run_long(py, |caller| {
            let saved = save_dataset("path", &path, force, |file| {
                self.0.write_dataset(file, caller.stop())?.ok_or_else(|| Error::failed("interrupted"))
            });
            saved.map_err(raised)
        })
    }
}

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Replay {
    pub(crate) rows: damzero_train::Replay,
    pub(crate) rules: damzero_env::Rules,
}

/// The arrays of a `Batch`.
struct Batch {
    observations: Vec<f32>,
    masks: Vec<bool>,
    policies: Vec<f32>,
    chances: Vec<f32>,
    generations: Vec<u32>,
}

impl Replay {
    fn gather(&self, encoding: &Encoding, indices: &[i64]) -> PyResult<Batch> {
        let (count, width) = (indices.len(), encoding.action_count());
        let mut batch = Batch {
            observations: Vec::with_capacity(count * encoding.observation_len()),
            masks: vec![false; count * width],
            policies: vec![0.0; count * width],
            chances: Vec::new(),
            generations: Vec::new(),
        };
        for (place, &index) in indices.iter().enumerate() {
            let row = usize::try_from(if index < 0 { index + self.rows.len() as i64 } else { index }).ok();
            let outside = || PyIndexError::new_err(format!("there is no row {index}: there are {}", self.rows.len()));
            let (generation, sample) = row.and_then(|row| self.rows.get(row)).ok_or_else(outside)?;
            let (_, actions) = encoding.legal(&self.rules, &sample.position).map_err(bad_value)?;
            if actions.len() != sample.policy.len() {
                return Err(bad_value(format!("row {index} of generation {generation} does not fit the run's rules")));
            }
            encoding.append_observation(&sample.position, &mut batch.observations);
            for (action, probability) in actions.into_iter().zip(sample.probabilities()) {
                let entry = place * width + usize::from(action);
                batch.masks[entry] = true;
                batch.policies[entry] = probability;
            }
            batch.chances.extend(sample.chances);
            batch.generations.push(generation);
        }
        Ok(batch)
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(py: Python<'_>, variant: Variant, content: &[u8]) -> PyResult<Self> {
        let rows = py.detach(|| damzero_train::Replay::from_bytes(content, &variant.0)).map_err(raised)?;
        Ok(Self { rows, rules: variant.0 })
    }

    #[getter]
    fn rules(&self) -> Rules {
        Rules(self.rules.clone())
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.rows.to_bytes())
    }

    fn joined(&self, other: &Self) -> PyResult<Self> {
        if !self.rules.has_same_moves(&other.rules) {
            let (own, other) = (self.rules.name(), other.rules.name());
            return Err(bad_value(format!("rows of {own} and of {other} cannot be joined: use one rule set")));
        }
        Ok(Self { rows: damzero_train::Replay::concat([&self.rows, &other.rows]), rules: self.rules.clone() })
    }

    fn save_dataset(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let save = || {
            save_dataset("path", &path, force, |file| {
                self.rows.write_dataset(&self.rules, file).map_err(|error| cannot_write(&path, &error))
            })
        };
        py.detach(save).map_err(raised)
    }

    fn __len__(&self) -> usize {
        self.rows.len()
    }

    fn rows<'py>(&self, py: Python<'py>, indices: PyReadonlyArray1<'_, i64>) -> PyResult<[Bound<'py, PyAny>; 5]> {
        let (indices, encoding) = (indices.to_vec()?, Encoding::new(&self.rules));
        let (batch, count) = (py.detach(|| self.gather(&encoding, &indices))?, indices.len());
        Ok([
            array(py, batch.observations, [count, Encoding::PLANES, encoding.squares()])?,
            array(py, batch.masks, [count, encoding.action_count()])?,
            array(py, batch.policies, [count, encoding.action_count()])?,
            array(py, batch.chances, [count, 3])?,
            array(py, batch.generations, [count])?,
        ])
    }
}
