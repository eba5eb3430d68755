//! How a bot plays a person, who has no clock.

use std::hash::{BuildHasher, RandomState};

use damzero_env::{Game, Move, input};
use damzero_search::Limits;

use crate::endgames::with_tables_under_way;
use crate::{BotPlayer, Host, PlayError, Result};

/// A person waits for one search at a time, so it can be far larger than a match's.
const SIMULATIONS: u64 = 20_000;
/// The level for someone who has named no bot, and just wants a game.
pub const DEFAULT_LEVEL: i64 = 5;

/// The limits of the player's options, or else of the flags, or else the default for a person who waits.
pub fn limits(player: &BotPlayer, flags: Option<Limits>) -> Limits {
    player.limits(flags.or(Some(Limits::simulations(SIMULATIONS))))
}

pub fn parse_level(text: &str) -> Result<i64> {
    let problem = || format!("{} is not a level: use 1 (beginner) to 10 (full strength)", input::excerpt(text));
    text.parse().ok().filter(|number| (1..=10).contains(number)).ok_or_else(|| PlayError::BadInput(problem()))
}

/// A different number each time.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(())
}

/// The bot's move against a person, if there is a legal move.
pub fn reply(player: &BotPlayer, game: &Game, limits: Limits, seed: u64, host: &dyn Host) -> Option<Move> {
    let mut engine = with_tables_under_way(player.clone(), game, host).varied().engine();
    engine.new_game(seed);
    engine.choose(game, limits)
}
