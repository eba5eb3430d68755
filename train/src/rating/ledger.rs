//! When a checkpoint is rated, and against whom. The schedule counts work, not time, so it is repeatable.
//!
//! The checkpoints form a ladder, on which only players of similar strength meet. A far stronger bot still drops a few
//! games in a hundred to a baseline, so such matches would say the same of every checkpoint and flatten the curve.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use damzero_arena::{Estimate, MatchResult, REACH};
use serde::{Deserialize, Serialize};

use super::results::{ANCHOR, NamedResult, Opponent, RatingMatch, fit_ratings};
use crate::RatingConfig;

/// Rounds are this far apart in self-play work, so a run of any length has a few dozen.
const SPACING: f64 = 1.3;
/// A checkpoint meets those that were rated this many rounds before it, and the anchor while that is in reach.
const ROUNDS_BACK: [usize; 3] = [1, 3, 6];
/// A round has at least and at most this many pairs.
const ROUND_PAIRS: RangeInclusive<u64> = 24..=1000;
/// The baseline visits about this many positions in the time of one evaluation.
const NODES_PER_EVALUATION: u64 = 25;

/// A match that is to be played.
#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    pub(crate) generation: u32,
    pub(crate) opponent: Opponent,
    pub(crate) pairs: u64,
}

/// A run's rating games so far, and what they cost in evaluations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    matches: Vec<RatingMatch>,
    spent: u64,
    pair_cost: u64,
    /// Self-play evaluations at the last round.
    last_round: u64,
    /// The search whose games count.
    #[serde(default)]
    search: String,
}

impl Ledger {
    /// The games of another search say nothing of this one, so their cost is given back for playing them again.
    pub(crate) fn take_up(&mut self, search: String) {
        if search != self.search {
            (self.search, self.spent) = (search, 0);
        }
    }

    pub(crate) fn generations(&self) -> BTreeSet<u32> {
        self.matches.iter().map(|played| played.generation).collect()
    }

    /// A rated checkpoint's Elo. After nothing but perfect scores only one end of the interval is known.
    pub(crate) fn elo(&self, generation: u32, inherited: &[NamedResult]) -> Option<Estimate> {
        let name = Opponent::Generation(generation).name(&self.search);
        Some(fit_ratings(&self.matches, inherited).get(&name)?.estimate())
    }

    /// The pairs of games in the round, if one is due after this many self-play evaluations.
    pub(crate) fn due_pairs(&self, evaluations: u64, config: &RatingConfig) -> Option<u64> {
        let allowance = ((evaluations as f64 * f64::from(config.share)) as u64).saturating_sub(self.spent);
        let pairs =
            allowance / if self.pair_cost == 0 { 200 * u64::from(config.simulations.max(1)) } else { self.pair_cost };
        let is_due = pairs >= *ROUND_PAIRS.start() && evaluations as f64 >= self.last_round as f64 * SPACING;
        is_due.then_some(pairs.min(*ROUND_PAIRS.end()))
    }

    /// The round of a new checkpoint. A quarter of it goes to the earlier one that has played least, because the errors
    /// of the small first rounds are in every later rating. After a change of search, all share it evenly.
    pub(crate) fn round(&self, generation: u32, pairs: u64, inherited: &[NamedResult]) -> Vec<Pairing> {
        let pairs_of = |rated: &u32| -> u64 {
            let own = self.matches.iter().filter(|played| played.generation == *rated && played.search == self.search);
            own.map(|played| played.pairs.total()).sum()
        };
        let rated = self.generations();
        let shares = match rated.iter().copied().min_by_key(pairs_of) {
            Some(least) if rated.iter().any(|it| pairs_of(it) > 0) => {
                vec![(generation, pairs - pairs / 4), (least, pairs / 4)]
            }
            _ => rated.iter().chain([&generation]).map(|&each| (each, pairs / (rated.len() as u64 + 1))).collect(),
        };
        let mut round = Vec::new();
        for (generation, pairs) in shares {
            let opponents = self.opponents(generation, inherited);
            let pairs = (pairs / opponents.len() as u64).max(1);
            round.extend(opponents.into_iter().map(|opponent| Pairing { generation, opponent, pairs }));
        }
        round
    }

    /// Enters the round that was played after this many self-play evaluations, and returns its matches.
    pub(crate) fn enter(&mut self, evaluations: u64, round: &[(Pairing, MatchResult)]) -> &[RatingMatch] {
        let mut cost = 0;
        for &(Pairing { generation, opponent, .. }, ref result) in round {
            let work_per_evaluation = if opponent == ANCHOR { NODES_PER_EVALUATION } else { 1 };
            cost += result.work[0] + result.work[1] / work_per_evaluation;
            self.matches.push(RatingMatch {
                generation,
                opponent,
                pairs: result.distinct_pairs,
                search: self.search.clone(),
            });
        }
        let pairs: u64 = round.iter().map(|(_, result)| result.pairs.total()).sum();
        self.spent += cost;
        self.pair_cost = (cost / pairs.max(1)).max(1);
        self.last_round = evaluations;
        &self.matches[self.matches.len() - round.len()..]
    }

