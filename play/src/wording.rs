//! Moves and results as people write them.

use damzero_env::{Game, Move, Outcome, Position, Rules};

/// The number of the move that is `ply` plies after `start`, and whether it is the second mover's.
pub fn move_number(rules: &Rules, start: &Position, ply: usize) -> (usize, bool) {
    let turn = ply + usize::from(start.turn() != rules.spec().first_move);
    (turn / 2 + 1, turn % 2 == 1)
}

pub fn line_names(rules: &Rules, start: &Position, moves: &[Move]) -> Vec<String> {
    let name = |position: &mut Position, &played: &Move| {
        let name = rules.customary_move(position, played);
        *position = position.after(played);
        Some(name)
    };
    moves.iter().scan(*start, name).collect()
}

pub fn verdict(game: &Game) -> Option<String> {
    let stuck = game.position().turn();
    let lack = if game.position().own().is_empty() { "pieces" } else { "move" };
    Some(match game.outcome()? {
        Outcome::Win(winner) if game.rules().is_won_by_crowning(game.position()) => {
            format!("{winner} wins: it has the first king.")
        }
        Outcome::Win(winner) => format!("{winner} wins: {stuck} has no {lack} left."),
        Outcome::Draw(reason) => format!("Drawn by {reason}."),
    })
}
