//! The results of rating games, and the ratings that fit them.

use std::fmt;

use damzero_arena::{PairCounts, Rating, rate_pool};
use serde::{Deserialize, Serialize};

/// `alphabeta:4` is 0 Elo.
pub const ANCHOR_DEPTH: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opponent {
    Random,
    AlphaBeta(u32),
    /// An earlier checkpoint of the same run.
    Generation(u32),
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RatingMatch {
    pub generation: u32,
    pub opponent: Opponent,
    /// From the checkpoint's side.
    pub pairs: PairCounts,
}

pub(super) fn fit(matches: &[RatingMatch]) -> Vec<(Opponent, Rating)> {
    let mut players = vec![Opponent::AlphaBeta(ANCHOR_DEPTH)];
    let mut index = |player: Opponent| {
        players.iter().position(|&known| known == player).unwrap_or_else(|| {
            players.push(player);
            players.len() - 1
        })
    };
    let results: Vec<_> = matches
        .iter()
        .map(|played| (index(Opponent::Generation(played.generation)), index(played.opponent), played.pairs))
        .collect();
    // Every checkpoint plays the anchor, so the pool is connected.
    let ratings = rate_pool(players.len(), &results, 0).unwrap_or_default();
    players.into_iter().zip(ratings).collect()
}
