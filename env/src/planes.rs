//! A position as planes of zeros and ones, a row at a time, so that no branch depends on the pieces.

use crate::{Position, Side};

/// Appends the planes of [`Position::planes`], with squares indexed as the side to move sees them.
#[inline]
pub(crate) fn append_planes<const ROWS: usize, const WIDTH: usize>(position: &Position, out: &mut Vec<f32>) {
    // The bits of a plane have a gap after every second row.
    let row = |plane: u128, row: usize| (plane >> (row * WIDTH + row / 2)) as usize % (1 << WIDTH);
    let [forward, backward] = const { &[spread::<WIDTH>(false), spread::<WIDTH>(true)] };
    for squares in position.planes() {
        let plane = squares.slots();
        let rows: [[f32; WIDTH]; ROWS] = match position.turn() {
            Side::White => std::array::from_fn(|index| forward[row(plane, index)]),
            Side::Black => std::array::from_fn(|index| backward[row(plane, ROWS - 1 - index)]),
        };
        out.extend_from_slice(rows.as_flattened());
    }
}

/// Each pattern of a row's bits, as floats.
const fn spread<const WIDTH: usize>(is_reversed: bool) -> [[f32; WIDTH]; 64] {
    let (mut table, mut entry) = ([[0.0; WIDTH]; 64], 0);
    while entry < 64 * WIDTH {
        let (bits, place) = (entry / WIDTH, entry % WIDTH);
        table[bits][if is_reversed { WIDTH - 1 - place } else { place }] = (bits >> place & 1) as f32;
        entry += 1;
    }
    table
}
