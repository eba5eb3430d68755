use damzero::{Settings, cache_directory, find_bot};
use damzero_env::{Game, Rules};
use damzero_models::Network;
use damzero_train::ModelPlay;
use pyo3::prelude::*;

use crate::board::{Board, open_games};
use crate::caller::{Caller, pool};
use crate::error::{bad_value, failure, raised};
use crate::replay::Replay;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Terms {
    config: Option<String>,
    overrides: Vec<String>,
    generation: u32,
    boards: Option<Vec<Board>>,
    rows: Option<Py<Replay>>,
    pub(crate) batch_size: usize,
    threads: Option<usize>,
}

pub(crate) fn play(rules: &Rules, network: &Network, terms: Terms, caller: &Caller) -> PyResult<Replay> {
    let settings = terms.config.iter().try_fold(Settings::default(), |settings, name| settings.with_config(name));
    let settings = settings.and_then(|settings| settings.with_overrides(&terms.overrides)).map_err(raised)?;
    if let Some(named) = settings.rules.filter(|named| !named.is_same_game(rules)) {
        let (named, own) = (named.name(), rules.name());
        return Err(bad_value(format!("the settings are for {named}, but the player plays {own}: use one rule set")));
    }
    let play =
        ModelPlay { rules, network, config: &settings.config, generation: terms.generation, stop: caller.stop() };
    let (pool, mut warnings) = (pool(terms.threads)?, Vec::new());
    let rows = if let Some(boards) = terms.boards {
        let games = open_games("positions", boards, rules)?;
        pool.install(|| play.reanalyse(games.into_iter()))
    } else if let Some(replay) = terms.rows.as_ref().map(Py::get) {
        let old = replay.rows_of(rules)?;
        let new = pool.install(|| play.reanalyse(old.samples().map(|row| Game::new(rules, row.position))));
        new.map(|new| replay.with_targets_of(&new).0.rows)
    } else {
        pool.install(|| play.play(find_bot, cache_directory(), &mut warnings)).map_err(raised)?
    };
    warnings.iter().for_each(|warning| caller.warn(warning));
    Ok(Replay::of(rules, rows.ok_or_else(|| failure("interrupted"))?))
}
