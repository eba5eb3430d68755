//! Plain named arrays: how weights cross between burn, the inference kernel and files.

use std::collections::BTreeMap;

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
    pub(crate) fn check(&self, name: &str) -> Result<(), String> {
        let fits = self.values.iter().fold(true, |fits, value| fits & (value.abs() <= 65_504.0));
        if fits { Ok(()) } else { Err(format!("the array `{name}` holds numbers that are NaN or too large")) }
    }
}

/// Arrays by name.
pub type Weights = BTreeMap<String, Array>;
