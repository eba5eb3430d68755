use numpy::ndarray::{Dimension, IntoDimension};
use numpy::{Element, PyArray, PyArrayMethods};
use pyo3::prelude::*;

/// Hands `data` to NumPy without a copy.
pub(crate) fn array<T: Element, D: Dimension>(
    py: Python<'_>,
    data: Vec<T>,
    shape: impl IntoDimension<Dim = D>,
) -> PyResult<Bound<'_, PyAny>> {
    Ok(PyArray::from_vec(py, data).reshape(shape)?.into_any())
}
