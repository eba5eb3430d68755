//! Tables whose weights serve both sides.
//!
//! In a mirrored network, half of the first layer is to the opponent what the other half is to the mover. So each row
//! of a table has a twin, which stands for the same thing with the board turned and the colours swapped, and holds the
//! same numbers in reverse. Only the first half of each run of columns is stored.

use std::borrow::Cow;

use super::arrays::{GAINS, INPUTS, PATTERNS};
use crate::Array;
use crate::features::regions::{PATTERN_WIDTH, opposite_pattern};
use crate::weights::Checked;

/// The array of this name, with its other half if it has one.
pub(super) fn unfolded<'a>(model: Checked<'_>, name: &str, stored: Cow<'a, Array>) -> Cow<'a, Array> {
    let n = model.board.square_count();
    let opposite_piece = |row: usize| if row < 4 * n { ((row / n) ^ 2) * n + n - 1 - row % n } else { row };
    match name {
        _ if !model.architecture.mirrored => stored,
        INPUTS => Cow::Owned(unfold(&stored, 2 * PATTERN_WIDTH, &opposite_piece)),
        PATTERNS => Cow::Owned(unfold(&stored, PATTERN_WIDTH, &opposite_pattern)),
        GAINS => Cow::Owned(unfold(&stored, PATTERN_WIDTH, &|region| region ^ 1)),
        _ => stored,
    }
}

/// The whole table, from its stored half. Every `run` of its columns is reversed in a row's `twin`.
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
