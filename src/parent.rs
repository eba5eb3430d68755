//! The bot that a run starts from.

use damzero_models::Bot;
use damzero_train::{Config, Run};

use crate::text::warn;
use crate::{Player, Result};

/// The player that `name` was `found` to be, unless the `child` began with it and it has since gone or trained on. Then
/// it is the child's own copy, so that the command that began a run always resumes it.
pub(crate) fn or_own_copy(
    name: &str,
    found: Result<Player>,
    child: Option<&Run>,
    warn: impl FnOnce(&str),
) -> Result<Player> {
    let Some(child) = child else { return found };
    let Some(own) = child.parent()? else { return found };
    let generation = name.rsplit_once('@').and_then(|(_, number)| number.parse::<u32>().ok());
    if generation.is_some_and(|generation| generation != own.origin().generation) {
        return found;
    }
    let change = match &found {
        Err(_) => "cannot be read",
        Ok(player) if has_trained_on(player, &own) => "has trained on",
        Ok(_) => return found,
    };
    warn(&format!("{name} {change}, so {} goes on with its own copy", child.path().display()));
    Player::of_bot(own, name, Vec::new())
}

/// Whether `player` is now another generation of the run that made `own`.
fn has_trained_on(player: &Player, own: &Bot) -> bool {
    let (Some(bot), Some(_)) = (player.stored_bot(), player.run()) else { return false };
    let (new, old) = (bot.origin(), own.origin());
    let is_same_run = (bot.rules(), new.seed, &new.parent) == (own.rules(), old.seed, &old.parent)
        && Config::from_recipe(&new.config).ok() == Config::from_recipe(&old.config).ok();
    is_same_run && new.generation != old.generation
}

/// The settings of a bot to start from. Only its run and that run's children, the `kin`, hold any starts that it had.
pub(crate) fn config_of<'a>(bot: &Bot, kin: impl IntoIterator<Item = &'a Run>) -> Result<Config> {
    let mut config = Config::from_recipe(&bot.origin().config)?;
    let starts = std::mem::take(&mut config.selfplay.starts);
    if starts.is_empty() {
        return Ok(config);
    }
    match kin.into_iter().map(|run| run.path().join(&starts)).find(|copy| copy.is_file()) {
        Some(copy) => config.selfplay.starts = copy.to_string_lossy().into_owned(),
        None => warn("the starting bot had selfplay.starts, but does not hold them: set that again, or name its run"),
    }
    Ok(config)
}
