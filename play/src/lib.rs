//! A bot as an opponent: engine sessions, clocks, annotation and the game logic of the browser page.
//!
//! Text goes in and text comes out. Nothing here opens a socket, a terminal or a file, so that a command line, a Python
//! package and a browser build can share it. The program around it supplies its players as [`NamedBot`]s, and whatever
//! it keeps on disk through a [`Host`].
//!
//! [`hub`] is the engine's side of the Hub protocol, and [`page`] answers the browser page. [`casual`] plays a person,
//! a [`PositionAnalysis`] gives a bot's opinion of a position, and [`annotate`] marks the mistakes of a game.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod annotate;
mod bot_player;
pub mod casual;
pub mod dxp;
mod endgames;
mod error;
mod host;
pub mod hub;
pub mod page;
mod position_analysis;
mod wording;

pub use annotate::{Judgement, annotate};
pub use bot_player::BotPlayer;
pub use endgames::with_usual_tables;
pub use error::{PlayError, Result};
pub use host::{Host, NamedBot};
pub use position_analysis::PositionAnalysis;
pub use wording::{line_names, move_number, verdict};
