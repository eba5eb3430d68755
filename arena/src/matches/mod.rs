//! A match between two entrants.

mod adjudication;
mod game;
mod journal;
mod result;
mod runner;
mod turns;

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

pub use self::adjudication::{Adjudication, Ruling};
pub use self::game::{Forfeit, Pair, PlayedGame, Thought};
pub use self::result::MatchResult;
use crate::{Entrant, Fault, FileError, FileProblem, Openings, Player, Sprt};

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
    /// An entrant can no longer play as it should.
    #[error("{0}")]
    Broken(Fault),
    /// A journal or a results store cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The function that watches the match failed.
    #[error(transparent)]
    Watcher(io::Error),
}

impl MatchError {
    /// Whether the cause is an entrant or a file that the caller named, rather than the system.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Start { .. } => true,
            Self::File(error) => !matches!(error.problem, FileProblem::Io(_)),
            Self::Broken(_) | Self::Watcher(_) => false,
        }
    }
}

/// The terms of a match. Each opening is played twice, with colours swapped, on all threads of the current rayon pool,
/// or on more if the entrants [ask for that](Entrant::games_at_once).
///
/// Pairs count in the order of their openings, whenever they finish. So if the players depend only on their seeds, the
/// result and the stopping point of a test are the same on any number of threads.
#[derive(Clone, Copy)]
#[must_use]
pub struct Match<'a> {
    entrants: [&'a dyn Entrant; 2],
    openings: &'a Openings,
    first_pair: u64,
    pairs: u64,
    seed: u64,
    sprt: Option<Sprt>,
    stop: Option<&'a AtomicBool>,
    journal: Option<&'a Path>,
    adjudication: Option<&'a Adjudication>,
}

impl<'a> Match<'a> {
    /// A match of 100 games with seed 0. Results are from the side of `first`.
    pub fn new(first: &'a dyn Entrant, second: &'a dyn Entrant, openings: &'a Openings) -> Self {
        Self {
            entrants: [first, second],
            openings,
            first_pair: 0,
            pairs: 50,
            seed: 0,
            sprt: None,
            stop: None,
            journal: None,
            adjudication: None,
        }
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

    /// Lets games end early.
    pub fn adjudicate(self, adjudication: &'a Adjudication) -> Self {
        Self { adjudication: Some(adjudication), ..self }
    }

    /// Ends the match within a move once `flag` is set. Unfinished pairs do not count.
    pub fn stop_on(self, flag: &'a AtomicBool) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// Appends each finished pair to this file, and first takes the pairs that it already holds. So a match that was
    /// killed resumes to the same result, and one with more games or another test goes on from where it stopped.
    pub fn journal(self, path: &'a Path) -> Self {
        Self { journal: Some(path), ..self }
    }

    /// Plays only these pairs. It does not go with a journal.
    pub(crate) fn pair_range(self, pairs: Range<u64>) -> Self {
        Self { first_pair: pairs.start, pairs: pairs.end, ..self }
    }

    /// Plays the match.
    ///
    /// # Errors
    /// If an entrant does not start, or the journal is in use, damaged or of another match. All of that is tried
    /// before the first game. Also if the journal cannot be written, or an entrant has a [failure](Entrant::failure).
    pub fn play(&self) -> Result<MatchResult, MatchError> {
        self.play_watched(|_, _| Ok(()))
    }

    /// Plays the match, and shows `watch` each pair in order, with the result up to and including it. Pairs from a
    /// journal are shown too.
    ///
    /// # Errors
    /// As [`play`](Self::play), or if `watch` fails, which ends the match.
    pub fn play_watched(
        &self,
        mut watch: impl FnMut(&Pair, &MatchResult) -> io::Result<()> + Send,
    ) -> Result<MatchResult, MatchError> {
        self.run(&mut |pair, result| watch(pair, result).map_err(MatchError::Watcher))
    }

    fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    pub(crate) fn run(&self, watch: &mut runner::Watcher<'_>) -> Result<MatchResult, MatchError> {
        runner::run(self, watch)
    }
}

pub(crate) fn spawn(entrant: &dyn Entrant) -> Result<Box<dyn Player>, MatchError> {
    entrant.spawn().map_err(|fault| MatchError::Start { name: entrant.name(), fault })
}
