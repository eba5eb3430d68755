use std::time::Duration;

use damzero_env::{Game, Outcome, Side};
use serde::{Deserialize, Serialize};

use crate::Fault;

/// A game lost by a fault instead of on the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forfeit {
    /// The game's place in the match, from 0.
    pub game: u64,
    /// Who lost: 0 for the first entrant, 1 for the second.
    pub entrant: usize,
    pub reason: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    /// `None` is a draw.
    pub winner: Option<Side>,
    /// Whether the tables gave it, rather than the players' own judgement.
    pub by_tables: bool,
}

/// What a player did for a move that was not forced.
#[derive(Clone, Copy, Debug)]
pub struct Thought {
    /// The move's place in the game, from 0.
    pub ply: usize,
    /// The wall time, as the referee saw it.
    pub time: Duration,
    /// The [`work`](crate::Player::work).
    pub work: u64,
    /// Its [`score`](crate::Player::score), in hundredths.
    pub score: Option<i32>,
}

#[derive(Clone, Debug)]
pub struct PlayedGame {
    /// All moves, those of the opening included.
    pub game: Game,
    /// The colour of the first entrant.
    pub first_side: Side,
    pub forfeit: Option<Forfeit>,
    /// The [`work`](crate::Player::work) of the first and the second entrant.
    pub work: [u64; 2],
    /// Its result, if it was [adjudicated](crate::Adjudication).
    pub ruling: Option<Ruling>,
    /// Empty if the game comes from a journal of format version 1.
    pub(super) thoughts: Vec<Thought>,
}

/// The two games from one opening. The first entrant has White in the first.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The pair's place in the match, from 0.
    pub index: u64,
    pub games: [PlayedGame; 2],
    /// Whether they were played earlier, and read from a journal now.
    pub from_journal: bool,
}

impl Pair {
    /// The first entrant's half points, from 0 to 4.
    pub(crate) fn half_points(&self) -> usize {
        self.games.iter().map(PlayedGame::half_points).sum()
    }
}

impl PlayedGame {
    /// Who won, on the board, by forfeit or by a ruling. `None` is a draw.
    pub fn winner(&self) -> Option<Side> {
        match &self.forfeit {
            Some(forfeit) => Some(if forfeit.entrant == 0 { !self.first_side } else { self.first_side }),
            None => self.ruling.map_or(self.game.outcome().and_then(Outcome::winner), |ruling| ruling.winner),
        }
    }

    /// The moves that a player chose among several, with its colour. A journal of format version 1 kept none.
    pub fn choices(&self) -> impl DoubleEndedIterator<Item = (Side, &Thought)> {
        let first = self.game.start().turn();
        self.thoughts.iter().map(move |thought| (if thought.ply.is_multiple_of(2) { first } else { !first }, thought))
    }

    pub(super) fn is_over(&self) -> bool {
        self.forfeit.is_some() || self.ruling.is_some() || self.game.bounded_outcome().is_some()
    }

    /// 0, 1 or 2 for a loss, a draw or a win by the first entrant.
    pub(super) fn half_points(&self) -> usize {
        self.winner().map_or(1, |winner| if winner == self.first_side { 2 } else { 0 })
    }

    /// A hash of the positions, which is the same on every platform.
    pub(crate) fn fingerprint(&self) -> u64 {
        let positions = self.game.history().map(|(position, _)| position).chain([self.game.position()]);
        positions
            .fold(0, |hash: u64, position| (hash.rotate_left(23) ^ position.key()).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Game `number` of a match, before the first free move.
    pub(super) fn begin(opening: Game, number: u64) -> Self {
        let first_side = if number.is_multiple_of(2) { Side::White } else { Side::Black };
        Self { game: opening, first_side, forfeit: None, work: [0; 2], ruling: None, thoughts: Vec::new() }
    }
}
