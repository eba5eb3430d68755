//! A match between two entrants.

mod adjudication;
mod error;
mod game;
mod journal;
mod referee;
mod result;
mod runner;
mod terms;
mod turns;

use std::io;

pub use self::adjudication::Adjudication;
pub use self::error::MatchError;
pub use self::game::{Forfeit, Pair, PlayedGame, Ruling, Thought};
pub use self::result::MatchResult;
pub(crate) use self::runner::spawn;
pub use self::terms::Match;

impl Match<'_> {
    /// Plays the match.
    ///
    /// # Errors
    /// If an entrant does not start, or the journal is in use, damaged or of another match. All of that is tried
    /// before the first game. Also if the journal cannot be written, or an entrant has a [failure](crate::Entrant::failure).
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

    pub(crate) fn run(&self, watch: &mut runner::Watcher<'_>) -> Result<MatchResult, MatchError> {
        runner::run(self, watch)
    }
}
