use std::path::PathBuf;

use damzero::shared::save_dataset;
use damzero_env::{Encoding, Game};
use damzero_models::{Note, Rows, Sample};
use damzero_search::Evaluation;
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::arrays::array;
use crate::board::Board;
use crate::caller::run_long;
use crate::error::{bad_value, raised};
use crate::rules::{Rules, Variant, check_same_moves};

#[pyclass(frozen, module = "damzero._native")]
pub(crate) struct Replay(pub(crate) damzero_train::Replay);

impl Replay {
    pub(crate) fn of(rules: &damzero_env::Rules, rows: Rows) -> Self {
        Self(damzero_train::Replay { rules: rules.clone(), rows })
    }

    /// Its rows, if they fit these `rules`.
    pub(crate) fn rows_of(&self, rules: &damzero_env::Rules) -> PyResult<&Rows> {
        check_same_moves("these rows are of", &self.0.rules, rules).map(|()| &self.0.rows)
    }

    /// Its rows, with the targets of `new` rows of the same positions.
    pub(crate) fn with_targets_of(&self, new: &Rows) -> Self {
        let pairs = self.0.rows.samples().zip(new.samples());
        let rows = pairs.map(|(old, Sample { chances, policy, .. })| Sample { chances, policy, ..old });
        Self::of(&self.0.rules, rows.collect())
    }

    /// One field of each row's note, or `missing`.
    fn noted<'py, T: Element + Copy>(&self, py: Python<'py>, missing: T, field: fn(Note) -> T) -> Bound<'py, PyAny> {
        PyArray1::from_iter(py, self.0.rows.samples().map(|row| row.note.map_or(missing, field))).into_any()
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(py: Python<'_>, variant: Variant, content: &[u8]) -> PyResult<Self> {
        py.detach(|| damzero_train::Replay::from_bytes(content, variant.0)).map(Self).map_err(raised)
    }

    #[getter]
    fn rules(&self) -> Rules {
        Rules(self.0.rules.clone())
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn joined(&self, other: &Self) -> PyResult<Self> {
        other.rows_of(&self.0.rules).map(|_| Self(self.0.joined(&other.0)))
    }

    fn save_dataset(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<usize> {
        let damzero_train::Replay { rules, rows } = &self.0;
        run_long(py, |caller| save_dataset(("path", &path, force), rules, [Ok(rows)], caller.stop()).map_err(raised))
    }

    fn __len__(&self) -> usize {
        self.0.rows.len()
    }

    fn select(&self, indices: PyReadonlyArray1<'_, i64>) -> PyResult<Self> {
        let count = self.0.rows.len();
        let row = |&index: &i64| match usize::try_from(if index < 0 { index + count as i64 } else { index }) {
            Ok(row) if row < count => Ok(self.0.rows.sample(row)),
            _ => Err(PyIndexError::new_err(format!("there is no row {index}: there are {count}"))),
        };
        Ok(Self::of(&self.0.rules, indices.as_slice()?.iter().map(row).collect::<PyResult<_>>()?))
    }

    /// The same rows with other chances, and with other policies if there are any.
    fn with_targets(
        &self,
        policies: Option<PyReadonlyArray2<'_, f32>>,
        wdl: PyReadonlyArray2<'_, f32>,
    ) -> PyResult<Self> {
        let (encoding, wdl, mut new) = (Encoding::new(&self.0.rules), wdl.as_array(), Rows::default());
        for (index, row) in self.0.rows.samples().enumerate() {
            let (moves, actions) = encoding.legal(&self.0.rules, &row.position).map_err(bad_value)?;
            let shares: Vec<f32> = match policies.as_ref().map(PyReadonlyArray2::as_array) {
                Some(policies) => actions.into_iter().map(|action| policies[[index, action.into()]]).collect(),
                None => row.probabilities().collect(),
            };
            let total: f32 = shares.iter().sum();
            if !total.is_normal() || shares.iter().any(|&share| share < 0.0) {
                return Err(bad_value(format!("policies[{index}]: give its legal moves 0 or more, and not all 0")));
            }
            let target = Evaluation { value: wdl[[index, 0]] - wdl[[index, 2]], draw: wdl[[index, 1]] };
            new.push(row.position, moves.into_iter().zip(shares.iter().map(|share| share / total)), target);
        }
        Ok(self.with_targets_of(&new))
    }

    fn boards(&self) -> Vec<Board> {
        self.0.rows.samples().map(|row| Board(Game::new(&self.0.rules, row.position))).collect()
    }

    /// The array of this name, if it is one of the small ones.
    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (rows, count) = (self.0.rows.samples(), self.0.rows.len());
        Ok(Some(match name {
            "wdl" => array(py, rows.flat_map(|row| row.chances).collect(), [count, 3])?,
            "values" => array(py, rows.map(|row| row.chances[0] - row.chances[2]).collect(), [count])?,
            "generations" => array(py, rows.map(|row| row.generation).collect(), [count])?,
            "games" => self.noted(py, -1, |note| note.game as i64),
            "plies" => self.noted(py, -1, |note| i32::from(note.ply)),
            "plies_left" => self.noted(py, -1, |note| note.plies_left.map_or(-1, i32::from)),
            "search_values" => self.noted(py, f32::NAN, |note| note.search_value),
            "results" => self.noted(py, f32::NAN, |note| note.result.into()),
            "adjudicated" => self.noted(py, false, |note| note.is_adjudicated),
            _ => return Ok(None),
        }))
    }

    /// The observations, action masks, policies and actions.
    fn encoded<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyAny>; 4]> {
        let encoding = Encoding::new(&self.0.rules);
        let (count, width) = (self.0.rows.len(), encoding.action_count());
        let (mut observations, mut played) = (Vec::with_capacity(count * encoding.observation_len()), Vec::new());
        let (mut masks, mut policies) = (vec![false; count * width], vec![0.0; count * width]);
        for (place, row) in self.0.rows.samples().enumerate() {
            let (_, actions) = encoding.legal(&self.0.rules, &row.position).map_err(bad_value)?;
            encoding.append_observation(&row.position, &mut observations);
            played.push(row.note.and_then(|note| actions.get(note.played as usize)).map_or(-1, |&it| i64::from(it)));
            for (action, probability) in actions.into_iter().zip(row.probabilities()) {
                let entry = place * width + usize::from(action);
                (masks[entry], policies[entry]) = (true, probability);
            }
        }
        Ok([
            array(py, observations, [count, Encoding::PLANES, encoding.squares()])?,
            array(py, masks, [count, width])?,
            array(py, policies, [count, width])?,
            array(py, played, [count])?,
        ])
    }
}
