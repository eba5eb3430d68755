//! The bot that a run starts from.

use damzero_models::Bot;
use damzero_train::{Config, OPPONENT_FOLDER, Run, has_trained_on};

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
        Ok(player) if player.run().and(player.stored_bot()).is_some_and(|bot| has_trained_on(bot, &own)) => {
            "has trained on"
        }
        Ok(_) => return found,
    };
    warn(&format!("{name} {change}, so {} goes on with its own copy", child.path().display()));
    Player::of_bot(own, name, Vec::new())
}

/// The settings of a bot to start from. Only its run and that run's children, the `kin`, hold any starts or opponent
/// that it had.
pub(crate) fn config_of<'a>(bot: &Bot, kin: impl IntoIterator<Item = &'a Run>) -> Result<Config> {
    let mut config = Config::from_recipe(&bot.origin().config)?;
    let kin: Vec<&Run> = kin.into_iter().collect();
    let find_copy = |key: &str, name: &str| {
        let copy = kin.iter().map(|run| run.path().join(name)).find(|copy| copy.is_file());
        if copy.is_none() {
            warn(&format!("the starting bot had selfplay.{key}, but holds no copy: set that again, or name its run"));
        }
        copy.unwrap_or_default().to_string_lossy().into_owned()
    };
    if !config.selfplay.starts.is_empty() {
        config.selfplay.starts = find_copy("starts", &config.selfplay.starts);
    }
    if config.selfplay.opponent.starts_with(OPPONENT_FOLDER) {
        config.selfplay.opponent = find_copy("opponent", &config.selfplay.opponent);
    }
    Ok(config)
}
