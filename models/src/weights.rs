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

/// Arrays by name.
pub type Weights = BTreeMap<String, Array>;
