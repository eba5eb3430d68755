//! Pieces on a board, and whose turn it is.

use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::{Move, Square, SquareSet};

/// A player's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// Starts at the bottom of a diagram.
    White,
    /// Starts at the top.
    Black,
}

impl Side {
    /// `W` or `B`, as in a FEN.
    pub fn letter(self) -> char {
        match self {
            Self::White => 'W',
            Self::Black => 'B',
        }
    }
}

impl Not for Side {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// A man or a king.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// Its owner.
    pub side: Side,
    /// Whether it is crowned.
    pub king: bool,
}

/// A position in 32 bytes, without history. [`Rules`](crate::Rules) makes one from a FEN or from sets of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The mover's pieces, the opponent's, and all kings. The halves are kept apart so that no set is padded.
    low: [u64; 3],
    high: [u16; 3],
    turn: Side,
}

impl Position {
    #[inline]
    pub(crate) fn new(turn: Side, own: SquareSet, enemy: SquareSet, kings: SquareSet) -> Self {
        Self { low: [own.low, enemy.low, kings.low], high: [own.high, enemy.high, kings.high], turn }
    }

    /// The same pieces with `turn` to move.
    #[cfg(feature = "files")]
    pub(crate) fn with_turn(&self, turn: Side) -> Self {
        Self::new(turn, self.pieces(turn), self.pieces(!turn), self.kings())
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Side {
        self.turn
    }

    /// The pieces of the side to move.
    #[inline]
    pub fn own(&self) -> SquareSet {
        SquareSet { low: self.low[0], high: self.high[0] }
    }

    /// The pieces of the side that waits.
    #[inline]
    pub fn enemy(&self) -> SquareSet {
        SquareSet { low: self.low[1], high: self.high[1] }
    }

    /// The kings of both sides.
    #[inline]
    pub fn kings(&self) -> SquareSet {
        SquareSet { low: self.low[2], high: self.high[2] }
    }

    /// The pieces of one side.
    #[inline]
    pub fn pieces(&self, side: Side) -> SquareSet {
        if side == self.turn { self.own() } else { self.enemy() }
    }

    /// Every piece.
    #[inline]
    pub fn occupied(&self) -> SquareSet {
        self.own() | self.enemy()
    }

    /// The mover's men, the mover's kings, the opponent's men and the opponent's kings.
    #[inline]
    pub fn planes(&self) -> [SquareSet; 4] {
        let (own, enemy, kings) = (self.own(), self.enemy(), self.kings());
        [own - kings, own & kings, enemy - kings, enemy & kings]
    }

    /// What stands on `square`.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let side = [Side::White, Side::Black].into_iter().find(|&side| self.pieces(side).contains(square))?;
        Some(Piece { side, king: self.kings().contains(square) })
    }

    /// The position after `played`, which must be one of this position's legal moves.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, played: Move) -> Self {
        if !played.is_narrow() {
            return self.after_wide(played);
        }
        let [own, enemy, kings] = self.low;
        let from = played.from().0 % 64;
        let to = played.to().0 % 64;
        let victims = played.victims().low;
        let ends_as_king = kings >> from & 1 | u64::from(played.crowns());
        Self {
            low: [enemy ^ victims, own ^ 1 << from | 1 << to, kings & !(victims | 1 << from) | ends_as_king << to],
            high: [self.high[1], self.high[0], self.high[2]],
            turn: !self.turn,
        }
    }

    #[inline]
    fn after_wide(&self, played: Move) -> Self {
        let (from, to) = (SquareSet::from(played.from()), SquareSet::from(played.to()));
        let mut kings = self.kings() - played.victims() - from;
        if played.crowns() || self.kings().contains(played.from()) {
            kings = kings | to;
        }
        Self::new(!self.turn, self.enemy() - played.victims(), (self.own() - from) | to, kings)
    }

    /// A well-mixed hash that is the same on every platform.
    #[inline]
    pub fn key(&self) -> u64 {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let rest = self.high.iter().fold(self.turn as u64, |rest, &half| rest << 16 | u64::from(half));
        let pieces = mix(self.low[0] ^ 0xa076_1d64_78bd_642f, self.low[1] ^ 0xe703_7ed1_a0b4_28db);
        let others = mix(self.low[2] ^ 0x8ebc_6af0_9c88_c6e3, rest ^ 0x5899_65cc_7537_4cc3);
        mix(pieces ^ others, 0x9e37_79b9_7f4a_7c15)
    }
}
