//! A reinforcement-learning lab for draughts.
//!
//! This crate turns the names that users type into things: rule sets, presets, players and experiments. The work is
//! done by the other crates of the workspace.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod cache;
mod error;
mod experiment;
mod openings;
mod parent;
mod player;
mod settings;
pub mod shared;
pub mod text;
mod training;
mod variant;

pub use cache::{cache_directory, shared_tables};
pub use error::{Error, Result};
pub use experiment::{experiment_directory, finished_experiment, read_experiment};
pub use openings::load_openings;
pub use player::{BOT_FILE, Player, changed, common_rules, find_bot, fits_bot_file};
pub use settings::{PRESETS, Settings};
pub use training::TrainRequest;
pub use variant::load_rules;

/// burn makes and drops thousands of tensors a second on every thread, which the systems' allocators do slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The release and, for a build in a git checkout, the commit, as in `0.1.0+125d5b4e09aa`.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), env!("DAMZERO_BUILD"));
