//! Tuning constants of play by SPSA: two players, nudged in opposite directions, play a pair, and the constants move
//! towards the winner.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use damzero_env::seeded;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::store::{Sample, Store};
use crate::{Adjudication, Entrant, GameCount, Match, MatchError, Openings, TournamentError};

/// The pairs that are played around one centre. It is fixed, so that threads change no result.
const ROUND_PAIRS: u64 = 16;
/// How far the two players stand from the centre, in logarithms.
const NUDGE: f64 = 0.3;
/// The share of a nudge that each game of lead moves the centre by at first, and the pairs over which that decays.
const GAIN: f64 = 0.05;
const DECAY_PAIRS: f64 = 500.0;

#[derive(Clone, Debug)]
pub struct Constant {
    start: f64,
    range: RangeInclusive<f64>,
    offset: f64,
}

impl Constant {
    /// It stays within `range`, which must not reach below zero. Steps are in proportion to its value plus `offset`, so
    /// an offset lets it leave zero and get there.
    pub fn new(start: f64, range: RangeInclusive<f64>, offset: f64) -> Self {
        Self { start, range, offset }
    }

    fn place(&self, value: f64) -> f64 {
        libm::log(value.clamp(*self.range.start(), *self.range.end()) + self.offset)
    }

    fn value(&self, place: f64) -> f64 {
        (libm::exp(place) - self.offset).clamp(*self.range.start(), *self.range.end())
    }
}

/// The terms on which constants are tuned, on the current rayon pool.
pub struct Tuning<'a> {
    pub constants: &'a [Constant],
    pub openings: &'a Openings,
    /// The games to play. They are rounded up to whole rounds of 32.
    pub games: u64,
    pub seed: u64,
    pub adjudication: &'a Adjudication,
    /// Keeps results, as for a [`Tournament`](crate::Tournament). The path of the constants follows from them, so the
    /// same terms resume after a kill, and more games go on from where fewer stopped.
    pub store: &'a Path,
    pub stop: &'a AtomicBool,
}

struct Trial {
    /// The first player's nudge for each constant.
    nudges: Vec<f64>,
    entrants: [Box<dyn Entrant>; 2],
    key: [String; 2],
    seed: u64,
}

impl Tuning<'_> {
    /// The tuned values: the mean centre of the later half of the rounds. `entrant` makes a player from values, and
    /// `watch` hears of the centre after each round. Stored games count as played.
    pub fn tune(
        &self,
        entrant: impl Fn(&[f64]) -> Box<dyn Entrant>,
        mut watch: impl FnMut(GameCount, &[f64]),
    ) -> Result<Vec<f64>, TournamentError> {
        let mut store = Store::open(Some(self.store), &[], self.openings, Some(self.adjudication), self.seed)
            .map_err(MatchError::File)?;
        let rounds = self.games.div_ceil(2 * ROUND_PAIRS).max(1);
        let mut centre: Vec<f64> = self.constants.iter().map(|constant| constant.place(constant.start)).collect();
        let mut mean = centre.clone();
        let first_kept = rounds / 2;
        for round in 0..rounds {
            let pairs = round * ROUND_PAIRS..(round + 1) * ROUND_PAIRS;
            let trials: Vec<_> = pairs.clone().map(|pair| self.trial(&centre, pair, &entrant)).collect();
            let gain = GAIN / (1.0 + pairs.start as f64 / DECAY_PAIRS).sqrt();
            for (trial, lead) in trials.iter().zip(self.leads(&trials, &mut store)?) {
                centre.iter_mut().zip(&trial.nudges).for_each(|(place, nudge)| *place += gain * lead * nudge);
            }
            for ((place, mean), constant) in centre.iter_mut().zip(&mut mean).zip(self.constants) {
                *place = constant.place(constant.value(*place));
                *mean += (*place - *mean) / (round.saturating_sub(first_kept) + 1) as f64;
            }
            let progress = GameCount { played: 2 * pairs.end, planned: 2 * ROUND_PAIRS * rounds };
            watch(progress, &self.values(centre.iter().copied()));
        }
        Ok(self.values(mean))
    }

    fn values(&self, places: impl IntoIterator<Item = f64>) -> Vec<f64> {
        self.constants.iter().zip(places).map(|(constant, place)| constant.value(place)).collect()
    }

    fn trial(&self, centre: &[f64], pair: u64, entrant: impl Fn(&[f64]) -> Box<dyn Entrant>) -> Trial {
        let mut random = seeded(&[self.seed, pair]);
        let nudges: Vec<f64> = centre.iter().map(|_| if random.random() { NUDGE } else { -NUDGE }).collect();
        let places = |sign: f64| centre.iter().zip(&nudges).map(move |(place, nudge)| place + sign * nudge);
        let entrants = [1.0, -1.0].map(|sign| entrant(&self.values(places(sign))));
        // Two pairs can draw the same nudges, so the key includes the pair's number.
        let key = entrants.each_ref().map(|entrant| format!("{},tuning={pair}", entrant.identity()));
        Trial { nudges, entrants, key, seed: random.next_u64() }
    }

    /// The first player's wins less its losses in each trial. Those that are not stored are played.
    fn leads(&self, trials: &[Trial], store: &mut Store) -> Result<Vec<f64>, TournamentError> {
        let missing: Vec<_> = trials.iter().filter(|trial| store.samples(&trial.key).is_empty()).collect();
        let played: Vec<_> = missing.par_iter().with_max_len(1).map(|trial| self.play(trial)).collect();
        for (trial, samples) in missing.into_iter().zip(played) {
            store.add(&trial.key, 0, samples?, true).map_err(MatchError::File)?;
        }
        let lead = |trial: &Trial| Some(store.samples(&trial.key).first()?.points.min(4) as f64 - 2.0);
        trials.iter().map(lead).collect::<Option<_>>().ok_or(TournamentError::Interrupted)
    }

    /// Its pair, unless it was stopped.
    fn play(&self, trial: &Trial) -> Result<Vec<Sample>, MatchError> {
        let [first, second] = &trial.entrants;
        let terms = Match { seed: trial.seed, ..Match::new(first.as_ref(), second.as_ref(), self.openings, 2) };
        let terms = Match { adjudication: Some(self.adjudication), stop: Some(self.stop), ..terms };
        let mut samples = Vec::new();
        terms.play_watched(|pair, _| samples.push(pair.into()))?;
        Ok(samples)
    }
}
