use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};

pyo3::create_exception!(
    damzero,
    TrainingWarning,
    PyUserWarning,
    "A run has stalled, is diverging or is otherwise going wrong."
);

/// `ValueError` where the command line exits with 2, and `RuntimeError` otherwise.
pub(crate) fn raised(error: impl Into<damzero::Error>) -> PyErr {
    match error.into() {
        damzero::Error::BadInput(message) => bad_value(message),
        other => failure(other),
    }
}

pub(crate) fn bad_value(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

pub(crate) fn failure(message: impl ToString) -> PyErr {
    PyRuntimeError::new_err(message.to_string())
}
