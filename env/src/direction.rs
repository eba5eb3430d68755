//! The directions in which pieces move. Bitboards, routes and endgame tables all take them from here.

use crate::{Board, Square};

/// A place in [`STEPS`]. It is a number so that unrolled loops can have it as a constant.
pub(crate) type Direction = u8;

/// The files and ranks to the next played square, with White at the bottom. Opposite directions differ in bit 1.
const STEPS: [(isize, isize); 8] = [(1, 1), (-1, 1), (-1, -1), (1, -1), (0, 2), (2, 0), (0, -2), (-2, 0)];

/// The diagonals as a diagram is read, which is the order in which routes are listed.
pub(crate) const DIAGONALS: [Direction; 4] = [1, 0, 2, 3];
/// Along columns and rows. Only captures go these ways, and only where the rules say so.
pub(crate) const STRAIGHTS: [Direction; 4] = [4, 5, 6, 7];

#[inline(always)]
pub(crate) const fn reverse(direction: Direction) -> Direction {
    direction ^ 2
}

/// The two directions in which the men of a side step.
#[inline(always)]
pub(crate) const fn forward(white: bool) -> [Direction; 2] {
    if white { [0, 1] } else { [2, 3] }
}

#[inline(always)]
pub(crate) const fn is_forward(direction: Direction, white: bool) -> bool {
    direction & !1 == forward(white)[0]
}

#[inline(always)]
pub(crate) const fn is_along_row(direction: Direction) -> bool {
    STEPS[direction as usize].1 == 0
}

/// What one step adds to a slot, on a board with `row` played squares in a row.
#[inline(always)]
pub(crate) const fn slot_offset(direction: Direction, row: u32) -> i32 {
    let (files, ranks) = STEPS[direction as usize];
    (files as i32 - ranks as i32 * (2 * row as i32 + 1)) / 2
}

impl Board {
    /// The played squares from `start` to the edge, nearest first.
    pub(crate) fn ray(self, start: Square, direction: Direction) -> impl Iterator<Item = Square> {
        let (file, rank) = self.coordinates(start);
        let (files, ranks) = STEPS[usize::from(direction)];
        (1..).map_while(move |steps| {
            self.at(file.checked_add_signed(files * steps)?, rank.checked_add_signed(ranks * steps)?)
        })
    }
}
