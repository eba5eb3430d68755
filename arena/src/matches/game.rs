//! One refereed game, and a pair of them.

use damzero_env::{Game, Outcome, Side, seeded};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Fault, Player};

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
    /// Who won, on the board or by forfeit. `None` is a draw.
    pub fn winner(&self) -> Option<Side> {
        match &self.forfeit {
            Some(forfeit) => Some(if forfeit.entrant == 0 { !self.first_side } else { self.first_side }),
            None => self.game.outcome().and_then(Outcome::winner),
        }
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
        Self { opening_plies: opening.moves().len(), game: opening, first_side, forfeit: None, work: [0; 2] }
    }
}

/// Plays game `number` of a match to its end, unless `is_cancelled` turns true.
pub(super) fn referee(
    players: &mut [Box<dyn Player>; 2],
    opening: Game,
    (seed, number): (u64, u64),
    is_cancelled: impl Fn() -> bool,
) -> Option<PlayedGame> {
    let mut played = PlayedGame::begin(opening, number);
    let forfeit = |entrant, reason| Forfeit { game: number, entrant, reason };
    played.forfeit = (0..2).find_map(|entrant| {
        let started = players[entrant].new_game(seeded(&[seed, number, entrant as u64]).next_u64());
        started.err().map(|reason| forfeit(entrant, reason))
    });
    while played.forfeit.is_none() && played.game.outcome().is_none() && !is_cancelled() {
        let entrant = usize::from(played.game.position().turn() != played.first_side);
        let before = players[entrant].work();
        played.forfeit = take_turn(&mut *players[entrant], &mut played.game, &is_cancelled)
            .err()
            .map(|reason| forfeit(entrant, reason));
        played.work[entrant] += players[entrant].work().saturating_sub(before);
    }
    // The signal that cancels a match may also be what made a player fail.
    (!is_cancelled()).then_some(played)
}

fn take_turn(player: &mut dyn Player, game: &mut Game, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
    let chosen = player.choose_unless(game, is_cancelled)?;
    if !game.legal_moves().contains(&chosen) {
        let (text, fen) = (game.rules().canonical_move(chosen), game.rules().fen(game.position()));
        return Err(Fault::new(format!("it played the illegal move {text} in {fen}")));
    }
    game.play(chosen);
    Ok(())
}
