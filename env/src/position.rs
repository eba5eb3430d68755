use std::fmt;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::king_run::KingRun;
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

/// A position in 32 bytes. [`Rules`](crate::Rules) makes one from a FEN or from sets of squares. It has no history,
/// except for the steps in a row by each side's king, where the rules limit them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The mover's pieces, the opponent's, and all kings. The halves are kept apart so that no set is padded.
    low: [u64; 3],
    high: [u16; 3],
    /// Bit 0 is set if Black is to move. The other bits hold the codes of both sides' king runs, as two digits.
    state: u16,
}

impl Position {
    #[inline]
    pub(crate) fn new(turn: Side, own: SquareSet, enemy: SquareSet, kings: SquareSet) -> Self {
        Self { low: [own.low, enemy.low, kings.low], high: [own.high, enemy.high, kings.high], state: turn as u16 }
    }

    /// The same pieces with `turn` to move.
    #[cfg(feature = "files")]
    pub(crate) fn with_turn(&self, turn: Side) -> Self {
        Self::new(turn, self.pieces(turn), self.pieces(!turn), self.kings()).with_king_runs(self.king_runs())
    }

    /// White's, then Black's.
    #[inline]
    pub(crate) fn king_runs(&self) -> [Option<KingRun>; 2] {
        let codes = self.state >> 1;
        [codes % KingRun::CODES, codes / KingRun::CODES].map(|code| KingRun::from_code(code as u8))
    }

    /// The same pieces with these runs, White's first. A run is dropped unless its side has a man and that king.
    #[inline]
    pub(crate) fn with_king_runs(&self, [white, black]: [Option<KingRun>; 2]) -> Self {
        let code = |side: Side, run: Option<KingRun>| {
            let pieces = self.pieces(side);
            let has_man = !(pieces - self.kings()).is_empty();
            u16::from(KingRun::code(run.filter(|run| has_man && (pieces & self.kings()).contains(run.square))))
        };
        let codes = code(Side::White, white) + KingRun::CODES * code(Side::Black, black);
        Self { state: codes << 1 | self.state & 1, ..*self }
    }

    /// Whether the steps of a king count towards a limit, which the pieces alone do not show.
    pub fn counts_king_steps(&self) -> bool {
        self.king_runs() != [None; 2]
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Side {
        if self.state & 1 == 0 { Side::White } else { Side::Black }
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
        if side == self.turn() { self.own() } else { self.enemy() }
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
        if played.is_narrow() {
            self.after_narrow(played)
        } else if played.counts_runs() {
            self.after_counted(played)
        } else {
            self.after_wide(played)
        }
    }

    /// As [`after`](Self::after), where king runs do not matter. It makes no call, so its result can stay in registers.
    #[inline(always)]
    pub(crate) fn after_uncounted(&self, played: Move) -> Self {
        if played.is_narrow() { self.after_narrow(played) } else { self.after_wide(played) }
    }

    #[inline(always)]
    fn after_narrow(&self, played: Move) -> Self {
        let [own, enemy, kings] = self.low;
        let from = played.from().0 % 64;
        let to = played.to().0 % 64;
        let victims = played.victims().low;
        let ends_as_king = kings >> from & 1 | u64::from(played.crowns());
        Self {
            low: [enemy ^ victims, own ^ 1 << from | 1 << to, kings & !(victims | 1 << from) | ends_as_king << to],
            high: [self.high[1], self.high[0], self.high[2]],
            state: self.state ^ 1,
        }
    }

    #[inline(never)]
    fn after_counted(&self, played: Move) -> Self {
        let next = self.after_wide(played);
        if self.kings().is_empty() {
            return next;
        }
        let mut runs = self.king_runs();
        let own = &mut runs[self.turn() as usize];
        let earlier_steps = own.filter(|run| run.square == played.from()).map_or(0, |run| run.steps);
        let is_king_step = !played.is_capture() && self.kings().contains(played.from());
        *own = is_king_step.then(|| KingRun { square: played.to(), steps: KingRun::LONGEST.min(earlier_steps + 1) });
        next.with_king_runs(runs)
    }

    #[inline]
    fn after_wide(&self, played: Move) -> Self {
        let (from, to) = (SquareSet::from(played.from()), SquareSet::from(played.to()));
        let mut kings = self.kings() - played.victims() - from;
        if played.crowns() || self.kings().contains(played.from()) {
            kings = kings | to;
        }
        Self::new(!self.turn(), self.enemy() - played.victims(), (self.own() - from) | to, kings)
    }

    /// A well-mixed hash that is the same on every platform.
    #[inline]
    pub fn key(&self) -> u64 {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let rest = self.high.iter().fold(u64::from(self.state), |rest, &half| rest << 16 | u64::from(half));
        let pieces = mix(self.low[0] ^ 0xa076_1d64_78bd_642f, self.low[1] ^ 0xe703_7ed1_a0b4_28db);
        let others = mix(self.low[2] ^ 0x8ebc_6af0_9c88_c6e3, rest ^ 0x5899_65cc_7537_4cc3);
        mix(pieces ^ others, 0x9e37_79b9_7f4a_7c15)
    }
}