    fn opponents(&self, generation: u32, inherited: &[NamedResult]) -> Vec<Opponent> {
        let mut earlier = if inherited.is_empty() { Vec::new() } else { vec![0] };
        earlier.extend(self.generations().into_iter().filter(|&rated| rated < generation));
        let rungs = ROUNDS_BACK.iter().filter_map(|&rounds| earlier.get(earlier.len().saturating_sub(rounds)));
        let mut opponents: Vec<_> = rungs.copied().map(Opponent::Generation).collect();
        opponents.dedup();
        let ratings = fit_ratings(&self.matches, inherited);
        let previous = opponents.first().and_then(|previous| ratings.get(&previous.name(&self.search)));
        if previous.is_none_or(|rating| rating.elo < REACH) {
            opponents.push(ANCHOR);
        }
        opponents
    }
}

#[cfg(test)]
mod tests {
    use damzero_arena::PairCounts;
    use damzero_env::{Random, seeded};
    use rand::RngExt;

    use super::*;

    /// About what a default run has after so many millions of evaluations, of which it makes 73 in three minutes.
    fn strength(millions: u32) -> f64 {
        900.0 - 850.0 / f64::from(millions).powf(0.3)
    }

    /// A game is two tosses, and a draw if they differ. The anchor takes 7% from any opponent, as the real one does.
    fn play(pairing: Pairing, random: &mut Random) -> MatchResult {
        let score = |elo: f64| 1.0 / (1.0 + 10f64.powf((elo - strength(pairing.generation)) / 400.0));
        let score = match pairing.opponent {
            Opponent::Generation(earlier) => score(strength(earlier)),
            _ => score(0.0).min(0.93),
        };
        let mut pairs = PairCounts::default();
        (0..pairing.pairs).for_each(|_| pairs.0[(0..4).filter(|_| random.random_bool(score)).count()] += 1);
        MatchResult { pairs, distinct_pairs: pairs, work: [5500 * pairing.pairs, 0], ..MatchResult::default() }
    }

    fn train(ledger: &mut Ledger, generations: RangeInclusive<u32>, mut play: impl FnMut(Pairing) -> MatchResult) {
        for generation in generations {
            let evaluations = u64::from(generation) * 1_000_000;
            let Some(pairs) = ledger.due_pairs(evaluations, &RatingConfig::default()) else { continue };
            let round = ledger.round(generation, pairs, &[]).into_iter();
            ledger.enter(evaluations, &round.map(|it| (it, play(it))).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_new_search_rates_the_ladder_again_without_the_old_games() {
        let (mut ledger, mut random) = (Ledger::default(), seeded(&[]));
        let lost = PairCounts([8, 1, 0, 0, 0]);
        let result = MatchResult { pairs: lost, distinct_pairs: lost, work: [5500 * 9, 0], ..MatchResult::default() };
        train(&mut ledger, 1..=200, |_| result.clone());
        let before = ledger.generations().len();
        ledger.take_up("new".into());
        train(&mut ledger, 201..=260, |pairing| play(pairing, &mut random));
        let rated = ledger.generations();
        assert!(before > 5 && rated.len() == before + 1);
        assert!(rated.into_iter().all(|it| (ledger.elo(it, &[]).unwrap().value.unwrap() - strength(it)).abs() < 200.0));
    }

    #[test]
    fn the_curve_has_the_true_gains_and_its_band_covers_the_truth() {
        let (mut errors, mut covered) = (Vec::new(), Vec::new());
        for seed in 0..200 {
            let (mut ledger, mut random) = (Ledger::default(), seeded(&[seed]));
            train(&mut ledger, 1..=73, |pairing| play(pairing, &mut random));
            assert!(ledger.spent <= 73_000_000 / 20);
            let rated = ledger.generations();
            let elo = |generation| ledger.elo(generation, &[]).unwrap();
            covered.extend(rated.iter().map(|&generation| elo(generation).contains(strength(generation))));
            let error = |generation| elo(generation).value.unwrap() - strength(generation);
            errors.push(error(*rated.last().unwrap()) - error(*rated.range(10..).next().unwrap()));
        }
        let bias = errors.iter().sum::<f64>() / 200.0;
        let spread = (errors.iter().map(|error| error * error).sum::<f64>() / 200.0).sqrt();
        let coverage = covered.iter().filter(|&&is_covered| is_covered).count() as f64 / covered.len() as f64;
        println!("the gain of about 190 Elo is off by {bias:.1} ± {spread:.1}, and the band covers {coverage:.3}");
        assert!(bias.abs() < 10.0 && spread < 35.0 && (0.9..0.98).contains(&coverage));
    }
}
