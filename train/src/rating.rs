//! Rating games during training. Their schedule counts work, not time, so they too are repeatable.

use std::fmt;
use std::sync::atomic::AtomicBool;

use damzero_arena::{
    EngineEntrant, Entrant, Estimate, Match, Openings, PairCounts, RandomEntrant, Rating, YardstickEntrant, rate_pool,
};
use damzero_env::seeded;
use damzero_models::{Bot, Device};
use damzero_search::Limits;
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::trainer::Stream;
use crate::{Config, Metrics, Run, TrainError};

/// `alphabeta:4` is 0 Elo.
pub const ANCHOR_DEPTH: u32 = 4;
/// Rounds are this far apart in self-play work, so a run of any length has a few dozen.
const SPACING: f64 = 1.2;
/// A round has at least and at most this many pairs.
const ROUND_PAIRS: std::ops::RangeInclusive<u64> = 24..=1000;
/// The baseline visits about this many positions in the time of one evaluation.
const NODES_PER_EVALUATION: u64 = 25;

/// Who a checkpoint played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Opponent {
    /// Uniformly random moves.
    Random,
    /// The baseline at this depth.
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
#[non_exhaustive]
pub struct RatingMatch {
    /// The checkpoint.
    pub generation: u32,
    /// Who it played.
    pub opponent: Opponent,
    /// From the checkpoint's side.
    pub pairs: PairCounts,
}

/// A rated checkpoint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrengthPoint {
    /// The checkpoint.
    pub generation: u32,
    /// The run's CPU time up to it, in seconds.
    pub cpu_s: f64,
    /// Its Elo above `alphabeta:4`.
    pub rating: Rating,
}

/// Every rated checkpoint of a run, from one fit of all its rating games.
pub fn strength_curve(history: &[Metrics]) -> Vec<StrengthPoint> {
    let ratings = fit(&history.iter().flat_map(|line| line.rating_matches.clone()).collect::<Vec<_>>());
    let point = |line: &Metrics| {
        let rating = ratings.iter().find(|rated| rated.0 == Opponent::Generation(line.generation))?.1;
        Some(StrengthPoint { generation: line.generation, cpu_s: line.totals.cpu_s, rating })
    };
    history.iter().filter(|line| !line.rating_matches.is_empty()).filter_map(point).collect()
}

fn fit(matches: &[RatingMatch]) -> Vec<(Opponent, Rating)> {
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

/// A run's rating games so far, and what they cost in evaluations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    matches: Vec<RatingMatch>,
    spent: u64,
    pair_cost: u64,
    /// Self-play evaluations at the last round.
    last_round: u64,
}

/// One match of a round.
struct Pairing {
    opponent: Opponent,
    second: Box<dyn Entrant>,
    work_per_evaluation: u64,
    seed: u64,
    games: u64,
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

    /// Plays a round with `bot`, if one is due after this many self-play evaluations.
    pub(crate) fn rate(
        &mut self,
        bot: &Bot,
        evaluations: u64,
        config: &Config,
        run: &Run,
        device: &Device,
        stop: &AtomicBool,
    ) -> Result<(), TrainError> {
        let simulations = u64::from(config.rating.simulations);
        let allowance = ((evaluations as f64 * f64::from(config.rating.share)) as u64).saturating_sub(self.spent);
        let pairs = allowance / if self.pair_cost == 0 { 200 * simulations } else { self.pair_cost };
        if pairs < *ROUND_PAIRS.start() || (evaluations as f64) < self.last_round as f64 * SPACING {
            return Ok(());
        }
        let entrant = |bot: &Bot| {
            let network = bot.network_on(device).map_err(TrainError::Failed)?;
            Ok::<_, TrainError>(EngineEntrant::new(
                "",
                bot.id(),
                network,
                bot.settings(),
                Limits::simulations(simulations),
            ))
        };
        let (generation, openings, first) =
            (bot.origin().generation, Openings::roughly_balanced(bot.rules()), entrant(bot)?);
        let (mut seeds, mut round) = (seeded(&[config.seed, Stream::Rating as u64, generation.into()]), Vec::new());
        for (opponent, eighths) in self.opponents() {
            let (seed, games) = (seeds.next_u64(), pairs.min(*ROUND_PAIRS.end()) * eighths / 8 * 2);
            let (second, work_per_evaluation): (Box<dyn Entrant>, u64) = match opponent {
                Opponent::Random => (Box::new(RandomEntrant), 1),
                Opponent::AlphaBeta(depth) => (Box::new(YardstickEntrant(depth)), NODES_PER_EVALUATION),
                // A checkpoint that the user deleted is no reason to stop training.
                Opponent::Generation(earlier) => match run.checkpoint(earlier) {
                    Ok(bot) => (Box::new(entrant(&bot)?), 1),
                    Err(_) => continue,
                },
            };
            round.push(Pairing { opponent, second, work_per_evaluation, seed, games });
        }
        let play = |pairing: &Pairing| {
            Match::new(&first, pairing.second.as_ref(), &openings)
                .games(pairing.games)
                .seed(pairing.seed)
                .stop_on(stop)
                .play()
        };
        // On a GPU a match takes as long as its longest game, and matches that run together share their batches.
        let results: Vec<_> =
            if device.is_cpu() { round.iter().map(play).collect() } else { round.par_iter().map(play).collect() };
        let (mut cost, mut played) = (0, 0);
        for (&Pairing { opponent, work_per_evaluation, .. }, result) in round.iter().zip(results) {
            let result = result.map_err(|error| TrainError::Failed(format!("a rating match failed: {error}")))?;
            cost += result.work[0] + result.work[1] / work_per_evaluation;
            played += result.pairs.total();
            self.matches.push(RatingMatch { generation, opponent, pairs: result.distinct_pairs });
        }
        (self.spent, self.pair_cost, self.last_round) = (self.spent + cost, (cost / played.max(1)).max(1), evaluations);
        Ok(())
    }

    /// Opponents near in strength, with their eighths of the round, and always the anchor.
    fn opponents(&self) -> Vec<(Opponent, u64)> {
        let (rated, anchor) = (self.generations(), Opponent::AlphaBeta(ANCHOR_DEPTH));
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
