//! The `pos` command: which numbering the client uses, and which game it goes on with.

use damzero_arena::Fault;
use damzero_arena::hub::{Dialect, Line};
use damzero_env::{Game, Move, Position, Rules};

use super::search::Mode;

/// Only contrived set-ups have more moves to try.
const MAX_TRIED: usize = 128;
/// A client seldom ponders more than once between two moves.
const MAX_TURNS: usize = 4;

/// Reads a game in the `expected` dialect, or in the rule set's other one if only that makes sense of the line.
pub(super) fn read_in_any_dialect(rules: &Rules, line: &Line, expected: Dialect) -> Result<(Game, Dialect), Fault> {
    let other = if expected == Dialect::Standard { Dialect::customary(rules) } else { Dialect::Standard };
    let read = |dialect: Dialect| dialect.parse_game(rules, line).map(|game| (game, dialect));
    // Black moving first shows a client that does not turn the English board.
    if expected == Dialect::Turned && line.get("pos") == Some(&Dialect::Standard.position_text(rules, &rules.start())) {
        return read(Dialect::Standard).or_else(|_| read(expected));
    }
    read(expected).or_else(|error| read(other).map_err(|_| error))
}

/// Follows a game through clients that send only its position, or only its latest king moves. With the whole game, the
/// search keeps its graph and sees repetitions.
#[derive(Default)]
pub(super) struct History {
    /// The games of the last searches in play with the moves that the engine chose, newest first.
    turns: Vec<(Game, Move)>,
    /// Whether the client has sent moves in this game. It then leaves out none that could be repeated.
    client_sends_moves: bool,
}

impl History {
    pub(super) fn remember(&mut self, game: Game, chosen: Option<Move>, mode: Mode) {
        // The reply that was pondered on may never be played, and the game then goes on from the turn before.
        self.turns.truncate(if mode == Mode::Ponder { MAX_TURNS - 1 } else { 0 });
        if let Some(chosen) = chosen.filter(|_| mode != Mode::Analyze) {
            self.turns.insert(0, (game, chosen));
        }
    }

    pub(super) fn note_sent(&mut self, sent: &Game) {
        self.client_sends_moves |= !sent.moves().is_empty();
    }

    /// `sent` with its earlier moves, if it is the last turn again, or follows from the engine's own move and one reply.
    pub(super) fn complete(&self, sent: &Game) -> Game {
        let follow = |(mut game, chosen): (Game, Move)| {
            let is_found = play_on_to(&mut game, sent, 0) || {
                game.play(chosen);
                play_on_to(&mut game, sent, 1)
            };
            (is_found && !self.contradicts(&game, sent)).then_some(game)
        };
        let turns = self.turns.iter().filter(|(game, _)| game.rules() == sent.rules());
        turns.cloned().find_map(follow).unwrap_or_else(|| sent.clone())
    }

    /// A client that sends moves starts after a capture or a move by a man, so no king move can come just before them.
    fn contradicts(&self, whole: &Game, sent: &Game) -> bool {
        let guessed = whole.history().take(whole.moves().len() - sent.moves().len());
        let is_reversible =
            |(before, played): (&Position, Move)| !played.is_capture() && before.kings().contains(played.from());
        self.client_sends_moves && guessed.last().is_some_and(is_reversible)
    }
}

fn play_on_to(game: &mut Game, sent: &Game, plies: usize) -> bool {
    // A position in Hub does not tell the steps that a king has made, so only the pieces can be compared.
    let shown = |game: &Game| (game.position().turn(), game.position().planes());
    if shown(game) == shown(sent) && game.moves().ends_with(sent.moves()) {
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
        let mut history = History::default();
        let mut known = whole.clone();
        for plies in (0..=8).step_by(2) {
            let mut part = whole.clone();
            part.truncate(plies);
            known = history.complete(&Game::new(whole.rules(), *part.position()));
            history.remember(known.clone(), whole.moves().get(plies).copied(), Mode::Think);
        }
        assert!(whole.draw().is_some());
        assert_eq!(known, whole);
    }

    /// The history after the engine has made the last of these moves.
    fn after(fen: &str, moves: &str) -> History {
        let mut history = History::default();
        let mut played = game(fen, moves);
        let chosen = played.moves().last().copied();
        played.truncate(played.moves().len() - 1);
        history.remember(played, chosen, Mode::Think);
        history
    }

    #[test]
    fn a_step_back_is_not_taken_for_more_king_moves() {
        let fen = "W:WK46,K47,31:BK1,K2";
        let start = game(fen, "");
        assert_eq!(after(fen, "47-41 1-6 41-37").complete(&start), start);
        // Here the engine's own move does lead back, but this client would have sent those moves.
        let mut history = after(fen, "47-41 1-6 41-47");
        history.note_sent(&game(fen, "47-41 1-6"));
        assert_eq!(history.complete(&start), start);
        history = after(fen, "47-41 1-6 31-26");
        history.note_sent(&game(fen, "47-41 1-6"));
        assert_eq!(history.complete(&game("B:WK46,K41,26:BK6,K2", "6-1")), game(fen, "47-41 1-6 31-26 6-1"));
    }

    #[test]
    fn a_game_goes_on_whether_or_not_the_pondered_reply_is_played() {
        let fen = "W:WK46,K47,31:BK1,K2";
        let mut history = after(fen, "47-41");
        let pondered = game(fen, "47-41 1-6");
        let chosen = game(fen, "47-41 1-6 41-37").moves().last().copied();
        history.remember(pondered, chosen, Mode::Ponder);
        for whole in [game(fen, "47-41 2-8"), game(fen, "47-41 1-6 41-37 6-1")] {
            assert_eq!(history.complete(&Game::new(whole.rules(), *whole.position())), whole);
        }
    }

    #[test]
    fn another_game_or_a_move_taken_back_starts_afresh() {
        let start = "W:W31-50:B1-20";
        for sent in [game(start, ""), game(start, "32-28"), game(start, "31-26 17-21"), game("W:W31:B20", "")] {
            assert_eq!(after(start, "32-28 17-21 31-27").complete(&sent), sent);
        }
    }
}
