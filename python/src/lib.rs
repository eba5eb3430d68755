//! The native module of the Python package. `Rules`, `Board` and `Move` are public as they are; the Python files in
//! `damzero/` wrap the rest, and check the ranges of its numbers.

mod arrays;
mod board;
mod bot;
mod caller;
mod error;
mod matches;
mod model;
mod moves;
mod replay;
mod rules;
mod run;
mod search;
mod self_play;
mod training;
mod vector;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        board::{Board, ballot, parse_pdn},
        bot::Bot,
        error::TrainingWarning,
        matches::{play_match, rate},
        moves::Move,
        replay::Replay,
        rules::Rules,
        run::Run,
        training::{experiment, learning_curves, play_games, train},
        vector::VectorEnv,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const VARIANTS: &[&str] = damzero_env::RULE_SETS;

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        damzero_models::python::OPEN.get_or_init(|| crate::model::open);
        Ok(())
    }
}
