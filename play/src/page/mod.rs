//! The game logic of the browser page, with JSON in and JSON out.
//!
//! No game is kept here. Each request carries the moves so far and any seed, and names rule sets and bots by their
//! index in the [`Catalogue`].

mod api;
mod call;
mod catalogue;
mod game;
mod records;

pub use self::call::{answer_file, answer_play};
pub use self::catalogue::Catalogue;
pub use self::game::Line;

/// WebAssembly has no clock. It needs no limits on time either, as it serves only the person who waits.
const HAS_CLOCK: bool = !cfg!(target_family = "wasm");
