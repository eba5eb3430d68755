//! One refereed game, and a pair of them.

use std::time::{Duration, Instant};

use damzero_env::{Game, Outcome, Side, seeded};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Fault, Match, Player, Ruling};

/// A game lost by a fault instead of on the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forfeit {
    /// The game's place in the match, from 0.
    pub game: u64,
    /// Who lost: 0 for the first entrant, 1 for the second.
    pub entrant: usize,
    /// What went wrong.
    pub reason: Fault,
}

/// What a player did for a move that was not forced. Its time takes no part in comparisons, so that a game equals its
/// repetition.
#[derive(Clone, Copy, Debug, Eq)]
#[non_exhaustive]
pub struct Thought {
    /// The move's place in the game, from 0.
    pub ply: usize,
    /// The wall time, as the referee saw it.
    pub time: Duration,
    /// The [`work`](Player::work).
    pub work: u64,
    /// Its [`score`](Player::score), in hundredths.
    pub score: Option<i32>,
}

impl PartialEq for Thought {
    fn eq(&self, other: &Self) -> bool {
        (self.ply, self.work, self.score) == (other.ply, other.work, other.score)
    }
}

/// A finished game of a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayedGame {
    /// All moves, those of the opening included.
    pub game: Game,
    /// How many of them the opening gave.
    pub opening_plies: usize,
    /// The colour of the first entrant.
    pub first_side: Side,
    /// Why the game stopped early, if it did.
    pub forfeit: Option<Forfeit>,
    /// The [`work`](Player::work) of the first and the second entrant.
    pub work: [u64; 2],
    /// Its result, if it was [adjudicated](crate::Adjudication).
    pub ruling: Option<Ruling>,
    /// Empty if the game comes from a journal of format version 1.
    pub(super) thoughts: Vec<Thought>,
}

/// The two games from one opening. The first entrant has White in the first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// The pair's place in the match, from 0.
    pub index: u64,
    /// The games.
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
        self.forfeit.is_some() || self.ruling.is_some() || self.game.outcome().is_some()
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
        let (opening_plies, thoughts) = (opening.moves().len(), Vec::new());
        Self { opening_plies, game: opening, first_side, forfeit: None, work: [0; 2], ruling: None, thoughts }
    }

    fn take_turn(&mut self, entrant: usize, player: &mut dyn Player, stop: &dyn Fn() -> bool) -> Result<(), Fault> {
        let (game, before, started) = (&mut self.game, player.work(), Instant::now());
        let chosen = player.choose_unless(game, stop);
        let (time, work, moves) = (started.elapsed(), player.work().saturating_sub(before), game.legal_moves());
        self.work[entrant] = self.work[entrant].saturating_add(work);
        let chosen = chosen?;
        if !moves.contains(&chosen) {
            let (text, fen) = (game.rules().canonical_move(chosen), game.rules().fen(game.position()));
            return Err(Fault::new(format!("it played the illegal move {text} in {fen}")));
        }
        if moves.len() > 1 {
            let score = player.score().map(|score| (100.0 * score).round() as i32);
            self.thoughts.push(Thought { ply: game.moves().len(), time, work, score });
        }
        game.play(chosen);
        Ok(())
    }
}

/// Plays game `number` of a match to its end, unless `is_cancelled` turns true.
pub(super) fn referee(
    players: &mut [Box<dyn Player>; 2],
    opening: Game,
    (terms, number): (&Match<'_>, u64),
    is_cancelled: impl Fn() -> bool,
) -> Option<PlayedGame> {
    let mut played = PlayedGame::begin(opening, number);
    let forfeit = |entrant, reason| Forfeit { game: number, entrant, reason };
    played.forfeit = (0..2).find_map(|entrant| {
        let started = players[entrant].new_game(seeded(&[terms.seed, number, entrant as u64]).next_u64());
        started.err().map(|reason| forfeit(entrant, reason))
    });
    while !played.is_over() && !is_cancelled() {
        let entrant = usize::from(played.game.position().turn() != played.first_side);
        let turn = played.take_turn(entrant, &mut *players[entrant], &is_cancelled);
        played.forfeit = turn.err().map(|reason| forfeit(entrant, reason));
        played.ruling = terms.adjudication.filter(|_| !played.is_over()).and_then(|judge| judge.rule(&played));
    }
    // The signal that cancels a match may also be what made a player fail.
    (!is_cancelled()).then_some(played)
}
