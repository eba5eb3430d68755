//! The stage that plays a new checkpoint's rating games, when a round is due.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use damzero_arena::{
    EngineEntrant, Entrant, Estimate, Match, MatchResult, Openings, Pair, PlayedGame, RandomEntrant, YardstickEntrant,
};
use damzero_models::Bot;
use damzero_search::Limits;
use rand::Rng;
use rayon::prelude::*;

use super::recipe::Recipe;
use crate::rating::Ledger;
use crate::seeds::Stream;
use crate::tasks::record;
use crate::{Opponent, RatingMatch, TrainError};

/// How a checkpoint did. It is empty if no round was due.
#[derive(Default)]
pub(super) struct Standing {
    pub(super) matches: Vec<RatingMatch>,
    pub(super) elo: Option<Estimate>,
    pub(super) seconds: f32,
}

/// One match of a round.
struct Pairing {
    opponent: Opponent,
    entrant: Box<dyn Entrant>,
    seed: u64,
    games: u64,
}

/// Plays a round with `bot` and enters it in the ledger, if one is due after this many self-play evaluations.
pub(super) fn rate(
    recipe: &Recipe,
    ledger: &mut Ledger,
    bot: &Bot,
    evaluations: u64,
    stop: &AtomicBool,
) -> Result<Standing, TrainError> {
    let started = Instant::now();
    let Some(due) = ledger.due_round(evaluations, &recipe.config().rating) else { return Ok(Standing::default()) };
    let generation = bot.origin().generation;
    let mut seeds = Stream::Rating { generation }.of(recipe.config().seed);
    let mut pairings = Vec::new();
    for (opponent, games) in due {
        let seed = seeds.next_u64();
        let entrant: Box<dyn Entrant> = match opponent {
            Opponent::Random => Box::new(RandomEntrant),
            Opponent::AlphaBeta(depth) => Box::new(YardstickEntrant(depth)),
            // A checkpoint that the user deleted is no reason to stop training.
            Opponent::Generation(earlier) => match recipe.run.checkpoint(earlier) {
                Ok(bot) => entrant_of(recipe, &bot)?,
                Err(_) => continue,
            },
        };
        pairings.push(Pairing { opponent, entrant, seed, games });
    }
    let openings = Openings::roughly_balanced(bot.rules());
    let round = play_round(entrant_of(recipe, bot)?.as_ref(), &pairings, &openings, stop)?;
    ledger.enter(generation, evaluations, &round);
    let seconds = started.elapsed().as_secs_f32();
    Ok(Standing { matches: ledger.matches_of(generation), elo: ledger.elo(generation), seconds })
}

fn entrant_of(recipe: &Recipe, bot: &Bot) -> Result<Box<dyn Entrant>, TrainError> {
    let limits = Limits::simulations(recipe.config().rating.simulations.into());
    Ok(Box::new(EngineEntrant::new("", bot.id(), bot.network_on(&recipe.device)?, bot.settings(), limits)))
}

/// The matches run at once, so that no core waits for the last game of each, and so that they share a GPU's batches.
fn play_round(
    first: &dyn Entrant,
    pairings: &[Pairing],
    openings: &Openings,
    stop: &AtomicBool,
) -> Result<Vec<(Opponent, MatchResult)>, TrainError> {
    let thinking = |game: &PlayedGame| game.choices().map(|(_, thought)| thought.time).sum::<Duration>();
    let play = |pairing: &Pairing| {
        let mut times = Vec::new();
        let watch = |pair: &Pair, _: &MatchResult| {
            times.extend(pair.games.iter().map(thinking));
            Ok(())
        };
        let terms = Match::new(first, pairing.entrant.as_ref(), openings).games(pairing.games).seed(pairing.seed);
        (terms.stop_on(stop).play_watched(watch).map(|result| (pairing.opponent, result)), times)
    };
    let results = record::spread(|| {
        let (results, times): (Vec<_>, Vec<_>) = pairings.par_iter().map(play).unzip();
        (results, times.concat())
    });
    let round = results.into_iter().collect::<Result<_, _>>();
    round.map_err(|error| TrainError::Failed(format!("a rating match failed: {error}")))
}
