//! Playing the games that it takes to rate a list of entrants, or to tune one.

mod outcome;
mod schedule;
mod session;
mod store;
mod terms;
mod tuning;

pub use self::outcome::{GameCount, Standings, TournamentError};
use self::session::Session;
pub use self::store::stored_results;
pub use self::terms::Tournament;
pub use self::tuning::{Constant, Tuning};
use crate::{MAX_POOL, PoolError};

impl Tournament<'_> {
    /// Plays the missing games, telling `watch` of each pair, and rates the entrants.
    ///
    /// # Errors
    /// If the pool or the store is unusable, an entrant does not start, or the stop flag is set.
    pub fn rate(&self, mut watch: impl FnMut(GameCount) + Send) -> Result<Standings, TournamentError> {
        if self.anchor >= self.entrants.len() {
            return Err(PoolError::NoSuchPlayer(self.anchor).into());
        } else if self.entrants.len() > MAX_POOL {
            return Err(PoolError::TooLarge(self.entrants.len()).into());
        }
        let mut session = Session::open(self)?;
        let first_round = schedule::by_place(session.players(), self.neighbours);
        session.play(&first_round, &mut watch)?;
        let second_round = schedule::by_strength(&session.provisional_ratings(&first_round)?);
        session.play(&second_round, &mut watch)?;
        Ok(session.standings()?)
    }
}
