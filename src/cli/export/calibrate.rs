//! `--calibrate`: the games that put a bot's levels on the scale of `damzero rate`.

use damzero::{Error, Result};
use damzero_arena::{EngineEntrant, Entrant, Match, Openings, YardstickEntrant, rate_pool};
use damzero_play::BotPlayer;
use damzero_search::{Calibration, Level};
use damzero_train::ANCHOR_DEPTH;

use crate::cli::console::Gauge;
use crate::cli::signals::interrupt;

/// The second baseline steadies the weak levels, which lose nearly every game to the anchor. The two do not meet: the
/// deeper one beats its twin by more than their games against a network foretell, which would lower every rating.
const BASELINES: [YardstickEntrant; 2] = [YardstickEntrant(ANCHOR_DEPTH), YardstickEntrant(2)];
/// A level meets a baseline in so many games, and in more only if its score is within this of a half.
const TRIAL: (u64, f64) = (20, 0.45);
const MOST_GAMES: u64 = 1000;

/// The games of a level's pairings. Strong levels are slow, but draw more and so vary less.
fn games(level: Level) -> u64 {
    match level.number() {
        ..=4 => MOST_GAMES,
        5 => 600,
        6 => 400,
        _ => 200,
    }
}

/// Each level meets the two below it, and the baselines that are near enough to tell anything.
pub(super) fn measure(player: &BotPlayer) -> Result<Calibration> {
    let network = player.bot.network();
    let enter = |level| {
        let mut settings = player.settings;
        (settings.level, settings.variety) = (level, 0.0);
        EngineEntrant::new("", "", network.clone(), settings, Level::limits())
    };
    let ladder: Vec<_> = Calibration::ladder().map(enter).collect();
    let entrants: Vec<&dyn Entrant> =
        BASELINES.iter().map(|it| it as _).chain(ladder.iter().map(|it| it as _)).collect();
    let openings = Openings::balanced(player.bot.rules());
    let play = |first: usize, second: usize, games| {
        // Pairings that shared a seed would share their luck, and it would add up along the ladder.
        let terms = Match::new(entrants[first], entrants[second], &openings).seed((100 * first + second) as u64);
        let result = terms.games(games).stop_on(interrupt()).play()?;
        let finished = Some((first, second, result.distinct_pairs)).filter(|_| !result.interrupted);
        finished.ok_or_else(|| Error::failed("interrupted, so nothing was written"))
    };
    let mut results = Vec::new();
    let mut progress = Gauge::new();
    for (rung, level) in Calibration::ladder().enumerate() {
        progress.update(rung as f64 / ladder.len() as f64, || format!("rating level {} of {}", rung + 1, ladder.len()));
        let place = BASELINES.len() + rung;
        for below in place - rung.min(2)..place {
            results.push(play(place, below, games(level))?);
        }
        for baseline in 0..BASELINES.len() {
            let trial = play(place, baseline, TRIAL.0)?;
            let is_near = (trial.2.score() - 0.5).abs() < TRIAL.1;
            results.push(if is_near { play(place, baseline, games(level))? } else { trial });
        }
    }
    let ratings = rate_pool(entrants.len(), &results, 0).map_err(Error::failed)?;
    Calibration::of_ratings(ratings[BASELINES.len()..].iter().map(|rating| rating.estimate().value)).ok_or_else(|| {
        Error::BadInput("the bot lost every game to the baselines, so it has no rating: train longer".into())
    })
}
