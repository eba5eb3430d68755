//! What `analyze`, `play` and `serve` show of a game: its board, its moves and a bot's opinion of it.

mod diagram;
mod report;

use damzero::BotPlayer;
use damzero::env::{Game, Move, Outcome, Position, Rules, Side};
use damzero::search::Limits;

pub(crate) use self::diagram::diagram;
pub(crate) use self::report::{Chances, Report};

/// A person waits for one search at a time, so it can be far larger than a match's.
const SIMULATIONS: u64 = 20_000;
pub(crate) const SIMS_HELP: &str = "Simulations for each position [default: 20000]";

/// The limits of the player's options, or else of the flags, or else the default for a person who waits.
pub(crate) fn limits(player: &BotPlayer, flags: Option<Limits>) -> Limits {
    player.limits(flags.or(Some(Limits::simulations(SIMULATIONS))))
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
    let stuck: Side = game.position().turn();
    let lack = if game.position().own().is_empty() { "pieces" } else { "move" };
    Some(match game.outcome()? {
        Outcome::Win(winner) => format!("{winner} wins: {stuck} has no {lack} left."),
        Outcome::Draw(reason) => format!("Drawn by {reason}."),
    })
}
