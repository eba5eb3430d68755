//! The stage that plays a new checkpoint's rating games, when a round is due.

use std::sync::atomic::AtomicBool;

use damzero_arena::{EngineEntrant, Entrant, Match, Openings, RandomEntrant, YardstickEntrant};
use damzero_models::Bot;
use damzero_search::Limits;
use rand::Rng;
use rayon::prelude::*;

use super::context::Context;
use crate::run::{Lessons, Source, StateHeader};
use crate::seeds::Stream;
use crate::{Opponent, TrainError};

/// Enters the round of `bot` in the header's ledger, and returns whether there was one.
pub(super) fn play_round_if_due(
    context: &Context,
    header: &mut StateHeader,
    bot: &Bot,
    stop: &AtomicBool,
) -> Result<bool, TrainError> {
    let (generation, work) = (header.generation, work(context, header));
    let Some(due) = header.ratings.due_round(work, &context.config().rating) else { return Ok(false) };
    let mut seeds = Stream::Rating { generation }.of(context.config().seed);
    let mut pairings = Vec::new();
    for (opponent, games) in due {
        let seed = seeds.next_u64();
        let entrant: Box<dyn Entrant> = match opponent {
            Opponent::Random => Box::new(RandomEntrant),
            Opponent::AlphaBeta(depth) => Box::new(YardstickEntrant(depth)),
            // A checkpoint that the user deleted is no reason to stop training.
            Opponent::Generation(earlier) => match context.run.checkpoint(earlier) {
                Ok(bot) => entrant_of(context, &bot)?,
                Err(_) => continue,
            },
        };
        pairings.push((opponent, entrant, seed, games));
    }
    let (first, openings) = (entrant_of(context, bot)?, Openings::roughly_balanced(bot.rules()));
    // The matches run at once, so that no core waits for the last game of each, and so that they share a GPU's batches.
    let results = pairings.par_iter().map(|(opponent, second, seed, games)| {
        let result = Match::new(&*first, &**second, &openings).games(*games).seed(*seed).stop_on(stop).play();
        Ok((*opponent, result.map_err(|error| TrainError::Failed(format!("a rating match failed: {error}")))?))
    });
    header.ratings.enter(generation, work, &results.collect::<Result<Vec<_>, TrainError>>()?);
    Ok(true)
}

/// What the rating games are a share of. A row of data costs the learner about as much as an evaluation does.
fn work(context: &Context, header: &StateHeader) -> u64 {
    let Some(Lessons { generations, source: Source::Data { rows, .. } }) = context.run.lessons() else {
        return header.totals.evaluations;
    };
    let lessons_done = f64::from(header.generation.min(*generations));
    let epochs = f64::from(context.config().learner.epochs) * lessons_done / f64::from(*generations);
    header.totals.evaluations + (epochs * *rows as f64) as u64
}

fn entrant_of(context: &Context, bot: &Bot) -> Result<Box<dyn Entrant>, TrainError> {
    let limits = Limits::simulations(context.config().rating.simulations.into());
    Ok(Box::new(EngineEntrant::new("", bot.id(), bot.network_on(&context.device)?, bot.settings(), limits)))
}
