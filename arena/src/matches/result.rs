//! Counting the pairs of a match.

use std::collections::HashSet;

use damzero_env::Side;

use crate::{Estimate, Forfeit, Hypothesis, Pair, PairCounts, PlayedGame, Sprt};

/// Games that have the same position after this many plies have opened alike.
const OPENING_PLIES: usize = 8;

/// The standing of a match, from the first entrant's side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MatchResult {
    /// Games won, forfeits included.
    pub wins: u64,
    pub draws: u64,
    /// Games lost, forfeits included.
    pub losses: u64,
    /// The wins, draws and losses with White.
    pub as_white: [u64; 3],
    pub as_black: [u64; 3],
    /// The plies of all games, with their openings.
    pub plies: u64,
    pub pairs: PairCounts,
    /// The pairs that do not repeat an earlier one move for move. Only these are samples, so Elo and tests use them.
    pub distinct_pairs: PairCounts,
    pub distinct_games: u64,
    pub distinct_openings: u64,
    pub forfeits: Vec<Forfeit>,
    /// The distinct pairs in which neither game was forfeited.
    pub unforfeited_pairs: PairCounts,
    pub rulings: u64,
    /// The [`work`](crate::Player::work) of the first and the second entrant in the games that count.
    pub work: [u64; 2],
    pub verdict: Option<Hypothesis>,
    pub interrupted: bool,
    /// Whether it did so before the journal was read to its end. The counts then leave out games that are stored.
    pub interrupted_reading: bool,
}

impl MatchResult {
    pub fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The games that White won, and those that Black won.
    pub fn wins_by_colour(&self) -> [u64; 2] {
        [self.as_white[0] + self.as_black[2], self.as_black[0] + self.as_white[2]]
    }

    pub fn mean_plies(&self) -> f64 {
        self.plies as f64 / self.games().max(1) as f64
    }

    /// The share of the points won in all games, from 0 to 1.
    pub fn score(&self) -> f64 {
        self.pairs.score()
    }

    /// The Elo difference, from the distinct pairs.
    pub fn elo(&self) -> Estimate {
        self.distinct_pairs.elo()
    }

    /// The pairs that repeat an earlier one. Any at all mean that the match needs more openings.
    pub fn repeated_pairs(&self) -> u64 {
        self.pairs.total() - self.distinct_pairs.total()
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) result: MatchResult,
    openings_seen: HashSet<u64>,
    games_seen: HashSet<u64>,
    pairs_seen: HashSet<[u64; 2]>,
}

impl Tally {
    pub(super) fn add(&mut self, pair: &Pair, sprt: Option<Sprt>) {
        let result = &mut self.result;
        for played in &pair.games {
            *[&mut result.losses, &mut result.draws, &mut result.wins][played.half_points()] += 1;
            let with_colour =
                if played.first_side == Side::White { &mut result.as_white } else { &mut result.as_black };
            with_colour[2 - played.half_points()] += 1;
            result.plies += played.game.moves().len() as u64;
            let opening = played.game.history().nth(OPENING_PLIES).map_or(played.game.position(), |ply| ply.0);
            self.openings_seen.insert(opening.key());
            result.forfeits.extend(played.forfeit.clone());
            result.rulings += u64::from(played.ruling.is_some());
            result.work = [0, 1].map(|entrant| result.work[entrant].saturating_add(played.work[entrant]));
        }
        let class = pair.half_points();
        let prints = pair.games.each_ref().map(PlayedGame::fingerprint);
        self.games_seen.extend(prints);
        result.distinct_games = self.games_seen.len() as u64;
        result.distinct_openings = self.openings_seen.len() as u64;
        result.pairs.0[class] += 1;
        if self.pairs_seen.insert(prints) {
            result.distinct_pairs.0[class] += 1;
            result.unforfeited_pairs.0[class] += u64::from(pair.games.iter().all(|played| played.forfeit.is_none()));
        }
        result.verdict = sprt.and_then(|sprt| sprt.verdict(&result.distinct_pairs));
    }
}
