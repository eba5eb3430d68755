//! The board as an image, as the side to move sees it.

use damzero_env::Board;

/// The four planes of pieces, and one that marks the played squares.
pub(crate) const INPUT_PLANES: usize = 5;

/// The input for a board without pieces.
pub(crate) fn empty(board: Board) -> Vec<f32> {
    let mut image = vec![0.0; INPUT_PLANES * board.size() * board.size()];
    (0..board.square_count()).for_each(|square| image[place(board, (INPUT_PLANES - 1, square))] = 1.0);
    image
}

pub(crate) fn input_place(board: Board, row: usize) -> usize {
    place(board, (row / board.square_count(), row % board.square_count()))
}

/// Places count through the planes, then the rows of the board, then its columns.
pub(crate) fn place(board: Board, (plane, square): (usize, usize)) -> usize {
    let row = 2 * square / board.size();
    plane * board.size() * board.size() + 2 * square + 1 - row % 2
}

#[cfg(test)]
mod tests {
    use damzero_env::{Rules, Side};

    use super::*;
    use crate::features::{Features, plane_and_square};

    #[test]
    fn pieces_and_moves_lie_where_a_diagram_has_them() {
        let rules = Rules::named("international").unwrap();
        let (board, position) = (rules.board(), rules.parse_fen("W:W32,K46:B5").unwrap());
        let features = Features::of(board, &Default::default());
        // The digits of a place are its plane, row and column.
        let piece = |turn, number| input_place(board, features.input_row(turn, 2, board.numbered(number).unwrap()));
        assert_eq!([1, 6, 32, 46].map(|number| piece(Side::White, number)), [201, 210, 263, 290]);
        assert_eq!(piece(Side::Black, 5), 290);
        let places = |text| {
            let mut places = Vec::new();
            let legal = rules.matching_moves(&position, text)[0];
            features.each_move_row(&position, legal, |row| places.push(place(board, plane_and_square(board, row))));
            places
        };
        assert_eq!(["32-27", "32-28", "46-37"].map(places), [vec![63], vec![163], vec![390, 672]]);
    }
}
