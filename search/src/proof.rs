use damzero_env::{Position, Rules};

use crate::Evaluation;

/// A result that the side to move gets with best play, and the plies until the game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// It can force a win.
    Win(u16),
    /// Neither side can do better than a draw.
    Draw,
    /// It cannot avoid a loss.
    Loss(u16),
}

impl Proof {
    /// The result of a position that ends the game.
    #[inline]
    pub(crate) fn at_end(rules: &Rules, position: &Position) -> Option<Self> {
        rules.winner(position).map(|winner| if winner == position.turn() { Self::Win(0) } else { Self::Loss(0) })
    }

    /// The same result for the side that moved here, one ply earlier.
    #[must_use]
    pub fn for_parent(self) -> Self {
        match self {
            Self::Win(plies) => Self::Loss(plies.saturating_add(1)),
            Self::Draw => Self::Draw,
            Self::Loss(plies) => Self::Win(plies.saturating_add(1)),
        }
    }

    pub(crate) fn evaluation(self) -> Evaluation {
        match self {
            Self::Win(_) => Evaluation { value: 1.0, draw: 0.0 },
            Self::Draw => Evaluation { value: 0.0, draw: 1.0 },
            Self::Loss(_) => Evaluation { value: -1.0, draw: 0.0 },
        }
    }

    /// Orders proofs among estimates: short wins above any value, long losses below.
    pub(crate) fn merit(self) -> f32 {
        match self {
            Self::Win(plies) => 100_000.0 - f32::from(plies),
            Self::Draw => 0.0,
            Self::Loss(plies) => f32::from(plies) - 100_000.0,
        }
    }
}
