//! The requests that play and analyse.

use std::time::Duration;

use damzero::env::input::check_range;
use damzero::env::seeded;
use damzero::search::{Level, Limits};
use damzero::{BotPlayer, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalogue::{BotChoice, Catalogue};
use super::game::{Line, describe};
use crate::cli::tables::with_usual_tables;
use crate::cli::view::{self, Report, fresh_seed, parse_level};

const MAX_SIMULATIONS: u64 = 200_000;
const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_MEMORY_MB: u32 = 128;
const SHOWN_LINES: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewGame {
    variant: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MoveRequest {
    line: Line,
    bot: BotChoice,
    level: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnalysisRequest {
    line: Line,
    bot: BotChoice,
    simulations: u64,
}

pub(super) fn new_game(catalogue: &Catalogue, NewGame { variant }: NewGame) -> Result<Value> {
    Ok(describe(variant, &catalogue.rules(variant)?.new_game(&mut seeded(&[fresh_seed()]))))
}

pub(super) fn show(catalogue: &Catalogue, line: Line) -> Result<Value> {
    Ok(describe(line.variant, &line.replay(catalogue)?))
}

pub(super) fn choose(catalogue: &Catalogue, MoveRequest { line, bot, level }: MoveRequest) -> Result<Value> {
    let level = parse_level(&level.to_string()).map_err(Error::BadInput)?;
    let (game, player) = (line.replay(catalogue)?, at_level(catalogue.bot(line.variant, bot)?, level));
    let chosen = view::reply(&player, &game, bounded(view::limits(&player, None)), fresh_seed());
    let chosen = chosen.ok_or_else(|| Error::bad_input("there is no legal move"))?;
    Ok(json!({ "move": game.rules().canonical_move(chosen) }))
}

pub(super) fn analyze(catalogue: &Catalogue, asked: AnalysisRequest) -> Result<Report> {
    let AnalysisRequest { line, bot, simulations } = asked;
    check_range("simulations", simulations, 1..=MAX_SIMULATIONS).map_err(Error::BadInput)?;
    let (game, player) = (line.replay(catalogue)?, at_level(catalogue.bot(line.variant, bot)?, Level::FULL));
    Ok(Report::new(&with_usual_tables(player, &game), &game, bounded(Limits::simulations(simulations)), SHOWN_LINES))
}

fn at_level(mut player: BotPlayer, level: Level) -> BotPlayer {
    player.settings.level = level;
    player.settings.memory_mb = player.settings.memory_mb.min(MAX_MEMORY_MB);
    player
}

fn bounded(mut limits: Limits) -> Limits {
    limits.time = Some(limits.time.map_or(MAX_TIME, |time| time.min(MAX_TIME)));
    limits
}
