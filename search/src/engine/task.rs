use damzero_env::Game;
use damzero_env::endgame::Tables;

use super::helpers::Helper;
use crate::{Analysis, Evaluator, Limits};

/// Called often during a search, with a function that reports on it. Returning false stops the search.
pub(super) type Watch<'a> = dyn FnMut(&dyn Fn() -> Analysis) -> bool + 'a;

pub(super) struct Task<'a> {
    pub(super) game: &'a Game,
    pub(super) evaluator: &'a mut dyn Evaluator,
    pub(super) helpers: &'a mut [Helper],
    pub(super) endgames: Option<&'a Tables>,
    pub(super) limits: Limits,
    pub(super) watch: &'a mut Watch<'a>,
}
