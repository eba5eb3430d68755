//! A game as the page sends it, and as the page is shown it.

use damzero_env::{Game, Move, Outcome, Position, Rules, Square};
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalogue::Catalogue;
use crate::{PlayError, Result, move_number, verdict};

const MAX_PLIES: usize = 2000;
/// Only contrived set-ups have more, and no page could offer them.
const MAX_LEGAL_MOVES: usize = 500;
/// The capture routes that one position is given, shared among its moves.
const MAX_ROUTES: usize = 4000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub(super) variant: usize,
    start: String,
    moves: Vec<String>,
}

impl Line {
    pub fn replay(&self, catalogue: &Catalogue) -> Result<Game> {
        let rules = catalogue.rules(self.variant)?;
        check_length(self.moves.len())?;
        let mut game = Game::new(rules, rules.parse_fen(&self.start)?);
        check_width(rules, game.position())?;
        for text in &self.moves {
            game.play_text(text)?;
            check_width(rules, game.position())?;
        }
        Ok(game)
    }
}

/// Refuses a game that [`Line::replay`] would refuse.
pub(super) fn check(game: &Game) -> Result<()> {
    check_length(game.moves().len())?;
    let mut positions = game.history().map(|(position, _)| position).chain([game.position()]);
    positions.try_for_each(|position| check_width(game.rules(), position))
}

fn check_length(plies: usize) -> Result<()> {
    if plies <= MAX_PLIES { Ok(()) } else { Err(too_large(plies, "plies in a game", MAX_PLIES)) }
}

fn check_width(rules: &Rules, position: &Position) -> Result<()> {
    let count = rules.legal_moves(position).len();
    if count <= MAX_LEGAL_MOVES { Ok(()) } else { Err(too_large(count, "legal moves in a position", MAX_LEGAL_MOVES)) }
}

fn too_large(count: usize, what: &str, limit: usize) -> PlayError {
    PlayError::BadInput(format!("{count} {what} are more than the page's {limit}: use `damzero analyze`"))
}

/// The moves so far, and the last position with all that can be done in it.
pub(super) fn describe(variant: usize, game: &Game) -> Value {
    let rules = game.rules();
    let position = game.position();
    let describe_ply = |(ply, (before, played))| {
        let (number, is_reply) = move_number(rules, game.start(), ply);
        let mut described = describe_move(rules, before, (played, rules.customary_move(before, played)), 1);
        described["number"] = number.into();
        described["reply"] = is_reply.into();
        described
    };
    let plies: Vec<Value> = game.history().enumerate().map(describe_ply).collect();
    let named = rules.customary_moves(position);
    let routes = MAX_ROUTES / named.len().max(1);
    let legal: Vec<Value> = named.into_iter().map(|one| describe_move(rules, position, one, routes)).collect();
    let piece = |square| position.piece_at(square).map(|piece| json!({ "side": piece.side, "king": piece.king }));
    let pieces: Vec<Option<Value>> = rules.board().squares().map(piece).collect();
    json!({
        "variant": variant, "start": rules.fen(game.start()), "plies": plies, "fen": rules.fen(position),
        "turn": position.turn(), "pieces": pieces, "legal": legal, "verdict": verdict(game),
        "winner": game.outcome().and_then(Outcome::winner),
    })
}

fn describe_move(rules: &Rules, position: &Position, (played, text): (Move, String), routes: usize) -> Value {
    let index = |square: Square| rules.board().index(square);
    let routes = rules.routes(position, played).into_iter().take(routes);
    let routes: Vec<Vec<usize>> = routes.map(|route| route.into_iter().map(index).collect()).collect();
    json!({
        "move": rules.canonical_move(played), "text": text, "from": index(played.from()), "to": index(played.to()),
        "victims": played.victims().map(index).collect::<Vec<_>>(), "routes": routes,
    })
}
