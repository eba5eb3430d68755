//! What takes part in a match.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::{Game, Move};
use serde::{Deserialize, Serialize};

use crate::{MatchError, Ruling};

/// Why a player cannot start or go on. In a game, it forfeits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

impl Fault {
    pub fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

/// Something that chooses moves, in one game at a time.
///
/// Once `is_cancelled` is true the game is abandoned, so a player may stop waiting or searching and give any answer.
pub trait Player: Send {
    /// Prepares for a game. For matches to repeat, play must then depend on `seed` but on no earlier game.
    fn new_game(&mut self, seed: u64, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault>;

    /// The result, if the fault that it has just given is no forfeit: it has resigned, or declared a known ending.
    fn ruling(&self) -> Option<Ruling> {
        None
    }

    /// Hears that a game of a match is over, for whatever reason.
    fn end_game(&mut self, _game: &Game) {}

    /// Chooses a legal move in a game that is not over.
    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault>;

    /// The running total of its effort, in its own unit, such as evaluations.
    fn work(&self) -> u64 {
        0
    }

    /// What it thought of the move that it last chose: its own lead in men, or in a network's log-odds.
    fn score(&self) -> Option<f32> {
        None
    }
}

/// A competitor, which makes one [`Player`] for each thread.
pub trait Entrant: Sync {
    fn name(&self) -> String;

    /// Everything that decides its play. Stored games of one entrant count for any other with the same identity.
    /// What a new release of its program would change comes last, after `,version=`.
    fn identity(&self) -> String;

    /// Completes the identity of an outside engine, by asking the engine who it is.
    fn identify(&self, _is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether its identity holds only within one tournament, which then stores none of its games.
    fn is_anonymous(&self) -> bool {
        false
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault>;

    /// Checks that it can play from an opening that the caller gave.
    fn check_opening(&self, _opening: &Game) -> Result<(), Fault> {
        Ok(())
    }

    /// How many games it would like a match to play at once, and the most that it can bear. A match plays at least one on
    /// each of its threads. More suit a player that mostly waits for a GPU, and would wrong one that reads the clock.
    fn games_at_once(&self) -> RangeInclusive<usize> {
        1..=1
    }

    /// Whether it can play only one game at a time. Its matches then keep to one thread.
    fn is_single(&self) -> bool {
        false
    }

    /// Why its play no longer says anything of its strength, as when its GPU is lost. That ends a match, and the games
    /// under way do not count.
    fn failure(&self) -> Option<Fault> {
        None
    }
}

impl dyn Entrant + '_ {
    /// Makes a player.
    pub fn start(&self) -> Result<Box<dyn Player>, MatchError> {
        self.spawn().map_err(|fault| MatchError::Start { name: self.name(), fault })
    }

    /// Must come before any stored game is looked up.
    pub(crate) fn meet(&self, stop: Option<&AtomicBool>) -> Result<(), MatchError> {
        let is_stopped = || stop.is_some_and(|flag| flag.load(Ordering::Relaxed));
        match self.identify(&is_stopped) {
            Err(_) if is_stopped() => Err(MatchError::Broken(Fault::new("interrupted before the first game"))),
            outcome => outcome.map_err(|fault| MatchError::Start { name: self.name(), fault }),
        }
    }
}
