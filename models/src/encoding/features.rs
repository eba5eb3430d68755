//! Positions and moves as rows of weight tables. Squares are indexed as the side to move sees them.
//!
//! With `n` squares, the input table has `n` rows for each of the four planes and a last row that is always active.
//! The move table has `2n` rows for men's steps (start, direction), `4n` for kings' (start, direction), and `n` each
//! for the end of a king's step and for the start, the end and a victim of a capture.

use damzero_env::{Board, Move, Position, Side, Square};

/// Stored with the weights. It changes if any row changes its meaning.
pub(crate) const ENCODING_VERSION: u32 = 1;
/// A region is 4x4, so it has eight squares, each empty or with a man of either side. Kings count as empty.
pub(crate) const PATTERN_ROWS: usize = 6561;
pub(crate) const PATTERN_WIDTH: usize = 16;
/// The 12x12 board has 81 regions.
pub(crate) const MAX_REGIONS: usize = 96;

pub(crate) fn input_rows(board: Board) -> usize {
    4 * board.square_count() + 1
}

pub(crate) fn move_rows(board: Board) -> usize {
    10 * board.square_count()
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
    /// For each input row, what it adds to each region's pattern row. Every 4x4 part of the board is a region.
    pub(crate) pattern_terms: Vec<[i16; MAX_REGIONS]>,
}

impl Features {
    pub(crate) fn new(board: Board, patterns: bool) -> Self {
        let (squares, per_row) = (board.square_count(), board.size() / 2);
        let span = if patterns { board.size() - 3 } else { 0 };
        let mut corners: Vec<(usize, usize)> = (0..span * span).map(|at| (at / span, at % span)).collect();
        corners.sort_by_key(|&(top, left)| ((top + left) % 2, top % 2));
        let mut features = Self {
            squares,
            index: [[0; Square::SLOTS]; 2],
            column: [0; Square::SLOTS],
            regions: corners.len(),
            pattern_terms: vec![[0; MAX_REGIONS]; input_rows(board)],
        };
        for (index, square) in board.squares().enumerate() {
            for side in [Side::White, Side::Black] {
                features.index[side as usize][board.seen_by(side, square).slot()] = index as u8;
            }
            features.column[index] = (index % per_row * 2 + 1 - index / per_row % 2) as u8;
        }
        for (region, (top, left)) in corners.into_iter().enumerate() {
            for digit in 0..8 {
                let (row, column) = (digit / 2, digit % 2 * 2 + 1 - digit / 2 % 2);
                // Where the corner is played on, the region is the mirror image of the others, and is read as such.
                let column = if (top + left) % 2 == 0 { column } else { 3 - column };
                let (index, place) = (((top + row) * board.size() + left + column) / 2, 3i16.pow(digit as u32));
                features.pattern_terms[index][region] = place;
                features.pattern_terms[2 * squares + index][region] = 2 * place;
            }
        }
        features
    }

    /// The row of a piece in one of [`Position::planes`].
    #[inline(always)]
    pub(crate) fn input_row(&self, turn: Side, plane: usize, square: Square) -> usize {
        plane * self.squares + usize::from(self.index[turn as usize][square.slot()])
    }

    /// The row that is always active.
    pub(crate) fn bias_row(&self) -> usize {
        4 * self.squares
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
    fn a_region_is_a_square_of_the_board() {
        let features = Features::new(Rules::named("international").unwrap().board(), true);
        let numbers =
            |region: usize| (1..=50).filter(|n| features.pattern_terms[n - 1][region] > 0).collect::<Vec<_>>();
        assert_eq!(features.regions, 49);
        assert_eq!(numbers(0), [1, 2, 6, 7, 11, 12, 16, 17]);
        assert_eq!(numbers(15), [34, 35, 39, 40, 44, 45, 49, 50]);
        assert_eq!(numbers(25), [1, 2, 7, 8, 11, 12, 17, 18]);
        assert_eq!([1, 2].map(|number| features.pattern_terms[number - 1][25]), [3, 1]);
    }

    #[test]
    fn captures_with_the_same_ends_have_their_own_rows() {
        let rules = Rules::named("international").unwrap();
        let position = rules.parse_fen("W:WK4,20,39,44:B12,18,28,29,37").unwrap();
        let features = Features::new(rules.board(), true);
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
