use std::time::Duration;

use damzero_env::input::check_range;
use damzero_env::seeded;
use damzero_search::{Calibration, Level, Limits};
use serde::Deserialize;
use serde_json::{Value, json};

use super::HAS_CLOCK;
use super::catalogue::{BotChoice, Catalogue};
use super::game::{Line, describe};
use crate::endgames::with_tables_under_way;
use crate::{BotPlayer, PlayError, PositionAnalysis, Result, casual};

const MAX_SIMULATIONS: u64 = 200_000;
const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_MEMORY_MB: u32 = 128;
const SHOWN_LINES: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewGame {
    variant: usize,
    seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MoveRequest {
    line: Line,
    bot: BotChoice,
    level: Option<i64>,
    /// It wins over `level`.
    elo: Option<i32>,
    seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnalysisRequest {
    line: Line,
    bot: BotChoice,
    simulations: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RatingsRequest {
    variant: usize,
    bot: BotChoice,
}

/// Null for a bot that is not calibrated.
pub(super) fn ratings(catalogue: &Catalogue, RatingsRequest { variant, bot }: RatingsRequest) -> Result<Value> {
    let describe = |all: &Calibration| json!({ "range": all.range().into_inner(), "levels": all.level_ratings() });
    Ok(catalogue.bot(variant, bot)?.bot.calibration().map_or(Value::Null, describe))
}

pub(super) fn new_game(catalogue: &Catalogue, NewGame { variant, seed }: NewGame) -> Result<Value> {
    Ok(describe(variant, &catalogue.rules(variant)?.new_game(&mut seeded(&[seed]))))
}

pub(super) fn choose(catalogue: &Catalogue, MoveRequest { line, bot, level, elo, seed }: MoveRequest) -> Result<Value> {
    let game = line.replay(catalogue)?;
    let player = catalogue.bot(line.variant, bot)?;
    let level =
        elo.map_or_else(|| player.bot.level(level.unwrap_or(casual::DEFAULT_LEVEL)), |elo| player.bot.level_at(elo))?;
    let player = at_level(player, level);
    let chosen = casual::reply(&player, &game, bounded(casual::limits(&player, None)), seed, &*catalogue.host);
    let chosen = chosen.ok_or_else(|| PlayError::bad_input("there is no legal move"))?;
    Ok(json!({ "move": game.rules().canonical_move(chosen) }))
}

pub(super) fn analyze(catalogue: &Catalogue, asked: AnalysisRequest) -> Result<PositionAnalysis> {
    let AnalysisRequest { line, bot, simulations } = asked;
    check_range("simulations", simulations, 0..=MAX_SIMULATIONS).map_err(PlayError::BadInput)?;
    let game = line.replay(catalogue)?;
    let player = at_level(catalogue.bot(line.variant, bot)?, Level::FULL);
    let player = with_tables_under_way(player, &game, &*catalogue.host);
    Ok(PositionAnalysis::new(&player, &game, bounded(Limits::simulations(simulations)), Some(SHOWN_LINES)))
}

fn at_level(mut player: BotPlayer, level: Level) -> BotPlayer {
    player.settings.level = level;
    player.settings.memory_mb = player.settings.memory_mb.min(MAX_MEMORY_MB);
    player
}

fn bounded(mut limits: Limits) -> Limits {
    limits.time = HAS_CLOCK.then(|| limits.time.map_or(MAX_TIME, |time| time.min(MAX_TIME)));
    limits
}
