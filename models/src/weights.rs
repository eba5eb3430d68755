//! Plain named arrays: how weights cross between burn, the inference kernel and files.

use std::collections::BTreeMap;

use damzero_env::Board;

use crate::{Architecture, ModelError};

/// Numbers in row-major order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// As many as the product of the shape.
    pub values: Vec<f32>,
}

impl Array {
    /// Checks that every value fits the half-precision floats of a bot file.
    ///
    /// # Errors
    /// With the array's `name`.
    pub fn check(&self, name: &str) -> Result<(), ModelError> {
        if self.values.iter().fold(true, |fits, value| fits & (value.abs() <= 65_504.0)) {
            return Ok(());
        }
        Err(ModelError::Weights(format!("the array `{name}` holds numbers that are NaN or too large")))
    }
}

/// Arrays by name.
pub type Weights = BTreeMap<String, Array>;

/// Weights that were checked against their architecture.
#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub(crate) board: Board,
    pub(crate) architecture: &'a Architecture,
    pub(crate) weights: &'a Weights,
}
