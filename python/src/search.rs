use std::time::Duration;

use damzero_env::Game;
use damzero_search::{Engine, Evaluator, Limits, Line, Proof};
use pyo3::prelude::*;

use crate::caller::Caller;
use crate::error::bad_value;
use crate::moves::Move;

/// The chosen move, the lines, and the simulations and evaluations spent.
pub(crate) type Found = (Option<Move>, Vec<FoundLine>, u64, u64);
/// The moves, their value, their visits and what is proven.
type FoundLine = (Vec<Move>, Option<f32>, u32, Option<&'static str>);

/// The limits that a call sets, if any.
pub(crate) fn limits(simulations: Option<u64>, seconds: Option<f64>) -> PyResult<Option<Limits>> {
    let time = seconds.map(Duration::try_from_secs_f64).transpose().map_err(bad_value)?;
    let limits = Limits { simulations, time, ..Limits::default() };
    Ok((limits != Limits::default()).then_some(limits))
}

pub(crate) fn search(mut engine: Engine<impl Evaluator>, game: &Game, limits: Limits, caller: &Caller) -> Found {
    let analysis = engine.analyze_while(game, limits, |_| !caller.is_stopped());
    let line = |line: &Line| {
        let proof = line.proof.map(|proof| match proof {
            Proof::Win(_) => "win",
            Proof::Draw => "draw",
            Proof::Loss(_) => "loss",
        });
        let moves = Move::line(game.rules(), *game.position(), &line.moves);
        (moves, line.forecast.map(|forecast| forecast.value), line.visits, proof)
    };
    let (chosen, effort) = (analysis.chosen.map(|chosen| Move::new(game, chosen)), analysis.effort);
    (chosen, analysis.lines.iter().map(line).collect(), effort.simulations, effort.evaluations)
}
