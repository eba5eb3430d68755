use crate::pdn::GameResult;
use crate::{Move, Position, Side};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where the file has it, from 1.
    pub line: usize,
    /// It has a legal move.
    pub position: Position,
    /// The stated result of best play.
    pub value: Option<Verdict>,
    /// The stated first move, or that of the stated solution.
    pub key: Option<Move>,
}

/// A result for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Win,
    Draw,
    Loss,
}

impl Verdict {
    pub(super) fn of(result: GameResult, turn: Side) -> Option<Self> {
        match result {
            GameResult::Win(side) => Some(if side == turn { Self::Win } else { Self::Loss }),
            GameResult::Draw => Some(Self::Draw),
            GameResult::BothLose => None,
        }
    }
}
