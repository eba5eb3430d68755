use damzero::{Settings, cache_directory};
use damzero_search::Request;
use damzero_train::ModelPlay;
use pyo3::prelude::*;

use crate::caller::{Caller, pool};
use crate::error::{bad_value, failure, raised};
use crate::function::{Answer, Function, Question};
use crate::run::Replay;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Terms {
    config: Option<String>,
    overrides: Vec<String>,
    games: Option<u32>,
    simulations: Option<u32>,
    generation: u32,
    seed: Option<u64>,
    batch_size: usize,
    threads: Option<usize>,
}

/// The search would clip a value without a word, and the model would learn from that.
fn in_range(answer: Answer) -> PyResult<Answer> {
    match answer.0.iter().find(|forecast| forecast.value.abs() > 1.02) {
        Some(wild) => {
            Err(bad_value(format!("the model gave the value {}: keep values from -1 to 1, as tanh does", wild.value)))
        }
        None => Ok(answer),
    }
}

pub(crate) fn play(function: &Function, terms: Terms, caller: &Caller) -> PyResult<Replay> {
    let rules = function.rules.clone();
    let settings = terms.config.iter().try_fold(Settings::default(), |settings, name| settings.with_config(name));
    let settings = settings.and_then(|settings| settings.with_overrides(&terms.overrides)).map_err(raised)?;
    if let Some(named) = settings.rules.filter(|named| !named.is_same_game(&rules)) {
        let (named, own) = (named.name(), rules.name());
        return Err(bad_value(format!("the settings are for {named}, but the agent plays {own}: use one rule set")));
    }
    let mut play = ModelPlay::new(rules.clone(), settings.config);
    let selfplay = &mut play.config.selfplay;
    if let Some(games) = terms.games {
        (selfplay.games, selfplay.games_growth) = (games, 0.0);
    }
    if let Some(simulations) = terms.simulations {
        (selfplay.simulations, selfplay.simulations_growth) = (simulations, 0.0);
    }
    play.config.seed = terms.seed.unwrap_or(play.config.seed);
    (play.generation, play.batch_size, play.cache) = (terms.generation, terms.batch_size, cache_directory());

    let model = |requests: &mut [Request<'_>]| {
        let mut question = Question::default();
        let posed =
            requests.iter().try_for_each(|request| function.add_whole(&mut question, request.position, request.moves));
        let function = function.clone();
        let (forecasts, logits) =
            caller.call(move |py| posed.and_then(|()| function.ask(py, question)).and_then(in_range))?;
        requests
            .iter_mut()
            .flat_map(|request| request.logits.iter_mut())
            .zip(logits)
            .for_each(|(place, logit)| *place = logit);
        Some(forecasts)
    };
    let rows =
        play.play(&pool(terms.threads)?, caller.stop(), |warning| caller.warn(warning), model).map_err(raised)?;
    Ok(Replay { rows: rows.ok_or_else(|| failure("interrupted"))?, rules })
}
