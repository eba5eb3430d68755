//! The sparse network's arrays: tables of learned vectors, and the layers of the value heads.

use damzero_env::Board;

use crate::Architecture;
use crate::architecture::layer_names;
use crate::encoding::features::{self, PHASES};
use crate::encoding::regions::{PATTERN_ROWS, PATTERN_WIDTH};
use crate::weights::ArraySpec;

pub(super) const INPUTS: &str = "inputs";
pub(super) const PATTERNS: &str = "patterns";
/// A region's pattern is multiplied by one more than its row here.
pub(super) const GAINS: &str = "gains";
pub(super) const MOVES: &str = "moves";

pub(super) fn gain_rows(board: Board) -> usize {
    (board.size() - 3).pow(2) + 1
}

/// For each value head, the names of the weights and the bias of each layer.
pub(super) fn head_names(architecture: &Architecture) -> Vec<Vec<[String; 2]>> {
    let head = |prefix: &str| {
        (0..architecture.layers()).map(|layer| layer_names(layer).map(|name| format!("{prefix}{name}"))).collect()
    };
    if architecture.phases {
        (0..PHASES).map(|phase| head(&format!("phase.{phase}."))).collect()
    } else {
        vec![head("")]
    }
}

pub(super) fn list(architecture: &Architecture, board: Board) -> Vec<ArraySpec> {
    let array = |name: &str, shape: [usize; 2], bound| ArraySpec { name: name.into(), shape: shape.into(), bound };
    let views = 1 + usize::from(architecture.mirrored);
    let mut arrays = vec![
        array(INPUTS, [features::input_rows(board), architecture.width / views], 0.1),
        array(MOVES, [features::move_rows(board), architecture.width], 0.0),
    ];
    if architecture.patterns {
        arrays.push(array(PATTERNS, [PATTERN_ROWS, PATTERN_WIDTH / views], 0.0));
    }
    if architecture.patterns && architecture.mirrored {
        arrays.push(array(GAINS, [gain_rows(board), PATTERN_WIDTH / views], 0.0));
    }
    for head in head_names(architecture) {
        let mut inputs = architecture.width;
        for ([weight, bias], &outputs) in head.iter().zip(architecture.hidden.iter().chain(&[3])) {
            let bound = if outputs == 3 { 0.05 } else { (6.0 / inputs as f32).sqrt() };
            arrays.extend([array(weight, [inputs, outputs], bound), array(bias, [1, outputs], 0.0)]);
            inputs = outputs;
        }
    }
    arrays
}
