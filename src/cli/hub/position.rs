//! The `pos` command: which numbering the client uses, and which game it goes on with.

use damzero::arena::hub::{Dialect, HubError, Line};
use damzero::env::{Game, Rules};

/// Only contrived set-ups have more moves to try.
const MAX_TRIED: usize = 128;

/// Reads a game in the `expected` dialect, or in the rule set's other one if only that makes sense of the line.
pub(super) fn read_in_any_dialect(rules: &Rules, line: &Line, expected: Dialect) -> Result<(Game, Dialect), HubError> {
    let other = if expected == Dialect::Standard { Dialect::customary(rules) } else { Dialect::Standard };
    let read = |dialect: Dialect| dialect.parse_game(rules, line).map(|game| (game, dialect));
    // Black moving first shows a client that does not turn the English board.
    if expected == Dialect::Turned && line.get("pos") == Some(&Dialect::Standard.position_text(rules, &rules.start())) {
        return read(Dialect::Standard).or_else(|_| read(expected));
    }
    read(expected).or_else(|error| read(other).map_err(|_| error))
}

/// `sent` with its earlier moves, if it is `previous` or up to two plies later.
///
/// Many clients send only the position, or only the latest king moves. With the whole game the search keeps its graph
/// and sees repetitions.
pub(super) fn with_history(previous: Option<Game>, sent: Game) -> Game {
    let mut previous = previous.filter(|previous| previous.rules() == sent.rules());
    if previous.as_mut().is_some_and(|game| play_on_to(game, &sent, 2)) { previous.unwrap_or(sent) } else { sent }
}

fn play_on_to(game: &mut Game, sent: &Game, plies: usize) -> bool {
    if game.position() == sent.position() && game.moves().ends_with(sent.moves()) {
        return true;
    }
    let length = game.moves().len();
    plies > 0
        && game.legal_moves().into_iter().take(MAX_TRIED).any(|tried| {
            game.truncate(length);
            game.play(tried);
            play_on_to(game, sent, plies - 1)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(fen: &str, moves: &str) -> Game {
        let rules = Rules::named("international").unwrap();
        let mut game = Game::new(&rules, rules.parse_fen(fen).unwrap());
        moves.split_whitespace().for_each(|text| _ = game.play_text(text).unwrap());
        game
    }

    #[test]
    fn bare_positions_add_up_to_a_game_with_its_repetition() {
        let whole = game("W:WK46,K47,K48,K49:BK1,K2", &"47-41 1-6 41-47 6-1 ".repeat(2));
        let mut known = None;
        for plies in (0..=8).step_by(2) {
            let mut part = whole.clone();
            part.truncate(plies);
            known = Some(with_history(known, Game::new(whole.rules(), *part.position())));
        }
        assert!(whole.draw().is_some());
        assert_eq!(known, Some(whole));
    }

    #[test]
    fn another_game_or_a_move_taken_back_starts_afresh() {
        let start = "W:W31-50:B1-20";
        for sent in [game(start, ""), game(start, "32-28"), game(start, "31-26 17-21"), game("W:W31:B20", "")] {
            assert_eq!(with_history(Some(game(start, "32-28 17-21")), sent.clone()), sent);
        }
    }
}
