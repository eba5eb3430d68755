//! What a tournament tells its caller: how far it has come, its standings, or why it has none.

use crate::{MatchError, PairCounts, PoolError, Rating, rate_pool};

#[derive(Debug, thiserror::Error)]
pub enum TournamentError {
    #[error(transparent)]
    Match(#[from] MatchError),
    #[error(transparent)]
    Pool(#[from] PoolError),
    /// The stop flag was set. The store, if there is one, keeps the finished pairs.
    #[error("interrupted before all games were played")]
    Interrupted,
}

impl TournamentError {
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Match(error) => error.is_bad_input(),
            other => matches!(other, Self::Pool(_)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameCount {
    /// Games played in this call.
    pub played: u64,
    /// Games known to be needed, those played included. It rises when further pairings are drawn.
    pub planned: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Standings {
    /// One for each entrant, in their order.
    pub ratings: Vec<Rating>,
    /// The games that each entrant forfeited, stored ones included. They count as losses.
    pub forfeits: Vec<u64>,
    /// Games played in this call.
    pub played_games: u64,
    pub reused_games: u64,
    /// Pairs left out because they repeat an earlier one move for move.
    pub repeated_pairs: u64,
    pub(super) players: usize,
    /// The player that each entrant is.
    pub(super) numbers: Vec<usize>,
    /// All results among the players.
    pub(super) results: Vec<(usize, usize, PairCounts)>,
}

impl Standings {
    /// The ratings with another entrant at 0. Each interval is then that of the difference from this entrant, which
    /// can be much narrower than their two intervals around a distant anchor suggest.
    pub fn anchored_at(&self, entrant: usize) -> Result<Vec<Rating>, PoolError> {
        let anchor = *self.numbers.get(entrant).ok_or(PoolError::NoSuchPlayer(entrant))?;
        let ratings = rate_pool(self.players, &self.results, anchor)?;
        Ok(self.numbers.iter().map(|&player| ratings[player]).collect())
    }

    /// The results of each two entrants that have met, from the side of the one that is listed first.
    pub fn pairings(&self) -> Vec<([usize; 2], PairCounts)> {
        let entrant = |player: usize| self.numbers.iter().position(|&number| number == player);
        let oriented = |&(first, second, pairs): &(usize, usize, PairCounts)| {
            let [first, second] = [entrant(first)?, entrant(second)?];
            Some(if first < second { ([first, second], pairs) } else { ([second, first], pairs.reversed()) })
        };
        let mut pairings: Vec<_> = self.results.iter().filter_map(oriented).collect();
        pairings.sort_by_key(|pairing| pairing.0);
        pairings
    }

    /// How much error each rating shares with that of `entrant`, as the square of a 95% margin. Most of it is the error
    /// of the anchor's own place.
    ///
    /// # Panics
    /// If there is no such entrant.
    pub fn covariances(&self, entrant: usize) -> Vec<f64> {
        let variance = |rating: &Rating| (rating.high - rating.elo).powi(2);
        let own = variance(&self.ratings[entrant]);
        let gaps = self.anchored_at(entrant).expect("the pool has been rated once");
        self.ratings.iter().zip(&gaps).map(|(other, gap)| (own + variance(other) - variance(gap)) / 2.0).collect()
    }
}
