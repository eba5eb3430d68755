//! `--calibrate`: the games that put a bot's levels on the scale of `damzero rate`.

use std::ops::Range;

use damzero::{Error, Result};
use damzero_arena::{Baseline, EngineEntrant, Entrant, Match, Openings, PairCounts, rate_pool};
use damzero_play::BotPlayer;
use damzero_search::{Calibration, Level};
use damzero_train::ANCHOR_DEPTH;

use crate::cli::console::Gauge;
use crate::cli::signals::interrupt;

/// Once a level scores this against the anchor, games of the stronger ones against it would tell nothing.
const TELLING_SCORE: f64 = 0.95;
/// Weak levels do worse against the anchor than their games among themselves foretell. So a rating in this range
/// follows its games against the anchor, by up to so much, and those below it move along.
const TOWARDS_ANCHOR: (Range<f64>, f64) = (-600.0..0.0, 80.0);
/// Each level's games against the one below. Strong levels are slow, but draw more and so vary less.
const GAMES: [u64; Calibration::RUNGS] = [800, 800, 800, 800, 800, 800, 800, 800, 800, 600, 400, 320, 160];

/// Each level meets the one below it, and in three times as many games the anchor.
pub(super) fn measure(player: &BotPlayer) -> Result<Calibration> {
    let network = player.bot.network();
    let enter = |level| {
        let mut settings = player.settings;
        (settings.level, settings.variety) = (level, None);
        EngineEntrant::new("", "", network.clone(), settings, Level::limits())
    };
    let ladder: Vec<_> = Calibration::ladder().map(enter).collect();
    let anchor = Baseline::AlphaBeta(ANCHOR_DEPTH);
    let entrants: Vec<&dyn Entrant> = [&anchor as _].into_iter().chain(ladder.iter().map(|it| it as _)).collect();
    let openings = Openings::balanced(player.bot.rules());
    let play = |first: usize, second: usize, games| {
        // Pairings that shared a seed would share their luck, and it would add up along the ladder.
        let terms = Match::new(entrants[first], entrants[second], &openings, games);
        let result = Match { seed: (100 * first + second) as u64, stop: Some(interrupt()), ..terms }.play()?;
        let finished = Some((first, second, result.distinct_pairs)).filter(|_| !result.interrupted);
        finished.ok_or_else(|| Error::failed("interrupted, so nothing was written"))
    };
    let mut results = Vec::new();
    let mut against_anchor: Vec<PairCounts> = Vec::new();
    let mut progress = Gauge::new();
    for (rung, games) in GAMES.into_iter().enumerate() {
        let place = rung + 1;
        progress.update(rung as f64 / ladder.len() as f64, || format!("rating strength {place} of {}", ladder.len()));
        if rung > 0 {
            results.push(play(place, place - 1, games)?);
        }
        if against_anchor.last().is_none_or(|pairs| pairs.score() < TELLING_SCORE) {
            let result = play(place, 0, 3 * games)?;
            against_anchor.push(result.2);
            results.push(result);
        }
    }
    let pool = rate_pool(entrants.len(), &results, 0).map_err(Error::failed)?;
    let mut ratings: Vec<Option<f64>> = pool[1..].iter().map(|rating| rating.estimate().value).collect();
    let mut shift = 0.0;
    for (rating, pairs) in ratings.iter_mut().zip(against_anchor).rev() {
        if let Some(elo) = rating.filter(|elo| TOWARDS_ANCHOR.0.contains(elo)) {
            shift = (pairs.elo().value.unwrap_or(f64::MIN) - elo).clamp(-TOWARDS_ANCHOR.1, TOWARDS_ANCHOR.1);
        }
        *rating = rating.map(|elo| elo + shift);
    }
    Calibration::of_ratings(ratings).ok_or_else(|| {
        Error::BadInput("the bot lost every game to alphabeta:4, so it has no rating: train longer".into())
    })
}
