use std::path::PathBuf;

use damzero_env::Encoding;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::{bad_value, failure, raised};

/// A rule set: one of `VARIANTS`, a common name such as "checkers", or the path of a rules file.
#[pyclass(frozen, eq, module = "damzero")]
#[derive(PartialEq)]
pub(crate) struct Rules(pub(crate) damzero_env::Rules);

/// An argument that names a rule set.
pub(crate) struct Variant(pub(crate) damzero_env::Rules);

impl Variant {
    pub(crate) fn or_international(variant: Option<Self>) -> PyResult<damzero_env::Rules> {
        variant.map_or_else(|| damzero::load_rules("international").map_err(raised), |variant| Ok(variant.0))
    }
}

/// `subject` begins the sentence that refuses other rules.
pub(crate) fn check_same_moves(subject: &str, own: &damzero_env::Rules, due: &damzero_env::Rules) -> PyResult<()> {
    let refusal = || bad_value(format!("{subject} {}, not {}: use one rule set", own.name(), due.name()));
    own.has_same_moves(due).then_some(()).ok_or_else(refusal)
}

impl FromPyObject<'_, '_> for Variant {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(rules) = object.cast::<Rules>() {
            return Ok(Self(rules.get().0.clone()));
        }
        let Ok(name) = object.extract::<PathBuf>() else {
            return Err(PyTypeError::new_err(format!(
                "{:?} is not a rule set: give a name, a path or Rules",
                &*object
            )));
        };
        damzero::load_rules(&name.to_string_lossy()).map(Self).map_err(raised)
    }
}

#[pymethods]
impl Rules {
    #[new]
    fn new(variant: Variant) -> Self {
        Self(variant.0)
    }

    /// Its name, such as "english".
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Squares along one edge: 8, 10 or 12.
    #[getter]
    fn size(&self) -> usize {
        self.0.board().size()
    }

    /// The shape of one observation: 4 planes, by the number of played squares.
    #[getter]
    fn observation_shape(&self) -> (usize, usize) {
        (Encoding::PLANES, self.0.board().square_count())
    }

    /// The size of the action space.
    #[getter]
    fn num_actions(&self) -> usize {
        Encoding::new(&self.0).action_count()
    }

    fn __repr__(&self) -> String {
        format!("Rules('{}')", self.0.name())
    }

    fn __hash__(&self) -> u64 {
        self.0.start().key()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("_from_json")?, (serde_json::to_string(&self.0).map_err(failure)?,)))
    }

    #[classmethod]
    fn _from_json(_class: &Bound<'_, pyo3::types::PyType>, text: &str) -> PyResult<Self> {
        serde_json::from_str(text).map(Self).map_err(bad_value)
    }
}
