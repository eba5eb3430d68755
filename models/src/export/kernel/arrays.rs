//! The sparse network's arrays, as its exports expect them.

use std::borrow::Cow;

use damzero_env::Board;

use crate::features::regions::{PART_ROWS, PARTS_OF, PATTERN_ROWS, PATTERN_WIDTH, mirrored_regions, opposite_pattern};
use crate::features::{self, OPPOSITION_ROWS, PHASES};
use crate::weights::Checked;
use crate::{Architecture, Array};

pub(crate) const INPUTS: &str = "inputs";
pub(crate) const OPPOSITION: &str = "opposition";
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
    if architecture.opposition {
        add(OPPOSITION, OPPOSITION_ROWS, architecture.width / views);
    }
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
    if name == INPUTS
        && let Some(opposition) = model.weights.get(OPPOSITION)
    {
        stored.to_mut().values.extend(&opposition.values);
        stored.to_mut().shape[0] += OPPOSITION_ROWS;
    }
    let n = model.board.square_count();
    // Turning the board swaps its even and odd ranks.
    let opposite_piece = |row: usize| match row.checked_sub(4 * n) {
        None => ((row / n) ^ 2) * n + n - 1 - row % n,
        Some(extra) => 4 * n + [0, 1, 3, 2, 4][extra],
    };
    Some(match name {
        _ if !model.architecture.mirrored => stored,
        INPUTS => Cow::Owned(unfold(&stored, 2 * PATTERN_WIDTH, &opposite_piece)),
        PATTERNS => Cow::Owned(unfold(&stored, PATTERN_WIDTH, &opposite_pattern)),
        GAINS => Cow::Owned(unfold(&stored, PATTERN_WIDTH, &|region| region ^ 1)),
        _ => stored,
    })
}

/// The whole table, from its stored half. Every `run` of its columns is reversed in a row's `twin`.
///
/// In a mirrored network, half of the first layer is to the opponent what the other half is to the mover. So each row
/// of a table has a twin, which stands for the same thing with the board turned and the colours swapped, and holds the
/// same numbers in reverse. Only the first half of each run of columns is stored.
fn unfold(half: &Array, run: usize, twin: &dyn Fn(usize) -> usize) -> Array {
    let (rows, columns) = (half.shape[0], half.shape[1]);
    let runs = |row: usize| half.values[row * columns..][..columns].chunks_exact(run / 2);
    let mut values = Vec::with_capacity(2 * half.values.len());
    for row in 0..rows {
        for (own, opposite) in runs(row).zip(runs(twin(row))) {
            values.extend(own.iter().chain(opposite.iter().rev()));
        }
    }
    Array { shape: vec![rows, 2 * columns], values }
}
