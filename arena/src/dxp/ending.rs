//! The result that an engine declares in place of a move, as one with endgame databases does.

use std::sync::Arc;

use damzero_env::endgame::Tables;
use damzero_env::{Game, Rules};
use damzero_search::{Engine, EngineSettings, Evaluation, Limits, Request};

use super::Claim;
use crate::Ruling;
use crate::matches::has_draws;

/// No engine's databases hold more pieces.
const MOST_PIECES: usize = 8;

/// Gives the endgame tables of this many pieces.
pub type TableSource = fn(&Rules, usize) -> Option<Arc<Tables>>;

/// The ruling on a claim by the side to move, or `None` if it cannot know that. It gets no more than our own tables
/// allow, where they take only seconds to build. Beyond them it is believed.
pub(super) fn rule(claim: Claim, game: &Game, tables: TableSource) -> Option<Ruling> {
    let (turn, pieces) = (game.position().turn(), game.position().occupied().len());
    let claimed = match claim {
        Claim::Loss => return Some(Ruling { winner: Some(!turn), by_tables: false }),
        Claim::Draw if pieces <= MOST_PIECES && has_draws(game) => 0,
        Claim::Win if pieces <= MOST_PIECES => 1,
        _ => return None,
    };
    let tables = if pieces <= Tables::usual_pieces(game.rules()) { tables(game.rules(), pieces) } else { None };
    let known = tables.and_then(|tables| value(tables, game)).filter(|&known| known <= claimed);
    let winner = match known.unwrap_or(claimed) {
        0 => None,
        1.. => Some(turn),
        _ => Some(!turn),
    };
    Some(Ruling { winner, by_tables: known.is_some() })
}

/// 1, 0 or -1 for the side to move. The search adds the counts that draw a game, which the tables lack.
fn value(tables: Arc<Tables>, game: &Game) -> Option<i32> {
    let engine = Engine::new(|_: Request<'_>| Evaluation::default(), EngineSettings::default());
    let analysis = engine.with_endgames(Some(tables)).analyze(game, Limits::simulations(1));
    Some(analysis.lines.first()?.forecast?.value.round() as i32)
}
