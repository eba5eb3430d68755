mod adjudication;
mod error;
mod game;
mod journal;
mod referee;
mod result;
mod runner;
mod semaphore;

use std::iter::repeat_n;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Game;

pub use self::adjudication::Adjudication;
pub(crate) use self::adjudication::has_draws;
pub use self::error::MatchError;
pub use self::game::{Forfeit, Pair, PlayedGame, Ruling, Thought};
pub use self::journal::StoredMatch;
pub use self::result::MatchResult;
pub(crate) use self::runner::run;
use crate::{Entrant, Openings, Sprt};

/// The terms of a match. Each opening is played twice, with colours swapped, on all threads of the current rayon pool,
/// or on more if the entrants [ask for that](Entrant::games_at_once).
///
/// Pairs count in the order of their openings, whenever they finish. So if the players depend only on their seeds, the
/// result and the stopping point of a test are the same on any number of threads.
#[derive(Clone, Copy)]
#[must_use]
pub struct Match<'a> {
    /// Results are from the side of the first.
    pub entrants: [&'a dyn Entrant; 2],
    pub openings: &'a Openings,
    /// The most to play. An odd number is rounded up to whole pairs.
    pub games: u64,
    /// With 1, each game has an opening of its own. Against itself, an entrant would only repeat the first game of a pair.
    pub games_per_opening: usize,
    /// The pairs before this are left out. That does not go with a journal.
    pub first_pair: u64,
    pub seed: u64,
    pub sprt: Option<Sprt>,
    /// Once it is set, the match ends within a move. Unfinished pairs do not count.
    pub stop: Option<&'a AtomicBool>,
    /// Each finished pair is appended to this file, and the pairs that it already holds are taken first. So a match that
    /// was killed resumes to the same result, and one with more games or another test goes on from where it stopped.
    pub journal: Option<&'a Path>,
    pub adjudication: Option<&'a Adjudication>,
}

impl<'a> Match<'a> {
    pub fn new(first: &'a dyn Entrant, second: &'a dyn Entrant, openings: &'a Openings, games: u64) -> Self {
        Self {
            entrants: [first, second],
            openings,
            games,
            games_per_opening: 2,
            first_pair: 0,
            seed: 0,
            sprt: None,
            stop: None,
            journal: None,
            adjudication: None,
        }
    }

    /// The opening of each game.
    fn deal(&self) -> impl Iterator<Item = Game> + Send + use<'a> {
        let games = self.games_per_opening;
        let openings = self.openings.deal(self.seed).flat_map(move |opening| repeat_n(opening, games));
        openings.skip(2 * self.first_pair as usize)
    }

    fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Plays the match.
    ///
    /// # Errors
    /// If an entrant does not start, or the journal is in use, damaged or of another match. All of that is tried
    /// before the first game. Also if the journal cannot be written, or an entrant has a [failure](crate::Entrant::failure).
    pub fn play(&self) -> Result<MatchResult, MatchError> {
        self.play_watched(|_, _| ())
    }

    /// Plays the match, and shows `watch` each pair in order, with the result up to and including it. Pairs from a
    /// journal are shown too.
    pub fn play_watched(&self, mut watch: impl FnMut(&Pair, &MatchResult) + Send) -> Result<MatchResult, MatchError> {
        run(self, &mut |pair, result| {
            watch(pair, result);
            Ok(())
        })
    }
}
