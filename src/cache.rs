use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use damzero_env::Rules;
use damzero_env::endgame::{EndgameError, News, Tables};

use crate::text::note;

/// `$DAMZERO_CACHE`, or else `damzero` in the platform's cache directory for the user, if there is one.
/// It may not exist yet.
pub fn cache_directory() -> Option<PathBuf> {
    let chosen = std::env::var_os("DAMZERO_CACHE").filter(|value| !value.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("damzero")))
}

/// The tables of up to `pieces` pieces. Players that are alive at the same time share one copy.
pub fn shared_tables(rules: &Rules, pieces: usize) -> Result<Arc<Tables>, EndgameError> {
    static OPEN: Mutex<Vec<(Rules, Weak<Tables>)>> = Mutex::new(Vec::new());
    let open = || OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    let fits = |(own, tables): &(Rules, Weak<Tables>)| {
        tables.upgrade().filter(|tables| own.is_same_game(rules) && tables.pieces() == pieces)
    };
    if let Some(tables) = open().iter().find_map(fits) {
        return Ok(tables);
    }
    let mut building = 0;
    let tell = |news: News| match news {
        News::Building { pieces, .. } if std::mem::replace(&mut building, pieces) == pieces => {}
        News::Building { pieces, .. } => note(&format!("building the {pieces}-piece endgame tables")),
        warning => note(&format!("warning: {warning}")),
    };
    let tables = Arc::new(Tables::open(rules, pieces, cache_directory().as_deref(), &AtomicBool::new(false), tell)?);
    open().retain(|(_, tables)| tables.strong_count() > 0);
    open().push((rules.clone(), Arc::downgrade(&tables)));
    Ok(tables)
}
