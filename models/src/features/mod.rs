//! Positions and moves as rows of weight tables. Squares are indexed as the side to move sees them.
//!
//! With `n` squares, the input table has `n` rows for each of the four planes and a row that is always active.
//! The rows of the opposition may follow.
//! The move table has `2n` rows for men's steps (start, direction), `4n` for kings' (start, direction), and `n` each
//! for the end of a king's step and for the start, the end and a victim of a capture.

#[cfg(any(feature = "burn", feature = "onnx"))]
pub(crate) mod image;
pub(crate) mod regions;
pub(crate) mod surroundings;

use damzero_env::{Board, Move, Position, Side, Square, SquareSet};

use self::regions::{MAX_REGIONS, Region};
use self::surroundings::{Digits, Step};
use crate::Architecture;

/// Stored with the weights. It changes if any row changes its meaning.
pub(crate) const ENCODING_VERSION: u32 = 1;
/// Many men, few men, kings, and the last few pieces.
pub(crate) const PHASES: usize = 4;
/// The most pieces in the last phase.
pub(crate) const ENDING_PIECES: usize = 4;
/// A man's step in two directions and a king's in four, the end of a king's step, and a capture's start, end and victim.
pub(crate) const MOVE_PLANES: usize = 10;
/// The pieces on even ranks, and those on odd ranks, are each even or odd in number.
pub(crate) const OPPOSITION_ROWS: usize = 4;

pub(crate) fn input_rows(board: Board) -> usize {
    4 * board.square_count() + 1
}

pub(crate) fn move_rows(board: Board) -> usize {
    MOVE_PLANES * board.square_count()
}

pub(crate) fn surroundings_rows(board: Board) -> usize {
    surroundings::steps(board).1
}

/// The plane and the square of a row of the move table.
#[cfg(any(feature = "burn", feature = "onnx"))]
pub(crate) fn plane_and_square(board: Board, row: usize) -> (usize, usize) {
    let n = board.square_count();
    match row / n {
        0..2 => (row % 2, row / 2),
        2..6 => (2 + (row - 2 * n) % 4, (row - 2 * n) / 4),
        plane => (plane, row % n),
    }
}

/// Look-up tables for one board.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    squares: usize,
    /// By side to move and slot.
    index: [[u8; Square::SLOTS]; 2],
    /// By index.
    column: [u8; Square::SLOTS],
    pub(crate) regions: usize,
    /// For each input row, what it adds to each region's pattern row.
    pub(crate) pattern_terms: Vec<[i16; MAX_REGIONS]>,
    /// By a man's step's row of the move table. There are none without surroundings.
    pub(crate) steps: Vec<Step>,
    has_phases: bool,
    /// By viewer, the squares on every second rank from the far one, if the network knows the opposition.
    even_ranks: Option<[SquareSet; 2]>,
}

impl Features {
    pub(crate) fn of(board: Board, architecture: &Architecture) -> Self {
        let (regions, planes) = match architecture {
            Architecture { patterns: false, .. } => (Vec::new(), &[][..]),
            Architecture { mirrored: false, .. } => (Region::all(board), &[0, 2][..]),
            Architecture { width, .. } => (Region::in_pairs(board, *width), &[0, 1, 2, 3][..]),
        };
        let per_row = board.size() / 2;
        let even_ranks = |side: Side| {
            let even = board.squares().enumerate().filter(|(index, _)| (index / per_row).is_multiple_of(2));
            even.map(|(_, square)| board.seen_by(side, square)).collect()
        };
        let mut features = Self {
            squares: board.square_count(),
            index: [[0; Square::SLOTS]; 2],
            column: [0; Square::SLOTS],
            regions: regions.len(),
            pattern_terms: vec![[0; MAX_REGIONS]; input_rows(board) + OPPOSITION_ROWS],
            steps: if architecture.surroundings { surroundings::steps(board).0 } else { Vec::new() },
            has_phases: architecture.phases,
            even_ranks: architecture.opposition.then(|| [Side::White, Side::Black].map(even_ranks)),
        };
        for (index, square) in board.squares().enumerate() {
            for side in [Side::White, Side::Black] {
                features.index[side as usize][board.seen_by(side, square).slot()] = index as u8;
            }
            features.column[index] = (index % per_row * 2 + 1 - index / per_row % 2) as u8;
        }
        for (number, region) in regions.into_iter().enumerate() {
            for (index, digit) in region.squares(board).into_iter().zip(0..) {
                for &plane in planes {
                    features.pattern_terms[plane * features.squares + index][number] =
                        (1 + plane as i16 / 2) * 3i16.pow(digit);
                }
            }
        }
        features
    }

    /// The most pieces in the phase of few men.
    #[inline(always)]
    pub(crate) fn few_men(&self) -> usize {
        2 * self.squares / 5
    }

    /// The number of the value head that judges a position.
    #[inline(always)]
    pub(crate) fn phase(&self, position: &Position) -> usize {
        let pieces = position.occupied().len();
        let tests = [pieces <= self.few_men(), !position.kings().is_empty(), pieces <= ENDING_PIECES];
        let phase = tests.into_iter().zip(1..).map(|(holds, phase)| usize::from(holds) * phase).fold(0, usize::max);
        phase * usize::from(self.has_phases)
    }

    /// The row of a piece in one of [`Position::planes`].
    #[inline(always)]
    pub(crate) fn input_row(&self, turn: Side, plane: usize, square: Square) -> usize {
        plane * self.squares + usize::from(self.index[turn as usize][square.slot()])
    }

