//! A player with its options, as one bot file.

use damzero_env::Rules;
use damzero_models::Bot;
use damzero_search::{Calibration, EngineSettings, Limits};

use crate::{Error, Player, Result};

pub const BOT_FILE: &str = "a bot file stores only sims=, level=, elo=, variety= and tree.KEY=";

pub fn fits_bot_file(key: &str) -> bool {
    ["sims", "level", "elo", "variety"].contains(&key) || key.starts_with("tree.")
}

/// The same network with other draw counts or defaults, or with a new calibration.
pub fn changed(bot: &Bot, rules: &Rules, defaults: (Limits, EngineSettings), new: Option<Calibration>) -> Result<Bot> {
    let rules = if bot.rules().is_same_game(rules) { bot.rules() } else { rules };
    let (limits, settings) = defaults;
    if (rules, limits, settings, &new) == (bot.rules(), bot.limits(), bot.settings(), &None) {
        return Ok(bot.clone());
    }
    let simulations = limits.simulations.or(bot.limits().simulations).unwrap_or(1);
    let changed = bot.changed(rules, (simulations, settings), new.or(bot.calibration().cloned()));
    changed.map_err(|error| Error::BadInput(format!("the exported bot {error}")))
}

/// The bot that plays as the player of this name does.
pub fn find_bot(name: &str, rules: &Rules) -> Result<Bot, String> {
    let freeze = || {
        let player = Player::parse(name)?;
        let source = player.bot(rules)?;
        if let Some((key, value)) = player.options().find(|(key, _)| !fits_bot_file(key)) {
            return Err(Error::BadInput(format!("{key}={value} would be lost, as {BOT_FILE}: leave it out")));
        }
        changed(&source.bot, rules, (source.limits(None), source.settings), None)
    };
    freeze().map_err(|error| error.to_string())
}
