//! A match between two entrants.

mod game;
mod result;
mod runner;

use std::io;
use std::sync::atomic::AtomicBool;

pub use self::game::{Forfeit, Pair, PlayedGame};
pub use self::result::MatchResult;
use crate::{Entrant, Fault, Openings, Sprt};

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// An entrant made no player.
    #[error("{name} does not start: {fault}")]
    Start {
        /// The entrant's name.
        name: String,
        /// What went wrong.
        fault: Fault,
    },
    /// The function that watches the match failed.
    #[error(transparent)]
    Watcher(io::Error),
}

/// The terms of a match. Each opening is played twice, with colours swapped, on all threads of the current rayon pool.
///
/// Pairs count in the order of their openings, whenever they finish. So if the players depend only on their seeds, the
/// result and the stopping point of a test are the same on any number of threads.
#[derive(Clone, Copy)]
#[must_use]
pub struct Match<'a> {
    entrants: [&'a dyn Entrant; 2],
    openings: &'a Openings,
    pairs: u64,
    seed: u64,
    sprt: Option<Sprt>,
    stop: Option<&'a AtomicBool>,
}

impl<'a> Match<'a> {
    /// A match of 100 games with seed 0. Results are from the side of `first`.
    pub fn new(first: &'a dyn Entrant, second: &'a dyn Entrant, openings: &'a Openings) -> Self {
        Self { entrants: [first, second], openings, pairs: 50, seed: 0, sprt: None, stop: None }
    }

    /// Sets the most games to play. An odd number is rounded up to whole pairs.
    pub fn games(self, games: u64) -> Self {
        Self { pairs: games.div_ceil(2), ..self }
    }

    /// Sets the seed of the openings and of each game.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Ends the match as soon as this test has a verdict.
    pub fn sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

    /// Ends the match within a move once `flag` is set. Unfinished pairs do not count.
    pub fn stop_on(self, flag: &'a AtomicBool) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// Plays the match.
    ///
    /// # Errors
    /// If an entrant does not start. Both are tried before the first game.
    pub fn play(&self) -> Result<MatchResult, MatchError> {
        self.play_watched(|_, _| Ok(()))
    }

    /// Plays the match, and shows `watch` each pair in order, with the result up to and including it.
    ///
    /// # Errors
    /// As [`play`](Self::play), or if `watch` fails, which ends the match.
    pub fn play_watched(
        &self,
        mut watch: impl FnMut(&Pair, &MatchResult) -> io::Result<()> + Send,
    ) -> Result<MatchResult, MatchError> {
        runner::run(self, &mut |pair, result| watch(pair, result).map_err(MatchError::Watcher))
    }
}
