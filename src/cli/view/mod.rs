//! What `analyze`, `play` and `serve` show of a game: its board, its moves and a bot's opinion of it.

mod diagram;
mod report;

use std::hash::{BuildHasher, RandomState};

use damzero::BotPlayer;
use damzero::env::{Game, Move, Outcome, Position, Rules, input};
use damzero::search::{Level, Limits};

pub(crate) use self::diagram::diagram;
pub(crate) use self::report::{Chances, Report};
use super::tables::with_usual_tables;

/// A person waits for one search at a time, so it can be far larger than a match's.
const SIMULATIONS: u64 = 20_000;
pub(crate) const SIMS_HELP: &str = "Simulations for each position [default: 20000]";
/// Enough that a person does not meet the same opening every time.
const VARIETY: f32 = 0.2;

/// The limits of the player's options, or else of the flags, or else the default for a person who waits.
pub(crate) fn limits(player: &BotPlayer, flags: Option<Limits>) -> Limits {
    player.limits(flags.or(Some(Limits::simulations(SIMULATIONS))))
}

/// The level for someone who has named no bot, and just wants a game.
pub(crate) fn casual_level() -> Level {
    Level::new(5).unwrap_or(Level::FULL)
}

pub(crate) fn parse_level(text: &str) -> Result<Level, String> {
    let problem = || format!("{} is not a level: use 1 (beginner) to 10 (full strength)", input::excerpt(text));
    text.parse().ok().and_then(Level::new).ok_or_else(problem)
}

/// A different number each time.
pub(crate) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(())
}

/// The bot's move against a person, if there is a legal move.
pub(crate) fn reply(player: &BotPlayer, game: &Game, limits: Limits, seed: u64) -> Option<Move> {
    let mut player = with_usual_tables(player.clone(), game);
    player.settings.variety = player.settings.variety.max(VARIETY);
    let mut engine = player.engine();
    engine.new_game(seed);
    engine.choose(game, limits)
}

/// The number of the move that is `ply` plies after `start`, and whether it is the second mover's.
pub(crate) fn move_number(rules: &Rules, start: &Position, ply: usize) -> (usize, bool) {
    let turn = ply + usize::from(start.turn() != rules.spec().first_move);
    (turn / 2 + 1, turn % 2 == 1)
}

/// The customary names of moves that follow one another from `start`.
pub(crate) fn line_names(rules: &Rules, start: &Position, moves: &[Move]) -> Vec<String> {
    let name = |position: &mut Position, &played: &Move| {
        let name = rules.customary_move(position, played);
        *position = position.after(played);
        Some(name)
    };
    moves.iter().scan(*start, name).collect()
}

/// How the game ended, in a sentence, if it has.
pub(crate) fn verdict(game: &Game) -> Option<String> {
    let stuck = game.position().turn();
    let lack = if game.position().own().is_empty() { "pieces" } else { "move" };
    Some(match game.outcome()? {
        Outcome::Win(winner) => format!("{winner} wins: {stuck} has no {lack} left."),
        Outcome::Draw(reason) => format!("Drawn by {reason}."),
    })
}
