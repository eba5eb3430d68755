//! The endgame tables that a bot has in `play`, `serve` and `hub`, unless its options say otherwise.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use damzero::env::endgame::Tables;
use damzero::env::{Game, Rules};
use damzero::search::Level;
use damzero::{BotPlayer, cache_directory};

/// With more pieces than this, a search hardly reaches the tables.
const PIECES_IN_REACH: usize = 8;

/// Each game whose tables were asked for. They are `None` while they are being made, and `Some(None)` if that failed.
type Shelf = Vec<(Rules, Option<Option<Arc<Tables>>>)>;
static SHELF: Mutex<Shelf> = Mutex::new(Vec::new());
static FINISHED: Condvar = Condvar::new();

/// Four pieces on the largest board would take a minute to build.
pub(crate) fn usual_pieces(rules: &Rules) -> usize {
    if rules.board().size() > 10 { 3 } else { 4 }
}

pub(crate) fn wants_usual_tables(player: &BotPlayer) -> bool {
    player.settings.level == Level::FULL && !player.has_endgames_option
}

/// The usual tables, if they are ready within `patience`. The first call starts to read or build them, on one thread
/// so that a search keeps its own.
pub(crate) fn usual_tables(rules: &Rules, patience: Duration) -> Option<Arc<Tables>> {
    let mut shelf = SHELF.lock().unwrap_or_else(PoisonError::into_inner);
    let known = shelf.iter().position(|(own, _)| own.is_same_game(rules));
    let (place, own) = (known.unwrap_or(shelf.len()), rules.clone());
    if known.is_none() {
        rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()?.spawn(move || {
            let (cache, stop) = (cache_directory(), &AtomicBool::new(false));
            let tables = Tables::open(&own, usual_pieces(&own), cache.as_deref(), stop, |_| {});
            SHELF.lock().unwrap_or_else(PoisonError::into_inner)[place].1 = Some(tables.ok().map(Arc::new));
            FINISHED.notify_all();
        });
        shelf.push((rules.clone(), None));
    }
    let waited = FINISHED.wait_timeout_while(shelf, patience, |shelf| shelf[place].1.is_none());
    waited.unwrap_or_else(PoisonError::into_inner).0[place].1.clone().flatten()
}

/// The player as it meets a person, who has no clock. Its tables are begun in the middle of the game and awaited at the
/// end, so that its moves do not depend on timing.
pub(crate) fn with_usual_tables(mut player: BotPlayer, game: &Game) -> BotPlayer {
    let (rules, pieces) = (game.rules(), game.position().occupied().len());
    if wants_usual_tables(&player) && pieces <= PIECES_IN_REACH {
        player.endgames = usual_tables(rules, Duration::from_secs(1)).or_else(|| {
            note!("building the {}-piece endgame tables", usual_pieces(rules));
            usual_tables(rules, Duration::MAX)
        });
    } else if wants_usual_tables(&player) && pieces <= 2 * PIECES_IN_REACH {
        usual_tables(rules, Duration::ZERO);
    }
    player
}