    /// Calls `visit` with the input row of each piece, as `viewer` sees it.
    #[cfg(feature = "burn")]
    #[inline(always)]
    pub(crate) fn each_piece_row(&self, position: &Position, viewer: Side, mut visit: impl FnMut(usize)) {
        let swap = if viewer == position.turn() { 0 } else { 2 };
        for (plane, pieces) in position.planes().into_iter().enumerate() {
            for square in pieces {
                visit(self.input_row(viewer, plane ^ swap, square));
            }
        }
    }

    /// The row that is always active.
    pub(crate) fn bias_row(&self) -> usize {
        4 * self.squares
    }

    /// The input row that tells `viewer` who has the opposition, or "the move", which decides many endings. It depends
    /// on whether a count is odd, and a network does not learn that from the squares.
    #[inline(always)]
    pub(crate) fn opposition_row(&self, position: &Position, viewer: Side) -> Option<usize> {
        let (pieces, even_ranks) = (position.occupied(), self.even_ranks?[viewer as usize]);
        Some(self.bias_row() + 1 + 2 * ((pieces & even_ranks).len() % 2) + (pieces - even_ranks).len() % 2)
    }

    /// Calls `visit` with each row that adds to the logit of a legal move.
    #[inline(always)]
    pub(crate) fn each_move_row(&self, position: &Position, legal: Move, mut visit: impl FnMut(usize)) {
        let index = |square: Square| self.input_row(position.turn(), 0, square);
        let (from, to) = (index(legal.from()), index(legal.to()));
        if legal.is_capture() {
            let [start, end] = self.capture_rows(from, to);
            visit(start);
            visit(end);
            for victim in legal.victims() {
                visit(self.victim_row(index(victim)));
            }
        } else if position.kings().contains(legal.from()) {
            let [start, end] = self.king_step_rows(from, to);
            visit(start);
            visit(end);
        } else {
            visit(self.man_step_row(from, to));
        }
    }

    /// The rows of the surroundings of a legal move, if it is a man's step and the network has them.
    #[inline(always)]
    pub(crate) fn surroundings_rows(&self, position: &Position, legal: Move, digits: &Digits) -> Option<[usize; 3]> {
        if legal.is_capture() || position.kings().contains(legal.from()) {
            return None;
        }
        let index = |square: Square| self.input_row(position.turn(), 0, square);
        Some(self.steps.get(self.man_step_row(index(legal.from()), index(legal.to())))?.rows(digits))
    }

    #[inline(always)]
    pub(crate) fn man_step_row(&self, from: usize, to: usize) -> usize {
        2 * from + self.rightward(from, to)
    }

    #[inline(always)]
    pub(crate) fn king_step_rows(&self, from: usize, to: usize) -> [usize; 2] {
        [2 * self.squares + 4 * from + 2 * usize::from(to > from) + self.rightward(from, to), 6 * self.squares + to]
    }

    #[inline(always)]
    pub(crate) fn capture_rows(&self, from: usize, to: usize) -> [usize; 2] {
        [7 * self.squares + from, 8 * self.squares + to]
    }

    #[inline(always)]
    pub(crate) fn victim_row(&self, victim: usize) -> usize {
        9 * self.squares + victim
    }

    #[inline(always)]
    fn rightward(&self, from: usize, to: usize) -> usize {
        usize::from(self.column[to % Square::SLOTS] > self.column[from % Square::SLOTS])
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::Rules;

    use super::*;

    #[test]
    fn the_phase_follows_pieces_and_kings() {
        let rules = Rules::named("international").unwrap();
        let features = Features::of(rules.board(), &Architecture::default());
        let fens = ["W:W40-50:B1-10", "W:W41-50:B1-10", "W:W41-50:BK25,1-20", "W:WK46,47,48:B1,2", "W:WK46,47:B1,2"];
        assert_eq!(fens.map(|fen| features.phase(&rules.parse_fen(fen).unwrap())), [0, 1, 2, 2, 3]);
    }

    #[test]
    fn the_attacker_has_the_opposition_in_first_position_until_a_tempo_is_lost() {
        let rules = Rules::named("english").unwrap();
        let features = Features::of(rules.board(), &Architecture::default());
        let row = |fen: &str| {
            let position = rules.parse_fen(fen).unwrap();
            features.opposition_row(&position, position.turn()).unwrap() - input_rows(rules.board())
        };
        // Of two lone men, the one to move has it if they stand an odd number of ranks apart.
        let [has, lacks] = ["B:W30:B10", "B:W30:B6"].map(row);
        assert_ne!(has, lacks);
        assert_eq!(["B:WK8,30:B22,27", "W:WK8,30:B22,K32", "B:WK8,30:B18,27"].map(row), [has, lacks, lacks]);
    }

    #[test]
    fn captures_with_the_same_ends_have_their_own_rows() {
        let rules = Rules::named("international").unwrap();
        let position = rules.parse_fen("W:WK4,20,39,44:B12,18,28,29,37").unwrap();
        let features = Features::of(rules.board(), &Architecture::default());
        let rows = |legal| {
            let mut rows = Vec::new();
            features.each_move_row(&position, legal, |row| rows.push(row));
            rows
        };
        let twins = rules.matching_moves(&position, "4x24");
        assert_eq!(twins.len(), 2);
        assert_ne!(rows(twins[0]), rows(twins[1]));
    }
}
