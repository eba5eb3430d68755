//! The player that `selfplay.opponent` names.

use damzero_arena::{Baseline, EngineEntrant, Entrant};
use damzero_env::Rules;
use damzero_models::{Bot, Device};
use damzero_search::Limits;

use crate::{Config, TrainError};

/// Stands for the run's own earlier checkpoints.
pub(crate) const EARLIER: &str = "earlier";
/// Where a run keeps its copy of a bot.
pub const OPPONENT_FOLDER: &str = "opponent";

/// Loads the bot of a player's name, for these rules, with the player's options as its defaults.
pub type FindBot = fn(&str, &Rules) -> Result<Bot, String>;

fn baseline(name: &str) -> Option<Box<dyn Entrant>> {
    match name.strip_prefix("alphabeta:").map(str::parse) {
        Some(Ok(depth @ 1..=16)) => Some(Box::new(Baseline::AlphaBeta(depth))),
        _ if name == "random" => Some(Box::new(Baseline::Random)),
        _ => None,
    }
}

/// The bot that the config names, if it names one.
pub(crate) fn find(config: &Config, rules: &Rules, find_bot: FindBot) -> Result<Option<Bot>, TrainError> {
    let name = &config.selfplay.opponent;
    if name.is_empty() || name == EARLIER || baseline(name).is_some() {
        return Ok(None);
    }
    find_bot(name, rules).map(Some).map_err(|problem| TrainError::BadInput(format!("selfplay.opponent: {problem}")))
}

/// The place of a bot's copy in a run. It follows from the content, so a run records whom it met, and no path.
pub(crate) fn copy_name(bot: &Bot) -> String {
    format!("{OPPONENT_FOLDER}/{}.safetensors", &bot.id()[..16])
}

/// The opponent in a generation that has `earlier` before it. An earlier checkpoint gets self-play's simulations.
pub(crate) fn entrant(
    config: &Config,
    earlier: u32,
    bot: Option<&Bot>,
    device: &Device,
) -> Result<Option<Box<dyn Entrant>>, TrainError> {
    let Some(bot) = bot else { return Ok(baseline(&config.selfplay.opponent)) };
    let as_in_selfplay = Limits::simulations(config.selfplay.simulations_after(earlier).into());
    let limits = if config.selfplay.opponent == EARLIER { as_in_selfplay } else { bot.limits() };
    Ok(Some(Box::new(EngineEntrant::new("", "", bot.network_on(device)?, bot.settings(), limits))))
}
