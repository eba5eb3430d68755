//! When a checkpoint is rated, and against whom. The schedule counts work, not time, so it is repeatable.

use damzero_arena::{Estimate, MatchResult};
use serde::{Deserialize, Serialize};

use super::results::{ANCHOR_DEPTH, Opponent, RatingMatch, fit};
use crate::RatingConfig;

/// Rounds are this far apart in self-play work, so a run of any length has a few dozen.
const SPACING: f64 = 1.2;
/// A round has at least and at most this many pairs.
const ROUND_PAIRS: std::ops::RangeInclusive<u64> = 24..=1000;
/// The baseline visits about this many positions in the time of one evaluation.
const NODES_PER_EVALUATION: u64 = 25;

/// A run's rating games so far, and what they cost in evaluations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    matches: Vec<RatingMatch>,
    spent: u64,
    pair_cost: u64,
    /// Self-play evaluations at the last round.
    last_round: u64,
}

impl Ledger {
    pub(crate) fn generations(&self) -> Vec<u32> {
        let mut generations: Vec<u32> = self.matches.iter().map(|played| played.generation).collect();
        generations.dedup();
        generations
    }

    pub(crate) fn matches_of(&self, generation: u32) -> Vec<RatingMatch> {
        self.matches.iter().filter(|played| played.generation == generation).copied().collect()
    }

    /// A rated checkpoint's Elo. After nothing but perfect scores only one end of the interval is known.
    pub(crate) fn elo(&self, generation: u32) -> Option<Estimate> {
        self.generations().contains(&generation).then_some(())?;
        let rating = fit(&self.matches).into_iter().find(|rated| rated.0 == Opponent::Generation(generation))?.1;
        Some(rating.estimate())
    }

    /// Each opponent with its number of games, if a round is due after this many self-play evaluations.
    pub(crate) fn due_round(&self, evaluations: u64, config: &RatingConfig) -> Option<Vec<(Opponent, u64)>> {
        let allowance = ((evaluations as f64 * f64::from(config.share)) as u64).saturating_sub(self.spent);
        let pairs = allowance / if self.pair_cost == 0 { 200 * u64::from(config.simulations) } else { self.pair_cost };
        if pairs < *ROUND_PAIRS.start() || (evaluations as f64) < self.last_round as f64 * SPACING {
            return None;
        }
        let games = |(opponent, eighths)| (opponent, pairs.min(*ROUND_PAIRS.end()) * eighths / 8 * 2);
        Some(self.opponents().into_iter().map(games).collect())
    }

    /// Enters the round that a generation played after this many self-play evaluations.
    pub(crate) fn enter(&mut self, generation: u32, evaluations: u64, round: &[(Opponent, MatchResult)]) {
        let mut cost = 0;
        for &(opponent, ref result) in round {
            let work_per_evaluation = if matches!(opponent, Opponent::AlphaBeta(_)) { NODES_PER_EVALUATION } else { 1 };
            cost += result.work[0] + result.work[1] / work_per_evaluation;
            self.matches.push(RatingMatch { generation, opponent, pairs: result.distinct_pairs });
        }
        let pairs: u64 = round.iter().map(|(_, result)| result.pairs.total()).sum();
        self.spent += cost;
        self.pair_cost = (cost / pairs.max(1)).max(1);
        self.last_round = evaluations;
    }

    /// Opponents near in strength, with their eighths of the round, and always the anchor.
    fn opponents(&self) -> Vec<(Opponent, u64)> {
        let rated = self.generations();
        let anchor = Opponent::AlphaBeta(ANCHOR_DEPTH);
        let Some(&last) = rated.last() else {
            return vec![(anchor, 4), (Opponent::AlphaBeta(2), 3), (Opponent::Random, 1)];
        };
        let last_score = self
            .matches_of(last)
            .iter()
            .find(|played| played.opponent == anchor)
            .map_or(0.0, |played| played.pairs.score());
        let (baseline, eighths) = if last_score < 0.5 { (ANCHOR_DEPTH - 2, 2) } else { (ANCHOR_DEPTH + 1, 1) };
        let mut opponents =
            vec![(anchor, 4 - eighths), (Opponent::AlphaBeta(baseline), eighths), (Opponent::Generation(last), 2)];
        opponents.extend(rated.iter().nth_back(3).map(|&distant| (Opponent::Generation(distant), 2)));
        opponents
    }
}
