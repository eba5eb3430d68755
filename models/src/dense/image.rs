//! Where the rows of [`features`](crate::encoding::features) lie in an image of the board, as the side to move sees it.

use damzero_env::Board;

use super::design::{INPUT_PLANES, MOVE_PLANES};

/// Places count through the planes, then the rows of the board, then its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    pub(crate) size: usize,
    squares: usize,
}

impl Image {
    pub(crate) fn new(board: Board) -> Self {
        Self { size: board.size(), squares: board.square_count() }
    }

    /// The input for a board without pieces.
    pub(crate) fn empty(self) -> Vec<f32> {
        let mut image = vec![0.0; INPUT_PLANES * self.size * self.size];
        (0..self.squares).for_each(|index| image[self.place(INPUT_PLANES - 1, index)] = 1.0);
        image
    }

    /// The length of one position's move planes.
    pub(crate) fn move_places(self) -> usize {
        MOVE_PLANES * self.size * self.size
    }

    pub(crate) fn input_place(self, row: usize) -> usize {
        self.place(row / self.squares, row % self.squares)
    }

    pub(crate) fn move_place(self, row: usize) -> usize {
        let n = self.squares;
        match row / n {
            0..2 => self.place(row % 2, row / 2),
            2..6 => self.place(2 + (row - 2 * n) % 4, (row - 2 * n) / 4),
            plane => self.place(plane, row % n),
        }
    }

    fn place(self, plane: usize, index: usize) -> usize {
        let row = 2 * index / self.size;
        plane * self.size * self.size + 2 * index + 1 - row % 2
    }

    /// A batch of inputs.
    #[cfg(feature = "burn")]
    pub(crate) fn of<'a>(
        self,
        features: &crate::encoding::features::Features,
        positions: impl ExactSizeIterator<Item = &'a damzero_env::Position>,
    ) -> burn::tensor::TensorData {
        let (empty, count) = (self.empty(), positions.len());
        let mut images = empty.repeat(count);
        for (image, position) in images.chunks_exact_mut(empty.len()).zip(positions) {
            for (plane, pieces) in position.planes().into_iter().enumerate() {
                for square in pieces {
                    image[self.input_place(features.input_row(position.turn(), plane, square))] = 1.0;
                }
            }
        }
        burn::tensor::TensorData::new(images, [count, INPUT_PLANES, self.size, self.size])
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::{Rules, Side};

    use super::*;
    use crate::encoding::features::Features;

    #[test]
    fn pieces_and_moves_lie_where_a_diagram_has_them() {
        let rules = Rules::named("international").unwrap();
        let (board, position) = (rules.board(), rules.parse_fen("W:W32,K46:B5").unwrap());
        let (image, features) = (Image::new(board), Features::new(board));
        // The digits of a place are its plane, row and column.
        let piece = |turn, number| image.input_place(features.input_row(turn, 2, board.numbered(number).unwrap()));
        assert_eq!([1, 6, 32, 46].map(|number| piece(Side::White, number)), [201, 210, 263, 290]);
        assert_eq!(piece(Side::Black, 5), 290);
        let places = |text| {
            let mut places = Vec::new();
            let legal = rules.matching_moves(&position, text)[0];
            features.each_move_row(&position, legal, |row| places.push(image.move_place(row)));
            places
        };
        assert_eq!(["32-27", "32-28", "46-37"].map(places), [vec![63], vec![163], vec![390, 672]]);
    }
}
