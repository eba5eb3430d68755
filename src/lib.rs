//! A reinforcement-learning lab for draughts.
//!
//! This crate turns the names that users type into things: rule sets, presets, players and experiments. The work is
//! done by the crates that it re-exports.

mod cache;
mod error;
mod experiment;
mod openings;
mod player;
mod settings;
#[doc(hidden)]
pub mod shared;
#[doc(hidden)]
pub mod text;
mod training;
mod variant;

pub use cache::{cache_directory, shared_tables};
pub use damzero_arena as arena;
pub use damzero_env as env;
pub use damzero_models as models;
pub use damzero_play as play;
pub use damzero_play::BotPlayer;
pub use damzero_search as search;
pub use damzero_train as train;
pub use error::{Error, Result};
pub use experiment::{ExperimentFile, ExperimentOutput};
pub use openings::load_openings;
pub use player::{Player, common_rules};
pub use settings::{PRESETS, Settings};
pub use training::TrainRequest;
pub use variant::load_rules;
