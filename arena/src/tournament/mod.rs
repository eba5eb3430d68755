//! Playing the games that it takes to rate a list of entrants, or to tune one.

mod outcome;
mod schedule;
mod session;
mod store;
mod tuning;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

pub use self::outcome::{GameCount, Standings, TournamentError};
pub use self::schedule::REACH;
use self::session::Session;
pub use self::store::stored_results;
pub use self::tuning::{Constant, Tuning};
use crate::{Entrant, MAX_POOL, Openings, PoolError};

/// The terms on which a list of entrants is rated, on the current rayon pool.
///
/// A first round pairs entrants near and far in the list, so list checkpoints in the order of training. A second pairs
/// those that turned out close in strength. By default that makes at most four pairings for each entrant.
/// Entrants with the same identity are one player.
#[derive(Clone, Copy)]
#[must_use]
pub struct Tournament<'a> {
    /// The first is the anchor.
    pub entrants: &'a [&'a dyn Entrant],
    /// Weaker and weaker players to bridge a gap between the anchor and the entrants. They join one by one while the
    /// anchor is out of reach, and are not in the standings.
    pub rungs: &'a [&'a dyn Entrant],
    pub openings: &'a Openings,
    /// For each pairing. They are rounded up to at least one whole pair.
    pub games: u64,
    /// Each pairing gets openings of its own from it.
    pub seed: u64,
    /// Each entrant meets this many of those listed before it. With enough, all meet all.
    pub neighbours: usize,
    /// Keeps results, and may be shared by several processes. All its games among these entrants, with these openings
    /// and this seed, count, and only the missing ones are played. A kill loses a second or so of results.
    pub store: Option<&'a Path>,
    /// Their games count too, but they are not written to.
    pub other_stores: &'a [PathBuf],
    pub stop: Option<&'a AtomicBool>,
}

impl<'a> Tournament<'a> {
    pub fn new(entrants: &'a [&'a dyn Entrant], openings: &'a Openings, games: u64) -> Self {
        let (rungs, other_stores) = (&[], &[]);
        Self { entrants, rungs, openings, games, seed: 0, neighbours: 1, store: None, other_stores, stop: None }
    }

    fn pairs(&self) -> u64 {
        self.games.div_ceil(2).max(1)
    }

    /// Plays the missing games, telling `watch` of each pair, and rates the entrants.
    pub fn rate(&self, mut watch: impl FnMut(GameCount) + Send) -> Result<Standings, TournamentError> {
        if self.entrants.is_empty() {
            return Err(PoolError::NoSuchPlayer(0).into());
        } else if self.entrants.len() > MAX_POOL {
            return Err(PoolError::TooLarge(self.entrants.len()).into());
        }
        let mut session = Session::open(self)?;
        let mut first_round = schedule::by_place(session.players.len(), self.neighbours);
        session.play(&first_round, &mut watch)?;
        for &rung in self.rungs {
            let Some(weakest) = schedule::out_of_reach(&session.provisional_ratings(&first_round)?) else { break };
            first_round.extend(session.admit(rung).into_iter().flat_map(|rung| [[0, rung], [weakest, rung]]));
            session.play(&first_round, &mut watch)?;
        }
        let second_round = schedule::by_strength(&session.provisional_ratings(&first_round)?);
        session.play(&second_round, &mut watch)?;
        Ok(session.standings()?)
    }
}
