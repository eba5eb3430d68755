//! Board geometry and the names of squares.
//!
//! Inside the engine every board has one shape: Black at the top and a played corner at White's left. The Italian and
//! Spanish boards are its mirror image, which changes only names and drawing. An unused "ghost" slot after every second
//! row makes each diagonal step a fixed shift that cannot wrap round the edge.

use crate::{Numbering, Side, Square, SquareSet};

/// A board's size and numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    size: u8,
    numbering: Numbering,
}

impl Board {
    pub(crate) fn new(size: u8, numbering: Numbering) -> Self {
        Self { size, numbering }
    }

    /// Squares along one edge: 8, 10 or 12.
    #[inline]
    pub fn size(self) -> usize {
        usize::from(self.size)
    }

    /// The number of played squares.
    #[inline]
    pub fn square_count(self) -> usize {
        self.size() * self.size() / 2
    }

    /// The played squares, in the order of [`index`](Self::index).
    pub fn squares(self) -> impl Iterator<Item = Square> {
        (0..self.square_count()).map(move |index| self.square_at_index(index))
    }

    /// A dense index from 0, row by row from Black's back row. It is the square's number less one in standard
    /// numbering; other numberings name the same geometry differently.
    #[inline]
    pub fn index(self, square: Square) -> usize {
        usize::from(square.0 - square.0 / (self.size + 1))
    }

    /// Where `square` is for `side` when each player sees their own back row at the bottom.
    #[inline]
    pub fn seen_by(self, side: Side, square: Square) -> Square {
        match side {
            Side::White => square,
            Side::Black => Square(self.square_at_index(self.square_count() - 1).0 - square.0),
        }
    }

    /// The square's number in the rule set's numbering, from 1.
    pub fn number(self, square: Square) -> usize {
        self.renumber(self.index(square)) + 1
    }

    /// The square with this number, if there is one.
    pub fn numbered(self, number: usize) -> Option<Square> {
        (1..=self.square_count()).contains(&number).then(|| self.square_at_index(self.renumber(number - 1)))
    }

    /// File and rank, both from 0 at the bottom left of a diagram with White at the bottom.
    pub fn coordinates(self, square: Square) -> (usize, usize) {
        let (column, row) = self.column_and_row(square);
        let last = self.size() - 1;
        (if self.numbering == Numbering::Standard { column } else { last - column }, last - row)
    }

    /// The played square at these [`coordinates`](Self::coordinates), if there is one.
    pub fn at(self, file: usize, rank: usize) -> Option<Square> {
        let last = self.size() - 1;
        if file > last || rank > last {
            return None;
        }
        let column = if self.numbering == Numbering::Standard { file } else { last - file };
        let row = last - rank;
        ((column + row) % 2 == 1).then(|| self.square_at_index((row * self.size() + column) / 2))
    }

    /// The square's algebraic name, such as `c3`.
    pub fn algebraic(self, square: Square) -> String {
        let (file, rank) = self.coordinates(square);
        format!("{}{}", char::from(b'a' + file as u8), rank + 1)
    }

    /// Reads a number (`18`, `07`) or an algebraic name (`c3`).
    pub fn parse_square(self, text: &str) -> Option<Square> {
        let number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?;
        match text.bytes().next()?.to_ascii_lowercase() {
            file @ b'a'..=b'z' => self.at(usize::from(file - b'a'), usize::checked_sub(number(&text[1..])?, 1)?),
            _ => self.numbered(number(text)?),
        }
    }

    /// The row on which the men of `side` are crowned.
    pub fn far_row(self, side: Side) -> SquareSet {
        self.squares().take(self.size() / 2).map(|square| self.seen_by(side, square)).collect()
    }

    /// The diagonal that joins the two played corners.
    pub(crate) fn long_diagonal(self) -> SquareSet {
        let on_it = |&square: &Square| {
            let (column, row) = self.column_and_row(square);
            column + row == self.size() - 1
        };
        self.squares().filter(on_it).collect()
    }

    #[inline]
    fn square_at_index(self, index: usize) -> Square {
        Square((index + index / self.size()) as u8)
    }

    fn column_and_row(self, square: Square) -> (usize, usize) {
        let index = self.index(square);
        let per_row = self.size() / 2;
        let row = index / per_row;
        (index % per_row * 2 + 1 - row % 2, row)
    }

    /// Maps an index to a number from 0, and back: each numbering is its own inverse.
    fn renumber(self, index: usize) -> usize {
        let per_row = self.size() / 2;
        let row = index / per_row;
        let place = index % per_row;
        match self.numbering {
            Numbering::Standard => index,
            Numbering::Italian => row * per_row + per_row - 1 - place,
            Numbering::Spanish => (self.size() - 1 - row) * per_row + place,
        }
    }
}
