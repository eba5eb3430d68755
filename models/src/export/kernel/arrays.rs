//! The sparse network's arrays, as its exports expect them.

use std::borrow::Cow;

use damzero_env::Board;

use super::mirror::unfolded;
use crate::features::regions::{PART_ROWS, PARTS_OF, PATTERN_ROWS, PATTERN_WIDTH, mirrored_regions};
use crate::features::{self, PHASES};
use crate::weights::Checked;
use crate::{Architecture, Array};

pub(crate) const INPUTS: &str = "inputs";
pub(crate) const PATTERNS: &str = "patterns";
pub(crate) const PARTS: &str = "parts";
pub(crate) const SURROUNDINGS: &str = "surroundings";
/// A region's pattern is multiplied by one more than its row here.
pub(crate) const GAINS: &str = "gains";
pub(crate) const MOVES: &str = "moves";

/// For each value head, the names of the weights and the bias of each layer.
pub(crate) fn head_names(architecture: &Architecture) -> Vec<Vec<[String; 2]>> {
    let head = |prefix: &str| {
        let names = |layer| ["weight", "bias"].map(|array| format!("{prefix}value.{layer}.{array}"));
        (0..=architecture.hidden.len()).map(names).collect()
    };
    if architecture.phases {
        (0..PHASES).map(|phase| head(&format!("phase.{phase}."))).collect()
    } else {
        vec![head("")]
    }
}

pub(crate) fn shapes(architecture: &Architecture, board: Board) -> Vec<(String, Vec<usize>)> {
    let mut shapes = Vec::new();
    let mut add = |name: &str, rows: usize, columns: usize| shapes.push((name.to_owned(), vec![rows, columns]));
    let views = 1 + usize::from(architecture.mirrored);
    add(INPUTS, features::input_rows(board), architecture.width / views);
    add(MOVES, features::move_rows(board), architecture.width);
    if architecture.patterns {
        add(PATTERNS, PATTERN_ROWS, PATTERN_WIDTH / views);
    }
    if architecture.patterns && architecture.parts {
        add(PARTS, PART_ROWS, PATTERN_WIDTH / views);
    }
    if architecture.surroundings {
        add(SURROUNDINGS, features::surroundings_rows(board), 1);
    }
    if architecture.patterns && architecture.mirrored {
        add(GAINS, mirrored_regions(board), PATTERN_WIDTH / views);
    }
    for head in head_names(architecture) {
        let mut inputs = architecture.width;
        for ([weight, bias], &outputs) in head.iter().zip(architecture.hidden.iter().chain(&[3])) {
            add(weight, inputs, outputs);
            add(bias, 1, outputs);
            inputs = outputs;
        }
    }
    shapes
}

/// One of the model's arrays as the first layer uses it, if it has that.
pub(crate) fn whole<'a>(model: Checked<'a>, name: &str) -> Option<Cow<'a, Array>> {
    let mut stored = Cow::Borrowed(model.weights.get(name)?);
    if name == PATTERNS
        && let Some(parts) = model.weights.get(PARTS)
    {
        let width = parts.shape[1];
        for (pattern, rows) in stored.to_mut().values.chunks_exact_mut(width).zip(&*PARTS_OF) {
            for part in rows.iter().map(|&row| &parts.values[usize::from(row) * width..][..width]) {
                pattern.iter_mut().zip(part).for_each(|(sum, term)| *sum += term);
            }
        }
    }
    Some(unfolded(model, name, stored))
}
