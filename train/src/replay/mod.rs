//! Rows of self-play: a shard's file for each generation, and the window of the newest.

mod notes;
pub(crate) mod shard;
mod window;

pub(crate) use self::notes::{as_stored, result_for, take};
pub(crate) use self::window::Window;
