mod adjudication;
mod error;
mod game;
mod journal;
mod referee;
mod result;
mod runner;
mod semaphore;

use std::iter::repeat_n;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Game;

pub use self::adjudication::Adjudication;
pub(crate) use self::adjudication::has_draws;
pub use self::error::MatchError;
pub use self::game::{Forfeit, Pair, PlayedGame, Ruling, Thought};
pub use self::journal::StoredMatch;
pub use self::result::MatchResult;
use crate::{Entrant, Openings, Sprt};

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
    games_per_opening: usize,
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
            games_per_opening: 2,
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

    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives each game an opening of its own. Against itself, an entrant would only repeat the first game of a pair.
    pub fn unpaired(self) -> Self {
        Self { games_per_opening: 1, ..self }
    }

    pub fn sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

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
        self.run(&mut |pair, result| {
            watch(pair, result);
            Ok(())
        })
    }

    /// As [`play_watched`](Self::play_watched), for a `watch` that can fail, which ends the match.
    pub(crate) fn run(&self, watch: &mut runner::Watcher<'_>) -> Result<MatchResult, MatchError> {
        runner::run(self, watch)
    }
}
