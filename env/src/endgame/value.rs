//! The worth of a position, and the number that stores it.

use std::cmp::Ordering;

/// The result of perfect play for the side to move, with the plies until a side has no move. The winner hurries and
/// the loser delays. A greater value is a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The side to move wins in this many plies.
    Win(u16),
    /// Neither side can force a win.
    Draw,
    /// The side to move loses in this many plies.
    Loss(u16),
}

/// A stored value: [`DRAW`], or one more than the plies. Their parity tells who runs out of moves, and so who wins.
pub(super) type Code = u16;
pub(super) const DRAW: Code = 0;
pub(super) const NO_MOVE: Code = 1;

impl Value {
    /// The plies to the end of the game, unless it is a draw.
    #[inline]
    pub fn plies(self) -> Option<u16> {
        match self {
            Self::Win(plies) | Self::Loss(plies) => Some(plies),
            Self::Draw => None,
        }
    }

    /// 1 for a win, 0 for a draw and -1 for a loss.
    #[inline]
    pub fn sign(self) -> i8 {
        match self {
            Self::Win(_) => 1,
            Self::Draw => 0,
            Self::Loss(_) => -1,
        }
    }

    /// What a move that leads to a position of this value is worth to the side that plays it.
    #[inline]
    #[must_use]
    pub fn one_ply_earlier(self) -> Self {
        match self {
            Self::Win(plies) => Self::Loss(plies.saturating_add(1)),
            Self::Draw => Self::Draw,
            Self::Loss(plies) => Self::Win(plies.saturating_add(1)),
        }
    }

    #[inline]
    pub(super) fn from_code(code: Code, giveaway: bool) -> Self {
        match code.checked_sub(1) {
            None => Self::Draw,
            Some(plies) if (plies % 2 == 1) != giveaway => Self::Win(plies),
            Some(plies) => Self::Loss(plies),
        }
    }

    #[inline]
    pub(super) fn code(self) -> Code {
        self.plies().map_or(DRAW, |plies| plies + 1)
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let merit = |value: &Self| i32::from(value.sign()) * ((1 << 16) - i32::from(value.plies().unwrap_or(0)));
        merit(self).cmp(&merit(other))
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
