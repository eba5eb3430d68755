//! A reinforcement-learning lab for draughts.
//!
//! This crate turns the names that users type into things: rule sets, presets and players. The work is done by the
//! crates that it re-exports.

mod cache;
mod error;
mod player;
mod settings;
mod variant;

pub use cache::cache_directory;
pub use damzero_arena as arena;
pub use damzero_env as env;
pub use damzero_models as models;
pub use damzero_search as search;
pub use damzero_train as train;
pub use error::{Error, Result};
pub use player::{BotPlayer, Player, common_rules};
pub use settings::{PRESETS, Settings};
pub use variant::load_rules;
