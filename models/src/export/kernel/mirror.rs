//! Tables whose weights serve both sides.
//!
//! In a mirrored network, half of the first layer is to the opponent what the other half is to the mover. So each row
//! of a table has a twin, which stands for the same thing with the board turned and the colours swapped, and holds the
//! same numbers in reverse. Only the first half of each run of columns is stored.

use std::borrow::Cow;

use damzero_env::Board;

use super::arrays::{GAINS, INPUTS, PATTERNS};
use crate::features::input_rows;
use crate::features::regions::{PATTERN_ROWS, PATTERN_WIDTH, mirrored_regions, opposite_pattern};
use crate::weights::Checked;
use crate::{Architecture, Array};

struct Mirror {
    /// The twin of each row.
    twins: Vec<u16>,
    /// The columns that are reversed together.
    run: usize,
}

impl Mirror {
    /// `None` if the array is stored whole.
    fn of(name: &str, board: Board, architecture: &Architecture) -> Option<Self> {
        let mirror = |rows: usize, run: usize, twin: &dyn Fn(usize) -> usize| {
            Some(Self { twins: (0..rows).map(|row| twin(row) as u16).collect(), run })
        };
        let n = board.square_count();
        let opposite_piece = |row: usize| if row < 4 * n { ((row / n) ^ 2) * n + n - 1 - row % n } else { row };
        match name {
            _ if !architecture.mirrored => None,
            INPUTS => mirror(input_rows(board), 2 * PATTERN_WIDTH, &opposite_piece),
            PATTERNS => mirror(PATTERN_ROWS, PATTERN_WIDTH, &opposite_pattern),
            GAINS => mirror(mirrored_regions(board), PATTERN_WIDTH, &|region| region ^ 1),
            _ => None,
        }
    }

    /// The whole table, from its stored half.
    fn unfold(&self, half: &Array) -> Array {
        let columns = half.shape[1];
        let runs = |row: usize| half.values[row * columns..][..columns].chunks_exact(self.run / 2);
        let mut values = Vec::with_capacity(2 * half.values.len());
        for (row, &twin) in self.twins.iter().enumerate() {
            for (own, opposite) in runs(row).zip(runs(twin.into())) {
                values.extend(own.iter().chain(opposite.iter().rev()));
            }
        }
        Array { shape: vec![self.twins.len(), 2 * columns], values }
    }
}

/// The array of this name, with its other half if it has one.
pub(super) fn unfolded<'a>(model: Checked<'_>, name: &str, stored: Cow<'a, Array>) -> Cow<'a, Array> {
    match Mirror::of(name, model.board, model.architecture) {
        Some(mirror) => Cow::Owned(mirror.unfold(&stored)),
        None => stored,
    }
}
