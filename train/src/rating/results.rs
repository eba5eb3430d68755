//! The results of rating games, and the ratings that fit them.

use std::collections::HashMap;
use std::fmt;

use damzero_arena::{PairCounts, PoolError, Rating, rate_pool};
use serde::{Deserialize, Serialize};

/// `alphabeta:4` is 0 Elo.
pub const ANCHOR_DEPTH: u32 = 4;
pub(crate) const ANCHOR: Opponent = Opponent::AlphaBeta(ANCHOR_DEPTH);

/// Two players, and the result of the first. A run's own players have their [`Opponent::name`].
pub type NamedResult = ([String; 2], PairCounts);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opponent {
    /// Uniformly random moves, which only older runs have met.
    Random,
    AlphaBeta(u32),
    /// An earlier checkpoint of the same run.
    Generation(u32),
}

impl Opponent {
    /// Its name in a fit. A checkpoint is another player with each `search`.
    pub fn name(self, search: &str) -> String {
        if matches!(self, Self::Generation(_)) { format!("{self} {search}") } else { self.to_string() }
    }
}

impl fmt::Display for Opponent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => out.write_str("random"),
            Self::AlphaBeta(depth) => write!(out, "alphabeta:{depth}"),
            Self::Generation(generation) => write!(out, "generation {generation}"),
        }
    }
}

/// A checkpoint's result against one opponent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RatingMatch {
    pub generation: u32,
    pub opponent: Opponent,
    /// From the checkpoint's side.
    pub pairs: PairCounts,
    /// The identity of the checkpoints' search. Earlier releases did not record it.
    #[serde(default)]
    pub search: String,
}

impl RatingMatch {
    pub(super) fn named(&self) -> NamedResult {
        ([Opponent::Generation(self.generation), self.opponent].map(|player| player.name(&self.search)), self.pairs)
    }
}

/// Every player that games link to the anchor, from one fit of a run's own matches and `others`.
pub(super) fn fit_ratings<'a>(
    own: impl IntoIterator<Item = &'a RatingMatch>,
    others: &[NamedResult],
) -> HashMap<String, Rating> {
    let mut results: Vec<_> = own.into_iter().map(RatingMatch::named).chain(others.iter().cloned()).collect();
    loop {
        let mut places = HashMap::from([(ANCHOR.to_string(), 0)]);
        let mut place = |name: &String| {
            let next = places.len();
            *places.entry(name.clone()).or_insert(next)
        };
        let numbered: Vec<_> = results.iter().map(|([a, b], pairs)| (place(a), place(b), *pairs)).collect();
        match rate_pool(places.len(), &numbered, 0) {
            Ok(ratings) => return places.into_iter().map(|(name, place)| (name, ratings[place])).collect(),
            Err(PoolError::Disconnected(strays)) => {
                results.retain(|(players, _)| players.iter().all(|name| !strays.contains(&places[name])));
            }
            Err(_) => return HashMap::new(),
        }
    }
}
