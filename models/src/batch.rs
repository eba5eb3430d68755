//! Positions with their legal moves, in each form that a network reads.

use std::sync::Arc;

use burn::tensor::{DType, Tensor};
use damzero_env::{Board, Move, Position};
use fearless_simd::{Level, dispatch};

use crate::features::image::{self, INPUT_PLANES};
use crate::features::regions::MAX_REGIONS;
use crate::features::surroundings::Digits;
use crate::features::{Features, plane_and_square};
use crate::ops::{self, Lists, Terms};
use crate::{Device, Note};

/// The logit where a position has no move. Much lower, and `exp` takes a slow path.
const NO_MOVE: f32 = -60.0;

/// What a network's `forward` is given. Every position is seen from its side to move.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) board: Board,
    pub(crate) features: Arc<Features>,
    device: Device,
    pub(crate) precision: DType,
    pub(crate) positions: Vec<Position>,
    moves: Lists<Move>,
    /// In training, the note of each position. In play it is empty.
    pub notes: Vec<Option<Note>>,
}

impl Batch {
    pub(crate) fn new(board: Board, features: Arc<Features>, device: Device) -> Self {
        let (precision, moves) = (DType::F32, Lists::with_capacity(0));
        Self { board, features, device, precision, positions: Vec::new(), moves, notes: Vec::new() }
    }

    /// Adds a position. Its logits will be in the order of `moves`.
    pub fn push(&mut self, position: &Position, moves: &[Move]) {
        self.positions.push(*position);
        self.moves.items.extend_from_slice(moves);
        self.moves.end_list();
    }

    /// Two tensors of `[positions, 1]`: a target from each note, and a weight that is 1, or 0 where there is no target.
    pub fn targets(&self, target: impl Fn(Note) -> Option<f32>) -> [Tensor<2>; 2] {
        let known = (0..self.positions.len()).map(|row| self.notes.get(row).copied().flatten().and_then(&target));
        let (targets, weights) = known.map(|known| (known.unwrap_or(0.0), f32::from(known.is_some()))).unzip();
        [targets, weights].map(|values| self.device.upload(values, [self.positions.len(), 1]).cast(self.precision))
    }

    /// The columns of its policy, which has room for the moves of every position.
    pub fn columns(&self) -> usize {
        let most = self.moves.iter().map(<[_]>::len).fold(1, usize::max);
        // A GPU tunes its kernels again for each new shape.
        if self.device.is_cpu() { most } else { most.next_multiple_of(32) }
    }

    /// `[positions, columns]`: what is added to the policy, so that a column without a move has no chance.
    pub(crate) fn padding(&self) -> Tensor<2> {
        let (rows, columns) = (self.positions.len(), self.columns());
        let mut padding = vec![NO_MOVE; rows * columns];
        for (row, moves) in padding.chunks_exact_mut(columns).zip(self.moves.iter()) {
            row[..moves.len()].fill(0.0);
        }
        self.device.upload(padding, [rows, columns]).cast(self.precision)
    }

    /// `[positions, 5, size, size]`: own men, own kings, enemy men, enemy kings, and the played squares.
    pub(crate) fn images(&self) -> Tensor<4> {
        let size = self.board.size();
        let values = self.paint(&image::empty(self.board), |row| image::input_place(self.board, row));
        self.device.upload(values, [self.positions.len(), INPUT_PLANES, size, size]).cast(self.precision)
    }

    /// `[positions, squares, 4]`: which of the four kinds of piece stands on each played square.
    pub(crate) fn squares(&self) -> Tensor<3> {
        let n = self.board.square_count();
        let values = self.paint(&vec![0.0; 4 * n], |row| 4 * (row % n) + row / n);
        self.device.upload(values, [self.positions.len(), n, 4]).cast(self.precision)
    }

    /// A copy of `empty` for each position, with a 1 at the place of each piece's input row.
    fn paint(&self, empty: &[f32], place: impl Fn(usize) -> usize) -> Vec<f32> {
        let mut values = empty.repeat(self.positions.len());
        for (own, position) in values.chunks_exact_mut(empty.len()).zip(&self.positions) {
            self.features.each_piece_row(position, position.turn(), |row| own[place(row)] = 1.0);
        }
        values
    }

    /// The input rows of each position. With two `views`, each list is followed by the opponent's.
    pub(crate) fn pieces(&self, views: usize) -> Lists<u16> {
        let mut rows = Lists::with_capacity(self.positions.len() * views * self.board.square_count());
        for position in &self.positions {
            for &viewer in &[position.turn(), !position.turn()][..views] {
                rows.items.push(self.features.bias_row() as u16);
                self.features.each_piece_row(position, viewer, |row| rows.items.push(row as u16));
                rows.items.extend(self.features.opposition_row(position, viewer).map(|row| row as u16));
                rows.end_list();
            }
        }
        rows
    }

    /// For each list of `pieces`, the pattern in each region.
    pub(crate) fn patterns(&self, pieces: &Lists<u16>) -> Vec<u16> {
        let Features { regions, pattern_terms, .. } = &*self.features;
        let mut patterns = Vec::with_capacity(pieces.len() * regions);
        dispatch!(Level::new(), _simd => {
            for rows in pieces.iter() {
                let mut sums = [0; MAX_REGIONS];
                for &row in rows {
                    sums.iter_mut().zip(&pattern_terms[usize::from(row)]).for_each(|(sum, &term)| *sum += term as u16);
                }
                patterns.extend_from_slice(&sums[..*regions]);
            }
        });
        patterns
    }

    /// The rows of the move table that add up to each legal move's logit.
    pub(crate) fn move_rows(&self) -> Terms {
        let mut lists = Lists::with_capacity(2 * self.moves.items.len());
        for (position, moves) in self.positions.iter().zip(self.moves.iter()) {
            for (&legal, column) in moves.iter().zip(0..) {
                self.features.each_move_row(position, legal, |row| lists.items.push((row as u32, column)));
            }
            lists.end_list();
        }
        Terms { lists, columns: self.columns() }
    }

    /// The rows of the table of surroundings that add to each legal move's logit.
    pub(crate) fn surroundings_rows(&self) -> Terms {
        let mut lists = Lists::with_capacity(3 * self.moves.items.len());
        for (position, moves) in self.positions.iter().zip(self.moves.iter()) {
            let digits = Digits::of(position);
            for (&legal, column) in moves.iter().zip(0..) {
                if let Some(rows) = self.features.surroundings_rows(position, legal, &digits) {
                    lists.items.extend(rows.map(|row| (row as u32, column)));
                }
            }
            lists.end_list();
        }
        Terms { lists, columns: self.columns() }
    }

    /// The policy of a network that scores ten planes of moves on every square. `place` says where a plane and a square
    /// are in a row of `scores`.
    pub(crate) fn policy(&self, scores: Tensor<2>, place: impl Fn((usize, usize)) -> usize) -> Tensor<2> {
        let mut terms = self.move_rows();
        for (row, _) in &mut terms.lists.items {
            *row = place(plane_and_square(self.board, *row as usize)) as u32;
        }
        ops::sum_terms(scores, &terms)
    }
}
