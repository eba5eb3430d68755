//! Bitboard arithmetic for one board size, with every shift a constant.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use crate::direction::{Direction, is_along_row, slot_offset};
use crate::{Move, Position, Square, SquareSet};

/// The machine word that holds a board.
pub(super) trait Word:
    Copy
    + Eq
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const EMPTY: Self;
    const ONE: Self;
    fn of(set: SquareSet) -> Self;
    fn set(self) -> SquareSet;
    fn first_slot(self) -> u32;
    fn without_first(self) -> Self;

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::EMPTY
    }

    /// Calls `visit` with each one-square word.
    #[inline(always)]
    fn each(mut self, mut visit: impl FnMut(Self)) {
        while self.any() {
            let rest = self.without_first();
            visit(self ^ rest);
            self = rest;
        }
    }
}

macro_rules! word {
    ($word:ty) => {
        impl Word for $word {
            const EMPTY: Self = 0;
            const ONE: Self = 1;

            #[inline(always)]
            fn of(set: SquareSet) -> Self {
                (u128::from(set.high) << 64 | u128::from(set.low)) as Self
            }

            #[inline(always)]
            fn set(self) -> SquareSet {
                SquareSet { low: self as u64, high: (u128::from(self) >> 64) as u16 }
            }

            #[inline(always)]
            fn first_slot(self) -> u32 {
                self.trailing_zeros()
            }

            #[inline(always)]
            fn without_first(self) -> Self {
                self & self.wrapping_sub(1)
            }
        }
    };
}
word!(u64);
word!(u128);

/// Runs the body once for each diagonal direction, unrolled, so that the direction is a constant in it. With `straight`,
/// columns and rows follow if that condition holds.
macro_rules! each_direction {
    ($direction:ident => $body:expr) => {
        each_direction!($direction in [0, 1, 2, 3] => $body)
    };
    ($direction:ident, straight: $straight:expr => $body:expr) => {{
        each_direction!($direction => $body);
        if $straight {
            each_direction!($direction in [4, 5, 6, 7] => $body);
        }
    }};
    ($direction:ident in [$($value:expr),+] => $body:expr) => {
        $({
            let $direction: $crate::direction::Direction = $value;
            $body;
        })+
    };
}
pub(super) use each_direction;

/// One board size.
pub(super) trait Layout {
    type Word: Word;
    /// Played squares in a row.
    const ROW: u32;
    const PLAYED: Self::Word;
    /// The first square of every second row, which follows the row above with no ghost slot between.
    const SEAMS: Self::Word;
    /// Whether this copy of the code tests the [`Rare`](super::generator::Rare) switches.
    const IS_RARE: bool = false;
    const SLOTS: u32 = Self::ROW * Self::ROW * 2 + Self::ROW - 1;
    /// By direction and start.
    const MAN_STEPS: &'static [[Move; Square::SLOTS]; 4] = &man_steps(Self::ROW, Self::SLOTS);

    /// Moves every square one step. The result may hold ghost slots, so mask it with real squares.
    #[inline(always)]
    fn shift(word: Self::Word, direction: Direction) -> Self::Word {
        let offset = slot_offset(direction, Self::ROW);
        let seams = if is_along_row(direction) { Self::SEAMS } else { Self::Word::EMPTY };
        if offset < 0 { (word & !seams) >> offset.unsigned_abs() } else { word << offset.unsigned_abs() & !seams }
    }

    #[inline(always)]
    fn far_row(white: bool) -> Self::Word {
        !(!Self::Word::EMPTY << Self::ROW) << if white { 0 } else { Self::SLOTS - Self::ROW }
    }

    #[inline(always)]
    fn is_far_row(slot: u32, white: bool) -> bool {
        if white { slot < Self::ROW } else { slot >= Self::SLOTS - Self::ROW }
    }
}

/// `pattern`, once for each pair of rows.
const fn in_each_pair(row: u32, pattern: u128) -> u128 {
    let mut bits = 0;
    let mut pair = 0;
    while pair < row {
        bits |= pattern << (pair * (2 * row + 1));
        pair += 1;
    }
    bits
}

macro_rules! layout {
    ($name:ident, $word:ty, $row:expr) => {
        pub(super) struct $name;

        impl Layout for $name {
            type Word = $word;
            const ROW: u32 = $row;
            const PLAYED: $word = in_each_pair($row, (1 << (2 * $row)) - 1) as $word;
            const SEAMS: $word = in_each_pair($row, 1 << $row) as $word;
        }
    };
}
layout!(Eight, u64, 4);
layout!(Ten, u64, 5);
layout!(Twelve, u128, 6);

/// A board size, for the rule sets that have a rare switch.
pub(super) struct WithRare<L>(PhantomData<L>);

impl<L: Layout> Layout for WithRare<L> {
    type Word = L::Word;
    const ROW: u32 = L::ROW;
    const PLAYED: L::Word = L::PLAYED;
    const SEAMS: L::Word = L::SEAMS;
    const IS_RARE: bool = true;
}

const fn man_steps(row: u32, slots: u32) -> [[Move; Square::SLOTS]; 4] {
    const NONE: SquareSet = SquareSet { low: 0, high: 0 };
    let mut steps = [[Move::new(0, 0, false, NONE); Square::SLOTS]; 4];
    let mut entry = 0;
    while entry < 4 * slots {
        let direction = entry / slots;
        let from = entry % slots;
        let to = from.saturating_add_signed(slot_offset(direction as Direction, row));
        steps[direction as usize][from as usize] = Move::new(from, to, to < row || to >= slots - row, NONE);
        entry += 1;
    }
    steps
}

/// A position as machine words.
pub(super) struct Words<W> {
    pub(super) men: W,
    pub(super) kings: W,
    pub(super) enemy: W,
    pub(super) enemy_kings: W,
    pub(super) empty: W,
}

#[inline(always)]
pub(super) fn words<L: Layout>(position: &Position) -> Words<L::Word> {
    let (own, enemy, kings): (L::Word, L::Word, L::Word) =
        (Word::of(position.own()), Word::of(position.enemy()), Word::of(position.kings()));
    Words { men: own & !kings, kings: own & kings, enemy, enemy_kings: enemy & kings, empty: L::PLAYED ^ own ^ enemy }
}
