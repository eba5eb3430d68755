//! The sparse network's arrays: three tables of learned vectors, and the layers of the value head.

use damzero_env::Board;

use crate::Architecture;
use crate::architecture::layer_names;
use crate::encoding::features::{self, PATTERN_ROWS, PATTERN_WIDTH};
use crate::weights::ArraySpec;

pub(super) const INPUTS: &str = "inputs";
pub(super) const PATTERNS: &str = "patterns";
pub(super) const MOVES: &str = "moves";

pub(super) fn list(architecture: &Architecture, board: Board) -> Vec<ArraySpec> {
    let array = |name: &str, shape: [usize; 2], bound| ArraySpec { name: name.into(), shape: shape.into(), bound };
    let mut arrays = vec![
        array(INPUTS, [features::input_rows(board), architecture.width], 0.1),
        array(MOVES, [features::move_rows(board), architecture.width], 0.0),
    ];
    if architecture.patterns {
        arrays.push(array(PATTERNS, [PATTERN_ROWS, PATTERN_WIDTH], 0.0));
    }
    let mut inputs = architecture.width;
    for (layer, &outputs) in architecture.hidden.iter().chain(&[3]).enumerate() {
        let [weight, bias] = layer_names(layer);
        let bound = if layer == architecture.hidden.len() { 0.05 } else { (6.0 / inputs as f32).sqrt() };
        arrays.extend([array(&weight, [inputs, outputs], bound), array(&bias, [1, outputs], 0.0)]);
        inputs = outputs;
    }
    arrays
}
