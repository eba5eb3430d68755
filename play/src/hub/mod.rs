//! The engine's side of the Hub protocol, version 2.
//!
//! A [`Setup`] holds the engine's parameters, and a [`Session`] answers one [`Client`] with them.

mod client;
mod level;
mod lidraughts;
mod position;
mod search;
mod session;
mod setup;

pub use self::client::{Client, Message};
pub(crate) use self::level::clock_allowance;
pub use self::session::Session;
pub use self::setup::Setup;
