//! Positions as observations, and moves as actions. Both are seen from the side to move.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

use crate::planes::append_planes;
use crate::{Board, Move, Position, Rules, Side, Square};

/// A position has more legal moves than there are actions, which only odd house rules allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a position has {moves} legal moves, too many for {actions} actions")]
pub struct TooManyMoves {
    moves: usize,
    actions: usize,
}

/// The observations and the fixed action space of a board.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    board: Board,
    /// For each side to move, each slot's index. A look-up saves the divisions of `Board::index`.
    indices: [[u8; Square::SLOTS]; 2],
}

impl Encoding {
    pub const PLANES: usize = 4;

    pub fn new(rules: &Rules) -> Self {
        let (board, mut indices) = (rules.board(), [[0; Square::SLOTS]; 2]);
        for square in board.squares() {
            for side in [Side::White, Side::Black] {
                indices[side as usize][square.slot()] = board.index(board.seen_by(side, square)) as u8;
            }
        }
        Self { board, indices }
    }

    pub fn squares(&self) -> usize {
        self.board.square_count()
    }

    pub fn observation_len(&self) -> usize {
        Self::PLANES * self.squares()
    }

    pub fn action_count(&self) -> usize {
        self.squares() * self.squares()
    }

    fn index(&self, side: Side, square: Square) -> usize {
        self.indices[side as usize][square.slot()].into()
    }

    /// Appends zeros and ones in the shape `[4, squares]`. The planes are those of [`Position::planes`], and the squares
    /// are [indexed](Board::index) as [seen by](Board::seen_by) the side to move.
    pub fn append_observation(&self, position: &Position, observations: &mut Vec<f32>) {
        match self.board.size() {
            8 => append_planes::<8, 4>(position, observations),
            10 => append_planes::<10, 5>(position, observations),
            _ => append_planes::<12, 6>(position, observations),
        }
    }

    /// Appends the action of each of a position's legal `moves`, which are in the generator's order: start * squares +
    /// end, or else, for a capture that has the same ends as another move, the next one that is free.
    #[inline]
    pub fn append_actions(&self, turn: Side, moves: &[Move], actions: &mut Vec<u16>) -> Result<(), TooManyMoves> {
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
    fn separate_twins(&self, turn: Side, moves: &[Move], actions: &mut [u16]) -> Result<(), TooManyMoves> {
        if moves.len() > self.action_count() {
            return Err(TooManyMoves { moves: moves.len(), actions: self.action_count() });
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
    pub fn legal(&self, rules: &Rules, position: &Position) -> Result<(Vec<Move>, Vec<u16>), TooManyMoves> {
        let (moves, mut actions) = (rules.legal_moves(position), Vec::new());
        self.append_actions(position.turn(), &moves, &mut actions)?;
        let mut pairs: Vec<(Move, u16)> = moves.into_iter().zip(actions).collect();
        pairs.sort_unstable();
        Ok(pairs.into_iter().unzip())
    }
}
