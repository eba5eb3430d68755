//! The pieces round a man's step, as rows of a table whose numbers add to the step's logit.
//!
//! A step has one row for each of three sets of squares. The table serves the whole board and both directions, so a
//! threat that is learned in one place is known everywhere.

use damzero_env::{Board, Position, Side};

/// The sets of squares, as rows ahead of the man and columns towards the side to which it steps.
const SETS: [[(isize, isize); 8]; 3] = [
    [(0, 2), (1, -1), (1, 3), (2, 0), (2, 2), (3, -1), (3, 1), (3, 3)],
    [(-2, 0), (-1, -1), (-1, 1), (0, -2), (0, 2), (1, -1), (2, 0), (2, 2)],
    [(-2, -2), (-1, -1), (-1, 3), (0, 2), (1, -1), (2, -2), (2, 0), (2, 2)],
];
/// The bytes in the largest board's set of slots.
const SLOT_BYTES: usize = 10;
/// A slot that is on no board, and so is always empty.
const NOWHERE: u8 = u8::MAX;

/// Each bit of a byte as a byte.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 1;
    while bits < 256 {
        table[bits] = table[bits / 2] << 8 | (bits % 2) as u64;
        bits += 1;
    }
    table
};

/// A digit for each slot: 0 if it is empty, 1 for a piece of the side to move, and 2 for the opponent's.
pub(crate) struct Digits {
    turn: Side,
    by_slot: [[u8; 8]; 32],
}

impl Digits {
    #[inline(always)]
    pub(crate) fn of(position: &Position) -> Self {
        let [own, enemy] = [position.own(), position.enemy()].map(|pieces| pieces.slots().to_le_bytes());
        let mut by_slot = [[0; 8]; 32];
        for byte in 0..SLOT_BYTES {
            by_slot[byte] = (SPREAD[usize::from(own[byte])] + 2 * SPREAD[usize::from(enemy[byte])]).to_le_bytes();
        }
        Self { turn: position.turn(), by_slot }
    }
}

/// A step's row in each set is the first row plus the number that the digits of the set's squares spell in base 3.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    first_rows: [u32; SETS.len()],
    /// By side to move and set, from the highest digit.
    slots: [[[u8; 8]; SETS.len()]; 2],
}

impl Step {
    #[inline(always)]
    pub(crate) fn rows(&self, digits: &Digits) -> [usize; SETS.len()] {
        let mut rows = [0; SETS.len()];
        for ((row, slots), first) in rows.iter_mut().zip(&self.slots[digits.turn as usize]).zip(self.first_rows) {
            for &slot in slots {
                *row = 3 * *row + usize::from(digits.by_slot.as_flattened()[usize::from(slot)]);
            }
            *row += first as usize;
        }
        rows
    }

    /// Its rows if White is to move, and the board has only this digit, on this square.
    #[cfg(feature = "onnx")]
    pub(crate) fn rows_with(&self, square: damzero_env::Square, digit: u8) -> [usize; SETS.len()] {
        let mut digits = Digits { turn: Side::White, by_slot: Default::default() };
        digits.by_slot.as_flattened_mut()[square.slot()] = digit;
        self.rows(&digits)
    }
}

/// The steps of a board, in the order of the move table, and the number of rows that they use.
pub(crate) fn steps(board: Board) -> (Vec<Step>, usize) {
    let size = board.size() as isize;
    let squares: Vec<_> = board.squares().collect();
    let unused = Step { first_rows: [0; SETS.len()], slots: [[[NOWHERE; 8]; SETS.len()]; 2] };
    let mut steps = vec![unused; 2 * squares.len()];
    // Where the edge cuts a set off, what is left of it has rows of its own. These are the first of each such shape.
    let mut shapes: Vec<((usize, u32), usize)> = Vec::new();
    let mut rows = 0;
    for (number, step) in (0..).zip(&mut steps) {
        let (index, sideways) = (number / 2, 2 * (number % 2) - 1);
        let row = 2 * index / size;
        let column = 2 * index % size + 1 - row % 2;
        let square_at = |(ahead, aside): (isize, isize)| {
            let (row, column) = (row - ahead, column + sideways * aside);
            let is_on_board = (0..size).contains(&row) && (0..size).contains(&column);
            is_on_board.then(|| squares[(row * size + column) as usize / 2])
        };
        if square_at((1, 1)).is_none() {
            continue;
        }
        for (set, members) in SETS.iter().enumerate() {
            let (mut shape, mut arrangements) = ((set, 0), 1);
            let on_board = members.iter().enumerate().filter_map(|(place, &offset)| Some((place, square_at(offset)?)));
            for ((place, square), digit) in on_board.zip((0..8).rev()) {
                for side in [Side::White, Side::Black] {
                    step.slots[side as usize][set][digit] = board.seen_by(side, square).slot() as u8;
                }
                shape.1 |= 1 << place;
                arrangements *= 3;
            }
            let first_row = shapes.iter().find(|known| known.0 == shape).map_or(rows, |known| known.1);
            if first_row == rows {
                shapes.push((shape, rows));
                rows += arrangements;
            }
            step.first_rows[set] = first_row as u32;
        }
    }
    (steps, rows)
}

#[cfg(test)]
mod tests {
    use damzero_env::Rules;

    use crate::Architecture;
    use crate::features::Features;

    fn rows(variant: &str, fen: &str, step: &str) -> Vec<usize> {
        let rules = Rules::named(variant).unwrap();
        let position = rules.parse_fen(fen).unwrap();
        let features = Features::of(rules.board(), &Architecture::default());
        let digits = super::Digits::of(&position);
        let legal = rules.matching_moves(&position, step)[0];
        features.surroundings_rows(&position, legal, &digits).map_or_else(Vec::new, Vec::from)
    }

    #[test]
    fn a_shape_has_the_same_rows_wherever_it_is_and_whoever_moves() {
        let threat = rows("international", "W:W32:B23", "32-28");
        assert_eq!(threat.len(), 3);
        assert_eq!(rows("international", "W:W28:BK19", "28-23"), threat);
        assert_eq!(rows("international", "W:W33:B22", "33-28"), threat);
        assert_eq!(rows("international", "B:W28:B19", "19-23"), threat);
        assert_eq!(rows("canadian", "B:W46:B33", "33-39"), rows("canadian", "W:W40:B27", "40-34"));
        for other in ["W:W32:B22", "W:W32,23:B1", "W:W32,37:B23"] {
            assert_ne!(rows("international", other, "32-28"), threat, "{other}");
        }
    }

    #[test]
    fn the_edge_is_no_empty_square_and_only_a_mans_step_has_rows() {
        assert_ne!(rows("international", "W:W36:B1", "36-31"), rows("international", "W:W32:B1", "32-28"));
        assert!(rows("english", "W:WK22:B1", "22-18").is_empty() && rows("english", "W:W22:B18", "22x15").is_empty());
    }
}
