//! The stage that plays a new checkpoint's rating games, when a round is due.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use damzero_arena::{Baseline, EngineEntrant, Entrant, Match, Openings};
use damzero_models::Bot;
use damzero_search::Limits;
use rand::Rng;
use rayon::prelude::*;

use super::context::Context;
use crate::rating::{ANCHOR, Pairing};
use crate::run::{Lessons, Source, StateHeader};
use crate::seeds::Stream;
use crate::{ANCHOR_DEPTH, Metrics, Opponent, TrainError};

/// Enters the round of `bot` in the header's ledger and in the metrics. The `previous` checkpoint may not be on disk yet.
pub(super) fn play_round_if_due(
    context: &Context,
    header: &mut StateHeader,
    [previous, bot]: [&Bot; 2],
    metrics: &mut Metrics,
    stop: &AtomicBool,
) -> Result<(), TrainError> {
    let (generation, work) = (header.generation, work(context, header));
    header.ratings.take_up(EngineEntrant::new("", "", (), bot.settings(), limits(context)).search_identity());
    let Some(pairs) = header.ratings.due_pairs(work, &context.config().rating) else { return Ok(()) };
    let started = Instant::now();
    let inherited = context.run.inherited_results();
    let round = header.ratings.round(generation, pairs, &inherited);
    let mut players = HashMap::<Opponent, Box<dyn Entrant>>::new();
    players.insert(ANCHOR, Box::new(Baseline::AlphaBeta(ANCHOR_DEPTH)));
    for player in round.iter().flat_map(|pairing| [Opponent::Generation(pairing.generation), pairing.opponent]) {
        let entrant = match player {
            Opponent::Generation(wanted) if !players.contains_key(&player) => match generation - wanted {
                0 => entrant_of(context, bot)?,
                1 => entrant_of(context, previous)?,
                _ => {
                    let Ok(stored) = context.run.checkpoint(wanted) else { continue };
                    entrant_of(context, &stored)?
                }
            },
            _ => continue,
        };
        players.insert(player, entrant);
    }
    let mut seeds = Stream::Rating { generation }.of(context.config().seed);
    let mut matches = Vec::new();
    // A checkpoint that the user deleted is no reason to stop training. As an opponent, the anchor takes its place.
    for pairing in round {
        let Some(first) = players.get(&Opponent::Generation(pairing.generation)) else { continue };
        let opponent = if players.contains_key(&pairing.opponent) { pairing.opponent } else { ANCHOR };
        matches.push((Pairing { opponent, ..pairing }, &**first, &*players[&opponent], seeds.next_u64()));
    }
    let openings = Openings::roughly_balanced(bot.rules());
    // The matches run at once, so that no core waits for the last game of each, and so that they share a GPU's batches.
    let results = matches.par_iter().map(|(pairing, first, second, seed)| {
        let terms =
            Match { seed: *seed, stop: Some(stop), ..Match::new(*first, *second, &openings, 2 * pairing.pairs) };
        Ok((*pairing, terms.play().map_err(|error| TrainError::Failed(format!("a rating match failed: {error}")))?))
    });
    metrics.rating_matches = header.ratings.enter(work, &results.collect::<Result<Vec<_>, TrainError>>()?).to_vec();
    metrics.elo = header.ratings.elo(generation, &inherited);
    metrics.rating_s = started.elapsed().as_secs_f32();
    Ok(())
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

fn limits(context: &Context) -> Limits {
    Limits::simulations(context.config().rating.simulations.into())
}

fn entrant_of(context: &Context, bot: &Bot) -> Result<Box<dyn Entrant>, TrainError> {
    Ok(Box::new(EngineEntrant::new("", bot.id(), bot.network_on(&context.device)?, bot.settings(), limits(context))))
}
