//! Positions as observations, and moves as actions. Both are seen from the side to move.

use damzero_env::{Board, Move, Position, Rules, Side, Square, SquareSet};
use numpy::ndarray::{Dimension, IntoDimension};
use numpy::{Element, PyArray, PyArrayMethods};
use pyo3::prelude::*;

use crate::error::bad_value;
use crate::planes::append_planes;

pub(crate) const PLANES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    board: Board,
    /// For each side to move, each slot's index. A look-up saves the divisions of `Board::index`.
    indices: [[u8; Square::SLOTS]; 2],
}

impl Encoding {
    pub(crate) fn new(rules: &Rules) -> Self {
        let (board, mut indices) = (rules.board(), [[0; Square::SLOTS]; 2]);
        for square in board.squares() {
            for side in [Side::White, Side::Black] {
                indices[side as usize][square.slot()] = board.index(board.seen_by(side, square)) as u8;
            }
        }
        Self { board, indices }
    }

    pub(crate) fn squares(&self) -> usize {
        self.board.square_count()
    }

    pub(crate) fn observation_len(&self) -> usize {
        PLANES * self.squares()
    }

    pub(crate) fn action_count(&self) -> usize {
        self.squares() * self.squares()
    }

    fn index(&self, side: Side, square: Square) -> usize {
        self.indices[side as usize][square.slot()].into()
    }

    pub(crate) fn append_observation(&self, position: &Position, observations: &mut Vec<f32>) {
        append_planes(self.board.size(), position, observations);
    }

    /// The position that an observation shows, with White as the side to move.
    pub(crate) fn position(&self, rules: &Rules, observation: &[f32]) -> Result<Position, String> {
        if let Some(other) = observation.iter().find(|&&entry| entry != 0.0 && entry != 1.0) {
            return Err(format!("it holds {other}, where only 0 and 1 can be"));
        }
        let [men, kings, enemy_men, enemy_kings]: [SquareSet; PLANES] = std::array::from_fn(|plane| {
            let entries = self.board.squares().zip(&observation[plane * self.squares()..]);
            entries.filter(|entry| *entry.1 == 1.0).map(|entry| entry.0).collect()
        });
        if !(men & kings | enemy_men & enemy_kings).is_empty() {
            return Err("it has a man and a king on one square".into());
        }
        rules
            .position(Side::White, men | kings, enemy_men | enemy_kings, kings | enemy_kings)
            .map_err(|e| e.to_string())
    }

    /// Appends the action of each of a position's legal `moves`, which are in the generator's order: start * squares +
    /// end, or else, for a capture that has the same ends as another move, the next one that is free.
    #[inline]
    pub(crate) fn append_actions(&self, turn: Side, moves: &[Move], actions: &mut Vec<u16>) -> PyResult<()> {
        let by_ends = |played: &Move| self.index(turn, played.from()) * self.squares() + self.index(turn, played.to());
        let first = actions.len();
        actions.extend(moves.iter().map(|played| by_ends(played) as u16));
        let own = &mut actions[first..];
        // Captures come first.
        let mut captures = (0..moves.len()).take_while(|&index| moves[index].is_capture());
        if captures.any(|index| own[index + 1..].contains(&own[index])) || moves.len() > self.action_count() {
            return self.separate_twins(turn, moves, own);
        }
        Ok(())
    }

    #[cold]
    fn separate_twins(&self, turn: Side, moves: &[Move], actions: &mut [u16]) -> PyResult<()> {
        let (count, room) = (moves.len(), self.action_count());
        if count > room {
            return Err(bad_value(format!("a position has {count} legal moves, too many for {room} actions")));
        }
        let seen_victims =
            |played: Move| played.victims().map(|victim| 1u128 << self.index(turn, victim)).sum::<u128>();
        let mut order: Vec<usize> = (0..moves.len()).collect();
        order.sort_by_cached_key(|&index| (actions[index], seen_victims(moves[index])));
        let mut is_taken = vec![false; self.action_count()];
        order.retain(|&index| std::mem::replace(&mut is_taken[usize::from(actions[index])], true));
        for twin in order {
            let mut action = usize::from(actions[twin]);
            while std::mem::replace(&mut is_taken[action], true) {
                action = (action + 1) % is_taken.len();
            }
            actions[twin] = action as u16;
        }
        Ok(())
    }

    /// A position's legal moves in their fixed order, and the action of each.
    pub(crate) fn legal(&self, rules: &Rules, position: &Position) -> PyResult<(Vec<Move>, Vec<u16>)> {
        let (moves, mut actions) = (rules.legal_moves(position), Vec::new());
        self.append_actions(position.turn(), &moves, &mut actions)?;
        let mut pairs: Vec<(Move, u16)> = moves.into_iter().zip(actions).collect();
        pairs.sort_unstable();
        Ok(pairs.into_iter().unzip())
    }
}

/// Hands `data` to NumPy without a copy.
pub(crate) fn array<T: Element, D: Dimension>(
    py: Python<'_>,
    data: Vec<T>,
    shape: impl IntoDimension<Dim = D>,
) -> PyResult<Bound<'_, PyAny>> {
    Ok(PyArray::from_vec(py, data).reshape(shape)?.into_any())
}
